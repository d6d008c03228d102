//! The logical device, its queues and its memory allocator.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use ash::{khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use voxweir_transfer::{DeviceHandles, Queue, choose_transfer_family};

use super::instance::{Instance, has_extension};
use super::selection::{self, Candidate};
use crate::error::OrRenderError;
use crate::{RenderError, UploadChoice};

/// The allocator's usual blocks of 256 MiB would dwarf the few small buffers that share them.
const MEMORY_BLOCK_BYTES: u64 = 8 << 20;

pub(crate) struct Device {
    pub(super) raw: ash::Device,
    pub(super) physical: vk::PhysicalDevice,
    pub(super) swapchains: khr::swapchain::Device,
    pub(super) graphics: RefCell<Queue>,
    /// The dedicated transfer queue, until the uploads take it.
    pub(super) dedicated: RefCell<Option<Queue>>,
    pub(super) allocator: ManuallyDrop<RefCell<Allocator>>,
    /// Only for overlays.
    pub(super) overlay_pool: vk::CommandPool,
    pub(super) depth_format: vk::Format,
    pub(super) draws_per_indirect_call: u32,
    pub(super) instance: Rc<Instance>,
    pub(super) largest_buffer: u64,
    largest_picture: [u32; 2],
    most_layers: u32,
    pub(crate) name: String,
    pub(crate) is_software: bool,
}

impl Device {
    /// `chosen` describes `physical`, which is one of the instance's, and has that family.
    pub(super) fn new(
        instance: Rc<Instance>,
        (physical, chosen): (vk::PhysicalDevice, &Candidate),
        graphics_family: u32,
        upload: UploadChoice,
    ) -> Result<Self, RenderError> {
        let transfer_family =
            choose_transfer_family(&chosen.families).filter(|_| upload != UploadChoice::Shared);
        if upload == UploadChoice::Dedicated && transfer_family.is_none() {
            return Err(RenderError::NoDedicatedQueue(chosen.name.clone()));
        }

        // SAFETY: the physical device belongs to the instance.
        let (limits, features, depth) = unsafe {
            (
                instance.raw.get_physical_device_properties(physical).limits,
                instance.raw.get_physical_device_features(physical),
                instance
                    .raw
                    .get_physical_device_format_properties(physical, vk::Format::D32_SFLOAT),
            )
        };
        let families = [Some(graphics_family), transfer_family];
        let raw = create_device(
            &instance,
            physical,
            families.into_iter().flatten(),
            &features,
        )?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(MEMORY_BLOCK_BYTES, MEMORY_BLOCK_BYTES),
        })
        // SAFETY: nothing has been made from the device.
        .inspect_err(|_| unsafe { raw.destroy_device(None) })
        .or_render_error()?;
        // SAFETY: the device has one queue of each of these families, and each is wrapped once.
        let queue = |family| unsafe { Queue::new(raw.get_device_queue(family, 0), family) };
        let has_float_depth = depth
            .optimal_tiling_features
            .contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
        let mut device = Self {
            overlay_pool: vk::CommandPool::null(),
            physical,
            swapchains: khr::swapchain::Device::new(&instance.raw, &raw),
            graphics: RefCell::new(queue(graphics_family)),
            dedicated: RefCell::new(transfer_family.map(queue)),
            allocator: ManuallyDrop::new(RefCell::new(allocator)),
            // Every device supports one of the two.
            depth_format: if has_float_depth {
                vk::Format::D32_SFLOAT
            } else {
                vk::Format::X8_D24_UNORM_PACK32
            },
            draws_per_indirect_call: selection::draws_per_indirect_call(&features, &limits),
            // SAFETY: the device is this physical device's, and has Vulkan 1.3.
            largest_buffer: unsafe {
                DeviceHandles::new(&instance.raw, physical, &raw).max_buffer_bytes()
            },
            largest_picture: selection::largest_picture(&limits),
            most_layers: limits.max_image_array_layers,
            name: chosen.name.clone(),
            is_software: chosen.kind == vk::PhysicalDeviceType::CPU,
            raw,
            instance,
        };
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(
                vk::CommandPoolCreateFlags::TRANSIENT
                    | vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER,
            )
            .queue_family_index(graphics_family);
        // SAFETY: the family is the device's.
        device.overlay_pool =
            unsafe { device.raw.create_command_pool(&pool, None) }.or_render_error()?;
        Ok(device)
    }

    pub(crate) fn check_size(&self, size: [u32; 2]) -> Result<(), RenderError> {
        let limit = self.largest_picture;
        if size[0] > limit[0] || size[1] > limit[1] {
            return Err(RenderError::SizePastLimit { size, limit });
        }
        Ok(())
    }

    pub(crate) fn check_layers(&self, layers: u32) -> Result<(), RenderError> {
        let limit = self.most_layers;
        if layers > limit {
            return Err(RenderError::TexturesPastLimit { layers, limit });
        }
        Ok(())
    }

    /// Waits for drawing and presenting, but not for a dedicated transfer queue.
    pub(super) fn wait_for_graphics(&self) -> Result<(), RenderError> {
        // SAFETY: the borrow keeps everyone else off the queue.
        unsafe {
            self.raw
                .queue_wait_idle(self.graphics.borrow_mut().handle())
        }
        .or_render_error()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: each of the device's objects holds a reference to it, so they are all gone.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_command_pool(self.overlay_pool, None);
            self.raw.destroy_device(None);
        }
    }
}

fn create_device(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    families: impl Iterator<Item = u32>,
    offered: &vk::PhysicalDeviceFeatures,
) -> Result<ash::Device, RenderError> {
    let queues: Vec<_> = families
        .map(|family| {
            vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])
        })
        .collect();
    // SAFETY: the physical device belongs to the instance.
    let offered_extensions =
        unsafe { instance.raw.enumerate_device_extension_properties(physical) }
            .or_render_error()?;
    let mut extensions = Vec::new();
    if instance.surface.is_some() {
        extensions.push(khr::swapchain::NAME.as_ptr());
    }
    // A device that offers this extension must have it enabled.
    if has_extension(&offered_extensions, khr::portability_subset::NAME) {
        extensions.push(khr::portability_subset::NAME.as_ptr());
    }
    let features = vk::PhysicalDeviceFeatures {
        multi_draw_indirect: offered.multi_draw_indirect,
        draw_indirect_first_instance: offered.draw_indirect_first_instance,
        ..Default::default()
    };
    // Vulkan 1.3 guarantees these three.
    let mut features_12 = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
    let mut features_13 = vk::PhysicalDeviceVulkan13Features::default()
        .synchronization2(true)
        .dynamic_rendering(true);
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&features)
        .push_next(&mut features_12)
        .push_next(&mut features_13);
    // SAFETY: the device offers every family, extension and feature in `info`.
    unsafe { instance.raw.create_device(physical, &info, None) }.or_render_error()
}
