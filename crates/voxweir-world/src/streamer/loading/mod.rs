//! The chunks that the streamer holds: why it keeps each, and how far each has got.

mod arrivals;
mod coarse;
mod fetching;
mod regions;

use std::collections::{BTreeSet, VecDeque};

use voxweir_mesh::Mesher;
use voxweir_scheduler::RequestId;
use voxweir_voxel::{BaseWorld, ChunkKey};

pub(super) use self::coarse::Need;
use self::regions::Regions;
use super::Requests;
use super::back_off::BackOff;
use crate::chunk_map::ChunkMap;
use crate::coarse::Reach;
use crate::haste::Haste;
use crate::occupancy::Occupancy;
use crate::octree_set::OctreeSet;
use crate::protocol::ChunkNews;
use crate::sync::Arc;
use crate::voxels::Voxels;
use crate::{ChunkStage, StreamError};

/// A reason to keep a chunk in memory. It stays until it has none.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hold {
    /// The plan wants it.
    View = 1,
    /// The main thread does, for an edit or an area.
    Main = 2,
    /// A coarse chunk is to be made from it.
    Pyramid = 4,
    /// An edit has filled it, and the plan does not know yet.
    Unplanned = 8,
    /// It may shade a leaf.
    Sky = 16,
}

pub(super) struct Loading<G: BaseWorld> {
    pub(super) occupancy: Occupancy<G>,
    pub(super) reach: Reach,
    /// The chunks that the base world has filled since it called them air.
    pub(super) filled: OctreeSet,
    /// For the main thread.
    pub(super) news: Vec<ChunkNews>,
    pub(super) errors: Vec<StreamError>,
    events: VecDeque<(ChunkKey, Event)>,
    slots: ChunkMap<Slot>,
    regions: Regions<G>,
    /// Chunks to read, for each [`Haste`]. A key that no longer is one is skipped when its turn comes.
    reads: [VecDeque<ChunkKey>; 3],
    unanswered: BackOff<ChunkKey>,
    /// The coarse chunks that have a plain form beside the compressed one, oldest first.
    plain: VecDeque<ChunkKey>,
    /// It only guides guesses, so it may wrap.
    next_turn: u32,
    counts: Counts,
    failed: BTreeSet<ChunkKey>,
    retries: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub(super) loaded: usize,
    /// How many of those are coarse, and their bytes in both forms.
    pub(super) coarse: usize,
    pub(super) coarse_bytes: usize,
    plain_bytes: usize,
    held_coarse: usize,
}

struct Slot {
    state: State,
    /// A bit for each [`Hold`].
    holds: u8,
    haste: Haste,
    /// Its place among all the chunks that have been asked for.
    turn: u32,
    /// How often in a row the base world has said "not yet".
    refusals: u8,
    /// Whether meshes have taken it for air, and must be made again when it comes.
    is_taken_for_air: bool,
    /// Whether the main thread was last told that it is in view.
    is_reported_in_view: bool,
    /// Of a coarse chunk, the stamp of the edits that it has or is being made with: zero for none.
    stamp: u64,
}

enum State {
    QueuedToRead,
    Reading(RequestId),
    QueuedToBuild,
    Building(RequestId),
    Unanswered,
    /// It is coarse, and the pyramid is to make it.
    AwaitingEdits,
    Loaded(Voxels),
    Failed,
}

/// Something that the pyramid or the leaves must hear of.
pub(super) enum Event {
    AwaitsEdits(Haste),
    Loaded,
    Failed,
    /// Meshes have been made from other voxels than it now has.
    Replaced,
    /// It is coarse, and nothing holds it any more.
    Dropped,
}

impl Slot {
    fn has(&self, hold: Hold) -> bool {
        self.holds & hold as u8 != 0
    }

    /// An edited chunk counts as in view until a plan has said whether it is.
    fn is_in_view(&self) -> bool {
        self.has(Hold::View) || self.has(Hold::Unplanned)
    }

    fn voxels(&self) -> Option<&Voxels> {
        match &self.state {
            State::Loaded(voxels) => Some(voxels),
            _ => None,
        }
    }

    #[inline]
    fn peek(slot: Option<&Self>, is_leaf: bool) -> Result<&Voxels, u32> {
        let Some(slot) = slot else {
            return Ok(&Voxels::AIR);
        };
        match &slot.state {
            State::Loaded(voxels) => Ok(voxels),
            State::Failed => Ok(&Voxels::AIR),
            _ if !slot.has(Hold::View) || slot.is_taken_for_air && !is_leaf => Ok(&Voxels::AIR),
            _ => Err(slot.turn),
        }
    }

    fn request(&self) -> Option<RequestId> {
        match self.state {
            State::Reading(id) | State::Building(id) => Some(id),
            _ => None,
        }
    }
}

impl<G: BaseWorld> Loading<G> {
    pub(super) fn new(occupancy: Occupancy<G>, reach: Reach) -> Self {
        Self {
            regions: Regions::new(Arc::clone(&occupancy.base)),
            occupancy,
            reach,
            filled: OctreeSet::default(),
            news: Vec::new(),
            errors: Vec::new(),
            events: VecDeque::new(),
            slots: ChunkMap::default(),
            reads: Default::default(),
            unanswered: BackOff::default(),
            plain: VecDeque::new(),
            next_turn: 0,
            counts: Counts::default(),
            failed: BTreeSet::new(),
            retries: 0,
        }
    }

