use voxweir_voxel::{Block, BlockId, BlockRegistry};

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
    insta::assert_snapshot!(error, @"block `stone` is already registered with another colour or opacity");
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
