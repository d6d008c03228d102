//! One connection that has been let in: what the client asks for, and its edits.

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use voxweir_rewind::Subscriber;
use voxweir_voxel::BaseWorld;
use voxweir_world::World;
use voxweir_world::mesh::Mesher;

use super::changes::{Change, Changes, Subject};
use super::judging::{Unpacked, judge, unpack};
use super::member::{Later, Member};
use super::sending::Told;
use super::watches::Watches;
use crate::bucket::Bucket;
use crate::limits::{WINDOW_BYTES, WINDOW_EDITS};
use crate::pipe::Pipe;
use crate::sync::Arc;
use crate::wire::{Identity, Key, Number, NumberedEdit, Request};
use crate::{EditRefusal, Limits, Player, PlayerId, Pose, Rules};

/// The furthest that a chunk is sent unasked.
const MOST_NEAR: u32 = 1024;

pub(super) struct Session {
    pub(super) identity: Identity,
    pub(super) can_edit: bool,
    pub(super) outgoing: Arc<Pipe>,
    pub(super) heard_at: Instant,
    pub(super) pose: Option<Pose>,
    pub(super) near: f64,
    /// Its edits that have yet to be dealt with, each with its bytes.
    edits: VecDeque<(NumberedEdit, usize)>,
    edit_bytes: usize,
    /// The first of them, or why it is refused, while it waits for the world.
    unpacked: Option<Result<Unpacked, String>>,
    /// The last refusal that it says it has heard.
    heard: Number,
    /// Whether it has asked for a save that must follow those edits.
    wants_save: bool,
    pub(super) watches: Watches,
    pub(super) owed_data: BTreeSet<Arc<str>>,
    pub(super) changes: Subscriber<Subject, Change>,
    pub(super) players: Subscriber<PlayerId, Player>,
    pub(super) download: Bucket,
    pub(super) told: Told,
}

/// The client has broken the protocol.
pub(super) struct Violation;

impl Session {
    pub(super) fn new(
        identity: Identity,
        can_edit: bool,
        outgoing: Arc<Pipe>,
        (changes, players): (Subscriber<Subject, Change>, Subscriber<PlayerId, Player>),
        limits: &Limits,
        now: Instant,
    ) -> Self {
        Self {
            identity,
            can_edit,
            outgoing,
            heard_at: now,
            pose: None,
            near: 0.0,
            edits: VecDeque::new(),
            edit_bytes: 0,
            unpacked: None,
            heard: 0,
            wants_save: false,
            watches: Watches::default(),
            owed_data: BTreeSet::new(),
            changes,
            players,
            download: Bucket::new(limits.download_bytes_a_second),
            told: Told::new(now),
        }
    }

    pub(super) fn take(
        &mut self,
        request: Request,
        bytes: usize,
        changes: &mut Changes,
        limits: &Limits,
    ) -> Result<(), Violation> {
        match request {
            Request::Ping => {}
            Request::Pose { pose, near } => {
                (self.pose, self.near) = (Some(pose), near.min(MOST_NEAR).into())
            }
            Request::Keep(mut keys) => {
                keys.retain(|key| !self.watches.contains(key.0));
                return self.take(Request::Watch(keys), bytes, changes, limits);
            }
            Request::Heard(number) => self.heard = number,
            Request::Watch(keys) => {
                for Key(key) in keys {
                    // A client keeps to the limit, but cannot count the chunks that are being pushed to it.
                    if self.watches.len() >= 2 * limits.view_chunks as usize
                        && !self.watches.contains(key)
                    {
                        return Err(Violation);
                    }
                    self.watches.watch(key, changes);
                }
            }
            Request::Unwatch(keys) => keys
                .into_iter()
                .for_each(|key| self.watches.unwatch(key.0, changes)),
            Request::Edit(_)
                if self.edits.len() >= WINDOW_EDITS || self.edit_bytes > WINDOW_BYTES =>
            {
                return Err(Violation);
            }
            Request::Edit(edit) => {
                self.edit_bytes += bytes;
                self.edits.push_back((edit, bytes));
            }
            Request::Save => self.wants_save = true,
        }
        Ok(())
    }

    /// Deals with its edits in order, as far as its rate and the world's room allow.
    pub(super) fn apply_edits<G: BaseWorld, M: Mesher>(
        &mut self,
        member: &mut Member,
        world: &mut World<G, M>,
        rules: &mut impl Rules<G, M>,
        (changes, limits): (&Changes, &Limits),
        now: Instant,
    ) -> Result<(), Later> {
        member.rate.fill(now);
        member.note_heard(self.heard);
        while let Some((numbered, bytes)) = self.edits.front() {
            let number = numbered.number;
            if number > member.record.accepted {
                if !member.has_room() || self.unpacked.is_none() && member.rate.wait().is_some() {
                    return Err(Later);
                }
                let unpacked = self.unpacked.get_or_insert_with(|| match self.can_edit {
                    true => unpack(numbered, member, world, limits),
                    false => Err(EditRefusal::ReadOnly.to_string()),
                });
                let verdict = match unpacked {
                    // Otherwise a stream of edits could keep a chunk from ever being sent.
                    Ok(it) if it.chunks.iter().any(|&key| changes.is_unpublished(key)) => {
                        return Err(Later);
                    }
                    Ok(it) => judge(&it.edit, member.player, world, rules).map(|()| &*it),
                    Err(reason) => Err(reason.clone()),
                };
                match verdict {
                    Ok(unpacked) => member.apply(number, unpacked, world, limits)?,
                    Err(reason) => {
                        member.refuse(number, &reason, self.can_edit.then_some(&mut *world))?
                    }
                }
            }
            (self.edit_bytes, self.unpacked) = (self.edit_bytes - bytes, None);
            self.edits.pop_front();
        }
        Ok(())
    }

    /// Whether it has asked for a save, and the world has all that it sent before.
    pub(super) fn take_wish_to_save(&mut self) -> bool {
        self.edits.is_empty() && std::mem::take(&mut self.wants_save)
    }
}
