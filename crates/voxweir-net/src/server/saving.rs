//! When the world is saved, and which of the clients' edits that makes durable.

use std::time::{Duration, Instant};

use voxweir_voxel::BaseWorld;
use voxweir_world::mesh::Mesher;
use voxweir_world::{SaveStatus, SaveTicket, World};

use super::member::Member;

/// How long a client's edit waits to be saved, unless some client asks for it sooner.
const PERIOD: Duration = Duration::from_secs(1);

/// One save is under way at a time, and covers every client.
#[derive(Default)]
pub(super) struct Saving {
    ticket: Option<SaveTicket>,
    due: Option<Instant>,
    pub(super) is_wanted: bool,
    pub(super) is_failing: bool,
}

impl Saving {
    pub(super) fn follow<'a, G: BaseWorld, M: Mesher>(
        &mut self,
        members: impl Iterator<Item = &'a mut Member>,
        world: &mut World<G, M>,
        now: Instant,
    ) {
        let status = self.ticket.map(|ticket| world.save_status(ticket));
        if status == Some(SaveStatus::Pending) {
            return;
        }
        self.ticket = None;
        self.is_failing = status.map_or(self.is_failing, |it| it == SaveStatus::Failed);
        let starts = self.is_wanted && !self.is_failing || self.due.is_some_and(|due| now >= due);
        let mut has_unsaved = false;
        for member in members {
            if status == Some(SaveStatus::Saved) {
                member.durable = member.saving;
            }
            has_unsaved |= member.durable < member.record.accepted;
            if starts {
                member.saving = member.record.accepted;
            }
        }
        if starts {
            (self.ticket, self.due, self.is_wanted) =
                (has_unsaved.then(|| world.save()), None, false);
        } else if has_unsaved {
            self.due.get_or_insert(now + PERIOD);
        }
    }
}
