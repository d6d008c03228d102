//! Takes an entry out of the tree.

use super::DynamicBvh;
use super::links::Place;
use crate::node::WIDTH;
use crate::simd::{Portable, SetBits};

impl DynamicBvh {
    pub(super) fn detach(&mut self, place: Place) {
        self.vacate(place);
        let mut index = place.node();
        // The item is gone, so a neighbour tells refinement that something changed here.
        if let Some(slot) = SetBits(self.node(index).items(Portable)).next() {
            let neighbour = Place::new(index, slot);
            self.put(neighbour, &self.entry(neighbour).with_wear(true));
        }

        // A node whose children fit in its parent only adds to the cost. A lone child always fits.
        if let Some(above) = self.place_of(index)
            && self.child_count(index) + self.child_count(above.node()) <= WIDTH + 1
        {
            self.vacate(above);
            let node = self.free_node(index);
            index = above.node();
            let vacancies = SetBits(self.node(index).occupied(Portable) ^ 0xff);
            for (entry, slot) in node.entries().zip(vacancies) {
                self.put(Place::new(index, slot), &entry);
            }
        }
        self.refresh_ancestors(index);

        let root = self.tree.root;
        if self.child_count(root) == 1
            && let Some(slot) = SetBits(self.node(root).subtrees(Portable)).next()
        {
            self.tree.root = self.free_node(root).child(slot);
        }
    }
}
