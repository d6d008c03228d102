//! Setting a save's damaged records aside.

use std::path::{Path, PathBuf};

use rusqlite::types::Value;

use crate::database::Database;
use crate::draft::{Draft, OldFile};
use crate::file::Access;
use crate::verify::Survey;
use crate::{Fault, SaveError, VerifyReport};

/// What [`repair`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RepairReport {
    /// The save as it was. Its damaged records have been set aside.
    pub found: VerifyReport,
    /// Where the old file is kept, if its structure was damaged.
    pub old_file: Option<PathBuf>,
}

/// Makes a damaged save again from every record that can be read. Each damaged record goes to the
/// table `set_aside`, after which its chunk has no record. So does each damaged row of the world's
/// data. Nothing is deleted: if the tables themselves are damaged, the old file is kept beside the new. A sound save is left as it is.
///
/// # Errors
/// As [`verify`](crate::verify()), or if the save cannot be written or has a writer already.
pub fn repair(path: impl AsRef<Path>) -> Result<RepairReport, SaveError> {
    let old = Database::open(path.as_ref(), Access::Write)?;
    let survey = Survey::of(old.records())?;
    let found = survey.read_all(&old, |_, _| Ok(()))?;
    if found.is_sound() {
        let old_file = None;
        return Ok(RepairReport { found, old_file });
    }

    let mut draft = Draft::succeeding(&old)?;
    survey.read_all(&old, |key, chunk| draft.add(key, chunk))?;
    for damage in &found.damaged {
        // Of a row that cannot be read, only the reason is noted.
        let ([level, x, y, z, key_checksum], data) = match old.records().raw(damage.row)? {
            Some((columns, data)) if damage.fault != Fault::Unreadable => (columns, data.into()),
            _ => ([const { Value::Null }; 5], Value::Null),
        };
        let reason = damage.to_string().into();
        draft.set_aside([level, x, y, z, key_checksum, data, reason])?;
    }
    let world_data = &survey.catalogue.world_data;
    draft.add_world_data(world_data, &[])?;
    for (damage, [key, checksum, data]) in world_data.damaged.iter().cloned() {
        let (table, reason) = ("world_data".to_owned().into(), damage.to_string().into());
        draft.set_aside([table, key, Value::Null, Value::Null, checksum, data, reason])?;
    }
    let fate = match found.structure.is_some() || world_data.has_lost_row() {
        true => OldFile::Keep,
        false => OldFile::Discard,
    };
    let old_file = draft.supersede(old, &survey.catalogue.blocks, fate)?;
    Ok(RepairReport { found, old_file })
}
