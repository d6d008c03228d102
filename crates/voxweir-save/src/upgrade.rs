//! Brings a save to the current format, for its first writer.

use crate::catalogue::Catalogue;
use crate::database::Database;
use crate::draft::{Draft, OldFile};
use crate::{SaveError, connection, records};

/// Makes the save again in the current format, with every record as it is, damaged or not. The new
/// file takes the place of the old in one step, so a crash leaves one or the other.
pub(crate) fn upgrade(old: Database) -> Result<(), SaveError> {
    let table = old.records();
    let catalogue = Catalogue::read(table)?;
    let mut draft = Draft::succeeding(&old)?;
    let mut is_whole = connection::check_structure(table.connection).is_ok();
    draft.add_world_data(&catalogue.world_data, &catalogue.world_data.damaged)?;

    let mut rows = Vec::new();
    for (key, version) in catalogue.in_order() {
        rows.push((Some(records::key_columns(key, version)), version));
    }
    for damage in &catalogue.unclaimed {
        let listed = table.own_listing(damage.row)?;
        is_whole &= listed.is_some();
        rows.extend(listed.map(|listed| (None, listed.version)));
    }
    for (columns, version) in rows {
        let raw = table.raw(version.row)?;
        is_whole &= raw.is_some();
        // A record that cannot be read becomes an empty one, so its chunk is still an error.
        if let Some((columns, record)) = raw.or(columns.map(|columns| (columns, Vec::new()))) {
            draft.add_raw(columns, version, &record)?;
        }
    }
    let fate = match is_whole && !catalogue.world_data.has_lost_row() {
        true => OldFile::Discard,
        false => OldFile::Keep,
    };
    draft.supersede(old, &catalogue.blocks, fate).map(drop)
}
