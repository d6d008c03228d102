//! Asks the storage and the base world for the chunks that are held, and asks again.

use std::mem;

use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, Lane, RequestId};
use voxweir_voxel::{BaseError, BaseWorld, Chunk, ChunkKey};

use super::regions::MOST_CHUNKS_A_JOB;
use super::{Event, Hold, Loading, Requests, State};
use crate::StreamError;
use crate::error::Failure;
use crate::haste::Haste;
use crate::jobs::{BASE_LANE, BuildJob, Job, Refusal};
use crate::voxels::Voxels;

impl<G: BaseWorld> Loading<G> {
    /// Sends a chunk that has no request to wherever it comes from.
    pub(super) fn fetch<M: Mesher>(&mut self, key: ChunkKey, requests: &mut Requests<G, M>) {
        let is_from_pyramid = self.is_made_by_pyramid(key);
        let is_stored = self.occupancy.edited.contains(key) && self.reach.contains(key);
        if !is_from_pyramid && !is_stored {
            return self.ask_base(key, requests);
        }
        let slot = self.slots.get_mut(key).expect("it is held");
        if is_stored {
            slot.state = State::QueuedToRead;
            self.reads[slot.haste as usize].push_back(key);
        } else {
            slot.state = State::AwaitingEdits;
            self.events.push_back((key, Event::AwaitsEdits(slot.haste)));
        }
    }

    pub(super) fn ask_base<M: Mesher>(&mut self, key: ChunkKey, requests: &mut Requests<G, M>) {
        let (base, slot) = (&self.occupancy.base, self.slots.get_mut(key));
        let slot = slot.expect("it is held");
        // The plan has asked about air already, unless edits had hidden the answer.
        let may_be_air = (!slot.has(Hold::View) || self.reach.contains(key))
            && !self.filled.contains_at_or_below(key);
        (slot.state, slot.stamp) = (State::QueuedToBuild, 0);
        if key.level() > 0 && !base.has_coarse_form() || may_be_air && base.is_known_air(key) {
            self.set_loaded(key, Voxels::AIR, requests);
        } else if let Some(id) = self.regions.wait(key, slot.haste)
            && slot.haste > Haste::Normal
        {
            requests.scheduler.expedite(id);
        }
    }

    /// Puts a chunk that is on its way ahead of those with less haste.
    pub(in crate::streamer) fn hasten<M: Mesher>(
        &mut self,
        key: ChunkKey,
        haste: Haste,
        requests: &mut Requests<G, M>,
    ) {
        let Some(slot) = self.slots.get_mut(key).filter(|slot| haste > slot.haste) else {
            return;
        };
        slot.haste = haste;
        match slot.state {
            State::Reading(id) | State::Building(id) => _ = requests.scheduler.expedite(id),
            State::QueuedToRead => self.reads[haste as usize].push_back(key),
            State::QueuedToBuild => self.ask_base(key, requests),
            State::Unanswered | State::AwaitingEdits | State::Loaded(_) | State::Failed => {}
        }
    }

    /// The lane for work that calls the base world.
    pub(in crate::streamer) fn base_lane(&self) -> Lane {
        match self.occupancy.base.loading_threads() {
            0 => Lane::Pool,
            _ => BASE_LANE,
        }
    }

    /// Makes one request. Returns false if there is none to make. Until the plan's steps are all applied,
    /// only edits are served, so that each region is asked for with all its chunks.
    pub(in crate::streamer) fn request_one<M: Mesher>(
        &mut self,
        is_planned: bool,
        requests: &mut Requests<G, M>,
    ) -> bool {
        Haste::ALL.into_iter().any(|haste| {
            (is_planned || haste == Haste::Urgent)
                && requests.has_room_to_load(haste)
                && (self.request_read(haste, requests) || self.request_build(haste, requests))
        })
    }

    fn request_read<M: Mesher>(&mut self, haste: Haste, requests: &mut Requests<G, M>) -> bool {
        while let Some(key) = self.reads[haste as usize].pop_front() {
            let slot = self.slots.get_mut(key);
            if let Some(slot) = slot.filter(|slot| matches!(slot.state, State::QueuedToRead)) {
                let job = Job::Read {
                    key,
                    result: Ok(None),
                };
                slot.state = State::Reading(requests.submit(haste.request(Kind::READ, key), job));
                return true;
            }
        }
        false
    }

