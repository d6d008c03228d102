//! The tables, and those that give the records their meaning: the base world and the blocks.

use rusqlite::{Connection, params};
use voxweir_voxel::{Block, BlockId, BlockRegistry, Opacity};

use crate::SaveError;
use crate::error::{OrSaveError, from_sqlite};

/// The version of the format that this crate writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

pub(crate) const APPLICATION_ID: i32 = i32::from_be_bytes(*b"VXWR");
pub(crate) const PAGE_BYTES: u64 = 4096;

const TABLES: &str = "
CREATE TABLE totals (blocks INTEGER NOT NULL, chunks INTEGER NOT NULL);
CREATE TABLE blocks (id INTEGER PRIMARY KEY, name TEXT NOT NULL, colour INTEGER NOT NULL,
    opacity INTEGER NOT NULL, checksum INTEGER NOT NULL);
CREATE TABLE base_world (checksum INTEGER NOT NULL, data BLOB NOT NULL);
CREATE TABLE set_aside (level, x, y, z, key_checksum, data, reason TEXT NOT NULL);
CREATE TABLE chunks (id INTEGER PRIMARY KEY, level INTEGER NOT NULL, x INTEGER NOT NULL,
    y INTEGER NOT NULL, z INTEGER NOT NULL, key_checksum INTEGER NOT NULL, data BLOB NOT NULL);
CREATE UNIQUE INDEX chunk_keys ON chunks (level, x, y, z, key_checksum);
INSERT INTO totals VALUES (0, 0);";

pub(crate) fn create(
    connection: &Connection,
    base_world: &[u8],
    blocks: &BlockRegistry,
) -> Result<(), SaveError> {
    let header = format!(
        "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
    );
    connection
        .execute_batch(&(header + TABLES))
        .or_save_error()?;
    let row = params![crc32fast::hash(base_world), base_world];
    connection
        .execute("INSERT INTO base_world VALUES (?, ?)", row)
        .or_save_error()?;
    append_blocks(connection, &[], blocks)
}

/// `None` from `read` means that the values are not as they were written.
fn metadata<T>(
    name: &'static str,
    read: impl FnOnce() -> rusqlite::Result<Option<T>>,
) -> Result<T, SaveError> {
    let damaged = SaveError::DamagedMetadata(name);
    match read() {
        Ok(value) => value.ok_or(damaged),
        Err(error) if error.sqlite_error_code().is_none() => Err(damaged),
        Err(error) => Err(match from_sqlite(error) {
            SaveError::DamagedStructure(_) => damaged,
            other => other,
        }),
    }
}

pub(crate) fn read_base_world(connection: &Connection) -> Result<Vec<u8>, SaveError> {
    metadata("base world", || {
        let (checksum, data): (u32, Vec<u8>) =
            connection.query_one("SELECT checksum, data FROM base_world", [], |row| {
                row.try_into()
            })?;
        Ok((crc32fast::hash(&data) == checksum).then_some(data))
    })
}

fn opacity_code(block: &Block) -> u8 {
    match block.opacity() {
        Opacity::Invisible => 0,
        Opacity::Translucent => 1,
        Opacity::Opaque => 2,
    }
}

fn block_checksum(id: u16, block: &Block) -> u32 {
    let fields = [
        &id.to_le_bytes()[..],
        &block.colour(),
        &[opacity_code(block)],
        block.name().as_bytes(),
    ];
    crc32fast::hash(&fields.concat())
}

pub(crate) fn read_blocks(connection: &Connection) -> Result<BlockRegistry, SaveError> {
    metadata("block names", || {
        let mut blocks = BlockRegistry::new();
        let mut statement = connection
            .prepare("SELECT id, name, colour, opacity, checksum FROM blocks ORDER BY id")?;
        for row in statement.query_map([], |row| row.try_into())? {
            let (id, name, colour, opacity, checksum): (u16, String, u32, u8, u32) = row?;
            let [r, g, b, alpha] = colour.to_be_bytes();
            let block = match opacity {
                0 => Block::invisible(&name),
                1 => Block::translucent(&name, [r, g, b, alpha]),
                _ => Block::opaque(&name, [r, g, b]),
            };
            if block_checksum(id, &block) != checksum
                || blocks.register(block) != Ok(BlockId::new(id))
            {
                return Ok(None);
            }
        }
        let total: u32 = connection.query_one("SELECT blocks FROM totals", [], |row| row.get(0))?;
        Ok((total as usize == blocks.as_slice().len()).then_some(blocks))
    })
}

/// Stores the blocks that come after those already `stored`.
pub(crate) fn append_blocks(
    connection: &Connection,
    stored: &[Block],
    blocks: &BlockRegistry,
) -> Result<(), SaveError> {
    let blocks = blocks.as_slice();
    if let Some(number) = stored.iter().zip(blocks).position(|(a, b)| a != b) {
        return Err(SaveError::BlockMismatch(BlockId::new(number as u16)));
    }
    if blocks.len() <= stored.len() {
        return Ok(());
    }
    let mut insert = connection
        .prepare_cached("INSERT INTO blocks VALUES (?, ?, ?, ?, ?)")
        .or_save_error()?;
    for (id, block) in (0..=u16::MAX).zip(blocks).skip(stored.len()) {
        let colour = u32::from_be_bytes(block.colour());
        let row = params![
            id,
            block.name(),
            colour,
            opacity_code(block),
            block_checksum(id, block)
        ];
        insert.execute(row).or_save_error()?;
    }
    connection
        .execute("UPDATE totals SET blocks = ?", [blocks.len() as u32])
        .or_save_error()?;
    Ok(())
}
