//! One writer beside any number of readers.

use std::{fs, thread};

use voxweir_save::{Save, SaveError, repair, verify};
use voxweir_voxel::Chunk;

use crate::fixture::{Fixture, chunk, key, put, registry, stored};

#[test]
fn a_second_writer_is_refused_by_any_name_until_the_first_has_closed() {
    let fixture = Fixture::new();
    let first = Save::open(&fixture.path).unwrap();
    let mut names = vec![fixture.path.clone(), fixture.beside(".hard")];
    fs::hard_link(&fixture.path, &names[1]).unwrap();
    #[cfg(unix)]
    {
        names.push(fixture.beside(".soft"));
        std::os::unix::fs::symlink(&fixture.path, &names[2]).unwrap();
    }
    // Reading the file opens and closes it, which would end a lock that belonged to the process.
    let before = fixture.files();
    for name in &names {
        assert!(matches!(Save::open(name), Err(SaveError::InUse)));
        assert!(matches!(repair(name), Err(SaveError::InUse)));
    }
    assert!(fixture.files() == before);
    drop(first);
    Save::open(&names[1]).unwrap();
}

#[test]
fn a_reader_keeps_its_commit_and_only_its_rows_are_kept_for_it() {
    let fixture = Fixture::new();
    let mut first = Save::open_read_only(&fixture.path).unwrap();
    let mut writer = Save::open(&fixture.path).unwrap();
    put(&mut writer, 3, &stored(50)).unwrap();
    let mut second = Save::open_read_only(&fixture.path).unwrap();
    for seed in 51..60 {
        put(&mut writer, 3, &stored(seed)).unwrap();
    }
    // The next writer must keep them too.
    drop(writer);
    let mut writer = Save::open(&fixture.path).unwrap();
    put(&mut writer, 100, &stored(1)).unwrap();
    assert_eq!(fixture.rows(), 41 + 2);
    assert_eq!(first.read_chunk(key(3)).unwrap(), Some(stored(3)));
    assert_eq!(second.read_chunk(key(3)).unwrap(), Some(stored(50)));
    assert_eq!(second.read_chunk(key(100)).unwrap(), None);
    assert_eq!(fixture.read(3), Some(stored(59)));
    assert_eq!(verify(&fixture.path).unwrap().sound, 41);
    assert!(matches!(
        put(&mut first, 0, &Chunk::AIR),
        Err(SaveError::ReadOnly)
    ));

    drop((first, second));
    put(&mut writer, 100, &stored(2)).unwrap();
    assert_eq!(fixture.rows(), 41);
}

#[test]
fn readers_see_whole_commits_while_a_writer_makes_them() {
    const ROUNDS: u64 = 30;
    let fixture = Fixture::new();
    let mut writer = Save::open(&fixture.path).unwrap();
    let mut commit = |round| {
        let chunk = chunk(round, 5, 3000);
        let batch: Vec<_> = (0..20).map(|x| (key(x), &chunk)).collect();
        writer.write_chunks(&batch, &registry(5)).unwrap();
    };
    commit(0);
    let read = || {
        for _ in 0..ROUNDS {
            let mut reader = Save::open_read_only(&fixture.path).unwrap();
            let first = reader.read_chunk(key(0)).unwrap();
            assert!((1..20).all(|x| reader.read_chunk(key(x)).unwrap() == first));
            assert!(verify(&fixture.path).unwrap().is_sound());
        }
    };
    thread::scope(|scope| {
        let readers = [scope.spawn(read), scope.spawn(read)];
        let rounds = (1..20 * ROUNDS).take_while(|_| !readers.iter().all(|it| it.is_finished()));
        rounds.for_each(&mut commit);
    });
}

#[test]
fn a_reader_goes_on_through_a_repair() {
    let fixture = Fixture::new();
    fixture.run("UPDATE chunks SET data = x'00' WHERE x = 5");
    let mut reader = Save::open_read_only(&fixture.path).unwrap();
    repair(&fixture.path).unwrap();
    put(&mut Save::open(&fixture.path).unwrap(), 3, &stored(9)).unwrap();
    assert_eq!(reader.read_chunk(key(3)).unwrap(), Some(stored(3)));
}
