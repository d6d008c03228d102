//! A device that belongs to someone else, and their allocator while they lend it.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use ash::{khr, vk};
use gpu_allocator::vulkan::{Allocation, Allocator};
use voxweir_transfer::DeviceHandles;

use super::features::Features;
use super::pages::PagePlan;
use crate::{PassOptions, RenderError};

pub(crate) struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) instance: ash::Instance,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) swapchains: khr::swapchain::Device,
    /// The most precise that it can draw in.
    pub(crate) depth_format: vk::Format,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) draws_per_indirect_call: u32,
    pub(super) has_draw_count: bool,
    pub(super) largest_buffer: u64,
    pub(crate) name: String,
    pub(crate) is_software: bool,
    /// Set only inside [`lend`](Self::lend), and taken out while it is in use.
    allocator: Cell<Option<NonNull<Allocator>>>,
    /// Memory whose owner has been dropped, until the allocator is next there to take it.
    pub(super) freed: RefCell<Vec<Allocation>>,
    /// While this stays the same, so does every buffer and image that a descriptor set may refer to.
    pub(super) generation: Cell<u64>,
    /// If set, work may still be using any object, so they all leak.
    pub(crate) is_abandoned: Cell<bool>,
}

impl Device {
    /// # Safety
    /// The device was made from these two with the pass's features, and outlives the result.
    pub(crate) unsafe fn new(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        raw: &ash::Device,
    ) -> Result<Self, RenderError> {
        // SAFETY: passed on to the caller.
        let (features, depth, largest_buffer) = unsafe {
            (
                Features::of(instance, physical)?,
                instance.get_physical_device_format_properties(physical, vk::Format::D32_SFLOAT),
                DeviceHandles::new(instance, physical, raw).max_buffer_bytes(),
            )
        };
        let has_float_depth = (depth.optimal_tiling_features)
            .contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
        let name = features.properties.device_name_as_c_str();
        Ok(Self {
            raw: raw.clone(),
            instance: instance.clone(),
            physical,
            swapchains: khr::swapchain::Device::new(instance, raw),
            // Every device supports one of the two.
            depth_format: if has_float_depth {
                vk::Format::D32_SFLOAT
            } else {
                vk::Format::X8_D24_UNORM_PACK32
            },
            limits: features.properties.limits,
            draws_per_indirect_call: features.draws_per_indirect_call(),
            has_draw_count: features.has_draw_count,
            largest_buffer,
            name: name.unwrap_or_default().to_string_lossy().into(),
            is_software: features.properties.device_type == vk::PhysicalDeviceType::CPU,
            allocator: Cell::new(None),
            freed: RefCell::default(),
            generation: Cell::new(0),
            is_abandoned: Cell::new(false),
        })
    }

    /// Runs work that may allocate, and frees what has been dropped. The allocator is the same every time.
    pub(crate) fn lend<T>(&self, allocator: &mut Allocator, work: impl FnOnce() -> T) -> T {
        struct Loan<'a>(&'a Device);
        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                self.0.allocator.set(None);
            }
        }
        self.allocator.set(Some(NonNull::from(allocator)));
        let _loan = Loan(self);
        let result = work();
        self.with_allocator(|_| result)
    }

    /// # Panics
    /// Outside [`lend`](Self::lend), or inside another call of this.
    #[inline]
    pub(super) fn with_allocator<T>(&self, work: impl FnOnce(&mut Allocator) -> T) -> T {
        let mut lent = self.allocator.take().expect("the allocator has been lent");
        // SAFETY: `lend` holds the only other reference and outlasts this, and nobody else can take it meanwhile.
        let allocator = unsafe { lent.as_mut() };
        for allocation in self.freed.borrow_mut().drain(..) {
            if let Err(error) = allocator.free(allocation) {
                tracing::error!(%error, "cannot free device memory");
            }
        }
        let result = work(allocator);
        self.allocator.set(Some(lent));
        result
    }

    /// Makes every descriptor set be written again before its next use.
    pub(super) fn note_new_resource(&self) {
        self.generation.update(|generation| generation + 1);
    }

    pub(super) fn page_plan(&self, options: &PassOptions) -> PagePlan {
        // The other descriptors of a stage count towards the last two limits as well.
        let storage_buffers = (self.limits.max_per_stage_descriptor_storage_buffers)
            .min(self.limits.max_descriptor_set_storage_buffers - 7)
            .min(self.limits.max_per_stage_resources - 8);
        PagePlan::new(options.max_megabuffer_bytes, storage_buffers)
    }

    pub(crate) fn check_size(&self, size: [u32; 2]) -> Result<(), RenderError> {
        let limits = &self.limits;
        let framebuffer = [limits.max_framebuffer_width, limits.max_framebuffer_height];
        let limit = [0, 1].map(|axis| {
            (framebuffer[axis].min(limits.max_viewport_dimensions[axis]))
                .min(limits.max_image_dimension2_d)
        });
        if size[0] > limit[0] || size[1] > limit[1] {
            return Err(RenderError::SizePastLimit { size, limit });
        }
        Ok(())
    }

    pub(crate) fn check_layers(&self, layers: u32) -> Result<(), RenderError> {
        let limit = self.limits.max_image_array_layers;
        if layers > limit {
            return Err(RenderError::TexturesPastLimit { layers, limit });
        }
        Ok(())
    }
}
