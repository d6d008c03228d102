//! The groups of one urgency, in order.

use std::collections::VecDeque;

use hashbrown::HashSet;
use voxweir_voxel::ChunkKey;

use super::group::{Change, Group, Turn};
use super::store::MeshStore;
use crate::scene::{Cell, MeshId};
use crate::tables::mapped;

/// A change that has been staged.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) key: ChunkKey,
    pub(super) cell: Cell,
    pub(super) mesh: Option<MeshId>,
}

pub(super) struct Lane<S: MeshStore> {
    /// The groups whose every change has been staged.
    pub(super) in_flight: VecDeque<Turn>,
    /// Only the first may have been admitted.
    pub(super) waiting: VecDeque<Group>,
    /// The staged changes of all its groups.
    pub(super) steps: VecDeque<Step>,
    /// Copies that may be outstanding, each with the number of the first group that needs it.
    tickets: VecDeque<(u64, S::Ticket)>,
}

impl<S: MeshStore> Lane<S> {
    pub(super) fn with_capacity(steps: usize) -> Self {
        Self {
            in_flight: VecDeque::new(),
            waiting: VecDeque::new(),
            steps: mapped(steps).into(),
            tickets: VecDeque::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.in_flight.len() + self.waiting.len()
    }

    /// Makes the group with this number, and so every later one, wait for a copy.
    #[inline]
    pub(super) fn await_copy(&mut self, number: u64, ticket: S::Ticket) {
        if self.tickets.back().is_none_or(|last| last.1 != ticket) {
            self.tickets.push_back((number, ticket));
        }
    }

    /// The first group, if all its copies have completed.
    #[inline]
    pub(super) fn first_arrived(&mut self, store: &S) -> Option<Turn> {
        let first = *self.in_flight.front()?;
        while let Some(&(_, ticket)) = self.tickets.front().filter(|it| it.0 <= first.number) {
            if !store.is_ready(ticket) {
                return None;
            }
            self.tickets.pop_front();
        }
        Some(first)
    }

    pub(super) fn has_staged_up_to(&self, number: u64) -> bool {
        (self.waiting.front()).is_none_or(|first| first.turn.number > number)
    }

    pub(super) fn has_shown_up_to(&self, number: u64) -> bool {
        match self.in_flight.front() {
            Some(first) => first.number > number,
            None => self.has_staged_up_to(number),
        }
    }

    /// The number of the last group that an urgent one may not overtake, or zero.
    pub(super) fn last_in_the_way_of(&self, urgent: &[Change]) -> u64 {
        if self.len() == 0 {
            return 0;
        }
        let own: HashSet<ChunkKey> = urgent.iter().map(Change::key).collect();
        let above: HashSet<ChunkKey> = own.iter().flat_map(|key| key.ancestors()).collect();
        let coarsest = own.iter().map(|key| key.level()).max().unwrap_or(0);
        let overlaps = |key: ChunkKey| {
            let mut ancestors = key.ancestors().take_while(|it| it.level() <= coarsest);
            own.contains(&key) || above.contains(&key) || ancestors.any(|it| own.contains(&it))
        };
        let in_flight = self.in_flight.iter().map(|turn| (turn, &[][..]));
        let waiting = (self.waiting.iter()).map(|group| (&group.turn, group.unstaged.as_slice()));
        let mut steps = self.steps.iter().rev();
        (in_flight.chain(waiting))
            .rfind(|(turn, unstaged)| {
                turn.has_urgent
                    || unstaged.iter().any(|change| overlaps(change.key()))
                    || (steps.by_ref().take(turn.staged)).any(|step| overlaps(step.key))
            })
            .map_or(0, |(turn, _)| turn.number)
    }
}
