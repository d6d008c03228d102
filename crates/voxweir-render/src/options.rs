//! What is fixed when a renderer is made.

use std::fmt;

use crate::{PassOptions, Validation};

/// Settings for a new [`Renderer`](crate::Renderer).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RendererOptions {
    /// The picture's width and height in pixels: 1280 by 720 by default.
    pub size: [u32; 2],
    /// Only a device whose name contains this is used, whatever the case of its letters. By
    /// default any may be.
    pub device: Option<String>,
    /// Which queue copies meshes to the device.
    pub upload: UploadChoice,
    /// The size of the staging ring: 64 MiB by default, and at least 1 MiB.
    pub staging_bytes: u64,
    /// The most device memory that meshes may take: 1 GiB by default, and at least 1 MiB. See
    /// [`VoxelPass::enqueue`](crate::VoxelPass::enqueue) for what happens there.
    pub max_megabuffer_bytes: u64,
    /// The most bytes staged in one frame: 4 MiB by default, and at least 1 KiB.
    pub max_upload_bytes_per_frame: u64,
    /// The most ordinary mesh changes staged in one frame, and as many urgent ones: 512 by default.
    /// Once a frame has swapped in this many, it starts no further ordinary group. A frame keeps to
    /// as little as a third of this, unless a backlog builds up or an urgent group waits.
    pub max_changes_per_frame: usize,
    /// Whether edges are smoothed with four samples a pixel. The default, `None`, smooths them
    /// unless the device is a CPU. They never are over a [flat backdrop](crate::Backdrop::Flat).
    pub antialiasing: Option<bool>,
    /// The most draws in one indirect call, if that is below the device's own limit. Zero makes a call for
    /// each draw, and needs no feature of the device for it. It does not change the picture; it is for working round a driver.
    pub max_draws_per_indirect_call: u32,
    /// As [`PassOptions::shadow_map_side`].
    pub shadow_map_side: Option<u32>,
    /// Where validation messages go.
    pub validation: Option<Validation>,
}

impl Default for RendererOptions {
    fn default() -> Self {
        let pass = PassOptions::default();
        Self {
            size: [1280, 720],
            device: None,
            upload: UploadChoice::Auto,
            staging_bytes: pass.staging_bytes,
            max_megabuffer_bytes: pass.max_megabuffer_bytes,
            max_upload_bytes_per_frame: pass.max_upload_bytes_per_frame,
            max_changes_per_frame: pass.max_changes_per_frame,
            antialiasing: None,
            max_draws_per_indirect_call: pass.max_draws_per_indirect_call,
            shadow_map_side: pass.shadow_map_side,
            validation: None,
        }
    }
}

impl RendererOptions {
    pub(crate) fn for_pass(&self) -> PassOptions {
        PassOptions {
            staging_bytes: self.staging_bytes,
            max_megabuffer_bytes: self.max_megabuffer_bytes,
            max_upload_bytes_per_frame: self.max_upload_bytes_per_frame,
            max_changes_per_frame: self.max_changes_per_frame,
            max_draws_per_indirect_call: self.max_draws_per_indirect_call,
            shadow_map_side: self.shadow_map_side,
            ..PassOptions::default()
        }
    }
}

/// Which queue should copy meshes to the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UploadChoice {
    /// A dedicated transfer queue if the device has one, and otherwise the graphics queue.
    #[default]
    Auto,
    /// A dedicated transfer queue. It is an error if the device has none.
    Dedicated,
    /// The graphics queue.
    Shared,
}

/// Which queue does copy meshes to the device. It displays as `dedicated` or `shared`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UploadMode {
    /// A queue of its own.
    Dedicated,
    /// The graphics queue.
    Shared,
}

impl fmt::Display for UploadMode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Dedicated => "dedicated",
            Self::Shared => "shared",
        })
    }
}