    pub(super) fn hold<M: Mesher>(
        &mut self,
        key: ChunkKey,
        hold: Hold,
        haste: Haste,
        requests: &mut Requests<G, M>,
    ) {
        match self.slots.get_mut(key) {
            Some(slot) => {
                slot.holds |= hold as u8;
                self.hasten(key, haste, requests);
                if matches!(hold, Hold::View | Hold::Main | Hold::Unplanned) {
                    self.report(key);
                }
            }
            None => {
                self.next_turn = self.next_turn.wrapping_add(1);
                let slot = Slot {
                    state: State::QueuedToBuild,
                    holds: hold as u8,
                    haste,
                    turn: self.next_turn,
                    refusals: 0,
                    is_taken_for_air: false,
                    is_reported_in_view: false,
                    stamp: 0,
                };
                self.slots.insert(key, slot);
                self.counts.held_coarse += usize::from(key.level() > 0);
                self.regions.join(key);
                self.occupancy.base.note_held(key, true);
                self.fetch(key, requests);
            }
        }
    }

    /// Holds for the view a chunk that was air when the leaves around it were planned.
    pub(super) fn hold_filled<M: Mesher>(
        &mut self,
        key: ChunkKey,
        haste: Haste,
        requests: &mut Requests<G, M>,
    ) {
        self.hold(key, Hold::View, haste, requests);
        let slot = self.slots.get_mut(key).expect("it is held");
        slot.is_taken_for_air = slot.voxels().is_none();
        // At full detail, the edit itself has had the right meshes made again.
        if !slot.is_taken_for_air && key.level() > 0 {
            self.events.push_back((key, Event::Replaced));
        }
    }

    pub(super) fn release<M: Mesher>(
        &mut self,
        key: ChunkKey,
        hold: Hold,
        requests: &mut Requests<G, M>,
    ) {
        let Some(slot) = self.slots.get_mut(key) else {
            return;
        };
        slot.holds &= !(hold as u8);
        if !slot.is_in_view() && std::mem::take(&mut slot.is_reported_in_view) {
            let unedited = slot
                .voxels()
                .filter(|_| !self.occupancy.edited.contains(key));
            self.news
                .push(ChunkNews::left_view(key, unedited.map(Voxels::plain_bytes)));
        }
        if slot.holds == 0 {
            let slot = self.slots.remove(key).expect("it was just seen");
            self.leave_state(key, &slot.state, requests);
            if key.level() > 0 {
                self.counts.held_coarse -= 1;
                self.events.push_back((key, Event::Dropped));
            }
            self.regions.leave(key);
            self.occupancy.base.note_held(key, false);
        }
    }

    pub(super) fn pop_event(&mut self) -> Option<(ChunkKey, Event)> {
        self.events.pop_front()
    }

    pub(super) fn holds(&self, key: ChunkKey) -> bool {
        self.slots.contains(key)
    }

    /// Whether the plan holds the chunk and it is not loaded, so that its arrival will bring its meshes.
    pub(super) fn is_awaited_by_view(&self, key: ChunkKey) -> bool {
        (self.slots.get(key)).is_some_and(|slot| slot.has(Hold::View) && slot.voxels().is_none())
    }

    pub(super) fn voxels(&self, key: ChunkKey) -> Option<&Voxels> {
        self.slots.get(key)?.voxels()
    }

    pub(super) fn loaded(&self) -> impl Iterator<Item = (ChunkKey, &Voxels)> {
        (self.slots.iter()).filter_map(|(key, slot)| Some((key, slot.voxels()?)))
    }

    /// What a mesh reads of a leaf or a chunk that touches one, or else the turn of a chunk to wait for.
    ///
    /// The plan holds every such chunk that it did not find to be air. One that has failed counts as air.
    pub(super) fn peek(&self, key: ChunkKey, is_leaf: bool) -> Result<&Voxels, u32> {
        Slot::peek(self.slots.get(key), is_leaf)
    }

    /// The same for the chunks around a leaf, and for the leaf as if it were one of those.
    pub(super) fn peek_around(&self, leaf: ChunkKey) -> [Result<&Voxels, u32>; 27] {
        self.slots.around(leaf).map(|slot| Slot::peek(slot, false))
    }

    /// How far a chunk has got, unless it is loaded or nothing holds it.
    pub(super) fn stage(&self, key: ChunkKey) -> Option<ChunkStage> {
        Some(match self.slots.get(key)?.state {
            State::QueuedToBuild if self.regions.is_loading(key) => ChunkStage::AwaitingRegion,
            State::QueuedToBuild | State::QueuedToRead => ChunkStage::Queued,
            State::Reading(_) => ChunkStage::Reading,
            State::Building(_) => ChunkStage::Generating,
            State::Unanswered => ChunkStage::AwaitingBase,
            State::AwaitingEdits => ChunkStage::AwaitingEdits,
            State::Failed => ChunkStage::Failed,
            State::Loaded(_) => return None,
        })
    }

    pub(super) fn counts(&self) -> Counts {
        self.counts
    }

    pub(super) fn failed(&self) -> usize {
        self.failed.len()
    }

    pub(super) fn has_failed(&self, key: ChunkKey) -> bool {
        self.failed.contains(&key)
    }

    pub(super) fn region_bytes(&self) -> usize {
        self.regions.bytes()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.counts.loaded + self.failed.len() == self.slots.len()
    }
}
