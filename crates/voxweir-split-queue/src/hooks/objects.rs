//! Memory, semaphores, buffers, images and swapchains.
//!
//! The driver has one family, so to it every resource is exclusive.

use ash::vk::{self, SharingMode};

use super::chained;
use super::device::Device;
use crate::log;
use crate::state::Semaphore;

pub(super) unsafe extern "system" fn allocate_memory(
    handle: vk::Device,
    info: *const vk::MemoryAllocateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    memory: *mut vk::DeviceMemory,
) -> vk::Result {
    let device = Device::of(handle);
    let call = {
        let mut state = device.lock();
        state.allocation_calls += 1;
        state.allocation_calls
    };
    if call == device.settings.out_of_memory_at_allocation {
        log(format_args!("injecting out-of-memory at allocation {call}"));
        return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
    }
    (device.next.fp_v1_0().allocate_memory)(handle, info, allocator, memory)
}

pub(super) unsafe extern "system" fn create_semaphore(
    handle: vk::Device,
    info: *const vk::SemaphoreCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    semaphore: *mut vk::Semaphore,
) -> vk::Result {
    let device = Device::of(handle);
    let result = (device.next.fp_v1_0().create_semaphore)(handle, info, allocator, semaphore);
    if result == vk::Result::SUCCESS {
        let kind = vk::StructureType::SEMAPHORE_TYPE_CREATE_INFO;
        let mut types = chained::<vk::SemaphoreTypeCreateInfo<'_>>((*info).p_next, kind);
        let record = if types.any(|info| (*info).semaphore_type == vk::SemaphoreType::TIMELINE) {
            Semaphore::Timeline
        } else {
            Semaphore::Binary {
                signals_queued: 0,
                signals_sent: 0,
            }
        };
        device.lock().semaphores.insert(*semaphore, record);
    }
    result
}

pub(super) unsafe extern "system" fn destroy_semaphore(
    handle: vk::Device,
    semaphore: vk::Semaphore,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    let device = Device::of(handle);
    device.update(|state| state.semaphores.remove(&semaphore));
    device.next.destroy_semaphore(semaphore, allocator.as_ref());
}

pub(super) unsafe extern "system" fn create_buffer(
    handle: vk::Device,
    info: *const vk::BufferCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    buffer: *mut vk::Buffer,
) -> vk::Result {
    let device = Device::of(handle);
    let real = (*info)
        .sharing_mode(SharingMode::EXCLUSIVE)
        .queue_family_indices(&[]);
    let result = (device.next.fp_v1_0().create_buffer)(handle, &real, allocator, buffer);
    if result == vk::Result::SUCCESS {
        device.lock().ledger.add_buffer(*buffer, &*info);
    }
    result
}

pub(super) unsafe extern "system" fn destroy_buffer(
    handle: vk::Device,
    buffer: vk::Buffer,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    let device = Device::of(handle);
    device.lock().ledger.remove_buffer(buffer);
    device.next.destroy_buffer(buffer, allocator.as_ref());
}

pub(super) unsafe extern "system" fn create_image(
    handle: vk::Device,
    info: *const vk::ImageCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    image: *mut vk::Image,
) -> vk::Result {
    let device = Device::of(handle);
    let real = (*info)
        .sharing_mode(SharingMode::EXCLUSIVE)
        .queue_family_indices(&[]);
    let result = (device.next.fp_v1_0().create_image)(handle, &real, allocator, image);
    if result == vk::Result::SUCCESS {
        device.lock().ledger.add_image(*image, &*info);
    }
    result
}

pub(super) unsafe extern "system" fn destroy_image(
    handle: vk::Device,
    image: vk::Image,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    let device = Device::of(handle);
    device.lock().ledger.remove_image(image);
    device.next.destroy_image(image, allocator.as_ref());
}

pub(super) unsafe extern "system" fn create_swapchain(
    handle: vk::Device,
    info: *const vk::SwapchainCreateInfoKHR<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    swapchain: *mut vk::SwapchainKHR,
) -> vk::Result {
    let real = (*info)
        .image_sharing_mode(SharingMode::EXCLUSIVE)
        .queue_family_indices(&[]);
    (Device::of(handle).swapchain.create_swapchain_khr)(handle, &real, allocator, swapchain)
}
