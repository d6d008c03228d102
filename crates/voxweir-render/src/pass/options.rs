//! What is fixed when a pass is made.

use crate::RenderError;

const MIB: u64 = 1 << 20;

/// Settings for a new [`VoxelPass`](crate::VoxelPass).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassOptions {
    /// How many of your frames the device may be working on at once: 2 by default, and at least 1.
    pub frames_in_flight: usize,
    /// The size of the staging ring: 64 MiB by default, and at least 1 MiB.
    pub staging_bytes: u64,
    /// The most device memory that meshes may take: 1 GiB by default, and at least 1 MiB. See
    /// [`VoxelPass::enqueue`](crate::VoxelPass::enqueue) for what happens there. It is lowered to 12 GiB, or to
    /// 2.6 GiB on a device whose shaders take only 32 storage buffers.
    pub max_megabuffer_bytes: u64,
    /// The most bytes staged in one frame: 4 MiB by default, and at least 1 KiB.
    pub max_upload_bytes_per_frame: u64,
    /// As [`RendererOptions::max_changes_per_frame`](crate::RendererOptions::max_changes_per_frame).
    pub max_changes_per_frame: usize,
    /// As [`RendererOptions::max_draws_per_indirect_call`](crate::RendererOptions::max_draws_per_indirect_call).
    pub max_draws_per_indirect_call: u32,
    /// The width of each shadow map in texels, which is rounded up to a power of two from 64 to the device's limit.
    /// The default, `None`, follows the picture's height, up to 4,096. It is then at least 2,048, or 512 on a CPU.
    pub shadow_map_side: Option<u32>,
}

impl Default for PassOptions {
    fn default() -> Self {
        Self {
            frames_in_flight: 2,
            staging_bytes: 64 * MIB,
            max_megabuffer_bytes: 1024 * MIB,
            max_upload_bytes_per_frame: 4 * MIB,
            max_changes_per_frame: 512,
            max_draws_per_indirect_call: u32::MAX,
            shadow_map_side: None,
        }
    }
}

impl PassOptions {
    pub(crate) fn check(&self) -> Result<(), RenderError> {
        [
            ("the staging ring", self.staging_bytes, MIB),
            ("the megabuffer's cap", self.max_megabuffer_bytes, MIB),
            (
                "a frame's upload budget",
                self.max_upload_bytes_per_frame,
                1024,
            ),
        ]
        .into_iter()
        .find(|(_, bytes, least)| bytes < least)
        .map_or(Ok(()), |(what, _, least)| {
            Err(RenderError::OptionTooSmall { what, least })
        })
    }
}
