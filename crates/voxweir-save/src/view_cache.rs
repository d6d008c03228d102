//! Views of worlds that have no save to keep them in.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use voxweir_voxel::ChunkKey;

use crate::error::OrSaveError;
use crate::{SaveError, paths, views};

/// Another program holds the file for one batch at a time.
const PATIENCE: Duration = Duration::from_secs(5);

/// How many views are dropped between two looks at the file's size.
const VIEWS_AN_EVICTION: u32 = 16;

const SET_UP: &str = "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA journal_size_limit = 1048576;
    CREATE TABLE IF NOT EXISTS worlds (id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL UNIQUE,
        opened INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS views (world INTEGER NOT NULL, level INTEGER NOT NULL, x INTEGER NOT NULL,
        y INTEGER NOT NULL, z INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL,
        UNIQUE (world, level, x, y, z));";

/// One world's [views](voxweir_voxel::Storage::write_views), in a file that any number of worlds and programs share.
///
/// The file stays within a size. The world that was opened longest ago loses its views first, and its finest
/// before its coarsest, which cost the most to make again. Deleting the file loses nothing, and a damaged one starts afresh.
#[derive(Debug)]
pub struct ViewCache {
    connection: Connection,
    path: PathBuf,
    world: i64,
    max_bytes: u64,
}

impl ViewCache {
    /// The name of the file.
    pub const FILE_NAME: &str = "views-1.sqlite";

    /// Opens or makes the cache in a folder. `world` is any bytes that tell this world from others.
    ///
    /// # Errors
    /// If the folder or the file cannot be written.
    pub fn open(folder: impl AsRef<Path>, world: &[u8], max_bytes: u64) -> Result<Self, SaveError> {
        fs::create_dir_all(&folder)?;
        let path = folder.as_ref().join(Self::FILE_NAME);
        let open = || Self::open_file(&path, world, max_bytes);
        open().or_else(|error| match discard_if_damaged(&path, &error) {
            true => open(),
            false => Err(error),
        })
    }

    fn open_file(path: &Path, world: &[u8], max_bytes: u64) -> Result<Self, SaveError> {
        let connection = Connection::open(path).or_save_error()?;
        connection.busy_timeout(PATIENCE).or_save_error()?;
        connection.execute_batch(SET_UP).or_save_error()?;
        let note = "INSERT INTO worlds (name, opened) VALUES (?, (SELECT coalesce(max(opened), 0) + 1 FROM worlds))
            ON CONFLICT (name) DO UPDATE SET opened = excluded.opened RETURNING id";
        let world = connection.query_one(note, [world], |row| row.get(0));
        let mut cache = Self {
            world: world.or_save_error()?,
            connection,
            path: path.to_owned(),
            max_bytes,
        };
        cache.write_batch(&[]).or_save_error()?;
        Ok(cache)
    }

    /// The last view that was written under a key, unless it has been dropped or damaged.
    pub fn read(&self, key: ChunkKey) -> Option<Vec<u8>> {
        let query =
            "SELECT checksum, data FROM views WHERE (world, level, x, y, z) = (?, ?, ?, ?, ?)";
        let [x, y, z] = key.coords();
        let (checksum, data): (u32, Vec<u8>) = (self.connection.prepare_cached(query).ok()?)
            .query_row(params![self.world, key.level(), x, y, z], |row| {
                row.try_into()
            })
            .ok()?;
        (checksum == views::checksum(key, &data)).then_some(data)
    }

    /// Keeps some views, and drops others if the file has passed its size.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write(&mut self, views: &[(ChunkKey, &[u8])]) -> Result<(), SaveError> {
        let written = self.write_batch(views).or_save_error();
        written.inspect_err(|error| _ = discard_if_damaged(&self.path, error))
    }

    fn write_batch(&mut self, batch: &[(ChunkKey, &[u8])]) -> rusqlite::Result<()> {
        let change = (self.connection).transaction_with_behavior(TransactionBehavior::Immediate)?;
        for &(key, data) in batch {
            let ([x, y, z], checksum) = (key.coords(), views::checksum(key, data));
            let mut insert = change
                .prepare_cached("INSERT OR REPLACE INTO views VALUES (?, ?, ?, ?, ?, ?, ?)")?;
            insert.execute(params![self.world, key.level(), x, y, z, checksum, data])?;
        }
        while bytes_in_use(&change)? > self.max_bytes && evict(&change)? {}
        change.commit()
    }
}

fn bytes_in_use(connection: &Connection) -> rusqlite::Result<u64> {
    let query = "SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    let bytes: i64 = connection
        .prepare_cached(query)?
        .query_one([], |row| row.get(0))?;
    Ok(bytes as u64)
}

/// Drops a few views. Returns false if there are none.
fn evict(connection: &Connection) -> rusqlite::Result<bool> {
    let oldest = "SELECT id FROM worlds WHERE EXISTS (SELECT 1 FROM views WHERE world = id) ORDER BY opened LIMIT 1";
    let oldest = connection
        .prepare_cached(oldest)?
        .query_one([], |row| row.get::<_, i64>(0));
    let Some(world) = oldest.optional()? else {
        return Ok(false);
    };
    let finest = "DELETE FROM views WHERE rowid IN (SELECT rowid FROM views WHERE world = ? ORDER BY level LIMIT ?)";
    Ok(connection
        .prepare_cached(finest)?
        .execute(params![world, VIEWS_AN_EVICTION])?
        > 0)
}

fn discard_if_damaged(path: &Path, error: &SaveError) -> bool {
    let is_damaged = matches!(
        error,
        SaveError::NotADatabase | SaveError::DamagedStructure(_)
    );
    for suffix in ["", paths::LOG, "-shm"].into_iter().filter(|_| is_damaged) {
        // If the file stays, opening it fails again and says why.
        let _ = fs::remove_file(paths::companion(path, suffix));
    }
    is_damaged
}
