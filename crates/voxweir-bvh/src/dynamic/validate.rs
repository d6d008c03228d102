//! Checks what a dynamic tree keeps beside its nodes.

use super::handles::Handles;
use super::links::Place;
use crate::simd::{Portable, SetBits};
use crate::{CorruptionError, DynamicBvh};

impl DynamicBvh {
    /// Checks all that [`Bvh::validate`](crate::Bvh::validate) does, and the handles and the links to parents.
    ///
    /// # Errors
    ///
    /// The first broken invariant. Nothing in this crate's API should be able to cause one.
    pub fn validate(&self) -> Result<(), CorruptionError> {
        self.tree.validate()?;
        let Handles {
            records,
            free,
            by_id,
        } = &self.handles;
        for (index, node) in (0..).zip(self.tree.nodes.iter()) {
            for slot in SetBits(node.occupied(Portable)) {
                let (entry, place) = (node.entry(slot), Place::new(index, slot));
                if entry.tag().is_item() {
                    let handle_index = entry.tag().handle_index();
                    let recorded = records
                        .get(handle_index as usize)
                        .map(|record| record.place);
                    if recorded != Some(place) || by_id.get(&entry.child()) != Some(&handle_index) {
                        return Err(CorruptionError::Handles);
                    }
                } else if self.parents[entry.child() as usize] != place {
                    return Err(CorruptionError::Structure {
                        node: entry.child() as usize,
                    });
                }
            }
        }
        let unused_records = (0..)
            .zip(records)
            .filter(|(_, record)| record.place == Place::NOWHERE);
        if !lists(free, unused_records.map(|(index, _)| index))
            || by_id.len() != self.len()
            || records.len() != self.len() + free.len()
        {
            return Err(CorruptionError::Handles);
        }
        let is_unused = |index: &u32| *index != self.tree.root && self.child_count(*index) == 0;
        let unused_nodes = (0..self.tree.nodes.len() as u32).filter(is_unused);
        if lists(&self.free_nodes, unused_nodes) {
            Ok(())
        } else {
            Err(CorruptionError::Unreachable)
        }
    }
}

/// Whether a free list has each of `ascending` once, and nothing else.
fn lists(free: &[u32], ascending: impl Iterator<Item = u32>) -> bool {
    let mut sorted = free.to_vec();
    sorted.sort_unstable();
    sorted.into_iter().eq(ascending)
}
