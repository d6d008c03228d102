//! Races the lighter, from blocks to sky light and three colours of block light.
//!
//! Each side finds the sky heights and the lamps, and lights every chunk that a view would mesh. Ours reads
//! packed chunks, lights each one apart from the rest, and packs the result. Rows that end in `-avx2` or
//! `-portable` hold it to those instructions.

mod queue_flood;
mod scene;

use std::hint::black_box;

use voxweir_compare::{Suite, TimeUnit};
use voxweir_light::{ChunkLight, LightScratch, Lighter, SkyHeights, Surroundings};
use voxweir_voxel::{ChunkKey, VoxelPos};

use crate::queue_flood::QueueFlood;
use crate::scene::{LOWEST, Scene};

const SEEDS: [u64; 3] = [1, 2, 3];

fn light_scene(
    scene: &Scene,
    lighter: &Lighter,
    scratch: &mut LightScratch,
    mut visit: impl FnMut(ChunkKey, &ChunkLight),
) {
    let heights_of = |[x, z]: [i32; 2]| {
        let mut heights = SkyHeights::open();
        for y in (LOWEST - 1..scene.top([x, z])).rev() {
            let key = ChunkKey::new(0, [x, y, z]);
            lighter.shade(&mut heights, key, scene.chunk(key));
        }
        heights
    };
    let heights: Vec<_> = Scene::places(1).map(heights_of).collect();
    let mut light = ChunkLight::default();
    for key in scene.keys() {
        let heights_at = |place| &heights[Scene::index(place)];
        let around = Surroundings::from_fn(key, |key| scene.chunk(key), heights_at);
        lighter.light(&around, scratch, &mut light);
        visit(key, black_box(&light));
    }
}

fn main() {
    let mut suite = Suite::from_arguments("light");
    let scenes = SEEDS.map(Scene::new);
    let mut peers = scenes.each_ref().map(QueueFlood::new);
    // Every scene has the same kinds of block.
    let (lighter, scratch) = (
        Lighter::new(&scenes[0].blocks),
        &mut LightScratch::default(),
    );

    let (mut chunks, mut uniform, mut bytes) = (0, 0, 0);
    for (scene, peer) in scenes.iter().zip(&mut peers) {
        peer.light_scene();
        light_scene(scene, &lighter, scratch, |key, light| {
            let chunk = scene.chunk(key);
            for voxel in VoxelPos::all() {
                let (at, inside) = (key.block_at(voxel), voxel.to_array().map(|c| c as i32));
                // Ours leaves out the darkness inside sunlit ground.
                let is_solid = scene.blocks.is_opaque_cube(chunk.get(voxel));
                let is_same = light.sample(inside) == peer.get(at);
                assert!(
                    is_same || is_solid,
                    "both sides give the same light at {at}"
                );
            }
            chunks += 1;
            uniform += usize::from(light.as_uniform().is_some());
            bytes += size_of_val(light.words());
        });
    }
    let lamps: usize = scenes.iter().map(|scene| scene.lamps).sum();
    suite.figure("lamps", "a chunk", lamps as f64 / chunks as f64);
    suite.figure(
        "uniform",
        "% of chunks",
        100.0 * uniform as f64 / chunks as f64,
    );
    suite.figure("size", "bytes a chunk", bytes as f64 / chunks as f64);

    let widest = lighter.simd_bits();
    for (case, bits) in [
        ("terrain", widest),
        ("terrain-avx2", 256),
        ("terrain-portable", 0),
    ] {
        let lighter = lighter.clone().with_simd_limit(bits);
        let unit = TimeUnit::microseconds().per(chunks, "chunk");
        let row = suite.row(case, "queue-flood").in_cpu_time();
        if lighter.simd_bits() != bits {
            row.missing(unit.name(), "this processor lacks the instructions");
            continue;
        }
        let ours = || {
            for scene in &scenes {
                light_scene(scene, &lighter, scratch, |_, _| {});
            }
        };
        row.time(unit, ours, || {
            peers.iter_mut().for_each(QueueFlood::light_scene)
        });
    }
    suite.finish();
}
