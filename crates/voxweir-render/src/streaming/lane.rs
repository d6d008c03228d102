//! The groups of one urgency, in order.

use std::collections::VecDeque;

use hashbrown::HashSet;
use voxweir_voxel::ChunkKey;

use super::group::Group;

pub(super) struct Lane<U> {
    /// They have all their room.
    pub(super) in_flight: VecDeque<Group<U>>,
    /// Only the first may hold any room.
    pub(super) waiting: VecDeque<Group<U>>,
}

impl<U> Lane<U> {
    pub(super) fn new() -> Self {
        Self {
            in_flight: VecDeque::new(),
            waiting: VecDeque::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.in_flight.len() + self.waiting.len()
    }

    /// How many changes have yet to be staged. It counts no further than `limit`.
    pub(super) fn unstaged_changes(&self, limit: usize) -> usize {
        let groups = self.waiting.iter().take(limit);
        limit.min(groups.map(Group::unstaged_changes).sum())
    }

    pub(super) fn has_staged_up_to(&self, number: u64) -> bool {
        self.waiting
            .front()
            .is_none_or(|first| first.number > number)
    }

    pub(super) fn has_shown_up_to(&self, number: u64) -> bool {
        let first = self.in_flight.front().or(self.waiting.front());
        first.is_none_or(|first| first.number > number)
    }

    /// The number of the last group that an urgent one may not overtake, or zero.
    pub(super) fn last_in_the_way_of(&self, urgent: &Group<U>) -> u64 {
        if self.len() == 0 {
            return 0;
        }
        let own: HashSet<ChunkKey> = urgent.changes.iter().map(|change| change.key).collect();
        let above: HashSet<ChunkKey> = own.iter().flat_map(|key| key.ancestors()).collect();
        let coarsest = own.iter().map(|key| key.level()).max().unwrap_or(0);
        let overlaps = |key: ChunkKey| {
            let mut ancestors = key.ancestors().take_while(|it| it.level() <= coarsest);
            own.contains(&key) || above.contains(&key) || ancestors.any(|it| own.contains(&it))
        };
        (self.in_flight.iter().chain(&self.waiting))
            .rfind(|group| group.has_urgent || group.changes.iter().any(|it| overlaps(it.key)))
            .map_or(0, |group| group.number)
    }
}
