//! What the pass needs of a device, and what it uses if it is there.

use ash::vk;

use crate::RenderError;

/// The culling kernels bind this many, and a vertex shader its tables and a few pages.
const LEAST_STORAGE_BUFFERS: u32 = 8;

pub(super) struct Features {
    core: vk::PhysicalDeviceFeatures,
    pub(super) has_draw_count: bool,
    pub(super) properties: vk::PhysicalDeviceProperties,
}

impl Features {
    /// # Safety
    /// The physical device belongs to the instance, which was made for Vulkan 1.3.
    pub(super) unsafe fn of(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
    ) -> Result<Self, RenderError> {
        // SAFETY: passed on to the caller.
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        let unsuitable = |lack| {
            let name = properties
                .device_name_as_c_str()
                .unwrap_or_default()
                .to_string_lossy();
            Err(RenderError::NoSuitableDevice(format!(
                "{name} lacks {lack}"
            )))
        };
        if properties.api_version < vk::API_VERSION_1_3 {
            return unsuitable("Vulkan 1.3");
        }
        let mut later = vk::PhysicalDeviceVulkan12Features::default();
        let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut later);
        // SAFETY: the device knows both structures.
        unsafe { instance.get_physical_device_features2(physical, &mut all) };
        let core = all.features;
        if core.shader_storage_buffer_array_dynamic_indexing == vk::FALSE
            || properties.limits.max_per_stage_descriptor_storage_buffers < LEAST_STORAGE_BUFFERS
        {
            return unsuitable("arrays of eight storage buffers");
        }
        Ok(Self {
            core,
            has_draw_count: later.draw_indirect_count == vk::TRUE,
            properties,
        })
    }

    pub(super) fn draws_per_indirect_call(&self) -> u32 {
        draws_per_indirect_call(&self.core, &self.properties.limits)
    }
}

/// # Safety
/// As for [`Features::of`].
pub(crate) unsafe fn enable_features(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    core: &mut vk::PhysicalDeviceFeatures,
    vulkan_12: &mut vk::PhysicalDeviceVulkan12Features<'_>,
    vulkan_13: &mut vk::PhysicalDeviceVulkan13Features<'_>,
) -> Result<(), RenderError> {
    // SAFETY: passed on to the caller.
    let offered = unsafe { Features::of(instance, physical) }?;
    core.shader_storage_buffer_array_dynamic_indexing = vk::TRUE;
    core.multi_draw_indirect = offered.core.multi_draw_indirect;
    core.draw_indirect_first_instance = offered.core.draw_indirect_first_instance;
    vulkan_12.draw_indirect_count = offered.has_draw_count.into();
    // Vulkan 1.3 guarantees these three.
    vulkan_12.timeline_semaphore = vk::TRUE;
    vulkan_13.synchronization2 = vk::TRUE;
    vulkan_13.dynamic_rendering = vk::TRUE;
    Ok(())
}

/// The most draws in one indirect call. Zero means one, which cannot name its instance either.
fn draws_per_indirect_call(
    features: &vk::PhysicalDeviceFeatures,
    limits: &vk::PhysicalDeviceLimits,
) -> u32 {
    if features.draw_indirect_first_instance == vk::FALSE {
        0
    } else if features.multi_draw_indirect == vk::FALSE {
        1
    } else {
        limits.max_draw_indirect_count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_features_choose_the_fallbacks() {
        let limits = vk::PhysicalDeviceLimits {
            max_draw_indirect_count: 65_535,
            ..Default::default()
        };
        let draws = |multi, first_instance| {
            let features = vk::PhysicalDeviceFeatures::default()
                .multi_draw_indirect(multi)
                .draw_indirect_first_instance(first_instance);
            draws_per_indirect_call(&features, &limits)
        };
        assert_eq!(
            [draws(true, true), draws(false, true), draws(true, false)],
            [65_535, 1, 0]
        );
    }
}
