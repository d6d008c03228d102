//! Blocks are known by name.

use voxweir_save::{Save, SaveError};
use voxweir_voxel::{
    Block, BlockId, BlockRegistry, Chunk, Face, Half, Shape, StairsCorner, Storage, Turn, VoxelPos,
};

use crate::fixture::{Fixture, key, registry, stored};

fn names(save: &mut Save, x: i32) -> Vec<String> {
    let chunk = save.read_chunk(key(x)).unwrap().unwrap();
    let name = |voxel| save.blocks().get(chunk.get(voxel)).unwrap().name().into();
    VoxelPos::all().take(2000).map(name).collect()
}

#[test]
fn a_registry_in_another_order_adds_and_recolours_blocks_and_drops_none() {
    let fixture = Fixture::new();
    let mut other = BlockRegistry::new();
    let brick = other.register(Block::opaque("brick", [1; 3])).unwrap();
    let marker = other.register(Block::opaque("marker", [9; 3])).unwrap();
    let striped = Chunk::from_fn(|voxel| [brick, marker][voxel.index() % 2]);
    let mut save = Save::open(&fixture.path).unwrap();
    save.write_chunks(&[(key(0), &striped)], &other).unwrap();

    let mut save = Save::open_read_only(&fixture.path).unwrap();
    assert_eq!(names(&mut save, 0)[..3], ["brick", "marker", "brick"]);
    assert_eq!(save.read_chunk(key(1)).unwrap(), Some(stored(1)));
    let mut expected = registry(5).as_slice().to_vec();
    expected[2] = Block::opaque("marker", [9; 3]);
    expected.push(Block::opaque("brick", [1; 3]));
    assert_eq!(save.blocks().as_slice(), expected);

    let recoloured = save.blocks().clone().register(Block::invisible("brick"));
    assert_eq!(recoloured, Ok(BlockId::new(5)));
}

#[test]
fn a_chunk_is_never_stored_under_blocks_that_would_change_its_meaning() {
    let fixture = Fixture::new();
    let mut save = Save::open(&fixture.path).unwrap();
    let written = save.write_chunks(&[(key(0), &Chunk::uniform(BlockId::new(5)))], &registry(5));
    assert!(matches!(written, Err(SaveError::UnknownBlock(_))));

    // Whoever writes so through `Storage` takes what it reads to be in these numbers too.
    let mut other = BlockRegistry::new();
    let brick = Chunk::uniform(other.register(Block::opaque("brick", [1; 3])).unwrap());
    let error = save.write(&[(key(0), &brick)], &other).unwrap_err();
    let error = error.into_inner().downcast().unwrap();
    assert!(matches!(*error, SaveError::BlockMismatch(_)));
}

#[test]
fn a_compact_copy_has_only_the_blocks_that_its_chunks_hold() {
    let (original, copy) = (Fixture::new(), Fixture::vacant());
    let mut save = Save::open(&original.path).unwrap();
    let mut edited = Chunk::uniform(BlockId::new(200));
    for block in [100, 299] {
        edited.set(VoxelPos::new(1, 0, 0), BlockId::new(block));
    }
    save.write_chunks(&[(key(0), &edited)], &registry(300))
        .unwrap();

    let mut compact = save.compact_to(&copy.path).unwrap();
    assert_eq!(compact.blocks().as_slice().len(), 5 + 2);
    for x in [0, 1, 39] {
        assert_eq!(names(&mut compact, x), names(&mut save, x));
    }
}

#[test]
fn the_last_shape_and_light_of_each_block_come_back() {
    let stairs = Shape::stairs(Face::NegX, Half::Top, StairsCorner::InnerRight);
    let shapes = [
        Shape::cube(),
        Shape::fluid(14),
        Shape::cross().turned(Turn::MIRROR_X),
        Shape::wall_torch(Face::PosZ),
        Shape::pane(),
        Shape::fence(),
        stairs,
    ];
    let materials: [fn(&str) -> Block; 5] = [
        |name| Block::opaque(name, [1, 2, 3]).with_light_opacity(15),
        |name| Block::cut_out(name, [4; 3]).with_emission([15, 7, 1]),
        |name| Block::cut_out(name, [5; 3]).without_inner_faces(),
        |name| Block::translucent(name, [6; 4]).with_light_opacity(3),
        Block::invisible,
    ];
    let fixture = Fixture::new();
    for shift in 0..2 {
        let mut blocks = registry(5);
        for number in 0..shapes.len() * materials.len() {
            let block = materials[number % materials.len()](&format!("odd[z=0,n={number}]"));
            let shape = shapes[(number + shift) % shapes.len()].clone();
            blocks.register(block.with_shape(shape)).unwrap();
        }
        let mut save = Save::open(&fixture.path).unwrap();
        save.write_chunks(&[(key(0), &Chunk::AIR)], &blocks)
            .unwrap();
        drop(save);
        let save = Save::open_read_only(&fixture.path).unwrap();
        assert!(save.blocks().as_slice() == blocks.as_slice());
    }
}

#[test]
fn format_1_keeps_every_block_whose_name_now_reads_as_a_state() {
    let fixture = Fixture::new().in_format_1(40);
    for (id, name) in [(1_u8, "a[y=1,x=2]"), (2, "a[x=2, y=1]"), (3, "air[]")] {
        let checksum = crc32fast::hash(&[&[id, 0, 0, 0, 0, 0, 0], name.as_bytes()].concat());
        fixture.run(&format!(
            "UPDATE blocks SET name = '{name}', colour = 0, opacity = 0, checksum = {checksum} WHERE id = {id}"
        ));
    }
    for open in [Save::open_read_only, Save::open, Save::open_read_only] {
        let mut save = open(&fixture.path).unwrap();
        let names = save.blocks().as_slice()[1..4].iter().map(Block::name);
        assert!(names.eq(["a[x=2,y=1]", "a[x=2, y=1]#2", "air[]#3"]));
        assert_eq!(save.read_chunk(key(1)).unwrap(), Some(stored(1)));
    }
}
