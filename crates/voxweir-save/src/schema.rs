//! The tables of each format. A file with any other is refused before a query can run what it holds.

use rusqlite::{Connection, ErrorCode};

use crate::SaveError;
use crate::error::{OrSaveError, from_sqlite};

/// The version of the format that this crate writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

pub(crate) const APPLICATION_ID: u32 = u32::from_be_bytes(*b"VXWR");
pub(crate) const PAGE_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// One row for each chunk, in a file with a write-ahead log.
    One,
    Two,
}

// SQLite keeps these as they are typed, and they are compared so. No space may change.
const BASE_WORLD: &str = "CREATE TABLE base_world (checksum INTEGER NOT NULL, data BLOB NOT NULL)";
const SET_ASIDE: &str =
    "CREATE TABLE set_aside (level, x, y, z, key_checksum, data, reason TEXT NOT NULL)";

const FORMAT_1: &[&str] = &[
    "CREATE TABLE totals (blocks INTEGER NOT NULL, chunks INTEGER NOT NULL)",
    "CREATE TABLE blocks (id INTEGER PRIMARY KEY, name TEXT NOT NULL, colour INTEGER NOT NULL,
    opacity INTEGER NOT NULL, checksum INTEGER NOT NULL)",
    BASE_WORLD,
    SET_ASIDE,
    "CREATE TABLE chunks (id INTEGER PRIMARY KEY, level INTEGER NOT NULL, x INTEGER NOT NULL,
    y INTEGER NOT NULL, z INTEGER NOT NULL, key_checksum INTEGER NOT NULL, data BLOB NOT NULL)",
    "CREATE UNIQUE INDEX chunk_keys ON chunks (level, x, y, z, key_checksum)",
];

const FORMAT_2: &[&str] = &[
    "CREATE TABLE seal (data BLOB NOT NULL)",
    "CREATE TABLE totals (blocks INTEGER NOT NULL, chunks INTEGER NOT NULL,
    last_commit INTEGER NOT NULL, last_id INTEGER NOT NULL, digest INTEGER NOT NULL,
    world_data INTEGER NOT NULL, world_data_digest INTEGER NOT NULL)",
    "CREATE TABLE blocks (id INTEGER PRIMARY KEY, name TEXT NOT NULL, colour INTEGER NOT NULL,
    opacity INTEGER NOT NULL, look BLOB NOT NULL, checksum INTEGER NOT NULL)",
    BASE_WORLD,
    SET_ASIDE,
    "CREATE TABLE chunks (id INTEGER PRIMARY KEY, level INTEGER NOT NULL, x INTEGER NOT NULL,
    y INTEGER NOT NULL, z INTEGER NOT NULL, key_checksum INTEGER NOT NULL,
    born INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL)",
    "CREATE INDEX chunk_keys ON chunks (level, x, y, z, key_checksum, born, checksum)",
    "CREATE TABLE views (level INTEGER NOT NULL, x INTEGER NOT NULL, y INTEGER NOT NULL,
    z INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL)",
    "CREATE UNIQUE INDEX view_keys ON views (level, x, y, z)",
    "CREATE TABLE world_data (id INTEGER PRIMARY KEY, key TEXT NOT NULL,
    checksum INTEGER NOT NULL, data BLOB NOT NULL)",
];

impl Format {
    pub(crate) fn numbered(version: u32) -> Result<Self, SaveError> {
        match version {
            1 => Ok(Self::One),
            2 => Ok(Self::Two),
            3..=0x7fff_ffff => Err(SaveError::NewerFormat(version)),
            _ => Err(SaveError::DamagedMetadata("format version")),
        }
    }
}

/// Makes the tables, with the rows that are only ever updated.
pub(crate) fn create(connection: &Connection) -> Result<(), SaveError> {
    let statements = format!(
        "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; {};
         INSERT INTO seal VALUES (zeroblob(28)); INSERT INTO totals VALUES (0, 0, 0, 0, 0, 0, 0);",
        FORMAT_2.join(";")
    );
    connection.execute_batch(&statements).or_save_error()
}

/// The file's format, if all that its schema holds is of that format. A part that is missing is
/// damage, and fails the query that needs it.
pub(crate) fn check(connection: &Connection) -> Result<Format, SaveError> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0));
    let format = Format::numbered(version.or_save_error()? as u32)?;
    let ours = match format {
        Format::One => FORMAT_1,
        Format::Two => FORMAT_2,
    };
    let mut statement = connection
        .prepare("SELECT name, sql FROM sqlite_schema")
        .map_err(from_parsing)?;
    let mut rows = statement.query([]).map_err(from_parsing)?;
    while let Some(row) = rows.next().map_err(from_parsing)? {
        let text = |column| row.get::<_, String>(column).unwrap_or_default();
        if !ours.contains(&text(1).as_str()) {
            return Err(SaveError::ForeignSchema(text(0).chars().take(64).collect()));
        }
    }
    Ok(format)
}

/// The error of a statement for which SQLite had to read the schema.
pub(crate) fn from_parsing(error: rusqlite::Error) -> SaveError {
    match error.sqlite_error_code() {
        Some(ErrorCode::TooBig) => SaveError::ForeignSchema("sqlite_schema".to_owned()),
        _ => from_sqlite(error),
    }
}
