//! Buffers and images, with their memory.

use std::rc::Rc;

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::device::Device;
use super::owned::Owned;
use crate::RenderError;
use crate::error::OrRenderError;

struct Memory {
    allocation: Allocation,
    device: Rc<Device>,
}

impl Memory {
    fn new(
        device: &Rc<Device>,
        description: &AllocationCreateDesc<'_>,
    ) -> Result<Self, RenderError> {
        let allocation = device
            .allocator
            .borrow_mut()
            .allocate(description)
            .or_render_error()?;
        Ok(Self {
            allocation,
            device: Rc::clone(device),
        })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        if let Err(error) = self.device.allocator.borrow_mut().free(allocation) {
            tracing::error!(%error, "cannot free device memory");
        }
    }
}

/// A mapped buffer. The allocator only maps coherent memory, so there is nothing to flush.
pub(super) struct HostBuffer {
    pub(super) raw: Owned<vk::Buffer>,
    memory: Memory,
    pub(super) size: usize,
}

impl HostBuffer {
    pub(super) fn new(
        device: &Rc<Device>,
        size: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self, RenderError> {
        let (bytes, limit) = (size as u64, device.largest_buffer);
        if bytes > limit {
            return Err(RenderError::BufferPastLimit { bytes, limit });
        }
        let info = vk::BufferCreateInfo::default()
            .size(bytes.max(1))
            .usage(usage);
        // SAFETY: the buffer is not empty, and is bound once, to memory that meets its needs.
        unsafe {
            let raw = Owned::<vk::Buffer>::new(device, &info)?;
            let memory = Memory::new(
                device,
                &AllocationCreateDesc {
                    name: "host buffer",
                    requirements: device.raw.get_buffer_memory_requirements(*raw),
                    location,
                    linear: true,
                    allocation_scheme: AllocationScheme::GpuAllocatorManaged,
                },
            )?;
            let allocation = &memory.allocation;
            device
                .raw
                .bind_buffer_memory(*raw, allocation.memory(), allocation.offset())
                .or_render_error()?;
            Ok(Self { raw, memory, size })
        }
    }

    /// A storage buffer of these items. With none, it holds one of zeros, so that it can be bound.
    pub(super) fn storing<T: Pod>(device: &Rc<Device>, items: &[T]) -> Result<Self, RenderError> {
        let zeros = [T::zeroed()];
        let items = if items.is_empty() { &zeros } else { items };
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        let mut buffer = Self::new(device, size_of_val(items), usage, MemoryLocation::CpuToGpu)?;
        buffer.write(0, items);
        Ok(buffer)
    }

    /// The device must not be using these bytes.
    pub(super) fn write<T: Pod>(&mut self, offset: usize, items: &[T]) {
        let mapped = self
            .memory
            .allocation
            .mapped_slice_mut()
            .expect("a host buffer is mapped");
        mapped[offset..][..size_of_val(items)].copy_from_slice(bytemuck::cast_slice(items));
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self
            .memory
            .allocation
            .mapped_slice()
            .expect("a host buffer is mapped")[..self.size]
    }
}

/// The handles of an image to draw in.
#[derive(Clone, Copy)]
pub(super) struct Attachment {
    pub(super) image: vk::Image,
    pub(super) view: vk::ImageView,
}

/// An image in device memory.
pub(super) struct Image {
    view: Owned<vk::ImageView>,
    raw: Owned<vk::Image>,
    _memory: Memory,
}

impl Image {
    /// `size` is not zero, and has passed [`Device::check_size`].
    pub(super) fn new(
        device: &Rc<Device>,
        [width, height]: [u32; 2],
        format: vk::Format,
        samples: vk::SampleCountFlags,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self, RenderError> {
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D {
                width,
                height,
                depth: 1,
            })
            .mip_levels(1)
            .array_layers(1)
            .samples(samples)
            .usage(usage);
        // SAFETY: the formats and sample counts in use are guaranteed or were offered.
        unsafe { Self::described(device, &info, |image| view_of(device, image, format)) }
    }

    /// # Safety
    /// The device supports such an image. `view` is given it with its memory bound.
    pub(super) unsafe fn described(
        device: &Rc<Device>,
        info: &vk::ImageCreateInfo<'_>,
        view: impl FnOnce(vk::Image) -> Result<Owned<vk::ImageView>, RenderError>,
    ) -> Result<Self, RenderError> {
        // SAFETY: the caller vouches for `info`, and the image is bound once, to memory that meets its needs.
        unsafe {
            let raw = Owned::<vk::Image>::new(device, info)?;
            let memory = Memory::new(
                device,
                &AllocationCreateDesc {
                    name: "image",
                    requirements: device.raw.get_image_memory_requirements(*raw),
                    location: MemoryLocation::GpuOnly,
                    linear: false,
                    allocation_scheme: AllocationScheme::DedicatedImage(*raw),
                },
            )?;
            let allocation = &memory.allocation;
            device
                .raw
                .bind_image_memory(*raw, allocation.memory(), allocation.offset())
                .or_render_error()?;
            Ok(Self {
                view: view(*raw)?,
                raw,
                _memory: memory,
            })
        }
    }

    pub(super) fn attachment(&self) -> Attachment {
        Attachment {
            image: *self.raw,
            view: *self.view,
        }
    }
}

/// # Safety
/// The image belongs to the device, has this format and has memory.
pub(super) unsafe fn view_of(
    device: &Rc<Device>,
    image: vk::Image,
    format: vk::Format,
) -> Result<Owned<vk::ImageView>, RenderError> {
    let aspect = if format == device.depth_format {
        vk::ImageAspectFlags::DEPTH
    } else {
        vk::ImageAspectFlags::COLOR
    };
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(vk::ImageViewType::TYPE_2D)
        .format(format)
        .subresource_range(whole_image(aspect));
    // SAFETY: passed on to the caller.
    unsafe { Owned::new(device, &info) }
}

pub(super) fn whole_image(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(1)
        .layer_count(1)
}
