//! How meshes reach a pass.

use tracing::trace_span;
use voxweir_mesh::{QuadMesh, SwapGroup};
use voxweir_transfer::Queue;
use voxweir_voxel::ChunkKey;

use super::VoxelPass;
use crate::streaming::MeshStore;
use crate::{RenderError, RenderStats, UploadMode};

/// A pass asks for enough bytes to keep this many frames busy.
const FRAMES_OF_BACKLOG: u64 = 2;
/// It stops asking once this many frames' worth of bytes wait for room in the megabuffer.
const FRAMES_OF_BLOCKED_BACKLOG: u64 = 16;

impl VoxelPass {
    /// Which queue copies meshes to the device.
    pub fn upload_mode(&self) -> UploadMode {
        self.uploads.mode()
    }

    /// How many more bytes of quads it wants now. Keeping to this bounds its backlog.
    /// Removals cost nothing, and should never be held back.
    pub fn upload_room(&self) -> usize {
        let bytes_per_frame =
            (self.options.max_upload_bytes_per_frame).min(self.options.staging_bytes);
        let room = |frames: u64| {
            (frames.saturating_mul(bytes_per_frame))
                .saturating_sub(self.streamer.totals().unstaged_bytes)
        };
        // At the cap it takes more, so that the smaller meshes that would make room can come.
        let room = if self.streamer.is_jammed() {
            room(FRAMES_OF_BLOCKED_BACKLOG).min(bytes_per_frame)
        } else {
            room(FRAMES_OF_BACKLOG)
        };
        usize::try_from(room).unwrap_or(usize::MAX)
    }

    /// Takes changes that will all show in the same frame, once their meshes have arrived, in the
    /// order that [`SwapGroup`] lays down.
    ///
    /// # At the megabuffer's cap
    ///
    /// Ordinary groups that add bytes stop at 7/8 of the cap. A group that would pass that waits,
    /// with those behind it, while the old meshes stay drawn and [`RenderStats::is_at_cap`] says so.
    /// Enqueue removals or smaller meshes, and all that waited shows at once.
    ///
    /// A group is never split, and never shows out of order. If its meshes do not fit beside those
    /// that they replace, the rest are drawn from host memory until the old ones have been freed.
    /// [`RenderStats::overflow_bytes`] counts that memory, which is given back afterwards.
    pub fn enqueue(&mut self, group: SwapGroup<QuadMesh>) {
        self.streamer.enqueue(group);
    }

    /// The meshes that are no longer needed, emptied, so that a mesher can fill their buffers again. Up to
    /// 1,024 are kept between calls.
    pub fn drain_spent_meshes(&mut self) -> impl Iterator<Item = QuadMesh> {
        self.streamer.spent.drain()
    }

    /// Whether a mesh for this chunk has been swapped in.
    pub fn is_drawable(&self, key: ChunkKey) -> bool {
        self.streamer.scene.shown(key).is_some()
    }

    /// The chunks whose meshes have been swapped in, in no set order.
    pub fn drawable_keys(&self) -> impl Iterator<Item = ChunkKey> {
        self.streamer.scene.keys()
    }

    /// Whether a change to this chunk has been enqueued and does not show yet.
    pub fn is_changing(&self, key: ChunkKey) -> bool {
        self.streamer.is_changing(key)
    }

    /// The state of streaming.
    pub fn stats(&self) -> RenderStats {
        let totals = self.streamer.totals();
        let transfer = self.uploads.transfer_stats();
        RenderStats {
            max_megabuffer_bytes: self.uploads.occupancy().cap,
            staging_bytes: transfer.staging_bytes,
            staging_used_bytes: transfer.staging_used_bytes,
            batches_in_flight: transfer.batches_in_flight,
            unstaged_bytes: totals.unstaged_bytes + self.uploads.unstaged_bytes(),
            uploaded_meshes: self.streamer.uploaded_meshes,
            uploaded_bytes: self.streamer.uploaded_bytes(),
            wanted_megabuffer_bytes: totals.wanted_bytes,
            overflowed_meshes: self.streamer.overflowed_meshes(),
            overflow_bytes: self.uploads.overflow_bytes(),
            reorderings: 0,
            resident_meshes: self.streamer.scene.meshes,
            resident_quads: self.streamer.scene.quads,
            resident_faces: self.streamer.scene.faces,
            megabuffer_bytes: self.megabuffer_bytes(),
            peak_megabuffer_bytes: self.peak_megabuffer_bytes,
            pending_meshes: totals.pending_meshes,
            pending_groups: self.streamer.pending_groups(),
            is_at_cap: self.streamer.is_at_cap(self.uploads.occupancy()),
        }
    }

    pub(super) fn stream(&mut self, graphics: &mut Queue) -> Result<(), RenderError> {
        let spend = |mesh| self.streamer.spent.keep(Some(mesh));
        trace_span!("acquire copies").in_scope(|| self.uploads.begin_frame(graphics, spend))?;
        let (streamer, most) = (&mut self.streamer, self.options.max_changes_per_frame);
        trace_span!("swap").in_scope(|| streamer.swap(&mut self.uploads, most));
        trace_span!("stage").in_scope(|| streamer.stage(&mut self.uploads, most))?;
        self.peak_megabuffer_bytes = self.peak_megabuffer_bytes.max(self.megabuffer_bytes());
        trace_span!("submit copies").in_scope(|| self.uploads.submit(graphics))
    }

    fn megabuffer_bytes(&self) -> u64 {
        let occupancy = self.uploads.occupancy();
        occupancy.used + occupancy.retiring
    }
}
