//! What programs and saves rely on in the built-in set.

use voxweir_materials::voxel::{BlockId, BlockRegistry, Face, Opacity, Turn};
use voxweir_materials::{BlockTable, MaterialSet};
use voxweir_terrain::Terrain;

#[test]
fn terrain_has_the_same_blocks_and_from_above_the_same_colours() {
    let (set, mut blocks) = (MaterialSet::built_in(), BlockRegistry::new());
    Terrain::new(0, &mut blocks).unwrap();
    for block in &blocks.as_slice()[1..] {
        assert_eq!(set.block(block.name()), Some(block));
        // A trunk is seen from its side.
        let is_trunk = matches!(block.name(), "wood" | "birch");
        let face = if is_trunk { Face::PosX } else { Face::PosY };
        let paint = set
            .material(block.name())
            .unwrap()
            .paint(face.index() as u8);
        let mean = paint.texture().mean();
        let is_near = (0..4).all(|c| mean[c].abs_diff(block.colour()[c]) <= 2);
        assert!(is_near, "{} looks {mean:?}", block.name());
    }
}

#[test]
fn every_block_has_a_material_that_suits_its_kind() {
    let (set, mut blocks) = (MaterialSet::built_in(), BlockRegistry::new());
    set.register_blocks(&mut blocks).unwrap();
    let mut table = BlockTable::new(set.bake().unwrap());
    table.catch_up(&blocks);
    // Every Vulkan and WebGPU device has room for this many.
    assert!(table.materials().layers() <= 256);
    for (number, block) in (0..).zip(blocks.as_slice()).skip(1) {
        let is_solid = block.opacity() == Opacity::Opaque && !block.is_cut_out();
        for face in block.shape().faces() {
            let surface = table.surface(BlockId::new(number), face.slot()).unwrap();
            assert_eq!(surface.mean()[3] == 255, is_solid, "{}", block.name());
            assert_eq!(
                surface.glow() > 0,
                block.emission() != [0; 3],
                "{}",
                block.name()
            );
        }
    }
}

#[test]
fn short_names_find_their_default_states() {
    let set = MaterialSet::built_in();
    let name = |typed| set.block(typed).map(|block| block.name());
    assert_eq!(name("Stone_Slab"), Some("stone_slab[type=bottom]"));
    assert_eq!(name("log"), Some("log[axis=y]"));
    assert_eq!(name("torch"), Some("torch"));
    assert_eq!(
        name("stone_stairs[half=top, facing=east]"),
        Some("stone_stairs[facing=east,half=top,shape=straight]")
    );
    assert_eq!(
        [name("log[axis=w]"), name("glass[a=b]"), name("log[")],
        [None; 3]
    );
    assert_eq!(
        set.block("torch").unwrap().emission().iter().max(),
        Some(&14)
    );
}

#[test]
fn every_state_turns_into_another() {
    let (set, mut blocks) = (MaterialSet::built_in(), BlockRegistry::new());
    set.register_blocks(&mut blocks).unwrap();
    for turn in [Turn::clockwise(1), Turn::MIRROR_X, Turn::MIRROR_Y] {
        for block in (0..blocks.as_slice().len() as u16).map(BlockId::new) {
            let turned = blocks.turned(block, turn).unwrap();
            let sides = |id| blocks.get(id).unwrap().light_stopping_sides();
            let expected = sides(block).iter().map(|side| turn.face(side)).collect();
            assert_eq!(sides(turned), expected);
        }
    }
}

#[test]
fn the_pixels_are_the_same_on_every_machine() {
    let set = MaterialSet::built_in();
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for block in set
        .blocks()
        .filter(|block| set.block(block.base_name()) == Some(block))
    {
        for paint in set.material(block.name()).unwrap().paints() {
            for &byte in paint.texture().pixels().as_flattened() {
                hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
            }
        }
    }
    assert_eq!(
        hash, 0x5ebc_c0a5_02e1_7bdd,
        "if a texture was redrawn on purpose, record the new hash"
    );
}
