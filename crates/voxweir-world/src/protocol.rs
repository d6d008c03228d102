//! What the main thread and the streamer tell each other. Each side reads the other's in order.
//!
//! Both keep a full-detail chunk that is in view, as one shared copy. The main thread's is the truth: it
//! ignores a report of a chunk that it has, and has an edited chunk until the storage does. The news of
//! that write comes through the streamer, so every report from before the edit has been read by then.

use std::collections::VecDeque;
use std::mem;

use voxweir_chunks::Snapshot;
use voxweir_mesh::SwapGroup;
use voxweir_scheduler::{Request, SchedulerStats};
use voxweir_voxel::{BlockBox, BlockRegistry, Chunk, ChunkKey};

use crate::backlog::Backlog;
use crate::error::Failure;
use crate::exchange::Parcel;
use crate::haste::{Haste, Sight};
use crate::jobs::Errand;
use crate::sync::Arc;
use crate::touched::Touched;
use crate::voxels::Voxels;
use crate::{StreamError, Viewer};

/// Spent meshes past this many are dropped by the thread that has them.
pub(crate) const MOST_SPENT_MESHES: usize = 4096;

pub(crate) enum Order {
    Follow {
        viewers: Vec<Viewer>,
        keeps_moving: bool,
    },
    /// Rank requests by these, which changes nothing that is wanted.
    Rank(Vec<Sight>),
    /// Report this chunk and keep it until it is released, or else raise its haste.
    Hold(ChunkKey, Haste),
    Release(ChunkKey),
    /// A chunk that is held now has these voxels.
    Edited(ChunkKey, Snapshot<Chunk>, Touched),
    /// The base world now has blocks in this chunk.
    Filled(ChunkKey),
    /// The base world now gives these voxels for a chunk that is held, and the main thread lets go once it hears
    /// [`Content::Rebased`]. With what has changed, if it had the chunk before.
    Rebased(ChunkKey, Snapshot<Chunk>, Option<Touched>),
    RebasedCoarse(ChunkKey, Chunk),
    /// The storage has every edit so far.
    Saved,
    Run(Request, Errand),
    Remesh(BlockBox),
    /// A block has taken another look.
    Restyled,
    RetryFailed,
    /// A flush has waited for as long as a frame, so the base world may be due to be asked again.
    AskAgain,
    /// Fail the chunks that edits wait for, and to which the base world has said "not yet".
    GiveUp,
}

pub(crate) struct Orders<O> {
    pub(crate) list: Vec<Order>,
    /// An update has begun, and can take this many bytes of meshes.
    pub(crate) frame: Option<usize>,
    pub(crate) wants_views_cached: bool,
    /// How many parcels have been sent, this one included.
    pub(crate) number: u64,
    /// The streamer frees these, since the main thread might wait for a worker's allocator.
    pub(crate) spent_meshes: Vec<O>,
    pub(crate) spent_chunks: Vec<Snapshot<Chunk>>,
    /// They are no reason to wake it.
    pub(crate) spent_reports: Vec<VecDeque<Report>>,
}

/// A flight brings hundreds in a frame, so the rare kinds are boxed to keep each within a cache line.
pub(crate) enum Report {
    Chunk(ChunkNews),
    /// With the message of its panic, if it had one.
    Ran(Box<(Errand, Option<Failure>)>),
    Error(Box<StreamError>),
    /// Users' code has panicked on the streamer, which from now on only runs errands.
    Halted,
}

/// About a chunk that the main thread holds, or a full-detail one that is or was in view.
pub(crate) struct ChunkNews {
    pub(crate) key: ChunkKey,
    pub(crate) is_in_view: bool,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Loaded(Voxels),
    /// With how many [`Order::RetryFailed`] had come by then.
    Failed(u64),
    /// Every report from before an [`Order::Rebased`] has been made.
    Rebased,
    /// With the bytes of the chunk, if it is one that both sides got from the base world.
    Unchanged {
        bytes: Option<usize>,
    },
}

