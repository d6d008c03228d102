//! A set of one chunk's voxels.

use std::fmt;

use crate::chunk::ROWS;
use crate::{CHUNK_SIZE, VoxelPos};

/// A set of one chunk's voxels, as a bit for each. It holds 4 KiB on the heap.
#[derive(Clone, PartialEq, Eq)]
pub struct VoxelSet(Box<[u32; ROWS]>);

impl VoxelSet {
    /// No voxels.
    pub fn new() -> Self {
        Self(Box::new([0; ROWS]))
    }

    /// The box from one corner to the other, with both. It is empty if `low` is past `high` on any axis.
    pub fn of_box(low: VoxelPos, high: VoxelPos) -> Self {
        let (mut set, low, high) = (Self::new(), low.to_array(), high.to_array());
        let along_x = u32::MAX << low[0] & u32::MAX >> (CHUNK_SIZE - 1 - high[0]);
        let along_z = |z| u32::from((low[2]..=high[2]).contains(&z));
        let layer: [u32; CHUNK_SIZE] = std::array::from_fn(|z| along_x * along_z(z));
        if let Some(layers) = set.0.as_chunks_mut().0.get_mut(low[1]..=high[1]) {
            layers.fill(layer);
        }
        set
    }

    /// Adds a voxel.
    #[inline]
    pub fn insert(&mut self, voxel: VoxelPos) {
        self.0[voxel.index() / CHUNK_SIZE] |= 1 << (voxel.index() % CHUNK_SIZE);
    }

    /// Whether it holds a voxel.
    #[inline]
    pub fn contains(&self, voxel: VoxelPos) -> bool {
        self.0[voxel.index() / CHUNK_SIZE] >> (voxel.index() % CHUNK_SIZE) & 1 == 1
    }

    /// How many voxels it holds. It counts them.
    pub fn len(&self) -> usize {
        self.0.iter().map(|row| row.count_ones()).sum::<u32>() as usize
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        *self.0 == [0; ROWS]
    }

    /// The voxels, in index order.
    pub fn iter(&self) -> impl Iterator<Item = VoxelPos> {
        self.0.iter().enumerate().flat_map(|(number, &row)| {
            set_bits(row).map(move |x| VoxelPos::from_index(CHUNK_SIZE * number + x))
        })
    }

    /// The rows along x. Voxel (x, y, z) is bit x of row 32y + z.
    pub fn rows(&self) -> &[u32; ROWS] {
        &self.0
    }

    /// The [`rows`](Self::rows), to change.
    pub fn rows_mut(&mut self) -> &mut [u32; ROWS] {
        &mut self.0
    }
}

impl Default for VoxelSet {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for VoxelSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "VoxelSet({} voxels)", self.len())
    }
}

/// The places of the bits that are set, lowest first.
#[inline]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize % 32);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
