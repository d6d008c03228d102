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
        let allocation =
            (device.with_allocator(|it| it.allocate(description))).or_render_error()?;
        device.note_new_resource();
        Ok(Self {
            allocation,
            device: Rc::clone(device),
        })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        self.device.freed.borrow_mut().push(allocation);
    }
}

/// A buffer, which is mapped unless it is for the device only. The allocator only maps coherent memory, so there is nothing to flush.
pub(crate) struct Buffer {
    pub(crate) raw: Owned<vk::Buffer>,
    memory: Memory,
    pub(crate) size: usize,
}

impl Buffer {
    pub(crate) fn new(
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
                    name: "voxweir buffer",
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

    /// A storage buffer of at least this many bytes, with room to grow.
    pub(crate) fn growing(
        device: &Rc<Device>,
        bytes: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self, RenderError> {
        let limit = device.limits.max_storage_buffer_range;
        if bytes > limit as usize {
            let (bytes, limit) = (bytes as u64, limit.into());
            return Err(RenderError::BufferPastLimit { bytes, limit });
        }
        let size = bytes
            .next_power_of_two()
            .min(limit as usize / 256 * 256)
            .max(bytes);
        Self::new(
            device,
            size,
            usage | vk::BufferUsageFlags::STORAGE_BUFFER,
            location,
        )
    }

    /// A storage buffer of these items. With none, it holds one of zeros, so that it can be bound.
    pub(crate) fn storing<T: Pod>(device: &Rc<Device>, items: &[T]) -> Result<Self, RenderError> {
        let zeros = [T::zeroed()];
        let items = if items.is_empty() { &zeros } else { items };
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        let mut buffer = Self::new(device, size_of_val(items), usage, MemoryLocation::CpuToGpu)?;
        buffer.write(0, items);
        Ok(buffer)
    }

    /// The device must not be using these bytes.
    #[inline]
    pub(crate) fn write<T: Pod>(&mut self, offset: usize, items: &[T]) {
        let mapped = self
            .memory
            .allocation
            .mapped_slice_mut()
            .expect("a host buffer is mapped");
        mapped[offset..][..size_of_val(items)].copy_from_slice(bytemuck::cast_slice(items));
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self
            .memory
            .allocation
            .mapped_slice()
            .expect("a host buffer is mapped")[..self.size]
    }
}

/// The handles of an image to draw in.
#[derive(Clone, Copy)]
pub(crate) struct Attachment {
    pub(crate) image: vk::Image,
    pub(crate) view: vk::ImageView,
}

/// An image in device memory.
pub(crate) struct Image {
    view: Owned<vk::ImageView>,
    raw: Owned<vk::Image>,
    _memory: Memory,
}

impl Image {
    /// `size` is not zero, and has passed [`Device::check_size`].
    pub(crate) fn new(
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
    pub(crate) unsafe fn described(
        device: &Rc<Device>,
        info: &vk::ImageCreateInfo<'_>,
        view: impl FnOnce(vk::Image) -> Result<Owned<vk::ImageView>, RenderError>,
    ) -> Result<Self, RenderError> {
        // SAFETY: the caller vouches for `info`, and the image is bound once, to memory that meets its needs.
        unsafe {
            let raw = Owned::<vk::Image>::new(device, info)?;
            // Drivers like an attachment to have its own memory. Textures may be more than the allocations that they allow.
            let allocation_scheme = match info.usage.contains(vk::ImageUsageFlags::TRANSFER_DST) {
                true => AllocationScheme::GpuAllocatorManaged,
                false => AllocationScheme::DedicatedImage(*raw),
            };
            let memory = Memory::new(
                device,
                &AllocationCreateDesc {
                    name: "voxweir image",
                    requirements: device.raw.get_image_memory_requirements(*raw),
                    location: MemoryLocation::GpuOnly,
                    linear: false,
                    allocation_scheme,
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

    pub(crate) fn attachment(&self) -> Attachment {
        Attachment {
            image: *self.raw,
            view: *self.view,
        }
    }
}

/// # Safety
/// The image belongs to the device, has this format and has memory.
pub(crate) unsafe fn view_of(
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

pub(crate) fn whole_image(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(1)
        .layer_count(1)
}
