//! What a server remembers of a client between its connections, and how its edits come to apply exactly once.
//!
//! A client's [`Record`] is world data. It changes together with each edit, with no update between them, so every commit has both or neither.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use voxweir_voxel::{BaseWorld, ChunkKey};
use voxweir_world::mesh::Mesher;
use voxweir_world::{Edit, EditError, EditOptions, World};

use super::judging::Unpacked;
use crate::bucket::Bucket;
use crate::limits::WINDOW_EDITS;
use crate::player::as_plain_text;
use crate::wire::{Identity, Number, NumberedEdit};
use crate::{Limits, PlayerId};

/// The world's data under keys that start with this is the server's own. No client sees or writes it.
pub(super) const PREFIX: &str = "voxweir-net/";

/// The most chunks that a client's unsettled edits list between them, before its next edit waits.
const MOST_UNSETTLED_CHUNKS: usize = 1 << 14;

/// The most undos and redos whose volume is remembered. Older ones cost the largest edit's.
const MOST_VOLUMES: usize = 4096;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// The last edit that was applied or refused.
    pub(super) accepted: Number,
    /// The edits that were refused, and that the client may not have heard of.
    pub(super) refused: Vec<Number>,
    is_last_refused: bool,
    /// How many clients had joined when it was last there, so that the one who left longest ago can be forgotten.
    pub(super) visit: u64,
}

pub(super) struct Member {
    pub(super) player: PlayerId,
    key: String,
    /// It comes from the identity, because a world's history may outlast this server.
    author: u64,
    pub(super) record: Record,
    pub(super) attempt: u64,
    /// The reasons for those refusals that were made in this run.
    pub(super) reasons: VecDeque<(Number, String)>,
    /// The edits that the save which is under way covers, and those that are in storage.
    pub(super) saving: Number,
    pub(super) durable: Number,
    /// Each edit whose effects have not all been sent, with the chunks that are left to check.
    pub(super) unsettled: VecDeque<(Number, Vec<ChunkKey>)>,
    pub(super) rate: Bucket,
    /// The volumes of the edits that can be undone, and of those that can be redone.
    volumes: [VecDeque<u32>; 2],
    pub(super) new_blocks: u32,
}

/// The world has no room for the edit just now.
pub(super) struct Later;

impl Member {
    pub(super) fn new(
        player: PlayerId,
        identity: Identity,
        record: Record,
        limits: &Limits,
    ) -> Self {
        Self {
            player,
            key: format!("{PREFIX}{:032x}", u128::from_be_bytes(identity)),
            author: (u128::from_be_bytes(identity) >> 64) as u64,
            attempt: 0,
            reasons: VecDeque::new(),
            // The world may have had the record from an earlier server, and not from its storage.
            saving: 0,
            durable: 0,
            unsettled: VecDeque::new(),
            rate: Bucket::new(limits.edit_volume_a_second),
            volumes: Default::default(),
            new_blocks: 0,
            record,
        }
    }

    pub(super) fn stored<G: BaseWorld, M: Mesher>(
        world: &World<G, M>,
    ) -> impl Iterator<Item = (Identity, Record)> {
        world.world_data_under(PREFIX).filter_map(|(key, bytes)| {
            let identity = u128::from_str_radix(&key[PREFIX.len()..], 16).ok()?;
            Some((identity.to_be_bytes(), postcard::from_bytes(bytes).ok()?))
        })
    }

    pub(super) fn is_stored<G: BaseWorld, M: Mesher>(&self, world: &World<G, M>) -> bool {
        world.world_data(&self.key).is_some()
    }

    pub(super) fn forget<G: BaseWorld, M: Mesher>(self, world: &mut World<G, M>) {
        if self.is_stored(world) {
            // If the world has no room, the next run forgets it.
            let _ = world.edit_unrecorded(Edit::world_data(self.key, ""));
        }
    }

