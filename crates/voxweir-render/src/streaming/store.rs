//! Where meshes are uploaded to, and how much room is left there.

use voxweir_mesh::QuadMesh;

use crate::RenderError;
use crate::scene::{Memory, Placement};

/// The part of the cap that growth may not use is one in this many bytes.
const RESERVE_DIVISOR: u64 = 8;

pub(crate) trait MeshStore {
    /// The room that one mesh takes.
    type Range;
    /// Uploads that complete together may have equal tickets.
    type Ticket: Copy + PartialEq;

    /// The overflow always has room for a mesh of up to [`Occupancy::largest_mesh`].
    fn upload(
        &mut self,
        mesh: &mut QuadMesh,
        memory: Memory,
        haste: Haste,
    ) -> Result<(Self::Range, Self::Ticket), Refusal>;
    fn is_ready(&self, ticket: Self::Ticket) -> bool;
    fn placement(&self, range: &Self::Range) -> Placement;
    /// The room retires, and can be used again a few frames later.
    fn free(&mut self, range: Self::Range);
    fn occupancy(&self) -> Occupancy;
}

/// How soon an upload is needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Haste {
    /// It may start a frame late. The store may then take the mesh, and leave an empty one with its
    /// passages. Its range must not be freed before it is ready.
    Relaxed,
    /// It starts in this frame.
    Prompt,
    /// It starts in this frame, in the lane for edits.
    Urgent,
}

pub(crate) enum Refusal {
    /// The lane takes no more in this frame.
    Busy,
    NoRoom,
    Failed(RenderError),
}

/// Of device memory, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Occupancy {
    pub(crate) used: u64,
    pub(crate) retiring: u64,
    pub(crate) cap: u64,
    pub(crate) largest_mesh: u64,
}

impl Occupancy {
    pub(super) fn free(self) -> u64 {
        self.cap.saturating_sub(self.used + self.retiring)
    }

    /// Groups that add bytes stop here. The rest is for edits, and for groups that free as much as
    /// they take, since a coarse mesh must arrive before the fine ones that it replaces go.
    pub(crate) fn growth_limit(self) -> u64 {
        self.cap - self.cap / RESERVE_DIVISOR
    }
}
