//! A swap group that waits to be staged.

use std::vec;

use voxweir_mesh::{MeshChange, QuadMesh};

/// The most spent meshes kept for recycling. Further ones are dropped.
const MAX_SPENT_MESHES: usize = 1024;

pub(super) type Change = MeshChange<QuadMesh>;

/// The bytes of a change's mesh. With none, it removes the chunk.
#[inline]
pub(super) fn bytes_of(change: &Change) -> u64 {
    change.mesh().map_or(0, |mesh| mesh.as_bytes().len() as u64)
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
    /// A group that follows all those before it. `visit` sees each change, while that is in the cache.
    #[inline]
    pub(super) fn new(
        number: u64,
        changes: vec::IntoIter<Change>,
        has_urgent: bool,
        mut visit: impl FnMut(&Change),
    ) -> Self {
        let (mut bytes, mut largest_mesh) = (0, 0);
        for change in changes.as_slice() {
            bytes += bytes_of(change);
            largest_mesh = bytes_of(change).max(largest_mesh);
            visit(change);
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
pub(crate) struct Spent(Vec<QuadMesh>);

impl Spent {
    #[inline]
    pub(crate) fn keep(&mut self, mesh: Option<QuadMesh>) {
        if self.0.len() < MAX_SPENT_MESHES {
            self.0.extend(mesh);
        }
    }

    pub(crate) fn drain(&mut self) -> vec::Drain<'_, QuadMesh> {
        self.0.drain(..)
    }
}
