//! Where unedited chunks come from.

use crate::{BlockBox, Chunk, ChunkKey};

/// Where a generator's blocks are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Nowhere: the world is all air.
    Empty,
    /// Inside this box. Everything outside is air.
    Bounded(BlockBox),
    /// Anywhere.
    Unbounded,
}

impl Extent {
    /// The y of the first block above it, which is the default of [`Generator::top`]. With no bounds it is
    /// taken to be 1,024.
    pub fn top(self) -> i32 {
        match self {
            Self::Empty => i32::MIN,
            Self::Bounded(blocks) => blocks.max().y.saturating_add(1),
            Self::Unbounded => 1024,
        }
    }

    /// Whether any block of a box is inside.
    pub(crate) fn overlaps(self, blocks: BlockBox) -> bool {
        match self {
            Self::Empty => false,
            Self::Bounded(own) => own.intersection(blocks).is_some(),
            Self::Unbounded => true,
        }
    }
}

/// Makes the chunks of a world, at any level of detail, on any thread.
///
/// Every method must be a pure function of its arguments, so that a world is the same at any
/// thread count and in any order.
///
/// A voxel of a coarse chunk stands for a cube of blocks, [`ChunkKey::voxel_width`] wide, whose
/// lowest is [`ChunkKey::block_at`]. The block in the middle of that cube will do. Levels need not
/// agree, but the closer they are, the less a change of level shows.
///
/// For structures that cross the borders of chunks, add a [`Decorator`](crate::Decorator).
///
/// [`is_air`](Self::is_air) and [`is_buried`](Self::is_buried) are optional, and worth writing:
/// without them, a world generates all the sky and all the rock within its viewers' distances.
///
/// ```
/// use voxweir_voxel::{BlockId, Chunk, ChunkKey, Generator, VoxelPos};
///
/// /// Stone below y = 10.
/// struct Plain {
///     stone: BlockId,
/// }
///
/// impl Generator for Plain {
///     type Region = ();
///
///     fn is_air(&self, key: ChunkKey) -> bool {
///         key.origin().y >= 10
///     }
///
///     fn is_buried(&self, key: ChunkKey) -> bool {
///         key.bounds().max().y < -1
///     }
///
///     fn generate_region(&self, _: ChunkKey) {}
///
///     fn generate(&self, key: ChunkKey, (): &()) -> Chunk {
///         Chunk::from_fn(|voxel| {
///             let middle = key.block_at(voxel).y + key.voxel_width() / 2;
///             if middle < 10 { self.stone } else { BlockId::AIR }
///         })
///     }
/// }
///
/// let stone = BlockId::new(1);
/// let coarse = Plain { stone }.generate(ChunkKey::new(1, [0, 0, 0]), &());
/// assert_eq!(coarse.get(VoxelPos::new(0, 4, 0)), stone);
/// assert_eq!(coarse.get(VoxelPos::new(0, 5, 0)), BlockId::AIR);
/// ```
pub trait Generator: Send + Sync + 'static {
    /// What a group of chunks shares and is worth computing once, such as a height field.
    type Region: Send + Sync + 'static;

    /// Where the blocks are.
    fn extent(&self) -> Extent {
        Extent::Unbounded
    }

    /// A y from which on there is only air, so that sky light can start there. By default it is just above
    /// a bounded [extent](Self::extent), and otherwise 1,024. Edited blocks cast shade from any height.
    ///
    /// To light the ground, a world loads the chunks beneath this that are not [known to be
    /// air](Self::is_air). Chunks above it are drawn, but cast no shade unless they are edited.
    fn top(&self) -> i32 {
        self.extent().top()
    }

    /// Whether this chunk, and every finer chunk inside it, is certainly all air. Such chunks are
    /// never loaded. This is asked often and must be quick; `false` is always a safe answer.
    fn is_air(&self, key: ChunkKey) -> bool {
        !self.extent().overlaps(key.bounds())
    }

    /// Whether this chunk, and every finer chunk inside it, certainly has no face to see: all its
    /// voxels are opaque cubes, and so are those that touch it. A world draws such a chunk, and loads it
    /// for a view, only when it is beside an edit or a viewer. This is asked often and must be quick;
    /// `false` is always a safe answer.
    fn is_buried(&self, key: ChunkKey) -> bool {
        let _ = key;
        false
    }

    /// The key that names this chunk's region. By default a region is a column of chunks of one
    /// level, named by its chunk at y = 0.
    fn region_of(&self, key: ChunkKey) -> ChunkKey {
        let [x, _, z] = key.coords();
        ChunkKey::new(key.level(), [x, 0, z])
    }

    /// Computes the region that [`region_of`](Self::region_of) named.
    fn generate_region(&self, region: ChunkKey) -> Self::Region;

    /// The memory that a region takes, for a world's statistics. The default leaves out its heap.
    fn region_bytes(&self, region: &Self::Region) -> usize {
        size_of_val(region)
    }

    /// Makes one chunk, given its region.
    fn generate(&self, key: ChunkKey, region: &Self::Region) -> Chunk;
}

/// A world of nothing but air.
#[derive(Clone, Copy, Debug, Default)]
pub struct EmptyGenerator;

impl Generator for EmptyGenerator {
    type Region = ();

    fn extent(&self) -> Extent {
        Extent::Empty
    }

    fn generate_region(&self, _: ChunkKey) {}

    fn generate(&self, _: ChunkKey, (): &()) -> Chunk {
        Chunk::AIR
    }
}
