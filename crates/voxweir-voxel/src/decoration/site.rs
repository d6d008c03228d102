//! What a decorator reads and writes.

use std::fmt;

use super::decorator::grown;
use super::first_pass::ChunkSource;
use super::placement::Placement;
use crate::{BlockBox, BlockId, BlockPos, Chunk, ChunkKey, VoxelPos};

/// One site of a [`Decorator`](crate::Decorator), and the first pass's world around it. All positions
/// are in blocks, at every level of detail.
///
/// Reading shows only the first pass, never what this site or another has placed. It may go any
/// distance, but each chunk that it touches has to be generated.
///
/// Where structures overlap, their blocks are placed in a fixed order: sites by z, then x, then y,
/// and the calls of one site as they were made. [`fill_air`](Self::fill_air) gives way to
/// [`fill`](Self::fill) whichever comes first, so leaves do not cut through a trunk.
///
/// # Coarse levels
///
/// For a coarse chunk the same sites are decorated again, on the first pass's chunks of that level.
/// A structure so stands on the ground that is drawn, which may be a voxel higher or lower, and so
/// in the site above or below: choose its place from x and z alone.
///
/// - A read gives the voxel that holds the block.
/// - A block fills the whole voxel that it falls in, so a thin structure still shows.
/// - Air clears a voxel only if it covers the voxel's middle, and is placed before all other blocks.
///   So hollowing out a house does not remove its walls.
/// - Sites are ordered by their coarse chunk first.
pub struct Site<'a> {
    pub(super) bounds: BlockBox,
    pub(super) level: u8,
    /// The blocks that the decorator may place.
    pub(super) reached: Option<BlockBox>,
    /// The blocks of the region that is being made.
    pub(super) wanted: BlockBox,
    pub(super) first_pass: &'a mut dyn ChunkSource,
    pub(super) placements: &'a mut Vec<Placement>,
}

impl Site<'_> {
    /// The site's cube of 32³ blocks.
    pub fn bounds(&self) -> BlockBox {
        self.bounds
    }

    /// The level of detail that is being made. A decorator may leave small things out of coarse levels.
    pub fn level(&self) -> u8 {
        self.level
    }

    /// The first pass's chunk that holds a block, at the [`level`](Self::level) that is being made.
    pub fn chunk(&mut self, at: BlockPos) -> &Chunk {
        self.first_pass.chunk(ChunkKey::containing(at, self.level))
    }

    /// The first pass's block at a position.
    pub fn get(&mut self, at: BlockPos) -> BlockId {
        let voxel = voxel_of(at, self.level);
        self.chunk(at).get(voxel)
    }

    /// In one column, the highest block within the site's heights that is not air and has air above
    /// it. That may be water, or the floor of a cave.
    pub fn surface(&mut self, x: i32, z: i32) -> Option<(BlockPos, BlockId)> {
        let (level, top) = (self.level, BlockPos::new(x, self.bounds.max().y, z));
        let mut above = self.get(top.offset([0, 1, 0]));
        let chunk = self.chunk(top);
        let depths = if chunk.as_uniform().is_some() {
            1
        } else {
            32 >> level
        };
        (0..depths).find_map(|depth| {
            let at = top.offset([0, -(depth << level), 0]);
            let block = chunk.get(voxel_of(at, level));
            let is_open = std::mem::replace(&mut above, block).is_air();
            (is_open && !block.is_air()).then_some((at, block))
        })
    }

    /// Builds a structure that stays within `radius` blocks of a column along x and z, unless it
    /// cannot reach the region that is being made. The chunks that it would read are then not generated,
    /// which saves much of a pass's cost. `build` may be skipped, so it must have no other effect.
    ///
    /// # Panics
    /// If `build` places a block past the radius.
    pub fn around(&mut self, x: i32, z: i32, radius: u8, build: impl Fn(&mut Site<'_>)) {
        let column = BlockBox::new([x, i32::MIN, z].into(), [x, i32::MAX, z].into());
        let near = grown(column, radius.into(), 0, 0);
        if near.intersection(self.wanted).is_some() {
            build(&mut Site {
                reached: self.reached.and_then(|reached| reached.intersection(near)),
                first_pass: self.first_pass,
                placements: self.placements,
                ..*self
            });
        }
    }

    /// Places one block, over whatever is there.
    ///
    /// # Panics
    /// If it is past the decorator's reach.
    pub fn set(&mut self, at: BlockPos, block: BlockId) {
        self.fill(BlockBox::new(at, at), block);
    }

    /// Fills a box with a block, over whatever is there. Air carves the box out.
    ///
    /// # Panics
    /// If the box extends past the decorator's reach.
    pub fn fill(&mut self, blocks: BlockBox, block: BlockId) {
        self.place(blocks, block, false);
    }

    /// Fills only the air in a box, and leaves the ground and other structures as they are.
    ///
    /// # Panics
    /// If the box extends past the decorator's reach.
    pub fn fill_air(&mut self, blocks: BlockBox, block: BlockId) {
        self.place(blocks, block, true);
    }

    fn place(&mut self, blocks: BlockBox, block: BlockId, only_in_air: bool) {
        assert!(
            self.reached
                .is_some_and(|reached| reached.union(blocks) == reached),
            "a decorator placed blocks from {} to {}, past its reach or radius from the site at {}",
            blocks.min(),
            blocks.max(),
            self.bounds.min(),
        );
        if let Some(blocks) = blocks.intersection(self.wanted) {
            self.placements.push(Placement {
                blocks,
                block,
                only_in_air,
            });
        }
    }
}

impl fmt::Debug for Site<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Site")
            .field("bounds", &self.bounds)
            .field("level", &self.level)
            .finish_non_exhaustive()
    }
}

/// The voxel that holds a block, within its chunk of this level.
fn voxel_of(at: BlockPos, level: u8) -> VoxelPos {
    BlockPos::from(at.to_array().map(|c| c >> level)).in_chunk()
}
