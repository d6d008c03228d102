//! An open save: opening, reading and closing it.

mod copying;
mod writing;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey, GameData, Storage, StorageError};

use crate::catalogue::Catalogue;
use crate::commit::Purpose;
use crate::database::Database;
use crate::draft::Draft;
use crate::file::Access;
use crate::records::{Filing, Listed, Records, Version};
use crate::upgrade::upgrade;
use crate::{Damage, SaveError, metadata, paths, views};

/// A world's edited chunks, in one file. See the [crate's page](crate).
///
/// It can move to another thread, but not be shared: each thread that reads opens its own.
/// Dropping it does what [`close`](Self::close) does, and discards the error.
pub struct Save {
    database: Database,
    catalogue: Catalogue,
}

impl Save {
    /// Makes a save with no chunks, and opens it for writing. The file appears whole or not at all.
    ///
    /// # Errors
    /// [`SaveError::Exists`] if anything is at `path`, or if the file cannot be written.
    pub fn create(
        path: impl AsRef<Path>,
        base_world: &[u8],
        blocks: &BlockRegistry,
    ) -> Result<Self, SaveError> {
        let path = paths::vacant(path.as_ref())?;
        Draft::new(&path, base_world)?.publish(blocks)?;
        Self::open(path)
    }

    /// Opens a save for reading and writing. It reads every key and the world's data, and no record.
    /// A save in an older format is first made again in the current one, which needs room for a second copy.
    ///
    /// # Errors
    /// If the file is not a whole save in a known format, is read-only or has a writer already, or
    /// if its block names or its list of keys are damaged. The file is then untouched.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let mut database = Database::open(path.as_ref(), Access::Write)?;
        if !database.is_current() {
            upgrade(database)?;
            database = Database::open(path.as_ref(), Access::Write)?;
        }
        Self::load(database)
    }

    /// Opens a save as it is now, whatever a writer does later. The file and its folder may be
    /// read-only. While it is open, a writer keeps the records that it replaces beside the new ones.
    ///
    /// # Errors
    /// If the file is not a whole save in a known format, or if its block names or its list of
    /// keys are damaged.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let save = Self::load(Database::open(path.as_ref(), Access::Read)?)?;
        save.database.fold_log();
        Ok(save)
    }

    fn load(mut database: Database) -> Result<Self, SaveError> {
        let catalogue = Catalogue::read(database.records())?;
        database.share()?;
        Ok(Self {
            database,
            catalogue,
        })
    }

    /// Reads the bytes that the save was created with.
    ///
    /// # Errors
    /// If they cannot be read, or do not match their checksum.
    pub fn base_world(&self) -> Result<Vec<u8>, SaveError> {
        self.database
            .read(|records| metadata::read_base_world(records.connection))
    }

    /// The blocks that [`read_chunk`](Self::read_chunk) numbers its chunks by, as they last looked.
    /// They are only [remembered](BlockRegistry::remember), so a clone can register other looks.
    pub fn blocks(&self) -> &BlockRegistry {
        &self.catalogue.blocks
    }

    /// The game's data for the whole world, by key. That of chunks and blocks is in their chunks.
    ///
    /// # Errors
    /// [`SaveError::DamagedWorldData`], if any of it is.
    pub fn world_data(&self) -> Result<BTreeMap<String, GameData>, SaveError> {
        let table = &self.catalogue.world_data;
        table.check_rows()?;
        let owned = |(key, data): (&str, &GameData)| (key.to_owned(), data.clone());
        Ok(table.sound().map(owned).collect())
    }

    /// Every chunk that has a record, damaged or not, in no particular order.
    pub fn chunk_keys(&self) -> impl ExactSizeIterator<Item = ChunkKey> {
        let Catalogue {
            committed, staged, ..
        } = &self.catalogue;
        let new = staged.keys().filter(|key| !committed.contains_key(key));
        Vec::from_iter(committed.keys().chain(new).copied()).into_iter()
    }

    /// The records so damaged that nothing says whose they are. While there is one, a chunk that
    /// reads as absent may have had edits: tell the user.
    pub fn unclaimed_records(&self) -> &[Damage] {
        &self.catalogue.unclaimed
    }

    /// Reads one chunk. `None` means that it has no record.
    ///
    /// # Errors
    /// [`SaveError::DamagedRecord`], or if the file cannot be read.
    pub fn read_chunk(&mut self, key: ChunkKey) -> Result<Option<Chunk>, SaveError> {
        if let Some(&version) = self.catalogue.staged.get(&key) {
            return self.read_version(key, version).map(Some);
        }
        let Some(entry) = self.catalogue.committed.get(&key) else {
            return Ok(None);
        };
        let read = self.read_version(key, entry.version);
        let entry = self.catalogue.committed.entry(key);
        entry.and_modify(|entry| entry.is_sound = read.is_ok());
        read.map(Some)
    }

    fn read_version(&self, key: ChunkKey, version: Version) -> Result<Chunk, SaveError> {
        let filing = Filing::Sound(key);
        let (listed, block_count) = (Listed { filing, version }, self.catalogue.block_count());
        let read = self
            .database
            .read(|records| records.read(listed, block_count))?;
        read.map_err(SaveError::DamagedRecord)
    }

    /// Closes the save. Chunks that were staged and not committed are dropped.
    ///
    /// # Errors
    /// If SQLite reports one. No written chunk is lost.
    pub fn close(self) -> Result<(), SaveError> {
        self.database.close().map(drop)
    }
}

impl Storage for Save {
    fn blocks(&self) -> Option<BlockRegistry> {
        Some(self.catalogue.blocks.clone())
    }

    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        Ok(self.chunk_keys().collect())
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        Ok(self.read_chunk(key)?)
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.check_numbers(blocks)?;
        Ok(self.put(chunks, &[], blocks, Purpose::Commit)?)
    }

    fn stage(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.check_numbers(blocks)?;
        Ok(self.put(chunks, &[], blocks, Purpose::Stage)?)
    }

    fn keeps_game_data(&self) -> bool {
        true
    }

    fn read_world_data(&mut self) -> Result<BTreeMap<String, GameData>, StorageError> {
        Ok(self.world_data()?)
    }

    fn write_with_world_data(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        world_data: &[(&str, &GameData)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.check_numbers(blocks)?;
        Ok(self.write_chunks_and_world_data(chunks, world_data, blocks)?)
    }

    fn checksum(&mut self, key: ChunkKey) -> Option<u64> {
        let committed = || Some(&self.catalogue.committed.get(&key)?.version);
        let version = self.catalogue.staged.get(&key).or_else(committed)?;
        version.checksum.map(u64::from)
    }

    fn read_view(&mut self, key: ChunkKey) -> Option<Vec<u8>> {
        let read = |records: Records<'_>| views::read(records.connection, key);
        self.database.read(read).ok()?
    }

    fn write_views(&mut self, views: &[(ChunkKey, &[u8])]) -> Result<(), StorageError> {
        let write = |connection: &_, _: &_| views::write(connection, views);
        Ok(self.database.write(write)?.is_safe?)
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Save")
            .field("path", &self.database.file.path)
            .field("access", &self.database.access)
            .field("chunks", &self.catalogue.committed.len())
            .finish_non_exhaustive()
    }
}
