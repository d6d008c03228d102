//! The chunks that a client has from its server, with its own predictions on top.
//!
//! What the world shows of a chunk is always worked out afresh: the server's last word, and then the client's edits that
//! this does not have. So a refusal, or another order of edits, needs no undoing.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use voxweir_voxel::{BaseWorld, BlockId, Chunk, ChunkKey, VoxelPos};
use voxweir_world::mesh::Mesher;
use voxweir_world::{Edit, EditReach, World};

use super::edits::Edits;
use super::table::{Table, Use};
use crate::sync::Arc;
use crate::wire::{self, Key, Number, Request};

/// A key takes at most 16 bytes.
const KEY_BYTES: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
enum Watch {
    /// The server does not send it. It has an entry for a prediction alone.
    #[default]
    None,
    /// It is to be asked for.
    Wanted,
    Asked,
    Live,
}

#[derive(Default)]
struct Entry {
    watch: Watch,
    /// A full-detail chunk without any prediction. A coarse one is only passed on to the world.
    confirmed: Option<Chunk>,
    /// The client's edits that it has.
    through: Number,
}

#[derive(Default)]
pub(super) struct Replica {
    pub(super) table: Arc<Table>,
    pub(super) has_generator: bool,
    /// The server's edited chunks, and how many of them the world has been told of.
    pub(super) edited: Vec<ChunkKey>,
    filled: usize,
    held: HashSet<ChunkKey>,
    entries: HashMap<ChunkKey, Entry>,
    /// Those that are [`Watch::Wanted`], finest first.
    wanted: BTreeSet<(u8, ChunkKey)>,
    unwanted: Vec<Key>,
    /// Those that the server has sent unasked, and that it has yet to be told to keep.
    pushed: HashSet<ChunkKey>,
    /// How many are asked for, and how many live.
    asked: usize,
    live: usize,
}

impl Replica {
    pub(super) fn is_current(&self) -> bool {
        self.wanted.is_empty()
            && self.asked == 0
            && self.filled == self.edited.len()
            && !self.table.has_uses()
    }

    fn set_watch(&mut self, key: ChunkKey, watch: Watch) {
        match std::mem::replace(&mut self.entries.entry(key).or_default().watch, watch) {
            Watch::None => {}
            Watch::Wanted => _ = self.wanted.remove(&(key.level(), key)),
            Watch::Asked => self.asked -= 1,
            Watch::Live => self.live -= 1,
        }
        match watch {
            Watch::None => {}
            Watch::Wanted => _ = self.wanted.insert((key.level(), key)),
            Watch::Asked => self.asked += 1,
            Watch::Live => self.live += 1,
        }
    }

    fn watch_of(&self, key: ChunkKey) -> Watch {
        self.entries.get(&key).map_or(Watch::None, |it| it.watch)
    }

    /// The world also holds the air just past the coordinate limit.
    fn want(&mut self, key: ChunkKey) {
        if self.watch_of(key) == Watch::None && Key::checked(key.level(), key.coords()).is_some() {
            self.set_watch(key, Watch::Wanted);
        }
    }

    fn forget(&mut self, key: ChunkKey) {
        if self.entries.contains_key(&key) {
            let is_watched = matches!(self.watch_of(key), Watch::Asked | Watch::Live);
            self.unwanted.extend(is_watched.then_some(Key(key)));
            self.set_watch(key, Watch::None);
            self.entries.remove(&key);
            self.pushed.remove(&key);
            self.table.forget(key);
        }
    }

    /// Starts a session, in which the server watches nothing.
    pub(super) fn restart(&mut self) {
        self.unwanted.clear();
        self.pushed.clear();
        let watched = self.entries.iter().filter(|it| it.1.watch != Watch::None);
        for key in Vec::from_iter(watched.map(|it| *it.0)) {
            self.set_watch(key, Watch::Wanted);
        }
    }

    pub(super) fn note_edited(&mut self, mut keys: Vec<ChunkKey>, pushed: &[Key]) {
        pushed
            .iter()
            .for_each(|key| self.set_watch(key.0, Watch::Asked));
        self.pushed.extend(pushed.iter().map(|key| key.0));
        self.table.note_edited(&mut keys);
        self.edited.extend(&keys);
        let new = keys.iter().filter(|_| !self.held.is_empty());
        let reached = new.flat_map(|&key| EditReach::of(key).chain([key]));
        for key in Vec::from_iter(reached.filter(|key| self.held.contains(key))) {
            self.want(key);
        }
    }

    pub(super) fn watched(&self) -> usize {
        self.asked + self.live
    }

