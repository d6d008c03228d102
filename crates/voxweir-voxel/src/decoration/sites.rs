//! Which sites build, and so which parts of the world stay as the first pass made them.

use super::first_pass::{ChunkSource, FirstPass};
use super::placement::Placement;
use super::{Decorated, Decorator, Site};
use crate::{BlockBox, ChunkKey, Generator};

/// How many levels finer than a chunk the first pass is asked about the ground around it.
const LEVELS_SEARCHED: u8 = 2;

impl<G: Generator, D: Decorator> Decorated<G, D> {
    /// All that is placed in a box at one level, in order.
    pub(super) fn placements_in(
        &self,
        wanted: BlockBox,
        level: u8,
        first_pass: &mut FirstPass<'_, G>,
    ) -> Vec<Placement> {
        let (near, extent) = (self.reach.inward(wanted), self.first_pass.extent());
        let mut placements = Vec::new();
        for key in ChunkKey::covering(near, level) {
            let is_left_out = self.is_left_out(key);
            let sites = (key.bounds().intersection(near))
                .filter(|&sites| !is_left_out || self.forced_sites.overlaps(aligned(sites)));
            let mut can_build = None;
            for site in sites.into_iter().flat_map(|it| ChunkKey::covering(it, 0)) {
                let bounds = site.bounds();
                let is_forced = self.forced_sites.overlaps(bounds);
                if !is_forced && (is_left_out || !extent.overlaps(bounds)) {
                    continue;
                }
                let earlier = placements.len();
                self.decorator.decorate(&mut Site {
                    bounds,
                    level,
                    reached: Some(self.reach.outward(bounds)),
                    wanted,
                    first_pass,
                    placements: &mut placements,
                });
                // This is asked last, so that a site with no structure generates no chunk.
                if placements.len() > earlier
                    && !is_forced
                    && !*can_build.get_or_insert_with(|| self.can_build_in(key, first_pass))
                {
                    placements.truncate(earlier);
                }
            }
        }
        placements
    }

    /// Whether the first pass calls a chunk air or buried, so that only forced sites build in it.
    pub(super) fn is_left_out(&self, key: ChunkKey) -> bool {
        self.first_pass.is_buried(key) || self.first_pass.is_air(key)
    }

    /// A generator may call a chunk air or buried, and not say so of a finer one inside it. The
    /// coarser answer must hold all the same, since [`is_untouched`](Self::is_untouched) relies on it.
    fn can_build_in(&self, key: ChunkKey, first_pass: &mut FirstPass<'_, G>) -> bool {
        !key.ancestors().any(|key| self.first_pass.is_buried(key))
            && first_pass.chunk(key).non_air().next().is_some()
    }

    /// Whether it is certain that nothing is placed in a box, at this level or any finer one.
    pub(super) fn is_untouched(&self, blocks: BlockBox, level: u8) -> bool {
        let near = aligned(self.reach.inward(blocks));
        // A site builds on chunks as coarse as the last level, so finer ones prove nothing.
        let finest = level.saturating_sub(LEVELS_SEARCHED).max(self.last_level);
        !self.forced_sites.overlaps(near)
            && ChunkKey::covering(near, level).all(|key| self.has_no_site(key, near, finest))
    }

    fn has_no_site(&self, key: ChunkKey, within: BlockBox, finest: u8) -> bool {
        let children = || key.children().filter(|_| key.level() > finest);
        key.bounds().intersection(within).is_none()
            || self.is_left_out(key)
            || children().is_some_and(|children| {
                (children.iter()).all(|&child| self.has_no_site(child, within, finest))
            })
    }
}

/// The blocks of all the sites that overlap a box.
pub(super) fn aligned(blocks: BlockBox) -> BlockBox {
    let [low, high] = [blocks.min(), blocks.max()].map(|at| ChunkKey::containing(at, 0).bounds());
    low.union(high)
}
