//! The side that mirrors a server's world.

mod base;
mod edits;
mod link;
mod options;
mod receiving;
mod replica;
mod table;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::time::{Duration, Instant};

use voxweir_rewind::{Publisher, Subscriber};
use voxweir_voxel::{BaseWorld, Block, BlockId, BlockRegistry, ChunkKey, GameData, LookDecoder};
use voxweir_world::mesh::Mesher;
use voxweir_world::{Edit, World};

pub use self::base::RemoteBase;
use self::edits::{Edits, Own};
pub(crate) use self::link::Dialler;
use self::link::{Arrival, Link, Phase};
pub use self::options::{ClientEvent, ClientOptions, Greeting};
use self::replica::Replica;
use crate::connection::Side;
use crate::limits::MOST_PREDICTED_CHUNKS;
use crate::player::as_name;
use crate::sync::Arc;
use crate::wire::{self, Hello, Identity, News, PackedEdit, Request};
use crate::{ClientError, Door, EditRefusal, Player, PlayerId, Pose, RefusedEditError, secret};

/// An update takes in no more than this, so that a burst is spread over frames. Each message counts for a few hundred bytes more.
const BYTES_AN_UPDATE: usize = 256 << 10;
const BYTES_A_MESSAGE: usize = 256;

/// What a message adds to its edit.
const ENVELOPE_BYTES: usize = 32;

const POSE_PERIOD: Duration = Duration::from_millis(50);
const MOST_EVENTS: usize = 1 << 15;

/// Keeps a world equal to a server's, and sends that server its edits.
///
/// Give its [`door`](Self::door) to a transport, and call [`join`](Self::join) until the server has answered. Then make a
/// world from [`base`](Self::base) and [`blocks`](Self::blocks), and call [`update`](Self::update) before each of the world's. Edit
/// only through [`edit`](Self::edit).
///
/// It outlasts its connections and the server's restarts. Each of its edits applies exactly once, in order, or is refused.
pub struct Client {
    options: ClientOptions,
    identity: Identity,
    dialler: Dialler,
    link: Option<Link>,
    attempts: u64,
    has_joined: bool,
    lost_at: Option<Instant>,
    failure: Option<ClientError>,
    greeting: Option<Greeting>,
    /// The server's blocks in this session, and the world's number for each.
    looks: Vec<Block>,
    numbers: Vec<BlockId>,
    block_bytes: usize,
    decoder: LookDecoder,
    replica: Replica,
    edits: Edits,
    is_stopped: bool,
    wants_save: bool,
    pose: Option<(Pose, u32)>,
    sent_pose: Option<((Pose, u32), Instant)>,
    players: Publisher<PlayerId, Player>,
    world_data: BTreeMap<String, GameData>,
    world_data_bytes: usize,
    events: VecDeque<ClientEvent>,
}

impl Client {
    /// A client that has no connection yet.
    pub fn new(options: ClientOptions) -> Self {
        Self {
            options,
            identity: secret::random(),
            dialler: Dialler::new(),
            link: None,
            attempts: 0,
            has_joined: false,
            lost_at: None,
            failure: None,
            greeting: None,
            looks: Vec::new(),
            numbers: Vec::new(),
            block_bytes: 0,
            decoder: LookDecoder::default(),
            replica: Replica::default(),
            edits: Edits::default(),
            is_stopped: false,
            wants_save: false,
            pose: None,
            sent_pose: None,
            players: Publisher::new(),
            world_data: BTreeMap::new(),
            world_data_bytes: 0,
            events: VecDeque::new(),
        }
    }

    /// For a transport, which opens it each time that it has reached the server.
    pub fn door(&self) -> Door {
        Door(Side::Client(self.dialler.clone()))
    }

    /// Does what can be done before there is a world. It returns the greeting once the server has sent all that a world needs.
    ///
    /// # Errors
    /// If the server cannot be reached, or turns the client away.
    pub fn join(&mut self, now: Instant) -> Result<Option<&Greeting>, ClientError> {
        self.run(now, Phase::Listing, |_, _| Ok(()))?;
        self.link.iter_mut().for_each(|link| link.flush(now));
        Ok(self.greeting.as_ref().filter(|_| self.is_connected()))
    }

    /// What the server last said of itself.
    pub fn greeting(&self) -> Option<&Greeting> {
        self.greeting.as_ref()
    }

