//! A logical device of our own, with its queues and its memory allocator.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::rc::Rc;

use ash::{khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use voxweir_transfer::{Queue, choose_transfer_family};

use super::instance::{Instance, has_extension};
use super::selection::Candidate;
use crate::error::OrRenderError;
use crate::gpu::{Device, enable_features};
use crate::{RenderError, UploadChoice};

/// The allocator's usual blocks of 256 MiB would dwarf the few small buffers that share them.
const MEMORY_BLOCK_BYTES: u64 = 8 << 20;

/// Whatever is made on its device must be dropped first.
pub(crate) struct OwnDevice {
    shared: Rc<Device>,
    pub(super) graphics: RefCell<Queue>,
    /// The dedicated transfer queue, until the pass takes it.
    pub(super) dedicated: RefCell<Option<Queue>>,
    pub(super) allocator: ManuallyDrop<RefCell<Allocator>>,
    /// Only for hooks.
    pub(super) overlay_pool: vk::CommandPool,
    pub(super) own_instance: Rc<Instance>,
}

impl OwnDevice {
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

        let families = [Some(graphics_family), transfer_family];
        let raw = create_device(&instance, physical, families.into_iter().flatten())?;
        // SAFETY: nothing has been made from the device when either of the next two steps fails.
        let destroy = || unsafe { raw.destroy_device(None) };
        // SAFETY: the device has the pass's features, and is destroyed only when this is dropped.
        let shared =
            unsafe { Device::new(&instance.raw, physical, &raw) }.inspect_err(|_| destroy())?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(MEMORY_BLOCK_BYTES, MEMORY_BLOCK_BYTES),
        })
        .inspect_err(|_| destroy())
        .or_render_error()?;
        // SAFETY: the device has one queue of each of these families, and each is wrapped once.
        let queue = |family| unsafe { Queue::new(raw.get_device_queue(family, 0), family) };
        let mut device = Self {
            shared: Rc::new(shared),
            graphics: RefCell::new(queue(graphics_family)),
            dedicated: RefCell::new(transfer_family.map(queue)),
            allocator: ManuallyDrop::new(RefCell::new(allocator)),
            overlay_pool: vk::CommandPool::null(),
            own_instance: instance,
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

    /// Runs work that may allocate.
    pub(super) fn allocating<T>(&self, work: impl FnOnce() -> T) -> T {
        self.lend(&mut self.allocator.borrow_mut(), work)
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

impl Deref for OwnDevice {
    type Target = Rc<Device>;

    fn deref(&self) -> &Rc<Device> {
        &self.shared
    }
}

impl Drop for OwnDevice {
    fn drop(&mut self) {
        debug_assert_eq!(Rc::strong_count(&self.shared), 1);
        // This frees the memory of what was dropped last.
        self.allocating(|| {});
        // SAFETY: the device's objects are all gone.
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
    let (mut features, mut features_12, mut features_13) = Default::default();
    // SAFETY: the physical device belongs to the instance, which was made for Vulkan 1.3.
    unsafe {
        enable_features(
            &instance.raw,
            physical,
            &mut features,
            &mut features_12,
            &mut features_13,
        )
    }?;
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&features)
        .push_next(&mut features_12)
        .push_next(&mut features_13);
    // SAFETY: the device offers every family, extension and feature in `info`.
    unsafe { instance.raw.create_device(physical, &info, None) }.or_render_error()
}
