//! A swap group before it is staged, when it can still merge with others.

use std::vec;

use voxweir_mesh::{QuadMesh, SwapGroup};
use voxweir_voxel::ChunkKey;

/// The most spent meshes kept for recycling. Further ones are dropped.
const MOST_SPENT_MESHES: usize = 1024;

pub(super) struct Change {
    pub(super) key: ChunkKey,
    /// Never an empty mesh. `None` removes the chunk.
    pub(super) mesh: Option<QuadMesh>,
    /// Whether it came in a group of nothing but removals, and so belongs with no upload.
    stands_alone: bool,
}

impl Change {
    pub(super) fn bytes(&self) -> u64 {
        self.mesh
            .as_ref()
            .map_or(0, |mesh| mesh.as_bytes().len() as u64)
    }
}

pub(super) struct Group {
    /// Lower is older. No two groups share one.
    pub(super) age: u64,
    /// In key order, with each key once.
    changes: Vec<Change>,
    is_urgent: bool,
    bytes: u64,
    meshes: u64,
}

impl Group {
    pub(super) fn new(age: u64, group: SwapGroup<QuadMesh>, spent: &mut Spent) -> Self {
        let (is_urgent, stands_alone) = (group.is_urgent(), group.byte_len() == 0);
        let changes = group.into_iter().map(|change| {
            let (key, mut mesh) = (change.key(), change.into_mesh());
            spent.keep(mesh.take_if(|mesh| mesh.quads().is_empty()));
            Change {
                key,
                mesh,
                stands_alone,
            }
        });
        Self::of(age, changes.collect(), is_urgent)
    }

    fn of(age: u64, changes: Vec<Change>, is_urgent: bool) -> Self {
        let bytes = changes.iter().map(Change::bytes).sum();
        let meshes = changes
            .iter()
            .filter(|change| change.mesh.is_some())
            .count() as u64;
        Self {
            age,
            changes,
            is_urgent,
            bytes,
            meshes,
        }
    }

    pub(super) fn changes(&self) -> &[Change] {
        &self.changes
    }

    pub(super) fn into_changes(self) -> Vec<Change> {
        self.changes
    }

    pub(super) fn is_urgent(&self) -> bool {
        self.is_urgent
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn meshes(&self) -> u64 {
        self.meshes
    }

    pub(super) fn shares_a_key_with(&self, other: &Self) -> bool {
        other.changes.iter().any(|change| {
            self.changes
                .binary_search_by_key(&change.key, |own| own.key)
                .is_ok()
        })
    }

    /// One group with the effect of this one followed by a later one.
    pub(super) fn followed_by(mut self, later: Self, spent: &mut Spent) -> Self {
        self.changes.extend(later.changes);
        // The sort is stable, so of two changes to a key the later comes second.
        self.changes.sort_by_key(|change| change.key);
        self.changes.dedup_by(|second, first| {
            let is_same_key = second.key == first.key;
            if is_same_key {
                std::mem::swap(second, first);
                spent.keep(second.mesh.take());
            }
            is_same_key
        });
        Self::of(
            self.age.min(later.age),
            self.changes,
            self.is_urgent || later.is_urgent,
        )
    }

    /// Takes out the removals that belong with no upload, as a group of this age.
    pub(super) fn split_off_lone_removals(&mut self, age: u64) -> Option<Self> {
        let removals: Vec<_> = self
            .changes
            .extract_if(.., |change| change.stands_alone)
            .collect();
        (!removals.is_empty()).then(|| Self::of(age, removals, false))
    }

    pub(super) fn removing_its_keys(&self) -> Self {
        let removal = |change: &Change| Change {
            key: change.key,
            mesh: None,
            stands_alone: true,
        };
        Self::of(self.age, self.changes.iter().map(removal).collect(), false)
    }
}

/// Meshes whose quads are no longer needed, and whose buffers can be filled again.
#[derive(Default)]
pub(super) struct Spent(Vec<QuadMesh>);

impl Spent {
    pub(super) fn keep(&mut self, mesh: Option<QuadMesh>) {
        if self.0.len() < MOST_SPENT_MESHES {
            self.0.extend(mesh);
        }
    }

    pub(super) fn drain(&mut self) -> vec::Drain<'_, QuadMesh> {
        self.0.drain(..)
    }
}
