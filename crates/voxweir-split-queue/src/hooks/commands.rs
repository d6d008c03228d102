//! Command pools and buffers, and the noting of what is recorded into them.

use std::sync::Arc;

use ash::vk;

use super::array;
use super::device::Device;
use crate::family::Family;
use crate::recorder::Recorder;
use crate::state::{CommandBuffer, Effects};

/// Notes a command's effects, and returns the device on which to record the command itself.
pub(super) unsafe fn note(
    commands: vk::CommandBuffer,
    describe: impl FnOnce(&mut Recorder<'_>),
) -> Arc<Device> {
    let device = Device::of(commands);
    describe(
        &mut device
            .lock()
            .recorder(commands)
            .expect("this layer saw it allocated"),
    );
    device
}

pub(super) unsafe extern "system" fn create_command_pool(
    handle: vk::Device,
    info: *const vk::CommandPoolCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pool: *mut vk::CommandPool,
) -> vk::Result {
    let device = Device::of(handle);
    let real = (*info).queue_family_index(Family::REAL_INDEX);
    let result = (device.next.fp_v1_0().create_command_pool)(handle, &real, allocator, pool);
    if result == vk::Result::SUCCESS {
        let family = Family::from_index((*info).queue_family_index).unwrap_or(Family::Graphics);
        device.lock().pool_families.insert(*pool, family);
    }
    result
}

pub(super) unsafe extern "system" fn destroy_command_pool(
    handle: vk::Device,
    pool: vk::CommandPool,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    let device = Device::of(handle);
    let mut state = device.lock();
    state
        .command_buffers
        .retain(|_, commands| commands.pool != pool);
    state.pool_families.remove(&pool);
    device.next.destroy_command_pool(pool, allocator.as_ref());
}

pub(super) unsafe extern "system" fn allocate_command_buffers(
    handle: vk::Device,
    info: *const vk::CommandBufferAllocateInfo<'_>,
    buffers: *mut vk::CommandBuffer,
) -> vk::Result {
    let device = Device::of(handle);
    let result = (device.next.fp_v1_0().allocate_command_buffers)(handle, info, buffers);
    if result == vk::Result::SUCCESS {
        let (mut state, pool) = (device.lock(), (*info).command_pool);
        let family = state.pool_families[&pool];
        for &buffer in array(buffers, (*info).command_buffer_count) {
            let record = CommandBuffer {
                pool,
                family,
                effects: Effects::default(),
            };
            state.command_buffers.insert(buffer, record);
        }
    }
    result
}

pub(super) unsafe extern "system" fn free_command_buffers(
    handle: vk::Device,
    pool: vk::CommandPool,
    count: u32,
    buffers: *const vk::CommandBuffer,
) {
    let (device, buffers) = (Device::of(handle), array(buffers, count));
    device
        .lock()
        .command_buffers
        .retain(|buffer, _| !buffers.contains(buffer));
    device.next.free_command_buffers(pool, buffers);
}

pub(super) unsafe extern "system" fn begin_command_buffer(
    commands: vk::CommandBuffer,
    info: *const vk::CommandBufferBeginInfo<'_>,
) -> vk::Result {
    let device = note(commands, |recorder| *recorder.effects = Effects::default());
    (device.next.fp_v1_0().begin_command_buffer)(commands, info)
}

pub(super) unsafe extern "system" fn execute_commands(
    commands: vk::CommandBuffer,
    count: u32,
    secondaries: *const vk::CommandBuffer,
) {
    let secondaries = array(secondaries, count);
    let effects = Device::of(commands).lock().effects_of(secondaries);
    let device = note(commands, |recorder| recorder.effects.append(effects));
    device.next.cmd_execute_commands(commands, secondaries);
}
