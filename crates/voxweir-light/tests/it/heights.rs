//! Sky heights of columns that are far taller than a chunk's surroundings.

use proptest::prelude::*;
use voxweir_light::voxel::{BlockId, Chunk, ChunkKey};
use voxweir_light::{ChunkLight, Lighter, SkyHeights, Surroundings};

use crate::scene::{cube, registry, repeatable};

const STONE: BlockId = BlockId::new(1);

/// A chunk with a sloping sheet of stone, which covers the columns for which `covers` is true.
fn sheet(covers: impl Fn(usize, usize) -> bool) -> Chunk {
    Chunk::from_fn(|voxel| match voxel.to_array() {
        [x, y, z] if y == (x + 2 * z) % 32 && covers(x, z) => STONE,
        _ => BlockId::AIR,
    })
}

fn heights_of<'a>(
    lighter: &Lighter,
    chunks: impl IntoIterator<Item = (i32, &'a Chunk)>,
) -> SkyHeights {
    let mut heights = SkyHeights::open();
    for (y, chunk) in chunks {
        lighter.shade(&mut heights, ChunkKey::new(0, [0, y, 0]), chunk);
    }
    heights
}

proptest! {
    #![proptest_config(repeatable(40))]

    /// Heights take a byte each only while they are within 255 of one another, which is 8 chunks.
    #[test]
    fn heights_are_those_of_the_highest_blocks_in_any_order(
        sheets in prop::collection::vec((-5..6, 1..40_usize), 1..5),
        bits in prop::sample::select(&[0, 128, 256, 512][..]),
    ) {
        let lighter = Lighter::new(&registry()).with_simd_limit(bits);
        let covers = |rarity, x: usize, z: usize| (7 * x + 3 * z).is_multiple_of(rarity);
        let chunks = Vec::from_iter(
            sheets.iter().map(|&(y, rarity)| (y, sheet(|x, z| covers(rarity, x, z)))),
        );
        let chunks = || chunks.iter().map(|(y, chunk)| (*y, chunk));
        let heights = heights_of(&lighter, chunks());
        prop_assert_eq!(&heights, &heights_of(&lighter, chunks().rev()));

        let mut all = Vec::new();
        for (x, z) in (0..32 * 32).map(|column| (column % 32, column / 32)) {
            let above = sheets.iter().filter(|&&(_, rarity)| covers(rarity, x, z));
            let height = above.map(|(y, _)| 32 * y + (x + 2 * z) as i32 % 32 + 1).max();
            all.push(height.unwrap_or(i32::MIN));
            prop_assert_eq!(Some(&heights.get(x, z)), all.last());
        }
        prop_assert_eq!(Some(&heights.lowest()), all.iter().min());
        prop_assert_eq!(Some(&heights.highest()), all.iter().max());
    }
}

#[test]
fn a_roof_casts_the_same_shade_from_any_height() {
    check_roofs_over(&Chunk::AIR);
    // This is just high enough to be within 255 of a roof that is seven chunks up.
    check_roofs_over(&sheet(|x, z| x < 12 && (x + 2 * z) % 32 > 3));
}

fn check_roofs_over(ground: &Chunk) {
    let roof = sheet(|x, z| x > 6 && z > 9);
    let lighter = Lighter::new(&registry());
    let light_under = |lighter: &Lighter, roof_y| {
        let heights = heights_of(lighter, [(roof_y, &roof), (0, ground)]);
        let around = Surroundings::from_fn(
            ChunkKey::new(0, [0; 3]),
            |key| match key.coords() {
                [_, 0, _] => ground,
                _ => &Chunk::AIR,
            },
            |_| &heights,
        );
        let mut light = ChunkLight::default();
        lighter.light(&around, &mut Default::default(), &mut light);
        light
    };
    let near = light_under(&lighter, 2);
    assert!(cube(0, 31).any(|voxel| near.sample(voxel).sky() == 9));
    for bits in [0, 128, 256, 512] {
        let lighter = lighter.clone().with_simd_limit(bits);
        for roof_y in [6, 7, 8, 9, 15, 16, 1000] {
            assert!(light_under(&lighter, roof_y) == near, "from {roof_y}");
        }
    }
}
