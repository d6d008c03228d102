//! The images of a window.

use ash::{khr, vk};

use super::device::OwnDevice;
use super::instance::Surface;
use super::selection::{choose_image_count, choose_surface_format, choose_swapchain_size};
use crate::RenderError;
use crate::error::OrRenderError;
use crate::gpu::{Attachment, Owned, view_of};

/// A hidden window may never give an image back, and uploads must go on.
const ACQUIRE_TIMEOUT_NANOSECONDS: u64 = 100_000_000;

pub(super) struct Swapchain {
    images: Vec<WindowImage>,
    raw: Owned<vk::SwapchainKHR>,
    /// Its own copy, in which a test can plant the failures that a software driver never has.
    pub(super) functions: khr::swapchain::DeviceFn,
    pub(super) format: vk::Format,
    pub(super) size: [u32; 2],
    /// Whether it no longer matches the window, and should be replaced.
    pub(super) is_stale: bool,
}

struct WindowImage {
    raw: vk::Image,
    view: Owned<vk::ImageView>,
    /// Presenting waits for this. Only acquiring the same image again proves that the wait is
    /// over, so each image needs its own.
    drawn: Owned<vk::Semaphore>,
}

impl Swapchain {
    /// `None` if the window has no area. Either way, the old swapchain must not be used again.
    pub(super) fn new(
        device: &OwnDevice,
        surface: &Surface,
        wanted_size: [u32; 2],
        old: Option<&Self>,
    ) -> Result<Option<Self>, RenderError> {
        // SAFETY: the device was chosen because it supports this surface.
        let (capabilities, formats) = unsafe {
            (
                surface
                    .functions
                    .get_physical_device_surface_capabilities(device.physical, surface.raw)
                    .or_render_error()?,
                surface
                    .functions
                    .get_physical_device_surface_formats(device.physical, surface.raw)
                    .or_render_error()?,
            )
        };
        let size = choose_swapchain_size(&capabilities, wanted_size);
        if size.contains(&0) {
            return Ok(None);
        }
        device.check_size(size)?;
        let vk::SurfaceFormatKHR {
            format,
            color_space,
        } = choose_surface_format(&formats)
            .ok_or_else(|| RenderError::Window("it offers no pixel format".into()))?;
        let lowest_bit = |bits: u32| bits & bits.wrapping_neg();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(choose_image_count(&capabilities))
            .image_format(format)
            .image_color_space(color_space)
            .image_extent(vk::Extent2D {
                width: size[0],
                height: size[1],
            })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            // The lowest bits are the identity transform and opaque compositing.
            .pre_transform(vk::SurfaceTransformFlagsKHR::from_raw(lowest_bit(
                capabilities.supported_transforms.as_raw(),
            )))
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(lowest_bit(
                capabilities.supported_composite_alpha.as_raw(),
            )))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(old.map_or_else(vk::SwapchainKHR::null, |old| *old.raw));
        // SAFETY: every setting was offered by the surface or is guaranteed, and the images belong
        // to the new swapchain, which outlives their views.
        unsafe {
            let raw = match device.swapchains.create_swapchain(&info, None) {
                // The window changed again meanwhile.
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(None),
                made => Owned::adopt(device, made)?,
            };
            let wrap = |image| {
                Ok(WindowImage {
                    raw: image,
                    view: view_of(device, image, format)?,
                    drawn: Owned::new(device, &vk::SemaphoreCreateInfo::default())?,
                })
            };
            let images = device
                .swapchains
                .get_swapchain_images(*raw)
                .or_render_error()?;
            let images = images
                .into_iter()
                .map(wrap)
                .collect::<Result<_, RenderError>>()?;
            Ok(Some(Self {
                images,
                raw,
                functions: device.swapchains.fp().clone(),
                format,
                size,
                is_stale: false,
            }))
        }
    }

    /// The index of the image to draw in next, if there is one now.
    ///
    /// # Safety
    /// `acquired` is an unsignalled binary semaphore that no pending work uses.
    pub(super) unsafe fn acquire(
        &mut self,
        device: &OwnDevice,
        acquired: vk::Semaphore,
    ) -> Result<Option<u32>, RenderError> {
        let (timeout, fence, mut index) = (ACQUIRE_TIMEOUT_NANOSECONDS, vk::Fence::null(), 0);
        let acquire = self.functions.acquire_next_image_khr;
        // SAFETY: passed on to the caller.
        let result = unsafe {
            acquire(
                device.raw.handle(),
                *self.raw,
                timeout,
                acquired,
                fence,
                &mut index,
            )
        };
        Ok(self.succeeded(result)?.then_some(index))
    }

    /// Notes whether the result says that the window has changed.
    fn succeeded(&mut self, result: vk::Result) -> Result<bool, RenderError> {
        let (succeeded, is_stale) = match result {
            vk::Result::SUCCESS => (true, false),
            vk::Result::SUBOPTIMAL_KHR => (true, true),
            vk::Result::ERROR_OUT_OF_DATE_KHR => (false, true),
            vk::Result::TIMEOUT | vk::Result::NOT_READY => (false, false),
            other => return Err(RenderError::from_vulkan(other)),
        };
        self.is_stale |= is_stale;
        Ok(succeeded)
    }

    /// An image, and the semaphore to signal once it is drawn.
    pub(super) fn image(&self, index: u32) -> (Attachment, vk::Semaphore) {
        let image = &self.images[index as usize];
        (
            Attachment {
                image: image.raw,
                view: *image.view,
            },
            *image.drawn,
        )
    }

    /// Returns whether the window took the image.
    ///
    /// # Safety
    /// The image was acquired, and submitted work readies it for presenting and signals its semaphore.
    pub(super) unsafe fn present(
        &mut self,
        device: &OwnDevice,
        index: u32,
    ) -> Result<bool, RenderError> {
        let (waits, swapchains, indices) = ([self.image(index).1], [*self.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: passed on to the caller; the borrow keeps everyone else off the queue.
        let result = unsafe {
            (self.functions.queue_present_khr)(device.graphics.borrow_mut().handle(), &info)
        };
        self.succeeded(result)
    }
}
