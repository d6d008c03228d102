//! Transfer commands, which are noted and passed on unchanged.

use std::ffi::c_void;

use ash::vk::{self, CommandBuffer, ImageLayout};

use super::array;
use super::commands::note;
use crate::ownership::Access;

pub(super) unsafe extern "system" fn copy_buffer(
    commands: CommandBuffer,
    from: vk::Buffer,
    to: vk::Buffer,
    count: u32,
    regions: *const vk::BufferCopy,
) {
    let regions = array(regions, count);
    let device = note(commands, |recorder| {
        for copy in regions {
            recorder.buffer_copy((from, copy.src_offset), (to, copy.dst_offset), copy.size);
        }
    });
    device.next.cmd_copy_buffer(commands, from, to, regions);
}

pub(super) unsafe extern "system" fn copy_buffer2(
    commands: CommandBuffer,
    info: *const vk::CopyBufferInfo2<'_>,
) {
    let info = &*info;
    let (from, to) = (info.src_buffer, info.dst_buffer);
    let device = note(commands, |recorder| {
        for copy in array(info.p_regions, info.region_count) {
            recorder.buffer_copy((from, copy.src_offset), (to, copy.dst_offset), copy.size);
        }
    });
    device.next.cmd_copy_buffer2(commands, info);
}

pub(super) unsafe extern "system" fn fill_buffer(
    commands: CommandBuffer,
    buffer: vk::Buffer,
    offset: u64,
    size: u64,
    word: u32,
) {
    let device = note(commands, |recorder| {
        recorder.buffer(buffer, Access::Overwrite, offset, size)
    });
    device
        .next
        .cmd_fill_buffer(commands, buffer, offset, size, word);
}

pub(super) unsafe extern "system" fn update_buffer(
    commands: CommandBuffer,
    buffer: vk::Buffer,
    offset: u64,
    size: u64,
    data: *const c_void,
) {
    let device = note(commands, |recorder| {
        recorder.buffer(buffer, Access::Overwrite, offset, size)
    });
    (device.next.fp_v1_0().cmd_update_buffer)(commands, buffer, offset, size, data);
}

pub(super) unsafe extern "system" fn copy_buffer_to_image(
    commands: CommandBuffer,
    buffer: vk::Buffer,
    image: vk::Image,
    layout: ImageLayout,
    count: u32,
    regions: *const vk::BufferImageCopy,
) {
    let regions = array(regions, count);
    let copies = regions.iter().copied();
    let device = note(commands, |recorder| {
        recorder.texel_copies(buffer, Access::Use, image, copies)
    });
    device
        .next
        .cmd_copy_buffer_to_image(commands, buffer, image, layout, regions);
}

pub(super) unsafe extern "system" fn copy_buffer_to_image2(
    commands: CommandBuffer,
    info: *const vk::CopyBufferToImageInfo2<'_>,
) {
    let info = &*info;
    let copies = array(info.p_regions, info.region_count)
        .iter()
        .map(first_generation);
    let device = note(commands, |recorder| {
        recorder.texel_copies(info.src_buffer, Access::Use, info.dst_image, copies);
    });
    device.next.cmd_copy_buffer_to_image2(commands, info);
}

pub(super) unsafe extern "system" fn copy_image_to_buffer(
    commands: CommandBuffer,
    image: vk::Image,
    layout: ImageLayout,
    buffer: vk::Buffer,
    count: u32,
    regions: *const vk::BufferImageCopy,
) {
    let regions = array(regions, count);
    let device = note(commands, |recorder| {
        recorder.texel_copies(buffer, Access::Overwrite, image, regions.iter().copied());
    });
    device
        .next
        .cmd_copy_image_to_buffer(commands, image, layout, buffer, regions);
}

pub(super) unsafe extern "system" fn copy_image_to_buffer2(
    commands: CommandBuffer,
    info: *const vk::CopyImageToBufferInfo2<'_>,
) {
    let info = &*info;
    let copies = array(info.p_regions, info.region_count)
        .iter()
        .map(first_generation);
    let device = note(commands, |recorder| {
        recorder.texel_copies(info.dst_buffer, Access::Overwrite, info.src_image, copies);
    });
    device.next.cmd_copy_image_to_buffer2(commands, info);
}

fn first_generation(copy: &vk::BufferImageCopy2<'_>) -> vk::BufferImageCopy {
    vk::BufferImageCopy {
        buffer_offset: copy.buffer_offset,
        buffer_row_length: copy.buffer_row_length,
        buffer_image_height: copy.buffer_image_height,
        image_subresource: copy.image_subresource,
        image_offset: copy.image_offset,
        image_extent: copy.image_extent,
    }
}

/// Notes the regions of any command between two images, and returns the device.
macro_rules! note_images {
    ($commands:expr, $from:expr, $to:expr, $regions:expr) => {
        note($commands, |recorder| {
            for region in $regions {
                recorder.image_use($from, region.src_subresource);
                recorder.image_use($to, region.dst_subresource);
            }
        })
    };
}

pub(super) unsafe extern "system" fn copy_image(
    commands: CommandBuffer,
    from: vk::Image,
    from_layout: ImageLayout,
    to: vk::Image,
    to_layout: ImageLayout,
    count: u32,
    regions: *const vk::ImageCopy,
) {
    let regions = array(regions, count);
    let device = note_images!(commands, from, to, regions);
    device
        .next
        .cmd_copy_image(commands, from, from_layout, to, to_layout, regions);
}

pub(super) unsafe extern "system" fn copy_image2(
    commands: CommandBuffer,
    info: *const vk::CopyImageInfo2<'_>,
) {
    let info = &*info;
    let regions = array(info.p_regions, info.region_count);
    let device = note_images!(commands, info.src_image, info.dst_image, regions);
    device.next.cmd_copy_image2(commands, info);
}

pub(super) unsafe extern "system" fn blit_image(
    commands: CommandBuffer,
    from: vk::Image,
    from_layout: ImageLayout,
    to: vk::Image,
    to_layout: ImageLayout,
    count: u32,
    regions: *const vk::ImageBlit,
    filter: vk::Filter,
) {
    let regions = array(regions, count);
    let device = note_images!(commands, from, to, regions);
    device
        .next
        .cmd_blit_image(commands, from, from_layout, to, to_layout, regions, filter);
}

pub(super) unsafe extern "system" fn blit_image2(
    commands: CommandBuffer,
    info: *const vk::BlitImageInfo2<'_>,
) {
    let info = &*info;
    let regions = array(info.p_regions, info.region_count);
    let device = note_images!(commands, info.src_image, info.dst_image, regions);
    device.next.cmd_blit_image2(commands, info);
}
