use voxweir_voxel::{Block, BlockId, BlockRegistry, Chunk, VoxelPos};

#[test]
fn a_name_keeps_its_number_in_any_letter_case() {
    let mut blocks = BlockRegistry::new();
    let stone = blocks.register(Block::opaque("Stone", [1, 2, 3])).unwrap();
    assert_eq!(
        blocks.register(Block::opaque("stone", [1, 2, 3])),
        Ok(stone)
    );
    assert_eq!(blocks.find("STONE"), Some(stone));
    assert_eq!(blocks.find("air"), Some(BlockId::AIR));
    let error = blocks
        .register(Block::opaque("stone", [9, 9, 9]))
        .unwrap_err();
    insta::assert_snapshot!(error, @"block `stone` is already registered with another colour, opacity, shape or light");
}

#[test]
fn a_full_registry_refuses_only_new_blocks() {
    let mut blocks = BlockRegistry::new();
    for number in 1..=u16::MAX {
        let [g, b] = number.to_be_bytes();
        assert_eq!(
            blocks.register(Block::of_colour([0, g, b])),
            Ok(BlockId::new(number))
        );
    }
    assert_eq!(
        blocks.register(Block::of_colour([0, 0, 1])),
        Ok(BlockId::new(1))
    );
    let error = blocks.register(Block::of_colour([255, 0, 10])).unwrap_err();
    insta::assert_snapshot!(error, @"cannot add block `#ff000a`: a world holds at most 65,536 kinds of block");
}

#[test]
fn a_remembered_block_takes_the_look_that_it_is_registered_with() {
    let [old, new] = [[1; 3], [2; 3]].map(|colour| Block::opaque("chest", colour));
    let mut blocks = BlockRegistry::new();
    let chest = blocks.remember(&old).unwrap();
    assert_eq!(blocks.register(new.clone()), Ok(chest));
    assert_eq!(blocks.remember(&old), Ok(chest));
    assert_eq!(blocks.get(chest), Some(&new));
    assert!(blocks.register(old).is_err());
}

#[test]
fn a_renumbered_chunk_has_the_same_names_however_it_is_packed() {
    let colour = |number: u16| Block::of_colour([0, (number >> 8) as u8, number as u8]);
    let (mut from, mut to) = (BlockRegistry::new(), BlockRegistry::new());
    (1..400).for_each(|number| _ = from.register(colour(number)));
    (3..300)
        .rev()
        .for_each(|number| _ = to.register(colour(number)));
    let renumbering = to.remember_all(&from).unwrap();
    assert_eq!(renumbering.first_change(), Some(BlockId::new(1)));
    for kinds in [1, 2, 5, 200, 399] {
        let chunk = Chunk::from_fn(|voxel| BlockId::new(1 + (voxel.index() % kinds) as u16));
        let moved = renumbering.apply(&chunk).unwrap();
        assert!(
            VoxelPos::all()
                .map(|at| moved.get(at))
                .eq(moved.to_blocks())
        );
        assert!(VoxelPos::all().all(|at| from.get(chunk.get(at)) == to.get(moved.get(at))));
    }
    let unknown = BlockId::new(400);
    assert_eq!(renumbering.apply(&Chunk::uniform(unknown)), Err(unknown));
}

#[test]
fn two_blocks_can_be_mapped_to_one() {
    let of =
        |modulus: usize| Chunk::from_fn(|voxel| BlockId::new((voxel.index() % modulus) as u16));
    let merged = of(4).map_blocks(|block| BlockId::new(block.get() % 2));
    assert_eq!(merged, of(2));
}

#[test]
fn a_block_is_registered_only_once_the_program_says_so() {
    let (mut blocks, chest) = (BlockRegistry::new(), Block::opaque("Chest", [1; 3]));
    assert!(blocks.is_registered(BlockId::AIR));
    assert!(!blocks.is_registered(BlockId::new(1)));
    let id = blocks.remember(&chest).unwrap();
    assert!(!blocks.is_registered(id));
    blocks.register(chest).unwrap();
    assert!(blocks.is_registered(id));
}
