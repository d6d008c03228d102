//! Which chunks the storage lacks, and in what state it must get them to hold only whole edits.
//!
//! A *commit point* lies between two edits. While one is open, the storage is sent chunks as the edits
//! before it leave them: a chunk that a later edit changes first keeps a snapshot. Once those edits
//! are all applied, a last batch commits them. Batches before that, which only free memory, are staged.
//! A chunk stays in memory until the storage has its last edit. The world's data changes as soon as an
//! edit is accepted, so it is set aside as the point opens, and goes only in the batch that commits.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use voxweir_chunks::{ChunkStore, Snapshot};
use voxweir_voxel::{Chunk, ChunkKey, GameData};

use crate::edits::{Entries, Serial};
use crate::sync::Arc;

pub(crate) type Batch = Vec<(ChunkKey, Snapshot<Chunk>)>;

#[derive(Default)]
pub(crate) struct Saving {
    unsaved: HashMap<ChunkKey, Unsaved>,
    /// How many of those have something due, and how many have later edits.
    due: usize,
    later: usize,
    /// The world's data that had changed when a commit point last opened, as it was then.
    due_data: BTreeMap<Arc<str>, GameData>,
    /// That which has changed since.
    later_data: BTreeMap<Arc<str>, GameData>,
    open_point: Option<Serial>,
    /// The edits before this one are durable.
    committed: Serial,
    /// Those before this one are to be made so.
    wanted: Serial,
    writing: Option<Purpose>,
    /// A chunk that the storage has staged since its last commit.
    staged: Option<ChunkKey>,
    has_failed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Stage,
    Commit,
}

#[derive(Default)]
struct Unsaved {
    due: Due,
    /// Whether it has edits from after the open commit point.
    has_later: bool,
}

/// What the next batch must hold of a chunk.
#[derive(Default)]
enum Due {
    #[default]
    Nothing,
    Current,
    AsItWas(Snapshot<Chunk>),
}

impl Saving {
    /// Whether this edit comes after the open commit point.
    fn is_later(&self, serial: Serial) -> bool {
        self.open_point.is_some_and(|point| serial >= point)
    }

    /// Whether an edit may change a chunk now, given the chunks that are being loaded for others.
    /// Later edits get half the room, so that they cannot keep the commit from finishing.
    pub(crate) fn has_room(&self, serial: Serial, loading: usize, most: usize) -> bool {
        self.unsaved.len() + loading < most
            && (!self.is_later(serial) || self.later + loading < most / 2)
    }

    /// Whether a loaded chunk must keep this edit waiting, because later edits have used up that half.
    pub(crate) fn must_wait(&self, key: ChunkKey, serial: Serial, most: usize) -> bool {
        self.is_later(serial)
            && !self.unsaved.get(&key).is_some_and(|it| it.has_later)
            && self.later >= most / 2
    }

    /// Keeps what the open commit needs of a chunk that an edit is about to change.
    pub(crate) fn prepare(
        &mut self,
        key: ChunkKey,
        serial: Serial,
        store: &mut ChunkStore<ChunkKey, Chunk>,
    ) {
        if self.is_later(serial)
            && let Some(unsaved) = self.unsaved.get_mut(&key)
            && let Due::Current = unsaved.due
        {
            unsaved.due = Due::AsItWas(store.snapshot(&key).expect("an unsaved chunk is loaded"));
        }
    }

    /// Returns whether the chunk had been saved until now.
    pub(crate) fn note_edited(&mut self, key: ChunkKey, serial: Serial) -> bool {
        let (is_later, before) = (self.is_later(serial), self.unsaved.len());
        let unsaved = self.unsaved.entry(key).or_default();
        if is_later {
            self.later += usize::from(!unsaved.has_later);
            unsaved.has_later = true;
        } else {
            self.due += usize::from(matches!(unsaved.due, Due::Nothing));
            unsaved.due = Due::Current;
        }
        self.unsaved.len() > before
    }

    pub(crate) fn note_world_data(&mut self, key: Arc<str>, data: GameData) {
        self.later_data.insert(key, data);
    }

    /// The world's data that a batch must hold.
    pub(crate) fn world_data_for(&self, purpose: Purpose) -> Entries {
        let due = self.due_data.iter().filter(|_| purpose == Purpose::Commit);
        due.map(|(key, data)| (Arc::clone(key), data.clone()))
            .collect()
    }

