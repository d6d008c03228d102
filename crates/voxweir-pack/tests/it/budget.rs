//! Packs with more pixels or frames than a set can hold.

use proptest::prelude::*;
use voxweir_pack::materials::{BlockTable, Material, MaterialSet, Materials, Texture};
use voxweir_pack::voxel::{Block, BlockId, BlockRegistry};
use voxweir_pack::{Packs, Report};

use crate::files::Files;
use crate::seen::Seen;
use crate::{plain, seeded};

/// A block for each side and number of frames. Its green tells it from the others.
fn pack(sizes: &[(usize, usize)]) -> (Packs, Vec<Block>) {
    let (mut files, mut blocks) = (Files::new(), Vec::new());
    for (number, &(side, frames)) in sizes.iter().enumerate() {
        // Their names sort the other way.
        let name = format!("b{}", 99 - number);
        let pixel = |_, y: usize| [(y / side) as u8, 10 * number as u8, 0, 255];
        files = files.picture(&name, [side, side * frames], pixel);
        files = files.texture(&format!("{name}.png.mcmeta"), r#"{"animation": {}}"#);
        blocks.push(plain(&name));
    }
    (files.packs(), blocks)
}

fn set_with_layers(count: usize) -> MaterialSet {
    let mut set = MaterialSet::new();
    for (number, frames) in vec![(); count].chunks(Texture::MAX_FRAMES).enumerate() {
        let texture = Texture::new(1, vec![[number as u8; 4]; frames.len()]).unwrap();
        set.insert(&format!("own{number}"), Material::new(texture));
    }
    set
}

fn baked(packs: &Packs, blocks: &[Block], mut set: MaterialSet) -> (BlockTable, Report) {
    let mut registry = BlockRegistry::new();
    for block in blocks {
        registry.register(block.clone()).unwrap();
    }
    let report = packs.add_materials(&mut set, registry.as_slice(), |_, _| None);
    let mut table = BlockTable::new(set.bake().unwrap());
    table.catch_up(&registry);
    (table, report)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn whatever_the_room_the_set_bakes_and_each_block_has_its_colour(
        sizes in prop::collection::vec((1..12_usize, 1..20_usize), 1..10),
        taken in prop::sample::select(vec![0, 3, 2000, 2044, 2047]),
        spare_bytes in 4..20_000_usize,
    ) {
        let ((packs, blocks), bytes) = (pack(&sizes), 4 * taken + spare_bytes);
        let (table, _) = baked(&packs.with_texture_bytes(bytes), &blocks, set_with_layers(taken));
        prop_assert!(4 * table.materials().texels(0).len() <= bytes);
        for number in 0..sizes.len() as u8 {
            let surface = table.surface(BlockId::new(u16::from(number) + 1), 0).unwrap();
            prop_assert_eq!(surface.mean()[1], 10 * number);
        }
    }
}

#[test]
fn animations_lose_frames_and_keep_their_length() {
    let (packs, blocks) = pack(&[(1, 256); 16]);
    let (table, report) = baked(&packs, &blocks, MaterialSet::new());
    assert_eq!(table.materials().layers() as usize, Materials::MAX_LAYERS);
    assert_eq!(
        (report.shortened_animations(), report.shrunk_pictures()),
        (16, 0)
    );
    let surface = table.surface(BlockId::new(1), 0).unwrap();
    let red_at = |tick: u32| table.materials().texels(0)[surface.layer_at(50 * tick) as usize][0];
    assert_eq!([0, 100, 255, 256].map(red_at), [0, 100, 254, 0]);
}

#[test]
fn the_last_blocks_lose_their_pictures_first_and_a_full_set_stays_as_it_is() {
    let (packs, blocks) = pack(&[(2, 1); 5]);
    let (table, report) = baked(&packs, &blocks, set_with_layers(Materials::MAX_LAYERS - 3));
    let is_flat = |id| table.surface(BlockId::new(id), 0).unwrap().tint() != [255; 3];
    assert_eq!(
        [1, 2, 3, 4, 5].map(is_flat),
        [false, false, true, true, true]
    );
    assert_eq!(report.flattened_pictures(), 3);
    let (_, report) = baked(&packs, &blocks, set_with_layers(Materials::MAX_LAYERS));
    assert_eq!(
        (report.textured_blocks(), report.flattened_pictures()),
        (0, 5)
    );
}

#[test]
fn a_picture_too_wide_for_any_texture_shrinks_in_linear_light() {
    let files = Files::new().picture("thing", [600, 2], |_, y| [255 * y as u8, 0, 0, 255]);
    let seen = Seen::clean(&files.packs().with_texture_bytes(4), &plain("thing"));
    assert_eq!(
        (seen.top(), seen.report.shrunk_pictures()),
        ([188, 0, 0, 255], 1)
    );
    let mut set = MaterialSet::new();
    files
        .packs()
        .add_materials(&mut set, &[plain("thing")], |_, _| None);
    let texture = set.material("minecraft:thing").unwrap().paint(0).texture();
    assert_eq!(texture.side(), Texture::MAX_SIDE);
}
