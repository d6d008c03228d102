//! Host waits. The driver cannot wait for work that it has not been given yet, so these poll.

use std::ffi::c_void;

use ash::vk;

use super::device::Device;
use crate::family::Family;

pub(super) unsafe extern "system" fn queue_wait_idle(queue: vk::Queue) -> vk::Result {
    let device = Device::of(queue);
    let family = device.family_of(queue);
    device.once_idle(&[family], || match family {
        // Presentation may still be under way.
        Family::Graphics => (device.next.fp_v1_0().queue_wait_idle)(queue),
        Family::Transfer => vk::Result::SUCCESS,
    })
}

pub(super) unsafe extern "system" fn device_wait_idle(handle: vk::Device) -> vk::Result {
    let device = Device::of(handle);
    device.once_idle(&Family::ALL, || {
        (device.next.fp_v1_0().device_wait_idle)(handle)
    })
}

pub(super) unsafe extern "system" fn wait_for_fences(
    handle: vk::Device,
    count: u32,
    fences: *const vk::Fence,
    all: vk::Bool32,
    timeout: u64,
) -> vk::Result {
    let device = Device::of(handle);
    device.poll(timeout, || {
        (device.next.fp_v1_0().wait_for_fences)(handle, count, fences, all, 0)
    })
}

pub(super) unsafe extern "system" fn get_fence_status(
    handle: vk::Device,
    fence: vk::Fence,
) -> vk::Result {
    let device = Device::of(handle);
    device.poll(0, || {
        (device.next.fp_v1_0().get_fence_status)(handle, fence)
    })
}

pub(super) unsafe extern "system" fn wait_semaphores(
    handle: vk::Device,
    info: *const vk::SemaphoreWaitInfo<'_>,
    timeout: u64,
) -> vk::Result {
    let device = Device::of(handle);
    device.poll(timeout, || {
        (device.next.fp_v1_2().wait_semaphores)(handle, info, 0)
    })
}

pub(super) unsafe extern "system" fn get_semaphore_counter_value(
    handle: vk::Device,
    semaphore: vk::Semaphore,
    value: *mut u64,
) -> vk::Result {
    let device = Device::of(handle);
    device.poll(0, || {
        (device.next.fp_v1_2().get_semaphore_counter_value)(handle, semaphore, value)
    })
}

pub(super) unsafe extern "system" fn signal_semaphore(
    handle: vk::Device,
    info: *const vk::SemaphoreSignalInfo<'_>,
) -> vk::Result {
    let device = Device::of(handle);
    device.update(|_| (device.next.fp_v1_2().signal_semaphore)(handle, info))
}

pub(super) unsafe extern "system" fn get_query_pool_results(
    handle: vk::Device,
    pool: vk::QueryPool,
    first: u32,
    count: u32,
    size: usize,
    data: *mut c_void,
    stride: u64,
    flags: vk::QueryResultFlags,
) -> vk::Result {
    let device = Device::of(handle);
    let timeout = if flags.contains(vk::QueryResultFlags::WAIT) {
        u64::MAX
    } else {
        0
    };
    let flags = flags & !vk::QueryResultFlags::WAIT;
    let get = device.next.fp_v1_0().get_query_pool_results;
    device.poll(timeout, || {
        get(handle, pool, first, count, size, data, stride, flags)
    })
}
