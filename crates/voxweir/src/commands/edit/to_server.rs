//! A script's edits, on their way to a server.

use std::collections::VecDeque;
use std::fmt::Display;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use voxweir_net::{ClientEvent, EditRefusal};
use voxweir_runtime::Remote;
use voxweir_voxel::BlockBox;
use voxweir_world::{Budget, Edit};

use super::keeper::{Keeper, Stop, bad_line};
use crate::source::AppWorld;

/// About two seconds of what a server allows by default. Ctrl-C waits for them.
const MOST_UNSAVED_CHUNKS: usize = 8192;

struct Sent {
    number: u64,
    line: u64,
    chunks: usize,
}

pub(super) struct ToServer {
    remote: Remote,
    /// The edits that are not known to be durable, and their chunks in all.
    unsaved: VecDeque<Sent>,
    unsaved_chunks: usize,
    refused_line: Option<u64>,
    cannot_save: bool,
    new_failure: Option<&'static str>,
}

impl ToServer {
    pub(super) fn new(remote: Remote) -> Self {
        Self {
            remote,
            unsaved: VecDeque::new(),
            unsaved_chunks: 0,
            refused_line: None,
            cannot_save: false,
            new_failure: None,
        }
    }

    fn failure(&self, cause: impl Display) -> Stop {
        Stop::SaveFailed(match self.unsaved.front() {
            Some(first) => anyhow!(
                "edits from line {} on may not be saved: {cause}",
                first.line
            ),
            None => anyhow!("{cause}"),
        })
    }

    fn forget_saved(&mut self) {
        while let Some(sent) =
            (self.unsaved).pop_front_if(|it| it.number <= self.remote.client.saved_through())
        {
            self.unsaved_chunks -= sent.chunks;
            self.cannot_save = false;
        }
    }
}

impl Keeper for ToServer {
    fn edit(&mut self, world: &mut AppWorld, mut edit: Edit, line: u64) -> Result<(), Stop> {
        let chunks = edit.chunks().map_or(1, |keys| keys.len().max(1));
        let number = loop {
            match self.remote.client.edit(world, edit) {
                Ok(number) => break number,
                Err(refusal) if refusal.reason == EditRefusal::Full => edit = refusal.edit,
                Err(refusal) => return Err(bad_line(line)(refusal.reason.into())),
            }
            self.catch_up(world)?;
        };
        self.unsaved.push_back(Sent {
            number,
            line,
            chunks,
        });
        self.unsaved_chunks += chunks;
        Ok(())
    }

    fn is_current(&self) -> bool {
        self.remote.client.is_current()
    }

    fn check(&mut self, _: BlockBox) -> Result<()> {
        Ok(())
    }

    fn is_applying(&self, _: &AppWorld) -> bool {
        !self.unsaved.is_empty()
    }

    fn is_behind(&mut self, _: &AppWorld) -> bool {
        self.unsaved_chunks > MOST_UNSAVED_CHUNKS
    }

    fn update(&mut self, world: &mut AppWorld) -> Result<(), Stop> {
        let traded = self.remote.client.update(world, Instant::now());
        drop(world.update(&[], Budget::UNLIMITED));
        let mut refusal = None;
        while let Some(event) = self.remote.client.pop_event() {
            match event {
                ClientEvent::Refused(number, reason) => {
                    self.refused_line = self
                        .unsaved
                        .iter()
                        .find(|it| it.number == number)
                        .map(|it| it.line);
                    refusal = self
                        .refused_line
                        .map(|line| bad_line(line)(anyhow!(reason)));
                }
                ClientEvent::Disconnected => {
                    self.new_failure = Some("the connection to the server is lost")
                }
                ClientEvent::CannotSave => {
                    (self.cannot_save, self.new_failure) =
                        (true, Some("the server cannot write its save"))
                }
                _ => {}
            }
        }
        self.forget_saved();
        refusal.map_or(Ok(()), Err)?;
        traded.map_err(|error| self.failure(error))?;
        world
            .pop_error()
            .map_or(Ok(()), |error| Err(Stop::Script(error.into())))
    }

    fn catch_up(&mut self, world: &mut AppWorld) -> Result<(), Stop> {
        thread::sleep(Duration::from_millis(1));
        self.update(world)?;
        match self.cannot_save {
            true => Err(self.failure("the server cannot write its save")),
            false => Ok(()),
        }
    }

    fn take_new_failure(&mut self) -> Option<String> {
        self.new_failure.take().map(str::to_owned)
    }

    fn save(&mut self, world: &mut AppWorld, _: u64) -> Result<(), Stop> {
        self.remote.client.save();
        while !self.unsaved.is_empty() {
            self.catch_up(world)?;
        }
        Ok(())
    }

    fn last_effective(&self, line: u64) -> u64 {
        self.refused_line.map_or(line, |refused| refused - 1)
    }

    fn give_up(&mut self, _: &mut AppWorld, _: u64, unsaved: anyhow::Error) -> anyhow::Error {
        unsaved
    }
}
