//! Writing and reading.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use voxweir_save::{Save, SaveError, verify};
use voxweir_voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey};

use crate::fixture::{BASE, CHUNKS, Fixture, chunk, key, registry, stored};

fn any_record() -> impl Strategy<Value = (ChunkKey, u64, u16)> {
    let coordinate = || prop_oneof![6 => 0..2, 1 => Just(i32::MIN), 1 => Just(i32::MAX)];
    let key = (
        prop_oneof![Just(0), Just(15)],
        [coordinate(), coordinate(), coordinate()],
    );
    let kinds = prop::sample::select(vec![1, 2, 3, 9, 200, 700]);
    (
        key.prop_map(|(level, coords)| ChunkKey::new(level, coords)),
        any::<u64>(),
        kinds,
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_save_is_a_map_that_outlives_reopening(
        batches in prop::collection::vec((prop::collection::vec(any_record(), 0..8), any::<bool>()), 1..6)
    ) {
        let fixture = Fixture::vacant();
        let mut save = Save::create(&fixture.path, BASE, &registry(1)).unwrap();
        let (mut model, mut most_kinds) = (BTreeMap::new(), 1);
        for (records, reopens) in batches {
            most_kinds = records.iter().fold(most_kinds, |most, record| most.max(record.2));
            let chunks: Vec<_> = records.into_iter().map(|(key, seed, kinds)| (key, chunk(seed, kinds, 9000))).collect();
            let batch: Vec<_> = chunks.iter().map(|(key, chunk)| (*key, chunk)).collect();
            save.write_chunks(&batch, &registry(most_kinds)).unwrap();
            model.extend(chunks);
            if reopens {
                save.close().unwrap();
                prop_assert_eq!(fixture.files().len(), 1);
                save = Save::open(&fixture.path).unwrap();
            }
            prop_assert_eq!(save.chunk_keys().len(), model.len());
            prop_assert!(save.blocks().as_slice() == registry(most_kinds).as_slice());
            for (&key, chunk) in &model {
                prop_assert_eq!(&save.read_chunk(key).unwrap().unwrap(), chunk);
            }
        }
        prop_assert_eq!(save.read_chunk(key(9)).unwrap(), None);
        prop_assert_eq!(save.base_world().unwrap(), BASE);
        prop_assert!(verify(&fixture.path).unwrap().is_sound());
    }
}

#[test]
fn a_batch_that_fails_half_way_leaves_no_chunk_and_no_block_and_can_be_retried() {
    let fixture = Fixture::new();
    let mut save = Save::open(&fixture.path).unwrap();
    let new = chunk(1, 9, 100);
    let batch = [key(0), key(100), key(101)].map(|key| (key, &new));
    fixture.run("CREATE UNIQUE INDEX obstacle ON chunks (y) WHERE x >= 100");
    save.write_chunks(&batch, &registry(9)).unwrap_err();
    for save in [&mut Save::open_read_only(&fixture.path).unwrap(), &mut save] {
        assert_eq!(save.read_chunk(key(0)).unwrap(), Some(stored(0)));
        assert_eq!(save.read_chunk(key(100)).unwrap(), None);
        assert_eq!(save.blocks().as_slice().len(), 5);
    }

    fixture.run("DROP INDEX obstacle");
    save.write_chunks(&batch, &registry(9)).unwrap();
    let mut reader = Save::open_read_only(&fixture.path).unwrap();
    assert_eq!(reader.read_chunk(key(101)).unwrap(), Some(new));
}

#[test]
fn a_chunk_is_never_stored_under_blocks_that_would_change_its_meaning() {
    let fixture = Fixture::new();
    let mut save = Save::open(&fixture.path).unwrap();
    let mut other = BlockRegistry::new();
    let brick = Chunk::uniform(other.register(Block::opaque("brick", [1; 3])).unwrap());
    let written = save.write_chunks(&[(key(0), &brick)], &other);
    assert!(matches!(written, Err(SaveError::BlockMismatch(_))));
    let written = save.write_chunks(&[(key(0), &Chunk::uniform(BlockId::new(5)))], &registry(5));
    assert!(matches!(written, Err(SaveError::UnknownBlock(_))));
}

#[test]
fn a_reader_keeps_its_view_and_the_last_to_close_leaves_one_file() {
    let fixture = Fixture::new();
    let mut reader = Save::open_read_only(&fixture.path).unwrap();
    let mut writer = Save::open(&fixture.path).unwrap();
    let new = chunk(1, 9, 100);
    writer
        .write_chunks(&[(key(3), &new)], &registry(9))
        .unwrap();
    writer.close().unwrap();
    assert_eq!(reader.read_chunk(key(3)).unwrap(), Some(stored(3)));
    assert!(matches!(
        reader.write_chunks(&[], &registry(5)),
        Err(SaveError::ReadOnly)
    ));
    reader.close().unwrap();
    assert_eq!(fixture.files().len(), 1);
    assert_eq!(
        Save::open(&fixture.path)
            .unwrap()
            .read_chunk(key(3))
            .unwrap(),
        Some(new)
    );
}

#[test]
fn reading_changes_nothing_and_works_on_a_read_only_file() {
    let fixture = Fixture::new();
    let before = fixture.files();
    let read = || {
        let mut save = Save::open_read_only(&fixture.path).unwrap();
        assert_eq!(save.read_chunk(key(3)).unwrap(), Some(stored(3)));
        assert_eq!(verify(&fixture.path).unwrap().sound, CHUNKS as usize);
        save
    };
    drop(read());
    assert!(fixture.files() == before);

    let mut permissions = fs::metadata(&fixture.path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&fixture.path, permissions).unwrap();
    let _open = read();
    assert!(matches!(
        Save::open(&fixture.path),
        Err(SaveError::ReadOnly)
    ));
    assert!(
        fixture.files() == before,
        "a reader needs no room in the folder"
    );
}

#[test]
fn a_log_left_by_a_crash_is_applied_to_its_own_save_and_to_no_other() {
    let new = chunk(1, 5, 100);
    let crashed = Fixture::new().crashed(key(100), &new);
    assert_eq!(
        Save::open(&crashed.path)
            .unwrap()
            .read_chunk(key(100))
            .unwrap(),
        Some(new.clone())
    );
    assert_eq!(crashed.files().len(), 1);

    let deleted = Fixture::new().crashed(key(100), &new);
    fs::remove_file(&deleted.path).unwrap();
    assert_eq!(
        Save::create(&deleted.path, b"", &registry(1))
            .unwrap()
            .chunk_keys()
            .len(),
        0
    );
    assert!(verify(&deleted.path).unwrap().is_sound());
    assert!(deleted.beside("-wal.orphaned").exists());
}

#[test]
fn a_copy_has_everything() {
    let (original, copy) = (Fixture::new(), Fixture::vacant());
    let mut save = Save::open_read_only(&original.path)
        .unwrap()
        .copy_to(&copy.path)
        .unwrap();
    assert_eq!(save.base_world().unwrap(), BASE);
    assert_eq!(save.blocks().as_slice(), registry(5).as_slice());
    assert!((0..CHUNKS).all(|x| save.read_chunk(key(x)).unwrap() == Some(stored(x))));
}
