//! The table of chunks. A row's key is stored twice, each time under a checksum: in its columns,
//! and in its record. Either says whose the row is when the other is damaged.

use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, Row, params};
use voxweir_voxel::{Chunk, ChunkKey, MAX_LEVEL};

use crate::error::OrSaveError;
use crate::schema::{Format, PAGE_BYTES};
use crate::{Damage, Fault, SaveError, record};

/// No row is shorter.
const MIN_ROW_BYTES: i64 = 12;

/// A row's level, x, y, z and key checksum, which damage can give any type.
pub(crate) type KeyColumns = [Value; 5];

/// One state of a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    pub(crate) row: i64,
    /// The first commit that has it.
    pub(crate) born: i64,
    /// The record's checksum, which tells it from another record that the row once held. Format 1
    /// does not list it.
    pub(crate) checksum: Option<u32>,
}

/// What a row's key columns say.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Filing {
    Sound(ChunkKey),
    /// They do not match their checksum, but may still be a key.
    Damaged(Option<ChunkKey>),
}

/// A row, short of its record.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Listed {
    pub(crate) filing: Filing,
    pub(crate) version: Version,
}

impl Listed {
    /// `None` if it has no id.
    fn of(row: &Row<'_>) -> Option<Self> {
        let version = Version {
            row: row.get(5).ok()?,
            born: row.get(6).unwrap_or(0),
            checksum: row.get(7).ok(),
        };
        let read_key = || {
            let level = row.get(0).ok().filter(|&level| level <= MAX_LEVEL)?;
            let coords = [row.get(1).ok()?, row.get(2).ok()?, row.get(3).ok()?];
            Some(ChunkKey::new(level, coords))
        };
        let filing = match read_key() {
            Some(key) if row.get(4).ok() == Some(key_checksum(key, version)) => Filing::Sound(key),
            key => Filing::Damaged(key),
        };
        Some(Self { filing, version })
    }
}

/// The checksum that a record ends with, right or wrong.
pub(crate) fn claimed_checksum(record: &[u8]) -> u32 {
    record.last_chunk().copied().map_or(0, u32::from_le_bytes)
}

fn key_checksum(key: ChunkKey, version: Version) -> i64 {
    i64::from(crc32fast::hash(&record::encode_key(key))) ^ version.born
}

/// The table of chunks, within a transaction or for one statement.
#[derive(Clone, Copy)]
pub(crate) struct Records<'a> {
    pub(crate) connection: &'a Connection,
    pub(crate) format: Format,
}

