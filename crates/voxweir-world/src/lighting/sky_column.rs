//! How far the sky falls down one column of chunks, found from the top down.
//!
//! Nothing here knows which thread it is on, or where its chunks come from.

use std::borrow::Borrow;
use std::ops::Range;

use voxweir_light::{Lighter, SkyHeights};
use voxweir_voxel::{BaseWorld, BlockBox, BlockId, Chunk, ChunkKey, MAX_LEVEL};

use crate::occupancy::{Occupancy, is_past_limit};
use crate::sync::Arc;

/// It keeps what each chunk did to the heights, so a chunk far above need not stay loaded, and an edit
/// leaves the work above it standing.
pub(crate) struct SkyColumn {
    /// From the top down, each chunk that raised a height, with the heights from there up. Each of the
    /// 1,024 heights is raised once at most.
    steps: Vec<(i32, Arc<SkyHeights>)>,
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
    pub(crate) fn heights(&self) -> Option<&Arc<SkyHeights>> {
        self.steps.last().map(|(_, heights)| heights)
    }

    /// Whether the heights are right from the chunk at this y upward.
    pub(crate) fn is_shaded_to(&self, floor: i32) -> bool {
        self.reached <= floor || self.heights().is_some_and(|it| it.lowest() > i32::MIN)
    }

    /// Whether the chunk at this y has been taken into account.
    pub(crate) fn has_passed(&self, y: i32) -> bool {
        self.reached <= y
    }

    /// Makes the heights right from the chunk `lowest` upward. If a chunk is unknown, it keeps its
    /// progress and returns that chunk's y.
    pub(crate) fn shade_down_to<C: Borrow<Chunk>>(
        &mut self,
        lowest: ChunkKey,
        mut shading: Shading<'_, impl Fn(i32) -> Option<i32>, impl FnMut(ChunkKey) -> Option<C>>,
    ) -> Result<(), i32> {
        let [x, floor, z] = lowest.coords();
        while !self.is_shaded_to(floor) {
            let Some(y) = (shading.next)(self.reached) else {
                self.reached = floor;
                break;
            };
            self.reached = y + 1;
            let key = ChunkKey::new(0, [x, y, z]);
            let chunk = (shading.chunk_at)(key).ok_or(y)?;
            self.reached = y;
            if chunk.borrow().as_uniform() == Some(BlockId::AIR) {
                continue;
            }
            let above = self.heights().map(|it| &**it);
            let mut heights = above.cloned().unwrap_or_default();
            shading.lighter.shade(&mut heights, key, chunk.borrow());
            if heights.highest() > i32::MIN && Some(&heights) != above {
                self.steps.push((y, Arc::new(heights)));
            }
        }
        Ok(())
    }

    /// Undoes the work from the chunk at this y downward, since that chunk is changing.
    pub(crate) fn forget_from(&mut self, y: i32) {
        while self.steps.pop_if(|&mut (step, _)| step <= y).is_some() {}
        self.reached = self.reached.max(y + 1);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let step = |(_, it): &(_, Arc<SkyHeights>)| size_of::<SkyHeights>() + it.heap_bytes();
        self.steps.capacity() * size_of::<(i32, Arc<SkyHeights>)>()
            + self.steps.iter().map(step).sum::<usize>()
    }
}

/// How many chunks down from a column's highest the base world casts shade. Without a limit, a viewer far
/// beneath an island would wait for every chunk between them.
pub(crate) const DEEPEST_SHADE: i32 = 256;

/// The y of a column's highest chunk within `range` that may cast shade: one that has been edited, or that
/// is beneath the base world's top, not [too far](DEEPEST_SHADE), and not known to be air.
pub(crate) fn next_shading<G: BaseWorld>(
    occupancy: &Occupancy<G>,
    place: [i32; 2],
    range: Range<i32>,
) -> Option<i32> {
    let Occupancy { base, edited } = occupancy;
    let top = base.known_top();
    let is_clear = |key: ChunkKey| key.origin().y >= top || base.is_known_air(key);
    let is_unedited = |key: ChunkKey| !edited.contains_at_or_below(key);
    let above_top = ChunkKey::containing([0, top.saturating_sub(1), 0].into(), 0).coords()[1] + 1;
    let above_edits = edited.highest_y().map_or(i32::MIN, |y| y + 1);

    let end = range.end.min(above_top.max(above_edits));
    let y = highest(place, range.start..end, |key| {
        is_unedited(key) && is_clear(key)
    })?;
    let is_too_deep = y < above_top - DEEPEST_SHADE
        && highest(place, y + DEEPEST_SHADE..above_top, is_clear).is_some();
    match is_too_deep {
        true => highest(place, range.start..above_edits.min(y + 1), is_unedited),
        false => Some(y),
    }
}

/// The y of the highest chunk that is not to be skipped. It skips the rest a coarse chunk at a time.
fn highest([x, z]: [i32; 2], range: Range<i32>, skips: impl Fn(ChunkKey) -> bool) -> Option<i32> {
    let [bottom, top] = [BlockBox::LIMIT.min(), BlockBox::LIMIT.max()]
        .map(|corner| ChunkKey::containing(corner, 0).coords()[1]);
    let mut y = top.min(range.end.checked_sub(1)?);
    while y >= range.start.max(bottom) {
        // These are the levels whose chunk ends at y. The coarser ones reach above it.
        let mut levels = 0..=(y.trailing_ones() as u8).min(MAX_LEVEL);
        let at_level = |level: u8| ChunkKey::new(level, [x, y, z].map(|c| c >> level));
        match levels.rfind(|&level| is_past_limit(at_level(level)) || skips(at_level(level))) {
            Some(level) => y -= 1 << level,
            None => return Some(y),
        }
    }
    None
}
