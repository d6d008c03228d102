//! Ownership of image subresources.

use ash::vk::{self, AccessFlags, ImageLayout, PipelineStageFlags};
use voxweir_vulkan_fixture::{Image, LayerCounts, LayerSettings};

use super::rig::{Rig, SIZE, faults, with_rig};

const COLOUR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;
const WRITABLE: ImageLayout = ImageLayout::TRANSFER_DST_OPTIMAL;
const READABLE: ImageLayout = ImageLayout::TRANSFER_SRC_OPTIMAL;

/// One half of the hand-over of level 1.
#[derive(Clone, Copy, PartialEq)]
struct Half {
    layer_count: u32,
    old_layout: ImageLayout,
}

const CORRECT: Half = Half {
    layer_count: 2,
    old_layout: WRITABLE,
};

fn barrier(
    rig: &Rig<'_>,
    commands: vk::CommandBuffer,
    image: &Image<'_>,
    (level, layer_count): (u32, u32),
    finish: impl FnOnce(vk::ImageMemoryBarrier<'static>) -> vk::ImageMemoryBarrier<'static>,
) {
    let range = vk::ImageSubresourceRange::default()
        .aspect_mask(COLOUR)
        .level_count(1);
    let barrier = vk::ImageMemoryBarrier::default()
        .src_access_mask(AccessFlags::TRANSFER_WRITE)
        .dst_access_mask(AccessFlags::TRANSFER_READ | AccessFlags::TRANSFER_WRITE)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image.handle)
        .subresource_range(range.base_mip_level(level).layer_count(layer_count));
    let (stage, flags) = (PipelineStageFlags::TRANSFER, vk::DependencyFlags::empty());
    let barriers = [finish(barrier)];
    // SAFETY: `commands` is recording.
    unsafe {
        rig.gpu
            .device
            .cmd_pipeline_barrier(commands, stage, stage, flags, &[], &[], &barriers)
    };
}

/// Uploads both layers of level 1 on the transfer queue, and reads them back on graphics, which
/// keeps level 0 throughout. Validation must be silent if both halves are correct.
fn upload_and_read(release: Option<Half>, acquire: Option<Half>) -> LayerCounts {
    with_rig(LayerSettings::default(), |rig| {
        let device = &rig.gpu.device;
        let image = rig.gpu.image(
            &vk::ImageCreateInfo::default()
                .image_type(vk::ImageType::TYPE_2D)
                .format(vk::Format::R8G8B8A8_UNORM)
                .extent(vk::Extent3D {
                    width: 16,
                    height: 8,
                    depth: 1,
                })
                .mip_levels(2)
                .array_layers(2)
                .samples(vk::SampleCountFlags::TYPE_1)
                .usage(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST),
        );
        let (staging, mut picture) = (rig.buffer_of(9), rig.buffer_of(0));
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(COLOUR)
            .layer_count(2);
        let copy = [vk::BufferImageCopy::default()
            .image_subresource(layers.mip_level(1))
            .image_extent(vk::Extent3D {
                width: 8,
                height: 4,
                depth: 1,
            })];
        let hand_over = |commands, half: Option<Half>| {
            let Some(Half {
                layer_count,
                old_layout,
            }) = half
            else {
                return;
            };
            barrier(rig, commands, &image, (1, layer_count), |barrier| {
                (barrier.old_layout(old_layout).new_layout(READABLE))
                    .src_queue_family_index(rig.transfer.family)
                    .dst_queue_family_index(rig.graphics.family)
            });
        };

        let claimed = rig.submit(rig.graphics, None, |commands| {
            barrier(rig, commands, &image, (0, 2), |barrier| {
                barrier.new_layout(WRITABLE)
            });
        });
        let uploaded = rig.submit(rig.transfer, Some(claimed.unwrap()), |commands| {
            barrier(rig, commands, &image, (1, 2), |barrier| {
                barrier.new_layout(WRITABLE)
            });
            // SAFETY: `commands` is recording, and the level is as large as the buffer.
            unsafe {
                device.cmd_copy_buffer_to_image(
                    commands,
                    staging.handle,
                    image.handle,
                    WRITABLE,
                    &copy,
                )
            };
            hand_over(commands, release);
        });
        let read = rig.submit(rig.graphics, Some(uploaded.unwrap()), |commands| {
            hand_over(commands, acquire);
            barrier(rig, commands, &image, (0, 2), |barrier| {
                barrier.old_layout(WRITABLE).new_layout(READABLE)
            });
            // SAFETY: as above.
            unsafe {
                device.cmd_copy_image_to_buffer(
                    commands,
                    image.handle,
                    READABLE,
                    picture.handle,
                    &copy,
                )
            };
        });
        rig.wait(read.unwrap(), u64::MAX).unwrap();
        rig.wait_idle().unwrap();
        // The bytes are right every time, which is why only the counts can tell.
        assert_eq!(picture.bytes_mut(), [9; SIZE as usize]);
        if [release, acquire] != [Some(CORRECT); 2] {
            rig.gpu.take_validation_messages();
        }
    })
}

#[test]
fn each_level_has_its_own_owner_and_a_matched_hand_over_is_clean() {
    let counts = upload_and_read(Some(CORRECT), Some(CORRECT));
    counts.assert_clean();
    let names = ["releases", "transfer_bytes", "graphics_bytes"];
    assert_eq!(names.map(|name| counts.get(name)), [1, SIZE, SIZE]);
}

#[test]
fn a_read_with_no_hand_over_is_unowned() {
    assert_eq!(faults(&upload_and_read(None, None)), [0, 0, 1]);
}

#[test]
fn a_release_without_an_acquire_is_counted() {
    assert_eq!(faults(&upload_and_read(Some(CORRECT), None)), [1, 0, 1]);
}

#[test]
fn an_acquire_without_a_release_is_counted() {
    assert_eq!(faults(&upload_and_read(None, Some(CORRECT))), [0, 1, 1]);
}

#[test]
fn an_acquire_of_fewer_layers_does_not_match() {
    let acquire = Half {
        layer_count: 1,
        ..CORRECT
    };
    assert_eq!(
        faults(&upload_and_read(Some(CORRECT), Some(acquire))),
        [1, 1, 1]
    );
}

#[test]
fn an_acquire_with_other_layouts_does_not_match() {
    let acquire = Half {
        old_layout: READABLE,
        ..CORRECT
    };
    assert_eq!(
        faults(&upload_and_read(Some(CORRECT), Some(acquire))),
        [1, 1, 1]
    );
}

#[test]
fn all_remaining_layers_match_their_count() {
    let acquire = Half {
        layer_count: vk::REMAINING_ARRAY_LAYERS,
        ..CORRECT
    };
    upload_and_read(Some(CORRECT), Some(acquire)).assert_clean();
}
