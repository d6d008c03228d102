//! What runs on the pool.

use std::sync::Arc;

use tracing::trace_span;
use voxweir_mesh::{Mesher, Neighbourhood};
use voxweir_scheduler::{Cancelled, Context, Worker};
use voxweir_voxel::{BlockId, Chunk, Generator};

use crate::coarse::{self, Base, Patch};
use crate::jobs::{CoarseSource, Job, MeshInput};

pub(crate) struct PoolWorker<G: Generator, M: Mesher> {
    pub(crate) generator: Arc<G>,
    pub(crate) mesher: Arc<M>,
    pub(crate) scratch: M::Scratch,
    pub(crate) base: Base<G>,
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
            Job::Coarse(job) => {
                let _span = trace_span!("coarsen").entered();
                let mut generate = |key| self.base.chunk(&self.generator, key);
                let (base, blocks) = (generate(job.key), &job.blocks);
                // Letting go of the source here spares the next edit a copy.
                match std::mem::replace(&mut job.source, CoarseSource::Recalled) {
                    CoarseSource::Edited(chunk) => {
                        job.patch = Some(Patch::between(&base, &chunk, blocks));
                        return Ok(());
                    }
                    CoarseSource::Patches(inputs) => {
                        job.chunk = Some(coarse::build(job.key, &base, &inputs, generate, blocks));
                    }
                    CoarseSource::Recalled => {}
                }
                let chunk = job.chunk.as_ref();
                job.patch = chunk.map(|chunk| Patch::between(&base, chunk, blocks));
            }
            _ => {
                unreachable!("storage is on the IO lane")
            }
        }
        Ok(())
    }

    fn reset_after_panic(&mut self) {
        self.scratch = M::Scratch::default();
    }
}
