//! SQLite's settings, and its own check of a file.

use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, OpenFlags};

use crate::SaveError;
use crate::error::{OrSaveError, from_sqlite};
use crate::file::Access;
use crate::schema::{self, Format};

/// How long to wait for another program's transaction: enough for it to check a huge save's structure.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// Nothing in the format's schema is as long. SQLite parses a file's schema before any statement.
const MAX_SCHEMA_TEXT: i32 = 4096;

fn connect(path: &Path, access: Access) -> Result<Connection, SaveError> {
    let flags = match access {
        // Such a connection never applies a journal, whoever's it is.
        Access::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
        Access::Write => OpenFlags::SQLITE_OPEN_READ_WRITE,
    };
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)
        .or_save_error()?;
    let set = |option, value| connection.set_db_config(option, value).or_save_error();
    set(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    set(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    set(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    connection.busy_timeout(PATIENCE).or_save_error()?;
    // A rollback and a checkpoint write too, and on macOS only this reaches the disk itself.
    connection
        .pragma_update(None, "fullfsync", true)
        .or_save_error()?;
    Ok(connection)
}

/// Opens a file whose header is a save's, and begins a transaction in which its schema is the format's.
pub(crate) fn open(path: &Path, access: Access) -> Result<(Connection, Format), SaveError> {
    let connection = connect(path, access)?;
    let limit = |bytes| {
        let previous = connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, bytes);
        previous.or_save_error()
    };
    let longest_value = limit(MAX_SCHEMA_TEXT)?;
    // A commit is the journal's removal, and `EXTRA` syncs that.
    let begun = connection.execute_batch("PRAGMA synchronous = EXTRA; BEGIN;");
    begun.map_err(schema::from_parsing)?;
    let format = schema::check(&connection)?;
    limit(longest_value)?;
    Ok((connection, format))
}

/// Has SQLite apply the journal or the log that is beside a file, and remove it.
pub(crate) fn recover(path: &Path) -> Result<(), SaveError> {
    let connection = connect(path, Access::Write)?;
    start_reading(&connection)?;
    close(connection)
}

/// Takes SQLite's shared lock, which it keeps until the end of a transaction. It runs nothing of the file's.
pub(crate) fn start_reading(connection: &Connection) -> Result<(), SaveError> {
    let version = connection.query_one("PRAGMA schema_version", [], |_| Ok(()));
    version.or_save_error()
}

pub(crate) fn close(connection: Connection) -> Result<(), SaveError> {
    connection.close().map_err(|(_, error)| from_sqlite(error))
}

/// Has SQLite check every page, and that the index agrees with the table.
pub(crate) fn check_structure(connection: &Connection) -> Result<(), SaveError> {
    let verdict: String = connection
        .query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))
        .or_save_error()?;
    match verdict.lines().last() {
        Some("ok") => Ok(()),
        problem => Err(SaveError::DamagedStructure(
            problem.unwrap_or_default().to_owned(),
        )),
    }
}
