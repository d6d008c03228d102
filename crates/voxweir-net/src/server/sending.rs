//! What a session is sent in a tick.
//!
//! Nothing is queued for a client but bytes, and those only while it has room. All else is worked out afresh from what it was last
//! told, so one that is slow or silent costs no more memory than one that keeps up.

use std::time::{Duration, Instant};

use voxweir_rewind::Update;
use voxweir_voxel::{BaseWorld, Chunk, ChunkKey, DataOwner, VoxelPos};
use voxweir_world::World;
use voxweir_world::mesh::Mesher;

use super::changes::{Changes, RETENTION, Subject};
use super::member::{Member, PREFIX};
use super::roster::Roster;
use super::session::Session;
use crate::wire::{self, Key, Keys, Look, MAX_NEWS_BYTES, News, Number, PackedChunk};
use crate::{Limits, Rules};

/// No more is written for a client while this much waits for its transport.
const MOST_WAITING_BYTES: usize = 128 << 10;

/// A client that is owed the removal of more of the world's data than this is sent all of that again.
const MOST_REMOVED_KEYS: usize = 4096;

const KEYS_A_MESSAGE: usize = 4096;
const BLOCKS_A_MESSAGE: usize = 64;
const PING_PERIOD: Duration = Duration::from_secs(1);

/// How far a client has been told of each thing.
pub(super) struct Told {
    blocks: usize,
    edited: usize,
    is_listed: bool,
    /// The tick of the last pull of the changes. `None` has everything sent again.
    pub(super) changes: Option<u64>,
    pub(super) players: Option<u64>,
    accepted: Number,
    settled: Number,
    durable: Number,
    cannot_save: bool,
    has_old_world_data: bool,
    at: Instant,
}

impl Told {
    pub(super) fn new(at: Instant) -> Self {
        Self {
            blocks: 0,
            edited: 0,
            is_listed: false,
            changes: None,
            players: None,
            accepted: 0,
            settled: 0,
            durable: 0,
            cannot_save: false,
            has_old_world_data: false,
            at,
        }
    }
}

/// What the sessions share in a tick.
pub(super) struct Round<'a, G: BaseWorld, M: Mesher, R> {
    pub(super) world: &'a mut World<G, M>,
    pub(super) rules: &'a mut R,
    pub(super) changes: &'a mut Changes,
    pub(super) roster: &'a mut Roster,
    pub(super) limits: &'a Limits,
    pub(super) cannot_save: bool,
    /// How many more whole chunks may be packed.
    pub(super) chunks_left: usize,
    pub(super) now: Instant,
}

struct Letter {
    bytes: Vec<u8>,
    room: usize,
}

impl Letter {
    fn push(&mut self, news: &News) -> usize {
        wire::push(&mut self.bytes, news)
    }

    fn has_room(&self) -> bool {
        self.bytes.len() < self.room
    }
}

