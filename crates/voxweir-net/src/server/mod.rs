//! The side that owns the truth.

mod changes;
mod judging;
mod member;
mod options;
mod reader;
mod roster;
mod saving;
mod sending;
mod session;
mod watches;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::time::Instant;

use hashbrown::HashMap;
use voxweir_defer::{Budget, ContextId, ContextOptions, Stage};
use voxweir_rewind::Subscriber;
use voxweir_voxel::{BaseWorld, Extent};
use voxweir_world::World;
use voxweir_world::mesh::Mesher;

use self::changes::Changes;
use self::member::{Member, Record};
pub use self::options::{DefaultRules, Rules, ServerOptions};
use self::reader::{Command, Content, turn_away};
pub(crate) use self::reader::{Gate, Reader};
use self::roster::Roster;
use self::saving::Saving;
use self::sending::Round;
use self::session::Session;
use crate::connection::Side;
use crate::pipe::Pipe;
use crate::player::as_name;
use crate::sync::Arc;
use crate::wire::{self, Hello, Identity, News, Place, Turndown, Welcome};
use crate::{Door, Player, PlayerId};

/// The most requests that a network thread can have waiting for the next tick, for each client.
const REQUESTS_A_TICK: usize = 128;

/// The most whole chunks that are packed in a tick, for all clients together. They take turns to go first.
const CHUNKS_A_TICK: usize = 128;

/// The most clients that are remembered while they are away.
const MOST_ABSENT: usize = 1024;

const MOST_EVENTS: usize = 4096;

/// Something that has happened to a [`Server`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// A client has connected, under this name.
    Joined(PlayerId, Arc<str>),
    /// A client's connection has ended. It may come back.
    Left(PlayerId, Arc<str>),
}

/// Shares a world with clients. The game keeps the world, and may edit it too.
///
/// A client that is slow, silent or gone never holds up an [`update`](Self::update) or another client.
pub struct Server {
    options: ServerOptions,
    requests: Stage<Command>,
    changes: Changes,
    roster: Roster,
    saving: Saving,
    members: BTreeMap<Identity, Member>,
    sessions: BTreeMap<PlayerId, Session>,
    /// By the address of its pipe, which a session keeps alive.
    by_pipe: HashMap<usize, PlayerId>,
    last_player: u32,
    last_visit: u64,
    events: VecDeque<ServerEvent>,
    bytes_sent: u64,
}

impl Server {
    /// A server for this world, which every later call must be given.
    ///
    /// # Panics
    /// If [`base`](ServerOptions::base) is over 64 KiB.
    pub fn new<G: BaseWorld, M: Mesher>(world: &mut World<G, M>, options: ServerOptions) -> Self {
        assert!(
            options.base.len() <= 64 << 10,
            "the description of the base is over 64 KiB"
        );
        let context = ContextOptions::manual().with_appender_capacity(REQUESTS_A_TICK);
        let mut server = Self {
            options,
            requests: Stage::new(1, context).expect("the options are in range"),
            changes: Changes::new(world),
            roster: Roster::new(),
            saving: Saving::default(),
            members: BTreeMap::new(),
            sessions: BTreeMap::new(),
            by_pipe: HashMap::new(),
            last_player: 0,
            last_visit: 0,
            events: VecDeque::new(),
            bytes_sent: 0,
        };
        for (identity, record) in Member::stored(world) {
            server.last_visit = server.last_visit.max(record.visit);
            server.add_member(identity, record);
        }
        server
    }

    /// For a transport, which opens it for each client that arrives.
    pub fn door(&self) -> Door {
        Door(Side::Server(Gate {
            inlet: self.requests.inlet(ContextId::DEFAULT),
            secret: self.options.secret,
            read_only_secret: self.options.read_only_secret,
            limits: self.options.limits,
        }))
    }

