//! Blocks and meshes for the tests.

use voxweir_mesh::{GreedyMesher, MeshChange, Mesher, Neighbourhood, Quad, QuadMesh, SwapGroup};
use voxweir_voxel::{
    Block, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, Face, Ray, RayCast, RayHit, VoxelPos,
};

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

/// Two full-detail chunks along each axis, for rays to be cast through.
pub(crate) struct Yard {
    corner: [i32; 3],
    /// By octant.
    chunks: [Chunk; 8],
}

fn offset_of(octant: usize) -> [i32; 3] {
    [0, 1, 2].map(|axis| (octant >> axis & 1) as i32)
}

impl Yard {
    /// The corner's coordinates are multiples of 32.
    pub(crate) fn new(corner: [i32; 3], chunk: impl Fn([i32; 3]) -> Chunk) -> Self {
        let chunks = std::array::from_fn(|octant| chunk(offset_of(octant)));
        Self { corner, chunks }
    }

    pub(crate) fn meshes(&self) -> SwapGroup<QuadMesh> {
        let mesher = GreedyMesher::new().with_ambient_occlusion(false);
        let set = |(octant, chunk)| {
            let key = ChunkKey::containing(self.corner.into(), 0).offset(offset_of(octant));
            MeshChange::Set {
                key,
                mesh: mesh(key, chunk, mesher),
            }
        };
        self.chunks.iter().enumerate().map(set).collect()
    }

    /// `direction` is a unit vector.
    pub(crate) fn cast(
        &self,
        from: impl Into<[f64; 3]>,
        direction: impl Into<[f64; 3]>,
    ) -> Option<RayHit> {
        let (from, direction) = (from.into(), direction.into());
        let until_it_leaves = |axis: usize| {
            let side = f64::from(self.corner[axis]) + 64.0 * f64::from(direction[axis] >= 0.0);
            (side - from[axis]) / (direction[axis] + 0.0)
        };
        let block_at = |at: BlockPos| {
            let [x, y, z] = self.corner;
            let (x, y, z) = (
                (at.x - x) as usize,
                (at.y - y) as usize,
                (at.z - z) as usize,
            );
            Some(match x | y | z {
                ..64 => self.chunks[x / 32 + y / 32 * 2 + z / 32 * 4].get(at.in_chunk()),
                _ => BlockId::AIR,
            })
        };
        let distance = (0..3).map(until_it_leaves).fold(300.0, f64::min).max(0.0);
        match Ray::new(from, direction)
            .unwrap()
            .cast(distance, block_at, |block| !block.is_air())
        {
            RayCast::Hit(hit) => Some(hit),
            RayCast::Miss | RayCast::Unknown(_) => None,
        }
    }
}
