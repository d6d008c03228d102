//! A world's settings, and the budget of one update.

use std::time::Duration;

use voxweir_scheduler::Threads;

/// How to set up a [`World`](crate::World).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldOptions {
    /// Who generates and meshes. With [`Threads::Stepped`], call [`World::step`](crate::World::step).
    pub threads: Threads,
    /// How much further a viewer must go to lose a chunk than it took to get it: 32 blocks by
    /// default, and 1,024 at most. Between levels of detail it grows with the voxels.
    pub hysteresis: f64,
    /// The most chunks in view: 262,144 by default. Past it, every viewer's distances shrink in
    /// proportion; see [`WorldStats::reach`](crate::WorldStats::reach).
    pub max_chunks_in_view: usize,
    /// The most requests that the workers hold: 262,144 by default. The rest wait their turn, in the
    /// order in which they were planned.
    pub max_requests: usize,
    /// The most edits that may wait for their chunks to load: 1,048,576 by default.
    pub max_pending_edits: usize,
    /// The most chunks with edits that are not yet in storage: 4,096 by default. At the cap they
    /// are all written, and edits to other chunks are refused until that makes room.
    pub max_unsaved_chunks: usize,
}

impl Default for WorldOptions {
    fn default() -> Self {
        Self {
            threads: Threads::default(),
            hysteresis: 32.0,
            max_chunks_in_view: 1 << 18,
            max_requests: 1 << 18,
            max_pending_edits: 1 << 20,
            max_unsaved_chunks: 1 << 12,
        }
    }
}

/// What one [`update`](crate::World::update) may spend. However small it is, some progress is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// The calling thread's time. The clock is read after every few chunks. The default is 1 ms.
    pub time: Duration,
    /// How many bytes of meshes the caller can take: 8 MiB by default. Only about this much is
    /// being meshed at any time, so a caller that falls behind slows the meshing down.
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
