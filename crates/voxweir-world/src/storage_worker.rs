//! What runs on the IO thread: the storage, in its own block numbers, and the undo file.

use std::borrow::Cow;

use tracing::trace_span;
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Batch, IoWorker};
use voxweir_voxel::{
    BaseWorld, BlockId, BlockRegistry, Chunk, ChunkKey, Renumbering, Storage, StorageError,
};

use crate::coarse::{Recipe, Stamps};
use crate::edits::UndoFile;
use crate::error::Failure;
use crate::jobs::{Errand, Job};
use crate::saving::Purpose;
use crate::shared_blocks::SharedBlocks;
use crate::sync::Arc;

/// How many chunks are copied to a new storage in one batch.
const CHUNKS_A_COPY: usize = 512;

pub(crate) struct StorageWorker<G> {
    storage: NamedStorage,
    base: Arc<G>,
    blocks: Arc<SharedBlocks>,
    /// Whether the storage has chunks that no commit has covered yet.
    has_staged: bool,
    undo_file: UndoFile,
}

impl<G> StorageWorker<G> {
    pub(crate) fn new(storage: NamedStorage, base: Arc<G>, blocks: Arc<SharedBlocks>) -> Self {
        Self {
            storage,
            base,
            blocks,
            has_staged: false,
            undo_file: UndoFile::default(),
        }
    }

    /// The new storage commits what it gets only if that is whole edits. Otherwise the next commit does.
    fn move_to(&mut self, new: Box<dyn Storage>) -> Result<(), StorageError> {
        let mut new = NamedStorage::new(new, Arc::clone(&self.storage.blocks))?;
        for keys in self.storage.keys()?.chunks(CHUNKS_A_COPY) {
            let mut chunks = Vec::new();
            for &key in keys {
                chunks.extend(self.storage.read(key)?.map(|chunk| (key, chunk)));
            }
            new.put(chunks.iter().map(|(key, it)| (*key, it)), Purpose::Stage)?;
        }
        if !self.has_staged {
            new.put([], Purpose::Commit)?;
        }
        self.storage = new;
        Ok(())
    }

    fn run_errand(&mut self, errand: &mut Errand) {
        match errand {
            Errand::Write(job) => {
                job.chunks.sort_unstable_by_key(|(key, _)| *key);
                let chunks = job.chunks.iter().map(|(key, chunk)| (*key, &**chunk));
                // A batch that fails may have been staged all the same.
                self.has_staged |= job.purpose == Purpose::Stage;
                let written = (self.storage.use_blocks(&self.blocks.current()))
                    .and_then(|()| self.storage.put(chunks, job.purpose));
                match written {
                    Ok(()) => self.has_staged = job.purpose == Purpose::Stage,
                    Err(error) => job.failure = Some(error.into()),
                }
            }
            Errand::Move(job) => {
                let moved = job.open.take().map(|open| self.move_to(open()?));
                job.failure = moved.and_then(Result::err).map(Failure::from);
                job.is_committed = !self.has_staged;
            }
            Errand::Park { lot, failure } => {
                let parked = lot.iter_mut().try_for_each(|parking| {
                    parking.parked = Some(self.undo_file.park(&parking.change)?);
                    std::io::Result::Ok(())
                });
                *failure = parked.err().map(Failure::of);
            }
            Errand::Fetch(job) => job.change = Some(job.parked.fetch()),
        }
    }
}

impl<G: BaseWorld, M: Mesher> IoWorker<Job<G, M>, M::Output> for StorageWorker<G> {
    /// Each job is whole in itself, so it goes back as soon as it has run.
    ///
    /// The order of the jobs does not matter. A chunk stays in memory until its write is done, so it is
    /// never read meanwhile, and there is one write at a time.
    fn run_batch(&mut self, batch: &mut Batch<'_, Job<G, M>, M::Output>) {
        let _span = trace_span!("read and write").entered();
        batch.finish_while(
            |_| true,
            |job, _| {
                match job {
                    Job::Read { key, result } => {
                        *result = self.storage.read(*key).map_err(Failure::from)
                    }
                    Job::Errand(errand) => self.run_errand(errand),
                    Job::Recall { key, view } => {
                        let blocks = self.blocks.current();
                        let recipe = Recipe::new(&*self.base, &blocks);
                        *view = (self.storage.with_stamps()).and_then(|(it, storage)| {
                            it.read(storage, *key, &recipe, &*self.blocks)
                        });
                    }
                    Job::Cache {
                        views,
                        blocks,
                        has_succeeded,
                    } => {
                        let recipe = Recipe::new(&*self.base, blocks);
                        let stamps = self.storage.with_stamps();
                        let written = stamps.map(|(it, storage)| it.write(storage, views, &recipe));
                        *has_succeeded = matches!(written, Some(Ok(())));
                    }
                    _ => unreachable!("the other jobs are the pool's"),
                }
                Ok(())
            },
        );
    }
}