    /// Whether its next edit may be dealt with. Each list here shrinks only as the client reads, so one that does not stops itself.
    pub(super) fn has_room(&self) -> bool {
        self.unsettled.len() < WINDOW_EDITS
            && self.record.refused.len() <= WINDOW_EDITS
            && self.unsettled.iter().map(|it| it.1.len()).sum::<usize>() < MOST_UNSETTLED_CHUNKS
    }

    pub(super) fn note_heard(&mut self, heard: Number) {
        self.record.refused.retain(|&number| number > heard);
        self.reasons.retain(|it| it.0 > heard);
    }

    pub(super) fn follows_refusal(&self, numbered: &NumberedEdit) -> bool {
        numbered.is_chained && self.record.is_last_refused
    }

    pub(super) fn apply<G: BaseWorld, M: Mesher>(
        &mut self,
        number: Number,
        unpacked: &Unpacked,
        world: &mut World<G, M>,
        limits: &Limits,
    ) -> Result<(), Later> {
        let record = Record {
            accepted: number,
            is_last_refused: false,
            ..self.record.clone()
        };
        let Unpacked {
            edit,
            chunks,
            volume,
        } = unpacked;
        let reversal = [Edit::Undo, Edit::Redo].iter().position(|it| it == edit);
        let mut options = EditOptions::UNDOABLE
            .with_tag(self.player.get())
            .with_author(self.author);
        options.is_essential = true;
        // The record goes first, because it never takes the room that the edit needs.
        let applied = self.store(&record, world).and_then(|()| {
            world
                .edit_with(edit.clone(), options)
                .map_err(|it| it.reason)
        });
        match applied {
            Ok(_) => {
                self.record = record;
                self.unsettled.push_back((number, chunks.clone()));
                // Unpacking it has paid for its own volume.
                let cost = self.note_volume(reversal, *volume, limits);
                self.rate.spend(cost.saturating_sub(*volume) as usize);
                Ok(())
            }
            Err(reason) if reason.is_temporary() => {
                let _ = self.store(&self.record, world);
                Err(Later)
            }
            Err(reason) => self.refuse(number, &reason.to_string(), Some(world)),
        }
    }

    /// With no world the refusal is only in memory, as for a client that may change nothing.
    pub(super) fn refuse<G: BaseWorld, M: Mesher>(
        &mut self,
        number: Number,
        reason: &str,
        world: Option<&mut World<G, M>>,
    ) -> Result<(), Later> {
        let mut record = Record {
            accepted: number,
            is_last_refused: true,
            ..self.record.clone()
        };
        record.refused.push(number);
        if world.is_some_and(|world| {
            self.store(&record, world)
                .is_err_and(|it| it.is_temporary())
        }) {
            return Err(Later);
        }
        self.record = record;
        self.reasons.push_back((number, as_plain_text(reason, 200)));
        self.unsettled.push_back((number, Vec::new()));
        self.rate.spend(1);
        Ok(())
    }

    fn store<G: BaseWorld, M: Mesher>(
        &self,
        record: &Record,
        world: &mut World<G, M>,
    ) -> Result<(), EditError> {
        let bytes = postcard::to_allocvec(record).expect("a record can be serialised");
        (world.edit_unrecorded(Edit::world_data(&*self.key, bytes))).map_err(|it| it.reason)
    }

    /// Follows the world's history, and returns what the edit costs. `reversal` is 0 for an undo and 1 for a redo.
    fn note_volume(&mut self, reversal: Option<usize>, volume: u32, limits: &Limits) -> u32 {
        let (volume, onto) = match reversal {
            Some(from) => (
                self.volumes[from].pop_back().unwrap_or(limits.edit_volume),
                1 - from,
            ),
            None => {
                self.volumes[1].clear();
                (volume, 0)
            }
        };
        self.volumes[onto].push_back(volume);
        if self.volumes[onto].len() > MOST_VOLUMES {
            self.volumes[onto].pop_front();
        }
        volume
    }
}
