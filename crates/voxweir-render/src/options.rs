//! What is fixed when a renderer is made.

use std::fmt;

use crate::{RenderError, Validation};

const MIB: u64 = 1 << 20;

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
    /// [`Renderer::enqueue`](crate::Renderer::enqueue) for what happens there.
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
    /// The most draws in one indirect call, if that is below the device's own limit. Zero issues
    /// every draw directly. It does not change the picture; it is for working round a driver.
    pub max_draws_per_indirect_call: u32,
    /// Where validation messages go.
    pub validation: Option<Validation>,
}

impl Default for RendererOptions {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            device: None,
            upload: UploadChoice::Auto,
            staging_bytes: 64 * MIB,
            max_megabuffer_bytes: 1024 * MIB,
            max_upload_bytes_per_frame: 4 * MIB,
            max_changes_per_frame: 512,
            antialiasing: None,
            max_draws_per_indirect_call: u32::MAX,
            validation: None,
        }
    }
}

impl RendererOptions {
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
