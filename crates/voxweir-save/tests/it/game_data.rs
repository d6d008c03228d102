//! A game's data: in each commit, for each reader, in copies, and when it is damaged.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use voxweir_save::{Fault, Save, SaveError, repair, verify};
use voxweir_voxel::{Chunk, GameData, GameDataError, VoxelPos};

use crate::fixture::{CHUNKS, Fixture, key, put, registry, stored};

type Plain = BTreeMap<String, Vec<u8>>;

fn commit(save: &mut Save, changes: &[(&str, &[u8])]) -> Result<(), SaveError> {
    let data = Vec::from_iter(changes.iter().map(|&(_, bytes)| GameData::new(bytes)));
    let changes = Vec::from_iter(changes.iter().map(|&(key, _)| key).zip(&data));
    save.write_chunks_and_world_data(&[], &changes, &registry(5))
}

fn plain(save: &Save) -> Plain {
    let entries = save.world_data().unwrap().into_iter();
    entries.map(|(key, data)| (key, data.to_vec())).collect()
}

fn with_chest() -> Chunk {
    let mut chunk = stored(0);
    chunk.set_chunk_data("claimed").unwrap();
    let chest = VoxelPos::new(31, 0, 5);
    chunk.set_block_data(chest, "3 apples").unwrap();
    chunk
}

/// An upgraded save with a chest, and three keys.
fn stocked() -> (Fixture, Plain) {
    let fixture = Fixture::new().in_format_1(CHUNKS);
    assert!(plain(&Save::open_read_only(&fixture.path).unwrap()).is_empty());
    let mut save = Save::open(&fixture.path).unwrap();
    put(&mut save, 0, &with_chest()).unwrap();
    let large = vec![7; 20_000];
    let changes = [("ada", &b"axe"[..]), ("bö\0b", &large), ("time", b"noon")];
    commit(&mut save, &changes).unwrap();
    let expected = changes.map(|(key, bytes)| (key.to_owned(), bytes.to_vec()));
    (fixture, expected.into())
}

proptest! {
    #![proptest_config(Config { cases: 6, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_worlds_data_is_a_map_and_a_reader_keeps_its_commit(
        commits in prop::collection::vec(prop::collection::vec(("[a-h]", prop::collection::vec(any::<u8>(), 0..2)), 1..9), 12),
    ) {
        let fixture = Fixture::vacant();
        let mut save = Save::create(&fixture.path, b"", &registry(5)).unwrap();
        let (mut expected, mut readers) = (Plain::new(), Vec::new());
        for changes in &commits {
            let borrowed = Vec::from_iter(changes.iter().map(|(key, bytes)| (&**key, &**bytes)));
            commit(&mut save, &borrowed).unwrap();
            expected.extend(changes.iter().cloned());
            expected.retain(|_, bytes| !bytes.is_empty());
            prop_assert_eq!(&plain(&save), &expected);
            readers.push((Save::open_read_only(&fixture.path).unwrap(), expected.clone()));
        }
        for (reader, expected) in readers {
            prop_assert_eq!(plain(&reader), expected);
        }
    }
}

#[test]
fn game_data_outlasts_copies_a_repair_and_a_new_seal() {
    let (fixture, expected) = stocked();
    let check = |mut save: Save| {
        assert_eq!(plain(&save), expected);
        // A compact copy gives the blocks new numbers.
        let mut chunk = save.read_chunk(key(0)).unwrap().unwrap();
        chunk.replace_blocks(stored(0));
        assert_eq!(chunk, with_chest());
    };
    let mut save = Save::open_read_only(&fixture.path).unwrap();
    check(save.copy_to(fixture.beside(".copy")).unwrap());
    check(save.compact_to(fixture.beside(".compact")).unwrap());
    drop(save);

    fixture.run("UPDATE chunks SET data = 17 WHERE x = 3");
    assert_eq!(repair(&fixture.path).unwrap().found.sound_world_data, 3);
    fixture.run("UPDATE seal SET data = zeroblob(28)");
    check(Save::open(&fixture.path).unwrap());
    assert!(verify(&fixture.path).unwrap().is_sound());
}

#[test]
fn data_past_a_limit_is_refused_with_the_rest_of_its_commit() {
    let (fixture, expected) = stocked();
    let mut save = Save::open(&fixture.path).unwrap();
    let large = vec![0; GameData::MAX_WORLD_BYTES + 1];
    for (change, reason) in [
        (
            ("map", &large[..]),
            GameDataError::TooLargeForKey(large.len()),
        ),
        (("", b"x"), GameDataError::KeyLength(0)),
    ] {
        let refused = commit(&mut save, &[("ada", b""), change]);
        assert!(matches!(refused, Err(SaveError::GameData(it)) if it == reason));
    }
    assert_eq!(plain(&save), expected);
    commit(&mut save, &[(&"k".repeat(255), &large[1..])]).unwrap();
    assert_eq!(verify(&fixture.path).unwrap().sound_world_data, 4);
}

