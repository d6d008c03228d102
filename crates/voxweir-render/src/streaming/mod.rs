//! Takes swap groups from arrival to the frame in which they show. It knows nothing of Vulkan.
//!
//! Ordinary and urgent groups have a [`Lane`] each. A group is staged, over as many frames as that
//! takes, once those that it follows have been. It is then in flight, and sure to complete. It is
//! swapped in once its copies are ready and those that it follows have been swapped in.
//!
//! A group with no room holds up those behind it, which may be the ones that would free some. So
//! all that wait are then merged into one. If that cannot be resident beside the meshes that it
//! replaces, though its outcome would fit, it goes in parts: the one departure from the order.

mod ceiling;
mod group;
mod lane;
mod ledger;
mod regroup;
mod store;
#[cfg(test)]
mod tests;

use std::vec;

use tracing::trace_span;
use voxweir_mesh::{Passages, QuadMesh, SwapGroup};
use voxweir_voxel::ChunkKey;

use self::ceiling::Ceiling;
use self::group::{Change, Group, Spent};
use self::lane::Lane;
use self::ledger::{Ledger, Totals};
pub(crate) use self::store::{MeshStore, Occupancy, Refusal};
use crate::RenderError;
use crate::scene::Drawable;

const ORDINARY: usize = 0;
const URGENT: usize = 1;

/// A burst of ordinary changes is spread out: a frame stages one part in this many of those that
/// wait, or of its limit if that is more.
const SPREAD: usize = 4;

/// Why a lane stages no more.
#[derive(Clone, Copy, PartialEq)]
enum Halt {
    /// It is empty, or follows a group of the other lane.
    Idle,
    /// It will go on in a later frame.
    Busy,
    /// Its first group has no room, and nothing that is under way will give it any.
    Full,
}

#[derive(Clone, Copy, PartialEq)]
enum Jam {
    None,
    /// The waiting groups have been merged, and have no room.
    Merged,
    /// Nor can any part of them go, unless more groups come.
    Stalled,
}

pub(crate) struct Streamer<S: MeshStore> {
    lanes: [Lane<S::Upload>; 2],
    ledger: Ledger<S::Upload>,
    ceiling: Ceiling,
    spent: Spent,
    last_number: u64,
    jam: Jam,
    /// How often a part of a merged group has gone ahead of the rest.
    pub(crate) reorderings: u64,
}

impl<S: MeshStore> Streamer<S> {
    pub(crate) fn with_capacity(meshes: usize) -> Self {
        Self {
            lanes: [Lane::new(), Lane::new()],
            ledger: Ledger::with_capacity(meshes),
            ceiling: Ceiling::new(),
            spent: Spent::default(),
            last_number: 0,
            jam: Jam::None,
            reorderings: 0,
        }
    }

    pub(crate) fn enqueue(&mut self, changes: SwapGroup<QuadMesh>) {
        if changes.is_empty() {
            return;
        }
        self.last_number += 1;
        let mut group = Group::from_swap(self.last_number, changes, &mut self.spent);
        group.changes.iter().for_each(|it| self.ledger.enter(it));
        if group.has_urgent {
            group.follows = self.lanes[ORDINARY].last_in_the_way_of(&group);
        }
        let lane = if group.has_urgent { URGENT } else { ORDINARY };
        self.lanes[lane].waiting.push_back(group);
        self.ceiling.note_new_group();
        if self.jam == Jam::Stalled {
            self.jam = Jam::Merged;
        }
    }

    /// Starts the copies of waiting groups. Each lane takes up to `max_changes`.
    pub(crate) fn stage(&mut self, store: &mut S, max_changes: usize) -> Result<(), RenderError> {
        if self.jam == Jam::Stalled {
            return Ok(());
        }
        let (freed, retiring) = (self.ledger.totals.freed_bytes, store.occupancy().retiring);
        self.ceiling.lift_if_room_grew(freed, retiring);
        let most = max_changes.max(1);
        let (mut allowances, mut halts) = ([self.ordinary_share(most), most], [Halt::Idle; 2]);
        loop {
            let before = allowances;
            for lane in [URGENT, ORDINARY] {
                if halts[lane] == Halt::Idle {
                    halts[lane] = self.stage_lane(store, lane, &mut allowances[lane])?;
                }
            }
            if allowances == before {
                break;
            }
        }
        if !halts.contains(&Halt::Full) {
            self.jam = Jam::None;
        } else if !halts.contains(&Halt::Busy) {
            self.jam = trace_span!("regroup").in_scope(|| self.regroup(store.occupancy()));
        }
        Ok(())
    }

