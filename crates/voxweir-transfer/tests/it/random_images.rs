//! Random, overlapping replacements and updates of images, against plain vectors of bytes.

use ash::vk::Format;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use voxweir_transfer::Lane;
use voxweir_vulkan_fixture::{Gpu, LayerSettings};

use crate::rig::{Rig, WAYS, Way, either_queue_delayed, for_random, on_devices, small};
use crate::texture::{Shape, Texture};

/// Odd sides, single bytes, rows longer than the urgent ring, a volume, and compressed blocks.
fn shapes() -> [Shape; 5] {
    [
        (Format::R8G8B8A8_UINT, 4, 1, [70, 45, 1], 3),
        (Format::R8_UINT, 1, 1, [131, 77, 1], 2),
        (Format::R32G32B32A32_UINT, 16, 1, [400, 3, 1], 1),
        (Format::R16_UINT, 2, 1, [33, 20, 17], 1),
        (Format::BC1_RGB_UNORM_BLOCK, 8, 4, [256, 128, 1], 2),
    ]
    .map(|(format, block_bytes, block_side, extent, layers)| Shape {
        format,
        block_bytes,
        block_side,
        extent,
        levels: 3,
        layers,
    })
}

#[derive(Clone, Debug)]
struct Step {
    way: Way,
    lane: Lane,
    level: u32,
    /// Two ends along x, y, z and the layers.
    ends: [[Index; 2]; 4],
    replaces: bool,
    ends_frame: bool,
}

prop_compose! {
    fn step()(
        way in select(&WAYS[..]),
        lane in select(vec![Lane::Normal, Lane::Urgent]),
        level in 0..3_u32,
        ends in any::<[[Index; 2]; 4]>(),
        replaces in any::<bool>(),
        ends_frame in prop::bool::weighted(0.3),
    ) -> Step {
        Step { way, lane, level, ends, replaces, ends_frame }
    }
}

/// A start and a length within `side`, on multiples of `block` or at the edge.
fn interval(ends: [Index; 2], side: u32, block: u32) -> (u32, u32) {
    let [a, b] = ends.map(|end| end.index(side.div_ceil(block) as usize) as u32);
    let start = a.min(b) * block;
    (start, ((a.max(b) + 1) * block).min(side) - start)
}

fn run(gpu: &Gpu, shape: Shape, steps: Vec<Step>) {
    let mut texture = Texture::new(gpu, shape);
    let mut rig = Rig::new(gpu, &small());
    let mut tickets = Vec::new();
    for level in 0..shape.levels {
        let (to, bytes) = texture.replace(level, 0..shape.layers);
        tickets.push(rig.upload(Way::Copy, to, &bytes, Lane::Normal));
    }
    for step in steps {
        let (first, count) = interval(step.ends[3], shape.layers, 1);
        let (to, bytes) = if step.replaces {
            texture.replace(step.level, first..first + count)
        } else {
            let sides = shape.level_extent(step.level);
            let blocks = [shape.block_side, shape.block_side, 1];
            let axes = [0, 1, 2].map(|axis| interval(step.ends[axis], sides[axis], blocks[axis]));
            let (offset, size) = (axes.map(|it| it.0), axes.map(|it| it.1));
            texture.update(step.level, first..first + count, offset, size)
        };
        tickets.push(rig.upload(step.way, to, &bytes, step.lane));
        if step.ends_frame {
            rig.frame();
        }
    }
    tickets.into_iter().for_each(|ticket| rig.wait_for(ticket));
    texture.check(gpu);
}

fn has_coarse_granularity(gpu: &Gpu) -> bool {
    // SAFETY: the physical device is this instance's.
    let families =
        unsafe { (gpu.instance).get_physical_device_queue_family_properties(gpu.physical_device) };
    families
        .iter()
        .any(|it| it.min_image_transfer_granularity.depth != 1)
}

#[test]
fn every_texel_lands_in_order_at_any_granularity_with_either_queue_delayed() {
    let settings: Vec<_> = (either_queue_delayed().into_iter().zip([1, 8, 0]))
        .map(|(delays, side)| LayerSettings {
            granularity: Some(side),
            ..delays
        })
        .collect();
    let counts = on_devices(&settings, |gpu| {
        for mut shape in shapes() {
            // Debian's validation layer takes an image's layers for its depth when it checks the
            // granularity, and then rejects every copy.
            if has_coarse_granularity(gpu) {
                shape.layers = 1;
            }
            for_random(3, prop::collection::vec(step(), 4..16), |it| {
                run(gpu, shape, it)
            });
        }
    });
    assert!(
        counts
            .iter()
            .all(|counts| counts.get("transfer_submits") > 15)
    );
}
