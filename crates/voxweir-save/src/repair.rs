//! Setting a save's damaged records aside.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};

use crate::connection::{self, Candidate};
use crate::draft::Draft;
use crate::error::OrSaveError;
use crate::lock::{WriterLock, companion};
use crate::verify::survey;
use crate::{Damage, Fault, SaveError, VerifyReport, records, schema};

/// What [`repair`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RepairReport {
    /// The save as it was. Its damaged records have been set aside.
    pub found: VerifyReport,
    /// Where the old file is kept, if its structure was damaged and the save had to be rebuilt.
    pub old_file: Option<PathBuf>,
}

/// Moves each damaged record to the table `set_aside`, after which its chunk has no record.
/// Nothing is deleted. If the tables themselves are damaged, the save is rebuilt from every record
/// that can be read, and the old file is kept beside it.
///
/// # Errors
/// As [`verify`](crate::verify()), or if the save cannot be written or has a writer already.
pub fn repair(path: impl AsRef<Path>) -> Result<RepairReport, SaveError> {
    let candidate = Candidate::inspect(path.as_ref())?;
    let lock = candidate.lock()?;
    let mut connection = candidate.open_writer(&lock)?;
    let found = survey(&connection, |_, _| Ok(()))?;
    connection::accept(&connection)?;
    if found.structure.is_some() {
        let old_file = Some(rebuild(connection, &candidate.path, &lock)?);
        return Ok(RepairReport { found, old_file });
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
    Ok(RepairReport {
        found,
        old_file: None,
    })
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
