//! How much ordinary work one frame takes on.
//!
//! The world hands over its meshes in bursts. Spreading those out keeps frames even, and the pace
//! rises with the backlog, so that a steady flood is still kept up with.

/// How many of the things that wait one frame takes: a sixteenth of them, and at least a third of
/// its limit `most`. It also takes all that wait beyond eight times that limit.
pub(super) fn share(waiting: usize, most: usize) -> usize {
    let excess = waiting.saturating_sub(most.saturating_mul(8));
    (waiting.div_ceil(16).max(most.div_ceil(3))).max(excess)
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
