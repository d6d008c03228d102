//! Writing and reading.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use voxweir_save::{Save, SaveError, verify};
use voxweir_voxel::{ChunkKey, Storage};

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
fn staged_chunks_count_only_once_a_commit_follows() {
    let fixture = Fixture::new();
    let new = chunk(1, 5, 100);
    let stage = |xs: &[i32]| {
        let mut save = Save::open(&fixture.path).unwrap();
        for &x in xs {
            save.stage(&[(key(x), &new)], &registry(5)).unwrap();
            assert_eq!(save.read_chunk(key(x)).unwrap().as_ref(), Some(&new));
        }
        save
    };
    let save = stage(&[3, 100, 3]);
    assert_eq!(save.chunk_keys().len(), 41);
    assert_eq!([3, 100].map(|x| fixture.read(x)), [Some(stored(3)), None]);
    drop(save);
    assert_eq!(verify(&fixture.path).unwrap().sound, 40);

    // This commit must not take in what the last writer left.
    stage(&[4, 101]).write_chunks(&[], &registry(5)).unwrap();
    assert_eq!([3, 100].map(|x| fixture.read(x)), [Some(stored(3)), None]);
    assert!(
        [4, 101]
            .iter()
            .all(|&x| fixture.read(x).as_ref() == Some(&new))
    );
    assert_eq!(fixture.rows(), 41);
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
fn a_view_is_kept_until_it_is_replaced_or_damaged_and_a_checksum_follows_its_chunk() {
    let fixture = Fixture::new();
    let mut save = Save::open(&fixture.path).unwrap();
    for view in [b"old", b"new"] {
        save.write_views(&[(key(1), view), (key(2), view)]).unwrap();
    }
    let before = save.checksum(key(3));
    save.stage(&[(key(3), &stored(4))], &registry(5)).unwrap();
    assert!(before.is_some() && save.checksum(key(3)) != before);
    drop(save);

    fixture.run("UPDATE views SET data = x'00' WHERE x = 2");
    let mut save = Save::open_read_only(&fixture.path).unwrap();
    let views = [1, 2, 3].map(|x| save.read_view(key(x)));
    assert_eq!(views, [Some(b"new".to_vec()), None, None]);
    assert_eq!(save.checksum(key(3)), before);
}
