//! A script's edits, on their way to a save.

use std::time::Duration;

use anyhow::{Result, anyhow};
use voxweir_runtime::EditQueue;
use voxweir_voxel::{BlockBox, ChunkKey};
use voxweir_world::{Budget, Edit, StreamError};

use super::backlog::Backlog;
use super::keeper::{Keeper, Stop, bad_line};
use crate::output;
use crate::records::Records;
use crate::rescue::Origin;
use crate::source::AppWorld;

const LONGEST_WAIT: Duration = Duration::from_millis(50);

pub(super) struct ToSave {
    origin: Origin,
    records: Records,
    backlog: Backlog,
    editor: EditQueue,
    name: String,
    /// The last line that it has taken, and the last that is known to be durable.
    line: u64,
    saved_line: u64,
    /// Why writes are failing, if they are.
    failure: Option<StreamError>,
    is_failure_told: bool,
}

impl ToSave {
    pub(super) fn new(origin: Origin, records: Records, name: String) -> Self {
        Self {
            origin,
            records,
            backlog: Backlog::default(),
            editor: EditQueue::default(),
            name,
            line: 0,
            saved_line: 0,
            failure: None,
            is_failure_told: false,
        }
    }

    fn unsaved(&self, cause: Option<StreamError>) -> Stop {
        let (name, line) = (&self.name, self.saved_line + 1);
        let summary = format!("edits from line {line} on are not all saved in {name}");
        Stop::SaveFailed(match cause.or_else(|| self.failure.clone()) {
            // A save names the chunk itself.
            Some(StreamError::Read { cause, .. }) => {
                anyhow!("{summary}: {cause}; run `voxweir verify`")
            }
            Some(cause) => anyhow!("{summary}: {cause}"),
            None => anyhow!("{summary}; run `voxweir verify`"),
        })
    }
}

impl Keeper for ToSave {
    /// The world has accepted it by then, so no line runs after a bad one.
    fn edit(&mut self, world: &mut AppWorld, edit: Edit, line: u64) -> Result<(), Stop> {
        self.records.check(&edit).map_err(bad_line(line))?;
        (self.editor.push(line, edit.clone())).expect("the queue is emptied after each line");
        loop {
            let offered = self.editor.flush(world, LONGEST_WAIT);
            offered.map_err(|rejection| bad_line(line)(rejection.reason.into()))?;
            if self.editor.is_empty() {
                self.backlog.add(&edit, world.stats().pending);
                self.line = line;
                return Ok(());
            }
            self.catch_up(world)?;
        }
    }

    fn is_current(&self) -> bool {
        true
    }

    fn check(&mut self, blocks: BlockBox) -> Result<()> {
        self.records.check_chunks(ChunkKey::covering(blocks, 0))
    }

    fn is_applying(&self, world: &AppWorld) -> bool {
        let stats = world.stats();
        stats.pending > 0 && !stats.is_save_failing
    }

    fn is_behind(&mut self, world: &AppWorld) -> bool {
        self.backlog.is_full(world.stats().pending)
    }

    /// Lets the world apply and autosave. A write may succeed later, but a chunk that cannot be loaded ends the script.
    fn update(&mut self, world: &mut AppWorld) -> Result<(), Stop> {
        // With no viewer there are no meshes.
        drop(world.update(&[], Budget::UNLIMITED));
        while let Some(error) = world.pop_error() {
            match error {
                StreamError::Write { .. } => self.failure = Some(error),
                StreamError::Undo { .. } => output::log(format_args!("warning: {error}")),
                _ => return Err(self.unsaved(Some(error))),
            }
        }
        self.failure.take_if(|_| !world.stats().is_save_failing);
        Ok(())
    }

    fn catch_up(&mut self, world: &mut AppWorld) -> Result<(), Stop> {
        // It will have no room until its writes succeed.
        if world.stats().is_save_failing {
            self.save(world, self.line.max(self.saved_line))?;
        }
        world.wait(LONGEST_WAIT);
        self.update(world)
    }

    fn take_new_failure(&mut self) -> Option<String> {
        let is_told = std::mem::replace(&mut self.is_failure_told, self.failure.is_some());
        self.failure
            .as_ref()
            .filter(|_| !is_told)
            .map(ToString::to_string)
    }

    fn save(&mut self, world: &mut AppWorld, line: u64) -> Result<(), Stop> {
        world.flush().map_err(|error| self.unsaved(error.cause))?;
        self.saved_line = line;
        Ok(())
    }

    fn last_effective(&self, line: u64) -> u64 {
        line
    }

    fn give_up(
        &mut self,
        world: &mut AppWorld,
        line: u64,
        unsaved: anyhow::Error,
    ) -> anyhow::Error {
        match self.origin.rescue(world) {
            Ok(new) => anyhow!("{unsaved}; the script up to line {line} is kept in {new}"),
            Err(failure) => anyhow!("{unsaved}; also, {failure:#}"),
        }
    }
}