impl Records<'_> {
    /// The answer to a query, or zero if it cannot be read.
    pub(crate) fn number(self, query: &str) -> i64 {
        let number = self.connection.query_row(query, [], |row| row.get(0));
        number.unwrap_or(0)
    }

    /// No table of a file of this size has more rows, whatever it claims.
    pub(crate) fn most_rows(self) -> i64 {
        self.number("PRAGMA page_count") * PAGE_BYTES as i64 / MIN_ROW_BYTES
    }

    /// Visits every row. It reads the index, and none of the records.
    pub(crate) fn list(self, mut visit: impl FnMut(Listed)) -> Result<(), SaveError> {
        let versions = match self.format {
            Format::One => "0, NULL",
            Format::Two => "born, checksum",
        };
        let query = format!(
            "SELECT level, x, y, z, key_checksum, id, {versions} FROM chunks INDEXED BY chunk_keys ORDER BY level"
        );
        let mut statement = self.connection.prepare(&query).or_save_error()?;
        let mut rows = statement.query([]).or_save_error()?;
        while let Some(row) = rows.next().or_save_error()? {
            let damaged = || SaveError::DamagedStructure("a key has no row".to_owned());
            visit(Listed::of(row).ok_or_else(damaged)?);
        }
        Ok(())
    }

    /// `None` if the row is missing or lies in a damaged page.
    fn with_row<T>(
        self,
        id: i64,
        look: impl FnOnce(&Row<'_>, &[u8]) -> Option<T>,
    ) -> Result<Option<T>, SaveError> {
        let query = match self.format {
            Format::One => {
                "SELECT level, x, y, z, key_checksum, id, 0, NULL, data FROM chunks WHERE id = ?"
            }
            Format::Two => {
                "SELECT level, x, y, z, key_checksum, id, born, checksum, data FROM chunks WHERE id = ?"
            }
        };
        let mut statement = self.connection.prepare_cached(query).or_save_error()?;
        let found = statement.query_row([id], |row| {
            Ok(look(row, row.get_ref(8)?.as_bytes().unwrap_or_default()))
        });
        match found.optional().or_save_error() {
            Err(SaveError::DamagedStructure(_)) => Ok(None),
            found => found.map(Option::flatten),
        }
    }

    /// What a row says of itself, whatever the index does.
    pub(crate) fn own_listing(self, id: i64) -> Result<Option<Listed>, SaveError> {
        self.with_row(id, |row, _| Listed::of(row))
    }

    /// A row's key columns and its record, just as they are.
    pub(crate) fn raw(self, id: i64) -> Result<Option<(KeyColumns, Vec<u8>)>, SaveError> {
        self.with_row(id, |row, _| {
            let value = |column| row.get(column).unwrap_or(Value::Null);
            let data = match value(8) {
                Value::Blob(bytes) => bytes,
                Value::Text(text) => text.into_bytes(),
                Value::Integer(number) => number.to_string().into_bytes(),
                Value::Real(number) => number.to_string().into_bytes(),
                Value::Null => Vec::new(),
            };
            Some((std::array::from_fn(value), data))
        })
    }

    /// The chunk in a row, or what is wrong with the row, in a save that names `block_count` blocks.
    pub(crate) fn read(
        self,
        listed: Listed,
        block_count: usize,
    ) -> Result<Result<Chunk, Damage>, SaveError> {
        let damage = |own_key, fault| Damage {
            row: listed.version.row,
            chunk: match listed.filing {
                Filing::Sound(key) => Some(key),
                Filing::Damaged(_) => own_key,
            },
            fault,
        };
        let found = self.with_row(listed.version.row, |row, data| {
            Some(match Listed::of(row)?.filing {
                Filing::Sound(key) if listed.filing == Filing::Sound(key) => {
                    let claimed = claimed_checksum(data);
                    let is_listed = listed.version.checksum.is_none_or(|it| it == claimed);
                    record::decode(key, data, block_count)
                        .and_then(|chunk| is_listed.then_some(chunk).ok_or(Fault::Checksum))
                        .map_err(|fault| damage(Some(key), fault))
                }
                Filing::Sound(key) => Err(damage(Some(key), Fault::Key)),
                Filing::Damaged(key) => {
                    let sealed = record::unseal(data).ok().map(|(key, _)| key);
                    let agreed = key.filter(|_| key == record::claimed_key(data));
                    Err(damage(sealed.or(agreed), Fault::Key))
                }
            })
        })?;
        Ok(found.unwrap_or(Err(damage(None, Fault::Unreadable))))
    }
}

/// The key columns of a sound row.
pub(crate) fn key_columns(key: ChunkKey, version: Version) -> KeyColumns {
    let [x, y, z] = key.coords().map(i64::from);
    [key.level().into(), x, y, z, key_checksum(key, version)].map(Value::Integer)
}

pub(crate) fn insert(
    connection: &Connection,
    [level, x, y, z, key_checksum]: KeyColumns,
    version: Version,
    record: &[u8],
) -> Result<(), SaveError> {
    let mut insert = connection
        .prepare_cached("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")
        .or_save_error()?;
    let Version {
        row,
        born,
        checksum,
    } = version;
    let values = params![row, level, x, y, z, key_checksum, born, checksum, record];
    insert.execute(values).or_save_error().map(drop)
}

/// Gives a chunk's row a newer version.
pub(crate) fn replace(
    connection: &Connection,
    key: ChunkKey,
    version: Version,
    record: &[u8],
) -> Result<(), SaveError> {
    let statement =
        "UPDATE chunks SET key_checksum = ?, born = ?, checksum = ?, data = ? WHERE id = ?";
    let mut update = connection.prepare_cached(statement).or_save_error()?;
    let Version {
        row,
        born,
        checksum,
    } = version;
    let values = params![key_checksum(key, version), born, checksum, record, row];
    expect_one(update.execute(values), row)
}

pub(crate) fn delete(connection: &Connection, row: i64) -> Result<(), SaveError> {
    let mut delete = connection
        .prepare_cached("DELETE FROM chunks WHERE id = ?")
        .or_save_error()?;
    expect_one(delete.execute([row]), row)
}

fn expect_one(changed: rusqlite::Result<usize>, row: i64) -> Result<(), SaveError> {
    match changed.or_save_error()? {
        1 => Ok(()),
        _ => Err(SaveError::DamagedStructure(format!(
            "record {row} has vanished"
        ))),
    }
}
