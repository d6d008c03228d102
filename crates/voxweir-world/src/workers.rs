//! What runs on the pool, and on the lanes for plans, edits and the base world.

use std::mem;
use std::time::{Duration, Instant};

use tracing::trace_span;
use voxweir_mesh::{MeshData, Mesher, Neighbourhood};
use voxweir_scheduler::{Cancelled, Context, Worker};
use voxweir_voxel::{BaseWorld, BlockRegistry, Chunk};

use crate::coarse::{self, Base, Patch, Summaries};
use crate::jobs::{BuildJob, CoarseJob, CoarseSource, Job, MeshJob, Refusal};
use crate::lighting::MeshLighting;
use crate::shared_blocks::SharedBlocks;
use crate::sync::Arc;
use crate::voxels::{Scratch, Voxels};

/// A job hands back the chunks that it has after this long, so that a slow base shows them sooner, and
/// urgent work gets the thread.
const LONGEST_BUILD: Duration = Duration::from_millis(10);

pub(crate) struct PoolWorker<G: BaseWorld, M: Mesher> {
    base: Base<G>,
    mesher: Arc<M>,
    blocks: Arc<SharedBlocks>,
    /// The order of a stepped world's work must not depend on the clock.
    is_stepped: bool,
    scratch: M::Scratch,
    neighbourhood: [Scratch; 27],
    /// `None` until it first lights a mesh.
    lighting: Option<MeshLighting>,
    /// Those of the registry with which it last made a patch.
    summaries: Option<(Arc<BlockRegistry>, Summaries)>,
}

impl<G: BaseWorld, M: Mesher> PoolWorker<G, M> {
    pub(crate) fn new(
        base: &Arc<G>,
        mesher: &Arc<M>,
        blocks: &Arc<SharedBlocks>,
        is_stepped: bool,
    ) -> Self {
        Self {
            base: Base::new(Arc::clone(base)),
            mesher: Arc::clone(mesher),
            blocks: Arc::clone(blocks),
            is_stepped,
            scratch: M::Scratch::default(),
            neighbourhood: Default::default(),
            lighting: None,
            summaries: None,
        }
    }

    fn build(&self, job: &mut BuildJob<G::Region>, is_cancelled: impl Fn() -> bool) {
        let (base, names, start) = (&*self.base.world, &*self.blocks, Instant::now());
        let region = match &job.region {
            Some(region) => region,
            None => {
                let _span = trace_span!("generate region").entered();
                match base.load_region(job.region_key, names) {
                    Ok(region) => job.region.insert(Arc::new(region)),
                    Err(error) => return job.built.resize(job.chunks.len(), Err(error.into())),
                }
            }
        };
        job.built.reserve_exact(job.chunks.len());
        for &key in &job.chunks {
            let _span = trace_span!("generate").entered();
            let chunk = base.load_chunk(key, region, names).map_err(Refusal::from);
            job.built.push(chunk.map(|it| Voxels::new(it, key.level())));
            if is_cancelled() || !self.is_stepped && start.elapsed() > LONGEST_BUILD {
                return;
            }
        }
    }

    fn mesh(&mut self, job: &mut MeshJob<M::Output>, context: &Context<'_, M::Output>) {
        // Letting go of the voxels here spares the streamer the work, and the next edit a copy.
        let (voxels, heights) = (mem::take(&mut job.chunks), mem::take(&mut job.heights));
        let mut heights = heights.as_chunks().0.iter();
        for (&(key, seams), voxels) in job.leaves.iter().zip(voxels.as_chunks::<27>().0) {
            let _span = trace_span!("mesh").entered();
            let mut voxels = voxels.iter().zip(&mut self.neighbourhood);
            let chunks = std::array::from_fn(|_| {
                let (voxels, scratch) = voxels.next().expect("there are 27 of each");
                voxels.read(scratch)
            });
            let chunks = Neighbourhood::new(key, chunks).with_seams(seams);
            let mut mesh = context.take_buffer().unwrap_or_default();
            self.mesher
                .mesh(&chunks, &job.blocks, &mut self.scratch, &mut mesh);
            let mut light = 0;
            if let Some(lighter) = job.lighter.as_ref().filter(|_| key.level() == 0)
                && let Some(heights) = heights.next().filter(|_| !mesh.is_empty())
            {
                let _span = trace_span!("light").entered();
                let lighting = self.lighting.get_or_insert_default();
                light = lighting.light(&mut mesh, &chunks, heights, lighter);
            }
            job.meshes.push((mesh, light));
            if context.is_cancelled() {
                return;
            }
        }
    }

    fn coarsen(
        &mut self,
        job: &CoarseJob,
        blocks: &Arc<BlockRegistry>,
    ) -> Result<(Patch, Option<Voxels>), Refusal> {
        self.summaries.take_if(|(of, _)| !Arc::ptr_eq(of, blocks));
        let new = || (Arc::clone(blocks), Summaries::new(blocks));
        let (_, summaries) = &*self.summaries.get_or_insert_with(new);
        let base = self.base.chunk(job.key, &*self.blocks)?;
        let chunk = match &job.source {
            CoarseSource::FullDetail(chunk) => {
                return Ok((Patch::between(&base, chunk.get(), summaries), None));
            }
            CoarseSource::Recalled(chunk) => chunk.get().clone(),
            CoarseSource::Patches(inputs) => {
                let mut refusal = None;
                let finer = |key| {
                    self.base.chunk(key, &*self.blocks).unwrap_or_else(|error| {
                        refusal = Some(error);
                        Chunk::AIR
                    })
                };
                let chunk = coarse::build(job.key, &base, inputs, finer, summaries);
                refusal.map_or(Ok(chunk), Err)?
            }
        };
        let patch = Patch::between(&base, &chunk, summaries);
        let chunk = chunk.with_attachment({ base }.take_attachment());
        Ok((patch, Some(Voxels::new(chunk, job.key.level()))))
    }
}

impl<G: BaseWorld, M: Mesher> Worker<Job<G, M>, M::Output> for PoolWorker<G, M> {
    fn run(
        &mut self,
        job: &mut Job<G, M>,
        context: &Context<'_, M::Output>,
    ) -> Result<(), Cancelled> {
        match job {
            Job::Plan(job) => {
                let _span = trace_span!("plan").entered();
                job.plan =
                    (job.planner).plan(&job.viewers, &job.sights, &job.newly_edited, &job.progress);
            }
            Job::Build(job) => self.build(job, || context.is_cancelled()),
            Job::Mesh(job) => self.mesh(job, context),
            Job::Coarse(job) => {
                let _span = trace_span!("coarsen").entered();
                let blocks = self.blocks.current();
                job.made = Some(self.coarsen(job, &blocks));
                // A patch depends on which blocks are opaque, and the base may have named some just now.
                let now = self.blocks.current();
                if !Arc::ptr_eq(&blocks, &now) {
                    job.made = Some(self.coarsen(job, &now));
                }
            }
            _ => unreachable!("storage is on the IO lane"),
        }
        Ok(())
    }

    fn reset_after_panic(&mut self) {
        (self.scratch, self.lighting) = (M::Scratch::default(), None);
    }
}
