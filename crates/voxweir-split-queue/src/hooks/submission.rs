//! Submits and presentation.

use ash::vk;

use super::device::Device;
use super::{array, chained};
use crate::state::{Semaphore, Submission};

pub(super) unsafe extern "system" fn queue_submit(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    // Binary semaphores need no value, so the list of values may be short.
    let paired = |semaphores: &[vk::Semaphore], values: &[u64]| {
        let values = values.iter().copied().chain(std::iter::repeat(0));
        semaphores.iter().copied().zip(values).collect()
    };
    let submissions = array(infos, count).iter().map(|info| {
        let kind = vk::StructureType::TIMELINE_SEMAPHORE_SUBMIT_INFO;
        let values = chained::<vk::TimelineSemaphoreSubmitInfo<'_>>(info.p_next, kind).next();
        let values = values.map(|values| *values).unwrap_or_default();
        Submission {
            waits: paired(
                array(info.p_wait_semaphores, info.wait_semaphore_count),
                array(
                    values.p_wait_semaphore_values,
                    values.wait_semaphore_value_count,
                ),
            ),
            commands: array(info.p_command_buffers, info.command_buffer_count).to_vec(),
            signals: paired(
                array(info.p_signal_semaphores, info.signal_semaphore_count),
                array(
                    values.p_signal_semaphore_values,
                    values.signal_semaphore_value_count,
                ),
            ),
            fence: vk::Fence::null(),
        }
    });
    let device = Device::of(queue);
    device.submit(device.family_of(queue), submissions.collect(), fence)
}

pub(super) unsafe extern "system" fn queue_submit2(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo2<'_>,
    fence: vk::Fence,
) -> vk::Result {
    let paired = |infos: &[vk::SemaphoreSubmitInfo<'_>]| {
        infos
            .iter()
            .map(|info| (info.semaphore, info.value))
            .collect()
    };
    let submissions = array(infos, count).iter().map(|info| {
        let commands = array(info.p_command_buffer_infos, info.command_buffer_info_count);
        Submission {
            waits: paired(array(
                info.p_wait_semaphore_infos,
                info.wait_semaphore_info_count,
            )),
            commands: commands.iter().map(|info| info.command_buffer).collect(),
            signals: paired(array(
                info.p_signal_semaphore_infos,
                info.signal_semaphore_info_count,
            )),
            fence: vk::Fence::null(),
        }
    });
    let device = Device::of(queue);
    device.submit(device.family_of(queue), submissions.collect(), fence)
}

/// Presents on the caller's thread, which keeps the swapchain externally synchronised.
pub(super) unsafe extern "system" fn queue_present(
    queue: vk::Queue,
    info: *const vk::PresentInfoKHR<'_>,
) -> vk::Result {
    let device = Device::of(queue);
    let waits = array((*info).p_wait_semaphores, (*info).wait_semaphore_count);
    drop(device.wait_until(|state| {
        let is_held_back = |handle| {
            matches!(state.semaphores.get(handle),
                Some(Semaphore::Binary { signals_queued, signals_sent }) if signals_sent < signals_queued)
        };
        state.is_lost || !waits.iter().any(is_held_back)
    }));
    let present = || (device.swapchain.queue_present_khr)(device.real_queue, info);
    device.once_idle(&[device.family_of(queue)], present)
}

pub(super) unsafe extern "system" fn acquire_next_image(
    handle: vk::Device,
    swapchain: vk::SwapchainKHR,
    timeout: u64,
    semaphore: vk::Semaphore,
    fence: vk::Fence,
    index: *mut u32,
) -> vk::Result {
    let device = Device::of(handle);
    if device.lock().is_lost {
        return vk::Result::ERROR_DEVICE_LOST;
    }
    (device.swapchain.acquire_next_image_khr)(handle, swapchain, timeout, semaphore, fence, index)
}
