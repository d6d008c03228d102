//! The table of chunks. A row's key is stored twice, each time under a checksum: in its columns,
//! and in its record. Either says whose the row is when the other is damaged.

use rusqlite::{Connection, OptionalExtension, Row, params};
use voxweir_voxel::{Chunk, ChunkKey, MAX_LEVEL};

use crate::error::OrSaveError;
use crate::{Damage, Fault, SaveError, record};

/// What a row's key columns say.
#[derive(Clone, Copy)]
pub(crate) enum Filing {
    Sound(ChunkKey),
    /// They do not match their checksum, but may still be a key.
    Damaged(Option<ChunkKey>),
}

impl Filing {
    /// From the first five columns.
    fn of(row: &Row<'_>) -> Self {
        let read = || {
            let level = row.get(0).ok().filter(|&level| level <= MAX_LEVEL)?;
            Some(ChunkKey::new(
                level,
                [row.get(1).ok()?, row.get(2).ok()?, row.get(3).ok()?],
            ))
        };
        match read() {
            Some(key) if row.get(4).ok() == Some(key_checksum(key)) => Self::Sound(key),
            key => Self::Damaged(key),
        }
    }
}

fn key_checksum(key: ChunkKey) -> u32 {
    crc32fast::hash(&record::encode_key(key))
}

/// Visits every row's id and key. It reads the index, and none of the records.
pub(crate) fn list(
    connection: &Connection,
    mut visit: impl FnMut(i64, Filing),
) -> Result<(), SaveError> {
    let query =
        "SELECT level, x, y, z, key_checksum, id FROM chunks INDEXED BY chunk_keys ORDER BY level";
    let mut statement = connection.prepare(query).or_save_error()?;
    let mut rows = statement.query([]).or_save_error()?;
    while let Some(row) = rows.next().or_save_error()? {
        let damaged = |_| SaveError::DamagedStructure("a key has no row".to_owned());
        visit(row.get(5).map_err(damaged)?, Filing::of(row));
    }
    Ok(())
}

/// How many rows there should be.
pub(crate) fn total(connection: &Connection) -> Result<i64, SaveError> {
    let total = connection.query_one("SELECT chunks FROM totals", [], |row| Ok(row.get(0)));
    Ok(total.or_save_error()?.unwrap_or(-1))
}

/// A row that has vanished would otherwise pass for a chunk that was never edited.
pub(crate) fn check_total(connection: &Connection, listed: usize) -> Result<(), SaveError> {
    match total(connection)? {
        total if total == listed as i64 => Ok(()),
        total => Err(SaveError::DamagedStructure(format!(
            "it lists {listed} records and should have {total}"
        ))),
    }
}

pub(crate) fn add_to_total(connection: &Connection, rows: i64) -> Result<(), SaveError> {
    let mut update = connection
        .prepare_cached("UPDATE totals SET chunks = chunks + ?")
        .or_save_error()?;
    update.execute([rows]).or_save_error().map(drop)
}

/// Looks at one row. `None` if it is missing or lies in a damaged page.
pub(crate) fn with_row<T>(
    connection: &Connection,
    id: i64,
    look: impl FnOnce(Filing, &[u8]) -> T,
) -> Result<Option<T>, SaveError> {
    let query = "SELECT level, x, y, z, key_checksum, data FROM chunks WHERE id = ?";
    let mut statement = connection.prepare_cached(query).or_save_error()?;
    let found = statement.query_row([id], |row| {
        Ok(look(
            Filing::of(row),
            row.get_ref(5)?.as_bytes().unwrap_or_default(),
        ))
    });
    match found.optional().or_save_error() {
        Err(SaveError::DamagedStructure(_)) => Ok(None),
        found => found,
    }
}

/// The chunk in a row, or what is wrong with the row. `listed` is what the index says of it.
pub(crate) fn read(
    connection: &Connection,
    id: i64,
    listed: Option<Filing>,
    block_count: usize,
) -> Result<Result<(ChunkKey, Chunk), Damage>, SaveError> {
    let listed_key = match listed {
        Some(Filing::Sound(key)) => Some(key),
        _ => None,
    };
    let damage = |chunk, fault| Damage {
        row: id,
        chunk: listed_key.or(chunk),
        fault,
    };
    let found = with_row(connection, id, |filing, data| match filing {
        Filing::Sound(key) if listed.is_none() || listed_key == Some(key) => {
            record::decode(key, data, block_count)
                .map(|chunk| (key, chunk))
                .map_err(|fault| damage(Some(key), fault))
        }
        Filing::Sound(key) => Err(damage(Some(key), Fault::Key)),
        Filing::Damaged(key) => {
            let sealed = record::unseal(data).ok().map(|(key, _)| key);
            let agreed = key.filter(|_| key == record::claimed_key(data));
            Err(damage(sealed.or(agreed), Fault::Key))
        }
    })?;
    Ok(found.unwrap_or(Err(damage(None, Fault::Unreadable))))
}

/// Adds a row, and returns its id. The caller adds it to the total.
pub(crate) fn insert(
    connection: &Connection,
    key: ChunkKey,
    record: &[u8],
) -> Result<i64, SaveError> {
    let mut insert = connection
        .prepare_cached("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?)")
        .or_save_error()?;
    let [x, y, z] = key.coords();
    insert
        .insert(params![key.level(), x, y, z, key_checksum(key), record])
        .or_save_error()
}

pub(crate) fn replace(connection: &Connection, id: i64, record: &[u8]) -> Result<(), SaveError> {
    let mut update = connection
        .prepare_cached("UPDATE chunks SET data = ? WHERE id = ?")
        .or_save_error()?;
    match update.execute(params![record, id]).or_save_error()? {
        1 => Ok(()),
        _ => Err(SaveError::DamagedStructure(format!(
            "record {id} has vanished"
        ))),
    }
}
