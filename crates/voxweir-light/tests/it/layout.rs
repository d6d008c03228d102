//! The words that a shader reads, and how few they are.

use voxweir_light::voxel::{BlockId, Chunk, ChunkKey};
use voxweir_light::{ChunkLight, Light, Lighter, Surroundings};

use crate::scene::{Scene, cube, registry};

const STONE: u16 = 1;
const WATER: u16 = 3;
const TORCH: u16 = 4;
const BLUE_LAMP: u16 = 6;

fn light_of(block_at: impl Fn([i32; 3]) -> u16) -> ChunkLight {
    Scene::new(registry(), [0; 3], |at| BlockId::new(block_at(at))).first_light()
}

/// A floor at y = 9 with a roof over half of it, and these lamps.
fn porch(lamps: [u16; 2]) -> ChunkLight {
    light_of(|at| match at {
        [_, 9, _] | [16..64, 20, _] => STONE,
        [12, 10, 12] => lamps[0],
        [28, 10, 25] => lamps[1],
        _ => 0,
    })
}

/// Follows the documented layout, as a shader would.
fn decode(words: &[u32], channel: usize, voxel: [i32; 3]) -> u8 {
    let [x, y, z] = voxel.map(|c| c as u32 + 1);
    let (table, mut value) = (words[channel] >> 4, 15);
    if table != 0 {
        let row = words[(table + z / 4 + 9 * (y / 4)) as usize];
        value *= row >> (9 + x / 4) & 1;
        if row >> (x / 4) & 1 == 1 {
            let brick = (row >> 18) + (row & ((1 << (x / 4)) - 1)).count_ones();
            let bit = 4 * (x % 4 + 4 * (y % 4) + 16 * (z % 4));
            value = words[(table + 81 + 8 * brick + bit / 32) as usize] >> (bit % 32) & 15;
        }
    }
    value.saturating_sub(words[channel] & 15) as u8
}

#[test]
fn the_words_follow_the_documented_layout() {
    for light in [porch([TORCH; 2]), porch([TORCH, BLUE_LAMP])] {
        for voxel in cube(0, 32) {
            let [red, green, blue, sky] = [0, 1, 2, 3].map(|it| decode(light.words(), it, voxel));
            assert_eq!(light.sample(voxel), Light::new(sky, [red, green, blue]));
        }
    }
}

/// The light of a chunk in a world that repeats along x and z.
fn inner_light(block_at: impl Fn([i32; 3]) -> u16) -> ChunkLight {
    let chunk = |y| {
        Chunk::from_fn(|voxel| {
            let [x, own, z] = voxel.to_array().map(|c| c as i32);
            BlockId::new(block_at([x, own + 32 * y, z]))
        })
    };
    let (chunks, lighter) = ([-1, 0, 1].map(chunk), Lighter::new(&registry()));
    let key = |y| ChunkKey::new(0, [0, y, 0]);
    let (mut heights, mut light) = Default::default();
    for (y, chunk) in (-1..).zip(&chunks) {
        lighter.shade(&mut heights, key(y), chunk);
    }
    let chunk_at = |key: ChunkKey| &chunks[(key.coords()[1] + 1) as usize];
    let around = Surroundings::from_fn(key(0), chunk_at, |_| &heights);
    lighter.light(&around, &mut Default::default(), &mut light);
    light
}

#[test]
fn sunlit_hills_and_sealed_caves_take_no_memory() {
    let hills = inner_light(|[x, y, z]| (y < 5 + (x + z) / 3).into());
    assert_eq!(hills, ChunkLight::uniform(Light::OPEN_SKY));
    let cave = inner_light(|[_, y, _]| (y == 40).into());
    assert_eq!(cave, ChunkLight::uniform(Light::DARK));
    let both = inner_light(|[_, y, _]| (y < 22 && y != 3).into());
    assert_eq!(both.words().len(), 4 + 81, "one table and no brick");
    assert_eq!([3, 22].map(|y| both.sample([0, y, 0]).sky()), [0, 15]);
}

#[test]
fn a_sea_and_lamps_of_one_colour_share_their_bricks() {
    let sea = inner_light(|[_, y, _]| if y < 27 { WATER } else { 0 });
    assert_eq!(sea.sample([9, 20, 30]).sky(), 8);
    // Each of five layers has two rows of bricks. The last row holds only the border, so it differs.
    assert_eq!(sea.words().len(), 4 + 81 + 5 * 2 * 9 * 8);

    let tables = |light: ChunkLight| [0, 1, 2].map(|channel| light.words()[channel] >> 4);
    let [red, green, blue] = tables(porch([TORCH; 2]));
    assert!(red == green && green == blue);
    let [red, green, blue] = tables(porch([TORCH, BLUE_LAMP]));
    assert!(red != green && green != blue);
}

#[test]
fn dropping_bricks_keeps_the_light_in_the_boxes() {
    let boxes = [[[-1, 10, -1], [32, 10, 32]], [[20, 3, 7], [22, 19, 11]]];
    for whole in [porch([TORCH; 2]), porch([TORCH, BLUE_LAMP])] {
        let mut kept = whole.clone();
        kept.keep_only(boxes);
        assert!(kept.words().len() < whole.words().len() / 2);
        for voxel in cube(-1, 32) {
            let is_in =
                |[min, max]: &[[i32; 3]; 2]| (0..3).all(|i| (min[i]..=max[i]).contains(&voxel[i]));
            if boxes.iter().any(is_in) {
                assert_eq!(kept.sample(voxel), whole.sample(voxel), "{voxel:?}");
            }
        }
    }
}

#[test]
fn light_that_is_even_in_the_boxes_needs_no_words_and_mesh_words_keep_any_light() {
    let (whole, mut dark) = (porch([TORCH; 2]), porch([TORCH; 2]));
    dark.keep_only([]);
    assert_eq!(dark.as_uniform(), Some(Light::DARK));
    let open = ChunkLight::uniform(Light::OPEN_SKY);
    assert!(open.to_mesh_words().is_empty());
    for light in [
        whole,
        dark,
        open,
        ChunkLight::uniform(Light::new(3, [4, 0, 15])),
    ] {
        assert_eq!(ChunkLight::from_mesh_words(&light.to_mesh_words()), light);
    }
}
