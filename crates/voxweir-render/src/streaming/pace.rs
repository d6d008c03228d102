//! How much ordinary work one frame takes on.
//!
//! The world hands over its meshes in bursts. Spreading those out keeps frames even, and the pace
//! rises with the backlog, so that a steady flood is still kept up with.

/// A frame that has taken in or swapped in fewer changes than this always has time for more.
const HEAVY_LOAD: usize = 192;

/// How many of the things that wait one frame takes: an eighth of them, and at least a quarter of
/// its limit `most`. It also takes all that wait beyond three times that limit.
fn share(waiting: usize, most: usize) -> usize {
    (waiting.div_ceil(8).max(most.div_ceil(4))).max(excess(waiting, most))
}

/// After how many changes a frame swaps in no further group, when so many have been staged.
/// Staging has already spread them out, so this only keeps two large groups out of one frame.
pub(super) fn swaps(staged: usize, most: usize) -> usize {
    staged.div_ceil(2).max(most.div_ceil(2))
}

/// How many replaced meshes a frame frees while others wait to be staged, and room is plentiful.
/// Nobody sees a mesh being freed, so a few wait for a quieter frame.
pub(super) fn frees_while_staging(replaced: usize, most: usize) -> usize {
    replaced.saturating_sub(most.saturating_mul(2)).div_ceil(4)
}

fn excess(waiting: usize, most: usize) -> usize {
    waiting.saturating_sub(most.saturating_mul(3))
}

/// A frame cannot spread out a large group that it takes in or swaps in. It rests instead: it
/// stages and frees no more than it must. Two frames in a row never rest.
#[derive(Default)]
pub(super) struct Pace {
    /// The changes that this frame has taken in or swapped in.
    pub(super) load: usize,
    has_just_rested: bool,
}

impl Pace {
    fn is_resting(&self) -> bool {
        self.load >= HEAVY_LOAD && !self.has_just_rested
    }

    /// As [`share`], unless this frame rests.
    pub(super) fn share(&self, waiting: usize, most: usize) -> usize {
        if self.is_resting() && excess(waiting, most) == 0 {
            0
        } else {
            share(waiting, most)
        }
    }

    pub(super) fn end_frame(&mut self) {
        (self.has_just_rested, self.load) = (self.is_resting(), 0);
    }
}
