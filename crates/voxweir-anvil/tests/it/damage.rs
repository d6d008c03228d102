//! A damaged chunk is named and counted, and the rest loads.

use std::io::Cursor;

use voxweir_anvil::{
    AnvilWorld, Decoder, Fault, Flaw, Level, OpenOptions, ReadError, RegionFile, StoredChunk,
};
use voxweir_voxel::BaseError;
use zip::CompressionMethod;

use crate::nbt::{Tag, clutter, compound, packed, text};
use crate::saving::{
    self, chunk, compressed, filled, region, section, slab_of, state, stored, zipped,
};
use crate::{block_at, corner_of, open_file, opened, try_block_at};

fn faults(world: &AnvilWorld) -> Vec<(Option<[i32; 2]>, Fault)> {
    world
        .damage()
        .iter()
        .map(|it| (it.chunk, it.fault))
        .collect()
}

#[test]
fn each_fault_costs_one_chunk_and_is_counted_once() {
    const AT: [i32; 2] = [-1, 2];
    let sound = chunk(AT, vec![filled(0, "stone")]);
    let flipped = |kind, from_end: usize| {
        let mut bytes = compressed(kind, &sound.to_bytes());
        *bytes.iter_mut().nth_back(from_end).unwrap() ^= 1;
        (AT, kind, bytes)
    };
    let with = |section: Tag| stored(AT, 2, &chunk(AT, vec![section]));
    let two = || vec![state("stone"), state("dirt")];
    let short = compound([
        ("palette", Tag::List(two())),
        ("data", packed(&[0; 4000], 4, true)),
    ]);
    let numeric = compound([("Y", Tag::Byte(0)), ("Blocks", Tag::Bytes(vec![1; 100]))]);
    for (damaged, fault) in [
        (flipped(1, 5), Fault::BadCompression),
        (flipped(2, 0), Fault::BadCompression),
        (flipped(4, 22), Fault::BadCompression),
        (stored(AT, 127, &sound), Fault::UnknownCompression(127)),
        (stored(AT, 130, &sound), Fault::ExternalFileMissing),
        ((AT, 3, vec![10, 0, 0, 13, 0, 0, 0]), Fault::BadNbt),
        (stored(AT, 2, &clutter()), Fault::NotBlocks),
        (
            stored(AT, 2, &sound.clone().with("xPos", Tag::Int(i32::MIN))),
            Flaw::Position.into(),
        ),
        (with(section(0, two(), &[2; 4096])), Flaw::Index.into()),
        (
            with(filled(0, "stone").with("block_states", short)),
            Flaw::BlocksLength.into(),
        ),
        (with(numeric), Flaw::BlocksLength.into()),
        (
            with(filled(0, "stone").with("Y", Tag::Int(1 << 28))),
            Flaw::SectionHeight.into(),
        ),
        (with(section(0, vec![Tag::Int(1)], &[])), Flaw::State.into()),
        (
            with(section(0, vec![text("a\u{1b}b")], &[])),
            Flaw::State.into(),
        ),
    ] {
        let mut tree = saving::world(&[damaged, slab_of("dirt", [-2, 2])]);
        tree.retain(|(path, _)| !path.ends_with(".mcc"));
        let (world, _folder) = opened(&tree);
        assert_eq!(world.damage_count(), 0);
        assert_eq!(
            [AT, [-2, 2]].map(|at| corner_of(&world, at)),
            ["air", "minecraft:dirt"]
        );
        assert!(matches!(world.game_chunk(AT), Err(ReadError::Damaged(own)) if own == fault));
        assert_eq!(
            (faults(&world), world.damage_count()),
            (vec![(Some(AT), fault)], 1)
        );
    }
}

#[test]
fn a_region_that_is_cut_short_keeps_the_chunks_before_the_cut() {
    let mut file = region(&[
        slab_of("stone", [32, 0]),
        slab_of("dirt", [33, 0]),
        slab_of("dirt", [34, 0]),
    ]);
    file.truncate(3 * 4096 + 20);
    file[12..16].copy_from_slice(&[0, 0, 1, 1]);
    let (world, folder) = open_file("cut.mca", file).unwrap();
    assert_eq!(
        [32, 33, 34].map(|x| corner_of(&world, [x, 0])),
        ["minecraft:stone", "air", "air"]
    );
    let expected = [
        (33, Fault::CutShort),
        (34, Fault::CutShort),
        (35, Fault::BadLocation),
    ];
    assert_eq!(
        faults(&world),
        expected.map(|(x, fault)| (Some([x, 0]), fault))
    );
    let path = folder.path().join("cut.mca");
    assert_eq!(
        world.damage()[0].to_string(),
        format!(
            "chunk (33, 0) in {} is damaged: the file ends before the chunk does",
            path.display()
        )
    );
}

