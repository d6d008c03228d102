//! The scheduler, with some of its room kept back for edits, and cancels of jobs that serve several chunks.

use std::collections::VecDeque;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Finished, Request, RequestId, Scheduler};
use voxweir_voxel::BaseWorld;

use crate::haste::Haste;
use crate::jobs::{Errand, Job};

pub(crate) struct Requests<G: BaseWorld, M: Mesher> {
    pub(super) scheduler: Scheduler<Job<G, M>, M::Output>,
    /// The threads of the pool.
    pub(super) workers: usize,
    reserve: usize,
    /// For each job that serves several chunks, how many of them still want it.
    sharers: HashMap<RequestId, usize>,
    /// Those for which there has been no room yet.
    errands: VecDeque<(Request, Errand)>,
}

impl<G: BaseWorld, M: Mesher> Requests<G, M> {
    pub(crate) fn new(scheduler: Scheduler<Job<G, M>, M::Output>, workers: usize) -> Self {
        Self {
            reserve: scheduler.room() / 4,
            scheduler,
            workers,
            sharers: HashMap::new(),
            errands: VecDeque::new(),
        }
    }

    pub(super) fn has_room(&self, haste: Haste) -> bool {
        let reserve = self.reserve * usize::from(haste != Haste::Urgent);
        self.scheduler.room() > reserve && self.errands.is_empty()
    }

    /// The chunks that edits wait for get half of the reserve. A slow base world may hold on to those
    /// requests, and must leave room for the meshes of other edits, and for writes.
    pub(super) fn has_room_to_load(&self, haste: Haste) -> bool {
        self.has_room(haste) && self.scheduler.room() > self.reserve.div_ceil(2)
    }

    /// Submits a job for which the caller has found room.
    pub(super) fn submit(&mut self, request: Request, job: Job<G, M>) -> RequestId {
        self.scheduler
            .submit(request, job)
            .expect("room is checked before a job is made")
    }

    /// Likewise. The job is cancelled once this many chunks have [abandoned](Self::abandon) it.
    pub(super) fn submit_for(
        &mut self,
        chunks: usize,
        request: Request,
        job: Job<G, M>,
    ) -> RequestId {
        let id = self.submit(request, job);
        self.sharers.extend((chunks > 1).then_some((id, chunks)));
        id
    }

    pub(super) fn abandon(&mut self, id: RequestId) {
        match self.sharers.entry(id) {
            Entry::Occupied(mut sharers) if *sharers.get() > 1 => *sharers.get_mut() -= 1,
            _ => _ = self.scheduler.cancel(id),
        }
    }

    pub(super) fn queue_errand(&mut self, request: Request, errand: Errand) {
        self.errands.push_back((request, errand));
    }

    /// Returns whether there was room for any.
    pub(super) fn submit_errands(&mut self) -> bool {
        let count = self.errands.len().min(self.scheduler.room());
        for (request, errand) in Vec::from_iter(self.errands.drain(..count)) {
            self.submit(request, Job::Errand(errand));
        }
        count > 0
    }

    pub(super) fn pop_finished(&mut self) -> Option<Finished<Job<G, M>>> {
        let finished = self.scheduler.pop_finished()?;
        self.sharers.remove(&finished.id);
        Some(finished)
    }

    pub(super) fn outstanding(&self) -> usize {
        self.scheduler.outstanding() + self.errands.len()
    }
}
