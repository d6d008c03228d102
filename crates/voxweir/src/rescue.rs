//! Keeps a world's edits in a new save, when they cannot go to their own or there is none.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, fs};

use anyhow::{Result, anyhow};
use voxweir_rewind::AtomicQueue;
use voxweir_runtime::{Base, SAVE_EXTENSION};
use voxweir_save::{Save, SaveError};
use voxweir_voxel::{BlockRegistry, StorageError};
use voxweir_world::{Budget, BusyError, Notice, StreamError};

use crate::source::{AppWorld, SharedSave};

/// As a folder, which leaves a save's name bare.
const WORKING_DIRECTORY: &str = "";

/// What a world was opened from, and so what a new save of it starts as.
pub(crate) struct Origin {
    base: Base,
    /// The save that the world writes to, which changes with each move.
    save: Option<SharedSave>,
    /// While a move is under way, the IO thread sends its new save here.
    moving: Option<Arc<AtomicQueue<(SharedSave, NewSave)>>>,
}

/// A save that a world has moved to. It displays as its path, and what it lacks.
pub(crate) struct NewSave {
    path: PathBuf,
    /// How many of the old save's records could not be read.
    left_out: usize,
}

impl fmt::Display for NewSave {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.path.display())?;
        match self.left_out {
            0 => Ok(()),
            count => write!(
                out,
                ", less {count} of the old save's records that cannot be read"
            ),
        }
    }
}

impl Origin {
    pub(crate) fn new(base: Base, save: Option<SharedSave>) -> Self {
        Self {
            base,
            save,
            moving: None,
        }
    }

    pub(crate) fn has_save(&self) -> bool {
        self.save.is_some()
    }

    /// Whether it is a Minecraft world. A save of one holds all of it, which is too much to make in passing.
    pub(crate) fn is_read_in_place(&self) -> bool {
        matches!(self.base, Base::Minecraft(_))
    }

    pub(crate) fn is_imported(&self) -> bool {
        matches!(self.base, Base::Imported(_))
    }

    pub(crate) fn is_moving(&self) -> bool {
        self.moving.is_some()
    }

    /// Moves the world to a new save in the working directory, or failing that in the system's
    /// temporary one, and blocks until every edit that it has accepted is there. The caller tells
    /// the user. It takes the world's errors and notices, and first finishes any move that is under way.
    ///
    /// After an error the edits are still in memory.
    pub(crate) fn rescue(&mut self, world: &mut AppWorld) -> Result<NewSave> {
        self.rescue_into(world, &[WORKING_DIRECTORY.into(), std::env::temp_dir()])
    }

    fn rescue_into(&mut self, world: &mut AppWorld, folders: &[PathBuf]) -> Result<NewSave> {
        // The saves that the world has moved to, and that no later one is known to hold all of.
        let mut made = Vec::<NewSave>::new();
        let mut first_failure = None;
        let under_way = self.is_moving().then_some(None);
        for folder in under_way.into_iter().chain(folders.iter().map(Some)) {
            while folder.is_some_and(|folder| self.start_move_into(world, folder).is_err()) {
                world.wait(Duration::from_millis(10));
                drop(world.update(&[], Budget::UNLIMITED));
            }
            let flushed = world.flush();
            let errors: Vec<_> = std::iter::from_fn(|| world.pop_error()).collect();
            let moved = self.end_move();
            let failure = match (&moved, &flushed) {
                (Some(_), Err(error)) => format!("{:#}", anyhow!(error.clone())),
                _ => move_failure(&errors).unwrap_or_default().to_owned(),
            };
            first_failure.get_or_insert(failure);
            made.extend(moved);
            if take_news_of_move(world) {
                remove_all_but_the_last(&mut made);
            }
            if let Some(new) = made.pop_if(|_| flushed.is_ok()) {
                return Ok(new);
            }
        }
        let cause = first_failure.unwrap_or_default();
        let names = Vec::from_iter(made.iter().map(NewSave::to_string)).join(" and ");
        Err(match made.len() {
            0 => anyhow!("cannot make a new save: {cause}"),
            1 => anyhow!("a new save failed ({cause}), so {names} lacks some edits"),
            _ => anyhow!("a new save failed ({cause}), so {names} each lack some edits"),
        })
    }

    /// Starts to move the world to a new save in the working directory, and does not block.
    pub(crate) fn start_move(&mut self, world: &mut AppWorld) -> Result<(), BusyError> {
        self.start_move_into(world, Path::new(WORKING_DIRECTORY))
    }

