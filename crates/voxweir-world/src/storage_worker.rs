//! What runs on the IO thread: the storage and the undo file.

use tracing::trace_span;
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Batch, IoWorker};
use voxweir_voxel::{BaseWorld, Storage, StorageError};

use crate::coarse::Recipe;
use crate::edits::{Extent, UndoFile};
use crate::error::Failure;
use crate::jobs::{Errand, Job};
use crate::named_storage::NamedStorage;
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
    fn move_to(
        &mut self,
        new: Box<dyn Storage>,
        has_had_game_data: bool,
    ) -> Result<(), StorageError> {
        let mut new = NamedStorage::new(new, Arc::clone(&self.storage.blocks))?;
        new.check_keeps(has_had_game_data)?;
        new.inherit_world_data(&mut self.storage)?;
        for keys in self.storage.keys()?.chunks(CHUNKS_A_COPY) {
            let mut chunks = Vec::new();
            for &key in keys {
                chunks.extend(self.storage.read(key)?.map(|chunk| (key, chunk)));
            }
            new.put(
                chunks.iter().map(|(key, it)| (*key, it)),
                &[],
                Purpose::Stage,
            )?;
        }
        if !self.has_staged {
            new.put([], &[], Purpose::Commit)?;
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
                    .and_then(|()| self.storage.put(chunks, &job.world_data, job.purpose));
                match written {
                    Ok(()) => self.has_staged = job.purpose == Purpose::Stage,
                    Err(error) => job.failure = Some(error.into()),
                }
            }
            Errand::Move(job) => {
                let moved = job
                    .open
                    .take()
                    .map(|open| self.move_to(open.into_inner()()?, job.has_had_game_data));
                job.failure = moved.and_then(Result::err).map(Failure::from);
                job.is_game_data_kept = self.storage.keeps_game_data();
                job.is_committed = !self.has_staged;
            }
            Errand::Park { lot, failure } => {
                let parked = lot.iter_mut().try_for_each(|parking| {
                    let parked = self.undo_file.park(&parking.change)?;
                    parking.parked = Some((parked, Extent::of(&parking.change)));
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
                            it.read(storage, *key, &recipe, &self.blocks)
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
