//! Which columns of voxels have ground, at the edges of the world and of its voids.
//!
//! A wall seldom lies on a border between coarse voxels, so it must move, and it always moves inward. Each level
//! then lies within the finer ones. Those are nearer the eye, so the step where two levels meet faces away from it.

use voxweir_voxel::{CHUNK_SIZE, ChunkKey};

use super::surface::{Surface, Tap};

/// A chunk's columns, and one more on each side.
pub(super) const PADDED: usize = CHUNK_SIZE + 2;

/// A voxel's place along x or z.
#[derive(Clone, Copy)]
struct Span {
    is_in_world: bool,
    /// Whether its first block is in the world, and its last.
    are_ends_in_world: [bool; 2],
    /// The blocks of the world that are nearest to its middle, and to its two ends.
    middle: Tap,
    ends: [Tap; 2],
}

/// The padded columns of one chunk. Each is named by its x and z among them.
pub(super) struct Footprint<'a> {
    surface: &'a Surface,
    spans: [[Span; PADDED]; 2],
}

impl<'a> Footprint<'a> {
    pub(super) fn new(surface: &'a Surface, key: ChunkKey) -> Self {
        let (level, [x, _, z]) = (key.level(), key.coords());
        let spans = [(0, x), (1, z)].map(|(axis, chunk)| {
            let [low, high] = surface.ground_corners().map(|at| i64::from(at[axis]));
            let tap = |block: i64| surface.tap(axis, block.clamp(low, high) as u32);
            std::array::from_fn(|voxel| {
                let first = (i64::from(chunk) * CHUNK_SIZE as i64 + voxel as i64 - 1) << level;
                let ends = [first, first + (1 << level) - 1];
                Span {
                    is_in_world: ends[0] <= high && ends[1] >= low,
                    are_ends_in_world: ends.map(|end| (low..=high).contains(&end)),
                    middle: tap(first + (1 << level) / 2),
                    ends: ends.map(tap),
                }
            })
        });
        Self { surface, spans }
    }

    fn spans_of(&self, [x, z]: [usize; 2]) -> [&Span; 2] {
        [&self.spans[0][x], &self.spans[1][z]]
    }

    /// Where a column takes its height. If its middle is in a void its corners are tried, or else one
    /// missing pixel could leave a pit as wide as the coarsest voxel.
    #[inline]
    pub(super) fn sample(&self, column: [usize; 2]) -> Option<[Tap; 2]> {
        let [x, z] = self.spans_of(column);
        let middle = [x.middle, z.middle];
        if self.surface.has_ground(middle) {
            return Some(middle);
        }
        let mut corners = (0..4).map(|corner| [x.ends[corner % 2], z.ends[corner / 2]]);
        corners.find(|&taps| self.surface.has_ground(taps))
    }

    /// Whether one of the chunk's own columns, which has a sample, is drawn.
    #[inline]
    pub(super) fn keeps(&self, column: [usize; 2]) -> bool {
        let mut sides = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter();
        self.is_in_world(column) && !sides.any(|(axis, end)| self.overhangs(column, axis, end))
    }

    fn is_in_world(&self, column: [usize; 2]) -> bool {
        self.spans_of(column).iter().all(|span| span.is_in_world)
    }

    /// Whether a wall runs through the column, and can move back to its other side. Nothing may lie beyond it, so
    /// that a narrow void stays filled, and a whole column must lie behind it, so that narrow ground stays drawn.
    #[inline]
    fn overhangs(&self, column: [usize; 2], axis: usize, end: usize) -> bool {
        if self.is_side_on_ground(column, axis, end) {
            return false;
        }
        let [beyond, behind] = [end, 1 - end].map(|toward| {
            let mut neighbour = column;
            neighbour[axis] = column[axis] + 2 * toward - 1;
            neighbour
        });
        let has_ground_beyond = self.is_in_world(beyond) && self.sample(beyond).is_some();
        !has_ground_beyond && self.is_side_on_ground(behind, axis, 1 - end)
    }

    /// Whether either corner of the column's low (0) or high (1) side along an axis has ground.
    #[inline]
    fn is_side_on_ground(&self, column: [usize; 2], axis: usize, end: usize) -> bool {
        let spans = self.spans_of(column);
        let has_ground = |across: Tap| {
            let mut taps = [across; 2];
            taps[axis] = spans[axis].ends[end];
            self.surface.has_ground(taps)
        };
        spans[axis].are_ends_in_world[end] && spans[1 - axis].ends.into_iter().any(has_ground)
    }
}