    fn start_move_into(&mut self, world: &mut AppWorld, folder: &Path) -> Result<(), BusyError> {
        let made = Arc::new(AtomicQueue::new(1));
        let sender = Arc::clone(&made);
        let (base, old) = (self.base.clone(), self.save.clone());
        let (folder, blocks) = (folder.to_owned(), world.blocks().clone());
        world.move_storage(move || {
            let made = make_save(&folder, old.as_ref(), &base, &blocks);
            let (save, new) = made.map_err(StorageError::new)?;
            let save = SharedSave::new(save);
            sender.push_evicting((save.clone(), new));
            Ok(save)
        })?;
        self.moving = Some(made);
        Ok(())
    }

    /// Call this after each update, with the errors that it gave. Returns the new save once a move
    /// has succeeded.
    pub(crate) fn follow_move(
        &mut self,
        world: &mut AppWorld,
        errors: &[StreamError],
    ) -> Option<NewSave> {
        let is_over = take_news_of_move(world) || move_failure(errors).is_some();
        is_over.then(|| self.end_move())?
    }

    /// Returns the new save of a move that is over, if the world now writes to it. The world's notice
    /// cannot tell: after a move in the middle of a staged edit, that waits for a commit, which may fail.
    fn end_move(&mut self) -> Option<NewSave> {
        let (save, new) = self.moving.take()?.pop()?;
        if save.is_shared() {
            self.save = Some(save);
            return Some(new);
        }
        drop(save);
        // It holds nothing that the world's storage does not, so one that stays does no harm.
        let _ = fs::remove_file(new.path);
        None
    }
}

/// Whether the world's storage has committed all that it got in a move.
fn take_news_of_move(world: &mut AppWorld) -> bool {
    let notices = std::iter::from_fn(|| world.pop_notice());
    notices.filter(|it| *it == Notice::StorageMoved).count() > 0
}

fn remove_all_but_the_last(saves: &mut Vec<NewSave>) {
    if let Some(mut last) = saves.pop() {
        for superseded in saves.drain(..) {
            last.left_out += superseded.left_out;
            let _ = fs::remove_file(superseded.path);
        }
        saves.push(last);
    }
}

fn move_failure(errors: &[StreamError]) -> Option<&str> {
    errors.iter().rev().find_map(|error| match error {
        StreamError::Move { cause, .. } => Some(&**cause),
        _ => None,
    })
}

/// Makes `world.voxweir`, or `rescued.voxweir` from another save, with a number if that is taken.
fn make_save(
    folder: &Path,
    old: Option<&SharedSave>,
    base: &Base,
    blocks: &BlockRegistry,
) -> Result<(Save, NewSave), SaveError> {
    let stem = if old.is_some() { "rescued" } else { "world" };
    let numbered = (2..=u16::MAX).map(|number| format!("{stem}-{number}"));
    for name in [stem.to_owned()].into_iter().chain(numbered) {
        let (path, mut left_out) = (folder.join(name).with_extension(SAVE_EXTENSION), 0);
        let made = match old.map(|old| (old, old.with(|old| old.copy_to(&path)))) {
            None => base.create_save(&path, blocks),
            // The move itself copies what can be read of a damaged or vanished disk.
            Some((old, Err(error))) if !is_name_taken(&error) => {
                left_out = leave_out_unreadable(old);
                base.create_save(&path, blocks)
            }
            Some((_, copied)) => copied,
        };
        if !made.as_ref().is_err_and(is_name_taken) {
            return Ok((made?, NewSave { path, left_out }));
        }
    }
    Err(SaveError::Exists)
}

/// Has a move of the storage skip the records that cannot be read now, and returns their number.
fn leave_out_unreadable(shared: &SharedSave) -> usize {
    let (unreadable, unclaimed) = shared.with(|save| {
        let mut keys: HashSet<_> = save.chunk_keys().collect();
        keys.retain(|&key| save.read_chunk(key).is_err());
        (keys, save.unclaimed_records().len())
    });
    let count = unreadable.len() + unclaimed;
    shared.unlist(unreadable);
    count
}

/// Another program may be making the same name just now, as when a log-off ends two at once.
fn is_name_taken(error: &SaveError) -> bool {
    matches!(error, SaveError::Exists | SaveError::InUse)
}

#[cfg(test)]
mod tests;
