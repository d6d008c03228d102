//! An open save.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use rusqlite::{Connection, TransactionBehavior};
use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey, Storage, StorageError};

use crate::connection::{self, Candidate};
use crate::draft::{self, Draft};
use crate::error::{OrSaveError, from_sqlite};
use crate::lock::WriterLock;
use crate::records::{self, Filing};
use crate::{Damage, SaveError, record, schema};

/// Where a chunk's record is.
#[derive(Clone, Copy)]
struct Entry {
    row: i64,
    /// Whether it has been read or written since the save was opened, so it may be replaced.
    is_sound: bool,
}

/// A world's edited chunks, in one file. See the [crate's page](crate).
///
/// It can move to another thread, but not be shared: each thread that reads opens its own.
/// Dropping it blocks as [`close`](Self::close) does, and discards the error.
pub struct Save {
    connection: Connection,
    /// Dropped after the connection. A reader has none.
    lock: Option<WriterLock>,
    blocks: BlockRegistry,
    entries: HashMap<ChunkKey, Entry>,
    unclaimed: Vec<Damage>,
    record: Vec<u8>,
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
        Self::create_with(path.as_ref(), base_world, blocks, |_| Ok(()))
    }

    /// Makes a copy of this save, and opens it for writing. The file appears whole or not at all.
    ///
    /// # Errors
    /// As [`create`](Self::create), or if a record is damaged.
    pub fn copy_to(&mut self, path: impl AsRef<Path>) -> Result<Self, SaveError> {
        if let Some(&damage) = self.unclaimed.first() {
            return Err(SaveError::DamagedRecord(damage));
        }
        let mut keys: Vec<_> = self.chunk_keys().collect();
        keys.sort_unstable();
        Self::create_with(
            path.as_ref(),
            &self.base_world()?,
            &self.blocks.clone(),
            |draft| {
                keys.into_iter().try_for_each(|key| {
                    self.read_chunk(key)?
                        .map_or(Ok(()), |chunk| draft.add(key, &chunk))
                })
            },
        )
    }

    fn create_with(
        path: &Path,
        base_world: &[u8],
        blocks: &BlockRegistry,
        fill: impl FnOnce(&mut Draft) -> Result<(), SaveError>,
    ) -> Result<Self, SaveError> {
        let path = draft::vacant(path)?;
        let lock = WriterLock::take(&path)?;
        let mut draft = Draft::new(&path, base_world, blocks)?;
        fill(&mut draft)?;
        draft.publish(&lock)?;
        Self::load(Candidate::inspect(&path)?.open_writer(&lock)?, Some(lock))
    }

    /// Opens a save for reading and writing. It reads every key, and no record.
    ///
    /// # Errors
    /// If the file is not a whole save in a known format, is read-only or has a writer already, or
    /// if its block names or its list of keys are damaged. The file is then untouched.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let candidate = Candidate::inspect(path.as_ref())?;
        let lock = candidate.lock()?;
        Self::load(candidate.open_writer(&lock)?, Some(lock))
    }

    /// Opens a save as it is now, whatever a writer does later. The file and its folder may be
    /// read-only. While a reader is open, a writer's log cannot be emptied, and grows.
    ///
    /// # Errors
    /// If the file is not a whole save in a known format, or if its block names or its list of
    /// keys are damaged.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        Self::load(Candidate::inspect(path.as_ref())?.open_reader()?, None)
    }

    fn load(connection: Connection, lock: Option<WriterLock>) -> Result<Self, SaveError> {
        let blocks = schema::read_blocks(&connection)?;
        let (mut entries, mut misfiled, mut unclaimed) = (HashMap::new(), Vec::new(), Vec::new());
        let unread = |row| Entry {
            row,
            is_sound: false,
        };
        records::list(&connection, |row, filing| match filing {
            Filing::Sound(key) => _ = entries.insert(key, unread(row)),
            Filing::Damaged(_) => misfiled.push((row, filing)),
        })?;
        records::check_total(&connection, entries.len() + misfiled.len())?;
        for (row, filing) in misfiled {
            if let Err(damage) =
                records::read(&connection, row, Some(filing), blocks.as_slice().len())?
            {
                match damage.chunk {
                    Some(key) => _ = entries.insert(key, unread(row)),
                    None => unclaimed.push(damage),
                }
            }
        }
        connection::accept(&connection)?;
        Ok(Self {
            connection,
            lock,
            blocks,
            entries,
            unclaimed,
            record: Vec::new(),
        })
    }

    /// Reads the bytes that the save was created with.
    ///
    /// # Errors
    /// If they cannot be read, or do not match their checksum.
    pub fn base_world(&self) -> Result<Vec<u8>, SaveError> {
        schema::read_base_world(&self.connection)
    }

    /// The blocks that the chunks are numbered by. A world's registry must start as a clone of it.
    pub fn blocks(&self) -> &BlockRegistry {
        &self.blocks
    }

    /// Every chunk that has a record, damaged or not, in no particular order.
    pub fn chunk_keys(&self) -> impl ExactSizeIterator<Item = ChunkKey> {
        self.entries.keys().copied()
    }

    /// The records so damaged that nothing says whose they are. While there is one, a chunk that
    /// reads as absent may have had edits: tell the user.
    pub fn unclaimed_records(&self) -> &[Damage] {
        &self.unclaimed
    }

    /// Reads one chunk. `None` means that it has no record.
    ///
    /// # Errors
    /// [`SaveError::DamagedRecord`], or if the file cannot be read.
    pub fn read_chunk(&mut self, key: ChunkKey) -> Result<Option<Chunk>, SaveError> {
        let Some(entry) = self.entries.get_mut(&key) else {
            return Ok(None);
        };
        let read = records::read(
            &self.connection,
            entry.row,
            Some(Filing::Sound(key)),
            self.blocks.as_slice().len(),
        )?;
        entry.is_sound = read.is_ok();
        read.map(|(_, chunk)| Some(chunk))
            .map_err(SaveError::DamagedRecord)
    }

    /// Writes a batch of chunks and the new blocks of `blocks`, all or none. They are durable when
    /// it returns. Of two chunks with one key, the later is kept.
    ///
    /// # Errors
    /// If the disk fails or is full, if a chunk would replace a damaged record, or if `blocks`
    /// lacks a chunk's block or disagrees with the save. What was stored before is then intact, and
    /// the write can be tried again.
    pub fn write_chunks(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), SaveError> {
        if self.lock.is_none() {
            return Err(SaveError::ReadOnly);
        }
        for &(key, chunk) in chunks {
            let highest = record::highest_block(chunk);
            blocks
                .get(highest)
                .ok_or(SaveError::UnknownBlock(highest))?;
            if self.entries.get(&key).is_some_and(|entry| !entry.is_sound) {
                self.read_chunk(key)?;
            }
        }

        let transaction = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Immediate)
            .or_save_error()?;
        schema::append_blocks(&transaction, self.blocks.as_slice(), blocks)?;
        let mut added = HashMap::new();
        for &(key, chunk) in chunks {
            record::encode(key, chunk, &mut self.record);
            if let Some(entry) = self.entries.get(&key).or_else(|| added.get(&key)) {
                records::replace(&transaction, entry.row, &self.record)?;
            } else {
                let row = records::insert(&transaction, key, &self.record)?;
                added.insert(
                    key,
                    Entry {
                        row,
                        is_sound: true,
                    },
                );
            }
        }
        if !added.is_empty() {
            records::add_to_total(&transaction, added.len() as i64)?;
        }
        transaction.commit().or_save_error()?;

        self.entries.extend(added);
        if blocks.as_slice().len() > self.blocks.as_slice().len() {
            self.blocks = blocks.clone();
        }
        Ok(())
    }

    /// Closes the save. The last to close it folds the log in, which leaves one file. If the disk
    /// has no room for that, the log stays beside the file until the next time.
    ///
    /// # Errors
    /// If SQLite reports one. No written chunk is lost.
    pub fn close(self) -> Result<(), SaveError> {
        self.connection
            .close()
            .map_err(|(_, error)| from_sqlite(error))
    }
}

impl Storage for Save {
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
        Ok(self.write_chunks(chunks, blocks)?)
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Save")
            .field("path", &self.connection.path())
            .field("is_writer", &self.lock.is_some())
            .field("chunks", &self.entries.len())
            .finish_non_exhaustive()
    }
}
