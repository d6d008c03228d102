//! The cave culler against rays that stop only at the front of a drawn quad.

use std::collections::{HashMap, HashSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use voxweir_mesh::{CaveCuller, GreedyMesher, Mesher, Neighbourhood, QuadMesh};
use voxweir_voxel::{BlockBox, BlockId, BlockPos, Chunk, ChunkKey, Face, Ray};

use crate::worlds::{AIR, BLOCKS, STONE, WATER};

const CLIP: f64 = 0.05;

/// Rock that fills a box of chunks, with air all round it.
struct Mine {
    chunks: HashMap<ChunkKey, Chunk>,
    /// The chunks whose meshes the culler has not been given.
    missing: HashSet<ChunkKey>,
    /// The chunks whose meshes have been edited to lose their quads of one facing.
    stripped: HashMap<ChunkKey, Face>,
    culler: CaveCuller,
}

impl Mine {
    fn new(low: [i32; 3], high: [i32; 3]) -> Self {
        let keys = ChunkKey::covering(BlockBox::new(low.into(), high.into()), 0);
        Self {
            chunks: keys.map(|key| (key, Chunk::uniform(STONE))).collect(),
            missing: HashSet::new(),
            stripped: HashMap::new(),
            culler: CaveCuller::new(),
        }
    }

    fn fill(&mut self, low: [i32; 3], size: [i32; 3], block: BlockId) {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| low[axis]..low[axis] + size[axis]);
        for (x, y) in xs.flat_map(|x| ys.clone().map(move |y| (x, y))) {
            for at in zs.clone().map(|z| BlockPos::new(x, y, z)) {
                if let Some(chunk) = self.chunks.get_mut(&ChunkKey::containing(at, 0)) {
                    chunk.set(at.in_chunk(), block);
                }
            }
        }
    }

    fn mesh(&mut self) {
        let (air, mut scratch, mut mesh) =
            (Chunk::uniform(AIR), Default::default(), QuadMesh::default());
        for &key in self.chunks.keys() {
            let chunks = Neighbourhood::from_fn(key, |step| {
                self.chunks.get(&key.offset(step)).unwrap_or(&air)
            });
            GreedyMesher::new().mesh(&chunks, &BLOCKS, &mut scratch, &mut mesh);
            let lost = self.stripped.get(&key).copied();
            mesh.edit(&BLOCKS, |quads| {
                quads.retain(|quad| Some(quad.face()) != lost)
            });
            let passages = mesh.passages().filter(|_| !self.missing.contains(&key));
            self.culler.set(key, passages.cloned());
        }
    }

    fn hides(&mut self, eye: [f64; 3], chunk: [i32; 3]) -> bool {
        self.culler.hidden_from(eye, CLIP)(ChunkKey::new(0, chunk))
    }

    /// The chunks that a ray crosses before it meets the front of a quad.
    fn crossed(&self, eye: [f64; 3], direction: [f64; 3]) -> Vec<ChunkKey> {
        let (mut crossed, mut was_rock) = (Vec::new(), true);
        let mut last = [0; 3];
        let look = |at: BlockPos| {
            let key = ChunkKey::containing(at, 0);
            let is_rock = self
                .chunks
                .get(&key)
                .is_some_and(|it| it.get(at.in_chunk()) == STONE);
            crossed.push(key);
            let back = [0, 1, 2].map(|axis| last[axis] - at.to_array()[axis]);
            last = at.to_array();
            let is_stripped = self
                .stripped
                .get(&key)
                .is_some_and(|it| it.normal() == back);
            let has_quad = is_rock && !was_rock && !self.missing.contains(&key) && !is_stripped;
            was_rock = is_rock;
            Some(if has_quad { STONE } else { AIR })
        };
        Ray::new(eye, direction)
            .unwrap()
            .cast(200.0, look, |block| block == STONE);
        crossed.dedup();
        crossed
    }
}

#[test]
fn a_cave_is_hidden_until_a_shaft_reaches_it_and_once_it_is_plugged() {
    let (sky, cave) = ([10.5, 20.0, 10.5], [0, -3, 0]);
    let mut mine = Mine::new([-32, -128, -32], [63, -1, 63]);
    mine.fill([5, -90, 5], [20; 3], AIR);
    for (shaft, is_hidden) in [(STONE, true), (AIR, false), (STONE, true), (WATER, false)] {
        mine.fill([10, -70, 10], [1, 70, 1], shaft);
        mine.mesh();
        assert_eq!(mine.hides(sky, cave), is_hidden, "{shaft:?}");
        assert!(!mine.hides(sky, [0, -1, 0]));
        assert_eq!(mine.hides([10.5, -80.0, 10.5], [0, -1, 0]), is_hidden);
    }
}

#[test]
fn a_cave_shows_from_within_rock_through_a_missing_chunk_and_through_the_near_plane() {
    let mut mine = Mine::new([-32, -128, -32], [63, -1, 63]);
    let cave = [0, -3, 0];
    mine.fill([5, -90, 5], [20; 3], AIR);
    mine.mesh();
    assert!(mine.hides([10.5, 0.06, 10.5], cave));
    for height in [0.04, -5.0, -50.0] {
        assert!(!mine.hides([10.5, height, 10.5], cave), "{height}");
    }
    mine.missing.insert(ChunkKey::new(0, [0, -1, 0]));
    mine.mesh();
    assert!(!mine.hides([10.5, 20.0, 10.5], cave));
}

