//! A sample of the power cuts, and what becomes of the journals that crashes leave.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use voxweir_power_cut::{Disk, Event, Faults, Recording, Role, Syncs, check};
use voxweir_save::{Save, verify};
use voxweir_voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey};

#[test]
fn a_power_cut_leaves_a_whole_prefix_with_all_that_was_acknowledged() {
    let run = |seed| check(seed, Syncs::Kept).unwrap_or_else(|error| panic!("{seed}: {error:#}"));
    let verdicts: Vec<_> = (0..60).map(run).collect();
    assert!(
        verdicts
            .iter()
            .any(|it| it.was_mid_commit && it.acknowledged_moves > 1)
    );
    assert!(verdicts.iter().any(|it| it.had_faults));
}

#[test]
fn a_disk_that_ignores_syncs_is_caught() {
    assert!((0..10).any(|seed| check(seed, Syncs::Ignored).is_err()));
}

fn vacant() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("w.voxweir");
    (folder, path)
}

/// Commits the same chunk, which is numbered `number`, at 30 keys.
fn fill(save: &mut Save, number: usize) {
    let mut blocks = BlockRegistry::new();
    blocks.register(Block::opaque("stone", [0; 3])).unwrap();
    let chunk = numbered(number);
    let batch: Vec<_> = (0..30)
        .map(|x| (ChunkKey::new(0, [x; 3]), &chunk))
        .collect();
    save.write_chunks(&batch, &blocks).unwrap();
}

fn numbered(number: usize) -> Chunk {
    Chunk::from_fn(|voxel| BlockId::new((voxel.index().pow(2) % (9973 + number) % 2) as u16))
}

#[track_caller]
fn assert_holds(path: &Path, number: usize) {
    let found = verify(path).unwrap();
    assert_eq!((found.is_sound(), found.sound), (true, 30));
    let (mut save, chunk) = (Save::open_read_only(path).unwrap(), Some(numbered(number)));
    assert!((0..30).all(|x| save.read_chunk(ChunkKey::new(0, [x; 3])).unwrap() == chunk));
}

/// A save after chunks 1 and after chunks 2, and as a writer of chunks 3 leaves it when it is killed
/// before each sync of the file.
fn history() -> ([Vec<u8>; 2], Vec<Disk>) {
    let (_folder, path) = vacant();
    let mut save = Save::create(&path, b"", &BlockRegistry::new()).unwrap();
    let backups = [1, 2].map(|number| {
        fill(&mut save, number);
        fs::read(&path).unwrap()
    });
    drop(save);
    let (start, recording) = (Disk::read(&path).unwrap(), Recording::start());
    fill(&mut Save::open(&path).unwrap(), 3);
    let events = recording.finish();
    let syncs = (0..events.len()).filter(|&at| events[at] == Event::Sync(Role::Save));
    let crashes = syncs.map(|at| start.after(&events[..at], None));
    (backups, crashes.collect())
}

#[test]
fn a_journal_is_applied_to_its_own_save_and_to_no_other_that_takes_the_name() {
    let ([older, latest], crashes) = history();
    // The latest backup has gone its own way elsewhere, by as many commits as the crashed writer began.
    let (_folder, path) = vacant();
    fs::write(&path, &latest).unwrap();
    fill(&mut Save::open(&path).unwrap(), 4);
    let fork = fs::read(&path).unwrap();

    assert_eq!(crashes.len(), 2);
    for crash in crashes {
        for (save, number) in [(&crash.save, 2), (&older, 1), (&latest, 2), (&fork, 4)] {
            let (folder, path) = vacant();
            let (save, journal) = (save.clone(), crash.journal.clone());
            Disk { save, journal }.write(&path).unwrap();
            assert_holds(&path, number);
            let orphan = fs::read(folder.path().join("w.voxweir-journal.orphaned"));
            assert!(number == 2 || orphan.ok() == crash.journal);
        }
    }
}

#[test]
fn a_read_only_save_is_read_as_its_journal_would_leave_it() {
    let crash = history().1.pop().unwrap();
    let (_folder, path) = vacant();
    crash.write(&path).unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_holds(&path, 2);
    assert!(Disk::read(&path).unwrap() == crash);
}

#[test]
fn a_reader_that_is_open_when_a_writer_is_killed_goes_on() {
    let ([_, latest], mut crashes) = history();
    let (_folder, path) = vacant();
    fs::write(&path, latest).unwrap();
    let mut reader = Save::open_read_only(&path).unwrap();
    crashes.pop().unwrap().write(&path).unwrap();
    let chunk = reader.read_chunk(ChunkKey::new(0, [7; 3])).unwrap();
    assert_eq!(chunk, Some(numbered(2)));
}

#[test]
fn a_folder_that_sqlite_cannot_sync_fails_no_commit() {
    let (_folder, path) = vacant();
    let recording = Recording::start();
    recording.set_faults(Faults::UnsyncableFolder);
    let mut save = Save::create(&path, b"", &BlockRegistry::new()).unwrap();
    (1..4).for_each(|number| fill(&mut save, number));
    assert_holds(&path, 3);
}

#[cfg(unix)]
#[test]
fn a_save_that_is_deleted_during_a_commit_acknowledges_nothing_and_can_be_rescued() {
    let ((_folder, path), (_other, rescue)) = (vacant(), vacant());
    let recording = Recording::start();
    let mut save = Save::create(&path, b"", &BlockRegistry::new()).unwrap();
    fill(&mut save, 1);
    recording.set_faults(Faults::Deletes(path));
    let written = save.write_chunks(&[], &BlockRegistry::new());
    assert!(matches!(written, Err(voxweir_save::SaveError::Moved)));
    recording.set_faults(Faults::None);
    save.copy_to(&rescue).unwrap();
    assert_holds(&rescue, 1);
}