    fn ordinary_share(&self, most: usize) -> usize {
        let [ordinary, urgent] = &self.lanes;
        let is_in_the_way = |group: &Group<_>| !ordinary.has_staged_up_to(group.follows);
        // What was merged at the cap is at the front, and may hold an edit.
        let holds_edit = ordinary.waiting.front().is_some_and(|it| it.has_urgent);
        if holds_edit || urgent.waiting.iter().any(is_in_the_way) {
            return most;
        }
        let waiting = ordinary.unstaged_changes(most.saturating_mul(SPREAD));
        waiting.max(most).div_ceil(SPREAD)
    }

    fn stage_lane(
        &mut self,
        store: &mut S,
        lane: usize,
        allowance: &mut usize,
    ) -> Result<Halt, RenderError> {
        loop {
            let Some(group) = self.lanes[lane].waiting.front() else {
                return Ok(Halt::Idle);
            };
            if !self.lanes[1 - lane].has_staged_up_to(group.follows) {
                return Ok(Halt::Idle);
            }
            if !group.has_started()
                && let Some(halt) = self.lack_of_room(group, lane, store.occupancy())
            {
                return Ok(halt);
            }
            let Lane { waiting, in_flight } = &mut self.lanes[lane];
            let group = &mut waiting[0];
            match group.stage(store, lane == URGENT, allowance) {
                Ok(true) => {
                    for change in &mut group.changes {
                        self.ledger.settle(change);
                        self.spent.keep(change.mesh.take());
                    }
                    in_flight.extend(waiting.pop_front());
                }
                Ok(false) | Err(Refusal::Busy) => return Ok(Halt::Busy),
                Err(Refusal::NoRoom) => {
                    let given_back = group.staged_bytes();
                    self.ceiling.note_refusal(group.unstage(store), given_back);
                    return Ok(Halt::Full);
                }
                Err(Refusal::Failed(error)) => return Err(error),
            }
        }
    }

    fn lack_of_room(&self, group: &Group<S::Upload>, lane: usize, room: Occupancy) -> Option<Halt> {
        // Most groups are far from the limit, and need no look at what they replace.
        let is_allowed = lane == URGENT
            || self.may_grow(group.bytes, 0, room)
            || self.may_grow(group.bytes, self.ledger.replaced_by(&group.changes), room);
        if !is_allowed || group.bytes > self.eventual_room(room) {
            Some(Halt::Full)
        } else if group.bytes <= room.free() {
            None
        } else if self.is_at_rest(room) {
            Some(Halt::Full)
        } else {
            Some(Halt::Busy)
        }
    }

    fn may_grow(&self, added: u64, replaced: u64, room: Occupancy) -> bool {
        added <= replaced
            || self.ledger.totals.settled_bytes + added - replaced <= room.growth_limit()
    }

    /// The most that a group can have once those in flight have freed what they replace.
    fn eventual_room(&self, room: Occupancy) -> u64 {
        (room.cap.saturating_sub(self.ledger.totals.settled_bytes)).min(self.ceiling.bytes)
    }

    fn is_at_rest(&self, room: Occupancy) -> bool {
        let is_at_rest = |lane: &Lane<_>| {
            lane.in_flight.is_empty() && !lane.waiting.front().is_some_and(Group::has_started)
        };
        room.retiring == 0 && self.lanes.iter().all(is_at_rest)
    }

