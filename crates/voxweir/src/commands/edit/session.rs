//! Runs a script's lines on a world, and says when they are durable.

use std::time::Duration;

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use voxweir_materials::MaterialSet;
use voxweir_runtime::EditQueue;
use voxweir_voxel::{BlockBox, ChunkKey, Face, Turn, Volume, VolumeError};
use voxweir_world::{Budget, Edit, StreamError};

use super::Stop;
use super::backlog::Backlog;
use super::clipboard::Clipboard;
use super::records::Records;
use super::resolver::Resolver;
use crate::cli::EditArguments;
use crate::output;
use crate::rescue::Origin;
use crate::script::Command;
use crate::source::AppWorld;

const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// What is left to do for a line, once its names have been looked up.
enum Task {
    Edit(Edit),
    Copy(BlockBox),
    Turn(Turn),
    Flush,
}

pub(super) struct Session {
    world: AppWorld,
    origin: Origin,
    records: Records,
    backlog: Backlog,
    editor: EditQueue,
    resolver: Resolver,
    clipboard: Clipboard,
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
            resolver: Resolver::new(offered, arguments.no_materials, &origin),
            world,
            origin,
            records,
            backlog: Backlog::default(),
            editor: EditQueue::default(),
            clipboard: Clipboard::default(),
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
        let bad_line = bad_line(number);
        let text = text.map_err(&bad_line)?;
        let command = Command::parse(&text).map_err(&bad_line)?;
        let task = command.map(|command| self.task_of(command)).transpose();
        match task.map_err(&bad_line)? {
            None => {}
            Some(Task::Edit(edit)) => self.edit(edit, number)?,
            Some(Task::Copy(blocks)) => {
                let volume = self.copy(blocks, number)?;
                self.clipboard.hold(volume);
            }
            Some(Task::Turn(turn)) => {
                let turned = self.clipboard.turn(turn, &self.resolver, &mut self.world);
                turned.map_err(bad_line)?;
            }
            Some(Task::Flush) => {
                self.line = number;
                let saved = self.save().and_then(|()| self.acknowledge());
                saved.map_err(Stop::SaveFailed)?;
            }
        }
        self.line = number;
        Ok(())
    }

    fn edit(&mut self, edit: Edit, number: u64) -> Result<(), Stop> {
        self.records.check(&edit).map_err(bad_line(number))?;
        self.editor
            .push(number, edit.clone())
            .expect("the queue is emptied after each line");
        loop {
            let offered = self.editor.flush(&mut self.world, LONGEST_WAIT);
            offered.map_err(|rejection| bad_line(number)(rejection.reason.into()))?;
            if self.editor.is_empty() {
                self.backlog.add(&edit, self.world.stats().pending);
                return Ok(());
            }
            self.catch_up()?;
        }
    }

    /// Loads the box, unless the world knows all of it already.
    fn copy(&mut self, blocks: BlockBox, number: u64) -> Result<Volume, Stop> {
        let bad_line = bad_line(number);
        match self.world.copy(blocks) {
            Err(VolumeError::Unknown(_)) => {}
            copied => return copied.map_err(|error| bad_line(error.into())),
        }
        let chunks = ChunkKey::covering(blocks, 0);
        self.records.check_chunks(chunks).map_err(&bad_line)?;
        let area = self.world.load_area(blocks);
        let area = area.map_err(|error| bad_line(error.into()))?;
        while !self.world.is_area_ready(area) {
            self.catch_up()?;
        }
        let copied = self.world.copy(blocks);
        self.world.release_area(area);
        copied.map_err(|error| bad_line(error.into()))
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

    fn task_of(&mut self, command: Command<'_>) -> Result<Task> {
        let mut block = |name| self.resolver.block(name, &mut self.world);
        Ok(Task::Edit(match command {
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
            Command::Replace(blocks, names) => Edit::Replace {
                blocks,
                pairs: self.resolver.replacements(names, &mut self.world)?,
            },
            Command::Paste { at, skips_air } => Edit::Paste {
                volume: self.clipboard.volume()?,
                at,
                skips_air,
            },
            Command::Copy(blocks) => return Ok(Task::Copy(blocks)),
            Command::Turn { quarters, axis } => {
                let side = [Face::PosX, Face::PosY, Face::PosZ][axis];
                return Ok(Task::Turn(Turn::clockwise_from(side, quarters)));
            }
            Command::Mirror { axis } => {
                return Ok(Task::Turn(
                    [Turn::MIRROR_X, Turn::MIRROR_Y, Turn::MIRROR_Z][axis],
                ));
            }
            Command::Undo => Edit::Undo,
            Command::Redo => Edit::Redo,
            Command::Flush => return Ok(Task::Flush),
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

fn bad_line(number: u64) -> impl Fn(anyhow::Error) -> Stop {
    move |cause| Stop::Script(cause.context(format!("line {number}")))
}
