//! What has lately changed in the world, as a rewindable map that each session pulls when it has room.
//!
//! A session that pulls late gets only the net effect. An entry leaves the map after [`RETENTION`] ticks, so a session
//! pulls before then even if it has no room, and notes the chunks that it owes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use voxweir_rewind::{HistoryOptions, Publisher, Subscriber, TimePoint};
use voxweir_voxel::{BaseWorld, ChunkKey, DataOwner};
use voxweir_world::mesh::Mesher;
use voxweir_world::{EditReach, Event, EventReader, World};

use super::member::PREFIX;
use crate::sync::Arc;

pub(super) const RETENTION: u64 = 256;

/// With more changed voxels than this, the chunk is sent whole.
const MOST_LISTED: usize = 512;

/// Coarse chunks are sent whole, so they are not sent for each edit.
const COARSE_PERIOD: Duration = Duration::from_millis(500);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Subject {
    Chunk(ChunkKey),
    WorldData(Arc<str>),
}

#[derive(Clone)]
pub(super) struct Change {
    tick: u64,
    /// The tick of the change before, or 0 if that has left the map.
    pub(super) previous: u64,
    /// The voxels that have changed since then, and their blocks, unless there is more to it.
    pub(super) voxels: Option<Arc<[(u16, u16)]>>,
}

pub(super) struct Changes {
    map: Publisher<Subject, Change>,
    reader: EventReader,
    pub(super) tick: u64,
    /// A session that last pulled before this tick has missed something, because the world's events overflowed.
    pub(super) whole_since: u64,
    /// Every edited chunk. It only grows, so a session needs only its place in it.
    pub(super) edited: Vec<ChunkKey>,
    pub(super) reach: EditReach,
    /// A chunk's changes wait here while the world has more for it, so that what is published has every accepted edit.
    unpublished: BTreeMap<Subject, Option<Vec<(u16, u16)>>>,
    retiring: VecDeque<(u64, Subject)>,
    /// How many sessions watch each coarse chunk.
    pub(super) coarse_watchers: HashMap<ChunkKey, u32>,
    /// The full-detail chunks whose changes the coarse ones have yet to follow.
    for_coarse: BTreeSet<ChunkKey>,
    coarse_due: Option<Instant>,
    pub(super) last_edit: Option<Instant>,
}

impl Changes {
    pub(super) fn new<G: BaseWorld, M: Mesher>(world: &mut World<G, M>) -> Self {
        let mut changes = Self {
            map: Publisher::with_options(
                HistoryOptions::new().with_max_commits(RETENTION as usize),
            ),
            reader: world.event_reader(),
            tick: 0,
            whole_since: 0,
            edited: Vec::new(),
            reach: EditReach::default(),
            unpublished: BTreeMap::new(),
            retiring: VecDeque::new(),
            coarse_watchers: HashMap::new(),
            for_coarse: BTreeSet::new(),
            coarse_due: None,
            last_edit: None,
        };
        changes.list_edited(world);
        changes
    }

    pub(super) fn subscribe(&self) -> Subscriber<Subject, Change> {
        self.map.subscribe()
    }

    fn list_edited<G: BaseWorld, M: Mesher>(&mut self, world: &World<G, M>) {
        BTreeSet::from_iter(world.edited_chunks())
            .into_iter()
            .for_each(|key| self.note_edited(key));
    }

    fn note_edited(&mut self, key: ChunkKey) {
        if !self.reach.contains(key) {
            self.reach.note_edited(key);
            self.edited.push(key);
        }
    }

    /// Whether a chunk had changes that no session could pull, when the world's events were last read.
    pub(super) fn is_unpublished(&self, key: ChunkKey) -> bool {
        self.unpublished.contains_key(&Subject::Chunk(key))
    }

    pub(super) fn read_events<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        now: Instant,
    ) {
        for event in world.events(&mut self.reader) {
            self.note(event, world, now);
        }
    }

    /// Starts a tick, and commits what the world has done since the last.
    pub(super) fn follow<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        now: Instant,
    ) {
        self.read_events(world, now);
        self.tick += 1;
        if self.coarse_due.take_if(|due| *due <= now).is_some() {
            let reached = std::mem::take(&mut self.for_coarse)
                .into_iter()
                .flat_map(EditReach::of);
            let watched = reached.filter(|key| self.coarse_watchers.contains_key(key));
            self.unpublished
                .extend(watched.map(|key| (Subject::Chunk(key), None)));
        }
        let tick = self.tick;
        let is_ready = |subject: &Subject, _: &mut _| !matches!(*subject, Subject::Chunk(key) if world.has_pending_edits(key));
        for (subject, voxels) in self.unpublished.extract_if(.., is_ready) {
            let (previous, voxels) = (
                self.map.get(&subject).map_or(0, |it| it.tick),
                voxels.map(Arc::from),
            );
            self.map.insert(
                subject.clone(),
                Change {
                    tick,
                    previous,
                    voxels,
                },
            );
            self.retiring.push_back((tick, subject));
        }
        while let Some((then, subject)) = self.retiring.pop_front_if(|it| it.0 + RETENTION < tick) {
            if self.map.get(&subject).is_some_and(|it| it.tick == then) {
                self.map.remove(&subject);
            }
        }
        self.map
            .commit(TimePoint::new(tick))
            .expect("ticks only rise");
    }

    fn note<G: BaseWorld, M: Mesher>(&mut self, event: Event, world: &World<G, M>, now: Instant) {
        match event {
            Event::BlocksChanged(changes) => {
                let key = changes.chunk();
                self.note_edited(key);
                self.for_coarse.insert(key);
                self.coarse_due.get_or_insert(now + COARSE_PERIOD);
                self.last_edit = Some(now);
                let listed = self
                    .unpublished
                    .entry(Subject::Chunk(key))
                    .or_insert(Some(Vec::new()));
                if let Some(voxels) = listed {
                    let changed = changes.iter().take(MOST_LISTED + 1);
                    voxels.extend(
                        changed.map(|it| (it.position.in_chunk().index() as u16, it.new.get())),
                    );
                }
                listed.take_if(|voxels| voxels.len() > MOST_LISTED);
            }
            Event::DataChanged { owner, .. } => {
                let subject = match owner {
                    DataOwner::World(key) if key.starts_with(PREFIX) => return,
                    DataOwner::World(key) => Subject::WorldData(key),
                    DataOwner::Block(position) => Subject::Chunk(ChunkKey::containing(position, 0)),
                    DataOwner::Chunk(key) => Subject::Chunk(key),
                };
                if let Subject::Chunk(key) = subject {
                    self.note_edited(key);
                }
                self.unpublished.insert(subject, None);
            }
            Event::Missed(_) => {
                self.list_edited(world);
                self.unpublished
                    .values_mut()
                    .for_each(|voxels| *voxels = None);
                (self.whole_since, self.last_edit) = (self.tick + 1, Some(now));
            }
            _ => {}
        }
    }
}
