//! Pictures of real terrain, with and without the culling of caves.

use std::collections::HashMap;

use voxweir_mesh::{GreedyMesher, MeshChange, Mesher, Neighbourhood, QuadMesh};
use voxweir_render::{Camera, View};
use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockBox, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, Face, Generator};

use crate::rig::{Rig, flat_view};
use crate::scenery::scramble;

/// Full detail in a square around the origin, with a strip at the next level along its +x side.
struct Land {
    rig: Rig,
    blocks: BlockRegistry,
    chunks: HashMap<ChunkKey, Chunk>,
}

fn keys(level: u8, margin: i32) -> impl Iterator<Item = ChunkKey> {
    let (low, high) = [
        ([-96, -128, -96], [63, 127, 63]),
        ([64, -128, -128], [127, 127, 63]),
    ][usize::from(level)];
    let margin = margin << level;
    let [low, high] = [low.map(|c| c - margin), high.map(|c| c + margin)];
    ChunkKey::covering(BlockBox::new(low.into(), high.into()), level)
}

impl Land {
    fn new(seed: u64) -> Self {
        let mut blocks = BlockRegistry::new();
        let terrain = Terrain::new(seed, &mut blocks).unwrap();
        let mut regions = HashMap::new();
        let generate = |key| {
            let region = regions.entry(terrain.region_of(key));
            (
                key,
                terrain.generate(
                    key,
                    region.or_insert_with_key(|&it| terrain.generate_region(it)),
                ),
            )
        };
        let chunks = keys(0, 1).chain(keys(1, 1)).map(generate).collect();
        let rig = Rig::with_blocks(&blocks, |_| {}).unwrap();
        let mut land = Self {
            rig,
            blocks,
            chunks,
        };
        land.show(keys(0, 0).chain(keys(1, 0)));
        land
    }

    fn show(&mut self, keys: impl Iterator<Item = ChunkKey>) {
        let mut scratch = Default::default();
        let set = |key: ChunkKey| {
            let seam = match (key.level(), key.origin().x) {
                (0, 32) => Some(Face::PosX),
                (1, _) => Some(Face::NegX),
                _ => None,
            };
            let chunks = Neighbourhood::from_fn(key, |offset| &self.chunks[&key.offset(offset)]);
            let (chunks, mut mesh) = (
                chunks.with_seams(seam.into_iter().collect()),
                QuadMesh::default(),
            );
            GreedyMesher::new().mesh(&chunks, &self.blocks, &mut scratch, &mut mesh);
            MeshChange::Set { key, mesh }
        };
        self.rig.enqueue(keys.map(set).collect());
    }

    fn is_air(&self, at: BlockPos) -> bool {
        self.chunks[&ChunkKey::containing(at, 0)]
            .get(at.in_chunk())
            .is_air()
    }

    /// Places, always the same ones, that are air or not and in a range of heights.
    fn places(&self, is_air: bool, [low, high]: [i32; 2], count: usize) -> Vec<BlockPos> {
        let pick = |n, axis, length: i32| (scramble([n, axis]) % length as u32) as i32;
        let places = (0..100_000).map(|n| {
            BlockPos::new(
                pick(n, 0, 160) - 96,
                low + pick(n, 1, high - low),
                pick(n, 2, 160) - 96,
            )
        });
        let places: Vec<_> = places
            .filter(|&at| self.is_air(at) == is_air)
            .take(count)
            .collect();
        assert_eq!(places.len(), count);
        places
    }

    /// Returns how many chunks were left out.
    fn compare(&mut self, at: BlockPos, pitch: f64) -> u64 {
        let eye = at.to_array().map(|c| f64::from(c) + 0.5);
        let mut camera = Camera::new(eye, f64::from(scramble(at.to_array()) % 360), pitch);
        camera.field_of_view = 110.0;
        self.rig.settle();
        let mut draw = |cull_caves| {
            let mut view: View = flat_view(camera);
            view.cull_caves = cull_caves;
            (
                self.rig.draw(&view).unwrap(),
                self.rig.read_picture().unwrap(),
            )
        };
        let ((all, expected), (culled, picture)) = (draw(false), draw(true));
        assert!(picture == expected, "{camera:?}");
        assert_eq!(all.occluded_chunks, 0);
        assert_eq!(
            culled.visible_chunks + culled.occluded_chunks,
            all.visible_chunks
        );
        assert!(culled.visible_quads + culled.occluded_quads >= all.visible_quads);
        culled.occluded_chunks
    }

    fn compare_all(&mut self, places: &[BlockPos], pitches: [f64; 2]) -> u64 {
        let views = places.iter().zip(pitches.into_iter().cycle());
        views.map(|(&at, pitch)| self.compare(at, pitch)).sum()
    }
}

#[test]
fn culling_caves_never_changes_the_picture() {
    let mut land = Land::new(1);
    let sky = land.places(true, [40, 127], 10);
    let caves = land.places(true, [-70, -20], 10);
    assert!(land.compare_all(&sky, [-35.0, -80.0]) > 30);
    assert!(land.compare_all(&caves, [0.0, 45.0]) > 30);
    let rock = land.places(false, [-100, 0], 4);
    land.compare_all(&rock, [0.0, -30.0]);
    land.compare(BlockPos::new(100, 120, 0), -60.0);

    // A shaft from the sky to a cave, seen from both ends.
    let (foot, mouth) = (caves[0], BlockPos::new(caves[0].x, 126, caves[0].z));
    let closed = land.compare(mouth, -90.0);
    for (y, across) in (foot.y..128).flat_map(|y| (0..144).map(move |across| (y, across))) {
        let at = BlockPos::new(foot.x + across % 12 - 6, y, foot.z + across / 12 - 6);
        let chunk = land.chunks.get_mut(&ChunkKey::containing(at, 0)).unwrap();
        chunk.set(at.in_chunk(), BlockId::AIR);
    }
    land.show(keys(0, 0));
    assert!(land.compare(mouth, -90.0) < closed);
    land.compare(foot, 90.0);

    // Chunks that have not arrived leave holes, through which caves do show.
    let holes = keys(0, 0).filter(|key| scramble(key.coords()).is_multiple_of(6));
    land.rig
        .enqueue(holes.map(|key| MeshChange::Remove { key }).collect());
    land.compare_all(&sky[..4], [-35.0, -80.0]);
    land.compare_all(&caves[..4], [0.0, 45.0]);
}
