//! Which patches are known, which are stale, and which wait for others. It starts no job itself.
//!
//! Asking for a chunk asks for the patches that it is made from, down to full detail or to ones that are
//! known. An edit marks those above it as stale. One whose inputs turn out the same is not made again.

mod agenda;
mod tasks;

use std::collections::{BTreeSet, VecDeque};

use hashbrown::{HashMap, HashSet};
use voxweir_voxel::ChunkKey;

use self::agenda::{Agenda, Rank};
pub(crate) use self::tasks::{Input, Task};
use super::View;
use super::known::KnownPatches;
use super::reach::reached_from;
use crate::haste::Haste;

/// How far above and below a view's chunk another is looked for, to be opened with it.
const COLUMN_REACH: i32 = 8;

struct Asked {
    state: State,
    rank: Rank,
    haste: Haste,
    /// Whether a view wants the chunk itself. It is dropped once none does, and nothing waits for it.
    is_for_view: bool,
    /// The chunks that it is an input of.
    waiting: Vec<ChunkKey>,
    inputs: Vec<Input>,
    /// The chunks that it waits for.
    missing: Vec<ChunkKey>,
    /// Whether an edit has come since its inputs were asked for.
    is_stale: bool,
    is_looked_for: bool,
    found: Option<View>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unopened,
    Recalling,
    Loading,
    AwaitingInputs,
    Ready,
    /// Its last task has been handed out.
    Finishing,
}

/// A key in `ready` is skipped if it is no longer in that state.
#[derive(Default)]
pub(crate) struct Pyramid {
    known: KnownPatches,
    asked: HashMap<ChunkKey, Asked>,
    unopened: Agenda,
    last_rank: Rank,
    ready: VecDeque<ChunkKey>,
    compared: usize,
    /// How many answers the storage owes.
    recalling: usize,
    changed: BTreeSet<ChunkKey>,
    /// Those that were finished with no patch, for a failure.
    failed: BTreeSet<ChunkKey>,
    /// The chunks that those reach. It is emptied only when none is left.
    spoilt: HashSet<ChunkKey>,
}

impl Pyramid {
    pub(crate) fn ask_for_view(&mut self, key: ChunkKey, haste: Haste) {
        let mut column = (-COLUMN_REACH..=COLUMN_REACH).map(|y| key.offset([0, y, 0]));
        let shared = column.find_map(|other| Some(self.asked.get(&other)?.rank));
        self.last_rank += 1;
        self.ask(key, haste, shared.unwrap_or(self.last_rank))
            .is_for_view = true;
    }

    fn ask(&mut self, key: ChunkKey, haste: Haste, rank: Rank) -> &mut Asked {
        if !self.asked.contains_key(&key) {
            self.unopened.insert(rank, key);
        }
        self.asked.entry(key).or_insert_with(|| Asked {
            state: State::Unopened,
            rank,
            haste,
            is_for_view: false,
            waiting: Vec::new(),
            inputs: Vec::new(),
            missing: Vec::new(),
            is_stale: false,
            is_looked_for: false,
            found: None,
        })
    }

    /// Drops the work for a chunk that no view wants any more, and that for its inputs in turn. Returns
    /// the full-detail chunks that were being loaded for it.
    pub(crate) fn withdraw(&mut self, key: ChunkKey) -> Vec<ChunkKey> {
        let Some(asked) = self.asked.get_mut(&key) else {
            return Vec::new();
        };
        asked.is_for_view = false;
        let (mut candidates, mut loading) = (vec![key], Vec::new());
        while let Some(key) = candidates.pop() {
            if self.is_wanted(key) || self.asked[&key].state == State::Finishing {
                continue;
            }
            let asked = self.asked.remove(&key).expect("it was just looked at");
            self.unopened.remove(asked.rank, key);
            if key.level() == 0 && asked.state != State::Unopened {
                self.compared -= 1;
                loading.push(key);
            }
            for source in asked.missing {
                let waiting = &mut self.ask(source, asked.haste, asked.rank).waiting;
                waiting.retain(|&coarser| coarser != key);
                candidates.extend(waiting.is_empty().then_some(source));
            }
        }
        loading
    }

