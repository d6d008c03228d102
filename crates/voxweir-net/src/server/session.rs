//! One connection that has been let in: what the client asks for, and its edits.

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use voxweir_rewind::Subscriber;
use voxweir_voxel::BaseWorld;
use voxweir_world::World;
use voxweir_world::mesh::Mesher;

use super::changes::{Change, Changes, Subject};
use super::judging::judge;
use super::member::{Later, Member};
use super::sending::Told;
use super::watches::Watches;
use crate::bucket::Bucket;
use crate::limits::{WINDOW_BYTES, WINDOW_EDITS};
use crate::pipe::Pipe;
use crate::sync::Arc;
use crate::wire::{Identity, Key, NumberedEdit, Request};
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
        limits: &Limits,
        now: Instant,
    ) {
        member.rate.fill(now);
        while let Some((numbered, bytes)) = self.edits.front() {
            member.note_heard(numbered.heard);
            let number = numbered.number;
            let dealt_with = match number > member.record.accepted {
                false => Ok(()),
                true if !member.has_room() => Err(Later),
                true if !self.can_edit => {
                    member.refuse::<G, M>(number, &EditRefusal::ReadOnly.to_string(), None)
                }
                true => match judge(numbered, member, world, rules, limits) {
                    Ok((edit, volume)) => member.apply(number, edit, volume, world, limits),
                    Err(reason) => member.refuse(number, &reason, Some(world)),
                },
            };
            if dealt_with.is_err() {
                return;
            }
            self.edit_bytes -= bytes;
            self.edits.pop_front();
        }
    }

    /// Whether it has asked for a save, and the world has all that it sent before.
    pub(super) fn take_wish_to_save(&mut self) -> bool {
        self.edits.is_empty() && std::mem::take(&mut self.wants_save)
    }
}
