//! Checks and measures a tree.

use crate::build::check_unique;
use crate::node::{Entry, FACES, Node, WIDTH};
use crate::{Bvh, CorruptionError, MAX_DEPTH};

impl Bvh {
    /// Checks every invariant: each item is valid and unique, each node has one parent and is
    /// recorded there exactly, and the depth is within [`MAX_DEPTH`].
    ///
    /// # Errors
    ///
    /// The first broken invariant. Nothing in this crate's API should be able to cause one.
    pub fn validate(&self) -> Result<(), CorruptionError> {
        let mut reached = vec![false; self.nodes.len()];
        let mut items = Vec::new();
        let mut waiting: Vec<(u32, Option<Entry>, usize)> = vec![(self.root, None, 1)];
        while let Some((index, recorded, depth)) = waiting.pop() {
            let at = index as usize;
            let node = self
                .nodes
                .get(at)
                .ok_or(CorruptionError::Structure { node: at })?;
            if depth > MAX_DEPTH {
                return Err(CorruptionError::TooDeep);
            }
            let mut children = 0;
            for entry in entries_by_bits(node) {
                children += 1;
                if !entry.tag().is_item() {
                    waiting.push((entry.child(), Some(entry), depth + 1));
                    continue;
                }
                let item = entry.to_item();
                item.check()?;
                if FACES
                    .iter()
                    .any(|face| entry.0[*face].to_bits() == (-0.0_f32).to_bits())
                {
                    return Err(CorruptionError::Summary { node: at });
                }
                items.push(item);
            }
            if std::mem::replace(&mut reached[at], true) || recorded.is_some() && children < 2 {
                return Err(CorruptionError::Structure { node: at });
            }
            if recorded.is_some_and(|recorded| recorded != node.summary(index)) {
                return Err(CorruptionError::Summary { node: at });
            }
        }
        let is_lost =
            |(node, reached): (&Node, bool)| !reached && entries_by_bits(node).count() > 0;
        if items.len() != self.len || self.nodes.iter().zip(reached).any(is_lost) {
            return Err(CorruptionError::Unreachable);
        }
        Ok(check_unique(&items)?)
    }

    /// How many nodes and items a random ray through the tree's bounds can expect to reach: the area
    /// of each, over the root's. Lower is better. Compare it with a fresh build's to judge wear.
    pub fn sah_cost(&self) -> f64 {
        if self.is_empty() {
            return 0.0;
        }
        let root = self.root_entry();
        relative_area(
            root.area() + self.walk().map(|entry| entry.area()).sum::<f64>(),
            &root,
        )
    }

    /// A hash of the tree's shape, boxes and ids that is the same on every platform.
    ///
    /// It is for telling whether two machines have the same tree, and resists no attacker.
    pub fn content_hash(&self) -> u64 {
        let mix = |hash: u64, word: u32| {
            let product = (hash ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            product ^ product >> 29
        };
        // The weights of the entries, in the walk's order, spell out the shape.
        self.walk().fold(mix(1, self.len as u32), |hash, entry| {
            let id = if entry.tag().is_item() {
                entry.child()
            } else {
                0
            };
            let faces = FACES.map(|face| entry.0[face].to_bits());
            faces
                .into_iter()
                .chain([id, entry.tag().weight()])
                .fold(hash, mix)
        })
    }
}

/// Every slot that is not exactly the empty entry. Unlike [`Node::entries`], this trusts nothing.
fn entries_by_bits(node: &Node) -> impl Iterator<Item = Entry> {
    (0..WIDTH)
        .map(|slot| node.entry(slot))
        .filter(|entry| *entry != Entry::EMPTY)
}

/// Zero if the root has no area, when neither has anything in it.
pub(crate) fn relative_area(area: f64, root: &Entry) -> f64 {
    if root.area() > 0.0 {
        area / root.area()
    } else {
        0.0
    }
}
