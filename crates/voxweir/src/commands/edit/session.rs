//! Runs a script's lines on a world, and says when they are durable.

use std::time::Duration;

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use voxweir_materials::MaterialSet;
use voxweir_runtime::EditQueue;
use voxweir_world::{Budget, Edit, StreamError};

use super::Stop;
use super::backlog::Backlog;
use super::records::Records;
use super::resolver::Resolver;
use crate::cli::EditArguments;
use crate::output;
use crate::rescue::Origin;
use crate::script::Command;
use crate::source::AppWorld;

const LONGEST_WAIT: Duration = Duration::from_millis(50);

pub(super) struct Session {
    world: AppWorld,
    origin: Origin,
    records: Records,
    backlog: Backlog,
    editor: EditQueue,
    resolver: Resolver,
    save_name: String,
    json: bool,
    bar: ProgressBar,
    /// The last line that has run.
    line: u64,
    /// The last line that is known to be durable.
    saved_line: u64,
    /// Why writes are failing, if they are.
    failure: Option<StreamError>,
    is_failure_told: bool,
}

impl Session {
    pub(super) fn new(
        world: AppWorld,
        origin: Origin,
        records: Records,
        offered: MaterialSet,
        arguments: &EditArguments,
        bar: ProgressBar,
    ) -> Self {
        Self {
            world,
            origin,
            records,
            backlog: Backlog::default(),
            editor: EditQueue::default(),
            resolver: Resolver::new(offered, arguments.no_materials),
            save_name: arguments.save.display().to_string(),
            json: arguments.json,
            bar,
            line: 0,
            saved_line: 0,
            failure: None,
            is_failure_told: false,
        }
    }

    pub(super) fn line(&self) -> u64 {
        self.line
    }

    /// Whether edits are waiting for their chunks.
    pub(super) fn is_applying(&self) -> bool {
        let stats = self.world.stats();
        stats.pending > 0 && !stats.is_save_failing
    }

    /// Why an autosave failed, once for each run of failures.
    pub(super) fn take_new_failure(&mut self) -> Option<&StreamError> {
        let is_told = std::mem::replace(&mut self.is_failure_told, self.failure.is_some());
        self.failure.as_ref().filter(|_| !is_told)
    }

    /// Returns once the world has accepted the line, so that none runs after a bad one.
    pub(super) fn run_line(&mut self, text: Result<String>) -> Result<(), Stop> {
        let number = self.line + 1;
        let bad_line = |cause: anyhow::Error| Stop::Script(cause.context(format!("line {number}")));
        let text = text.map_err(bad_line)?;
        let Some(command) = Command::parse(&text).map_err(bad_line)? else {
            self.line = number;
            return Ok(());
        };
        let Some(edit) = self.edit_of(command).map_err(bad_line)? else {
            self.line = number;
            return self
                .save()
                .and_then(|()| self.acknowledge())
                .map_err(Stop::SaveFailed);
        };
        self.records.check(&edit).map_err(bad_line)?;
        self.editor
            .push(number, edit.clone())
            .expect("the queue is emptied after each line");
        loop {
            let offered = self.editor.flush(&mut self.world, LONGEST_WAIT);
            offered.map_err(|rejection| bad_line(rejection.reason.into()))?;
            if self.editor.is_empty() {
                self.backlog.add(&edit, self.world.stats().pending);
                self.line = number;
                return Ok(());
            }
            self.catch_up()?;
        }
    }

    /// Whether the world has so much to do that the next line should wait.
    pub(super) fn is_behind(&mut self) -> bool {
        self.backlog.is_full(self.world.stats().pending)
    }

    /// Gives the world a moment to make room.
    pub(super) fn catch_up(&mut self) -> Result<(), Stop> {
        // It will have none until its writes succeed.
        if self.world.stats().is_save_failing {
            self.save().map_err(Stop::SaveFailed)?;
        }
        self.world.wait(LONGEST_WAIT);
        self.update()
    }

    /// `None` for a flush.
    fn edit_of(&mut self, command: Command<'_>) -> Result<Option<Edit>> {
        let mut block = |name| self.resolver.block(name, &mut self.world);
        Ok(Some(match command {
            Command::Set(position, name) => Edit::Set {
                position,
                block: block(name)?,
            },
            Command::Box(blocks, name) => Edit::Box {
                blocks,
                block: block(name)?,
            },
            Command::Sphere(centre, radius, name) => Edit::Sphere {
                centre,
                radius,
                block: block(name)?,
            },
            Command::Stamp(path, offset) => Edit::Stamp {
                model: self.resolver.model(path, &mut self.world)?,
                offset,
            },
            Command::Undo => Edit::Undo,
            Command::Redo => Edit::Redo,
            Command::Flush => return Ok(None),
        }))
    }

    /// Lets the world apply and autosave. A write may succeed later, but a chunk that cannot be
    /// loaded ends the script.
    pub(super) fn update(&mut self) -> Result<(), Stop> {
        // With no viewer there are no meshes.
        drop(self.world.update(&[], Budget::UNLIMITED));
        while let Some(error) = self.world.pop_error() {
            match error {
                StreamError::Write { .. } => self.failure = Some(error),
                StreamError::Undo { .. } => output::log(format_args!("warning: {error}")),
                _ => return Err(Stop::SaveFailed(self.unsaved(Some(error)))),
            }
        }
        self.failure
            .take_if(|_| !self.world.stats().is_save_failing);
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        self.world
            .flush()
            .map_err(|error| self.unsaved(error.cause))?;
        self.saved_line = self.line;
        Ok(())
    }

    fn unsaved(&self, cause: Option<StreamError>) -> anyhow::Error {
        let (name, line) = (&self.save_name, self.saved_line + 1);
        let summary = format!("edits from line {line} on are not all saved in {name}");
        match cause.or_else(|| self.failure.clone()) {
            // A save names the chunk itself.
            Some(StreamError::Read { cause, .. }) => {
                anyhow!("{summary}: {cause}; run `voxweir verify`")
            }
            Some(cause) => anyhow!("{summary}: {cause}"),
            None => anyhow!("{summary}; run `voxweir verify`"),
        }
    }

    fn acknowledge(&self) -> Result<()> {
        self.bar.suspend(|| {
            if self.json {
                output::print(serde_json::json!({ "saved": self.saved_line }))
            } else {
                output::print(format_args!("saved {}", self.saved_line))
            }
        })
    }

    /// Saves the lines that have run, and closes the save. Of a script that stopped early, it
    /// acknowledges only what is news. If the save cannot take them, they go to a new one.
    pub(super) fn finish(mut self, has_reached_end: bool) -> Result<()> {
        let is_news = self.line > self.saved_line;
        let saved = self.save();
        self.bar.finish_and_clear();
        if let Err(unsaved) = saved {
            let line = self.line;
            return Err(match self.origin.rescue(&mut self.world) {
                Ok(new) => anyhow!("{unsaved}; the script up to line {line} is kept in {new}"),
                Err(failure) => anyhow!("{unsaved}; also, {failure:#}"),
            });
        }
        if has_reached_end || is_news {
            self.acknowledge()?;
        }
        Ok(self.world.shutdown()?)
    }
}
