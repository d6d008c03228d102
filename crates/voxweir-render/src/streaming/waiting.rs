//! The groups that hold no room yet. No two of them share a key.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use voxweir_voxel::ChunkKey;

use super::Backlog;
use super::group::{Group, Spent};

/// What a group is waiting for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Line {
    /// Only its turn, since it uploads nothing.
    Removals,
    Urgent,
    Normal,
    /// Room in the megabuffer.
    Blocked,
}

impl Line {
    const ALL: [Self; 4] = [Self::Removals, Self::Urgent, Self::Normal, Self::Blocked];

    fn for_group(group: &Group) -> Self {
        match (group.bytes(), group.is_urgent()) {
            (0, _) => Self::Removals,
            (_, true) => Self::Urgent,
            (_, false) => Self::Normal,
        }
    }
}

#[derive(Default)]
pub(super) struct Waiting {
    /// Each line's groups, by age.
    lines: [BTreeMap<u64, Group>; 4],
    /// The age of the group that holds each key.
    holders: HashMap<ChunkKey, u64>,
    backlog: Backlog,
    ages_given: u64,
}

impl Waiting {
    pub(super) fn next_age(&mut self) -> u64 {
        self.ages_given += 1;
        self.ages_given
    }

    /// Adds a group that comes after all the others.
    pub(super) fn add(&mut self, mut group: Group, spent: &mut Spent) {
        if let Some(earlier) = self.take_overlapping(&group, spent) {
            group = earlier.followed_by(group, spent);
        }
        self.insert(Line::for_group(&group), group);
    }

    /// Adds a group that found no room while staging, and so comes before those that share a key.
    /// Returns whether there were any, which then changed it.
    pub(super) fn put_back(&mut self, group: Group, spent: &mut Spent) -> bool {
        let Some(later) = self.take_overlapping(&group, spent) else {
            self.block(group);
            return false;
        };
        self.add(group.followed_by(later, spent), spent);
        true
    }

    /// Adds a group that was just taken, and found no room. Its lone removals go ahead without it,
    /// because they may be what frees the room.
    pub(super) fn block(&mut self, mut group: Group) {
        if let Some(removals) = group.split_off_lone_removals(self.next_age()) {
            self.insert(Line::Removals, removals);
        }
        self.insert(Line::Blocked, group);
    }

    pub(super) fn unblock_all(&mut self) {
        self.backlog.blocked_bytes = 0;
        for (age, group) in std::mem::take(&mut self.lines[Line::Blocked as usize]) {
            self.lines[Line::for_group(&group) as usize].insert(age, group);
        }
    }

    pub(super) fn take_first(
        &mut self,
        line: Line,
        may_go: impl Fn(&Group) -> bool,
    ) -> Option<Group> {
        let age = self.lines[line as usize]
            .values()
            .find(|group| may_go(group))?
            .age;
        self.remove(line, age)
    }

    pub(super) fn groups(&self) -> impl Iterator<Item = &Group> {
        self.lines.iter().flat_map(BTreeMap::values)
    }

    pub(super) fn blocked(&self) -> impl Iterator<Item = &Group> {
        self.lines[Line::Blocked as usize].values()
    }

    /// Whether there are groups, and all of them wait for room.
    pub(super) fn holds(&self, key: ChunkKey) -> bool {
        self.holders.contains_key(&key)
    }

    pub(super) fn is_all_blocked(&self) -> bool {
        self.backlog.groups > 0
            && self.backlog.groups == self.lines[Line::Blocked as usize].len() as u64
    }

    pub(super) fn backlog(&self) -> Backlog {
        self.backlog
    }

    /// Takes every group that shares a key with this one, as one group.
    fn take_overlapping(&mut self, group: &Group, spent: &mut Spent) -> Option<Group> {
        let overlapping = group.changes().iter().filter_map(|change| {
            let age = *self.holders.get(&change.key)?;
            Line::ALL
                .into_iter()
                .find_map(|line| self.remove(line, age))
        });
        overlapping.reduce(|all, next| all.followed_by(next, spent))
    }

    fn insert(&mut self, line: Line, group: Group) {
        self.holders
            .extend(group.changes().iter().map(|change| (change.key, group.age)));
        self.tally(line, &group, |total, amount| total + amount);
        self.lines[line as usize].insert(group.age, group);
    }

    fn remove(&mut self, line: Line, age: u64) -> Option<Group> {
        let group = self.lines[line as usize].remove(&age)?;
        for change in group.changes() {
            self.holders.remove(&change.key);
        }
        self.tally(line, &group, |total, amount| total - amount);
        Some(group)
    }

    fn tally(&mut self, line: Line, group: &Group, apply: impl Fn(u64, u64) -> u64) {
        let Backlog {
            groups,
            meshes,
            unstaged_bytes,
            blocked_bytes,
        } = self.backlog;
        self.backlog = Backlog {
            groups: apply(groups, 1),
            meshes: apply(meshes, group.meshes()),
            unstaged_bytes: apply(unstaged_bytes, group.bytes()),
            blocked_bytes: apply(
                blocked_bytes,
                if line == Line::Blocked {
                    group.bytes()
                } else {
                    0
                },
            ),
        };
    }
}