    /// Tells the world of the newly edited chunks, and follows what it has taken up and let go.
    pub(super) fn follow<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        edits: &Edits,
    ) {
        let filled = std::mem::replace(&mut self.filled, self.edited.len());
        self.edited[filled..]
            .iter()
            .for_each(|&key| world.note_base_filled(key));
        for Use {
            key,
            is_held,
            is_edited,
        } in self.table.take_uses()
        {
            if !is_held {
                self.held.remove(&key);
                if self.entries.contains_key(&key) && edits.predictions(key, 0).next().is_none() {
                    self.forget(key);
                }
                continue;
            }
            self.held.insert(key);
            match self.watch_of(key) {
                Watch::Live if key.level() > 0 => self.set_watch(key, Watch::Wanted),
                _ if is_edited || !self.has_generator => self.want(key),
                _ => {}
            }
            self.show(key, world, edits);
        }
    }

    /// Appends the requests that bring the server's watches into line, as far as its limit allows.
    pub(super) fn send(&mut self, most_watched: usize, message_bytes: usize, out: &mut Vec<u8>) {
        let room = most_watched.saturating_sub(self.watched());
        let wanted = Vec::from_iter(self.wanted.iter().take(room).map(|it| Key(it.1)));
        wanted
            .iter()
            .for_each(|key| self.set_watch(key.0, Watch::Asked));
        let keys_a_message = (message_bytes / KEY_BYTES).saturating_sub(1).max(1);
        for keys in std::mem::take(&mut self.unwanted).chunks(keys_a_message) {
            wire::push(out, &Request::Unwatch(keys.into()));
        }
        for keys in Vec::from_iter(self.pushed.drain().map(Key)).chunks(keys_a_message) {
            wire::push(out, &Request::Keep(keys.into()));
        }
        for keys in wanted.chunks(keys_a_message) {
            wire::push(out, &Request::Watch(keys.into()));
        }
    }

    /// Whether a chunk that arrives is of use. One that is not crossed with the word that it is no longer wanted.
    pub(super) fn awaits(&self, key: ChunkKey) -> bool {
        matches!(self.watch_of(key), Watch::Asked | Watch::Live)
    }

    pub(super) fn take_chunk<G: BaseWorld, M: Mesher>(
        &mut self,
        key: ChunkKey,
        chunk: Chunk,
        world: &mut World<G, M>,
        edits: &Edits,
    ) {
        self.set_watch(key, Watch::Live);
        self.table.note_sent(key);
        if key.level() > 0 {
            return world.rebase(key, chunk);
        }
        let entry = self.entries.entry(key).or_default();
        (entry.confirmed, entry.through) = (Some(chunk), edits.accepted);
        self.show(key, world, edits);
    }

    pub(super) fn take_changes<G: BaseWorld, M: Mesher>(
        &mut self,
        key: ChunkKey,
        voxels: &[(VoxelPos, BlockId)],
        world: &mut World<G, M>,
        edits: &Edits,
    ) {
        if let Some(Entry {
            watch: Watch::Live,
            confirmed: Some(chunk),
            through,
        }) = self.entries.get_mut(&key)
        {
            voxels
                .iter()
                .for_each(|&(voxel, block)| _ = chunk.set(voxel, block));
            *through = edits.accepted;
            self.show(key, world, edits);
        }
    }

    pub(super) fn take_failure(&mut self, key: ChunkKey) {
        self.set_watch(key, Watch::Live);
        self.entries.entry(key).or_default().confirmed = None;
        self.table.note_failed(key);
        if !self.held.contains(&key) {
            self.forget(key);
        }
    }

    /// Shows an edit in one of its chunks, if the client knows what that holds. The edit must be the last of `edits`.
    pub(super) fn predict<G: BaseWorld, M: Mesher>(
        &mut self,
        key: ChunkKey,
        edit: &Edit,
        world: &mut World<G, M>,
    ) {
        let Some(mut chunk) = world.chunk(key).cloned() else {
            return;
        };
        if self
            .entries
            .get(&key)
            .is_none_or(|it| it.confirmed.is_none())
        {
            if self.table.is_edited(key) || self.watch_of(key) != Watch::None {
                return;
            }
            self.table.note_predicted(key);
            self.entries.entry(key).or_default().confirmed = Some(chunk.clone());
        }
        edit.apply_to(key, &mut chunk, world.blocks());
        // A dig can uncover rock that the generator calls buried.
        world.note_base_filled(key);
        world.rebase(key, chunk);
    }

    /// Follows the end of a prediction, whether the edit was settled or refused.
    pub(super) fn end_prediction<G: BaseWorld, M: Mesher>(
        &mut self,
        key: ChunkKey,
        world: &mut World<G, M>,
        edits: &Edits,
    ) {
        self.show(key, world, edits);
        let is_idle = self.watch_of(key) == Watch::None || !self.held.contains(&key);
        if is_idle && edits.predictions(key, 0).next().is_none() {
            self.forget(key);
        }
    }

    /// What the client has of an edited chunk is out of date until the server has sent it, so the world then keeps what it shows.
    fn show<G: BaseWorld, M: Mesher>(&self, key: ChunkKey, world: &mut World<G, M>, edits: &Edits) {
        let is_current = |entry: &&Entry| entry.watch == Watch::Live || !self.table.is_edited(key);
        if let Some(Entry {
            confirmed: Some(chunk),
            through,
            ..
        }) = self.entries.get(&key).filter(is_current)
        {
            let mut chunk = chunk.clone();
            (edits.predictions(key, *through))
                .for_each(|edit| edit.apply_to(key, &mut chunk, world.blocks()));
            world.rebase(key, chunk);
        }
    }
}
