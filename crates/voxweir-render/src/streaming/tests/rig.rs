//! A streamer, its store, and the history that its screen is checked against.

use std::collections::BTreeMap;

use voxweir_mesh::{MeshChange, SwapGroup};
use voxweir_voxel::ChunkKey;

use super::store::{FakeStore, QUAD};
use crate::streaming::Streamer;
use crate::testing::mesh_of;

/// From 100 on, the numbers name the parents of chunks 0 and 1, 2 and 3, and so on.
fn key(number: i32) -> ChunkKey {
    ChunkKey::new((number / 100) as u8, [number % 100, 0, 0])
}

/// From a key's number to the version of its mesh.
type Screen = BTreeMap<i32, u16>;

pub(super) struct Rig {
    pub(super) streamer: Streamer<FakeStore>,
    pub(super) max_changes: usize,
    pub(super) store: FakeStore,
    pub(super) screen: Screen,
    /// Each group so far, as keys and quads. Group `i` has version `i + 1`; no quads is a removal.
    pub(super) history: Vec<Vec<(i32, usize)>>,
    urgencies: Vec<bool>,
}

impl Rig {
    pub(super) fn new(cap_in_quads: u64) -> Self {
        let mut store = FakeStore::default();
        store.room.cap = cap_in_quads * QUAD;
        store.room.largest_mesh = store.room.cap;
        (store.delays, store.uploads_per_frame) = ([3, 1], 100);
        Self {
            streamer: Streamer::with_capacity(0),
            max_changes: 16,
            store,
            screen: Screen::new(),
            history: Vec::new(),
            urgencies: Vec::new(),
        }
    }

    pub(super) fn enqueue(&mut self, changes: &[(i32, usize)], is_urgent: bool) {
        self.history.push(changes.to_vec());
        self.urgencies.push(is_urgent);
        let change = |&(x, quads): &(i32, usize)| match (key(x), quads) {
            (key, 0) if x % 2 == 0 => MeshChange::Remove { key },
            (key, _) => MeshChange::Set {
                key,
                mesh: mesh_of(quads, self.history.len() as u16),
            },
        };
        self.streamer
            .enqueue(SwapGroup::new(changes.iter().map(change)).with_urgency(is_urgent));
    }

    pub(super) fn frame(&mut self) {
        let store = &mut self.store;
        store.begin_frame();
        self.streamer.swap(store, self.max_changes);
        self.streamer.stage(store, self.max_changes).unwrap();
        let scene = &self.streamer.scene;
        let shown = scene.keys().map(|key| {
            let drawable = scene.shown(key).unwrap();
            let number = i32::from(key.level()) * 100 + key.coords()[0];
            (number, store.read(drawable.page, drawable.first_quad))
        });
        self.screen = shown.collect();
    }

    pub(super) fn frames(&mut self, count: usize) -> Vec<(i32, u16)> {
        (0..count).for_each(|_| self.frame());
        self.screen.clone().into_iter().collect()
    }

    pub(super) fn is_at_cap(&self) -> bool {
        self.streamer.is_at_cap(self.store.room)
    }

    /// The screen after the chosen groups, applied in order.
    pub(super) fn model(&self, is_applied: impl Fn(usize) -> bool) -> Screen {
        let mut screen = Screen::new();
        for (index, changes) in self
            .history
            .iter()
            .enumerate()
            .filter(|(index, _)| is_applied(*index))
        {
            for &(x, quads) in changes {
                screen.remove(&x);
                screen.extend((quads > 0).then_some((x, index as u16 + 1)));
            }
        }
        screen
    }

    /// Whether the screen shows a set of whole groups that `SwapGroup`'s order allows.
    pub(super) fn shows_whole_groups_in_order(&self) -> bool {
        let (groups, urgent) = (&self.history, &self.urgencies);
        let share = |a: usize, b: usize| {
            groups[a]
                .iter()
                .any(|(x, _)| groups[b].iter().any(|(y, _)| x == y))
        };
        let may_overtake = |a, b: usize| !share(a, b) && urgent[b] && !urgent[a];
        (0..1_u32 << groups.len()).any(|set| {
            let has = |index: usize| set >> index & 1 == 1;
            (0..groups.len()).all(|b| !has(b) || (0..b).all(|a| has(a) || may_overtake(a, b)))
                && self.model(has) == self.screen
        })
    }

    pub(super) fn assert_nothing_leaks(mut self) {
        let everything: Vec<_> = self
            .history
            .iter()
            .flatten()
            .map(|&(x, _)| (x, 0))
            .collect();
        self.enqueue(&everything, false);
        assert_eq!(self.frames(400), []);
        assert_eq!(self.store.room.free(), self.store.room.cap);
        let totals = self.streamer.totals();
        assert_eq!(
            self.streamer.pending_groups() + totals.unstaged_bytes + self.store.overflow_bytes,
            0
        );
        assert_eq!(
            totals.pending_meshes + totals.wanted_bytes + totals.settled_bytes,
            0
        );
        assert!(
            everything
                .iter()
                .all(|&(x, _)| !self.streamer.is_changing(key(x)))
        );
        assert!(!self.is_at_cap());
        assert!((everything.iter()).all(|&(x, _)| self.streamer.scene.find(key(x)).is_none()));
    }
}
