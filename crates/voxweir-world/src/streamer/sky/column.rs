//! One column's way down, and what edits have done to its heights.

use std::iter::successors;
use std::mem;

use voxweir_light::{Lighter, SkyHeights};
use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, BlockBox, CHUNK_SIZE, ChunkKey};

use crate::haste::Haste;
use crate::lighting::{DEEPEST_SHADE, Shading, SkyColumn, next_shading};
use crate::streamer::Requests;
use crate::streamer::loading::{Hold, Loading};
use crate::sync::Arc;
use crate::voxels::Voxels;

/// How many chunks are asked for at once, though the highest may shade all the rest. They then come in the job
/// that makes their region.
const CHUNKS_AHEAD: usize = 16;

#[derive(Default)]
pub(super) struct Column {
    pub(super) sky: SkyColumn,
    /// The y of each of its own leaves.
    pub(super) leaves: Vec<i32>,
    /// How many of the nine columns around it have a leaf.
    pub(super) users: u8,
    pub(super) haste: Haste,
    pub(super) is_due: bool,
    pub(super) waiters: Vec<ChunkKey>,
    /// The y of the chunks that it holds for its way down, from the top.
    ahead: Vec<i32>,
    /// Whether no other chunk between those can cast shade.
    pub(super) is_way_known: bool,
    /// Chunks that it has taken for air. It holds them, so that it hears if they load after all.
    failed: Vec<i32>,
    /// The heights that leaves were lit with, until it is shaded again.
    pub(super) before_edits: Option<Arc<SkyHeights>>,
    /// Set while that waits for chunks, so that some leaves may be lit with other heights meanwhile.
    pub(super) late_group: Option<u64>,
}

impl Column {
    /// Returns false if it was due already.
    pub(super) fn make_due(&mut self) -> bool {
        !mem::replace(&mut self.is_due, true)
    }

    pub(super) fn awaited(&self) -> Option<i32> {
        self.ahead.first().copied()
    }

    /// Gives the y of every chunk that it held.
    pub(super) fn let_go(&mut self) -> impl Iterator<Item = i32> {
        self.ahead.drain(..).chain(self.failed.drain(..))
    }

    /// Returns whether it got there. If not, it holds the chunks that it needs next.
    pub(super) fn shade_down_to<G: BaseWorld, M: Mesher>(
        &mut self,
        lowest: ChunkKey,
        lighter: &Lighter,
        loading: &mut Loading<G>,
        requests: &mut Requests<G, M>,
    ) -> bool {
        let [x, floor, z] = lowest.coords();
        let at = |y| ChunkKey::new(0, [x, y, z]);
        let held = Vec::from_iter(self.ahead.iter().chain(&self.failed).copied());
        let known = if self.is_way_known {
            &self.ahead[..]
        } else {
            &[]
        };
        let top = loading.occupancy.base.known_top() >> CHUNK_SIZE.ilog2();
        // Asking the base world whether a chunk is air costs more than finding that it is held.
        let next = |below: i32| match known.iter().find(|&&y| y < below) {
            _ if below <= floor => None,
            Some(&y) => (y >= floor).then_some(y),
            None if (top - DEEPEST_SHADE + 2..=top).contains(&below)
                && loading.holds(at(below - 1)) =>
            {
                Some(below - 1)
            }
            None => next_shading(&loading.occupancy, [x, z], floor..below),
        };
        self.failed.retain(|&y| self.sky.has_passed(y));
        let chunk_at = |key: ChunkKey| {
            let has_failed = loading.has_failed(key);
            self.failed.extend(has_failed.then_some(key.coords()[1]));
            let voxels = loading.voxels(key).or(has_failed.then_some(&Voxels::AIR))?;
            Some(voxels.for_reading().into_plain())
        };
        let shading = Shading {
            lighter,
            next: &next,
            chunk_at,
        };
        let lacking = self.sky.shade_down_to(lowest, shading).err();
        self.ahead = Vec::from_iter(successors(lacking, |&y| next(y)).take(CHUNKS_AHEAD));
        self.is_way_known = true;

        for &y in self.ahead.iter().chain(&self.failed) {
            loading.hold(at(y), Hold::Sky, self.haste, requests);
        }
        for y in held {
            if !self.ahead.contains(&y) && !self.failed.contains(&y) {
                loading.release(at(y), Hold::Sky, requests);
            }
        }
        if lacking.is_none() {
            self.haste = Haste::Normal;
        }
        lacking.is_none()
    }

    /// Once it has been shaded again after edits, the blocks that have gained or lost full sky light.
    pub(super) fn take_change(&mut self, lowest: ChunkKey, open: &SkyHeights) -> Option<BlockBox> {
        let (before, corner) = (self.before_edits.take()?, lowest.origin());
        let now = self.sky.heights().map_or(open, |it| it);
        let is_mixed = self.late_group.is_some();
        if !is_mixed && *before == *now {
            return None;
        }
        let cells = (0..CHUNK_SIZE).flat_map(|z| (0..CHUNK_SIZE).map(move |x| (x, z)));
        let changes = cells.filter_map(|(x, z)| {
            let [old, new] = match is_mixed {
                true => [corner.y, i32::MAX],
                false => [before.get(x, z), now.get(x, z)].map(|y| y.max(corner.y)),
            };
            let at = |y| [corner.x + x as i32, y, corner.z + z as i32].into();
            (old != new).then(|| BlockBox::new(at(old.min(new)), at(old.max(new) - 1)))
        });
        changes.reduce(BlockBox::union)
    }
}
