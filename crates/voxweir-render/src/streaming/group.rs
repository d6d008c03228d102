//! A swap group that waits to be staged.

use std::vec;

use voxweir_mesh::{MeshChange, Passages, QuadMesh};

/// The most spent meshes, and the most passages, kept for recycling. Further ones are dropped.
const MAX_SPENT_MESHES: usize = 1024;

pub(super) type Change = MeshChange<QuadMesh>;

/// The bytes of a change's mesh. With none, it removes the chunk.
#[inline]
pub(super) fn bytes_of(change: &Change) -> u64 {
    change
        .mesh()
        .map_or(0, |mesh| mesh.as_bytes_with_light().len() as u64)
}

/// A group's place in the order.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// Counts up from 1, over both lanes.
    pub(super) number: u64,
    /// It follows the other lane's groups up to this number.
    pub(super) follows: u64,
    /// Whether it is urgent or was merged from one that is, so that nothing may overtake it.
    pub(super) has_urgent: bool,
    /// How many of its changes have been staged.
    pub(super) staged: usize,
}

pub(super) struct Group {
    pub(super) turn: Turn,
    /// Each key once.
    pub(super) unstaged: vec::IntoIter<Change>,
    /// Of all its meshes.
    pub(super) bytes: u64,
    pub(super) largest_mesh: u64,
    /// Whether it has been given room, and so is sure to show.
    pub(super) is_admitted: bool,
}

impl Group {
    /// A group that follows all those before it.
    #[inline]
    pub(super) fn new(number: u64, changes: vec::IntoIter<Change>, has_urgent: bool) -> Self {
        let (mut bytes, mut largest_mesh) = (0, 0);
        for change in changes.as_slice() {
            bytes += bytes_of(change);
            largest_mesh = bytes_of(change).max(largest_mesh);
        }
        Self {
            turn: Turn {
                number,
                follows: number,
                has_urgent,
                staged: 0,
            },
            unstaged: changes,
            bytes,
            largest_mesh,
            is_admitted: false,
        }
    }
}

/// Meshes whose quads are no longer needed, and whose buffers can be filled again.
#[derive(Default)]
pub(crate) struct Spent {
    meshes: Vec<QuadMesh>,
    /// Each leaves with a mesh, for a worker to free.
    passages: Vec<Passages>,
}

impl Spent {
    #[inline]
    pub(crate) fn keep(&mut self, mesh: Option<QuadMesh>) {
        if let Some(mut mesh) = mesh.filter(|_| self.meshes.len() < MAX_SPENT_MESHES) {
            mesh.empty_and_carry(self.passages.pop());
            self.meshes.push(mesh);
        }
    }

    #[inline]
    pub(super) fn keep_passages(&mut self, passages: impl Iterator<Item = Passages>) {
        self.passages.extend(passages);
        self.passages.truncate(MAX_SPENT_MESHES);
    }

    pub(crate) fn drain(&mut self) -> vec::Drain<'_, QuadMesh> {
        self.meshes.drain(..)
    }
}
