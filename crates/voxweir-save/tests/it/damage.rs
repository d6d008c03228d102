//! Damaged records, and repair.

use std::fs;

use voxweir_save::{Fault, Save, SaveError, repair, verify};
use voxweir_voxel::Chunk;

use crate::fixture::{CHUNKS, Fixture, key, registry, stored};

#[test]
fn one_damaged_record_is_reported_and_kept_while_the_rest_load() {
    for (change, fault) in [
        ("data = substr(data, 1, 50)", Fault::Checksum),
        ("data = 17", Fault::Checksum),
        ("data = (SELECT data FROM chunks WHERE x = 4)", Fault::Key),
        ("x = 900", Fault::Key),
        ("x = 4", Fault::Key),
        ("level = 'high'", Fault::Key),
        ("key_checksum = 0", Fault::Key),
        ("key_checksum = 0, data = substr(data, 1, 50)", Fault::Key),
    ] {
        let fixture = Fixture::new();
        fixture.run(&format!("UPDATE chunks SET {change} WHERE x = 3"));
        let row = |query: &str| -> String {
            fixture
                .database()
                .query_one(query, [], |row| row.get(0))
                .unwrap()
        };
        let damaged_row =
            row("SELECT level || x || key_checksum || hex(data) FROM chunks WHERE id = 4");

        let mut save = Save::open(&fixture.path).unwrap();
        let written = save.write_chunks(&[(key(3), &Chunk::default())], &registry(5));
        assert!(
            matches!(written, Err(SaveError::DamagedRecord(_))),
            "{change}"
        );
        assert!(matches!(
            save.read_chunk(key(3)),
            Err(SaveError::DamagedRecord(_))
        ));
        assert_eq!(save.read_chunk(key(4)).unwrap(), Some(stored(4)));
        assert_eq!(save.read_chunk(key(900)).unwrap(), None);
        assert!(save.copy_to(fixture.beside(".copy")).is_err());
        drop(save);

        let found = verify(&fixture.path).unwrap();
        let named: Vec<_> = found
            .damaged
            .iter()
            .map(|damage| (damage.chunk(), damage.fault()))
            .collect();
        assert_eq!(
            (named, &found.structure),
            (vec![(Some(key(3)), fault)], &None)
        );
        assert_eq!(repair(&fixture.path).unwrap().found, found);
        assert_eq!(
            row("SELECT level || x || key_checksum || hex(data) FROM set_aside"),
            damaged_row
        );

        let found = verify(&fixture.path).unwrap();
        assert_eq!(
            (found.is_sound(), found.sound, found.set_aside),
            (true, 39, 1)
        );
        assert_eq!(
            Save::open(&fixture.path)
                .unwrap()
                .read_chunk(key(3))
                .unwrap(),
            None
        );
        assert_eq!(fixture.files().len(), 1);
    }
}

#[test]
fn a_record_that_nothing_identifies_is_known_from_the_start() {
    let fixture = Fixture::new();
    fixture.run("UPDATE chunks SET x = 900, data = zeroblob(99) WHERE x = 3");
    let found = verify(&fixture.path).unwrap();
    assert_eq!(found.damaged[0].chunk(), None);
    assert_eq!(
        Save::open(&fixture.path).unwrap().unclaimed_records(),
        found.damaged
    );
}

#[test]
fn a_record_that_has_vanished_is_missed() {
    let fixture = Fixture::new();
    fixture.run("DELETE FROM chunks WHERE x = 3");
    assert!(matches!(
        Save::open(&fixture.path),
        Err(SaveError::DamagedStructure(_))
    ));
    assert_eq!(repair(&fixture.path).unwrap().found.sound, 39);
    assert_eq!(Save::open(&fixture.path).unwrap().chunk_keys().len(), 39);
}

/// Whatever has happened to the file, a chunk is right or there is an error, and a repair keeps
/// each chunk that could be read. Returns how many there are after it.
fn check_and_repair(fixture: &Fixture, chunks: &[Chunk]) -> Option<usize> {
    let damaged = fs::read(&fixture.path).unwrap();
    let mut readable = Vec::new();
    if let Ok(mut save) = Save::open_read_only(&fixture.path) {
        for (key, chunk) in (0..).map(key).zip(chunks) {
            if let Ok(read) = save.read_chunk(key) {
                assert_eq!(read.as_ref(), Some(chunk));
                readable.push((key, chunk));
            }
        }
    }
    let found = verify(&fixture.path).ok()?;
    assert!(!found.is_sound() || readable.len() == chunks.len());
    if let Some(old_file) = repair(&fixture.path).unwrap().old_file {
        assert!(fs::read(&old_file).unwrap() == damaged);
        fs::remove_file(old_file).unwrap();
    }
    assert!(verify(&fixture.path).unwrap().is_sound());
    let mut save = Save::open(&fixture.path).unwrap();
    for (key, chunk) in readable {
        assert_eq!(save.read_chunk(key).unwrap().as_ref(), Some(chunk));
    }
    Some(save.chunk_keys().len())
}

#[test]
fn any_one_page_can_be_lost() {
    let (fixture, chunks) = (Fixture::new(), Vec::from_iter((0..CHUNKS).map(stored)));
    let whole = fs::read(&fixture.path).unwrap();
    let rescued = (0..whole.len() / 4096).map(|page| {
        fixture.change_bytes(|bytes| {
            bytes.clone_from(&whole);
            bytes[page * 4096..][..4096].fill(0);
        });
        check_and_repair(&fixture, &chunks)
    });
    let rescued: Vec<_> = rescued.collect();
    // The header; the seal; the totals, the blocks, the base world; what is set aside; the root; the index;
    // the views and their index; the world's data.
    assert_eq!(
        rescued[..11],
        [
            None,
            Some(40),
            None,
            None,
            None,
            Some(40),
            Some(0),
            Some(40),
            Some(40),
            Some(40),
            Some(40)
        ]
    );
    assert!(
        rescued[11..]
            .iter()
            .all(|&kept| kept >= Some(35) && kept < Some(40)),
        "{rescued:?}"
    );
}

#[test]
fn no_flipped_bit_in_the_index_or_a_page_header_goes_unnoticed() {
    let (fixture, chunks) = (Fixture::new(), Vec::from_iter((0..CHUNKS).map(stored)));
    let whole = fs::read(&fixture.path).unwrap();
    let headers = [6, 7, 11]
        .into_iter()
        .flat_map(|page| page * 4096..page * 4096 + 12);
    for at in headers
        .chain(8 * 4096 - 48..8 * 4096)
        .chain(12 * 4096 - 900..12 * 4096 - 896)
    {
        fixture.change_bytes(|bytes| {
            bytes.clone_from(&whole);
            bytes[at] ^= 1 << (at % 3);
        });
        assert!(check_and_repair(&fixture, &chunks).is_some(), "byte {at}");
    }
}