    /// Runs a tick: applies the clients' edits, saves the world when that is due, and sends each client what it has room for. It
    /// never blocks. Call [`World::update`] between two of these, since the world loads the clients' chunks as areas.
    pub fn update<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        rules: &mut impl Rules<G, M>,
        now: Instant,
    ) {
        let mut commands = Vec::new();
        self.requests
            .flush(ContextId::DEFAULT, Budget::UNLIMITED, |command, _| {
                commands.push(command);
                Ok(())
            });
        commands
            .into_iter()
            .for_each(|command| self.obey(command, world, now));

        let mut order = Vec::from_iter(self.sessions.keys().copied());
        let first = self.changes.tick as usize % order.len().max(1);
        order.rotate_left(first);
        self.changes.read_events(world, now);
        for player in &order {
            let (session, member) = find(&mut self.sessions, &mut self.members, player);
            member.record.visit = self.last_visit;
            // Those that must wait stay queued.
            let _ = session.apply_edits(
                member,
                world,
                rules,
                (&self.changes, &self.options.limits),
                now,
            );
            self.saving.is_wanted |= session.take_wish_to_save();
        }
        self.saving.follow(self.members.values_mut(), world, now);
        self.changes.follow(world, now);
        self.roster.commit_if_due(now);

        let mut round = Round {
            world: &mut *world,
            rules,
            changes: &mut self.changes,
            roster: &mut self.roster,
            limits: &self.options.limits,
            cannot_save: self.saving.is_failing,
            chunks_left: CHUNKS_A_TICK,
            now,
        };
        let is_over = |player: &PlayerId| {
            let (session, member) = find(&mut self.sessions, &mut self.members, player);
            let waiting = (session.outgoing.waiting())
                .filter(|_| now < session.heard_at + self.options.patience);
            (waiting
                .inspect(|&waiting| self.bytes_sent += round.send(session, member, waiting) as u64))
            .is_none()
        };
        order.retain(is_over);
        order.into_iter().for_each(|player| self.end(player, world));
    }

    fn obey<G: BaseWorld, M: Mesher>(
        &mut self,
        Command { outgoing, content }: Command,
        world: &mut World<G, M>,
        now: Instant,
    ) {
        let (request, bytes) = match content {
            Content::Join { hello, can_edit } => {
                return self.join(hello, can_edit, outgoing, world, now);
            }
            Content::Request { request, bytes } => (request, bytes),
        };
        let Some(&player) = self.by_pipe.get(&Arc::as_ptr(&outgoing).addr()) else {
            return;
        };
        let (session, _) = find(&mut self.sessions, &mut self.members, &player);
        let old_pose = session.pose;
        session.heard_at = now;
        if session
            .take(request, bytes, &mut self.changes, &self.options.limits)
            .is_err()
        {
            turn_away(&outgoing, Turndown::Misunderstood);
            self.end(player, world);
        } else if session.pose != old_pose
            && let Some(listed) = self.roster.players.get_mut(&player)
        {
            listed.pose = session.pose;
        }
    }

    fn join<G: BaseWorld, M: Mesher>(
        &mut self,
        hello: Hello,
        can_edit: bool,
        outgoing: Arc<Pipe>,
        world: &mut World<G, M>,
        now: Instant,
    ) {
        let Hello {
            mut identity,
            attempt,
            name,
            ..
        } = hello;
        // A save lists its builders' identities, and an onlooker who has it must not pass for one.
        identity[0] = identity[0] & 0x7f | u8::from(can_edit) << 7;
        match self.members.get(&identity) {
            Some(member) if member.attempt > attempt => return outgoing.close(),
            Some(member) => self.end(member.player, world),
            None => {}
        }
        if self.sessions.len() >= self.options.max_clients {
            return turn_away(&outgoing, Turndown::Full);
        } else if !self.members.contains_key(&identity) {
            self.forget_absent(world);
            self.add_member(identity, Record::default());
        }
        self.last_visit += 1;
        let member = self.members.get_mut(&identity).expect("it has been added");
        (member.attempt, member.record.visit) = (attempt, self.last_visit);
        let (player, name, limits) = (member.player, as_name(&name), self.options.limits);
        let extent = match self.options.extent {
            Extent::Unbounded => None,
            Extent::Empty => Some(None),
            Extent::Bounded(bounds) => Some(Some([bounds.min(), bounds.max()].map(Place))),
        };
        let (base, top, accepted) = (
            self.options.base.clone(),
            self.options.top,
            member.record.accepted,
        );
        let mut bytes = Vec::new();
        wire::push(
            &mut bytes,
            &News::Welcome(Welcome {
                player,
                can_edit,
                limits,
                base,
                extent,
                top,
                accepted,
            }),
        );
        outgoing.write(&bytes);

        self.by_pipe.insert(Arc::as_ptr(&outgoing).addr(), player);
        let subscribers = (self.changes.subscribe(), self.roster.players.subscribe());
        self.sessions.insert(
            player,
            Session::new(identity, can_edit, outgoing, subscribers, &limits, now),
        );
        self.roster.players.insert(
            player,
            Player {
                name: name.clone(),
                pose: None,
            },
        );
        self.note(ServerEvent::Joined(player, name));
    }

    fn add_member(&mut self, identity: Identity, record: Record) {
        self.last_player += 1;
        let member = Member::new(
            PlayerId(self.last_player),
            identity,
            record,
            &self.options.limits,
        );
        self.members.insert(identity, member);
    }

    /// Those that have never edited go first, so that onlookers cannot push a builder's record out.
    fn forget_absent<G: BaseWorld, M: Mesher>(&mut self, world: &mut World<G, M>) {
        let absent =
            (self.members.iter()).filter(|(_, it)| !self.sessions.contains_key(&it.player));
        let oldest = absent
            .min_by_key(|(_, it)| (it.is_stored(world), it.record.visit))
            .map(|it| *it.0);
        let is_crowded = self.members.len() - self.sessions.len() >= MOST_ABSENT;
        if let Some(member) = oldest
            .filter(|_| is_crowded)
            .and_then(|it| self.members.remove(&it))
        {
            member.forget(world);
        }
    }

    fn end<G: BaseWorld, M: Mesher>(&mut self, player: PlayerId, world: &mut World<G, M>) {
        let Some(session) = self.sessions.remove(&player) else {
            return;
        };
        session.outgoing.close();
        self.by_pipe.remove(&Arc::as_ptr(&session.outgoing).addr());
        session.watches.clear(world, &mut self.changes);
        if let Some(name) = self.roster.players.get(&player).map(|it| it.name.clone()) {
            self.roster.players.remove(&player);
            self.note(ServerEvent::Left(player, name));
        }
    }

    fn note(&mut self, event: ServerEvent) {
        self.events.push_back(event);
        if self.events.len() > MOST_EVENTS {
            self.events.pop_front();
        }
    }

    /// The oldest event that has not been taken. The last 4,096 are kept.
    pub fn pop_event(&mut self) -> Option<ServerEvent> {
        self.events.pop_front()
    }

    /// The clients that are connected, in no particular order.
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, &Player)> {
        self.roster.players.iter().map(|(&id, player)| (id, player))
    }

    /// The same, for another thread. They are committed twenty times a second.
    pub fn subscribe_to_players(&self) -> Subscriber<PlayerId, Player> {
        self.roster.players.subscribe()
    }

    /// Sends a player its chunks and the world's data again, after a change to what it [may see](Rules::may_see).
    pub fn reconsider(&mut self, player: PlayerId) {
        if let Some(session) = self.sessions.get_mut(&player) {
            session.told.changes = None;
        }
    }

    /// The bytes that it has given to its transport, in total.
    pub fn bytes_sent(&self) -> u64 {
        self.bytes_sent
    }
}

fn find<'a>(
    sessions: &'a mut BTreeMap<PlayerId, Session>,
    members: &'a mut BTreeMap<Identity, Member>,
    player: &PlayerId,
) -> (&'a mut Session, &'a mut Member) {
    let session = sessions.get_mut(player).expect("the player is connected");
    let member = members
        .get_mut(&session.identity)
        .expect("a session has a member");
    (session, member)
}

impl Drop for Server {
    fn drop(&mut self) {
        self.sessions.values().for_each(|it| it.outgoing.close());
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter
            .debug_struct("Server")
            .field("clients", &self.sessions.len()))
        .finish_non_exhaustive()
    }
}
