//! What runs on the pool and on the IO thread.

use std::sync::Arc;

use tracing::trace_span;
use voxweir_mesh::{Mesher, Neighbourhood};
use voxweir_scheduler::{Batch, Cancelled, Context, IoWorker, Worker};
use voxweir_voxel::{BlockId, BlockRegistry, Chunk, Generator, Storage, StorageError};

use crate::jobs::{Job, MeshInput};

pub(crate) struct PoolWorker<G, M: Mesher> {
    pub(crate) generator: Arc<G>,
    pub(crate) mesher: Arc<M>,
    pub(crate) scratch: M::Scratch,
}

impl<G: Generator, M: Mesher> Worker<Job<G, M>, M::Output> for PoolWorker<G, M> {
    fn run(
        &mut self,
        job: &mut Job<G, M>,
        context: &Context<'_, M::Output>,
    ) -> Result<(), Cancelled> {
        match job {
            Job::Plan(job) => {
                let _span = trace_span!("plan").entered();
                job.plan = job
                    .planner
                    .plan(&job.viewers, &job.newly_edited, &job.progress)
            }
            Job::Region { key, region } => {
                let _span = trace_span!("generate region").entered();
                *region = Some(Arc::new(self.generator.generate_region(*key)))
            }
            Job::Generate { loan, region } => {
                let _span = trace_span!("generate").entered();
                loan.fill(self.generator.generate(*loan.key(), region))
            }
            Job::Mesh(job) => {
                let _span = trace_span!("mesh").entered();
                let uniform = job.chunks.each_ref().map(|input| match input {
                    MeshInput::Uniform(block) => Chunk::uniform(*block),
                    MeshInput::Mixed(_) => Chunk::default(),
                });
                let chunks = std::array::from_fn(|index| match &job.chunks[index] {
                    MeshInput::Uniform(_) => &uniform[index],
                    MeshInput::Mixed(chunk) => &**chunk,
                });
                let chunks = Neighbourhood::new(job.key, chunks).with_seams(job.seams);
                job.mesh = context.take_buffer().unwrap_or_default();
                self.mesher
                    .mesh(&chunks, &job.blocks, &mut self.scratch, &mut job.mesh);
                // Letting go here spares the main thread the work, and its next edit a copy.
                job.chunks.fill_with(|| MeshInput::Uniform(BlockId::AIR));
            }
            Job::Read { .. } | Job::Write { .. } | Job::Move(_) => {
                unreachable!("storage is on the IO lane")
            }
        }
        Ok(())
    }

    fn reset_after_panic(&mut self) {
        self.scratch = M::Scratch::default();
    }
}

/// How many chunks are copied to a new storage in one write.
const CHUNKS_A_COPY: usize = 256;

pub(crate) struct StorageWorker {
    pub(crate) storage: Box<dyn Storage>,
    /// The longest registry so far. A registry only grows, so it holds the blocks of all the others.
    pub(crate) blocks: Arc<BlockRegistry>,
}

impl<G: Generator, M: Mesher> IoWorker<Job<G, M>, M::Output> for StorageWorker {
    /// Reads may pass the batch's writes: a chunk stays in memory until its write is done, so it
    /// is never read meanwhile. So may a move, after which those writes go to the new storage.
    fn run_batch(&mut self, batch: &mut Batch<'_, Job<G, M>, M::Output>) {
        let _span = trace_span!("read and write").entered();
        batch.run_each(|job, _| {
            match job {
                Job::Read { loan, error } => match self.storage.read(*loan.key()) {
                    Ok(Some(chunk)) => loan.fill(chunk),
                    Ok(None) => {}
                    Err(cause) => *error = Some(cause.to_string()),
                },
                Job::Move(job) => {
                    let moved = job.open.take().map(|open| self.move_to(open()?));
                    job.result = moved.map(|moved| moved.map_err(|cause| cause.to_string()));
                }
                _ => {}
            }
            Ok(())
        });
        let (mut writes, mut errors) = (Vec::new(), Vec::new());
        for job in batch.jobs_mut() {
            if let Job::Write {
                key,
                chunk,
                blocks,
                error,
            } = job
            {
                writes.push((*key, &**chunk));
                errors.push(error);
                if blocks.as_slice().len() > self.blocks.as_slice().len() {
                    self.blocks = Arc::clone(blocks);
                }
            }
        }
        if !writes.is_empty()
            && let Err(cause) = self.storage.write(&writes, &self.blocks)
        {
            errors
                .into_iter()
                .for_each(|error| *error = Some(cause.to_string()));
        }
    }
}

impl StorageWorker {
    fn move_to(&mut self, mut new: Box<dyn Storage>) -> Result<(), StorageError> {
        for keys in self.storage.keys()?.chunks(CHUNKS_A_COPY) {
            let mut chunks = Vec::new();
            for &key in keys {
                chunks.extend(self.storage.read(key)?.map(|chunk| (key, chunk)));
            }
            new.write(
                &chunks
                    .iter()
                    .map(|(key, chunk)| (*key, chunk))
                    .collect::<Vec<_>>(),
                &self.blocks,
            )?;
        }
        self.storage = new;
        Ok(())
    }
}
