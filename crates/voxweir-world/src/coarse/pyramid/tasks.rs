//! What each chunk that has been asked for needs next, and what its end does for those that wait.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use voxweir_voxel::ChunkKey;

use super::{Asked, Pyramid, State};
use crate::coarse::known::Known;
use crate::coarse::reach::reached_from;
use crate::coarse::{Patch, View};
use crate::haste::Haste;
use crate::sync::Arc;
use crate::voxels::Voxels;

/// The most full-detail chunks in memory at once only to be compared.
const MOST_COMPARED: usize = 256;

/// Chunks to which the base world says "not yet" take no memory, so this many more may be asked for.
const MOST_UNANSWERED: usize = 2048;

/// The most views that are looked for at once. With no limit, every level would be opened while the first answer came.
const MOST_RECALLED: usize = 64;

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
    /// Take a coarse chunk that was found there, and make its patch if a coarser one waits for that.
    Adopt(Voxels),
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

impl Pyramid {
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
        let may_recall = self.recalling < MOST_RECALLED;
        let key = (self.unopened).pop_if(|key| {
            if key.level() > 0 {
                may_recall
            } else {
                has_room
            }
        })?;
        let asked =
            (self.advance(key, State::Unopened, State::AwaitingInputs)).expect("it was unopened");
        let (haste, rank) = (asked.haste, asked.rank);
        asked.is_stale = false;
        if key.level() == 0 {
            asked.state = State::Loading;
            self.compared += 1;
            return Some((key, haste, Task::Load));
        } else if !std::mem::replace(&mut asked.is_looked_for, true) && may_be_cached(key) {
            asked.state = State::Recalling;
            self.recalling += 1;
            return Some((key, haste, Task::Recall));
        }
        let (mut inputs, mut missing) = (Vec::new(), Vec::new());
        for source in sources(key) {
            if let Some(known) = self.known.get(&source).filter(|known| !known.is_stale) {
                inputs.extend(input_of(key, source, &known.patch));
            } else {
                self.ask(source, haste, rank).waiting.push(key);
                missing.push(source);
            }
        }
        let asked = self.ask(key, haste, rank);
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

    fn task_of(&mut self, key: ChunkKey) -> Task {
        let asked = self
            .asked
            .get_mut(&key)
            .expect("a ready chunk is asked for");
        if key.level() == 0 {
            return Task::Compare;
        }
        let is_recalled = asked.found.is_some();
        if let Some(View::Edited(voxels)) = asked.found.take() {
            return Task::Adopt(voxels);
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

    /// Ends a task with no patch, unless a coarser chunk waits for one. Returns whether an edit has made it stale already.
    pub(crate) fn finish_unless_awaited(&mut self, key: ChunkKey) -> Option<bool> {
        if self.is_awaited(key) {
            return None;
        }
        self.asked.remove(&key).map(|asked| asked.is_stale)
    }

    /// Ends a task, with `None` if it failed. Returns whether an edit has made it stale already.
    /// It is passed on even so, or constant editing would keep it from ever being finished.
    pub(crate) fn finish(&mut self, key: ChunkKey, stamp: u64, patch: Option<Arc<Patch>>) -> bool {
        let (patch, stamp) = match patch {
            Some(patch) => (patch, stamp),
            None => {
                self.failed.insert(key);
                self.spoilt.extend(reached_from(key));
                (Arc::default(), 0)
            }
        };
        let is_stale = self.pass_on(key, &patch);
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

    /// Ends a task as [`finish`](Self::finish) does, but keeps its patch only for those that wait for it.
    pub(crate) fn pass_on(&mut self, key: ChunkKey, patch: &Arc<Patch>) -> bool {
        let Asked {
            waiting, is_stale, ..
        } = self
            .asked
            .remove(&key)
            .expect("a task's chunk is asked for");
        self.compared -= usize::from(key.level() == 0);
        for coarser in waiting {
            let asked = self.asked.get_mut(&coarser).expect("it waits for this");
            asked.inputs.extend(input_of(coarser, key, patch));
            asked.is_stale |= is_stale;
            asked.missing.retain(|&source| source != key);
            self.queue_if_ready(coarser);
        }
        is_stale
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
