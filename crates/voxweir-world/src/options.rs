//! A world's settings, and the budget of one update.

use std::time::Duration;

use voxweir_scheduler::Threads;

/// How to set up a [`World`](crate::World).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldOptions {
    /// Who generates and meshes. Besides these workers, a world has a thread each for streaming, planning
    /// and storage, and up to four for the meshes of edits. With [`Threads::Stepped`], call [`World::step`](crate::World::step).
    pub threads: Threads,
    /// How much further a viewer must go to lose a chunk than it took to get it: 32 blocks by
    /// default, and 1,024 at most. Between levels of detail it grows with the voxels.
    pub hysteresis: f64,
    /// The most chunks in view: 262,144 by default. Past it, every viewer's distances shrink in
    /// proportion; see [`WorldStats::reach`](crate::WorldStats::reach).
    pub max_chunks_in_view: usize,
    /// The most requests that the workers hold: 262,144 by default. The rest wait their turn, in the
    /// order in which they were planned. A quarter is kept for edits, so with fewer than four
    /// an edit may wait for the base world. An edit whose meshes do not
    /// all fit is shown in parts, between which there may be gaps.
    pub max_requests: usize,
    /// Edits are refused while those that wait for their chunks take more than this: 64 MiB by default.
    pub max_pending_edit_bytes: usize,
    /// The most chunks in memory with edits that are not in storage: 4,096 by default. Writing starts
    /// at half of it. At the cap further edits wait, or are refused if writes are failing.
    pub max_unsaved_chunks: usize,
    /// The most memory for undo and redo: 64 MiB by default, and zero keeps no history. Large edits
    /// go to temporary files, of up to a gibibyte beside the newest edit. The oldest records are
    /// forgotten first, and the newest never, though it takes 40 bytes for each of its chunks.
    pub max_undo_bytes: usize,
    /// The most memory for the commits that readers can still go back to: 16 MiB by default, and
    /// never more than 128 commits that changed something.
    pub max_commit_history_bytes: usize,
    /// The most memory for the light that [`World::light`](crate::World::light) has made: 16 MiB by default.
    /// What was asked for longest ago goes first. What a waiting question needs is kept, even past the cap.
    pub max_light_bytes: usize,
    /// The most memory for [events](crate::World::events) that a reader has yet to take: 16 MiB by default, which
    /// is about 200,000 changes of one block. The oldest go first, and the newest never.
    pub max_event_bytes: usize,
    /// The most memory for the [world's data](crate::World::world_data), under all its keys: 64 MiB by default.
    /// An edit that would make it grow past this is refused, unless it is an undo or a redo.
    pub max_world_data_bytes: usize,
    /// How often edits are written without being asked: every 3 seconds by default.
    pub autosave: Option<Duration>,
    /// How long a [flush](crate::World::flush) or a shutdown waits for an edit's chunk while the base world
    /// says ["not yet"](voxweir_voxel::BaseError::NotYet): 10 seconds by default. The clock starts again whenever
    /// the base gives another, and a flush tries twice.
    pub base_patience: Duration,
}

impl Default for WorldOptions {
    fn default() -> Self {
        Self {
            threads: Threads::default(),
            hysteresis: 32.0,
            max_chunks_in_view: 1 << 18,
            max_requests: 1 << 18,
            max_pending_edit_bytes: 64 << 20,
            max_unsaved_chunks: 1 << 12,
            max_undo_bytes: 64 << 20,
            max_commit_history_bytes: 16 << 20,
            max_light_bytes: 16 << 20,
            max_event_bytes: 16 << 20,
            max_world_data_bytes: 64 << 20,
            autosave: Some(Duration::from_secs(3)),
            base_patience: Duration::from_secs(10),
        }
    }
}

/// What one [`update`](crate::World::update) may spend. However small it is, some progress is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// The calling thread's time. The clock is read after every few chunks. The default is 1 ms. Most of
    /// it is for edits and areas: the chunks of a view get a quarter, or a thirty-second while a viewer
    /// keeps moving, and more only to keep up.
    pub time: Duration,
    /// How many bytes of meshes the caller can take: 8 MiB by default. Only about this much is
    /// meshed between one update and the next, so a caller that falls behind slows the meshing down.
    pub mesh_bytes: usize,
}

impl Budget {
    /// Does all that there is to do.
    pub const UNLIMITED: Self = Self::new(Duration::MAX, usize::MAX);

    /// A budget of this time and these bytes.
    pub const fn new(time: Duration, mesh_bytes: usize) -> Self {
        Self { time, mesh_bytes }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(Duration::from_millis(1), 8 << 20)
    }
}
