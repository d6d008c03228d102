//! A generator and its second pass, as one generator.

use super::decorator::grown;
use super::sites::aligned;
use super::{DecoratedRegion, Decorator, Reach};
use crate::{BlockBox, BlockPos, Chunk, ChunkKey, Extent, Generator};

/// Above this level, one chunk has more than 4,096 sites to decorate.
const COARSEST_LEVEL: u8 = 4;
const WIDEST_REGION: u8 = 64;

/// A [`Generator`] with a [`Decorator`]'s structures on it. A chunk is the same in any order, on any
/// thread and at any size of region.
///
/// Structures show at full detail and at the next two levels, as [`Site`](crate::Site) describes.
/// Coarser levels are the first pass's own. The chunks within reach of a site are no longer air or
/// buried, and the extent grows by the reach.
///
/// # Cost
///
/// A region is 4 by 4 columns of 32 chunks. It decorates its own sites and those within reach, and
/// makes each chunk of the first pass that they read once. With a reach of up to 32 blocks, the first
/// pass so runs 2¼ times if every site reads its own column, and 4 times if each reads the columns
/// beside it too. [`Site::around`](crate::Site::around) spares most of those reads.
///
/// A `Decorated` can be the first pass of another, which then sees its structures, but each outer
/// region makes up to nine inner ones. Where that is not needed, call both from one decorator.
///
/// The `orchards` example of `voxweir-terrain` plants trees and builds huts, and times the pass.
#[derive(Clone, Debug)]
pub struct Decorated<G, D> {
    pub(super) first_pass: G,
    pub(super) decorator: D,
    pub(super) reach: Reach,
    pub(super) forced_sites: Extent,
    pub(super) last_level: u8,
    /// In chunks, along each axis.
    region_size: [i32; 3],
}

impl<G: Generator, D: Decorator> Decorated<G, D> {
    /// The world of `first_pass`, with the structures of `decorator`.
    pub fn new(first_pass: G, decorator: D) -> Self {
        Self {
            reach: decorator.reach(),
            forced_sites: decorator.forced_sites(),
            first_pass,
            decorator,
            last_level: 2,
            region_size: [4, 32, 4],
        }
    }

    /// Sets the coarsest level that shows structures. A chunk has eight times the sites at each level.
    ///
    /// # Panics
    /// If `level` is above 4.
    #[must_use]
    pub fn with_last_level(self, level: u8) -> Self {
        assert!(
            level <= COARSEST_LEVEL,
            "structures show up to level {COARSEST_LEVEL} at most, not {level}"
        );
        Self {
            last_level: level,
            ..self
        }
    }

    /// Sets a region's width and height, in chunks. A larger region repeats less of the first pass,
    /// but its first chunk takes longer. The regions around y = 0 are centred on it. Choose a low
    /// height if the first pass calls nothing air or buried, since every site is then decorated.
    ///
    /// # Panics
    /// Unless both are from 1 to 64.
    #[must_use]
    pub fn with_region_size(self, width: u8, height: u8) -> Self {
        let allowed = 1..=WIDEST_REGION;
        assert!(
            allowed.contains(&width) && allowed.contains(&height),
            "a region's width and height are from 1 to {WIDEST_REGION} chunks, not {width} and {height}"
        );
        Self {
            region_size: [width, height, width].map(i32::from),
            ..self
        }
    }

    /// The generator that is decorated.
    pub fn first_pass(&self) -> &G {
        &self.first_pass
    }

    /// The second pass.
    pub fn decorator(&self) -> &D {
        &self.decorator
    }

    /// How many chunks a region has before the one that names it, along each axis.
    fn lead(&self) -> [i32; 3] {
        [0, self.region_size[1] / 2, 0]
    }

    pub(super) fn blocks_of_region(&self, name: ChunkKey) -> BlockBox {
        let corner = |steps: [i32; 3]| {
            let along =
                |axis: usize| name.coords()[axis].saturating_add(steps[axis] - self.lead()[axis]);
            ChunkKey::new(name.level(), [0, 1, 2].map(along)).bounds()
        };
        corner([0; 3]).union(corner(self.region_size.map(|size| size - 1)))
    }
}

impl<G: Generator, D: Decorator> Generator for Decorated<G, D> {
    type Region = DecoratedRegion<G::Region>;

    fn extent(&self) -> Extent {
        let sites = match (self.first_pass.extent(), self.forced_sites) {
            (Extent::Unbounded, _) | (_, Extent::Unbounded) => return Extent::Unbounded,
            (Extent::Empty, Extent::Empty) => return Extent::Empty,
            (Extent::Bounded(a), Extent::Bounded(b)) => a.union(b),
            (Extent::Bounded(only), Extent::Empty) | (Extent::Empty, Extent::Bounded(only)) => only,
        };
        Extent::Bounded(self.reach.outward(aligned(sites)))
    }

    fn top(&self) -> i32 {
        let highest = self.first_pass.top().max(self.forced_sites.top());
        let block = BlockPos::new(0, highest.saturating_sub(1), 0);
        let reached = self.reach.outward(aligned(BlockBox::new(block, block)));
        Extent::Bounded(reached).top()
    }

    fn is_air(&self, key: ChunkKey) -> bool {
        self.first_pass.is_air(key)
            && (!self.extent().overlaps(key.bounds())
                || self.is_untouched(key.bounds(), key.level()))
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        let voxel = key.voxel_width();
        self.first_pass.is_buried(key)
            && self.is_untouched(grown(key.bounds(), voxel, voxel, voxel), key.level())
    }

    fn region_of(&self, key: ChunkKey) -> ChunkKey {
        if key.level() > self.last_level {
            return self.first_pass.region_of(key);
        }
        let along = |axis: usize| {
            let centred = key.coords()[axis].saturating_add(self.lead()[axis]);
            centred.saturating_sub(centred.rem_euclid(self.region_size[axis]))
        };
        ChunkKey::new(key.level(), [0, 1, 2].map(along))
    }

    fn generate_region(&self, region: ChunkKey) -> Self::Region {
        if region.level() > self.last_level {
            DecoratedRegion::plain(&self.first_pass, region)
        } else {
            DecoratedRegion::decorate(self, region)
        }
    }

    fn region_bytes(&self, region: &Self::Region) -> usize {
        region.bytes(&self.first_pass)
    }

    fn generate(&self, key: ChunkKey, region: &Self::Region) -> Chunk {
        region.chunk(&self.first_pass, key)
    }
}
