//! Which bodies may meet in a step.

use voxweir_bvh::{Aabb, Bvh, Executor, FastBuilder, Item};

use super::body::{Corners, overlap};

/// Each box's neighbours, in no particular order.
#[derive(Default)]
pub(super) struct Neighbours {
    items: Vec<Item>,
    builder: FastBuilder,
    tree: Bvh,
    pairs: Vec<[u32; 2]>,
    /// Where each box's part of `lists` starts, and then where the last ends.
    starts: Vec<usize>,
    lists: Vec<u32>,
}

impl Neighbours {
    /// Finds the boxes that overlap or touch.
    ///
    /// The tree is built afresh, so a step depends on the bodies alone and a rewind has nothing
    /// else to restore.
    pub(super) fn find(&mut self, boxes: &[Corners], executor: &dyn Executor) {
        let origin = boxes.first().map_or([0; 3], |[min, _]| *min);
        // Rounding keeps the order of coordinates, so it can add pairs but never lose one.
        let narrow = |[x, y, z]: [i64; 3]| {
            let [x, y, z] = [x - origin[0], y - origin[1], z - origin[2]];
            [x as f32, y as f32, z as f32]
        };
        self.items.clear();
        self.items.extend(
            (0..)
                .zip(boxes)
                .map(|(id, &[min, max])| Item::new(id, Aabb::new(narrow(min), narrow(max)))),
        );
        let built = self.builder.rebuild(&mut self.tree, &self.items, executor);
        built.expect("the boxes are finite and numbered");

        self.pairs.clear();
        self.starts.clear();
        self.starts.resize(boxes.len() + 1, 0);
        self.tree.overlapping_pairs(|a, b| {
            let [x, y, z] = overlap(&boxes[a as usize], &boxes[b as usize]);
            if x.min(y).min(z) >= 0 {
                self.pairs.push([a, b]);
                self.starts[a as usize] += 1;
                self.starts[b as usize] += 1;
            }
        });

        // Each list is filled from its end, which leaves its start behind.
        let mut end = 0;
        for count in &mut self.starts {
            end += *count;
            *count = end;
        }
        self.lists.resize(end, 0);
        for &[a, b] in &self.pairs {
            for (owner, other) in [(a, b), (b, a)] {
                self.starts[owner as usize] -= 1;
                self.lists[self.starts[owner as usize]] = other;
            }
        }
    }

    pub(super) fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    pub(super) fn of(&self, index: usize) -> &[u32] {
        &self.lists[self.starts[index]..self.starts[index + 1]]
    }
}
