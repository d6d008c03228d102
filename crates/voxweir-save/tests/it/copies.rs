//! A save's one file, when it is copied, moved or written over while it is open.

use std::fs;

use voxweir_save::{Save, SaveError, verify};
use voxweir_voxel::{BlockId, Chunk, Storage};

use crate::fixture::{BASE, CHUNKS, Fixture, chunk, key, put, registry, stored};

#[test]
fn the_file_alone_has_each_commit_as_soon_as_it_returns() {
    let (fixture, copy) = (Fixture::new(), Fixture::vacant());
    let mut save = Save::open(&fixture.path).unwrap();
    for x in [3, 100] {
        put(&mut save, x, &stored(77)).unwrap();
        assert_eq!(fixture.files().len(), 1);
        fs::copy(&fixture.path, &copy.path).unwrap();
        assert_eq!(copy.read(x), Some(stored(77)));
    }
}

#[test]
fn a_file_with_the_pages_of_two_commits_is_one_of_them_or_is_not_sound() {
    let (fixture, torn) = (Fixture::new(), Fixture::vacant());
    let before = fs::read(&fixture.path).unwrap();
    // Two records keep their lengths, so that only their own pages change.
    let swapped = |x| {
        stored(x).map_blocks(|block| [2, 1, 0, 3, 4].map(BlockId::new)[usize::from(block.get())])
    };
    let changes = [
        (2, swapped(2)),
        (30, swapped(30)),
        (17, chunk(5, 5, 9000)),
        (100, stored(1)),
    ];
    let batch: Vec<_> = changes.iter().map(|(x, chunk)| (key(*x), chunk)).collect();
    let mut save = Save::open(&fixture.path).unwrap();
    save.write_chunks(&batch, &registry(5)).unwrap();
    let after = fs::read(&fixture.path).unwrap();

    let page = |bytes: &[u8], number: usize| {
        bytes
            .chunks(4096)
            .nth(number)
            .unwrap_or(&[0; 4096])
            .to_vec()
    };
    let pages = after.len() / 4096;
    let changed: Vec<_> = (0..pages)
        .filter(|&at| page(&before, at) != page(&after, at))
        .collect();
    let old = [Some(stored(2)), Some(stored(30)), Some(stored(17)), None];
    let new = changes.clone().map(|(_, chunk)| Some(chunk));
    let mut refused = 0;
    for &turn in &changed {
        // A copy overtaken by the commit, a commit cut short, and one page out of step either way.
        let patterns: [&dyn Fn(usize) -> bool; 4] =
            [&|at| at >= turn, &|at| at < turn, &|at| at == turn, &|at| {
                at != turn
            }];
        for is_new in patterns {
            let source = |at| page(if is_new(at) { &after } else { &before }, at);
            fs::write(&torn.path, (0..pages).flat_map(source).collect::<Vec<_>>()).unwrap();
            let is_sound = verify(&torn.path).is_ok_and(|found| found.is_sound());
            refused += usize::from(!is_sound);
            let Ok(mut save) = Save::open_read_only(&torn.path) else {
                assert!(!is_sound);
                continue;
            };
            let read = changes
                .each_ref()
                .map(|(x, _)| save.read_chunk(key(*x)).ok());
            let agrees = |state: &[Option<Chunk>; 4]| {
                let mut pairs = read.iter().zip(state);
                pairs.all(|(read, right)| read.as_ref().map_or(!is_sound, |read| read == right))
            };
            assert!(agrees(&old) || agrees(&new), "at page {turn}");
        }
    }
    assert!(refused > 2 * changed.len());
}

#[cfg(unix)]
#[test]
fn a_save_that_has_left_its_path_refuses_writes_and_can_be_rescued() {
    let mishaps: [fn(&Fixture); 3] = [
        |fixture| fs::rename(&fixture.path, fixture.beside(".moved")).unwrap(),
        |fixture| fs::remove_file(&fixture.path).unwrap(),
        |fixture| fs::rename(&Fixture::new().path, &fixture.path).unwrap(),
    ];
    for mishap in mishaps {
        let (fixture, rescue) = (Fixture::new(), Fixture::vacant());
        let mut save = Save::open(&fixture.path).unwrap();
        put(&mut save, 100, &stored(1)).unwrap();
        save.stage(&[(key(101), &stored(2))], &registry(5)).unwrap();
        mishap(&fixture);
        let before = fixture.files();
        assert!(matches!(
            put(&mut save, 102, &stored(3)),
            Err(SaveError::Moved)
        ));
        assert!(fixture.files() == before);

        let mut copy = save.copy_to(&rescue.path).unwrap();
        assert_eq!([100, 101].map(|x| rescue.read(x)), [Some(stored(1)), None]);
        put(&mut copy, 102, &stored(3)).unwrap();
        assert_eq!(
            [101, 102].map(|x| rescue.read(x)),
            [2, 3].map(|x| Some(stored(x)))
        );
    }
}

#[cfg(unix)]
#[test]
fn a_save_that_is_renamed_back_takes_writes_again() {
    let fixture = Fixture::new();
    let mut save = Save::open(&fixture.path).unwrap();
    fs::rename(&fixture.path, fixture.beside(".moved")).unwrap();
    put(&mut save, 100, &stored(1)).unwrap_err();
    fs::rename(fixture.beside(".moved"), &fixture.path).unwrap();
    put(&mut save, 100, &stored(1)).unwrap();
    assert_eq!(fixture.read(100), Some(stored(1)));
}

#[test]
fn a_backup_that_is_written_over_an_open_save_is_left_as_it_is() {
    let fixture = Fixture::new();
    let backup = fs::read(&fixture.path).unwrap();
    let mut save = Save::open(&fixture.path).unwrap();
    put(&mut save, 3, &stored(1)).unwrap();
    fs::write(&fixture.path, &backup).unwrap();
    assert!(matches!(
        put(&mut save, 100, &stored(1)),
        Err(SaveError::Overwritten)
    ));
    assert!(fs::read(&fixture.path).unwrap() == backup);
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

#[test]
fn a_save_that_another_tool_has_vacuumed_or_given_a_log_is_still_a_save() {
    for statement in [
        "VACUUM",
        "PRAGMA journal_mode = WAL",
        "PRAGMA auto_vacuum = 1; VACUUM",
    ] {
        let fixture = Fixture::new();
        fixture.run(statement);
        assert_eq!(fixture.read(3), Some(stored(3)));
        put(&mut Save::open(&fixture.path).unwrap(), 100, &stored(1)).unwrap();
        assert_eq!(
            [3, 100].map(|x| fixture.read(x)),
            [3, 1].map(|x| Some(stored(x)))
        );
        assert_eq!(fixture.files().len(), 1);
    }
}
