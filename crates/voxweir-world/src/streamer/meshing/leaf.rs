//! How far the mesh of one leaf has got.

use voxweir_scheduler::RequestId;
use voxweir_voxel::FaceSet;

use crate::haste::Haste;
use crate::plan::Want;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Queued,
    Blocked(Awaited),
    /// It has its neighbours, and lacks the sky heights for its light.
    AwaitingSky,
    Running {
        id: RequestId,
        seams: FaceSet,
    },
    /// It needs no mesh now.
    Done,
    Failed,
}

/// The chunks that a leaf lacks, by their indices in [`OFFSETS`](voxweir_mesh::Neighbourhood::OFFSETS).
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Awaited {
    /// The one whose arrival wakes it.
    pub(super) watched: u8,
    /// A bit for each that had not come when it was last looked at.
    pub(super) all: u32,
}

/// What is known of a leaf's latest mesh.
#[derive(Clone, Copy)]
pub(super) struct Built {
    pub(super) seams: FaceSet,
    pub(super) has_faces: bool,
    /// A hash of its light.
    pub(super) light: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub(super) want: Want,
    pub(super) state: State,
    pub(super) built: Option<Built>,
    /// Whether its meshes go out as they are built. An empty one counts.
    pub(super) is_drawn: bool,
    /// The number of the group that first drew it.
    pub(super) group: u64,
    /// Whether its latest mesh, or the one on its way, must be made again though no seam has changed.
    pub(super) is_stale: bool,
}

impl Leaf {
    fn closes_its_seams(&self) -> bool {
        self.built
            .is_some_and(|built| built.seams.is_superset(self.want.seams))
    }

    /// Whether it closes the seams that the plan asks for, and no mesh on its way would open one.
    pub(super) fn is_ready(&self) -> bool {
        match self.state {
            State::Running { seams, .. } if !seams.is_superset(self.want.seams) => false,
            // It must not hold up the rest of its swap for good.
            State::Failed => true,
            _ => self.closes_its_seams(),
        }
    }

    /// Whether a mesh that has been made of it, or is being made, may show light.
    pub(super) fn may_have_faces(&self) -> bool {
        matches!(self.state, State::Running { .. }) || self.built.is_some_and(|it| it.has_faces)
    }

    pub(super) fn needs_mesh(&self) -> bool {
        (self.is_stale || !self.closes_its_seams()) && !self.want.is_deferred
    }

    /// A wall that is not needed does no harm, so it is taken away only from a leaf that stays drawn.
    pub(super) fn has_wall_to_remove(&self) -> bool {
        let has_spare_wall = self
            .built
            .is_some_and(|built| built.seams != self.want.seams);
        has_spare_wall && self.is_drawn && self.want.is_in_view && !self.want.is_deferred
    }

    /// A leaf that has been meshed, and lacks a wall, holds up a swap.
    pub(super) fn haste(&self) -> Haste {
        if self.built.is_some() && !self.closes_its_seams() {
            Haste::Early
        } else {
            self.want.haste
        }
    }
}