#[test]
fn a_damaged_row_is_never_absent_or_overwritten_until_a_repair_sets_it_aside() {
    for (change, named, fault) in [
        (
            "UPDATE world_data SET data = x'00'",
            Some("ada"),
            Fault::Checksum,
        ),
        (
            "UPDATE world_data SET key = 'eve'",
            Some("eve"),
            Fault::Checksum,
        ),
        (
            "UPDATE world_data SET key = CAST(x'ff' AS TEXT)",
            None,
            Fault::Checksum,
        ),
        (
            "UPDATE world_data SET checksum = 'x'",
            Some("ada"),
            Fault::Checksum,
        ),
        ("DELETE FROM world_data", None, Fault::Unreadable),
        ("UPDATE world_data SET id = 0", None, Fault::Unreadable),
    ] {
        let (fixture, mut expected) = stocked();
        fixture.run(&format!("{change} WHERE key = 'ada'"));
        let damaged = verify(&fixture.path).unwrap().damaged_world_data;
        let found = Vec::from_iter(damaged.iter().map(|it| (it.key(), it.fault())));
        assert_eq!(found, [(named, fault)]);

        // A save with no seal is made again as it opens.
        fixture.run("UPDATE seal SET data = zeroblob(28)");
        let mut save = Save::open(&fixture.path).unwrap();
        for refused in [
            save.world_data().map(drop),
            commit(&mut save, &[("ada", b"new")]),
            save.compact_to(fixture.beside(".copy")).map(drop),
        ] {
            assert!(matches!(refused, Err(SaveError::DamagedWorldData(_))));
        }
        put(&mut save, 1, &with_chest()).unwrap();
        drop(save);

        let repaired = repair(&fixture.path).unwrap();
        assert!(!repaired.found.is_sound());
        let is_kept = |fixture: &Fixture| fixture.beside(".damaged").exists();
        assert_eq!(is_kept(&fixture), fault == Fault::Unreadable);
        let after = verify(&fixture.path).unwrap();
        assert_eq!((after.is_sound(), after.set_aside), (true, 1));
        expected.remove("ada");
        assert_eq!(plain(&Save::open(&fixture.path).unwrap()), expected);

        let (sealed, _) = stocked();
        sealed.run(&format!("{change} WHERE key = 'ada'"));
        repair(&sealed.path).unwrap();
        assert_eq!(is_kept(&sealed), fault == Fault::Unreadable);
    }
}

#[test]
fn a_row_from_another_commit_is_refused_until_a_repair() {
    let (fixture, expected) = stocked();
    let query = "SELECT checksum FROM world_data WHERE key = 'time'";
    let old: u32 = (fixture.database().query_one(query, [], |row| row.get(0))).unwrap();
    commit(
        &mut Save::open(&fixture.path).unwrap(),
        &[("time", b"dusk")],
    )
    .unwrap();
    fixture.run(&format!(
        "UPDATE world_data SET checksum = {old}, data = CAST('noon' AS BLOB) WHERE key = 'time'"
    ));
    let opened = Save::open(&fixture.path);
    assert!(matches!(opened, Err(SaveError::DamagedStructure(_))));
    assert!(repair(&fixture.path).unwrap().old_file.is_some());
    assert_eq!(plain(&Save::open(&fixture.path).unwrap()), expected);
}

#[test]
fn a_damaged_page_of_the_worlds_data_costs_no_chunk() {
    for (fixture, rows) in [(stocked().0, 3), (Fixture::new(), 1)] {
        let query = "SELECT rootpage FROM sqlite_schema WHERE name = 'world_data'";
        let page: u32 = (fixture.database().query_one(query, [], |row| row.get(0))).unwrap();
        fixture.change_bytes(|file| file[(page as usize - 1) * 4096..][..4096].fill(0xee));
        put(&mut Save::open(&fixture.path).unwrap(), 1, &with_chest()).unwrap();
        assert_eq!(fixture.read(1), Some(with_chest()));
        let repaired = repair(&fixture.path).unwrap();
        assert_eq!(repaired.found.damaged_world_data.len(), rows);
        assert!(repaired.old_file.is_some());
        assert_eq!(verify(&fixture.path).unwrap().sound, CHUNKS as usize);
    }
}