/// A storage whose blocks are matched to the world's by name.
pub(crate) struct NamedStorage {
    storage: Box<dyn Storage>,
    /// The world's registry, as of the last write.
    blocks: Arc<BlockRegistry>,
    /// `None` if the storage takes the world's numbers as they are.
    translation: Option<Translation>,
    stamping: Stamping,
}

enum Stamping {
    /// No view has been asked for yet.
    Unstarted,
    With(Stamps),
    /// The storage keeps no checksums.
    Impossible,
}

struct Translation {
    stored: BlockRegistry,
    to_stored: Renumbering,
    from_stored: Renumbering,
}

impl NamedStorage {
    pub(crate) fn new(
        storage: Box<dyn Storage>,
        blocks: Arc<BlockRegistry>,
    ) -> Result<Self, StorageError> {
        let translation = storage
            .blocks()
            .map(|stored| Translation::between(&blocks, &stored));
        Ok(Self {
            translation: translation.transpose()?,
            storage,
            blocks,
            stamping: Stamping::Unstarted,
        })
    }

    /// The stored chunks at full detail. The coarser ones that a storage may hold are not to be trusted.
    pub(crate) fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        let mut keys = self.storage.keys()?;
        keys.retain(|key| key.level() == 0);
        keys.sort_unstable();
        Ok(keys)
    }

    fn with_stamps(&mut self) -> Option<(&Stamps, &mut dyn Storage)> {
        if let Stamping::Unstarted = self.stamping {
            let keys = self.keys().ok()?;
            let stamps = Stamps::of(&mut *self.storage, &keys);
            self.stamping = stamps.map_or(Stamping::Impossible, Stamping::With);
        }
        match &self.stamping {
            Stamping::With(stamps) => Some((stamps, &mut *self.storage)),
            Stamping::Unstarted | Stamping::Impossible => None,
        }
    }

    fn use_blocks(&mut self, blocks: &Arc<BlockRegistry>) -> Result<(), StorageError> {
        if !Arc::ptr_eq(&self.blocks, blocks) {
            if let Some(translation) = &mut self.translation {
                *translation = Translation::between(blocks, &translation.stored)?;
            }
            self.blocks = Arc::clone(blocks);
        }
        Ok(())
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        let chunk = self.storage.read(key)?;
        if let (Some(chunk), Some(translation)) = (&chunk, &self.translation)
            && let Cow::Owned(renumbered) = translation.from_stored.apply(chunk).map_err(unknown)?
        {
            return Ok(Some(renumbered));
        }
        Ok(chunk)
    }

    fn put<'a>(
        &mut self,
        chunks: impl IntoIterator<Item = (ChunkKey, &'a Chunk)>,
        purpose: Purpose,
    ) -> Result<(), StorageError> {
        let renumber = |(key, chunk)| match &self.translation {
            Some(translation) => Ok((key, translation.to_stored.apply(chunk).map_err(unknown)?)),
            None => Ok((key, Cow::Borrowed(chunk))),
        };
        let chunks: Result<Vec<_>, StorageError> = chunks.into_iter().map(renumber).collect();
        let chunks = chunks?;
        let chunks: Vec<_> = chunks.iter().map(|(key, chunk)| (*key, &**chunk)).collect();
        let blocks = self
            .translation
            .as_ref()
            .map_or(&*self.blocks, |it| &it.stored);
        // If the batch fails, or panics, it is not known which of its chunks the storage has.
        let stamping = std::mem::replace(&mut self.stamping, Stamping::Unstarted);
        match purpose {
            Purpose::Stage => self.storage.stage(&chunks, blocks)?,
            Purpose::Commit => self.storage.write(&chunks, blocks)?,
        }
        self.stamping = match stamping {
            Stamping::With(mut stamps) => {
                let mut keys = chunks.iter().map(|&(key, _)| key);
                let updated = keys.try_for_each(|key| stamps.update(&mut *self.storage, key));
                updated.map_or(Stamping::Impossible, |()| Stamping::With(stamps))
            }
            other => other,
        };
        Ok(())
    }
}

impl Translation {
    /// The stored blocks keep their numbers, and take the world's new names and its looks.
    fn between(world: &BlockRegistry, stored: &BlockRegistry) -> Result<Self, StorageError> {
        let mut merged = BlockRegistry::new();
        merged.remember_all(stored).map_err(StorageError::new)?;
        let to_stored = merged.remember_all(world).map_err(StorageError::new)?;
        let from_stored = world.clone().remember_all(&merged);
        Ok(Self {
            from_stored: from_stored.map_err(StorageError::new)?,
            stored: merged,
            to_stored,
        })
    }
}

fn unknown(block: BlockId) -> StorageError {
    StorageError::new(format!("block number {} is not registered", block.get()))
}
