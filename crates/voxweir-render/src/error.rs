//! What can go wrong.

use ash::vk;
use gpu_allocator::AllocationError;

/// Why the renderer could not start, or could not finish a frame. Each message is one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The system has no Vulkan loader.
    #[error("cannot load Vulkan ({0}); install the Vulkan loader, which Debian calls libvulkan1")]
    NoLoader(String),
    /// The loader found no driver, or the drivers found no device.
    #[error(
        "found no Vulkan driver; install your GPU's, or mesa-vulkan-drivers to draw on the CPU"
    )]
    NoDriver,
    /// Every device lacks something. The text names each device and what it lacks.
    #[error(
        "found no suitable Vulkan device ({0}); update the driver, or install mesa-vulkan-drivers"
    )]
    NoSuitableDevice(String),
    /// No device's name contains [`RendererOptions::device`](crate::RendererOptions::device).
    #[error("no Vulkan device has `{wanted}` in its name; choose from: {}", found.join("; "))]
    #[non_exhaustive]
    NoSuchDevice {
        /// What was asked for.
        wanted: String,
        /// The names of all the devices.
        found: Vec<String>,
    },
    /// [`Validation::require`](crate::Validation::require) was asked for, but the layer is missing.
    #[error(
        "the Vulkan validation layer is missing; install it, which Debian calls vulkan-validationlayers"
    )]
    NoValidationLayer,
    /// [`UploadChoice::Dedicated`](crate::UploadChoice::Dedicated) was asked of this device.
    #[error("{0} has no dedicated transfer queue; choose the upload mode auto or shared")]
    NoDedicatedQueue(String),
    /// The picture is too large for the device.
    #[error("cannot draw {}x{} pixels; this device's limit is {}x{}", size[0], size[1], limit[0], limit[1])]
    #[non_exhaustive]
    SizePastLimit {
        /// The size that was asked for.
        size: [u32; 2],
        /// The largest width and height.
        limit: [u32; 2],
    },
    /// The staging ring, or a picture to read back, is larger than one buffer can be.
    #[error(
        "cannot make a buffer of {bytes} bytes, since this device's limit is {limit}; lower the staging size or the picture's size"
    )]
    #[non_exhaustive]
    BufferPastLimit {
        /// The size that was needed.
        bytes: u64,
        /// The largest size.
        limit: u64,
    },
    /// The materials have more textures than the device allows in one array.
    #[error(
        "cannot use {layers} textures, counting each frame of an animation; this device's limit is {limit}"
    )]
    #[non_exhaustive]
    TexturesPastLimit {
        /// How many layers the materials have.
        layers: u32,
        /// The most that the device allows.
        limit: u32,
    },
    /// The blocks have so many faces between their different shapes that one buffer cannot hold them.
    #[error("cannot draw shapes with {0} faces between them; the limit is 1,398,101")]
    ShapesPastLimit(usize),
    /// A number of bytes in the options is too small.
    #[error("{what} must be at least {least} bytes")]
    #[non_exhaustive]
    OptionTooSmall {
        /// Which option.
        what: &'static str,
        /// Its smallest value.
        least: u64,
    },
    /// A number in the view is not finite, or out of range.
    #[error("cannot draw this view: {0}")]
    InvalidView(&'static str),
    /// A model is too large, or its numbers make no sense.
    #[error("cannot add this model: {0}")]
    InvalidModel(&'static str),
    /// The window cannot be drawn in, or has gone.
    #[error("cannot draw in the window: {0}")]
    Window(String),
    /// There is no picture to read back.
    #[error(
        "there is no picture to read; draw a frame of at least one pixel without a window first"
    )]
    NoPicture,
    /// The device or the host ran out of memory.
    #[error(
        "out of memory for Vulkan; lower the picture's size, the staging size or the megabuffer's cap"
    )]
    OutOfMemory,
    /// The device stopped working. The renderer can only be shut down.
    #[error("the Vulkan device was lost; restart, and update the driver if it happens again")]
    DeviceLost,
    /// An earlier frame was cut short by a panic, as in a hook. The renderer can only be shut down.
    #[error("an earlier frame panicked; shut the renderer down and make another")]
    Interrupted,
    /// Any other failure of the driver.
    #[error("Vulkan failed: {0}")]
    Driver(String),
}

impl RenderError {
    pub(crate) fn from_vulkan(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Self::OutOfMemory
            }
            vk::Result::ERROR_SURFACE_LOST_KHR => Self::Window("its surface was lost".into()),
            other => Self::Driver(format!("{other:?}")),
        }
    }
}

/// Turns the failures of the libraries below into [`RenderError`].
pub(crate) trait OrRenderError<T> {
    fn or_render_error(self) -> Result<T, RenderError>;
}

impl<T> OrRenderError<T> for Result<T, vk::Result> {
    fn or_render_error(self) -> Result<T, RenderError> {
        self.map_err(RenderError::from_vulkan)
    }
}

impl<T> OrRenderError<T> for Result<T, AllocationError> {
    fn or_render_error(self) -> Result<T, RenderError> {
        self.map_err(|error| match error {
            AllocationError::OutOfMemory => RenderError::OutOfMemory,
            other => RenderError::Driver(other.to_string()),
        })
    }
}
