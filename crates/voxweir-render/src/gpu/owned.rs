//! Vulkan objects that destroy themselves, so that no error path leaks one.

use std::ops::Deref;
use std::rc::Rc;

use ash::prelude::VkResult;
use ash::vk;

use super::device::Device;
use crate::RenderError;
use crate::error::OrRenderError;

/// Owns a handle. Whoever drops it has first waited for the work that uses it.
pub(crate) struct Owned<T: Handle> {
    handle: T,
    device: Rc<Device>,
}

impl<T: Handle> Owned<T> {
    /// # Safety
    /// The handle was just made by this device, and nothing else destroys it.
    pub(crate) unsafe fn adopt(
        device: &Rc<Device>,
        made: VkResult<T>,
    ) -> Result<Self, RenderError> {
        Ok(Self {
            handle: made.or_render_error()?,
            device: Rc::clone(device),
        })
    }
}

impl<T: Handle + Describable> Owned<T> {
    /// # Safety
    /// `info` meets Vulkan's rules for making this kind of object.
    pub(crate) unsafe fn new(device: &Rc<Device>, info: &T::Info<'_>) -> Result<Self, RenderError> {
        // SAFETY: the caller vouches for `info`, and the handle is new.
        unsafe { Self::adopt(device, T::create(device, info)) }
    }
}

impl<T: Handle> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Handle> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.device.is_abandoned.get() {
            // SAFETY: the handle belongs to this device, which no longer uses it.
            unsafe { self.handle.destroy(&self.device) }
        }
    }
}

pub(crate) trait Handle: Copy {
    unsafe fn destroy(self, device: &Device);
}

/// A handle that is made from one description.
pub(crate) trait Describable: Sized {
    type Info<'a>;

    unsafe fn create(device: &Device, info: &Self::Info<'_>) -> VkResult<Self>;
}

macro_rules! handles {
    ($($handle:ident: $destroy:ident $(, $create:ident($info:ident))?;)*) => {$(
        impl Handle for vk::$handle {
            unsafe fn destroy(self, device: &Device) {
                // SAFETY: passed on to the caller.
                unsafe { device.raw.$destroy(self, None) }
            }
        }
        $(impl Describable for vk::$handle {
            type Info<'a> = vk::$info<'a>;

            unsafe fn create(device: &Device, info: &Self::Info<'_>) -> VkResult<Self> {
                // SAFETY: passed on to the caller.
                unsafe { device.raw.$create(info, None) }
            }
        })?
    )*};
}

handles! {
    Buffer: destroy_buffer, create_buffer(BufferCreateInfo);
    CommandPool: destroy_command_pool, create_command_pool(CommandPoolCreateInfo);
    DescriptorPool: destroy_descriptor_pool, create_descriptor_pool(DescriptorPoolCreateInfo);
    DescriptorSetLayout: destroy_descriptor_set_layout, create_descriptor_set_layout(DescriptorSetLayoutCreateInfo);
    Image: destroy_image, create_image(ImageCreateInfo);
    ImageView: destroy_image_view, create_image_view(ImageViewCreateInfo);
    Pipeline: destroy_pipeline;
    PipelineLayout: destroy_pipeline_layout, create_pipeline_layout(PipelineLayoutCreateInfo);
    Sampler: destroy_sampler, create_sampler(SamplerCreateInfo);
    Semaphore: destroy_semaphore, create_semaphore(SemaphoreCreateInfo);
    ShaderModule: destroy_shader_module, create_shader_module(ShaderModuleCreateInfo);
}

impl Handle for vk::SwapchainKHR {
    unsafe fn destroy(self, device: &Device) {
        // SAFETY: passed on to the caller.
        unsafe { device.swapchains.destroy_swapchain(self, None) }
    }
}
