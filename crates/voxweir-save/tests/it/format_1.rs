//! Saves in format 1, which kept their newest commits in a write-ahead log.

use std::fs::{self, File};

use voxweir_save::{Save, SaveError, repair, verify};

use crate::fixture::{BASE, CHUNKS, Fixture, key, put, registry, stored};

fn version(fixture: &Fixture) -> u8 {
    fs::read(&fixture.path).unwrap()[63]
}

#[track_caller]
fn assert_whole(save: &mut Save) {
    assert_eq!(save.base_world().unwrap(), BASE);
    assert_eq!(save.blocks().as_slice(), registry(5).as_slice());
    assert!((0..CHUNKS).all(|x| save.read_chunk(key(x)).unwrap() == Some(stored(x))));
}

#[test]
fn a_reader_leaves_it_as_it_is_and_goes_on_while_a_writer_upgrades_it() {
    let fixture = Fixture::new().in_format_1(CHUNKS);
    let before = fixture.files();
    let mut reader = Save::open_read_only(&fixture.path).unwrap();
    assert_eq!(verify(&fixture.path).unwrap().sound, 40);
    assert!(fixture.files() == before);

    let mut writer = Save::open(&fixture.path).unwrap();
    assert_whole(&mut writer);
    put(&mut writer, 3, &stored(9)).unwrap();
    assert_eq!((version(&fixture), fixture.files().len()), (2, 1));
    assert_whole(&mut reader);
}

#[test]
fn what_a_crash_left_in_its_log_is_read_and_goes_into_the_file() {
    type Open = fn(&Fixture) -> Save;
    let ways: [(Open, u8); 2] = [
        (|fixture| Save::open_read_only(&fixture.path).unwrap(), 1),
        (|fixture| Save::open(&fixture.path).unwrap(), 2),
    ];
    for (open, expected) in ways {
        let fixture = Fixture::new().in_format_1(20);
        assert_whole(&mut open(&fixture));
        assert_eq!((version(&fixture), fixture.files().len()), (expected, 1));
        assert_whole(&mut open(&fixture));
    }
}

#[test]
fn its_log_is_read_though_the_file_is_read_only() {
    let fixture = Fixture::new().in_format_1(20);
    let mut permissions = fs::metadata(&fixture.path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&fixture.path, permissions).unwrap();
    let before = fixture.files();
    assert_whole(&mut Save::open_read_only(&fixture.path).unwrap());
    assert!(fixture.files() == before);
}

#[test]
fn a_log_is_not_applied_to_a_backup_that_has_taken_the_name() {
    // The log is that of a later state than this backup.
    let early = Fixture::new().in_format_1(5);
    for (backup, chunks) in [(early, 5), (Fixture::new(), 40)] {
        let fixture = Fixture::new().in_format_1(35);
        let log = fs::read(fixture.beside("-wal")).unwrap();
        fs::copy(&backup.path, &fixture.path).unwrap();
        let found = verify(&fixture.path).unwrap();
        assert_eq!((found.is_sound(), found.sound), (true, chunks));
        assert_eq!(
            Save::open(&fixture.path).unwrap().chunk_keys().len(),
            chunks
        );
        assert!(fs::read(fixture.beside("-wal.orphaned")).unwrap() == log);
    }
}

#[test]
fn its_damaged_records_are_still_errors_after_the_upgrade_and_can_be_repaired() {
    for is_upgraded in [false, true] {
        let fixture = Fixture::new().in_format_1(CHUNKS);
        fixture.run(
            "UPDATE chunks SET data = substr(data, 1, 50) WHERE x = 3;
             UPDATE chunks SET level = 'high' WHERE x = 4;
             UPDATE chunks SET x = 900, data = zeroblob(99) WHERE x = 5;",
        );
        let found = verify(&fixture.path).unwrap();
        assert_eq!((found.sound, found.damaged.len()), (37, 3));
        if is_upgraded {
            let mut save = Save::open(&fixture.path).unwrap();
            assert!(save.read_chunk(key(3)).is_err() && save.read_chunk(key(4)).is_err());
            assert_eq!(save.unclaimed_records().len(), 1);
        }
        assert_eq!(repair(&fixture.path).unwrap().found, found);
        let found = verify(&fixture.path).unwrap();
        assert_eq!(
            (found.is_sound(), found.sound, found.set_aside),
            (true, 37, 3)
        );
    }
}

#[test]
fn a_page_that_cannot_be_read_keeps_the_old_file_and_its_chunks_stay_errors() {
    let fixture = Fixture::new().in_format_1(CHUNKS);
    fixture.change_bytes(|bytes| bytes[9 * 4096..][..4096].fill(0));
    let before = fs::read(&fixture.path).unwrap();
    let lost = verify(&fixture.path).unwrap().damaged;
    assert!(!lost.is_empty());
    let mut save = Save::open(&fixture.path).unwrap();
    assert!(
        lost.iter()
            .all(|it| save.read_chunk(it.chunk().unwrap()).is_err())
    );
    assert!(fs::read(fixture.beside(".damaged")).unwrap() == before);
}

#[test]
fn it_is_not_upgraded_under_a_writer_of_its_own_format() {
    let fixture = Fixture::new().in_format_1(20);
    let lock = File::create(fixture.beside("-lock")).unwrap();
    lock.lock().unwrap();
    assert!(matches!(Save::open(&fixture.path), Err(SaveError::InUse)));
    assert_eq!(version(&fixture), 1);
}
