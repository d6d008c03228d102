//! What models and fluids add to the faces that bit arithmetic finds, and take from them.

use voxweir_voxel::{Block, BlockId, BlockRegistry, CHUNK_SIZE, Face, FaceSet, Opacity, VoxelPos};

use super::bit_volume::{BitVolume, coordinates, side_of};
use super::cells::Cells;
use super::flooded::Holders;
use super::forms::Forms;
use super::masks::Masks;
use super::source::Source;
use crate::{Layer, ShapeQuad};

/// The lists keep their memory from one chunk to the next, and are empty for a chunk of cubes.
#[derive(Default)]
pub(super) struct Details {
    /// For each facing, the voxels whose face is hidden although no cube hides it.
    hidden: [Vec<VoxelPos>; 6],
    /// The voxels of fluid whose surface shows although an opaque cube lies above.
    roofed: Vec<VoxelPos>,
    /// The models that hide a whole face of a cube, if one touches them. From inside one, an eye sees into the cube.
    pub(super) bulky_models: Vec<VoxelPos>,
    /// For each [`Layer`].
    pub(super) shape_quads: [Vec<ShapeQuad>; 2],
}

impl Details {
    pub(super) fn clear(&mut self) {
        self.hidden.iter_mut().for_each(Vec::clear);
        self.roofed.clear();
        self.bulky_models.clear();
        self.shape_quads.iter_mut().for_each(Vec::clear);
    }

    pub(super) fn hide(&mut self, voxel: VoxelPos, face: Face) {
        self.hidden[face.index()].push(voxel);
    }

    pub(super) fn show_surface(&mut self, voxel: VoxelPos) {
        self.roofed.push(voxel);
    }

    pub(super) fn add(&mut self, block: &Block, quad: ShapeQuad) {
        let layer = match block.opacity() {
            Opacity::Translucent => Layer::Translucent,
            _ => Layer::Opaque,
        };
        self.shape_quads[layer as usize].push(quad);
    }

    /// Whether a line of sight that comes from inside a solid may cross this side with no face to stop it.
    pub(super) fn has_gap_in(&self, side: Face, opaque: &BitVolume) -> bool {
        let is_on_side = |voxel: &&VoxelPos| voxel.to_array()[side.axis()] == side_of(side);
        let is_opaque = |voxel: &VoxelPos| {
            opaque.rows()[voxel.index() / CHUNK_SIZE] >> (voxel.index() % CHUNK_SIZE) & 1 == 1
        };
        self.bulky_models.iter().any(|voxel| is_on_side(&voxel))
            || self.hidden[side.index()]
                .iter()
                .filter(is_on_side)
                .any(is_opaque)
    }

    /// Corrects a mask of the voxels whose face on this side is hidden.
    #[inline]
    pub(super) fn correct(&self, face: Face, hidden: &mut BitVolume) {
        let rows = hidden.rows_mut();
        for voxel in &self.hidden[face.index()] {
            rows[voxel.index() / CHUNK_SIZE] |= 1 << (voxel.index() % CHUNK_SIZE);
        }
        for voxel in self.roofed.iter().filter(|_| face == Face::PosY) {
            rows[voxel.index() / CHUNK_SIZE] &= !(1 << (voxel.index() % CHUNK_SIZE));
        }
    }
}

/// A full-detail chunk that has been read, for the steps that look at voxels one by one.
pub(super) struct Survey<'a, V> {
    pub(super) source: &'a V,
    pub(super) cells: &'a Cells,
    pub(super) masks: &'a Masks,
    pub(super) blocks: &'a BlockRegistry,
    pub(super) holders: Holders<'a>,
    pub(super) forms: Forms<'a>,
    pub(super) seams: FaceSet,
    pub(super) ambient_occlusion: bool,
}

impl<'a, V: Source> Survey<'a, V> {
    /// The block of a voxel whose coordinates are each from −1 to 32.
    #[inline]
    pub(super) fn id(&self, at: [i32; 3]) -> BlockId {
        match inside(at) {
            Some(voxel) => self.cells.block(voxel.index()),
            None => self.source.block(at),
        }
    }

    /// `None` for a block that is not registered, which counts as an opaque cube.
    #[inline]
    pub(super) fn block(&self, at: [i32; 3]) -> Option<&'a Block> {
        self.blocks.get(self.id(at))
    }
}

/// The voxel at these coordinates, if it is in the chunk.
#[inline]
pub(super) fn inside([x, y, z]: [i32; 3]) -> Option<VoxelPos> {
    (((x | y | z) as usize) < CHUNK_SIZE).then(|| VoxelPos::new(x as usize, y as usize, z as usize))
}

#[inline]
pub(super) fn beside(at: [i32; 3], side: Face) -> [i32; 3] {
    let step = side.normal();
    [at[0] + step[0], at[1] + step[1], at[2] + step[2]]
}

#[inline]
pub(super) fn signed(voxel: VoxelPos) -> [i32; 3] {
    voxel.to_array().map(|c| c as i32)
}

/// The positions of a word's set bits, lowest first.
#[inline]
pub(super) fn ones(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// The voxels whose bits are set in a row.
#[inline]
pub(super) fn voxels_in(row: usize, bits: u32) -> impl Iterator<Item = VoxelPos> {
    let [_, y, z] = coordinates(row * CHUNK_SIZE);
    ones(bits).map(move |x| VoxelPos::new(x, y, z))
}
