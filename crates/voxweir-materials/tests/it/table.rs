//! From names and block numbers to surfaces.

use voxweir_materials::voxel::{Block, BlockId, BlockRegistry, Face};
use voxweir_materials::{BlockLook, BlockTable, Material, MaterialSet, Paint, Texture};

fn grey(value: u8) -> Texture {
    Texture::new(1, [[value, value, value, 255]]).unwrap()
}

fn table_of(set: &MaterialSet, blocks: &BlockRegistry) -> BlockTable {
    let mut table = BlockTable::new(set.bake().unwrap());
    table.catch_up(blocks);
    table
}

#[test]
fn a_block_gets_the_material_that_names_most_of_its_states() {
    let mut set = MaterialSet::new();
    for (pattern, value) in [
        ("Oven[ lit=true, facing=east ]", 1),
        ("oven[lit=true]", 2),
        ("oven", 3),
    ] {
        set.insert(pattern, Material::new(grey(value)));
    }
    for (name, expected) in [
        ("oven[facing=east,lit=true,wet=no]", Some(1)),
        ("oven[facing=west,lit=true]", Some(2)),
        ("oven[facing=east,lit=false]", Some(3)),
        ("oven", Some(3)),
        ("ovens", None),
    ] {
        let mut blocks = BlockRegistry::new();
        let id = blocks.register(Block::opaque(name, [7, 8, 9])).unwrap();
        let table = table_of(&set, &blocks);
        assert_eq!(
            table.surface(id, 0).map(|it| it.mean()[0]),
            expected,
            "{name}"
        );
        assert_eq!(table.look(id).colour(), [7, 8, 9, 255]);
    }
}

#[test]
fn the_table_follows_a_registry_and_says_what_changed() {
    let mut blocks = BlockRegistry::new();
    let mut table = table_of(&MaterialSet::new(), &blocks);
    assert_eq!(table.look(BlockId::new(1)), BlockLook::UNKNOWN);
    let chest = blocks.remember(&Block::opaque("chest", [1; 3])).unwrap();
    assert_eq!([table.catch_up(&blocks), table.catch_up(&blocks)], [1, 2]);
    blocks.register(Block::opaque("chest", [2; 3])).unwrap();
    assert_eq!(table.catch_up(&blocks), 0);
    assert_eq!(table.look(chest).colour(), [2, 2, 2, 255]);
}

#[test]
fn the_words_are_as_documented() {
    let film = Texture::new(1, [[200, 200, 200, 255]; 3]).unwrap();
    let paint = Paint::new(film)
        .with_tint([255, 0, 51])
        .with_glow(9)
        .with_frame_millis(300);
    let material = Material::new(grey(5)).with_slot(7, paint.with_turns(3).with_waves());
    let (mut set, mut blocks) = (MaterialSet::new(), BlockRegistry::new());
    set.insert("a", Material::new(grey(5)));
    set.insert("b", material);
    let block = Block::opaque("b", [1, 2, 3]).with_emission([1, 12, 3]);
    let id = blocks.register(block).unwrap();
    let table = table_of(&set, &blocks);

    let look: [u32; 2] = bytemuck::cast(table.look(id));
    assert_eq!(look, [0xff03_0201, 12 << 28 | 7 << 20 | 6]);
    let surface = table.surface(id, 200).unwrap();
    let words: [u32; 4] = bytemuck::cast(*surface);
    assert_eq!(words, [0xff28_00c8, 0x0933_00ff, 0x0003_0001, 0x0203_012c]);
    assert_eq!(
        [0, 299, 300, 899, 900].map(|it| surface.layer_at(it)),
        [1, 1, 2, 3, 1]
    );
    assert_eq!(surface.turned([0.25, 0.0]), [1.0, 0.25]);
    assert_eq!(table.surface(id, 6), table.surface(id, 5));
}

#[test]
fn a_lying_block_has_its_ends_on_its_axis_and_its_sides_run_toward_the_top() {
    let upright = Material::new(grey(1))
        .with_face(Face::NegY, grey(2))
        .with_face(Face::PosY, grey(3));
    for axis in 0..3 {
        let (mut set, mut blocks) = (MaterialSet::new(), BlockRegistry::new());
        set.insert("log", upright.clone().lying_along(axis));
        let log = Block::opaque("log", [0; 3]);
        let id = blocks.register(log.clone()).unwrap();
        let table = table_of(&set, &blocks);
        for face in log.shape().faces() {
            let (side, surface) = (face.facing(), table.surface(id, face.slot()).unwrap());
            if side.axis() == axis {
                assert_eq!(surface.mean()[0], 2 + u8::from(side.is_positive()));
                continue;
            }
            for (corner, uv) in face.corners().into_iter().zip(face.uvs()) {
                assert_eq!(
                    surface.turned(uv)[1],
                    1.0 - corner[axis],
                    "{side:?} along {axis}"
                );
            }
        }
    }
}