    pub(crate) fn is_wanted(&self, key: ChunkKey) -> bool {
        (self.asked.get(&key)).is_some_and(|it| it.is_for_view || !it.waiting.is_empty())
    }

    /// Whether a coarser chunk waits for this one's patch.
    pub(crate) fn is_awaited(&self, key: ChunkKey) -> bool {
        (self.asked.get(&key)).is_some_and(|it| !it.waiting.is_empty())
    }

    /// Ends a task that is not [wanted](Self::is_wanted), with nothing learnt.
    pub(crate) fn abandon(&mut self, key: ChunkKey) {
        self.asked.remove(&key);
        self.compared -= usize::from(key.level() == 0);
    }

    fn advance(&mut self, key: ChunkKey, from: State, to: State) -> Option<&mut Asked> {
        let asked = self.asked.get_mut(&key).filter(|it| it.state == from)?;
        asked.state = to;
        Some(asked)
    }

    pub(crate) fn note_changed(&mut self, key: ChunkKey) {
        self.changed.insert(key);
    }

    /// Notes that a full-detail chunk has been loaded, or has failed to be.
    pub(crate) fn note_arrived(&mut self, key: ChunkKey) {
        if self.advance(key, State::Loading, State::Ready).is_some() {
            self.ready.push_back(key);
        }
    }

    /// A chunk that once failed to load may now have edits to show.
    pub(crate) fn note_loaded(&mut self, key: ChunkKey) {
        if key.level() == 0 {
            self.changed.extend(self.failed.take(&key));
            if self.failed.is_empty() {
                self.spoilt.clear();
            }
        }
        self.note_arrived(key);
    }

    pub(crate) fn note_recalled(&mut self, key: ChunkKey, found: Option<View>) {
        self.recalling -= 1;
        if found.is_none() {
            if let Some(&mut Asked { rank, .. }) =
                self.advance(key, State::Recalling, State::Unopened)
            {
                self.unopened.insert(rank, key);
            }
        } else if let Some(asked) = self.advance(key, State::Recalling, State::Ready) {
            asked.found = found;
            self.ready.push_back(key);
        }
    }

    pub(crate) fn retry_failed(&mut self) {
        self.changed.append(&mut self.failed);
        self.spoilt.clear();
        // One of these may be ready only because it had failed.
        self.changed
            .extend(self.ready.iter().filter(|key| key.level() == 0));
    }

    /// Marks as stale what one changed chunk reaches, and returns those. Ask again for each that is in use.
    pub(crate) fn pop_stale(&mut self) -> Option<Vec<ChunkKey>> {
        let changed = self.changed.pop_first()?;
        Some(self.mark_stale(changed))
    }

    fn mark_stale(&mut self, changed: ChunkKey) -> Vec<ChunkKey> {
        let keys: Vec<_> = [changed].into_iter().chain(reached_from(changed)).collect();
        for key in &keys {
            self.known.mark_stale(*key);
            if let Some(asked) = self.asked.get_mut(key) {
                asked.is_stale = true;
            }
        }
        keys
    }

    /// Forgets every patch, as when a block's opacity changes.
    pub(crate) fn forget(&mut self) {
        self.known = KnownPatches::default();
        self.asked.values_mut().for_each(|it| it.is_stale = true);
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.asked.is_empty() && self.changed.is_empty()
    }

    /// Whether every edit has made stale what it should.
    pub(crate) fn has_marked_all_stale(&self) -> bool {
        self.changed.is_empty()
    }

    /// Whether a coarse chunk may lack blocks because a finer one has failed.
    pub(crate) fn is_spoilt(&self, key: ChunkKey) -> bool {
        self.spoilt.contains(&key)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.asked.is_empty() && self.known.bytes() == 0
    }

    pub(crate) fn bytes(&self) -> usize {
        self.known.bytes()
    }
}
