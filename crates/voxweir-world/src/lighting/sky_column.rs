//! How far the sky falls down one column of chunks, found from the top down.
//!
//! Nothing here knows which thread it is on, or where its chunks come from.

use std::ops::Range;

use voxweir_light::{Lighter, SkyHeights};
use voxweir_voxel::{BaseWorld, BlockBox, Chunk, ChunkKey, MAX_LEVEL};

use crate::occupancy::Occupancy;

/// It keeps what each chunk did to the heights, so a chunk far above need not stay loaded, and an edit
/// leaves the work above it standing.
pub(crate) struct SkyColumn {
    /// From the top down, each chunk that raised a height, with the heights from there up. Each of the
    /// 1,024 heights is raised once at most.
    steps: Vec<(i32, SkyHeights)>,
    /// The y of the lowest chunk that has been taken into account.
    reached: i32,
}

/// The means to go down a column.
pub(crate) struct Shading<'a, N, C> {
    pub(crate) lighter: &'a Lighter,
    /// Gives the y of the highest chunk beneath this one that may cast shade and is wanted.
    pub(crate) next: N,
    pub(crate) chunk_at: C,
}

impl Default for SkyColumn {
    fn default() -> Self {
        Self {
            steps: Vec::new(),
            reached: i32::MAX,
        }
    }
}

impl SkyColumn {
    /// The heights so far, unless nothing has cast any shade.
    pub(crate) fn heights(&self) -> Option<&SkyHeights> {
        self.steps.last().map(|(_, heights)| heights)
    }

    /// Makes the heights right from the chunk `lowest` upward. If a chunk is unknown, it keeps its
    /// progress and returns that chunk's y.
    pub(crate) fn shade_down_to<'c>(
        &mut self,
        lowest: ChunkKey,
        shading: Shading<'_, impl Fn(i32) -> Option<i32>, impl Fn(ChunkKey) -> Option<&'c Chunk>>,
    ) -> Result<(), i32> {
        let [x, floor, z] = lowest.coords();
        while self.reached > floor && self.heights().is_none_or(|it| it.lowest() == i32::MIN) {
            let Some(y) = (shading.next)(self.reached) else {
                self.reached = floor;
                break;
            };
            self.reached = y + 1;
            let key = ChunkKey::new(0, [x, y, z]);
            let chunk = (shading.chunk_at)(key).ok_or(y)?;
            let mut heights = self.heights().cloned().unwrap_or_default();
            shading.lighter.shade(&mut heights, key, chunk);
            if heights.highest() > i32::MIN && Some(&heights) != self.heights() {
                self.steps.push((y, heights));
            }
            self.reached = y;
        }
        Ok(())
    }

    /// Undoes the work from the chunk at this y downward, since that chunk is changing.
    pub(crate) fn forget_from(&mut self, y: i32) {
        while self.steps.pop_if(|&mut (step, _)| step <= y).is_some() {}
        self.reached = self.reached.max(y + 1);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.steps.capacity() * size_of::<(i32, SkyHeights)>()
            + self.steps.len() * self.heights().map_or(0, SkyHeights::heap_bytes)
    }
}

/// The y of a column's highest chunk within `range` that may cast shade: one that has been edited, or that
/// is beneath the base world's top and not known to be air. It skips the rest a coarse chunk at a time.
pub(crate) fn next_shading<G: BaseWorld>(
    occupancy: &Occupancy<G>,
    [x, z]: [i32; 2],
    range: Range<i32>,
) -> Option<i32> {
    let top = occupancy.base.known_top();
    let is_clear = |key: ChunkKey| {
        key.origin().y >= top && !occupancy.edited.contains_at_or_below(key)
            || occupancy.is_air(key)
    };
    let [lowest, highest] = [BlockBox::LIMIT.min(), BlockBox::LIMIT.max()]
        .map(|corner| ChunkKey::containing(corner, 0).coords()[1]);
    let mut y = highest.min(range.end.checked_sub(1)?);
    while y >= range.start.max(lowest) {
        // These are the levels whose chunk ends at y. The coarser ones start above it.
        let coarsest = (y.trailing_ones() as u8).min(MAX_LEVEL);
        let at_level = |level: u8| ChunkKey::new(level, [x, y, z].map(|c| c >> level));
        match (0..=coarsest)
            .rev()
            .find(|&level| is_clear(at_level(level)))
        {
            Some(level) => y -= 1 << level,
            None => return Some(y),
        }
    }
    None
}
