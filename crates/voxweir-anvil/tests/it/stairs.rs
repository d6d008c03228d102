//! Stairs from before 1.13 get their corners from their neighbours.

use std::collections::BTreeMap;

use voxweir_voxel::BlockPos;

use crate::nbt::{Tag, compound};
use crate::saving::{self, Stored, chunk, section, state, stored};
use crate::{block_at, opened};

const EAST: u8 = 0;
const WEST: u8 = 1;
const SOUTH: u8 = 2;
const NORTH: u8 = 3;
const TOP: u8 = 4;

/// An x, a z, the data, and the shape that it should get. All are at y = 0, and oak alternates with cobblestone.
type Step = (i32, i32, u8, &'static str);

fn old_chunks(steps: &[Step]) -> Vec<Stored> {
    let mut chunks = BTreeMap::new();
    for (number, &(x, z, own, _)) in steps.iter().enumerate() {
        let (ids, data) =
            (chunks.entry([x >> 4, z >> 4])).or_insert((vec![0; 4096], vec![0; 2048]));
        let index = (x & 15 | (z & 15) << 4) as usize;
        ids[index] = [53, 67][number % 2];
        data[index / 2] |= own << (index % 2 * 4);
    }
    let store = |(at, (ids, data))| {
        let section = compound([
            ("Y", Tag::Byte(0)),
            ("Blocks", Tag::Bytes(ids)),
            ("Data", Tag::Bytes(data)),
        ]);
        let level = compound([("Sections", Tag::List(vec![section]))]);
        stored(at, 2, &compound([("Level", level)]))
    };
    chunks.into_iter().map(store).collect()
}

fn check(steps: &[Step]) {
    let (world, _folder) = opened(&saving::world(&old_chunks(steps)));
    for &(x, z, _, shape) in steps {
        let name = block_at(&world, [x, 0, z]);
        assert!(
            name.contains(&format!("shape={shape}")),
            "{name} at {x}, {z}"
        );
        let chunk = world.game_chunk([x >> 4, z >> 4]).unwrap().unwrap();
        assert_eq!(chunk.block(BlockPos::new(x, 0, z)).unwrap().name(), name);
    }
}

#[test]
fn a_roof_and_a_pit_have_corners_across_chunks_columns_and_regions() {
    for (x, z) in [(4, 4), (15, 14), (31, 30), (-1, -2), (510, 511)] {
        for half in [0, TOP] {
            let ring = |[north, south, west, east]: [u8; 4], corners: [&'static str; 4]| {
                check(&[
                    (x, z, north | half, corners[0]),
                    (x + 1, z, north | half, "straight"),
                    (x + 2, z, north | half, corners[1]),
                    (x, z + 1, west | half, "straight"),
                    (x + 2, z + 1, east | half, "straight"),
                    (x, z + 2, south | half, corners[2]),
                    (x + 1, z + 2, south | half, "straight"),
                    (x + 2, z + 2, south | half, corners[3]),
                ]);
            };
            let roof = ["outer_left", "outer_right", "outer_right", "outer_left"];
            ring([SOUTH, NORTH, EAST, WEST], roof);
            let pit = ["inner_left", "inner_right", "inner_right", "inner_left"];
            ring([NORTH, SOUTH, WEST, EAST], pit);
        }
    }
}

#[test]
fn stairs_stay_straight_in_a_row_and_beside_the_other_half() {
    check(&[
        (1, 5, NORTH, "straight"),
        (2, 5, NORTH, "straight"),
        (3, 5, NORTH, "straight"),
        (2, 4, WEST, "straight"),
        (2, 6, EAST, "straight"),
        (9, 5, NORTH, "straight"),
        (9, 4, WEST | TOP, "straight"),
    ]);
}

#[test]
fn newer_stairs_keep_the_shape_that_was_saved() {
    let names = ["north", "west"]
        .map(|way| format!("minecraft:oak_stairs[facing={way},half=bottom,shape=straight]"));
    let mut indices = [0; 4096];
    indices[0] = 1;
    let blocks = section(0, names.iter().map(|it| state(it)).collect(), &indices);
    let (world, _folder) = opened(&saving::world(&[stored(
        [0, 0],
        2,
        &chunk([0, 0], vec![blocks]),
    )]));
    assert_eq!(block_at(&world, [0, 0, 1]), names[0]);
}