impl<G: BaseWorld, M: Mesher, R: Rules<G, M>> Round<'_, G, M, R> {
    /// Returns how many bytes it has sent.
    pub(super) fn send(
        &mut self,
        session: &mut Session,
        member: &mut Member,
        waiting: usize,
    ) -> usize {
        session.download.fill(self.now);
        let room = session
            .download
            .left()
            .min(MOST_WAITING_BYTES.saturating_sub(waiting));

        let letter = &mut Letter {
            bytes: Vec::new(),
            room,
        };
        if room > 0 && self.list(session, letter) {
            self.tell_verdicts(session, member, letter);
            self.roster.tell(session, &mut letter.bytes);
            self.tell_changes(session, letter);
            self.tell_world_data(session, member, letter);
            self.tell_chunks(session, member, letter);
            self.tell_progress(session, member, letter);
        } else if session
            .told
            .changes
            .is_some_and(|last| last + RETENTION / 2 < self.changes.tick)
        {
            letter.room = 0;
            self.tell_changes(session, letter);
            let removed = session
                .owed_data
                .iter()
                .filter(|key| self.world.world_data(key).is_none());
            session
                .told
                .changes
                .take_if(|_| removed.count() > MOST_REMOVED_KEYS);
        }
        if room > 0 && letter.bytes.is_empty() && self.now >= session.told.at + PING_PERIOD {
            letter.push(&News::Ping);
        }
        if !letter.bytes.is_empty() {
            session.told.at = self.now;
            session.download.spend(letter.bytes.len());
            session.outgoing.write(&letter.bytes);
        }
        letter.bytes.len()
    }

    /// Sends the new blocks and edited chunks. Returns whether the client has them all, as all that follows assumes.
    fn list(&mut self, session: &mut Session, letter: &mut Letter) -> bool {
        let (told, blocks) = (&mut session.told, self.world.blocks().as_slice());
        for batch in blocks[told.blocks..].chunks(BLOCKS_A_MESSAGE) {
            if !letter.has_room() {
                return false;
            }
            letter.push(&News::Blocks(batch.iter().map(Look::of).collect()));
            told.blocks += batch.len();
        }
        while told.edited < self.changes.edited.len() {
            if !letter.has_room() {
                return false;
            }
            let rest = &self.changes.edited[told.edited..];
            let batch = &rest[..rest.len().min(KEYS_A_MESSAGE)];
            let keys = Keys::pack(batch);
            told.edited += batch.len();
            // Asking would cost a round trip, between an edit and its picture.
            let from = session
                .pose
                .filter(|_| told.is_listed)
                .map(|it| it.position());
            let is_near = |key: &&ChunkKey| {
                from.is_some_and(|from| key.distance_squared(from) < session.near.powi(2))
            };
            let room = (self.limits.view_chunks as usize).saturating_sub(session.watches.len());
            let unwatched = batch
                .iter()
                .filter(is_near)
                .filter(|&&key| !session.watches.contains(key));
            let pushed = Vec::from_iter(unwatched.take(room).map(|&key| Key(key)));
            pushed
                .iter()
                .for_each(|key| session.watches.watch(key.0, self.changes));
            letter.push(&News::Edited { keys, pushed });
        }
        if !std::mem::replace(&mut told.is_listed, true) {
            letter.push(&News::Listed);
        }
        true
    }

    fn tell_verdicts(&self, session: &mut Session, member: &Member, letter: &mut Letter) {
        let told = std::mem::replace(&mut session.told.accepted, member.record.accepted);
        for &number in member
            .record
            .refused
            .iter()
            .filter(|&&number| number > told)
        {
            let reason = member.reasons.iter().find(|it| it.0 == number);
            letter.push(&News::Refused(
                number,
                reason
                    .map_or("the server refused it before it was restarted", |it| &it.1)
                    .to_owned(),
            ));
        }
        if told != member.record.accepted {
            letter.push(&News::Accepted(member.record.accepted));
        }
    }

    fn tell_changes(&mut self, session: &mut Session, letter: &mut Letter) {
        let Session {
            changes,
            watches,
            owed_data,
            told,
            ..
        } = session;
        let (pull, tick) = (
            changes.pull_latest().expect("this tick is committed"),
            self.changes.tick,
        );
        let is_in_step = |&last: &u64| last >= self.changes.whole_since;
        let (Update::Deltas(deltas), Some(last)) =
            (pull.update(), told.changes.replace(tick).filter(is_in_step))
        else {
            watches.owe_all();
            told.has_old_world_data = true;
            let keys = self.world.world_data_under("").map(|(key, _)| key);
            *owed_data = keys
                .filter(|key| !key.starts_with(PREFIX))
                .map(Into::into)
                .collect();
            return;
        };
        for (subject, change) in deltas
            .iter()
            .filter_map(|it| Some((it.key(), it.new_value()?)))
        {
            match (subject, &change.voxels) {
                (Subject::WorldData(key), _) => _ = owed_data.insert(key.clone()),
                (&Subject::Chunk(key), _) if !watches.contains(key) => {}
                (&Subject::Chunk(key), Some(voxels))
                    if change.previous <= last
                        && letter.has_room()
                        && !watches.is_owed(key)
                        && !self.world.has_pending_edits(key) =>
                {
                    letter.push(&News::Changes(Key(key), voxels.to_vec()));
                }
                (&Subject::Chunk(key), _) => watches.owe(key),
            }
        }
    }

    fn tell_world_data(&mut self, session: &mut Session, member: &Member, letter: &mut Letter) {
        if std::mem::take(&mut session.told.has_old_world_data) {
            letter.push(&News::ForgetWorldData);
        }
        while letter.has_room()
            && let Some(key) = session.owed_data.pop_first()
        {
            if self
                .rules
                .may_see(member.player, &DataOwner::World(key.clone()))
            {
                let data = self.world.world_data(&key).unwrap_or_default();
                letter.push(&News::WorldData((*key).into(), data.into()));
            }
        }
    }

    fn tell_chunks(&mut self, session: &mut Session, member: &Member, letter: &mut Letter) {
        let (watches, rules) = (&mut session.watches, &mut *self.rules);
        session.pose.inspect(|pose| watches.follow(pose.position()));
        watches.load(self.world, self.changes, self.now);
        let mut pack = |key: ChunkKey, chunk: &Chunk| {
            let owner = |voxel: Option<VoxelPos>| {
                voxel.map_or(DataOwner::Chunk(key), |it| {
                    DataOwner::Block(key.block_at(it))
                })
            };
            PackedChunk::pack(chunk, |voxel| rules.may_see(member.player, &owner(voxel)))
        };
        while letter.has_room()
            && self.chunks_left > 0
            && let Some((key, packed)) =
                watches.pop_loaded(self.world, self.changes, self.now, &mut pack)
        {
            self.chunks_left -= 1;
            let start = letter.bytes.len();
            if packed.is_none_or(|it| letter.push(&News::Chunk(Key(key), it)) > MAX_NEWS_BYTES) {
                letter.bytes.truncate(start);
                letter.push(&News::Failed(Key(key)));
            }
        }
    }

    fn tell_progress(&self, session: &mut Session, member: &mut Member, letter: &mut Letter) {
        let is_sent = |key: &mut ChunkKey| {
            !self.world.has_pending_edits(*key) && !session.watches.is_owed(*key)
        };
        let is_settled = |(_, keys): &mut (Number, Vec<ChunkKey>)| {
            while keys.pop_if(is_sent).is_some() {}
            keys.is_empty()
        };
        while member.unsettled.pop_front_if(is_settled).is_some() {}
        let settled =
            (member.unsettled.front()).map_or(member.record.accepted, |first| first.0 - 1);
        let told = &mut session.told;
        if std::mem::replace(&mut told.settled, settled) != settled {
            letter.push(&News::Settled(settled));
        }
        if std::mem::replace(&mut told.durable, member.durable) != member.durable {
            letter.push(&News::Durable(member.durable));
        }
        let cannot_save = self.cannot_save && member.durable < member.record.accepted;
        if !std::mem::replace(&mut told.cannot_save, cannot_save) && cannot_save {
            letter.push(&News::CannotSave);
        }
    }
}
