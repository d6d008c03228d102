//! Written files, read back.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use voxweir_vox::limits::MAX_CHUNKS;
use voxweir_vox::{Rules, Swatch, WriteError, Writer};
use voxweir_voxel::{Block, BlockPos, BlockRegistry, COORDINATE_LIMIT};

fn read_back(file: &[u8]) -> BTreeMap<BlockPos, [u8; 3]> {
    let mut blocks = BlockRegistry::new();
    let model = voxweir_vox::read(file, &mut blocks).unwrap();
    let colour = |block| *blocks.get(block).unwrap().colour().first_chunk().unwrap();
    model
        .iter()
        .map(|(at, block)| (at, colour(block)))
        .collect()
}

fn coordinate() -> impl Strategy<Value = i32> {
    prop_oneof![4 => -2..2, 4 => -300..300, 1 => Just(COORDINATE_LIMIT), 1 => Just(-COORDINATE_LIMIT)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn blocks_read_back_where_they_were(
        blocks in prop::collection::vec(([coordinate(), coordinate(), coordinate()], any::<[u8; 3]>()), 0..120)
    ) {
        let blocks = blocks.into_iter().map(|(at, colour)| (BlockPos::from(at), colour));
        let mut writer = Writer::new();
        blocks.clone().try_for_each(|(at, colour)| writer.add(at, colour)).unwrap();
        prop_assert_eq!(read_back(&writer.finish()), blocks.collect::<BTreeMap<_, _>>());
    }
}

#[test]
fn glass_and_lamps_read_back_as_they_were_or_as_the_nearest_that_a_file_has() {
    let glass = (0..=255).step_by(3).map(|alpha: u8| {
        let name = format!("#0909ff[alpha={}]", alpha.clamp(51, 230));
        (Block::translucent("pane", [9, 9, 255, alpha]), name)
    });
    let lamps = (1..=15).map(|level: u8| {
        let lamp = Block::translucent("lamp", [9, 9, 255, 99]).with_emission([0, level, 1]);
        (lamp, format!("#0909ff[glow={}]", level.max(7)))
    });
    let plain = (Block::cut_out("leaves", [9, 9, 255]), "#0909ff".to_owned());
    let row = Vec::from_iter((0..).zip(glass.chain(lamps).chain([plain])));
    let mut writer = Writer::new();
    for (x, (block, _)) in &row {
        (writer.add_swatch(BlockPos::new(*x, 0, 0), Swatch::of(block))).unwrap();
    }

    let (file, mut blocks) = (writer.finish(), BlockRegistry::new());
    let model = voxweir_vox::read_with(Rules::LATEST, &file, &mut blocks).unwrap();
    for (x, (_, name)) in &row {
        let block = blocks.get(model.get(BlockPos::new(*x, 0, 0))).unwrap();
        assert_eq!(block.name(), name);
    }
    let peer = dot_vox::load_bytes(&file).unwrap().materials;
    assert_eq!((peer.len(), peer[0].id), (row.len() - 1, 1));
    assert_eq!(peer[0].material_type(), Some("_glass"));
    assert_eq!(peer[0].transparency(), Some(1.0));
}

#[test]
fn no_blocks_make_a_file_too() {
    assert!(read_back(&Writer::new().finish()).is_empty());
}

#[test]
fn a_long_row_of_255_colours_is_split_and_another_reader_agrees() {
    let row = (0..600).map(|x| (BlockPos::new(x, 0, 0), [(x % 255) as u8, 1, 2]));
    let mut writer = Writer::new();
    row.clone()
        .try_for_each(|(at, colour)| writer.add(at, colour))
        .unwrap();
    assert_eq!(
        writer.add(BlockPos::new(0, 9, 0), [9; 3]),
        Err(WriteError::TooManyColours)
    );

    let file = writer.finish();
    assert_eq!(read_back(&file), row.collect());
    let peer = dot_vox::load_bytes(&file).unwrap();
    let shapes: Vec<_> = peer
        .models
        .iter()
        .map(|model| (model.size.x, model.voxels.len()))
        .collect();
    assert_eq!(shapes, [(256, 256), (256, 256), (88, 88)]);
    assert_eq!(peer.scenes.len(), 8);
}

#[test]
fn what_could_not_be_read_back_is_refused() {
    let mut writer = Writer::new();
    let mut add = |x| writer.add(BlockPos::new(x, 0, 0), [0; 3]);
    (0..MAX_CHUNKS as i32)
        .try_for_each(|chunk| add(32 * chunk))
        .unwrap();
    assert_eq!((add(1), add(-1)), (Ok(()), Err(WriteError::TooLarge)));
    assert!(matches!(
        add(i32::MIN),
        Err(WriteError::PastCoordinateLimit(_))
    ));
}
