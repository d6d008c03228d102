//! Where pictures go: to a window, or to an image that can be read back.

use std::rc::Rc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::device::Device;
use super::frames::Frames;
use super::memory::{Attachment, HostBuffer, Image};
use super::swapchain::Swapchain;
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
    device: Rc<Device>,
    pub(super) swapchain: Option<Swapchain>,
    /// The size that was wanted when the swapchain was made, which the window may have overruled.
    swapchain_request: [u32; 2],
    offscreen: Option<(Image, [u32; 2])>,
    offscreen_format: vk::Format,
}

impl Output {
    pub(super) fn new(device: &Rc<Device>, format: OffscreenFormat) -> Self {
        Self {
            device: Rc::clone(device),
            swapchain: None,
            swapchain_request: [0; 2],
            offscreen: None,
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
        let Some(surface) = &device.instance.surface else {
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
        let format = self.offscreen_format;
        let image = match &mut self.offscreen {
            Some((image, its_size)) if *its_size == size => image,
            slot => {
                self.device.wait_for_graphics()?;
                *slot = None;
                let usage =
                    vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
                let image = Image::new(
                    &self.device,
                    size,
                    format,
                    vk::SampleCountFlags::TYPE_1,
                    usage,
                )?;
                &slot.insert((image, size)).0
            }
        };
        Ok(Target {
            size,
            attachment: image.attachment(),
            format,
            presentation: None,
        })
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
        let buffer = HostBuffer::new(
            &self.device,
            bytes,
            vk::BufferUsageFlags::TRANSFER_DST,
            MemoryLocation::GpuToCpu,
        )?;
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
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        frames.wait_for_slot()?;
        // SAFETY: a drawn frame leaves the image ready to copy, and the buffer outlives the copy.
        unsafe {
            frames.submit(None, |commands, _| {
                let (device, layout) = (&self.device.raw, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
                device.cmd_copy_image_to_buffer(
                    commands,
                    image.attachment().image,
                    layout,
                    *buffer.raw,
                    &[region],
                );
                device.cmd_pipeline_barrier2(
                    commands,
                    &vk::DependencyInfo::default().memory_barriers(&to_host),
                );
            })?;
        }
        self.device.wait_for_graphics()?;
        Ok(Some(Picture {
            size: *size,
            pixels: buffer.bytes().as_chunks().0.to_vec(),
        }))
    }
}
