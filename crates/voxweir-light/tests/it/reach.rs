//! Light at the edge of the distance from which it arrives.

use proptest::prelude::*;
use voxweir_light::voxel::{Block, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey};
use voxweir_light::{ChunkLight, Light, Lighter, SkyHeights, Surroundings};

use crate::scene::{Scene, cube, registry, repeatable};

type Lamp = ([i32; 3], [u8; 3]);

/// `before` and `after` are how many other kinds of block each lamp's chunk gets before and after it. That
/// decides how the chunk is packed, and where the lamp is in its palette.
fn light_of(lamps: &[Lamp], [before, after]: [i32; 2], bits: u32) -> ChunkLight {
    let (mut blocks, centre) = (BlockRegistry::new(), ChunkKey::new(0, [0; 3]));
    let mut chunks = Surroundings::keys(centre).map(|key| (key, Chunk::AIR));
    for &(at, emission) in lamps {
        let at = BlockPos::new(at[0], at[1], at[2]);
        let key = ChunkKey::containing(at, 0);
        let (_, chunk) = chunks.iter_mut().find(|it| it.0 == key).unwrap();
        for place in -before..=after {
            let block = Block::invisible(&format!("block{}", blocks.as_slice().len()));
            let block = block.with_emission(if place == 0 { emission } else { [0; 3] });
            let voxel = at.offset([0, place, 0]).in_chunk();
            if place == 0 || chunk.get(voxel) == BlockId::AIR {
                chunk.set(voxel, blocks.register(block).unwrap());
            }
        }
    }
    let chunk_at = |key| &chunks.iter().find(|it| it.0 == key).unwrap().1;
    let (open, mut light) = (SkyHeights::open(), ChunkLight::default());
    let around = Surroundings::from_fn(centre, chunk_at, |_| &open);
    let lighter = Lighter::new(&blocks).with_simd_limit(bits);
    lighter.light(&around, &mut Default::default(), &mut light);
    light
}

/// A lamp beyond a face, an edge or a corner, with each colour too dim, just bright enough, or brighter.
fn lamp() -> impl Strategy<Value = Lamp> {
    let place = prop_oneof![0..32, -6..0, 32..38, -15..0, 32..47];
    let places = prop::array::uniform3(place);
    (places, prop::array::uniform3(-1..4_i32)).prop_map(|(at, spare)| {
        let steps: i32 = at.iter().map(|&c: &i32| (c - c.clamp(-1, 32)).abs()).sum();
        (at, spare.map(|spare| (steps + spare).clamp(0, 15) as u8))
    })
}

proptest! {
    #![proptest_config(repeatable(300))]

    #[test]
    fn light_in_the_open_is_the_emission_less_the_steps(
        mut lamps in prop::collection::vec(lamp(), 1..4),
        others in prop::sample::select(&[[0, 0], [1, 1], [4, 0], [2, 2], [9, 0]][..]),
        bits in prop::sample::select(&[0, 128, 256, 512][..]),
    ) {
        lamps.sort_unstable();
        lamps.dedup_by_key(|lamp| lamp.0);
        let light = light_of(&lamps, others, bits);
        for voxel in cube(-1, 32) {
            let mut expected = [0; 3];
            for (at, emission) in &lamps {
                let steps: u32 = (0..3).map(|axis| at[axis].abs_diff(voxel[axis])).sum();
                for (expected, level) in expected.iter_mut().zip(emission) {
                    *expected = level.saturating_sub(steps as u8).max(*expected);
                }
            }
            assert_eq!(light.sample(voxel).block(), expected, "at {voxel:?}");
        }
    }
}

#[test]
fn a_lamp_whose_colour_does_not_arrive_leaves_the_colours_one_table() {
    let torch = ([5, 5, 5], [14, 11, 0]);
    let blue_from_afar = ([43, 20, 20], [5, 9, 12]);
    let light = light_of(&[torch, blue_from_afar], [0, 0], u32::MAX);
    let [red, green, blue] = [0, 1, 2].map(|colour| light.words()[colour] >> 4);
    assert!(red == green && red != blue);
}

#[test]
fn a_torch_that_is_walled_off_leaves_every_colour_dark() {
    let scene = Scene::new(registry(), [0; 3], |at| match at {
        [35, 20, 20] => BlockId::new(4),
        _ => BlockId::new(1),
    });
    let light = scene.first_light();
    assert!(cube(-1, 32).all(|voxel| light.sample(voxel).block() == [0; 3]));
}

#[test]
fn sky_light_arrives_down_a_shaft_of_14_blocks() {
    let scene = Scene::new(registry(), [0; 3], |at| match at {
        [20, 45, 20] => BlockId::new(3),
        [20, 20..64, 20] => BlockId::AIR,
        _ => BlockId::new(1),
    });
    let light = scene.first_light();
    assert_eq!(light.sample([20, 32, 20]), Light::new(1, [0; 3]));
}
