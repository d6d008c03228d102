//! Which patches are known, which are stale, and which wait for others. It starts no job itself.
//!
//! Asking for a chunk asks for the patches that it is made from, down to full detail or to ones that are
//! known. An edit marks those above it as stale. One whose inputs turn out the same is not made again.

use std::collections::{BTreeSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_voxel::{Chunk, ChunkKey, MAX_LEVEL};

use super::reach::reached_from;
use super::{Patch, View};
use crate::haste::Haste;
use crate::sync::Arc;

/// Past this the finest patches are forgotten first, as they are the most and the cheapest to make again.
const MAX_KNOWN_BYTES: usize = 16 << 20;

/// What the tables take for a patch, with its share of their spare capacity.
const TABLE_BYTES_A_PATCH: usize = 160;

/// The most full-detail chunks in memory at once only to be compared.
const MOST_COMPARED: usize = 256;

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

struct Known {
    patch: Arc<Patch>,
    stamp: u64,
    is_stale: bool,
}

struct Asked {
    haste: Haste,
    /// The chunks that it is an input of.
    waiting: Vec<ChunkKey>,
    inputs: Vec<Input>,
    missing_inputs: usize,
    /// Whether an edit has come since its inputs were asked for.
    is_stale: bool,
    is_loading: bool,
    is_looked_for: bool,
    found: Option<View>,
}

#[derive(Default)]
pub(crate) struct Pyramid {
    known: HashMap<ChunkKey, Known>,
    /// The keys of `known`, by level, oldest first.
    ages: [VecDeque<ChunkKey>; MAX_LEVEL as usize + 1],
    known_bytes: usize,
    asked: HashMap<ChunkKey, Asked>,
    /// The chunks that a view has asked for, which are begun in that order.
    roots: VecDeque<ChunkKey>,
    /// A stack, so that one chunk's inputs are finished before the next one's are begun.
    unopened: Vec<ChunkKey>,
    ready: VecDeque<ChunkKey>,
    compared: usize,
    changed: BTreeSet<ChunkKey>,
    /// Those that were finished with no patch, for a failure.
    failed: BTreeSet<ChunkKey>,
}

impl Pyramid {
    pub(crate) fn ask_for_view(&mut self, key: ChunkKey, haste: Haste) {
        if self.ask(key, haste) {
            self.roots.push_back(key);
        }
    }

    /// Returns whether it is new.
    fn ask(&mut self, key: ChunkKey, haste: Haste) -> bool {
        let before = self.asked.len();
        self.asked.entry(key).or_insert_with(|| Asked {
            haste,
            waiting: Vec::new(),
            inputs: Vec::new(),
            missing_inputs: 0,
            is_stale: false,
            is_loading: false,
            is_looked_for: false,
            found: None,
        });
        self.asked.len() > before
    }

    pub(crate) fn note_changed(&mut self, key: ChunkKey) {
        self.changed.insert(key);
    }

    /// Notes that a full-detail chunk has been loaded, or has failed to be.
    pub(crate) fn note_arrived(&mut self, key: ChunkKey) {
        if let Some(asked) = self.asked.get_mut(&key).filter(|asked| asked.is_loading) {
            asked.is_loading = false;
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
        match found {
            Some(_) => self.ready.push_back(key),
            None => self.unopened.push(key),
        }
        self.asked
            .entry(key)
            .and_modify(|asked| asked.found = found);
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
        sources: impl FnOnce(ChunkKey) -> Vec<ChunkKey>,
        may_be_cached: impl FnOnce(ChunkKey) -> bool,
    ) -> Option<(ChunkKey, Haste, Task)> {
        if let Some(key) = self.ready.pop_front() {
            return Some((key, self.asked[&key].haste, self.task_of(key)));
        }
        let has_room = self.compared < MOST_COMPARED;
        let key = match self.unopened.is_empty() {
            true => self.roots.pop_front()?,
            false => self.unopened.pop_if(|key| key.level() > 0 || has_room)?,
        };
        let asked = self.asked.get_mut(&key)?;
        let haste = asked.haste;
        asked.is_stale = false;
        if key.level() == 0 {
            asked.is_loading = true;
            self.compared += 1;
            return Some((key, haste, Task::Load));
        } else if !std::mem::replace(&mut asked.is_looked_for, true) && may_be_cached(key) {
            return Some((key, haste, Task::Recall));
        }
        let (mut inputs, mut missing_inputs) = (Vec::new(), 0);
        for source in sources(key) {
            if let Some(known) = self.known.get(&source).filter(|known| !known.is_stale) {
                inputs.extend(input_of(key, source, &known.patch));
            } else {
                if self.ask(source, haste) {
                    self.unopened.push(source);
                }
                let source = self.asked.entry(source);
                source.and_modify(|source| source.waiting.push(key));
                missing_inputs += 1;
            }
        }
        let asked = self.asked.get_mut(&key)?;
        (asked.inputs, asked.missing_inputs) = (inputs, missing_inputs);
        self.ready.extend((missing_inputs == 0).then_some(key));
        Some((key, haste, Task::Wait))
    }

    fn mark_stale(&mut self, changed: ChunkKey) -> Vec<ChunkKey> {
        let keys: Vec<_> = [changed].into_iter().chain(reached_from(changed)).collect();
        for key in &keys {
            if let Some(known) = self.known.get_mut(key) {
                known.is_stale = true;
            }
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
            asked.missing_inputs -= 1;
            self.ready
                .extend((asked.missing_inputs == 0).then_some(coarser));
        }
        self.remember(
            key,
            Known {
                patch,
                stamp,
                is_stale,
            },
        );
        is_stale
    }

    fn remember(&mut self, key: ChunkKey, known: Known) {
        let bytes = |known: &Known| TABLE_BYTES_A_PATCH + known.patch.heap_bytes();
        self.known_bytes += bytes(&known);
        match self.known.entry(key) {
            Entry::Occupied(mut entry) => self.known_bytes -= bytes(&entry.insert(known)),
            Entry::Vacant(entry) => {
                entry.insert(known);
                self.ages[usize::from(key.level())].push_back(key);
            }
        }
        while self.known_bytes > MAX_KNOWN_BYTES
            && let Some(oldest) = self.ages.iter_mut().find_map(VecDeque::pop_front)
        {
            self.known_bytes -= self.known.remove(&oldest).as_ref().map_or(0, bytes);
        }
    }

    /// Forgets every patch, as when a block's opacity changes.
    pub(crate) fn forget(&mut self) {
        (self.known, self.ages, self.known_bytes) = Default::default();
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
        self.asked.is_empty() && self.known.is_empty()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.known_bytes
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
