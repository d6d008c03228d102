//! Checking a whole save, and setting its damaged records aside.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};
use voxweir_voxel::{Chunk, ChunkKey};

use crate::connection::{self, Candidate};
use crate::draft::Draft;
use crate::error::OrSaveError;
use crate::lock::{WriterLock, companion};
use crate::{Damage, Fault, SaveError, records, schema};

/// No row is shorter, which bounds how many a file can hold.
const MIN_ROW_BYTES: i64 = 32;

/// What [`verify`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    /// How many records are sound.
    pub sound: usize,
    /// The records that are not.
    pub damaged: Vec<Damage>,
    /// The first thing wrong with the tables that hold the records.
    pub structure: Option<String>,
    /// How many records earlier repairs have set aside.
    pub set_aside: usize,
}

impl Verification {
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

/// What [`repair`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repair {
    /// The save as it was. Its damaged records have been set aside.
    pub found: Verification,
    /// Where the old file is kept, if its structure was damaged and the save had to be rebuilt.
    pub old_file: Option<PathBuf>,
}

/// Checks and decodes everything in a save. It only reads, and a writer may have the save open.
///
/// # Errors
/// If the file is not a whole save in a known format, or its base world or block names are damaged.
pub fn verify(path: impl AsRef<Path>) -> Result<Verification, SaveError> {
    let connection = Candidate::inspect(path.as_ref())?.open_reader()?;
    let found = survey(&connection, |_, _| Ok(()))?;
    if found.is_sound() {
        connection::accept(&connection)?;
    }
    Ok(found)
}

/// Moves each damaged record to the table `set_aside`, after which its chunk has no record.
/// Nothing is deleted. If the tables themselves are damaged, the save is rebuilt from every record
/// that can be read, and the old file is kept beside it.
///
/// # Errors
/// As [`verify`], or if the save cannot be written or has a writer already.
pub fn repair(path: impl AsRef<Path>) -> Result<Repair, SaveError> {
    let candidate = Candidate::inspect(path.as_ref())?;
    let lock = candidate.lock()?;
    let mut connection = candidate.open_writer(&lock)?;
    let found = survey(&connection, |_, _| Ok(()))?;
    connection::accept(&connection)?;
    if found.structure.is_some() {
        let old_file = Some(rebuild(connection, &candidate.path, &lock)?);
        return Ok(Repair { found, old_file });
    }
    let transaction = connection.transaction().or_save_error()?;
    for damage in &found.damaged {
        set_aside(&transaction, &transaction, damage)?;
        transaction
            .execute("DELETE FROM chunks WHERE id = ?", [damage.row])
            .or_save_error()?;
        records::add_to_total(&transaction, -1)?;
    }
    transaction.commit().or_save_error()?;
    Ok(Repair {
        found,
        old_file: None,
    })
}

fn survey(
    connection: &Connection,
    mut keep: impl FnMut(ChunkKey, &Chunk) -> Result<(), SaveError>,
) -> Result<Verification, SaveError> {
    schema::read_base_world(connection)?;
    let block_count = schema::read_blocks(connection)?.as_slice().len();
    let number = |query| {
        connection
            .query_row(query, [], |row| row.get::<_, i64>(0))
            .unwrap_or(0)
    };
    let set_aside = number("SELECT count(*) FROM set_aside");
    let mut found = Verification {
        set_aside: set_aside as usize,
        ..Verification::default()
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

fn values<const N: usize>(row: &rusqlite::Row<'_>) -> rusqlite::Result<[Value; N]> {
    Ok(std::array::from_fn(|column| {
        row.get(column).unwrap_or(Value::Null)
    }))
}

fn insert_aside(to: &Connection, row: impl IntoIterator<Item = Value>) -> Result<(), SaveError> {
    to.execute(
        "INSERT INTO set_aside VALUES (?, ?, ?, ?, ?, ?, ?)",
        params_from_iter(row),
    )
    .or_save_error()
    .map(drop)
}

/// Copies a row as it is. Of one that cannot be read, only the reason is noted.
fn set_aside(from: &Connection, to: &Connection, damage: &Damage) -> Result<(), SaveError> {
    let query = "SELECT level, x, y, z, key_checksum, CAST(data AS BLOB) FROM chunks WHERE id = ?";
    let row = match damage.fault {
        Fault::Unreadable => [const { Value::Null }; 6],
        _ => from
            .query_row(query, [damage.row], values)
            .or_save_error()?,
    };
    insert_aside(to, row.into_iter().chain([damage.to_string().into()]))
}

fn rebuild(old: Connection, path: &Path, lock: &WriterLock) -> Result<PathBuf, SaveError> {
    let mut draft = Draft::new(
        path,
        &schema::read_base_world(&old)?,
        &schema::read_blocks(&old)?,
    )?;
    let found = survey(&old, |key, chunk| draft.add(key, chunk))?;
    // What cannot be read here is still in the old file.
    if let Ok(mut earlier) = old.prepare("SELECT * FROM set_aside") {
        for row in earlier
            .query_map([], values::<7>)
            .or_save_error()?
            .map_while(Result::ok)
        {
            insert_aside(&draft.connection, row)?;
        }
    }
    for damage in &found.damaged {
        set_aside(&old, &draft.connection, damage)?;
    }
    drop(old);
    // A log that is still there has a reader, and would be applied to the new file.
    if fs::exists(companion(path, "-wal"))? {
        return Err(SaveError::InUse);
    }
    draft.supersede(lock)
}
