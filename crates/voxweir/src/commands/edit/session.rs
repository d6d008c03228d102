//! Runs a script's lines on a world, and says when they are durable.

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use voxweir_voxel::{BlockBox, Face, Turn, Volume, VolumeError};
use voxweir_world::Edit;

use super::clipboard::Clipboard;
use super::keeper::{Keeper, Stop, bad_line};
use super::resolver::Resolver;
use crate::output;
use crate::script::Command;
use crate::source::AppWorld;

/// What is left to do for a line, once its names have been looked up.
enum Task {
    Edit(Edit),
    Copy(BlockBox),
    Turn(Turn),
    Flush,
}

pub(super) struct Session {
    world: AppWorld,
    keeper: Box<dyn Keeper>,
    resolver: Resolver,
    clipboard: Clipboard,
    json: bool,
    bar: ProgressBar,
    /// The last line that has run.
    line: u64,
    /// The last line that has been acknowledged.
    saved_line: u64,
}

impl Session {
    pub(super) fn new(
        world: AppWorld,
        keeper: Box<dyn Keeper>,
        resolver: Resolver,
        json: bool,
        bar: ProgressBar,
    ) -> Self {
        Self {
            world,
            keeper,
            resolver,
            clipboard: Clipboard::default(),
            json,
            bar,
            line: 0,
            saved_line: 0,
        }
    }

    pub(super) fn line(&self) -> u64 {
        self.line
    }

    pub(super) fn is_applying(&self) -> bool {
        self.keeper.is_applying(&self.world)
    }

    pub(super) fn take_new_failure(&mut self) -> Option<String> {
        self.keeper.take_new_failure()
    }

    pub(super) fn is_behind(&mut self) -> bool {
        self.keeper.is_behind(&self.world)
    }

    pub(super) fn catch_up(&mut self) -> Result<(), Stop> {
        self.keeper.catch_up(&mut self.world)
    }

    pub(super) fn update(&mut self) -> Result<(), Stop> {
        self.keeper.update(&mut self.world)
    }

    pub(super) fn run_line(&mut self, text: Result<String>) -> Result<(), Stop> {
        let number = self.line + 1;
        let bad_line = bad_line(number);
        let text = text.map_err(&bad_line)?;
        let command = Command::parse(&text).map_err(&bad_line)?;
        let task = command.map(|command| self.task_of(command)).transpose();
        match task.map_err(&bad_line)? {
            None => {}
            Some(Task::Edit(edit)) => self.keeper.edit(&mut self.world, edit, number)?,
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
                self.keeper.save(&mut self.world, number)?;
                self.saved_line = number;
                self.acknowledge().map_err(Stop::SaveFailed)?;
            }
        }
        self.line = number;
        Ok(())
    }

    /// Loads the box, unless the world knows all of it already.
    fn copy(&mut self, blocks: BlockBox, number: u64) -> Result<Volume, Stop> {
        let bad_line = bad_line(number);
        while !self.keeper.is_current() {
            self.catch_up()?;
        }
        match self.world.copy(blocks) {
            Err(VolumeError::Unknown(_)) => {}
            copied => return copied.map_err(|error| bad_line(error.into())),
        }
        self.keeper.check(blocks).map_err(&bad_line)?;
        let area = self.world.load_area(blocks);
        let area = area.map_err(|error| bad_line(error.into()))?;
        while !self.world.is_area_ready(area) {
            self.catch_up()?;
        }
        let copied = self.world.copy(blocks);
        self.world.release_area(area);
        copied.map_err(|error| bad_line(error.into()))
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

    fn acknowledge(&self) -> Result<()> {
        self.bar.suspend(|| {
            if self.json {
                output::print(serde_json::json!({ "saved": self.saved_line }))
            } else {
                output::print(format_args!("saved {}", self.saved_line))
            }
        })
    }

    /// Saves the lines that have run, and closes the world. Of a script that stopped early, it acknowledges only what is news.
    pub(super) fn finish(mut self, ran: Result<(), Stop>) -> Result<()> {
        let mut stop = ran.err();
        let saved = loop {
            match self.keeper.save(&mut self.world, self.line) {
                // A line that a server refuses only now came before whatever stopped the script.
                Err(refusal @ Stop::Script(_)) => stop = Some(refusal),
                Err(Stop::SaveFailed(unsaved)) => break Err(unsaved),
                Ok(()) => break Ok(()),
            }
        };
        self.bar.finish_and_clear();
        let line = self.keeper.last_effective(self.line);
        let saved = match saved {
            Err(unsaved) => Err(self.keeper.give_up(&mut self.world, line, unsaved)),
            Ok(()) => self.close(line, stop.is_none()),
        };
        match (stop, saved) {
            (None, saved) | (Some(Stop::SaveFailed(_)), saved @ Err(_)) => saved,
            (Some(Stop::Script(error) | Stop::SaveFailed(error)), Ok(())) => Err(error),
            (Some(Stop::Script(error)), Err(unsaved)) => {
                Err(anyhow!("{error:#}; also, {unsaved:#}"))
            }
        }
    }

    fn close(mut self, line: u64, has_reached_end: bool) -> Result<()> {
        if std::mem::replace(&mut self.saved_line, line) < line || has_reached_end {
            self.acknowledge()?;
        }
        Ok(self.world.shutdown()?)
    }
}
