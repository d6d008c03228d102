//! Squares of the built-in terrain, with lamps of two colours along its caves.

use voxweir_terrain::Terrain;
use voxweir_voxel::{
    Block, BlockId, BlockRegistry, CHUNK_SIZE, Chunk, ChunkKey, Generator, VoxelPos,
};

/// The columns of chunks along a side that are lit. One more all round is there to be read.
pub(crate) const COLUMNS: i32 = 12;

/// The y of the lowest chunks that are lit. The terrain has only stone beneath them.
pub(crate) const LOWEST: i32 = -3;

/// A cave has one lamp in each cube of this many blocks that has a floor.
const LAMP_SPACING: usize = 16;

pub(crate) struct Scene {
    pub(crate) blocks: BlockRegistry,
    pub(crate) lamps: usize,
    /// By z and then x, from −1. Each runs from beneath [`LOWEST`] to its last chunk that is not air.
    columns: Vec<Vec<Chunk>>,
}

impl Scene {
    /// The land around the place where the app starts in the terrain of this seed.
    pub(crate) fn new(seed: u64) -> Self {
        let mut blocks = BlockRegistry::new();
        let terrain = Terrain::new(seed, &mut blocks).expect("the registry is empty");
        let kinds = [("torch", [14, 11, 7]), ("crystal", [5, 9, 12])].map(|(name, emission)| {
            let lamp = Block::invisible(name).with_emission(emission);
            blocks.register(lamp).expect("the name is new")
        });
        let [x, _, z] = terrain
            .viewpoint()
            .position
            .map(|c| c as i32 / 32 - COLUMNS / 2);
        let mut lamps = 0;
        let columns = Self::places(1).map(|[dx, dz]| {
            let key = |y| ChunkKey::new(0, [x + dx, y, z + dz]);
            let region = terrain.generate_region(key(0));
            let keys = (LOWEST - 1..)
                .map(key)
                .take_while(|&key| !terrain.is_air(key));
            let mut column = Vec::new();
            for key in keys {
                let mut chunk = terrain.generate(key, &region);
                for spot in lamp_spots(&terrain, key, &chunk) {
                    chunk.set(spot, kinds[usize::from(lamps % 4 == 0)]);
                    lamps += 1;
                }
                column.push(chunk);
            }
            while column.pop_if(|it| *it == Chunk::AIR).is_some() {}
            column
        });
        let columns = columns.collect();
        Self {
            blocks,
            lamps,
            columns,
        }
    }

    /// The x and z of the columns that are lit, and of `margin` more all round.
    pub(crate) fn places(margin: i32) -> impl Iterator<Item = [i32; 2]> {
        let along = move || -margin..COLUMNS + margin;
        along().flat_map(move |z| along().map(move |x| [x, z]))
    }

    /// A column's place in the order of [`places`](Self::places), with a margin of one.
    pub(crate) fn index([x, z]: [i32; 2]) -> usize {
        (x + 1 + (COLUMNS + 2) * (z + 1)) as usize
    }

    /// The y of the first chunk above a column's blocks.
    pub(crate) fn top(&self, place: [i32; 2]) -> i32 {
        LOWEST - 1 + self.columns[Self::index(place)].len() as i32
    }

    pub(crate) fn chunk(&self, key: ChunkKey) -> &Chunk {
        let [x, y, z] = key.coords();
        let column = &self.columns[Self::index([x, z])];
        column.get((y + 1 - LOWEST) as usize).unwrap_or(&Chunk::AIR)
    }

    /// The chunks to light: all that a view would mesh.
    pub(crate) fn keys(&self) -> impl Iterator<Item = ChunkKey> {
        Self::places(0)
            .flat_map(|[x, z]| (LOWEST..self.top([x, z])).map(move |y| ChunkKey::new(0, [x, y, z])))
    }
}

fn lamp_spots(terrain: &Terrain, key: ChunkKey, chunk: &Chunk) -> Vec<VoxelPos> {
    let mut spots = [None; (CHUNK_SIZE / LAMP_SPACING).pow(3)];
    for voxel in VoxelPos::all().skip(CHUNK_SIZE * CHUNK_SIZE) {
        let ([x, y, z], at) = (voxel.to_array(), key.block_at(voxel));
        let cell = [x, y, z]
            .iter()
            .fold(0, |cell, c| 2 * cell + c / LAMP_SPACING);
        let is_spot = spots[cell].is_none()
            && (x + z) % 4 == 2
            && chunk.get(voxel) == BlockId::AIR
            && chunk.get(VoxelPos::new(x, y - 1, z)) != BlockId::AIR
            && at.y + 2 < terrain.surface_height(at.x, at.z);
        if is_spot {
            spots[cell] = Some(voxel);
        }
    }
    spots.into_iter().flatten().collect()
}
