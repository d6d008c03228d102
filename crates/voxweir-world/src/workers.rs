//! What runs on the pool and on the IO thread.

use std::sync::Arc;

use voxweir_mesh::{Mesher, Neighbourhood};
use voxweir_scheduler::{Batch, Cancelled, Context, IoWorker, Worker};
use voxweir_voxel::{BlockId, Chunk, Generator, Storage};

use crate::jobs::Job;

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
            Job::Plan(job) => job.steps = job.planner.plan(&job.viewers, &job.newly_edited),
            Job::Region { key, region } => {
                *region = Some(Arc::new(self.generator.generate_region(*key)))
            }
            Job::Generate { loan, region } => {
                loan.fill(self.generator.generate(*loan.key(), region))
            }
            Job::Mesh(job) => {
                const AIR: &Chunk = &Chunk::uniform(BlockId::AIR);
                let chunks = job
                    .chunks
                    .each_ref()
                    .map(|chunk| chunk.as_deref().unwrap_or(AIR));
                let chunks = Neighbourhood::new(job.key, chunks).with_seams(job.seams);
                job.mesh = context.take_buffer().unwrap_or_default();
                self.mesher
                    .mesh(&chunks, &job.blocks, &mut self.scratch, &mut job.mesh);
                // Letting go here spares the main thread the work, and its next edit a copy.
                job.chunks = Default::default();
            }
            Job::Read { .. } | Job::Write { .. } => unreachable!("storage is on the IO lane"),
        }
        Ok(())
    }

    fn reset_after_panic(&mut self) {
        self.scratch = M::Scratch::default();
    }
}

pub(crate) struct StorageWorker<S>(pub(crate) S);

impl<G: Generator, M: Mesher, S: Storage> IoWorker<Job<G, M>, M::Output> for StorageWorker<S> {
    /// Reads may pass the batch's writes: a chunk stays in memory until its write is done, so it
    /// is never read meanwhile.
    fn run_batch(&mut self, batch: &mut Batch<'_, Job<G, M>, M::Output>) {
        batch.run_each(|job, _| {
            if let Job::Read { loan, error } = job {
                match self.0.read(*loan.key()) {
                    Ok(Some(chunk)) => loan.fill(chunk),
                    Ok(None) => {}
                    Err(cause) => *error = Some(cause.to_string()),
                }
            }
            Ok(())
        });
        let (writes, errors): (Vec<_>, Vec<_>) = batch
            .jobs_mut()
            .filter_map(|job| match job {
                Job::Write { key, chunk, error } => Some(((*key, &**chunk), error)),
                _ => None,
            })
            .unzip();
        if !writes.is_empty()
            && let Err(cause) = self.0.write(&writes)
        {
            errors
                .into_iter()
                .for_each(|error| *error = Some(cause.to_string()));
        }
    }
}
