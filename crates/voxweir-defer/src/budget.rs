//! How much a flush may do.

use std::time::{Duration, Instant};

/// Limits on a flush. The next flush resumes where this one stopped.
///
/// Only applying commands is limited. Merging and sorting a batch are not divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    commands: usize,
    deadline: Option<Instant>,
}

impl Budget {
    /// No limit.
    pub const UNLIMITED: Self = Self::commands(usize::MAX);

    /// At most this many commands from each context, so that a busy one cannot starve the others.
    pub const fn commands(commands: usize) -> Self {
        Self {
            commands,
            deadline: None,
        }
    }

    /// Stops at a deadline, which is checked between commands. Each context still applies one
    /// command, so a flush that starts late makes progress.
    pub const fn until(deadline: Instant) -> Self {
        Self {
            deadline: Some(deadline),
            ..Self::UNLIMITED
        }
    }

    /// [`until`](Self::until) this long from now.
    pub fn from_now(duration: Duration) -> Self {
        Instant::now()
            .checked_add(duration)
            .map_or(Self::UNLIMITED, Self::until)
    }

    /// Also stops after this many commands from each context.
    #[must_use]
    pub const fn with_commands(self, commands: usize) -> Self {
        Self { commands, ..self }
    }

    /// How many more commands may be applied before asking again.
    #[inline]
    pub(crate) fn allowance(self, applied: usize) -> usize {
        let left = self.commands - applied;
        match self.deadline {
            None => left,
            Some(deadline) => left.min(usize::from(applied == 0 || Instant::now() < deadline)),
        }
    }
}
