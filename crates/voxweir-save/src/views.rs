//! The table of views: bytes that a world has made from the records, and can make again.

use rusqlite::{Connection, OptionalExtension, params};
use voxweir_voxel::ChunkKey;

use crate::error::OrSaveError;
use crate::{SaveError, record};

pub(crate) fn checksum(key: ChunkKey, data: &[u8]) -> u32 {
    crc32fast::hash(&[&record::encode_key(key), data].concat())
}

/// `None` if there is none, or it is damaged.
pub(crate) fn read(connection: &Connection, key: ChunkKey) -> Result<Option<Vec<u8>>, SaveError> {
    let query = "SELECT checksum, data FROM views WHERE level = ? AND x = ? AND y = ? AND z = ?";
    let mut statement = connection.prepare_cached(query).or_save_error()?;
    let [x, y, z] = key.coords();
    let row = statement.query_row(params![key.level(), x, y, z], |row| row.try_into());
    let row: Option<(u32, Vec<u8>)> = row.optional().or_save_error()?;
    Ok(row.and_then(|(claimed, data)| (claimed == checksum(key, &data)).then_some(data)))
}

pub(crate) fn write(connection: &Connection, views: &[(ChunkKey, &[u8])]) -> Result<(), SaveError> {
    let mut insert = connection
        .prepare_cached("INSERT OR REPLACE INTO views VALUES (?, ?, ?, ?, ?, ?)")
        .or_save_error()?;
    for &(key, data) in views {
        let [x, y, z] = key.coords();
        let row = params![key.level(), x, y, z, checksum(key, data), data];
        insert.execute(row).or_save_error()?;
    }
    Ok(())
}
