//! Which patches are known, which are stale, and which wait for others. It starts no job itself.
//!
//! Asking for a chunk asks for the patches that it is made from, down to full detail or to ones that are
//! known. An edit marks those above it as stale. One whose inputs turn out the same is not made again.

use std::collections::{BTreeSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use hashbrown::{HashMap, HashSet};
use voxweir_voxel::{Chunk, ChunkKey};

use super::known::{Known, KnownPatches};
use super::reach::reached_from;
use super::{Patch, View};
use crate::haste::Haste;
use crate::sync::Arc;

/// The most full-detail chunks in memory at once only to be compared.
const MOST_COMPARED: usize = 256;

/// Chunks to which the base world says "not yet" take no memory, so this many more may be asked for.
const MOST_UNANSWERED: usize = 2048;

/// A patch that a coarse chunk is made from, and whose it is.
pub(crate) struct Input {
    pub(crate) key: ChunkKey,
    pub(crate) patch: Arc<Patch>,
}

/// What a chunk needs next.
pub(crate) enum Task {
    /// Load this full-detail chunk, and say when it is there.
    Load,
    /// Make the patch of a full-detail chunk that is loaded.
    Compare,
    /// Look for a coarse chunk among the storage's views, and say what was found.
    Recall,
    /// Make the patch of a coarse chunk that was found there.
    Adopt(Chunk),
    Build {
        inputs: Vec<Input>,
        /// Equal for equal inputs, and zero for none.
        stamp: u64,
        /// Its patch, if these inputs have made one before.
        patch: Option<Arc<Patch>>,
        /// Whether it has no inputs because the storage says that edits leave it as it is.
        is_recalled: bool,
    },
    /// Its inputs have been asked for.
    Wait,
}

struct Asked {
    state: State,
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

/// A key in a queue is skipped if it is no longer in that queue's state.
#[derive(Default)]
pub(crate) struct Pyramid {
    known: KnownPatches,
    asked: HashMap<ChunkKey, Asked>,
    /// The chunks that a view has asked for, which are opened in that order.
    roots: VecDeque<ChunkKey>,
    /// A stack, so that one chunk's inputs are finished before the next one's are opened.
    unopened: Vec<ChunkKey>,
    ready: VecDeque<ChunkKey>,
    compared: usize,
    changed: BTreeSet<ChunkKey>,
    /// Those that were finished with no patch, for a failure.
    failed: BTreeSet<ChunkKey>,
}

impl Pyramid {
    pub(crate) fn ask_for_view(&mut self, key: ChunkKey, haste: Haste) {
        self.roots
            .extend((!self.asked.contains_key(&key)).then_some(key));
        self.ask(key, haste).is_for_view = true;
    }

    fn ask(&mut self, key: ChunkKey, haste: Haste) -> &mut Asked {
        self.asked.entry(key).or_insert_with(|| Asked {
            state: State::Unopened,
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
            if key.level() == 0 && asked.state != State::Unopened {
                self.compared -= 1;
                loading.push(key);
            }
            for source in asked.missing {
                let waiting = &mut self.ask(source, asked.haste).waiting;
                waiting.retain(|&coarser| coarser != key);
                candidates.extend(waiting.is_empty().then_some(source));
            }
        }
        if self.roots.len() + self.unopened.len() > 2 * self.asked.len() + 64 {
            let mut seen = HashSet::new();
            let mut is_live = |key: &ChunkKey| self.asked.contains_key(key) && seen.insert(*key);
            self.unopened.retain(&mut is_live);
            self.roots.retain(is_live);
        }
        loading
    }

    pub(crate) fn is_wanted(&self, key: ChunkKey) -> bool {
        (self.asked.get(&key)).is_some_and(|it| it.is_for_view || !it.waiting.is_empty())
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
        }
        self.note_arrived(key);
    }

    pub(crate) fn note_recalled(&mut self, key: ChunkKey, found: Option<View>) {
        if found.is_none() {
            let is_awaited = self
                .advance(key, State::Recalling, State::Unopened)
                .is_some();
            self.unopened.extend(is_awaited.then_some(key));
        } else if let Some(asked) = self.advance(key, State::Recalling, State::Ready) {
            asked.found = found;
            self.ready.push_back(key);
        }
    }

    pub(crate) fn retry_failed(&mut self) {
        self.changed.append(&mut self.failed);
        // One of these may be ready only because it had failed.
        self.changed
            .extend(self.ready.iter().filter(|key| key.level() == 0));
    }

    /// Marks as stale what one changed chunk reaches, and returns those. Ask again for each that is in use.
    pub(crate) fn pop_stale(&mut self) -> Option<Vec<ChunkKey>> {
        let changed = self.changed.pop_first()?;
        Some(self.mark_stale(changed))
    }

    /// Takes one step, once nothing is left to [mark as stale](Self::pop_stale). `None` if there is none
    /// to take. A task must end in [`finish`](Self::finish), unless it is to load, to recall or to wait.
    pub(crate) fn next_task(
        &mut self,
        unanswered: usize,
        sources: impl FnOnce(ChunkKey) -> Vec<ChunkKey>,
        may_be_cached: impl FnOnce(ChunkKey) -> bool,
    ) -> Option<(ChunkKey, Haste, Task)> {
        while let Some(key) = self.ready.pop_front() {
            if let Some(asked) = self.advance(key, State::Ready, State::Finishing) {
                return Some((key, asked.haste, self.task_of(key)));
            }
        }
        let has_room = self.compared < MOST_COMPARED + unanswered.min(MOST_UNANSWERED);
        let (key, asked) = loop {
            let key = match self.unopened.is_empty() {
                true => self.roots.pop_front()?,
                false => self.unopened.pop_if(|key| key.level() > 0 || has_room)?,
            };
            if let Some(asked) = self.advance(key, State::Unopened, State::AwaitingInputs) {
                break (key, asked);
            }
        };
        let haste = asked.haste;
        asked.is_stale = false;
        if key.level() == 0 {
            asked.state = State::Loading;
            self.compared += 1;
            return Some((key, haste, Task::Load));
        } else if !std::mem::replace(&mut asked.is_looked_for, true) && may_be_cached(key) {
            asked.state = State::Recalling;
            return Some((key, haste, Task::Recall));
        }
        let (mut inputs, mut missing) = (Vec::new(), Vec::new());
        for source in sources(key) {
            if let Some(known) = self.known.get(&source).filter(|known| !known.is_stale) {
                inputs.extend(input_of(key, source, &known.patch));
            } else {
                self.unopened
                    .extend((!self.asked.contains_key(&source)).then_some(source));
                self.ask(source, haste).waiting.push(key);
                missing.push(source);
            }
        }
        let asked = self.ask(key, haste);
        (asked.inputs, asked.missing) = (inputs, missing);
        self.queue_if_ready(key);
        Some((key, haste, Task::Wait))
    }

    fn queue_if_ready(&mut self, key: ChunkKey) {
        if self.asked[&key].missing.is_empty() {
            self.advance(key, State::AwaitingInputs, State::Ready);
            self.ready.push_back(key);
        }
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

    fn task_of(&mut self, key: ChunkKey) -> Task {
        let asked = self
            .asked
            .get_mut(&key)
            .expect("a ready chunk is asked for");
        if key.level() == 0 {
            return Task::Compare;
        }
        let is_recalled = asked.found.is_some();
        if let Some(View::Edited(chunk)) = asked.found.take() {
            return Task::Adopt(chunk);
        }
        let inputs = std::mem::take(&mut asked.inputs);
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let hashes = inputs
            .iter()
            .map(|it| hasher.hash_one((it.key, it.patch.hash)));
        let stamp = hashes.fold(0, u64::wrapping_add);
        let known = self.known.get(&key).filter(|known| known.stamp == stamp);
        let patch = known.map(|known| Arc::clone(&known.patch));
        Task::Build {
            patch: patch.or_else(|| inputs.is_empty().then(Arc::default)),
            inputs,
            stamp,
            is_recalled,
        }
    }

    /// Ends a task, with `None` if it failed. Returns whether an edit has made it stale already.
    /// It is passed on even so, or constant editing would keep it from ever being finished.
    pub(crate) fn finish(&mut self, key: ChunkKey, stamp: u64, patch: Option<Arc<Patch>>) -> bool {
        let Asked {
            waiting, is_stale, ..
        } = self
            .asked
            .remove(&key)
            .expect("a task's chunk is asked for");
        self.compared -= usize::from(key.level() == 0);
        let (patch, stamp) = match patch {
            Some(patch) => (patch, stamp),
            None => {
                self.failed.insert(key);
                (Arc::default(), 0)
            }
        };
        for coarser in waiting {
            let asked = self.asked.get_mut(&coarser).expect("it waits for this");
            asked.inputs.extend(input_of(coarser, key, &patch));
            asked.is_stale |= is_stale;
            asked.missing.retain(|&source| source != key);
            self.queue_if_ready(coarser);
        }
        self.known.insert(
            key,
            Known {
                patch,
                stamp,
                is_stale,
            },
        );
        is_stale
    }

    /// Forgets every patch, as when a block's opacity changes.
    pub(crate) fn forget(&mut self) {
        self.known = KnownPatches::default();
        self.asked.values_mut().for_each(|it| it.is_stale = true);
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.asked.is_empty() && self.changed.is_empty()
    }

    /// Whether every edit has made stale what it should, and no chunk lacks edits for a failure.
    pub(crate) fn is_trustworthy(&self) -> bool {
        self.changed.is_empty() && self.failed.is_empty()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.asked.is_empty() && self.known.bytes() == 0
    }

    pub(crate) fn bytes(&self) -> usize {
        self.known.bytes()
    }
}

/// A patch changes its own parent, and another chunk only by what it clears.
fn input_of(coarse: ChunkKey, key: ChunkKey, patch: &Arc<Patch>) -> Option<Input> {
    let matters = patch.has_cleared || !patch.is_empty() && key.parent() == Some(coarse);
    matters.then(|| Input {
        key,
        patch: Arc::clone(patch),
    })
}
