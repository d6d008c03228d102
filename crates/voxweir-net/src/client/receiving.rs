//! What a client does with each of its server's messages, none of which it trusts.

use voxweir_rewind::TimePoint;
use voxweir_voxel::{BaseWorld, BlockBox, COORDINATE_LIMIT, ChunkKey, Extent, GameData};
use voxweir_world::World;
use voxweir_world::mesh::Mesher;

use super::link::Phase;
use super::{Client, ClientEvent, Greeting};
use crate::ClientError::{self, BadServer};
use crate::Player;
use crate::player::{as_name, as_plain_text};
use crate::wire::{Key, News, PackedChunk, Roll, Turndown, Welcome};

/// The most that a server may have a client keep.
const MOST_EDITED_CHUNKS: usize = 1 << 24;
const MOST_WATCHED_CHUNKS: usize = 1 << 19;
const MOST_PLAYERS: usize = 1 << 16;
const MOST_BLOCK_BYTES: usize = 256 << 20;
const MOST_WORLD_DATA_BYTES: usize = 256 << 20;

const BAD_CHUNK: ClientError = BadServer("a chunk makes no sense");

impl Client {
    /// Takes a message that needs no world. Returns any other.
    pub(super) fn take_opening(
        &mut self,
        news: News,
        phase: &mut Phase,
    ) -> Result<Option<News>, ClientError> {
        match (news, *phase) {
            (News::TurnedAway(Turndown::WrongSecret), _) => return Err(ClientError::WrongSecret),
            // Its edits wait for a place to come free.
            (News::TurnedAway(Turndown::Full), _) if self.has_joined => {}
            (News::TurnedAway(Turndown::Full), _) => return Err(ClientError::Full),
            (News::TurnedAway(Turndown::Misunderstood), _) => {
                return Err(ClientError::Misunderstood);
            }
            (News::Ping, _) => {}
            (News::Welcome(welcome), Phase::Greeting) => {
                self.take_welcome(welcome)?;
                *phase = Phase::Listing;
            }
            (News::Blocks(looks), Phase::Listing | Phase::Joined) => {
                for look in looks {
                    self.block_bytes += look.name.len() + look.rest.len();
                    let fits =
                        self.looks.len() <= u16::MAX.into() && self.block_bytes <= MOST_BLOCK_BYTES;
                    let is_text = as_plain_text(&look.name, usize::MAX) == look.name;
                    let block = look.to_block(&mut self.decoder).filter(|_| fits && is_text);
                    self.looks.push(block.ok_or(BadServer(
                        "a kind of block makes no sense, or is one too many",
                    ))?);
                }
            }
            (News::Edited { keys, pushed }, Phase::Listing | Phase::Joined) => {
                let fits = self.replica.edited.len() < MOST_EDITED_CHUNKS
                    && self.replica.watched() + pushed.len() <= MOST_WATCHED_CHUNKS;
                let keys = keys
                    .unpack()
                    .filter(|_| fits && pushed.iter().all(|it| it.0.level() == 0));
                self.replica.note_edited(
                    keys.ok_or(BadServer(
                        "the list of edited chunks makes no sense, or is too long",
                    ))?,
                    &pushed,
                );
            }
            (News::Listed, Phase::Listing) => {
                (*phase, self.has_joined) = (Phase::Joined, true);
                if self.lost_at.take().is_some() {
                    self.note(ClientEvent::Reconnected);
                }
            }
            (news, Phase::Joined) => return Ok(Some(news)),
            _ => return Err(BadServer("a message is out of order")),
        }
        Ok(None)
    }

