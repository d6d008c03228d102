//! How far down full sky light falls.

use std::fmt;

use voxweir_voxel::{CHUNK_SIZE, ChunkKey};

pub(crate) type HeightRows = [[i32; CHUNK_SIZE]; CHUNK_SIZE];

/// For each column of blocks in a column of chunks, the y of the lowest block that has full sky light.
///
/// Start from [`open`](Self::open), and give [`Lighter::shade`](crate::Lighter::shade) the column's
/// chunks in any order. A chunk's light needs only those from the chunk beneath it upward. Going from
/// the top down, stop once the rest [cannot matter](Self::can_be_raised_by).
#[derive(Clone, PartialEq, Eq)]
pub struct SkyHeights {
    /// Indexed by z, then x.
    pub(crate) rows: Box<HeightRows>,
    pub(crate) lowest: i32,
    pub(crate) highest: i32,
}

impl SkyHeights {
    /// The heights of a column that nothing shades, which are all `i32::MIN`.
    pub fn open() -> Self {
        Self {
            rows: Box::new([[i32::MIN; CHUNK_SIZE]; CHUNK_SIZE]),
            lowest: i32::MIN,
            highest: i32::MIN,
        }
    }

    /// The height at a place within the chunks.
    ///
    /// # Panics
    /// If a coordinate is [`CHUNK_SIZE`] or more.
    #[inline]
    pub fn get(&self, x: usize, z: usize) -> i32 {
        self.rows[z][x]
    }

    /// The least of the heights.
    pub fn lowest(&self) -> i32 {
        self.lowest
    }

    /// The greatest of the heights.
    pub fn highest(&self) -> i32 {
        self.highest
    }

    /// Whether full sky light still falls into this chunk of the column. If not, neither the chunk nor
    /// any beneath it can change the heights.
    pub fn can_be_raised_by(&self, key: ChunkKey) -> bool {
        self.lowest <= key.bounds().max().y
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        size_of::<HeightRows>()
    }
}

impl Default for SkyHeights {
    fn default() -> Self {
        Self::open()
    }
}

impl fmt::Debug for SkyHeights {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "SkyHeights({}..={})", self.lowest, self.highest)
    }
}
