//! Starting the streamer's workers.

use voxweir_mesh::Mesher;
use voxweir_scheduler::{LaneOptions, Scheduler, SchedulerOptions, StartError, Threads};
use voxweir_voxel::{BaseWorld, ChunkKey};

use super::{Requests, Streamer, View};
use crate::WorldOptions;
use crate::following::REPLAN_DISTANCE;
use crate::named_storage::NamedStorage;
use crate::protocol::Status;
use crate::shared_blocks::SharedBlocks;
use crate::storage_worker::StorageWorker;
use crate::sync::Arc;
use crate::workers::PoolWorker;

/// The spent meshes kept for reuse: about what a frame hands back while a view streams in.
const SPARE_MESHES: usize = 256;

/// A dig changes eight meshes at most.
const MOST_EDIT_THREADS: usize = 4;

impl<G: BaseWorld, M: Mesher> Streamer<G, M> {
    /// `stored` are the storage's keys.
    pub(crate) fn start(
        base: &Arc<G>,
        mesher: M,
        blocks: &Arc<SharedBlocks>,
        (storage, stored): (NamedStorage, Vec<ChunkKey>),
        options: &WorldOptions,
    ) -> Result<Self, StartError> {
        let workers = match options.threads {
            Threads::Workers(count) => count,
            _ => 1,
        };
        let mut scheduling = SchedulerOptions::new(options.threads);
        scheduling.capacity = options.max_requests;
        scheduling.max_spare_buffers = SPARE_MESHES;
        scheduling.rerank_distance = REPLAN_DISTANCE;
        // In the order of `PLAN_LANE`, `EDIT_LANE` and `BASE_LANE`.
        let lanes = [
            1,
            workers.clamp(1, MOST_EDIT_THREADS),
            base.loading_threads(),
        ];
        let lanes = lanes.into_iter().filter(|&threads| threads > 0);
        scheduling.custom_lanes = lanes.map(LaneOptions::new).collect();

        let (mesher, is_stepped) = (Arc::new(mesher), options.threads == Threads::Stepped);
        let make_worker = || PoolWorker::new(base, &mesher, blocks, is_stepped);
        let storage_worker = StorageWorker::new(storage, Arc::clone(base), Arc::clone(blocks));
        let scheduler = Scheduler::with_io(scheduling, make_worker, storage_worker)?;
        Ok(Self {
            requests: Requests::new(scheduler, workers),
            view: Some(View::new(base, mesher, blocks, stored, options)),
            status: Status::default(),
            has_collected_since_sleep: false,
        })
    }
}
