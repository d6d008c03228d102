//! A set of chunk keys that can also be asked about a key's ancestors and descendants.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_voxel::{ChunkKey, Face, MAX_LEVEL};

#[derive(Default)]
pub(crate) struct OctreeSet {
    /// Holds every member and every ancestor of one, and nothing else.
    nodes: HashMap<ChunkKey, Node>,
    members_by_level: [usize; MAX_LEVEL as usize + 1],
    highest_y: Option<i32>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Node {
    is_member: bool,
    /// A bit for each octant whose child is in `nodes`.
    children: u8,
}

impl OctreeSet {
    pub(crate) fn contains(&self, key: ChunkKey) -> bool {
        self.members_by_level[usize::from(key.level())] > 0
            && self.nodes.get(&key).is_some_and(|node| node.is_member)
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = ChunkKey> {
        let nodes = self.nodes.iter();
        nodes.filter_map(|(&key, node)| node.is_member.then_some(key))
    }

    /// The greatest y coordinate that the key of any member has had.
    pub(crate) fn highest_y(&self) -> Option<i32> {
        self.highest_y
    }

    pub(crate) fn contains_at_or_below(&self, key: ChunkKey) -> bool {
        self.nodes.contains_key(&key)
    }

    /// The finest member that is an ancestor of `key`.
    pub(crate) fn ancestor(&self, key: ChunkKey) -> Option<ChunkKey> {
        let coarsest = self.members_by_level.iter().rposition(|&count| count > 0)?;
        key.ancestors()
            .take(coarsest.saturating_sub(key.level().into()))
            .find(|&ancestor| self.contains(ancestor))
    }

    /// Every member that is `key` or a descendant of it.
    pub(crate) fn at_or_below(&self, key: ChunkKey) -> Vec<ChunkKey> {
        let mut members = Vec::new();
        self.collect(key, u8::MAX, &mut members);
        members
    }

    /// The members of other levels that touch a face of `key`. No two members may overlap.
    pub(crate) fn across_seam(&self, key: ChunkKey, face: Face) -> Vec<ChunkKey> {
        let beside = key.neighbour(face);
        let mut members = Vec::new();
        match self.nodes.get(&beside) {
            Some(node) if node.is_member => {}
            Some(_) => {
                let is_near = |octant: &u8| (octant >> face.axis() & 1 == 0) == face.is_positive();
                let octants = (0..8).filter(is_near).map(|octant| 1 << octant).sum();
                self.collect(beside, octants, &mut members);
            }
            None => members.extend(self.ancestor(beside)),
        }
        members
    }

    /// Descends from `key` only into the octants that have a bit set.
    fn collect(&self, key: ChunkKey, octants: u8, members: &mut Vec<ChunkKey>) {
        let Some(node) = self.nodes.get(&key) else {
            return;
        };
        members.extend(node.is_member.then_some(key));
        for child in key.children().into_iter().flatten() {
            if (node.children & octants) >> child.octant() & 1 == 1 {
                self.collect(child, octants, members);
            }
        }
    }

    /// Returns whether the key is new.
    pub(crate) fn insert(&mut self, mut key: ChunkKey) -> bool {
        let node = self.nodes.entry(key).or_default();
        let mut before = *node;
        if before.is_member {
            return false;
        }
        node.is_member = true;
        self.highest_y = self.highest_y.max(Some(key.coords()[1]));
        self.members_by_level[usize::from(key.level())] += 1;
        while before == Node::default()
            && let Some(parent) = key.parent()
        {
            let node = self.nodes.entry(parent).or_default();
            before = *node;
            node.children |= 1 << key.octant();
            key = parent;
        }
        true
    }

    /// Returns whether the key was there.
    pub(crate) fn remove(&mut self, mut key: ChunkKey) -> bool {
        if !self.contains(key) {
            return false;
        }
        self.members_by_level[usize::from(key.level())] -= 1;
        let mut is_gone = self.shrink(key, |node| node.is_member = false);
        while is_gone && let Some(parent) = key.parent() {
            is_gone = self.shrink(parent, |node| node.children &= !(1 << key.octant()));
            key = parent;
        }
        true
    }

    /// Changes a node, and removes it if that leaves it empty. Returns whether it is gone.
    fn shrink(&mut self, key: ChunkKey, change: impl FnOnce(&mut Node)) -> bool {
        let Entry::Occupied(mut node) = self.nodes.entry(key) else {
            return true;
        };
        change(node.get_mut());
        let is_empty = *node.get() == Node::default();
        if is_empty {
            node.remove();
        }
        is_empty
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn any_key() -> impl Strategy<Value = ChunkKey> {
        (0..3u8, prop::array::uniform3(-1..3))
            .prop_map(|(level, coords)| ChunkKey::new(level, coords.map(|c| c >> level)))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_agrees_with_a_plain_set(
            steps in prop::collection::vec((any_key(), any::<bool>(), any_key()), 0..80),
        ) {
            let (mut set, mut model) = (OctreeSet::default(), BTreeSet::new());
            for (key, insert, probe) in steps {
                if insert {
                    prop_assert_eq!(set.insert(key), model.insert(key));
                } else {
                    prop_assert_eq!(set.remove(key), model.remove(&key));
                }
                let is_below = |key: &ChunkKey| *key == probe || key.ancestors().any(|a| a == probe);
                let below: BTreeSet<_> = model.iter().copied().filter(is_below).collect();
                prop_assert_eq!(set.contains_at_or_below(probe), !below.is_empty());
                prop_assert_eq!(BTreeSet::from_iter(set.at_or_below(probe)), below);
                prop_assert_eq!(set.ancestor(probe), probe.ancestors().find(|a| model.contains(a)));
                prop_assert_eq!(BTreeSet::from_iter(set.members()), model.clone());
            }
            for key in model {
                set.remove(key);
            }
            prop_assert!(set.nodes.is_empty());
        }
    }
}
