//! A chunk's voxels as they come and go, and what the main thread is told of them.

use std::mem;

use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, ChunkKey};

use super::{Counts, Event, Hold, Loading, Requests, State};
use crate::StreamError;
use crate::protocol::{ChunkNews, Content};
use crate::voxels::Voxels;

/// Coarse chunks keep their plain form for a while, since the meshes around them come soon after. This
/// is enough for the rim of a view that is being filled, nearest first.
const MOST_PLAIN_BYTES: usize = 8 << 20;
/// A small view gets less, or that would be most of what a memory cap sees.
const PLAIN_BYTES_A_CHUNK: usize = 512;

impl Counts {
    fn count(&mut self, key: ChunkKey, voxels: &Voxels, sign: isize) {
        let (is_coarse, plain) = (key.level() > 0, voxels.spare_bytes());
        for (count, amount) in [
            (&mut self.loaded, 1),
            (&mut self.coarse, is_coarse.into()),
            (&mut self.coarse_bytes, plain + voxels.compressed_bytes()),
            (&mut self.plain_bytes, plain),
        ] {
            *count = count.wrapping_add_signed(sign * amount as isize);
        }
    }
}

impl ChunkNews {
    pub(super) fn left_view(key: ChunkKey, bytes: Option<usize>) -> Self {
        Self {
            key,
            is_in_view: false,
            content: Content::Unchanged { bytes },
        }
    }
}

impl<G: BaseWorld> Loading<G> {
    /// Gives a held chunk its voxels, whatever state it is in.
    pub(in crate::streamer) fn set_loaded<M: Mesher>(
        &mut self,
        key: ChunkKey,
        voxels: Voxels,
        requests: &mut Requests<G, M>,
    ) {
        let slot = self.slots.get_mut(key).expect("it is held");
        self.counts.count(key, &voxels, 1);
        self.plain.extend((voxels.spare_bytes() > 0).then_some(key));
        let old = mem::replace(&mut slot.state, State::Loaded(voxels));
        let was_loaded = matches!(old, State::Loaded(_));
        slot.refusals = 0;
        if mem::take(&mut slot.is_taken_for_air) || was_loaded && key.level() > 0 {
            self.events.push_back((key, Event::Replaced));
        }
        self.leave_state(key, &old, requests);
        if !was_loaded {
            self.events.push_back((key, Event::Loaded));
        }
        if !was_loaded || key.level() > 0 {
            self.report(key);
        }
    }

    /// Fails a held chunk that is not loaded, and has no request.
    pub(super) fn fail(&mut self, key: ChunkKey, error: StreamError) {
        let slot = self.slots.get_mut(key).expect("it is held");
        (slot.state, slot.is_taken_for_air, slot.refusals) = (State::Failed, true, 0);
        self.failed.insert(key);
        self.errors.push(error);
        self.events.push_back((key, Event::Failed));
        self.report(key);
    }

    pub(super) fn leave_state<M: Mesher>(
        &mut self,
        key: ChunkKey,
        state: &State,
        requests: &mut Requests<G, M>,
    ) {
        match state {
            State::Reading(id) | State::Building(id) => requests.abandon(*id),
            State::Loaded(voxels) => self.counts.count(key, voxels, -1),
            State::Failed => _ = self.failed.remove(&key),
            State::QueuedToRead
            | State::QueuedToBuild
            | State::Unanswered
            | State::AwaitingEdits => {}
        }
    }

    /// Tells the main thread of a chunk that has loaded or failed, if it is one that it keeps.
    pub(super) fn report(&mut self, key: ChunkKey) {
        let slot = self.slots.get_mut(key).expect("it is held");
        let is_in_view = key.level() == 0 && slot.is_in_view();
        let content = match &slot.state {
            _ if !is_in_view && !slot.has(Hold::Main) => return,
            State::Loaded(voxels) => Content::Loaded(voxels.for_reading()),
            State::Failed => Content::Failed(self.retries),
            _ => return,
        };
        slot.is_reported_in_view = is_in_view;
        self.news.push(ChunkNews {
            key,
            is_in_view,
            content,
        });
    }

    pub(in crate::streamer) fn acknowledge_rebase(&mut self, key: ChunkKey) {
        self.news.push(ChunkNews {
            key,
            is_in_view: self.slots.get(key).expect("it is held").is_reported_in_view,
            content: Content::Rebased,
        });
    }

    /// Leaves the oldest coarse chunks only their compressed form, or all of them if no mesh is to come.
    pub(in crate::streamer) fn drop_plain_voxels(&mut self, are_meshes_settled: bool) {
        let most = MOST_PLAIN_BYTES.min(self.slots.len() * PLAIN_BYTES_A_CHUNK)
            * usize::from(!are_meshes_settled || !self.is_idle());
        while (self.counts.plain_bytes > most || self.plain.len() > self.slots.len())
            && let Some(key) = self.plain.pop_front()
        {
            if let Some(State::Loaded(voxels)) = self.slots.get_mut(key).map(|it| &mut it.state) {
                self.counts.count(key, voxels, -1);
                voxels.drop_plain();
                self.counts.count(key, voxels, 1);
            }
        }
    }
}
