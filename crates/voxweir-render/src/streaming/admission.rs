//! When a group may start, and what becomes of those that wait at the cap.
//!
//! A group is admitted by its outcome: what will be resident once it shows must be within the cap.
//! It need not fit beside the meshes that it replaces, because the overflow takes what does not.

use super::group::{Change, Group, bytes_of};
use super::{Halt, Jam, MeshStore, ORDINARY, Occupancy, Streamer, URGENT};

/// The removal of a chunk that was never drawn does nothing but keep its place in the order. Past
/// this many changes those are dropped, or a long flight at the cap would pile them up.
const MAX_CHANGES_KEPT_IDLE: usize = 4096;

impl<S: MeshStore> Streamer<S> {
    /// Why the first waiting group of a lane cannot be admitted now, if it cannot.
    #[inline]
    pub(super) fn lack_of_room(&self, group: &Group, lane: usize, room: Occupancy) -> Option<Halt> {
        if !self.is_outcome_allowed(group, lane, room) {
            return Some(Halt::Full);
        }
        if group.bytes <= room.free().saturating_sub(self.residents.homeless_bytes()) {
            return None;
        }
        let is_room_coming = self.ledger.totals.settled_bytes + group.bytes <= room.cap;
        // The overflow is slower to draw from, and this wait keeps it to one group of each lane.
        let is_overflow_busy = !self.lanes[lane].in_flight.is_empty() || self.residents.is_moving();
        (is_room_coming || is_overflow_busy).then_some(Halt::Busy)
    }

    #[inline]
    fn is_outcome_allowed(&self, group: &Group, lane: usize, room: Occupancy) -> bool {
        let limit = match lane {
            URGENT => room.cap,
            _ => room.growth_limit(),
        };
        let settled = self.ledger.totals.settled_bytes;
        let fits = |replaced| settled + group.bytes - replaced <= limit.max(settled);
        let replaced = |change| self.ledger.replaced_by(change, &self.scene);
        // Most groups are far from the limit, and need no look at what they replace.
        group.largest_mesh <= room.largest_mesh
            && (fits(0) || fits(group.unstaged.as_slice().iter().map(replaced).sum()))
    }

    /// Merges all the waiting groups into one, since those behind the first may free the room that
    /// it needs. None of them has been admitted.
    pub(super) fn merge_waiting(&mut self, room: Occupancy) -> Jam {
        let [ordinary, urgent] = &mut self.lanes;
        let mut groups: Vec<_> =
            (ordinary.waiting.drain(..).chain(urgent.waiting.drain(..))).collect();
        groups.sort_by_key(|group| group.turn.number);
        let has_urgent = groups.iter().any(|group| group.turn.has_urgent);
        let changes = self.net_effect(groups.into_iter().flat_map(|it| it.unstaged).collect());

        self.last_number += 1;
        let whole = Group::new(self.last_number, changes.into_iter(), has_urgent);
        let is_allowed = self.is_outcome_allowed(&whole, ORDINARY, room);
        self.lanes[ORDINARY].waiting.push_back(whole);
        if is_allowed { Jam::None } else { Jam::Stalled }
    }

    /// The last change to each key.
    fn net_effect(&mut self, mut changes: Vec<Change>) -> Vec<Change> {
        changes.sort_by_key(Change::key);
        let mut merged = Vec::with_capacity(changes.len());
        for change in changes {
            if let Some(replaced) = merged.pop_if(|last: &mut Change| last.key() == change.key()) {
                self.cancel(replaced);
            }
            merged.push(change);
        }
        if merged.len() > MAX_CHANGES_KEPT_IDLE {
            let is_idle =
                |it: &Change| bytes_of(it) + self.ledger.replaced_by(it, &self.scene) == 0;
            let idle: Vec<_> = merged.extract_if(.., |it| is_idle(it)).collect();
            idle.into_iter().for_each(|change| self.cancel(change));
        }
        merged
    }

    fn cancel(&mut self, change: Change) {
        self.ledger.cancel(&change, &mut self.scene);
        self.spent.keep(change.into_mesh());
    }
}
