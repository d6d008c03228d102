//! Positions of blocks in the world, and of voxels in a chunk.

use std::fmt;

use crate::{CHUNK_SIZE, CHUNK_VOLUME, Face};

/// Block coordinates run from the negative of this to this, both included.
pub const COORDINATE_LIMIT: i32 = 1 << 30;

/// The lowest corner of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockPos {
    /// East.
    pub x: i32,
    /// Up.
    pub y: i32,
    /// South.
    pub z: i32,
}

impl BlockPos {
    /// The block with these coordinates.
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// The block that holds a point, such as a camera's or a character's. It saturates, far past the
    /// coordinate limit, and takes a coordinate that is not a number as 0.
    pub fn containing(point: [f64; 3]) -> Self {
        point.map(|c| c.floor() as i32).into()
    }

    /// The coordinates as x, y, z.
    pub const fn to_array(self) -> [i32; 3] {
        [self.x, self.y, self.z]
    }

    /// Whether every coordinate is within [`COORDINATE_LIMIT`].
    pub fn is_within_limit(self) -> bool {
        BlockBox::LIMIT.contains(self)
    }

    /// The block that is `delta` blocks away. It saturates, far past the coordinate limit.
    #[inline]
    #[must_use]
    pub const fn offset(self, [x, y, z]: [i32; 3]) -> Self {
        Self::new(
            self.x.saturating_add(x),
            self.y.saturating_add(y),
            self.z.saturating_add(z),
        )
    }

    /// The block across a face, which is where to build on the face that a ray hit.
    #[inline]
    #[must_use]
    pub const fn neighbour(self, face: Face) -> Self {
        self.offset(face.normal())
    }

    /// Where this block lies in its full-detail chunk.
    #[inline]
    pub const fn in_chunk(self) -> VoxelPos {
        let mask = CHUNK_SIZE as i32 - 1;
        VoxelPos::new(
            (self.x & mask) as usize,
            (self.y & mask) as usize,
            (self.z & mask) as usize,
        )
    }
}

impl From<[i32; 3]> for BlockPos {
    fn from([x, y, z]: [i32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<BlockPos> for [i32; 3] {
    fn from(position: BlockPos) -> Self {
        position.to_array()
    }
}

impl fmt::Display for BlockPos {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "({}, {}, {})", self.x, self.y, self.z)
    }
}

/// A box of blocks. Both corners are included, so it is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockBox {
    min: BlockPos,
    max: BlockPos,
}

impl BlockBox {
    /// Every block within [`COORDINATE_LIMIT`].
    pub const LIMIT: Self = Self {
        min: BlockPos::new(-COORDINATE_LIMIT, -COORDINATE_LIMIT, -COORDINATE_LIMIT),
        max: BlockPos::new(COORDINATE_LIMIT, COORDINATE_LIMIT, COORDINATE_LIMIT),
    };

    /// The box between two opposite corners, given in either order.
    pub fn new(a: BlockPos, b: BlockPos) -> Self {
        Self {
            min: combine(a, b, i32::min),
            max: combine(a, b, i32::max),
        }
    }

    /// The lowest block.
    pub const fn min(self) -> BlockPos {
        self.min
    }

    /// The highest block.
    pub const fn max(self) -> BlockPos {
        self.max
    }

    /// The number of blocks along each axis.
    pub fn size(self) -> [u64; 3] {
        let (min, max) = (self.min.to_array(), self.max.to_array());
        std::array::from_fn(|axis| u64::from(max[axis].abs_diff(min[axis])) + 1)
    }

    /// Whether the block is inside.
    pub fn contains(self, block: BlockPos) -> bool {
        combine(self.min, block, i32::max) == block && combine(self.max, block, i32::min) == block
    }

    /// Every block in it. As in a chunk, x runs fastest, then z, then y.
    pub fn positions(self) -> impl Iterator<Item = BlockPos> {
        let Self { min, max } = self;
        let rows = (min.y..=max.y).flat_map(move |y| (min.z..=max.z).map(move |z| (y, z)));
        rows.flat_map(move |(y, z)| (min.x..=max.x).map(move |x| BlockPos::new(x, y, z)))
    }

    /// The blocks that are in both boxes, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let min = combine(self.min, other.min, i32::max);
        let max = combine(self.max, other.max, i32::min);
        (min.x <= max.x && min.y <= max.y && min.z <= max.z).then_some(Self { min, max })
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: combine(self.min, other.min, i32::min),
            max: combine(self.max, other.max, i32::max),
        }
    }
}

fn combine(a: BlockPos, b: BlockPos, pick: fn(i32, i32) -> i32) -> BlockPos {
    BlockPos::new(pick(a.x, b.x), pick(a.y, b.y), pick(a.z, b.z))
}

/// A voxel's place in its chunk. In index order x runs fastest, then z, then y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VoxelPos(u16);

impl VoxelPos {
    /// The voxel with these coordinates.
    ///
    /// # Panics
    /// If a coordinate is [`CHUNK_SIZE`] or more.
    #[inline]
    pub const fn new(x: usize, y: usize, z: usize) -> Self {
        assert!(
            x | y | z < CHUNK_SIZE,
            "a voxel's coordinates run from 0 to 31"
        );
        Self((x + CHUNK_SIZE * (z + CHUNK_SIZE * y)) as u16)
    }

    /// The voxel with this [`index`](Self::index).
    ///
    /// # Panics
    /// If it is [`CHUNK_VOLUME`] or more.
    #[inline]
    pub const fn from_index(index: usize) -> Self {
        assert!(index < CHUNK_VOLUME, "a chunk has 32,768 voxels");
        Self(index as u16)
    }

    /// Every voxel of a chunk, in index order.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        (0..CHUNK_VOLUME as u16).map(Self)
    }

    /// `x + 32 * z + 1024 * y`.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize % CHUNK_VOLUME
    }

    /// The coordinates as x, y, z.
    #[inline]
    pub const fn to_array(self) -> [usize; 3] {
        let index = self.index();
        [
            index % CHUNK_SIZE,
            index / (CHUNK_SIZE * CHUNK_SIZE),
            index / CHUNK_SIZE % CHUNK_SIZE,
        ]
    }
}
