//! The players, as a rewindable map that each session pulls when it has room.

use std::time::{Duration, Instant};

use voxweir_rewind::{Delta, HistoryOptions, Publisher, TimePoint, Update};

use super::session::Session;
use crate::wire::{self, News, Roll};
use crate::{Player, PlayerId};

const PERIOD: Duration = Duration::from_millis(50);

pub(super) struct Roster {
    pub(super) players: Publisher<PlayerId, Player>,
    commits: u64,
    due: Option<Instant>,
    /// The message for the last commit alone, which is what nearly every session needs.
    latest: Option<Vec<u8>>,
}

impl Roster {
    pub(super) fn new() -> Self {
        Self {
            players: Publisher::with_options(HistoryOptions::new().with_max_commits(16)),
            commits: 0,
            due: None,
            latest: None,
        }
    }

    pub(super) fn commit_if_due(&mut self, now: Instant) {
        if self.due.is_none_or(|due| now >= due) {
            (self.commits, self.due, self.latest) = (self.commits + 1, Some(now + PERIOD), None);
            self.players
                .commit(TimePoint::new(self.commits))
                .expect("the count only rises");
        }
    }

    pub(super) fn tell(&mut self, session: &mut Session, bytes: &mut Vec<u8>) {
        let last = session.told.players.replace(self.commits);
        if last == Some(self.commits) {
            return;
        }
        let pull = session
            .players
            .pull_latest()
            .expect("there has been a commit");
        let named =
            |id: &PlayerId, player: &Player| (*id, Some((*player.name).into()), player.pose);
        let message = || {
            let mut roll = Roll::default();
            match pull.update() {
                Update::Deltas(deltas) if last.is_some() => {
                    for delta in deltas {
                        match delta {
                            Delta::Updated { key, old, new } if old.name == new.name => {
                                roll.changed.push((*key, None, new.pose))
                            }
                            Delta::Inserted { key, new } | Delta::Updated { key, new, .. } => {
                                roll.changed.push(named(key, new))
                            }
                            Delta::Removed { key, .. } => roll.left.push(*key),
                        }
                    }
                }
                _ => {
                    (roll.is_whole, roll.changed) = (
                        true,
                        pull.view().iter().map(|(id, it)| named(id, it)).collect(),
                    )
                }
            }
            let mut message = Vec::new();
            if roll.is_whole || roll.changed.len() + roll.left.len() > 0 {
                wire::push(&mut message, &News::Players(roll));
            }
            message
        };
        match last == Some(self.commits - 1) {
            true => bytes.extend_from_slice(self.latest.get_or_insert_with(message)),
            false => bytes.extend(message()),
        }
    }
}
