//! A square of terrain that is generated whole, to be asked about by name.

use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockPos, BlockRegistry, Chunk, ChunkKey, Generator};

/// Heights, in blocks, between which everything of interest lies.
pub(crate) const LOWEST: i32 = -96;
const HIGHEST: i32 = 512;

pub(crate) const FOLIAGE: [&str; 3] = ["leaves", "needles", "amber"];
pub(crate) const TRUNKS: [&str; 2] = ["wood", "birch"];

pub(crate) struct World {
    pub(crate) terrain: Terrain,
    pub(crate) blocks: BlockRegistry,
}

impl World {
    pub(crate) fn new(seed: u64) -> Self {
        let mut blocks = BlockRegistry::new();
        let terrain = Terrain::new(seed, &mut blocks).unwrap();
        Self { terrain, blocks }
    }

    pub(crate) fn chunk(&self, key: ChunkKey) -> Chunk {
        let region = self.terrain.generate_region(self.terrain.region_of(key));
        self.terrain.generate(key, &region)
    }

    /// `side` × `side` regions, the first of which holds the column `corner`.
    pub(crate) fn patch(&self, level: u8, [x, z]: [i32; 2], side: i32) -> Patch<'_> {
        let first = ChunkKey::containing(BlockPos::new(x, LOWEST, z), level);
        let layers = HIGHEST / first.width() - first.coords()[1] + 1;
        let tower = |i: i32| {
            let foot = first.offset([i % side, 0, i / side]);
            let region = self.terrain.generate_region(self.terrain.region_of(foot));
            let generate = |y| self.terrain.generate(foot.offset([0, y, 0]), &region);
            (0..layers).map(generate).collect()
        };
        let towers = (0..side * side).map(tower).collect();
        Patch {
            blocks: &self.blocks,
            first,
            side,
            towers,
        }
    }

    /// Columns near `centre` that are far apart, and where a distant view shows one of `covers`.
    pub(crate) fn places(&self, centre: [i32; 2], covers: &[&str], count: usize) -> Vec<[i32; 2]> {
        let map = self.patch(5, centre.map(|c| c - 4096), 8);
        let shows = |&[x, z]: &[i32; 2]| covers.contains(&map.top(x, z, |name| name != "air").1);
        let found: Vec<_> = map.columns().step_by(7).filter(shows).collect();
        assert!(
            found.len() >= count,
            "too little {covers:?} near {centre:?}"
        );
        let spread = found.iter().step_by(found.len() / count).take(count);
        spread.map(|column| column.map(|c| c * 32 + 16)).collect()
    }
}

/// Its coordinates count voxels of its own level, from the world's origin.
pub(crate) struct Patch<'a> {
    blocks: &'a BlockRegistry,
    first: ChunkKey,
    side: i32,
    towers: Vec<Vec<Chunk>>,
}

impl<'a> Patch<'a> {
    pub(crate) fn columns(&self) -> impl Iterator<Item = [i32; 2]> + use<> {
        self.inner_columns(0)
    }

    /// The columns that are at least `margin` from the edge.
    pub(crate) fn inner_columns(&self, margin: i32) -> impl Iterator<Item = [i32; 2]> + use<> {
        let [x, _, z] = self.first.coords().map(|c| c * 32 + margin);
        let width = self.side * 32 - 2 * margin;
        (0..width * width).map(move |i| [x + i % width, z + i / width])
    }

    fn tower(&self, x: i32, z: i32) -> &[Chunk] {
        let [first_x, _, first_z] = self.first.coords();
        let [x, z] = [(x >> 5) - first_x, (z >> 5) - first_z];
        assert!((0..self.side).contains(&x) && (0..self.side).contains(&z));
        &self.towers[(x + z * self.side) as usize]
    }

    pub(crate) fn name(&self, x: i32, y: i32, z: i32) -> &'a str {
        let chunk = &self.tower(x, z)[((y >> 5) - self.first.coords()[1]) as usize];
        let block = chunk.get(BlockPos::new(x, y, z).in_chunk());
        self.blocks.get(block).unwrap().name()
    }

    /// A column's voxels from the top down, starting in its highest chunk that is not all air.
    pub(crate) fn descend(&self, x: i32, z: i32) -> impl Iterator<Item = (i32, &'a str)> {
        let is_sky = |chunk: &Chunk| chunk.as_uniform().is_some_and(|block| block.is_air());
        let layers = self
            .tower(x, z)
            .iter()
            .rposition(|chunk| !is_sky(chunk))
            .unwrap()
            + 1;
        let bottom = self.first.coords()[1] * 32;
        (bottom..bottom + 32 * layers as i32)
            .rev()
            .map(move |y| (y, self.name(x, y, z)))
    }

    /// The y above a column's highest voxel that is `wanted`, and that voxel's name.
    pub(crate) fn top(&self, x: i32, z: i32, wanted: impl Fn(&str) -> bool) -> (i32, &'a str) {
        let (y, name) = self.descend(x, z).find(|(_, name)| wanted(name)).unwrap();
        (y + 1, name)
    }
}

pub(crate) fn is_ground(name: &str) -> bool {
    name != "air" && name != "water" && !FOLIAGE.contains(&name) && !TRUNKS.contains(&name)
}