    fn take_welcome(&mut self, welcome: Welcome) -> Result<(), ClientError> {
        let Welcome {
            player,
            can_edit,
            limits,
            base,
            extent,
            top,
            accepted,
        } = welcome;
        let extent = extent.map_or(Extent::Unbounded, |corners| {
            corners.map_or(Extent::Empty, |[a, b]| {
                Extent::Bounded(BlockBox::new(a.0, b.0))
            })
        });
        let top = top.clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT);
        if (self.greeting.as_ref()).is_some_and(|old| (&old.base, old.extent) != (&base, extent)) {
            return Err(ClientError::OtherWorld);
        } else if accepted > self.edits.last {
            return Err(BadServer("it has edits that were never made"));
        }
        self.greeting = Some(Greeting {
            player,
            can_edit,
            limits,
            base,
            extent,
            top,
        });
        (self.looks, self.numbers, self.block_bytes, self.decoder) = Default::default();
        self.sent_pose = None;
        self.edits.restart(accepted);
        self.replica.restart();
        Ok(())
    }

    pub(super) fn take_news<G: BaseWorld, M: Mesher>(
        &mut self,
        news: News,
        world: &mut World<G, M>,
    ) -> Result<(), ClientError> {
        for block in &self.looks[self.numbers.len()..] {
            // A block that the game has registered keeps the game's look.
            let number = (world.blocks().find(block.name()))
                .or_else(|| world.register_block(block.clone()).ok());
            self.numbers
                .push(number.ok_or(BadServer("it has too many kinds of block"))?);
        }
        match news {
            News::Accepted(number) => self.edits.accepted = number,
            News::Refused(number, reason) => {
                let refused = self.edits.refuse(number, self.options.stops_at_refusal);
                if !refused.is_empty() {
                    self.is_stopped = self.options.stops_at_refusal;
                    self.note(ClientEvent::Refused(number, as_plain_text(&reason, 200)));
                }
                self.end_predictions(
                    refused
                        .iter()
                        .flat_map(|it| it.predicted_chunks())
                        .copied()
                        .collect(),
                    world,
                );
            }
            News::Settled(number) => {
                let keys = self.edits.settle(number);
                self.end_predictions(keys, world);
            }
            News::Durable(number) => self.edits.note_durable(number),
            News::CannotSave => self.note(ClientEvent::CannotSave),
            News::Chunk(Key(key), _) | News::Changes(Key(key), _) | News::Failed(Key(key))
                if !self.replica.awaits(key) => {}
            News::Chunk(Key(key), packed) => {
                let chunk = packed.unpack(&self.numbers).ok_or(BAD_CHUNK)?;
                self.replica.take_chunk(key, chunk, world, &self.edits);
            }
            News::Changes(Key(key), voxels) => {
                let own = |(index, block): (u16, u16)| {
                    PackedChunk::voxel(index).zip(self.numbers.get(usize::from(block)).copied())
                };
                let voxels: Vec<_> = voxels
                    .into_iter()
                    .map(own)
                    .collect::<Option<_>>()
                    .ok_or(BAD_CHUNK)?;
                self.replica.take_changes(key, &voxels, world, &self.edits);
            }
            News::Failed(Key(key)) => self.replica.take_failure(key),
            News::Players(roll) => self.take_roll(roll)?,
            News::WorldData(key, data) => self.take_world_data(key, data)?,
            News::ForgetWorldData => (self.world_data, self.world_data_bytes) = Default::default(),
            _ => return Err(BadServer("a message is out of order")),
        }
        Ok(())
    }

    fn end_predictions<G: BaseWorld, M: Mesher>(
        &mut self,
        mut keys: Vec<ChunkKey>,
        world: &mut World<G, M>,
    ) {
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter()
            .for_each(|key| self.replica.end_prediction(key, world, &self.edits));
    }

    fn take_roll(
        &mut self,
        Roll {
            is_whole,
            changed,
            left,
        }: Roll,
    ) -> Result<(), ClientError> {
        if is_whole {
            self.players.clear();
        }
        left.iter().for_each(|id| _ = self.players.remove(id));
        for (id, name, pose) in changed {
            let name = (name.as_deref().map(as_name))
                .or_else(|| Some(self.players.get(&id)?.name.clone()));
            let name = name.filter(|_| self.players.len() < MOST_PLAYERS);
            self.players.insert(
                id,
                Player {
                    name: name.ok_or(BadServer("the list of players makes no sense"))?,
                    pose,
                },
            );
        }
        let next = self.players.latest().map_or(1, |time| time.get() + 1);
        self.players
            .commit(TimePoint::new(next))
            .expect("the count only rises");
        Ok(())
    }

    fn take_world_data(&mut self, key: String, data: Vec<u8>) -> Result<(), ClientError> {
        const ENTRY_BYTES: usize = 64;
        let bytes = |data: &GameData| ENTRY_BYTES + key.len() + data.len();
        let data = GameData::new(data);
        self.world_data_bytes -= self.world_data.remove(&key).as_ref().map_or(0, bytes);
        if !data.is_empty() {
            self.world_data_bytes += bytes(&data);
            self.world_data.insert(key, data);
        }
        (self.world_data_bytes <= MOST_WORLD_DATA_BYTES)
            .then_some(())
            .ok_or(BadServer("it has too much data"))
    }
}
