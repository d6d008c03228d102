use voxweir_voxel::{Block, BlockRegistry, Shape, VoxelPos};

use super::*;

/// For each number: the number that is seen from afar, the rank of that one's opacity, and whether it is a lamp.
/// The registry lacks the last.
const KINDS: [(u16, u8, bool); 9] = [
    (0, 0, false),
    (1, 2, false),
    (2, 2, false),
    (3, 1, false),
    (4, 0, false),
    (3, 1, false),
    (6, 2, true),
    (7, 1, true),
    (8, 2, false),
];

fn registry() -> BlockRegistry {
    let (mut blocks, plant) = (BlockRegistry::new(), Shape::cross());
    for block in [
        Block::opaque("stone", [9; 3]),
        Block::opaque("clay", [9; 3]),
        Block::translucent("water", [9; 4]).with_shape(Shape::fluid(14)),
        Block::cut_out("fern", [9; 3]).with_shape(plant.clone()),
        (Block::cut_out("kelp", [9; 3]).with_shape(plant)).holding("water"),
        Block::opaque("lamp", [9; 3]).with_emission([15; 3]),
        Block::translucent("beacon", [9; 4]).with_emission([15; 3]),
    ] {
        blocks.register(block).unwrap();
    }
    blocks
}

/// Boxes of one block, of a size that follows from the seed, with a block of noise here and there.
fn chunk(seed: usize) -> Chunk {
    let mix = |it: usize| (it ^ seed << 20).wrapping_mul(0x9e37_79b9_7f4a_7c15_u64 as usize) >> 24;
    let (widths, kinds) = ([32, 2, 5][seed % 3], [1, 6, 9][seed / 3 % 3]);
    Chunk::from_fn(|voxel| {
        let [x, y, z] = voxel.to_array();
        let place = match mix(voxel.index()) % 50 {
            0 => voxel.index(),
            _ => x / widths + 32 * (y / 3 + 32 * (z / 4)),
        };
        BlockId::new((mix(place + 1) % kinds + seed % 2 * usize::from(kinds == 1)) as u16)
    })
}

fn cell_of(chunk: &Chunk, [x, y, z]: [usize; 3]) -> Vec<usize> {
    let voxel = |at: usize| VoxelPos::new(2 * x + at % 2, 2 * y + at / 4, 2 * z + at / 2 % 2);
    Vec::from_iter((0..8).map(|at| chunk.get(voxel(at)).get().into()))
}

fn summary(cell: &[usize]) -> (u16, u8, bool) {
    let mut best = KINDS[cell[0]];
    for at in 1..8 {
        best = if KINDS[cell[at]].1 >= best.1 {
            KINDS[cell[at]]
        } else {
            best
        };
    }
    for at in 0..8 {
        if KINDS[cell[at]].2 && (at >= 4 || KINDS[cell[at + 4]].1 < 2) {
            best = KINDS[cell[at]];
        }
    }
    best
}

#[test]
fn a_patch_has_the_cells_that_a_plain_comparison_finds() {
    let (summaries, chunks) = (
        Summaries::new(&registry()),
        Vec::from_iter((0..9).map(chunk)),
    );
    for (base, edited) in (0..81).map(|pair| (&chunks[pair / 9], &chunks[pair % 9])) {
        let mut expected = Vec::new();
        for place in (0..CELLS).map(|at| [at % 16, at / 256, at / 16 % 16]) {
            let (old, new) = (cell_of(base, place), cell_of(edited, place));
            let (was, is) = (summary(&old), summary(&new));
            if was.0 != is.0 || old != new && new == [usize::from(is.0); 8] {
                expected.push((place, is.0, was.1 > 0 && is.1 == 0));
            }
        }
        let (patch, mut found) = (Patch::between(base, edited, &summaries), Vec::new());
        patch.for_each_row(|row| {
            let [x, y, z] = row.first;
            found.extend((x..x + row.length).map(|x| ([x, y, z], row.block.get(), row.is_cleared)));
        });
        assert!(found == expected);
        assert_eq!(patch.has_cleared, expected.iter().any(|cell| cell.2));
    }
}