#[test]
fn a_region_with_no_header_or_a_bad_zip_entry_is_one_damage() {
    let mut tree = saving::world(&[slab_of("stone", [0, 0]), slab_of("dirt", [32, 0])]);
    let mut zip = zipped(&tree, CompressionMethod::Stored);
    zip[5000] ^= 1;
    tree[0].1.truncate(5000);
    for ((world, _folder), fault) in [
        (opened(&tree), Fault::HeaderCutShort),
        (open_file("w.zip", zip).unwrap(), Fault::BadZipEntry),
    ] {
        assert_eq!(
            [0, 9, 32].map(|x| corner_of(&world, [x, 0])),
            ["air", "air", "minecraft:dirt"]
        );
        assert_eq!(faults(&world), [(None, fault)]);
        assert!(world.damage()[0].file.ends_with("region/r.0.0.mca"));
    }
}

#[test]
fn a_file_that_cannot_be_read_is_a_failure_and_not_air() {
    let (world, folder) = opened(&saving::world(&[slab_of("stone", [0, 0])]));
    std::fs::remove_file(folder.path().join("region/r.0.0.mca")).unwrap();
    let error = try_block_at(&world, [0; 3]).unwrap_err();
    assert!(matches!(error, BaseError::Failed(_)) && error.to_string().contains("r.0.0.mca"));
    assert_eq!(world.damage_count(), 0);
}

#[test]
fn the_count_goes_on_when_the_list_is_full() {
    let mut tree = saving::world(&[]);
    tree.extend((0..5).map(|x| (format!("region/r.{x}.0.mca"), vec![1; 8192])));
    let (world, _folder) = opened(&tree);
    for at in 0..5 * 256 {
        corner_of(&world, [at / 16 * 2, at % 16 * 2]);
    }
    assert_eq!(
        (world.damage_count(), world.damage().len()),
        (5 * 1024, AnvilWorld::MAX_LISTED_DAMAGE)
    );
}

#[test]
fn blocks_outside_the_heights_are_noted_until_the_options_take_them_in() {
    let tall = stored(
        [640, 0],
        2,
        &chunk([640, 0], vec![filled(0, "dirt"), filled(40, "dirt")]),
    );
    let (world, folder) = opened(&saving::world(&[
        slab_of("stone", [0, 0]),
        slab_of("stone", [32, 0]),
        tall,
    ]));
    assert_eq!(
        [0, 640].map(|y| block_at(&world, [10_240, y, 0])),
        ["minecraft:dirt", "air"]
    );
    assert_eq!(faults(&world), [(Some([640, 0]), Fault::OutsideHeights)]);

    let mut options = OpenOptions::default();
    options.heights = Some(-3..641);
    let world = AnvilWorld::open_with(folder.path(), &options).unwrap();
    assert_eq!(block_at(&world, [10_240, 655, 0]), "minecraft:dirt");
    assert_eq!((world.heights(), world.damage_count()), (-16..656, 0));
    options.heights = Some(0..i32::MAX);
    assert!(AnvilWorld::open_with(folder.path(), &options).is_err());
}

#[test]
fn no_prefix_of_a_chunk_a_region_or_level_dat_passes_for_the_whole() {
    let chunk = chunk([0, 0], vec![filled(0, "oak_log[axis=x]")]).with("other", clutter());
    let mut decoder = Decoder::new();
    for kind in 1..=4 {
        let bytes = compressed(kind, &chunk.to_bytes());
        // LZ4 is whole without the empty block that ends it.
        let needed = bytes.len() - if kind == 4 { 21 } else { 0 };
        for end in 0..needed {
            assert!(
                decoder
                    .decode(&StoredChunk::new(kind, bytes[..end].into()))
                    .is_err()
            );
        }
        assert!(
            decoder
                .decode(&StoredChunk::new(kind, bytes))
                .unwrap()
                .is_some()
        );
    }
    let file = region(&[stored([0, 0], 3, &chunk)]);
    assert!((1..file.len()).all(|end| RegionFile::new(Cursor::new(&file[..end])).read(0).is_err()));
    let level = saving::level(saving::spawning_at([0; 3])).1;
    assert!((0..level.len()).all(|end| Level::parse(&level[..end]).is_err()));
}
