//! Uploads to images, one behaviour at a time.

use voxweir_transfer::Lane;

use crate::rig::{Gate, Rig, Way, on_device, on_strict_device, small};
use crate::texture::{Shape, Texture};

#[test]
fn mips_and_layers_go_through_the_transfer_queue() {
    let counts = on_device(|gpu| {
        let shape = Shape {
            levels: 7,
            layers: 3,
            ..Shape::rgba(100, 60)
        };
        let mut texture = Texture::new(gpu, shape);
        let mut rig = Rig::new(gpu, &small());
        let mut tickets = Vec::new();
        for (level, layers) in (0..7).flat_map(|level| [(level, 1..3), (level, 0..1)]) {
            let (to, bytes) = texture.replace(level, layers);
            tickets.push(rig.upload(Way::Copy, to, &bytes, Lane::Normal));
        }
        tickets.into_iter().for_each(|ticket| rig.wait_for(ticket));
        texture.check(gpu);
    });
    if let Some(counts) = counts {
        let texels: u64 = (0..7).map(|it| (100 >> it) * (60_u64 >> it).max(1)).sum();
        assert_eq!(counts.get("transfer_bytes"), texels * 3 * 4);
        assert_eq!(counts.get("releases"), 14);
    }
}

#[test]
fn an_image_in_use_is_updated_on_the_graphics_queue_and_keeps_the_rest() {
    let counts = on_device(|gpu| {
        let mut texture = Texture::new(gpu, Shape::rgba(128, 128));
        let mut rig = Rig::new(gpu, &small());
        let (to, bytes) = texture.replace(0, 0..1);
        rig.upload(Way::Copy, to, &bytes, Lane::Normal);
        // One that is made before the image is ready, one that fits, and one that is split.
        for size in [[5, 7, 1], [9, 2, 1], [101, 99, 1]] {
            let (to, bytes) = texture.update(0, 0..1, [3, 11, 0], size);
            let ticket = rig.upload(Way::Copy, to, &bytes, Lane::Urgent);
            rig.wait_for(ticket);
            texture.check(gpu);
        }
    });
    if let Some(counts) = counts {
        assert_eq!(
            (counts.get("transfer_bytes"), counts.get("releases")),
            (128 * 128 * 4, 1)
        );
    }
}

#[test]
fn compressed_blocks_may_hang_over_the_edge() {
    on_strict_device(|gpu| {
        let shape = Shape {
            format: ash::vk::Format::BC7_UNORM_BLOCK,
            block_bytes: 16,
            block_side: 4,
            ..Shape::rgba(150, 61)
        };
        let mut texture = Texture::new(gpu, shape);
        let mut rig = Rig::new(gpu, &small());
        let corner = |texture: &mut Texture| texture.update(0, 0..1, [144, 56, 0], [6, 5, 1]);
        for (to, bytes) in [texture.replace(0, 0..1), corner(&mut texture)] {
            rig.upload(Way::Copy, to, &bytes, Lane::Normal);
        }
        rig.flush();
        texture.check(gpu);
    });
}

#[test]
fn an_image_whose_upload_was_abandoned_can_be_replaced() {
    on_device(|gpu| {
        let mut texture = Texture::new(gpu, Shape::rgba(128, 128));
        let mut rig = Rig::new(gpu, &small());
        let (to, bytes) = texture.replace(0, 0..1);
        let abandoned = rig.upload(Way::Stream, to, &bytes, Lane::Normal);
        rig.frame();
        rig.transfer.abandon(abandoned);
        let (to, bytes) = texture.replace(0, 0..1);
        let ticket = rig.upload(Way::Stream, to, &bytes, Lane::Normal);
        rig.wait_for(ticket);
        texture.check(gpu);
    });
}

mod layered {
    use voxweir_vulkan_fixture::{LayerSettings, layered};

    use super::*;
    use crate::rig::device;

    #[test]
    fn a_mip_that_the_granularity_will_not_split_goes_through_the_graphics_queue() {
        let settings = [0, 64, 16].map(|side| LayerSettings {
            granularity: Some(side),
            ..LayerSettings::default()
        });
        let counts = layered(&settings, |_| {
            let gpu = &device();
            // Level 0 is larger than the ring, and so is a granule of 64. Level 1 fits whole.
            let shape = Shape {
                levels: 2,
                ..Shape::rgba(100, 100)
            };
            let mut texture = Texture::new(gpu, shape);
            let mut rig = Rig::new(gpu, &small());
            for level in 0..2 {
                let (to, bytes) = texture.replace(level, 0..1);
                rig.upload(Way::Copy, to, &bytes, Lane::Normal);
            }
            rig.flush();
            texture.check(gpu);
        });
        counts.iter().for_each(|counts| counts.assert_clean());
        let by_transfer_queue: Vec<_> = counts.iter().map(|it| it.get("transfer_bytes")).collect();
        assert_eq!(by_transfer_queue, [10_000, 10_000, 50_000]);
    }

    #[test]
    fn staging_space_is_kept_until_the_graphics_queue_has_read_it() {
        let counts = layered(&[LayerSettings::default()], |_| {
            let gpu = &device();
            let mut texture = Texture::new(gpu, Shape::rgba(32, 32));
            let mut rig = Rig::new(gpu, &small());
            let (to, bytes) = texture.replace(0, 0..1);
            rig.upload(Way::Copy, to, &bytes, Lane::Normal);
            rig.flush();

            let gate = Gate::close(gpu, gpu.graphics);
            let (to, bytes) = texture.update(0, 0..1, [0; 3], [32, 32, 1]);
            let ticket = rig.upload(Way::Copy, to, &bytes, Lane::Normal);
            rig.wait_for(ticket);
            assert_eq!(rig.transfer.stats().staging_used_bytes, 4096);
            drop(gate);
            rig.frame();
            assert_eq!(rig.transfer.stats().staging_used_bytes, 0);
            texture.check(gpu);
        });
        counts[0].assert_clean();
    }
}
