//! One seeded run: edits, a power cut, and a second cut during the recovery.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use tempfile::TempDir;
use voxweir_save::{Save, verify};
use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey};

use crate::state::State;
use crate::{Disk, Event, Faults, Recording, vfs, workload};

/// Whether the disk keeps its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syncs {
    /// What is synced is durable.
    Kept,
    /// Nothing is. No save can survive that, which shows that the check can fail.
    Ignored,
}

/// What a run that passed came across.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// The cut left a journal beside a save that it had begun to change.
    pub was_mid_commit: bool,
    /// Some steps had failed before the cut.
    pub had_faults: bool,
    /// How many edits had been called saved.
    pub acknowledged: usize,
    /// How many of those moved an item.
    pub acknowledged_moves: usize,
}

/// Makes the run of this seed. A quarter of them have a disk that fails now and then.
///
/// # Errors
/// Unless the save is sound, holds the edits up to some point, each whole, with all that were
/// acknowledged among them, and takes another commit.
pub fn check(seed: u64, syncs: Syncs) -> Result<Verdict> {
    let mut random = Rng::with_seed(seed);
    let (_folder, path) = vacant()?;
    vfs::install();
    let save = Save::create(&path, b"air", &BlockRegistry::new())?;
    let start = Disk::read(&path)?;

    let (recording, had_faults) = (Recording::start(), random.u8(..4) == 0);
    if had_faults {
        recording.set_faults(Faults::Random(random.u32(20..300), random.fork()));
    }
    let states = workload::run(&path, save, &recording, &mut random)?;
    let mut events = recording.finish();
    if syncs == Syncs::Ignored {
        events.retain(|event| !matches!(event, Event::Sync(_) | Event::SyncFolder));
    }

    let events = &events[..moment(&events, &mut random)];
    let acknowledged = events.iter().fold(0, |most, event| match event {
        Event::Acknowledge(edits) => most.max(*edits),
        _ => most,
    });
    let cut = start.after(events, Some(&mut random));
    let recovery = reopen(&cut, &states[acknowledged..], random.bool())?;
    let cut_again = cut.after(
        &recovery[..moment(&recovery, &mut random)],
        Some(&mut random),
    );
    reopen(&cut_again, &states[acknowledged..], random.bool()).context("after the second cut")?;
    let moves = states[..=acknowledged]
        .windows(2)
        .filter(|it| it[0].items != it[1].items);
    Ok(Verdict {
        was_mid_commit: !recovery.is_empty(),
        had_faults,
        acknowledged,
        acknowledged_moves: moves.count(),
    })
}

/// How many events come before the cut. Most events are writes, so half the cuts come at a sync or
/// an acknowledgement, where there is most to lose.
fn moment(events: &[Event], random: &mut Rng) -> usize {
    let turns = (0..events.len()).filter(|&at| !matches!(events[at], Event::Write(..)));
    match random.choice(Vec::from_iter(turns)) {
        Some(turn) if random.bool() => turn + random.usize(..2),
        _ => random.usize(..=events.len()),
    }
}

/// Checks the save on a disk, and returns what opening it did.
fn reopen(disk: &Disk, allowed: &[State], is_reader_first: bool) -> Result<Vec<Event>> {
    let (_folder, path) = vacant()?;
    disk.write(&path)?;
    let recording = Recording::start();
    let opened = match is_reader_first {
        true => Save::open_read_only(&path),
        false => Save::open(&path),
    };
    let recovery = recording.finish();
    let state = State::of(&mut opened?)?;
    ensure!(
        state.has_each_item_once(),
        "an item is in two places, or in none"
    );
    ensure!(
        allowed.contains(&state),
        "it lacks an acknowledged edit, or holds part of one"
    );

    let mut save = Save::open(&path)?;
    let far = ChunkKey::new(0, [0, 9, 0]);
    save.write_chunks(&[(far, &Chunk::AIR)], &BlockRegistry::new())?;
    ensure!(State::of(&mut save)? == state, "the next commit changed it");
    let found = verify(&path)?;
    ensure!(found.is_sound(), "{found:?}");
    Ok(recovery)
}

fn vacant() -> Result<(TempDir, PathBuf)> {
    let folder = TempDir::new()?;
    let path = folder.path().join("world.voxweir");
    Ok((folder, path))
}
