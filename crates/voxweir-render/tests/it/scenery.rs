//! Blocks and meshes for the tests.

use voxweir_mesh::{GreedyMesher, Mesher, Neighbourhood, Quad, QuadMesh};
use voxweir_voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey, Face, VoxelPos};

pub(crate) const RED: BlockId = BlockId::new(1);
pub(crate) const GREEN: BlockId = BlockId::new(2);
pub(crate) const RED_GLASS: BlockId = BlockId::new(7);
pub(crate) const GREEN_GLASS: BlockId = BlockId::new(8);

/// Bits 0, 1 and 2 of an opaque block's number say whether it has red, green and blue. Light only
/// scales a channel, so a pixel names its block.
pub(crate) fn blocks() -> BlockRegistry {
    let mut blocks = BlockRegistry::new();
    let opaque =
        (1..7).map(|number| Block::of_colour([0, 1, 2].map(|bit| (number >> bit & 1) * 200)));
    let glass = [
        Block::translucent("red glass", [200, 0, 0, 128]),
        Block::translucent("green glass", [0, 200, 0, 128]),
    ];
    for block in opaque.chain(glass) {
        blocks.register(block).unwrap();
    }
    blocks
}

pub(crate) fn block_shown_by(pixel: [u8; 4]) -> BlockId {
    BlockId::new((0..3).map(|bit| u16::from(pixel[bit] > 0) << bit).sum())
}

pub(crate) fn scramble(numbers: impl IntoIterator<Item = i32>) -> u32 {
    numbers.into_iter().fold(1, |hash: u32, number| {
        let mixed = (hash ^ number as u32).wrapping_mul(0x9e37_79b1);
        (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca77) >> 3
    })
}

/// Floating boxes of many sizes and colours, which differ from chunk to chunk.
pub(crate) fn rubble(key: ChunkKey) -> Chunk {
    let seed = scramble(key.coords()) as i32;
    Chunk::from_fn(|voxel| {
        let [x, y, z] = voxel.to_array().map(|c| c as i32);
        let is_solid = scramble([seed, x / 5, y / 3, z / 4]).is_multiple_of(24);
        BlockId::new(u16::from(is_solid) * (1 + scramble([seed, x / 3, y / 4, z / 2]) % 6) as u16)
    })
}

pub(crate) fn mesh(key: ChunkKey, chunk: &Chunk, mesher: GreedyMesher) -> QuadMesh {
    let mut mesh = QuadMesh::default();
    mesher.mesh(
        &Neighbourhood::isolated(key, chunk),
        &blocks(),
        &mut Default::default(),
        &mut mesh,
    );
    mesh
}

pub(crate) fn mesh_of(quads: impl IntoIterator<Item = Quad>) -> QuadMesh {
    QuadMesh::from_quads(quads, &blocks())
}

/// A quad that covers the plane of a chunk's lowest voxels.
pub(crate) fn sheet(face: Face, block: BlockId) -> Quad {
    Quad::new(VoxelPos::new(0, 0, 0), face, [32, 32], block)
}

/// A wall that faces +z, padded to this many quads with ones that face away.
pub(crate) fn wall(block: BlockId, quads: usize) -> QuadMesh {
    let padding = Quad::new(VoxelPos::new(0, 0, 0), Face::NegZ, [1, 1], block);
    mesh_of(std::iter::repeat_n(padding, quads - 1).chain([sheet(Face::PosZ, block)]))
}

pub(crate) fn key(x: i32, y: i32, z: i32) -> ChunkKey {
    ChunkKey::new(0, [x, y, z])
}
