//! Where pictures go: to a window, or to an image that can be read back.

use std::rc::Rc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::device::OwnDevice;
use super::frames::Frames;
use super::swapchain::Swapchain;
use crate::gpu::{Attachment, Buffer, Commands, Image, Usage};
use crate::{Picture, RenderError};

/// The pixel format of pictures that are drawn without a window.
#[derive(Clone, Copy)]
pub(crate) struct OffscreenFormat(vk::Format);

impl OffscreenFormat {
    pub(crate) const UNORM: Self = Self(vk::Format::R8G8B8A8_UNORM);
    /// Takes the path of a window that offers only sRGB formats.
    #[cfg(test)]
    pub(crate) const SRGB: Self = Self(vk::Format::R8G8B8A8_SRGB);
}

/// The image of one frame.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) size: [u32; 2],
    pub(super) attachment: Attachment,
    pub(super) format: vk::Format,
    /// In a window: the image's index, and the semaphore to signal once it is drawn.
    pub(super) presentation: Option<(u32, vk::Semaphore)>,
}

pub(super) struct Output {
    pub(super) swapchain: Option<Swapchain>,
    /// The size that was wanted when the swapchain was made, which the window may have overruled.
    swapchain_request: [u32; 2],
    offscreen: Option<(Image, [u32; 2])>,
    /// One pixel, for commands that are never submitted.
    rehearsal: Option<Image>,
    offscreen_format: vk::Format,
    device: Rc<OwnDevice>,
}

impl Output {
    pub(super) fn new(device: &Rc<OwnDevice>, format: OffscreenFormat) -> Self {
        Self {
            device: Rc::clone(device),
            swapchain: None,
            swapchain_request: [0; 2],
            offscreen: None,
            rehearsal: None,
            offscreen_format: format.0,
        }
    }

    /// The image to draw in, unless the window cannot take a picture now. The frame must then be
    /// submitted and [presented](Self::present).
    pub(super) fn acquire(
        &mut self,
        size: [u32; 2],
        frames: &Frames,
    ) -> Result<Option<Target>, RenderError> {
        let device = &self.device;
        if size.contains(&0) {
            return Ok(None);
        }
        let Some(surface) = &device.own_instance.surface else {
            return self.acquire_offscreen(size).map(Some);
        };
        if self.swapchain_request != size
            || self
                .swapchain
                .as_ref()
                .is_none_or(|swapchain| swapchain.is_stale)
        {
            device.wait_for_graphics()?;
            let old = self.swapchain.take();
            self.swapchain = Swapchain::new(device, surface, size, old.as_ref())?;
            self.swapchain_request = size;
        }
        let Some(swapchain) = &mut self.swapchain else {
            return Ok(None);
        };
        // SAFETY: the last frame that waited for this semaphore has finished.
        let index = unsafe { swapchain.acquire(device, frames.acquired_semaphore()) }?;
        Ok(index.map(|index| {
            let (attachment, drawn) = swapchain.image(index);
            Target {
                size: swapchain.size,
                attachment,
                format: swapchain.format,
                presentation: Some((index, drawn)),
            }
        }))
    }

    fn acquire_offscreen(&mut self, size: [u32; 2]) -> Result<Target, RenderError> {
        if self
            .offscreen
            .as_ref()
            .is_none_or(|(_, its_size)| *its_size != size)
        {
            self.device.wait_for_graphics()?;
            self.offscreen = None;
            self.offscreen = Some((self.image(size)?, size));
        }
        let (image, _) = self.offscreen.as_ref().expect("it has just been made");
        Ok(self.target(image, size))
    }

    /// A target like a picture's but of one pixel, unless there is a window.
    pub(super) fn rehearsal(&mut self) -> Result<Option<Target>, RenderError> {
        if self.rehearsal.is_none() && self.device.own_instance.surface.is_none() {
            self.rehearsal = Some(self.image([1; 2])?);
        }
        Ok((self.rehearsal.as_ref()).map(|image| self.target(image, [1; 2])))
    }

    fn image(&self, size: [u32; 2]) -> Result<Image, RenderError> {
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let (device, samples) = (&self.device, vk::SampleCountFlags::TYPE_1);
        device.allocating(|| Image::new(device, size, self.offscreen_format, samples, usage))
    }

    fn target(&self, image: &Image, size: [u32; 2]) -> Target {
        Target {
            size,
            attachment: image.attachment(),
            format: self.offscreen_format,
            presentation: None,
        }
    }

    /// The format of pictures, if any has been drawn, and otherwise a likely one.
    pub(super) fn format(&self) -> vk::Format {
        (self.swapchain.as_ref()).map_or(self.offscreen_format, |swapchain| swapchain.format)
    }

    /// Returns whether a window took the picture.
    ///
    /// # Safety
    /// The frame that draws `target` has been submitted.
    pub(super) unsafe fn present(&mut self, target: &Target) -> Result<bool, RenderError> {
        match (&mut self.swapchain, target.presentation) {
            // SAFETY: passed on to the caller.
            (Some(swapchain), Some((index, _))) => unsafe {
                swapchain.present(&self.device, index)
            },
            _ => Ok(false),
        }
    }

    pub(super) fn read_picture(&self, frames: &mut Frames) -> Result<Option<Picture>, RenderError> {
        let Some((image, size)) = &self.offscreen else {
            return Ok(None);
        };
        let [width, height] = *size;
        let bytes = width as usize * height as usize * 4;
        let (device, usage) = (&self.device, vk::BufferUsageFlags::TRANSFER_DST);
        let buffer =
            device.allocating(|| Buffer::new(device, bytes, usage, MemoryLocation::GpuToCpu))?;
        let region = vk::BufferImageCopy::default()
            .image_subresource(
                vk::ImageSubresourceLayers::default()
                    .aspect_mask(vk::ImageAspectFlags::COLOR)
                    .layer_count(1),
            )
            .image_extent(vk::Extent3D {
                width,
                height,
                depth: 1,
            });
        // The slot is the last frame's.
        device.wait_for_graphics()?;
        // SAFETY: a drawn frame leaves the image ready to copy, and the buffer outlives the copy.
        unsafe {
            let [raw, _] = frames.start_recording()?;
            let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
            (device.raw).cmd_copy_image_to_buffer(
                raw,
                image.attachment().image,
                layout,
                *buffer.raw,
                &[region],
            );
            Commands {
                device: &device.raw,
                raw,
            }
            .order(Usage::WRITE, Usage::HOST);
            frames.submit(1, None)?;
        }
        self.device.wait_for_graphics()?;
        Ok(Some(Picture {
            size: *size,
            pixels: buffer.bytes().as_chunks().0.to_vec(),
        }))
    }
}
