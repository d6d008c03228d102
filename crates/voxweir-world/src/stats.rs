//! How far a world has got.

/// A world's counts, as of its last update and that update's viewers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldStats {
    /// Chunks generated, in total.
    pub generated: u64,
    /// Meshes built, in total. A chunk that is sure to have no faces is not meshed.
    pub meshed: u64,
    /// Chunks in memory: those in view, their neighbours, and those with unsaved edits.
    pub resident: usize,
    /// The memory that their voxels take. Coarse chunks are compressed once they have been meshed.
    pub resident_bytes: usize,
    /// An estimate of the other memory that follows the view: the generator's regions, the meshes
    /// that wait for a swap, what edits amount to at coarse levels, cached light, and the tables of keys.
    pub overhead_bytes: usize,
    /// Chunks that the viewers want drawn, other than those known to be air or buried.
    pub in_view: usize,
    /// How many of those have not been handed out yet. Both counts are of the plan that is being
    /// applied, which lags behind the viewers unless [`is_planned`](Self::is_planned).
    pub missing: usize,
    /// Chunks that could not be read or generated, whose blocks are unknown, or could not be meshed.
    /// They are drawn as air, unless they have an earlier mesh.
    pub failed: usize,
    /// Chunks with edits that have yet to be applied.
    pub pending: usize,
    /// Chunks in memory with applied edits that are not in storage, and at least one while the storage
    /// has only staged some or lacks some of the world's data. With `pending` it is zero when all is saved.
    pub unsaved: usize,
    /// Whether saving has stopped until it is tried again: a write has failed, or an edit waits for a
    /// chunk that could not be loaded.
    pub is_save_failing: bool,
    /// The memory that undo and redo hold.
    pub undo_bytes: usize,
    /// The memory of the events that a reader has yet to take.
    pub event_bytes: usize,
    /// The memory of the game's data for the whole world. That of chunks and blocks is in `resident_bytes`.
    pub world_data_bytes: usize,
    /// Requests that the workers have not given back.
    pub requests: usize,
    /// The share of the viewers' distances that is served. It is below 1 when they would take in
    /// more than [`max_chunks_in_view`](crate::WorldOptions::max_chunks_in_view).
    pub reach: f64,
    /// Whether the chunks in view are those of the last update's viewers, so that all that they
    /// no longer see has been removed, but for what waits to be replaced.
    pub is_planned: bool,
    /// Whether every edit is applied, and every chunk in view is loaded and its current mesh handed
    /// out, but for what has failed. While a viewer keeps moving, the view may be that from up to
    /// 16 blocks behind it.
    pub is_complete: bool,
}