    /// No waiting group holds any room.
    fn regroup(&mut self, room: Occupancy) -> Jam {
        let [ordinary, urgent] = &mut self.lanes;
        let mut groups: Vec<_> =
            (ordinary.waiting.drain(..).chain(urgent.waiting.drain(..))).collect();
        groups.sort_by_key(|group| group.number);
        let has_urgent = groups.iter().any(|group| group.has_urgent);
        let changes = groups.into_iter().flat_map(|group| group.changes);
        let changes = regroup::merge(changes, &mut self.ledger, &mut self.spent);
        let mut whole = Group::new(0, changes, has_urgent);

        let mut jam = Jam::Merged;
        if self.lack_of_room(&whole, ORDINARY, room) != Some(Halt::Full) {
            jam = Jam::None;
        } else if self.ledger.totals.wanted_bytes <= room.growth_limit() {
            let limit = self.eventual_room(room);
            let fits = |added, replaced| added <= limit && self.may_grow(added, replaced, room);
            let part = regroup::split_off(&mut whole.changes, &self.ledger, fits);
            if !part.is_empty() && !whole.changes.is_empty() {
                self.reorderings += 1;
                self.wait_as_ordinary(part, has_urgent);
                jam = Jam::None;
            } else {
                whole.changes.extend(part);
            }
        }
        self.wait_as_ordinary(whole.changes, has_urgent);
        if jam == Jam::Merged && self.is_at_rest(room) && !self.ceiling.lift_if_groups_changed() {
            jam = Jam::Stalled;
        }
        jam
    }

    fn wait_as_ordinary(&mut self, changes: Vec<Change<S::Upload>>, has_urgent: bool) {
        if !changes.is_empty() {
            self.last_number += 1;
            let group = Group::new(self.last_number, changes, has_urgent);
            self.lanes[ORDINARY].waiting.push_back(group);
        }
    }

    /// Swaps in the groups that are due. `show` hears of every change to what is drawn.
    ///
    /// It starts no further ordinary group once it has made `max_changes`.
    pub(crate) fn swap(
        &mut self,
        store: &mut S,
        max_changes: usize,
        mut show: impl FnMut(ChunkKey, Option<Drawable>, Option<Passages>),
    ) {
        let freed_before = self.ledger.totals.freed_bytes;
        let mut allowances = [max_changes.max(1), usize::MAX];
        while let Some(lane) = [URGENT, ORDINARY].into_iter().find(|&lane| {
            allowances[lane] > 0
                && self.lanes[lane].in_flight.front().is_some_and(|group| {
                    self.lanes[1 - lane].has_shown_up_to(group.follows) && group.has_arrived(store)
                })
        }) {
            let group = self.lanes[lane]
                .in_flight
                .pop_front()
                .expect("it was just seen");
            allowances[lane] = allowances[lane].saturating_sub(group.changes.len());
            for mut change in group.changes {
                let (key, passages) = (change.key, change.passages.take());
                show(key, self.ledger.show(change, store), passages);
            }
        }
        if self.ledger.totals.freed_bytes > freed_before {
            self.ceiling.note_freed(self.ledger.totals.freed_bytes);
        }
    }

    pub(crate) fn is_changing(&self, key: ChunkKey) -> bool {
        self.ledger.is_changing(key)
    }

    /// Whether groups wait for room that nothing already enqueued will free.
    pub(crate) fn is_at_cap(&self, room: Occupancy) -> bool {
        match self.jam {
            Jam::None => false,
            Jam::Merged => self.ledger.totals.wanted_bytes > room.growth_limit(),
            Jam::Stalled => true,
        }
    }

    pub(crate) fn is_jammed(&self) -> bool {
        self.jam != Jam::None
    }

    pub(crate) fn totals(&self) -> Totals {
        self.ledger.totals
    }

    pub(crate) fn pending_groups(&self) -> u64 {
        self.lanes.iter().map(|lane| lane.len() as u64).sum()
    }

    pub(crate) fn unstaged_bytes(&self) -> u64 {
        let firsts = self.lanes.iter().filter_map(|lane| lane.waiting.front());
        self.ledger.totals.waiting_bytes - firsts.map(Group::staged_bytes).sum::<u64>()
    }

    pub(crate) fn drain_spent_meshes(&mut self) -> vec::Drain<'_, QuadMesh> {
        self.spent.drain()
    }
}