    fn request_build<M: Mesher>(&mut self, haste: Haste, requests: &mut Requests<G, M>) -> bool {
        let is_waiting = |key| {
            let slot = self.slots.get(key);
            slot.is_some_and(|it| matches!(it.state, State::QueuedToBuild) && it.haste == haste)
        };
        let Some(job) = self.regions.next_job(haste, is_waiting) else {
            return false;
        };
        // Regions go ahead of meshes only when they are few. Those of a whole view are most of its cost,
        // and the nearest mesh would wait for the furthest of them.
        let kind = match job.region {
            None if haste > Haste::Normal => Kind::GENERATE_REGION,
            _ => Kind::GENERATE,
        };
        // Chunks are asked for nearest first, so the first one ranks the job.
        let request = haste.request(Kind::new(self.base_lane(), kind.priority()), job.chunks[0]);
        let (region, count) = (job.region_key, job.chunks.len());
        let mut chunks = [region; MOST_CHUNKS_A_JOB];
        chunks[..count].copy_from_slice(&job.chunks);
        let id = requests.submit_for(count, request, Job::Build(job));
        self.regions.note_requested(region, id);
        for key in &chunks[..count] {
            self.slots.get_mut(*key).expect("it waits").state = State::Building(id);
        }
        true
    }

    /// Takes a chunk's slot out of a request that has ended. False if it has gone, or has left that already.
    fn end_request(&mut self, key: ChunkKey, id: RequestId) -> bool {
        let slot = self.slots.get_mut(key);
        let slot = slot.filter(|slot| slot.request() == Some(id));
        slot.map(|slot| slot.state = State::QueuedToBuild).is_some()
    }

    pub(in crate::streamer) fn finish_build<M: Mesher>(
        &mut self,
        id: RequestId,
        job: BuildJob<G::Region>,
        panic: Option<Failure>,
        requests: &mut Requests<G, M>,
    ) {
        let BuildJob {
            region_key,
            region,
            chunks,
            mut built,
        } = job;
        if let Some(panic) = panic {
            let failed = region.as_ref().map_or(chunks.len(), |_| built.len() + 1);
            built.resize(failed, Err(Refusal::Failed(panic)));
        }
        let region = region.filter(|_| built.iter().all(Result::is_ok));
        self.regions.finish(region_key, id, region);
        let mut built = built.into_iter();
        for key in chunks {
            let result = built.next();
            if !self.end_request(key, id) {
                continue;
            }
            match result {
                None => self.ask_base(key, requests),
                Some(Ok(voxels)) => self.set_loaded(key, voxels, requests),
                Some(Err(Refusal::NotYet)) => self.put_off(key),
                Some(Err(Refusal::Failed(failure))) => self.fail(key, failure.of_generating(key)),
            }
        }
    }

    pub(in crate::streamer) fn finish_read<M: Mesher>(
        &mut self,
        id: RequestId,
        key: ChunkKey,
        result: Result<Option<Chunk>, Failure>,
        requests: &mut Requests<G, M>,
    ) {
        match result {
            _ if !self.end_request(key, id) => {}
            Ok(Some(chunk)) => self.set_loaded(key, Voxels::new(chunk, 0), requests),
            Ok(None) => self.ask_base(key, requests),
            Err(Failure { cause, error }) => {
                self.fail(key, StreamError::Read { key, cause, error })
            }
        }
    }

    fn put_off(&mut self, key: ChunkKey) {
        let slot = self.slots.get_mut(key).expect("it is held");
        self.unanswered.put_off(key, slot.refusals);
        slot.refusals = slot.refusals.saturating_add(1);
        slot.state = State::Unanswered;
    }

    fn is_unanswered(&self, key: ChunkKey) -> bool {
        (self.slots.get(key)).is_some_and(|slot| matches!(slot.state, State::Unanswered))
    }

    pub(in crate::streamer) fn unanswered(&self) -> usize {
        self.unanswered.len()
    }

    pub(in crate::streamer) fn ask_again<M: Mesher>(&mut self, requests: &mut Requests<G, M>) {
        for key in self.unanswered.advance() {
            if self.is_unanswered(key) {
                self.ask_base(key, requests);
            }
        }
    }

    /// Fails the chunks that edits wait for, and that the base world keeps putting off.
    pub(in crate::streamer) fn give_up(&mut self) {
        let keys: Vec<_> = self.unanswered.iter().copied().collect();
        for key in keys {
            if self.is_unanswered(key)
                && self
                    .slots
                    .get(key)
                    .is_some_and(|it| it.haste == Haste::Urgent)
            {
                self.fail(key, Failure::of(BaseError::NotYet).of_generating(key));
            }
        }
    }

    pub(in crate::streamer) fn retry_failed<M: Mesher>(&mut self, requests: &mut Requests<G, M>) {
        self.retries += 1;
        for key in mem::take(&mut self.failed) {
            self.fetch(key, requests);
        }
    }
}
