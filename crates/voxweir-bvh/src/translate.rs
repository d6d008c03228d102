//! Moves a whole tree.

use crate::aabb::check_all;
use crate::node::{FACES, UPPER};
use crate::{Aabb, Bvh, BvhError, Item};

impl Bvh {
    /// Moves every box by `offset`, in one quick pass, as when the origin of a large world moves.
    ///
    /// Each coordinate is rounded as an `f32` sum, which is exact for whole numbers up to 2²⁴.
    ///
    /// # Errors
    ///
    /// A box would become NaN or infinite. Then nothing moves.
    pub fn translate(&mut self, offset: [f32; 3]) -> Result<(), BvhError> {
        let moved = |Aabb { min, max }| {
            let add = |corner: [f32; 3]| [0, 1, 2].map(|axis| corner[axis] + offset[axis]);
            Aabb::new(add(min), add(max))
        };
        let Some(bounds) = self.bounds() else {
            return Ok(());
        };
        if !Item::new(0, moved(bounds)).is_valid() {
            return check_all(
                self.items()
                    .map(|item| Item::new(item.id, moved(item.bounds))),
            );
        }
        // Rounding is monotonic, so each box is still the exact union of its children.
        for node in self.nodes.iter_mut() {
            for face in FACES {
                let step = if face < UPPER {
                    offset[face]
                } else {
                    -offset[face - UPPER]
                };
                node.0[face]
                    .iter_mut()
                    .for_each(|coordinate| *coordinate += step);
            }
        }
        Ok(())
    }
}
