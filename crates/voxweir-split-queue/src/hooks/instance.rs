//! Instances, and the queue families that their devices appear to have.

use std::sync::Arc;

use ash::vk::{self, Handle, QueueFlags};

use super::loader::{self, InstanceLink};
use super::registry::Registry;
use crate::family::Family;
use crate::{log, settings};

static INSTANCES: Registry<Instance> = Registry::new();

pub(super) struct Instance {
    pub(super) next: ash::Instance,
    pub(super) next_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    surface: ash::khr::surface::InstanceFn,
}

impl Instance {
    pub(super) unsafe fn find(handle: impl Handle) -> Option<Arc<Self>> {
        INSTANCES.get(handle)
    }

    pub(super) unsafe fn of(handle: vk::PhysicalDevice) -> Arc<Self> {
        Self::find(handle).expect("the instance was created through this layer")
    }
}

pub(super) unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    instance: *mut vk::Instance,
) -> vk::Result {
    let kind = vk::StructureType::LOADER_INSTANCE_CREATE_INFO;
    let Some(link): Option<&InstanceLink> = loader::take_link((*info).p_next, kind) else {
        return vk::Result::ERROR_INITIALIZATION_FAILED;
    };
    if loader::validation_is_below(link) {
        log(format_args!(
            "ERROR: loaded above the validation layer; list validation first in both \
             VK_INSTANCE_LAYERS and VK_LAYER_PATH"
        ));
        return vk::Result::ERROR_INITIALIZATION_FAILED;
    }
    let next_proc_addr = link.get_instance_proc_addr;
    let Some(create) = next_proc_addr(vk::Instance::null(), c"vkCreateInstance".as_ptr()) else {
        return vk::Result::ERROR_INITIALIZATION_FAILED;
    };
    let create: vk::PFN_vkCreateInstance = std::mem::transmute(create);
    let result = create(info, allocator, instance);
    if result == vk::Result::SUCCESS {
        let resolve = loader::resolver(|name| next_proc_addr(*instance, name));
        let next = ash::Instance::load_with(&resolve, *instance);
        let surface = ash::khr::surface::InstanceFn::load(&resolve);
        INSTANCES.insert(
            *instance,
            Instance {
                next,
                next_proc_addr,
                surface,
            },
        );
    }
    result
}

pub(super) unsafe extern "system" fn destroy_instance(
    instance: vk::Instance,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    if let Some(record) = INSTANCES.remove(instance) {
        record.next.destroy_instance(allocator.as_ref());
    }
}

pub(super) unsafe extern "system" fn get_family_properties(
    gpu: vk::PhysicalDevice,
    count: *mut u32,
    properties: *mut vk::QueueFamilyProperties,
) {
    let get_real = Instance::of(gpu)
        .next
        .fp_v1_0()
        .get_physical_device_queue_family_properties;
    for (family, entry) in entries_to_fill(count, properties) {
        get_real(gpu, &mut 1, entry);
        disguise(&mut *entry, family);
    }
}

pub(super) unsafe extern "system" fn get_family_properties2(
    gpu: vk::PhysicalDevice,
    count: *mut u32,
    properties: *mut vk::QueueFamilyProperties2<'_>,
) {
    let get_real = Instance::of(gpu)
        .next
        .fp_v1_1()
        .get_physical_device_queue_family_properties2;
    for (family, entry) in entries_to_fill(count, properties) {
        get_real(gpu, &mut 1, entry);
        disguise(&mut (*entry).queue_family_properties, family);
    }
}

/// Answers either call of Vulkan's count-then-fill idiom.
unsafe fn entries_to_fill<T>(
    count: *mut u32,
    first: *mut T,
) -> impl Iterator<Item = (Family, *mut T)> {
    let families = Family::ALL.len() as u32;
    *count = if first.is_null() {
        families
    } else {
        families.min(*count)
    };
    let filled = if first.is_null() { 0 } else { *count as usize };
    Family::ALL
        .into_iter()
        .zip((0..filled).map(move |index| first.add(index)))
}

/// Turns the properties of the driver's first family into those of `family`.
fn disguise(properties: &mut vk::QueueFamilyProperties, family: Family) {
    properties.queue_count = 1;
    properties.queue_flags &= QueueFlags::GRAPHICS | QueueFlags::COMPUTE | QueueFlags::TRANSFER;
    if family == Family::Transfer {
        let side = settings::transfer_granularity();
        properties.queue_flags = QueueFlags::TRANSFER;
        properties.min_image_transfer_granularity = vk::Extent3D {
            width: side,
            height: side,
            depth: side,
        };
    }
}

pub(super) unsafe extern "system" fn get_surface_support(
    gpu: vk::PhysicalDevice,
    family: u32,
    surface: vk::SurfaceKHR,
    is_supported: *mut vk::Bool32,
) -> vk::Result {
    if Family::from_index(family) == Some(Family::Transfer) {
        *is_supported = vk::FALSE;
        return vk::Result::SUCCESS;
    }
    let get_real = Instance::of(gpu)
        .surface
        .get_physical_device_surface_support_khr;
    get_real(gpu, family, surface, is_supported)
}