    /// Whether a commit is needed even if no chunk is unsaved.
    pub(crate) fn has_other_than_chunks(&self) -> bool {
        self.staged.is_some() || !self.due_data.is_empty() || !self.later_data.is_empty()
    }

    /// Asks for the edits before `point` to be committed.
    pub(crate) fn want(&mut self, point: Serial) {
        self.wanted = point;
    }

    /// Lets writes start again after one has failed.
    pub(crate) fn forgive(&mut self) {
        self.has_failed = false;
    }

    /// Opens a commit point before the next edit, if one is wanted. Returns whether it did.
    pub(crate) fn open_point(&mut self, next: Serial) -> bool {
        let opens = self.open_point.is_none() && self.wanted > self.committed && !self.has_failed;
        if opens {
            self.open_point = Some(next);
            self.due_data.append(&mut self.later_data);
        }
        opens
    }

    pub(crate) fn has_open_point(&self) -> bool {
        self.open_point.is_some()
    }

    /// Gives up the open commit point. The next one covers its edits and the later ones alike.
    pub(crate) fn abandon_point(&mut self) {
        self.open_point = None;
        for unsaved in self.unsaved.values_mut() {
            if unsaved.has_later || !matches!(unsaved.due, Due::Nothing) {
                (unsaved.due, unsaved.has_later) = (Due::Current, false);
            }
        }
        let is_due = |unsaved: &&Unsaved| matches!(unsaved.due, Due::Current);
        (self.due, self.later) = (self.unsaved.values().filter(is_due).count(), 0);
    }

    /// Closes the open commit point, whose edits are all applied, if they left nothing to write.
    pub(crate) fn close_if_clean(&mut self) -> bool {
        let is_clean = self.due == 0
            && self.due_data.is_empty()
            && self.staged.is_none()
            && self.writing.is_none();
        if is_clean {
            self.close_point();
        }
        is_clean
    }

    fn close_point(&mut self) {
        self.committed = self.open_point.unwrap_or(self.committed);
        self.staged = None;
        self.due_data.clear();
        self.abandon_point();
    }

    /// Whether the chunks that are due take half the room that later edits leave.
    pub(crate) fn is_crowded(&self, most: usize) -> bool {
        self.due > 0 && 2 * self.due + self.later >= most && !self.has_failed
    }

    /// Takes every chunk that is due. It must end in [`finish_batch`](Self::finish_batch).
    pub(crate) fn start_batch(
        &mut self,
        purpose: Purpose,
        store: &mut ChunkStore<ChunkKey, Chunk>,
    ) -> Batch {
        let mut batch = Vec::with_capacity(std::mem::take(&mut self.due));
        for (&key, unsaved) in &mut self.unsaved {
            let chunk = match std::mem::take(&mut unsaved.due) {
                Due::Nothing => continue,
                Due::Current => store.snapshot(&key).expect("an unsaved chunk is loaded"),
                Due::AsItWas(chunk) => chunk,
            };
            batch.push((key, chunk));
        }
        self.writing = Some(purpose);
        batch
    }

    /// Returns the chunks that need no longer stay in memory.
    pub(crate) fn finish_batch(&mut self, keys: &[ChunkKey], is_stored: bool) -> Vec<ChunkKey> {
        let purpose = self.writing.take();
        if !is_stored {
            for key in keys {
                self.unsaved.entry(*key).or_default().due = Due::Current;
            }
            self.has_failed = true;
            self.abandon_point();
            return Vec::new();
        }
        match purpose {
            Some(Purpose::Commit) => self.close_point(),
            _ => self.staged = keys.first().copied(),
        }
        let is_saved = |_: &_, it: &mut Unsaved| matches!(it.due, Due::Nothing) && !it.has_later;
        let saved = self.unsaved.extract_if(is_saved);
        saved.map(|(key, _)| key).collect()
    }

    pub(crate) fn writing(&self) -> Option<Purpose> {
        self.writing
    }

    pub(crate) fn staged(&self) -> Option<ChunkKey> {
        self.staged
    }

    pub(crate) fn is_committed(&self, point: Serial) -> bool {
        point <= self.committed
    }

    pub(crate) fn is_unsaved(&self, key: ChunkKey) -> bool {
        self.unsaved.contains_key(&key)
    }

    pub(crate) fn unsaved(&self) -> usize {
        self.unsaved.len()
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.has_failed
    }
}
