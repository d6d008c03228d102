//! Which chunk, at which level of detail.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{BlockBox, BlockPos, CHUNK_SIZE, Face, VoxelPos};

/// The coarsest level of detail. Its chunks are 2^20 blocks wide.
pub const MAX_LEVEL: u8 = 15;

/// Names a chunk. At level L a voxel is 2^L blocks wide, so the keys form an octree in which
/// each key has eight children one level below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChunkKey {
    level: u8,
    coords: [i32; 3],
}

impl ChunkKey {
    /// The chunk at `coords`, counted in chunks of its own level.
    ///
    /// # Panics
    /// If `level` is above [`MAX_LEVEL`].
    #[inline]
    pub const fn new(level: u8, coords: [i32; 3]) -> Self {
        assert!(level <= MAX_LEVEL, "the level of detail is above MAX_LEVEL");
        Self { level, coords }
    }

    /// The chunk of this level that holds the block.
    ///
    /// # Panics
    /// If `level` is above [`MAX_LEVEL`].
    #[inline]
    pub fn containing(block: BlockPos, level: u8) -> Self {
        let key = Self::new(level, block.to_array());
        Self {
            level,
            coords: key.coords.map(|c| c >> key.width().ilog2()),
        }
    }

    /// The chunks of this level that hold any block of the box.
    ///
    /// # Panics
    /// If `level` is above [`MAX_LEVEL`].
    pub fn covering(blocks: BlockBox, level: u8) -> impl Iterator<Item = Self> {
        let [x0, y0, z0] = Self::containing(blocks.min(), level).coords;
        let [x1, y1, z1] = Self::containing(blocks.max(), level).coords;
        (z0..=z1).flat_map(move |z| {
            (x0..=x1).flat_map(move |x| {
                (y0..=y1).map(move |y| Self {
                    level,
                    coords: [x, y, z],
                })
            })
        })
    }

    /// The level of detail: 0 is full detail.
    #[inline]
    pub const fn level(self) -> u8 {
        self.level
    }

    /// The position, counted in chunks of this level.
    #[inline]
    pub const fn coords(self) -> [i32; 3] {
        self.coords
    }

    /// The width of one voxel, in blocks.
    #[inline]
    pub const fn voxel_width(self) -> i32 {
        1 << self.level
    }

    /// The width of the chunk, in blocks.
    #[inline]
    pub const fn width(self) -> i32 {
        (CHUNK_SIZE as i32) << self.level
    }

    /// The lowest block. It saturates for a key that is far past the coordinate limit.
    #[inline]
    pub fn origin(self) -> BlockPos {
        self.coords.map(|c| c.saturating_mul(self.width())).into()
    }

    /// The blocks that the chunk covers.
    pub fn bounds(self) -> BlockBox {
        let origin = self.origin();
        BlockBox::new(
            origin,
            origin
                .to_array()
                .map(|c| c.saturating_add(self.width() - 1))
                .into(),
        )
    }

    /// The lowest block of one of the chunk's voxels.
    #[inline]
    pub fn block_at(self, voxel: VoxelPos) -> BlockPos {
        let (origin, voxel) = (self.origin().to_array(), voxel.to_array());
        std::array::from_fn(|axis| origin[axis].saturating_add((voxel[axis] as i32) << self.level))
            .into()
    }

    /// The chunk of the same level that is `delta` chunks away.
    #[inline]
    #[must_use]
    pub fn offset(self, delta: [i32; 3]) -> Self {
        let coords = std::array::from_fn(|axis| self.coords[axis].wrapping_add(delta[axis]));
        Self { coords, ..self }
    }

    /// The chunk of the same level across a face.
    #[inline]
    #[must_use]
    pub fn neighbour(self, face: Face) -> Self {
        self.offset(face.normal())
    }

    /// The chunk one level coarser that covers this one, below [`MAX_LEVEL`].
    #[inline]
    pub fn parent(self) -> Option<Self> {
        (self.level < MAX_LEVEL).then(|| Self {
            level: self.level + 1,
            coords: self.coords.map(|c| c >> 1),
        })
    }

    /// Every coarser chunk that covers this one, finest first.
    #[inline]
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |key| key.parent())
    }

    /// The eight chunks one level finer, above level 0. Child `i` is in [`octant`](Self::octant) `i`.
    #[inline]
    pub fn children(self) -> Option<[Self; 8]> {
        let first = Self {
            level: self.level.checked_sub(1)?,
            coords: self.coords.map(|c| c << 1),
        };
        Some(std::array::from_fn(|i| {
            first.offset([0, 1, 2].map(|axis| (i >> axis) as i32 & 1))
        }))
    }

    /// Which child of its parent this is: bits 0, 1 and 2 are set for the high x, y and z halves.
    #[inline]
    pub const fn octant(self) -> usize {
        let [x, y, z] = self.coords;
        (x & 1 | (y & 1) << 1 | (z & 1) << 2) as usize
    }

    /// The square of the distance, in blocks, from a point to the chunk's nearest point.
    #[inline]
    pub fn distance_squared(self, point: [f64; 3]) -> f64 {
        let width = f64::from(self.width());
        let gap = |axis: usize| {
            let low = f64::from(self.coords[axis]) * width;
            (low - point[axis]).max(point[axis] - low - width).max(0.0)
        };
        gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2)
    }
}

impl Hash for ChunkKey {
    /// Keys are hashed on every hot path, and one write is several times quicker than five.
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [x, y, z] = self.coords.map(|c| u128::from(c as u32));
        state.write_u128(x | y << 32 | z << 64 | u128::from(self.level) << 96);
    }
}

impl fmt::Display for ChunkKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.coords;
        write!(formatter, "chunk ({x}, {y}, {z}) of level {}", self.level)
    }
}
