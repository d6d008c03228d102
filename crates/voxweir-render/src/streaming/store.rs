//! Where meshes are uploaded to, and how much room is left there.

use voxweir_mesh::Quad;

use crate::RenderError;
use crate::scene::Placement;

/// The part of the cap that growth may not use is one in this many bytes.
const RESERVE_DIVISOR: u64 = 8;

pub(crate) trait MeshStore {
    type Upload;

    fn upload(&mut self, quads: &[Quad], is_urgent: bool) -> Result<Self::Upload, Refusal>;
    fn is_ready(&self, upload: &Self::Upload) -> bool;
    fn placement(&self, upload: &Self::Upload) -> Placement;
    /// The room retires, and can be used again a few frames later.
    fn free(&mut self, upload: Self::Upload);
    fn occupancy(&self) -> Occupancy;
}

pub(crate) enum Refusal {
    /// The lane takes no more in this frame.
    Busy,
    NoRoom,
    Failed(RenderError),
}

/// In bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Occupancy {
    pub(crate) used: u64,
    pub(crate) retiring: u64,
    pub(crate) cap: u64,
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
