//! What the renderer has done.

use std::time::Duration;

/// The state of streaming, and its totals so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderStats {
    /// The meshes that have been uploaded and swapped in. Empty meshes, and those replaced while
    /// they waited for room, are not uploaded.
    pub uploaded_meshes: u64,
    /// The bytes of those meshes.
    pub uploaded_bytes: u64,
    /// The meshes that can be drawn now, culled or not.
    pub resident_meshes: u64,
    /// Their quads.
    pub resident_quads: u64,
    /// The area of those quads, in voxel faces.
    pub resident_faces: u64,
    /// The megabuffer's bytes that are resident, on their way, or waiting for a frame to let go.
    pub megabuffer_bytes: u64,
    /// The most that there have been.
    pub peak_megabuffer_bytes: u64,
    /// The most that there can be.
    pub max_megabuffer_bytes: u64,
    /// What the resident meshes will take once every enqueued group shows. Growth stops at 7/8 of
    /// the cap, so keep this under that.
    pub wanted_megabuffer_bytes: u64,
    /// The size of the staging ring.
    pub staging_bytes: u64,
    /// How much of it holds bytes whose copies have not completed.
    pub staging_used_bytes: u64,
    /// The bytes of enqueued meshes that wait in host memory to reach the staging ring.
    pub unstaged_bytes: u64,
    /// The batches of copies that are on the transfer queue. A frame submits at most one.
    pub batches_in_flight: u64,
    /// The meshes that have been enqueued and cannot be drawn yet.
    pub pending_meshes: u64,
    /// The groups that have not been swapped in. At zero, all that was enqueued shows.
    pub pending_groups: u64,
    /// Whether a group waits for room that no change already enqueued will free. Remove meshes, or
    /// replace them with smaller ones, and this clears.
    pub is_at_cap: bool,
    /// The meshes that have been drawn from host memory until the megabuffer had room for them. See
    /// [`VoxelPass::enqueue`](crate::VoxelPass::enqueue).
    pub overflowed_meshes: u64,
    /// The bytes of host memory that hold such meshes now, or wait for a frame to let go.
    pub overflow_bytes: u64,
    /// Always zero, because the cap never makes groups show out of order.
    pub reorderings: u64,
}

/// What one frame did.
///
/// The device culls, so the counts come from there. Without a window, a frame waits for its culling, and they are its
/// own. In a window they are those of the frame before last. A frame that draws no picture has zeros; see
/// [`Renderer::count`](crate::Renderer::count).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameReport {
    /// How long it waited for the device, and for the window to give and
    /// take an image. The rest of the call's time is the renderer's own work.
    pub graphics_wait: Duration,
    /// Whether it drew a picture. A window that is minimised or changing size takes none.
    pub is_drawn: bool,
    /// Whether a window took the picture. One that has just changed size may not.
    pub is_presented: bool,
    /// The chunks that passed culling.
    pub visible_chunks: u64,
    /// Their quads, less those culled for facing away.
    pub visible_quads: u64,
    /// The chunks that were in view, but were left out because no line of sight reaches them.
    pub occluded_chunks: u64,
    /// Their quads, whichever way they face.
    pub occluded_quads: u64,
    /// The indirect commands that draw the visible quads.
    pub draws: u64,
}