#[test]
fn a_cave_shows_once_an_edit_removes_the_quads_over_it() {
    let (sky, cave) = ([10.5, 20.0, 10.5], [0, -3, 0]);
    let mut mine = Mine::new([-32, -128, -32], [63, -1, 63]);
    mine.fill([5, -90, 5], [20; 3], AIR);
    // The chunk over the cave has only upward quads.
    for (lost, is_hidden) in [(Face::NegX, true), (Face::PosY, false)] {
        mine.stripped.insert(ChunkKey::new(0, [0, -1, 0]), lost);
        mine.mesh();
        assert_eq!(mine.hides(sky, cave), is_hidden, "{lost:?}");
    }
}

#[test]
fn a_seam_stops_what_comes_from_another_level() {
    let rock = Chunk::uniform(STONE);
    for (seams, is_hidden) in [(vec![Face::NegX], false), (vec![Face::PosY], true)] {
        let (key, mut mesh) = (ChunkKey::new(0, [0, -1, 0]), QuadMesh::default());
        let chunks = Neighbourhood::new(key, [&rock; 27]).with_seams(seams.into_iter().collect());
        GreedyMesher::new().mesh(&chunks, &BLOCKS, &mut Default::default(), &mut mesh);
        let mut culler = CaveCuller::new();
        culler.set(key, mesh.passages().cloned());
        let mut hides = culler.hidden_from([16.0; 3], CLIP);
        assert_eq!(hides(key.offset([0, -1, 0])), is_hidden);
        assert!(!hides(ChunkKey::new(1, [0, -2, 0])));
    }
}

#[test]
fn the_far_end_of_a_maze_is_still_joined_to_its_start() {
    // One corridor winds to and fro through every other slice of the eye's neighbour.
    let mut mine = Mine::new([-32, -96, -32], [63, -1, 63]);
    for (floor, y) in (-62..-34).step_by(2).enumerate() {
        for (turn, x) in (1..30).step_by(2).enumerate() {
            mine.fill([x, y, 1], [1, 1, 30], AIR);
            mine.fill([x, y, [30, 1][turn % 2]], [2, 1, 1], AIR);
        }
        mine.fill([[30, 1][floor % 2], y, [30, 1][floor % 2]], [1, 2, 1], AIR);
    }
    mine.fill([1, -35, 1], [1, 35, 1], AIR);
    mine.fill([1, -70, 1], [1, 8, 1], AIR);
    mine.mesh();
    assert!(!mine.hides([1.5, 20.0, 1.5], [0, -3, 0]));
    assert!(mine.hides([1.5, 20.0, 1.5], [1, -2, 0]));
}

/// A corner, a size, and whether it is flooded.
fn digs() -> impl Strategy<Value = Vec<([i32; 3], [i32; 3], bool)>> {
    let size =
        (prop::array::uniform3(1..9), 0..3_usize, 1..90).prop_map(|(mut size, axis, length)| {
            size[axis] = length;
            size
        });
    prop::collection::vec((prop::array::uniform3(-70..64), size, any::<bool>()), 1..90)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_ray_reaches_a_hidden_chunk(
        rounds in [digs(), digs()],
        missing in prop::collection::vec(prop::array::uniform3(-2..2), 0..3),
        stripped in prop::collection::vec((prop::array::uniform3(-2..2), 0..6_usize), 0..4),
        outside in prop::array::uniform3(-90.0..90.0),
    ) {
        let mut mine = Mine::new([-64; 3], [63; 3]);
        mine.missing.extend(missing.into_iter().map(|coords| ChunkKey::new(0, coords)));
        mine.stripped.extend(stripped.into_iter().map(|(at, face)| (ChunkKey::new(0, at), Face::ALL[face])));
        let middle = |(low, size, _): &([i32; 3], [i32; 3], bool)| {
            [0, 1, 2].map(|axis| f64::from(low[axis]) + f64::from(size[axis]) * 0.49)
        };
        let mut eyes: Vec<_> = rounds[0].iter().take(8).map(middle).chain([outside]).collect();
        let mut hidden = 0;
        for digs in &rounds {
            for &(low, size, is_flooded) in digs {
                mine.fill(low, size, if is_flooded { WATER } else { AIR });
            }
            mine.mesh();
            // A round starts where the last one ended, with what was worked out before the edits.
            eyes.reverse();
            for &eye in &eyes {
                let directions = (0..600).map(|n| {
                    [0.819_172_5, 0.671_043_6, 0.549_700_5].map(|step| (f64::from(n) * step + 0.3).fract() - 0.5)
                });
                let along_tunnels = Face::ALL.map(|face| face.normal().map(f64::from));
                let crossed: HashSet<_> =
                    directions.chain(along_tunnels).flat_map(|it| mine.crossed(eye, it)).collect();
                let mut is_hidden = mine.culler.hidden_from(eye, CLIP);
                prop_assert_eq!(crossed.into_iter().find(|&key| is_hidden(key)), None, "{:?}", eye);
                hidden += mine.chunks.keys().filter(|&&key| is_hidden(key)).count();
            }
        }
        prop_assume!(hidden > 0);
    }
}
