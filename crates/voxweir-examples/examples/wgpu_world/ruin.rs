//! Something to build from the built-in blocks, with shapes, states, cut-outs, and a torch under a roof.

use voxweir_materials::MaterialSet;
use voxweir_world::Edit;
use voxweir_world::voxel::{BlockBox, BlockPos, BlockRegistry, RegistryError};

/// Boxes of blocks, by their corners from a point on the ground.
const PARTS: [(&str, [i32; 3], [i32; 3]); 14] = [
    ("air", [-6, 1, -5], [9, 12, 8]),
    ("sandstone", [2, -2, -3], [8, 1, 4]),
    ("stone_stairs[facing=east]", [1, 1, -1], [1, 1, 2]),
    ("bricks", [8, 2, -3], [8, 4, 4]),
    ("brick_slab", [8, 5, -3], [8, 5, 1]),
    ("fence", [2, 2, -3], [7, 2, -3]),
    ("fence", [2, 2, 4], [7, 2, 4]),
    ("log[axis=z]", [6, 2, -1], [6, 2, 1]),
    ("crate", [7, 2, 3], [7, 3, 3]),
    ("torch", [7, 2, 2], [7, 2, 2]),
    ("bricks", [2, 6, -4], [9, 6, 7]),
    ("grass", [-3, -2, -3], [1, 0, 5]),
    ("tall_grass", [0, 1, 4], [1, 1, 5]),
    ("poppy", [-1, 1, 2], [-1, 1, 2]),
];

pub(crate) fn register_blocks(
    set: &MaterialSet,
    blocks: &mut BlockRegistry,
) -> Result<(), RegistryError> {
    for block in PARTS.iter().filter_map(|(name, ..)| set.block(name)) {
        blocks.register(block.clone())?;
    }
    Ok(())
}

pub(crate) fn edits(ground: BlockPos, blocks: &BlockRegistry) -> [Edit; PARTS.len()] {
    let at = |[x, y, z]: [i32; 3]| BlockPos::new(ground.x + x, ground.y + y, ground.z + z);
    PARTS.map(|(name, low, high)| Edit::Box {
        blocks: BlockBox::new(at(low), at(high)),
        block: blocks.find_state(name).expect("it was registered"),
    })
}
