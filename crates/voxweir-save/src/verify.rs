//! Checking a whole save.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::Connection;
use voxweir_voxel::{Chunk, ChunkKey};

use crate::connection::{self, Candidate};
use crate::{Damage, Fault, SaveError, records, schema};

/// No row is shorter, which bounds how many a file can hold.
const MIN_ROW_BYTES: i64 = 32;

/// What [`verify`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VerifyReport {
    /// How many records are sound.
    pub sound: usize,
    /// The records that are not.
    pub damaged: Vec<Damage>,
    /// The first thing wrong with the tables that hold the records.
    pub structure: Option<String>,
    /// How many records earlier repairs have set aside.
    pub set_aside: usize,
}

impl VerifyReport {
    /// Whether nothing is damaged.
    pub fn is_sound(&self) -> bool {
        self.damaged.is_empty() && self.structure.is_none()
    }

    /// Keeps the first damage to the structure, and passes on any other error.
    fn note(&mut self, checked: Result<(), SaveError>) -> Result<(), SaveError> {
        match checked {
            Err(SaveError::DamagedStructure(problem)) => _ = self.structure.get_or_insert(problem),
            checked => checked?,
        }
        Ok(())
    }
}

/// Checks and decodes everything in a save. It only reads, and a writer may have the save open.
///
/// # Errors
/// If the file is not a whole save in a known format, or its base world or block names are damaged.
pub fn verify(path: impl AsRef<Path>) -> Result<VerifyReport, SaveError> {
    let connection = Candidate::inspect(path.as_ref())?.open_reader()?;
    let found = survey(&connection, |_, _| Ok(()))?;
    if found.is_sound() {
        connection::accept(&connection)?;
    }
    Ok(found)
}

/// Reads every record that can be found, and hands the sound ones to `keep`.
pub(crate) fn survey(
    connection: &Connection,
    mut keep: impl FnMut(ChunkKey, &Chunk) -> Result<(), SaveError>,
) -> Result<VerifyReport, SaveError> {
    schema::read_base_world(connection)?;
    let block_count = schema::read_blocks(connection)?.as_slice().len();
    let number = |query| {
        connection
            .query_row(query, [], |row| row.get::<_, i64>(0))
            .unwrap_or(0)
    };
    let set_aside = number("SELECT count(*) FROM set_aside");
    let mut found = VerifyReport {
        set_aside: set_aside as usize,
        ..VerifyReport::default()
    };

    let mut rows = BTreeMap::new();
    found.note(records::list(connection, |row, filing| {
        _ = rows.insert(row, Some(filing))
    }))?;
    found.note(records::check_total(connection, rows.len()))?;
    found.note(connection::check_structure(connection))?;
    if found.structure.is_some() {
        // The index may have lost rows. Their ids count up from 1, so each can be tried.
        let last = number("SELECT max(id) FROM chunks")
            .max(records::total(connection)?.saturating_add(set_aside));
        let most = number("PRAGMA page_count") * schema::PAGE_BYTES as i64 / MIN_ROW_BYTES;
        (1..=last.min(most)).for_each(|row| _ = rows.entry(row).or_default());
    }

    for (row, listed) in rows {
        // A record that is sound in itself is not lost for a fault in the index.
        let read = match records::read(connection, row, None, block_count)? {
            Err(_) if listed.is_some() => records::read(connection, row, listed, block_count)?,
            read => read,
        };
        match read {
            Ok((key, chunk)) => {
                found.sound += 1;
                keep(key, &chunk)?;
            }
            Err(damage) if damage.fault == Fault::Unreadable && listed.is_none() => {}
            Err(damage) => found.damaged.push(damage),
        }
    }
    Ok(found)
}
