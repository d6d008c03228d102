//! What SQLite does to a save's files on this thread.

use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;

use fastrand::Rng;

use crate::vfs;

/// Which of a save's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The `.voxweir` file.
    Save,
    /// Its rollback journal.
    Journal,
}

/// One step that a power cut can come before or after.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// These bytes are written at this offset.
    Write(Role, usize, Vec<u8>),
    /// The file is given this length.
    Truncate(Role, usize),
    /// The file's writes so far become durable.
    Sync(Role),
    /// The journal is made, empty.
    CreateJournal,
    /// The journal is removed.
    RemoveJournal,
    /// Whether the journal is there becomes durable.
    SyncFolder,
    /// The program is told that this many edits are saved.
    Acknowledge(usize),
}

/// How the disk misbehaves while the power is on.
#[derive(Clone, Debug, Default)]
pub enum Faults {
    /// It does not.
    #[default]
    None,
    /// One step in this many fails, at random, and has no effect.
    Random(u32, Rng),
    /// It cannot sync a folder, like some file systems.
    UnsyncableFolder,
    /// The file at this path is deleted at the next sync of a save, in the middle of its commit.
    Deletes(PathBuf),
}

thread_local! {
    static CURRENT: RefCell<Option<(Vec<Event>, Faults)>> = const { RefCell::new(None) };
}

/// Records the saves that are opened on this thread from now on, of which there should be one.
/// Their syncs are only recorded, and never reach the real disk.
#[derive(Debug)]
pub struct Recording(());

impl Recording {
    /// Starts with no events.
    pub fn start() -> Self {
        vfs::install();
        CURRENT.set(Some(Default::default()));
        Self(())
    }

    /// Changes how the disk behaves.
    pub fn set_faults(&self, faults: Faults) {
        CURRENT.with_borrow_mut(|current| current.as_mut().map(|current| current.1 = faults));
    }

    /// Notes that this many edits have been called saved.
    pub fn acknowledge(&self, edits: usize) {
        record(Event::Acknowledge(edits));
    }

    /// Ends it, and returns the events in order.
    pub fn finish(self) -> Vec<Event> {
        CURRENT.take().unwrap_or_default().0
    }
}

pub(crate) fn record(event: Event) {
    CURRENT.with_borrow_mut(|current| current.as_mut().map(|(events, _)| events.push(event)));
}

/// Whether the disk fails this step.
pub(crate) fn fails(event: &Event) -> bool {
    CURRENT.with_borrow_mut(|current| match current {
        Some((_, Faults::Random(one_in, random))) => random.u32(..*one_in) == 0,
        Some((_, Faults::UnsyncableFolder)) => *event == Event::SyncFolder,
        Some((_, Faults::Deletes(path))) => {
            *event == Event::Sync(Role::Save) && fs::remove_file(path).is_err()
        }
        Some((_, Faults::None)) | None => false,
    })
}
