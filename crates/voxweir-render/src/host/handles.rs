//! What a caller needs to draw in the scene, or over the picture, with Vulkan commands of their own.

use std::fmt;
use std::rc::Rc;

use ash::vk;

use super::device::OwnDevice;
use super::frames::FRAMES_IN_FLIGHT;
use super::output::Target;
use crate::pass::is_srgb;
use crate::{PassTarget, RenderError, Scenery};

/// The renderer's Vulkan device, on which to make what a hook draws with.
///
/// The device lives until the renderer and every clone of this have gone. So keep one beside your
/// own Vulkan objects: [wait](Self::wait_for_graphics), destroy them, and then drop it.
///
/// Timeline semaphores, `synchronization2` and dynamic rendering are turned on.
#[derive(Clone)]
pub struct VulkanHandles(pub(crate) Rc<OwnDevice>);

impl VulkanHandles {
    /// The instance, made for Vulkan 1.3.
    pub fn instance(&self) -> &ash::Instance {
        &self.0.instance
    }

    /// The physical device.
    pub fn physical_device(&self) -> vk::PhysicalDevice {
        self.0.physical
    }

    /// The logical device.
    pub fn device(&self) -> &ash::Device {
        &self.0.raw
    }

    /// The queue that draws. The renderer uses it only during its own calls, so its thread may
    /// submit to it between them, and inside a hook.
    pub fn graphics_queue(&self) -> vk::Queue {
        self.0.graphics.borrow_mut().handle()
    }

    /// The index of that queue's family.
    pub fn graphics_family(&self) -> u32 {
        self.0.graphics.borrow().family()
    }

    /// A command pool of that family, for the caller's own short-lived command buffers. The renderer
    /// never uses it, and it goes with the device.
    pub fn command_pool(&self) -> vk::CommandPool {
        self.0.overlay_pool
    }

    /// How many frames the device may be working on at once. When a hook is called, the
    /// commands from this many calls earlier have finished.
    pub fn frames_in_flight(&self) -> usize {
        FRAMES_IN_FLIGHT
    }

    /// Waits for every frame that has been submitted.
    ///
    /// # Errors
    /// If the device is lost or memory runs out.
    pub fn wait_for_graphics(&self) -> Result<(), RenderError> {
        self.0.wait_for_graphics()
    }
}

impl fmt::Debug for VulkanHandles {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("VulkanHandles")
            .field("device", &self.0.name)
            .finish_non_exhaustive()
    }
}

/// The scene's pass of dynamic rendering, once all that is opaque has been drawn.
///
/// The viewport and the scissor cover the picture; bind everything else. Test and write depth as
/// [`Scenery::is_depth_reversed`] says, and write an alpha of 1. Leave the pass open, and keep what its commands use for
/// [`VulkanHandles::frames_in_flight`] more frames.
///
/// What is drawn here neither casts nor takes shadows. An [`Actor`](crate::Actor) does both.
pub struct ScenePass<'a> {
    pub(super) device: &'a ash::Device,
    pub(super) commands: vk::CommandBuffer,
    pub(super) target: PassTarget,
    pub(super) scenery: Scenery,
}

impl ScenePass<'_> {
    /// The device, to record with.
    pub fn device(&self) -> &ash::Device {
        self.device
    }

    /// The command buffer, which is recording.
    pub fn command_buffer(&self) -> vk::CommandBuffer {
        self.commands
    }

    /// The attachments' formats, samples and size, which a pipeline must match. The samples depend on the view's
    /// backdrop, and in a window the colour format can change, though it rarely does.
    pub fn target(&self) -> &PassTarget {
        &self.target
    }

    /// The view's matrices, fog and light.
    pub fn scenery(&self) -> &Scenery {
        &self.scenery
    }
}

impl fmt::Debug for ScenePass<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ScenePass")
            .field("target", &self.target)
            .field("scenery", &self.scenery)
            .finish_non_exhaustive()
    }
}

/// A pass of dynamic rendering that has begun over the finished picture.
///
/// It has one colour attachment with one sample a pixel, and no depth or stencil. The viewport and
/// the scissor cover the picture; bind everything else. Leave the pass open, and keep what its
/// commands use for [`VulkanHandles::frames_in_flight`] more frames.
pub struct OverlayPass<'a> {
    pub(super) device: &'a ash::Device,
    pub(super) commands: vk::CommandBuffer,
    pub(super) target: &'a Target,
}

impl OverlayPass<'_> {
    /// The device, to record with.
    pub fn device(&self) -> &ash::Device {
        self.device
    }

    /// The command buffer, which is recording.
    pub fn command_buffer(&self) -> vk::CommandBuffer {
        self.commands
    }

    /// The picture's width and height, which a window may have chosen for itself.
    pub fn size(&self) -> [u32; 2] {
        self.target.size
    }

    /// The colour attachment's format. In a window it can change, though it rarely does.
    pub fn format(&self) -> vk::Format {
        self.target.format
    }

    /// Whether that format encodes what is written to it, so that shaders must give linear colours.
    /// Otherwise they must give sRGB.
    pub fn is_srgb(&self) -> bool {
        is_srgb(self.target.format)
    }
}

impl fmt::Debug for OverlayPass<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("OverlayPass")
            .field("size", &self.size())
            .field("format", &self.format())
            .finish_non_exhaustive()
    }
}
