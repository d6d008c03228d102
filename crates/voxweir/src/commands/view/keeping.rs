//! Keeps the window's edits, and says whether they are kept.

use anyhow::{Context, Result};
use voxweir_world::StreamError;

use crate::output;
use crate::stream::Stream;

pub(super) struct Keeping {
    /// Whether the user lets falling bodies change a save.
    allows_impacts: bool,
    /// Why a write failed, until everything is saved again.
    failure: Option<String>,
}

impl Keeping {
    pub(super) fn new(stream: &mut Stream, allows_impacts: bool) -> Self {
        let keeping = Self {
            allows_impacts,
            failure: None,
        };
        keeping.guard_against_impacts(stream);
        keeping
    }

    fn guard_against_impacts(&self, stream: &mut Stream) {
        let is_save = stream.origin.has_save() || stream.origin.is_moving();
        stream.impacts.are_dropped = is_save && !self.allows_impacts || stream.company.is_some();
    }

    /// Saves now. A world that is not a save becomes one, in the working directory.
    pub(super) fn save(&mut self, stream: &mut Stream) {
        if let Some(company) = &mut stream.company {
            return company.client_mut().save();
        } else if stream.origin.is_read_in_place() {
            return;
        } else if !stream.origin.has_save() && !stream.origin.is_moving() {
            // If the workers have no room, the title goes on saying that there is no save.
            let _ = stream.origin.start_move(&mut stream.world);
        }
        self.guard_against_impacts(stream);
        stream.world.save();
    }

    /// Returns news for the user, if there is any.
    pub(super) fn follow(&mut self, stream: &mut Stream, errors: &[StreamError]) -> Option<String> {
        let mut news = None;
        for error in errors {
            match error {
                StreamError::Write { cause, .. } | StreamError::WriteWorldData { cause, .. } => {
                    self.failure = Some(cause.clone());
                }
                _ => news = Some(error.to_string()),
            }
        }
        if let Some(new) = stream.origin.follow_move(&mut stream.world, errors) {
            let line = format!("this world is now kept in {new}");
            output::log(format_args!("{line}"));
            news = Some(line);
        }
        self.guard_against_impacts(stream);
        self.failure.take_if(|_| stream.is_saved());
        news
    }

    /// Blocks until every edit is in the world's save, or else in a new one, which it names. It
    /// uses neither the window nor the device. After an error the edits are still in memory.
    pub(super) fn keep_all(&mut self, stream: &mut Stream) -> Result<()> {
        if let Some(company) = &mut stream.company {
            return company.keep_all(&mut stream.world);
        }
        loop {
            stream.offer_edits();
            let flushed = stream.world.flush();
            // The flush has ended any move, and no frame has seen how.
            let errors: Vec<_> = std::iter::from_fn(|| stream.world.pop_error()).collect();
            self.follow(stream, &errors);
            if let Err(error) = flushed {
                let why = format!("{:#}", anyhow::Error::from(error));
                let new = (stream.origin.rescue(&mut stream.world)).context(why.clone())?;
                output::log(format_args!("warning: {why}; they are kept in {new}"));
            } else if !stream.origin.has_save() && stream.editor.accepted() > 0 {
                let new = stream.origin.rescue(&mut stream.world)?;
                output::log(format_args!("the edits are kept in {new}"));
            }
            if stream.editor.is_empty() {
                return Ok(());
            }
        }
    }

    pub(super) fn describe(&self, stream: &Stream) -> String {
        if let Some(company) = &stream.company {
            return company.describe();
        }
        match &self.failure {
            _ if stream.origin.is_read_in_place() => "read only".to_owned(),
            _ if stream.origin.is_moving() => "saving".to_owned(),
            _ if !stream.origin.has_save() => "no save yet: F5 makes one".to_owned(),
            Some(cause) => format!("NOT SAVED: {cause}"),
            None if stream.is_saved() => "all saved".to_owned(),
            None => "saving".to_owned(),
        }
    }
}
