//! Barriers: their ownership transfers are noted, and then hidden from the driver.

use ash::vk;

use super::array;
use super::commands::note;

/// Rewrites copies of either generation of barrier structure, and returns the device.
macro_rules! note_barriers {
    ($commands:expr, $buffers:expr, $images:expr) => {
        note($commands, |recorder| {
            for barrier in &mut $buffers {
                let families = [
                    &mut barrier.src_queue_family_index,
                    &mut barrier.dst_queue_family_index,
                ];
                recorder.buffer_barrier(families, barrier.buffer, barrier.offset, barrier.size);
            }
            for barrier in &mut $images {
                let families = [
                    &mut barrier.src_queue_family_index,
                    &mut barrier.dst_queue_family_index,
                ];
                let layouts = [&mut barrier.old_layout, &mut barrier.new_layout];
                recorder.image_barrier(families, layouts, barrier.image, barrier.subresource_range);
            }
        })
    };
}

pub(super) unsafe extern "system" fn pipeline_barrier(
    commands: vk::CommandBuffer,
    before: vk::PipelineStageFlags,
    after: vk::PipelineStageFlags,
    flags: vk::DependencyFlags,
    global_count: u32,
    globals: *const vk::MemoryBarrier<'_>,
    buffer_count: u32,
    buffers: *const vk::BufferMemoryBarrier<'_>,
    image_count: u32,
    images: *const vk::ImageMemoryBarrier<'_>,
) {
    let globals = array(globals, global_count);
    let mut buffers = array(buffers, buffer_count).to_vec();
    let mut images = array(images, image_count).to_vec();
    let device = note_barriers!(commands, buffers, images);
    device
        .next
        .cmd_pipeline_barrier(commands, before, after, flags, globals, &buffers, &images);
}

pub(super) unsafe extern "system" fn pipeline_barrier2(
    commands: vk::CommandBuffer,
    info: *const vk::DependencyInfo<'_>,
) {
    let info = *info;
    let mut buffers = array(
        info.p_buffer_memory_barriers,
        info.buffer_memory_barrier_count,
    )
    .to_vec();
    let mut images = array(
        info.p_image_memory_barriers,
        info.image_memory_barrier_count,
    )
    .to_vec();
    let device = note_barriers!(commands, buffers, images);
    let real = info
        .buffer_memory_barriers(&buffers)
        .image_memory_barriers(&images);
    device.next.cmd_pipeline_barrier2(commands, &real);
}