pub(crate) struct Reports<O> {
    pub(crate) list: Backlog<Report>,
    pub(crate) groups: Vec<SwapGroup<O>>,
    /// The registry, if it has changed. It has every block of these chunks and meshes.
    pub(crate) blocks: Option<Arc<BlockRegistry>>,
    /// How the streamer stood after these reports, if that has changed.
    pub(crate) status: Option<Status>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Status {
    /// How many orders, and how many parcels of them, it has taken.
    pub(crate) orders: u64,
    pub(crate) parcels: u64,
    /// Whether nothing will happen until more come.
    pub(crate) is_quiet: bool,
    pub(crate) requests: usize,
    pub(crate) scheduler: SchedulerStats,
    pub(crate) view: ViewStatus,
}

/// Most of these are the streamer's part of [`WorldStats`](crate::WorldStats).
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct ViewStatus {
    pub(crate) generated: u64,
    pub(crate) meshed: u64,
    pub(crate) coarse_chunks: usize,
    pub(crate) coarse_bytes: usize,
    pub(crate) overhead_bytes: usize,
    pub(crate) in_view: usize,
    pub(crate) missing: usize,
    pub(crate) failed: usize,
    /// The share of the viewers' distances that is not served.
    pub(crate) shortfall: f64,
    /// Leaves that edits have changed, and that wait for the next batch.
    pub(crate) edited_leaves: usize,
    pub(crate) is_planned: bool,
    pub(crate) is_complete: bool,
    /// Whether every coarse chunk that is loaded has every edit.
    pub(crate) is_coarse_current: bool,
    /// Whether the base world is to be asked again.
    pub(crate) has_unanswered: bool,
    pub(crate) has_views_to_cache: bool,
}

impl<O> Default for Orders<O> {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            frame: None,
            wants_views_cached: false,
            number: 0,
            spent_meshes: Vec::new(),
            spent_chunks: Vec::new(),
            spent_reports: Vec::new(),
        }
    }
}

impl<O> Parcel for Orders<O> {
    fn take_from(&mut self, later: &mut Self) {
        move_all(&mut self.list, &mut later.list);
        move_all(&mut self.spent_chunks, &mut later.spent_chunks);
        move_all(&mut self.spent_reports, &mut later.spent_reports);
        // Otherwise they wait where they are, which keeps their number bounded.
        if self.spent_meshes.is_empty() {
            mem::swap(&mut self.spent_meshes, &mut later.spent_meshes);
        }
        self.frame = later.frame.take().or(self.frame);
        self.wants_views_cached |= mem::take(&mut later.wants_views_cached);
        self.number = self.number.max(later.number);
    }

    fn is_news(&self) -> bool {
        !self.list.is_empty()
            || self.frame.is_some()
            || self.wants_views_cached
            || !self.spent_meshes.is_empty()
            || !self.spent_chunks.is_empty()
    }
}

impl<O> Default for Reports<O> {
    fn default() -> Self {
        Self {
            list: Backlog::default(),
            groups: Vec::new(),
            blocks: None,
            status: None,
        }
    }
}

impl<O> Reports<O> {
    /// Whether the main thread has anything to do with them.
    pub(crate) fn has_work(&self) -> bool {
        !self.list.is_empty() || !self.groups.is_empty()
    }
}

impl<O> Parcel for Reports<O> {
    fn take_from(&mut self, later: &mut Self) {
        self.list.append(&mut later.list);
        move_all(&mut self.groups, &mut later.groups);
        self.blocks = later.blocks.take().or(self.blocks.take());
        self.status = later.status.take().or(self.status);
    }

    fn is_news(&self) -> bool {
        self.has_work() || self.status.is_some_and(|status| status.is_quiet)
    }
}

/// Moves all of `source` to the back of `target`, with no copy if that is empty.
fn move_all<T>(target: &mut Vec<T>, source: &mut Vec<T>) {
    if target.is_empty() {
        mem::swap(target, source);
    } else {
        target.append(source);
    }
}
