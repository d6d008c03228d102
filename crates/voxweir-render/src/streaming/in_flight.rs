//! The groups that have been staged, and the meshes that they have swapped in.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_voxel::ChunkKey;

use super::MeshStore;
use super::group::{Group, Spent};
use crate::scene::{Drawable, Shape};

/// A key that has a mesh on screen or a change in flight.
struct KeyState<U> {
    /// The mesh on screen, and its bytes.
    shown: Option<(U, u64)>,
    /// The size of its mesh once every change in flight has been swapped in.
    settled_bytes: u64,
    /// Changes take numbered turns, like customers at a counter.
    turns_given: u64,
    turns_served: u64,
}

struct StagedChange<U> {
    key: ChunkKey,
    turn: u64,
    mesh: Option<(U, Shape, u64)>,
}

pub(super) struct InFlight<U> {
    /// Oldest first.
    groups: Vec<Vec<StagedChange<U>>>,
    keys: HashMap<ChunkKey, KeyState<U>>,
    meshes: u64,
    settled_bytes: u64,
    freed_bytes: u64,
    uploaded: (u64, u64),
}

impl<U> InFlight<U> {
    pub(super) fn new() -> Self {
        Self {
            groups: Vec::new(),
            keys: HashMap::new(),
            meshes: 0,
            settled_bytes: 0,
            freed_bytes: 0,
            uploaded: (0, 0),
        }
    }

    /// `uploads` has one item for each change, or none at all if they are all removals.
    pub(super) fn add(&mut self, group: Group, uploads: Vec<Option<U>>, spent: &mut Spent) {
        self.meshes += group.meshes();
        let mut uploads = uploads.into_iter();
        let changes = group.into_changes().into_iter().map(|change| {
            let state = self.keys.entry(change.key).or_insert(KeyState {
                shown: None,
                settled_bytes: 0,
                turns_given: 0,
                turns_served: 0,
            });
            let (bytes, turn) = (change.bytes(), state.turns_given);
            self.settled_bytes = self.settled_bytes - state.settled_bytes + bytes;
            state.settled_bytes = bytes;
            state.turns_given += 1;
            let mesh = uploads
                .next()
                .flatten()
                .zip(change.mesh.as_ref())
                .map(|(upload, mesh)| (upload, Shape::of(mesh), bytes));
            spent.keep(change.mesh);
            StagedChange {
                key: change.key,
                turn,
                mesh,
            }
        });
        self.groups.push(changes.collect());
    }

    pub(super) fn swap_in_ready_groups<S: MeshStore<Upload = U>>(
        &mut self,
        store: &mut S,
        show: &mut impl FnMut(ChunkKey, Option<Drawable>),
    ) {
        let mut groups = std::mem::take(&mut self.groups);
        groups.retain_mut(|changes| {
            let is_ready = changes
                .iter()
                .flat_map(|change| &change.mesh)
                .all(|(upload, ..)| store.is_ready(upload))
                && changes
                    .iter()
                    .all(|change| self.keys[&change.key].turns_served == change.turn);
            if is_ready {
                changes
                    .drain(..)
                    .for_each(|change| self.swap_in(change, store, show));
            }
            !is_ready
        });
        self.groups = groups;
    }

    fn swap_in<S: MeshStore<Upload = U>>(
        &mut self,
        StagedChange { key, mesh, .. }: StagedChange<U>,
        store: &mut S,
        show: &mut impl FnMut(ChunkKey, Option<Drawable>),
    ) {
        let Entry::Occupied(mut entry) = self.keys.entry(key) else {
            unreachable!("a key keeps its state while it has a change in flight");
        };
        let state = entry.get_mut();
        state.turns_served += 1;
        show(
            key,
            mesh.as_ref().map(|&(ref upload, shape, _)| Drawable {
                key,
                shape,
                placement: store.placement(upload),
            }),
        );
        if let Some((upload, bytes)) = state.shown.take() {
            self.freed_bytes += bytes;
            store.free(upload);
        }
        if let Some((upload, _, bytes)) = mesh {
            state.shown = Some((upload, bytes));
            self.meshes -= 1;
            self.uploaded = (self.uploaded.0 + 1, self.uploaded.1 + bytes);
        } else if state.turns_served == state.turns_given {
            entry.remove();
        }
    }

    pub(super) fn holds(&self, key: ChunkKey) -> bool {
        self.keys
            .get(&key)
            .is_some_and(|state| state.turns_served < state.turns_given)
    }

    pub(super) fn groups(&self) -> u64 {
        self.groups.len() as u64
    }

    pub(super) fn meshes(&self) -> u64 {
        self.meshes
    }

    /// The bytes that will be on screen once every group in flight has been swapped in.
    pub(super) fn settled_bytes(&self) -> u64 {
        self.settled_bytes
    }

    /// How many of the settled bytes a group would replace or remove.
    pub(super) fn bytes_replaced_by(&self, group: &Group) -> u64 {
        let states = group
            .changes()
            .iter()
            .filter_map(|change| self.keys.get(&change.key));
        states.map(|state| state.settled_bytes).sum()
    }

    /// The bytes of all the meshes that have ever left the screen.
    pub(super) fn freed_bytes(&self) -> u64 {
        self.freed_bytes
    }

    /// The meshes and the bytes that have ever been swapped in.
    pub(super) fn uploaded(&self) -> (u64, u64) {
        self.uploaded
    }
}