    /// The base for its one world. Give the server's generator if the [greeting](Greeting::base) says which that is, and
    /// otherwise none. A generator must have a [coarse form](BaseWorld::has_coarse_form).
    ///
    /// # Panics
    /// If it has not [joined](Self::join).
    pub fn base<G: BaseWorld>(&mut self, generator: Option<G>) -> RemoteBase<G> {
        let Greeting { extent, top, .. } = *self.greeting.as_ref().expect("the client has joined");
        let generator = generator.filter(G::has_coarse_form);
        self.replica.has_generator = generator.is_some();
        RemoteBase {
            generator,
            extent,
            top,
            table: Arc::clone(&self.replica.table),
        }
    }

    /// The server's blocks, to start the world's registry from. They are only remembered, so the game can register its own looks.
    pub fn blocks(&self) -> BlockRegistry {
        let mut blocks = BlockRegistry::new();
        // A full registry shows in the first update.
        self.looks
            .iter()
            .for_each(|block| _ = blocks.remember(block));
        blocks
    }

    /// The full-detail chunks that differ from the server's base world.
    pub fn edited_chunks(&self) -> &[ChunkKey] {
        &self.replica.edited
    }

    /// Gives the world what the server has sent, and sends the server the edits and the chunks that the world now needs. It never blocks.
    ///
    /// # Errors
    /// If it has given up for good. Every later call gives the same error.
    pub fn update<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        now: Instant,
    ) -> Result<(), ClientError> {
        self.run(now, Phase::Joined, |client, news| {
            client.take_news(news, world)
        })?;
        self.replica.follow(world, &self.edits);
        if let Some((link, greeting)) = self
            .link
            .as_mut()
            .zip(self.greeting.as_ref())
            .filter(|it| it.0.phase == Phase::Joined)
        {
            let limits = greeting.limits;
            let is_news = |pose: &_| {
                (self.sent_pose).is_none_or(|(old, at)| old != *pose && now >= at + POSE_PERIOD)
            };
            if let Some((pose, near)) = self.pose.filter(is_news).filter(|_| link.is_clear()) {
                wire::push(&mut link.out, &Request::Pose { pose, near });
                self.sent_pose = Some(((pose, near), now));
            }
            if link.is_clear() {
                self.replica.send(
                    limits.view_chunks as usize,
                    limits.message_bytes as usize,
                    &mut link.out,
                );
            }
            if self
                .edits
                .send(self.options.stops_at_refusal, &mut link.out)
                && std::mem::take(&mut self.wants_save)
            {
                wire::push(&mut link.out, &Request::Save);
            }
        }
        self.link.iter_mut().for_each(|link| link.flush(now));
        Ok(())
    }

    /// Follows the transport, and reads messages for as long as the session is in `last_phase` or before.
    fn run(
        &mut self,
        now: Instant,
        last_phase: Phase,
        mut take: impl FnMut(&mut Self, News) -> Result<(), ClientError>,
    ) -> Result<(), ClientError> {
        let mut run = || {
            self.failure.clone().map_or(Ok(()), Err)?;
            if let Some(mut link) = self.link.take() {
                let mut bytes = 0;
                while link.phase <= last_phase
                    && bytes < BYTES_AN_UPDATE
                    && let Some((news, length)) = link.next(now)?
                {
                    bytes += length + BYTES_A_MESSAGE;
                    if let Some(news) = self.take_opening(news, &mut link.phase)? {
                        take(self, news)?;
                    }
                }
                match link.is_over || now > link.heard_at + self.options.patience {
                    true => self.lose_connection(now)?,
                    false => self.link = Some(link),
                }
            }
            self.follow_transport(now)
        };
        run().inspect_err(|error| (self.failure, self.link) = (Some(error.clone()), None))
    }

    fn lose_connection(&mut self, now: Instant) -> Result<(), ClientError> {
        if !self.has_joined {
            return Err(ClientError::Unreachable(
                "it stopped answering before this client had joined".into(),
            ));
        } else if self.lost_at.is_none() {
            self.lost_at = Some(now);
            self.note(ClientEvent::Disconnected);
        }
        Ok(())
    }

    /// A connection that has ended is read to its end before the next is taken up, since its last words may say why.
    fn follow_transport(&mut self, now: Instant) -> Result<(), ClientError> {
        match self.link.is_none().then(|| self.dialler.0.pop()).flatten() {
            Some(Arrival::Connected(pipes)) => {
                self.attempts += 1;
                let (secret, name) = (self.options.secret, (*as_name(&self.options.name)).into());
                let link = self.link.insert(Link::new(pipes, now));
                wire::push(
                    &mut link.out,
                    &Hello {
                        secret,
                        identity: self.identity,
                        attempt: self.attempts,
                        name,
                    },
                );
            }
            Some(Arrival::Failed(ClientError::Unreachable(_))) if self.has_joined => {}
            Some(Arrival::Failed(error)) => return Err(error),
            None => {}
        }
        match self.lost_at.zip(self.options.reconnects_for) {
            Some((then, most)) if now > then + most => Err(ClientError::Unreachable(
                "the connection was lost, and has not come back".into(),
            )),
            _ => Ok(()),
        }
    }

    /// Queues an edit for the server, and returns its number. One of up to 64 chunks shows at once, in those that the world has.
    /// An undo or a redo works on this client's own edits, and shows when the server has made it.
    ///
    /// # Errors
    /// The edit is handed back. If the reason is [`Full`](EditRefusal::Full), offer it again after an update.
    pub fn edit<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        edit: Edit,
    ) -> Result<u64, RefusedEditError> {
        let (packed, bytes, keys) = match self.pack(&edit, world.blocks()) {
            Ok(parts) => parts,
            Err(reason) => return Err(RefusedEditError { edit, reason }),
        };
        let prediction = (keys.len() <= MOST_PREDICTED_CHUNKS).then_some((edit, keys));
        if let Some((edit, keys)) = &prediction {
            keys.iter()
                .for_each(|&key| self.replica.predict(key, edit, world));
        }
        let number = self.edits.last + 1;
        self.edits.push(Own {
            number,
            packed,
            bytes,
            prediction,
        });
        Ok(number)
    }

    fn pack(
        &self,
        edit: &Edit,
        blocks: &BlockRegistry,
    ) -> Result<(PackedEdit, usize, Vec<ChunkKey>), EditRefusal> {
        let limits = match &self.greeting {
            _ if self.is_stopped => return Err(EditRefusal::Stopped),
            Some(greeting) if !greeting.can_edit => return Err(EditRefusal::ReadOnly),
            Some(greeting) if !self.edits.is_full() => greeting.limits,
            _ => return Err(EditRefusal::Full),
        };
        let keys = edit.chunks()?;
        let too_large = EditRefusal::TooLarge(limits.edit_volume);
        if keys.len() > limits.edit_volume as usize {
            return Err(too_large);
        }
        let packed = PackedEdit::pack(edit, blocks)?;
        match wire::push(&mut Vec::new(), &packed) + ENVELOPE_BYTES {
            _ if packed.volume() > limits.edit_volume.into() => Err(too_large),
            bytes if bytes > limits.message_bytes as usize => {
                Err(EditRefusal::TooLong(limits.message_bytes))
            }
            bytes => Ok((packed, bytes, keys)),
        }
    }

    /// Asks the server to make the edits so far durable now. Otherwise it does so within about a second.
    pub fn save(&mut self) {
        self.wants_save = true;
    }

    /// The number of the last edit up to which all are in the server's storage, or were [refused](ClientEvent::Refused).
    pub fn saved_through(&self) -> u64 {
        self.edits.saved()
    }

    /// Whether that is so of every edit.
    pub fn is_saved(&self) -> bool {
        self.edits.saved() == self.edits.last
    }

    /// Whether it has a connection on which the server has let it in.
    pub fn is_connected(&self) -> bool {
        self.link
            .as_ref()
            .is_some_and(|it| it.phase == Phase::Joined)
    }

    /// Whether it is connected, its world has every chunk that it has asked for, and those have all the client's edits.
    pub fn is_current(&self) -> bool {
        self.is_connected() && self.edits.are_settled() && self.replica.is_current()
    }

    /// Says where the player is, for the other players, and so that the nearest chunks come first. Others' edits within
    /// `detail_distance` are sent without being asked for, which saves a round trip.
    pub fn set_pose(&mut self, pose: Pose, detail_distance: f64) {
        self.pose = Some((pose, detail_distance as u32));
    }

    /// The other clients that are connected, in no particular order.
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, &Player)> {
        let own = self.greeting.as_ref().map(|it| it.player);
        (self.players.iter().map(|(&id, player)| (id, player))).filter(move |it| Some(it.0) != own)
    }

    /// All the players, this one included, for another thread. Each word from the server is a commit.
    pub fn subscribe_to_players(&self) -> Subscriber<PlayerId, Player> {
        self.players.subscribe()
    }

    /// The world's data under a key, if the server lets this client see it. It has no prediction.
    pub fn world_data(&self, key: &str) -> Option<&[u8]> {
        self.world_data.get(key).map(|data| &**data)
    }

    /// The oldest event that has not been taken. The last 32,768 are kept.
    pub fn pop_event(&mut self) -> Option<ClientEvent> {
        self.events.pop_front()
    }

    fn note(&mut self, event: ClientEvent) {
        self.events.push_back(event);
        if self.events.len() > MOST_EVENTS {
            self.events.pop_front();
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter
            .debug_struct("Client")
            .field("is_connected", &self.is_connected()))
        .finish_non_exhaustive()
    }
}
