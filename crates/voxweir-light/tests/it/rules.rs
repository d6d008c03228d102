//! Each rule of light, in the smallest scene that shows it.

use voxweir_light::voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey, Face, Shape};
use voxweir_light::{Light, Lighter, SkyHeights};

use crate::scene::Scene;

const STONE: BlockId = BlockId::new(1);

/// The light down a shaft from the sky through rock, at y = 22 to 17, with this block at y = 20.
fn shaft(block: Block) -> [Light; 6] {
    let mut blocks = BlockRegistry::new();
    blocks.register(Block::opaque("stone", [9; 3])).unwrap();
    let block = blocks.register(block).unwrap();
    let scene = Scene::new(blocks, [0; 3], |at| match at {
        [20, 20, 20] => block,
        [20, 1..64, 20] => BlockId::AIR,
        _ => STONE,
    });
    let light = scene.first_light();
    [22, 21, 20, 19, 18, 17].map(|y| light.sample([20, y, 20]))
}

#[test]
fn full_sky_falls_through_clear_blocks_and_pays_for_others() {
    let glass = Block::translucent("glass", [9; 4]);
    let sky = |opacity| shaft(glass.clone().with_light_opacity(opacity)).map(Light::sky);
    assert_eq!(sky(0), [15; 6]);
    assert_eq!(sky(1), [15, 15, 14, 13, 12, 11]);
    assert_eq!(sky(12), [15, 15, 3, 2, 1, 0]);
}

#[test]
fn a_slab_stops_light_at_its_full_side_only() {
    let slab = |side| Block::opaque("slab", [9; 3]).with_shape(Shape::slab(side));
    let sky = |side| shaft(slab(side)).map(Light::sky);
    assert_eq!(sky(Face::NegY), [15, 15, 15, 0, 0, 0]);
    assert_eq!(sky(Face::PosY), [15, 15, 0, 0, 0, 0]);
    assert_eq!(sky(Face::PosX), [15; 6]);
    let glowing = shaft(slab(Face::NegY).with_emission([7, 0, 0]));
    assert_eq!(glowing.map(Light::brightest_block), [5, 6, 7, 0, 0, 0]);
}

#[test]
fn a_glowing_cube_shines_from_its_sides_and_stops_the_sky() {
    let lights = shaft(Block::opaque("lamp", [9; 3]).with_emission([15, 2, 0]));
    assert_eq!(lights[1], Light::new(15, [14, 1, 0]));
    assert_eq!(lights[4], Light::new(0, [13, 0, 0]));
}

#[test]
fn the_brightest_lamp_reaches_the_border_from_14_blocks_on_every_side() {
    for face in Face::ALL {
        let mut blocks = BlockRegistry::new();
        let lamp = blocks.register(Block::invisible("lamp").with_emission([15, 0, 14]));
        let (lamp, mut at, mut border) = (lamp.unwrap(), [3; 3], [3; 3]);
        let axis = face.axis();
        (at[axis], border[axis]) = if face.is_positive() {
            (46, 32)
        } else {
            (17, -1)
        };
        let scene = Scene::new(
            blocks,
            [0; 3],
            |it| if it == at { lamp } else { BlockId::AIR },
        );
        let mut key = [0; 3];
        key[axis] = (!face.is_positive()).into();
        let lighter = Lighter::new(&scene.blocks);
        let lights = scene.light(&lighter, &scene.keys(), &mut Default::default());
        let light = lights[&ChunkKey::new(0, key)].sample(border);
        assert_eq!(light, Light::new(15, [1, 0, 0]), "{face:?}");
    }
}

#[test]
fn a_lighter_follows_its_registry_and_says_when_light_is_stale() {
    let mut blocks = BlockRegistry::new();
    let mut lighter = Lighter::new(&blocks);
    let pane = blocks.remember(&Block::opaque("pane", [9; 3])).unwrap();
    let height = |lighter: &Lighter| {
        let mut heights = SkyHeights::open();
        lighter.shade(
            &mut heights,
            ChunkKey::new(0, [0, 2, 0]),
            &Chunk::uniform(pane),
        );
        (heights.get(3, 4), heights.lowest(), heights.highest())
    };
    assert!(!lighter.update(&blocks));
    assert_eq!(height(&lighter), (96, 96, 96));
    blocks.remember(&Block::opaque("pane", [1; 3])).unwrap();
    assert!(!lighter.update(&blocks), "a colour is nothing to light");
    blocks.register(Block::invisible("pane")).unwrap();
    assert!(lighter.update(&blocks));
    assert_eq!(height(&lighter), (i32::MIN, i32::MIN, i32::MIN));
}
