//! What a plan tells the streamer.

use voxweir_voxel::{ChunkKey, FaceSet};

use crate::haste::Haste;

/// What is wanted of a leaf: a chunk that is drawn, or is to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Want {
    /// The seams that its mesh must close, whichever of the plan's swaps have happened.
    pub(crate) seams: FaceSet,
    /// False of a stand-in, and of a leaf that waits to be replaced.
    pub(crate) is_in_view: bool,
    /// Whether it can be drawn as soon as it is meshed. Otherwise it waits for a [`Swap`].
    pub(crate) is_free: bool,
    /// Whether it is behind a stand-in. It is loaded, and not meshed until its seams are known.
    pub(crate) is_deferred: bool,
    pub(crate) haste: Haste,
}

impl Want {
    /// What is left to want of a leaf that has just been drawn.
    pub(crate) fn once_drawn(self) -> Self {
        Self {
            is_free: false,
            haste: Haste::Normal,
            ..self
        }
    }
}

/// One difference between two plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// The chunk's voxels are needed, for its own mesh or a neighbour's.
    Load(ChunkKey, Haste),
    /// Likewise, of a chunk that was air for the leaves around it until an edit filled it.
    Fill(ChunkKey, Haste),
    /// They were needed before, and are now needed early.
    Hasten(ChunkKey),
    /// The chunk becomes a leaf, or something else is wanted of it.
    Show(ChunkKey, Want),
    /// The leaf goes at once, with nothing in its place.
    Hide(ChunkKey),
    Unload(ChunkKey),
    /// Every leaf of the last plan is up to date, so the free ones can be drawn again.
    Resume,
    /// Every leaf is known, so the plan's swaps can begin.
    BeginSwaps,
}

/// Leaves that replace others in one frame.
#[derive(Debug, Default)]
pub(crate) struct Swap {
    /// The swaps of a series are listed together, and must happen in that order.
    pub(crate) series: u32,
    pub(crate) old: Vec<ChunkKey>,
    pub(crate) new: Vec<ChunkKey>,
    /// Drawn leaves that a new one meets at another level. They must close those seams first.
    pub(crate) beside: Vec<ChunkKey>,
}

/// What the streamer has done since the last plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Drawn(ChunkKey),
    Replaced(ChunkKey),
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(crate) steps: Vec<Step>,
    pub(crate) swaps: Vec<Swap>,
    /// Whether some of the view waits behind stand-ins, for a later plan to swap it in.
    pub(crate) has_stand_ins: bool,
}
