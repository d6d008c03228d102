//! A steady frame leaves the heap alone. The driver's own allocations do not pass through Rust's.

use std::collections::VecDeque;

use voxweir_transfer::{Lane, TransferOptions};

use crate::megabuffer::Meshes;
use crate::rig::{Rig, Way, at, on_device};
use crate::texture::{Shape, Texture};

#[test]
fn a_steady_frame_allocates_nothing() {
    on_device(|gpu| {
        let buffer = gpu.buffer(1 << 16);
        let mut texture = Texture::new(gpu, Shape::rgba(16, 16));
        let image_uploads = [
            texture.replace(0, 0..1),
            texture.update(0, 0..1, [1, 1, 0], [4, 4, 1]),
        ];
        let mut meshes = Meshes::new(Rig::new(gpu, &TransferOptions::default()), 1 << 20, 1 << 20);
        let mut live = VecDeque::new();
        let mut frames = |count| {
            for _ in 0..count {
                for index in 0..8 {
                    live.push_back(meshes.upload(&[1; 700]).unwrap().0);
                    let rig = &mut meshes.rig;
                    rig.upload(Way::Copy, at(&buffer, index * 90), &[2; 100], Lane::Urgent);
                    rig.upload(
                        Way::InPlace,
                        at(&buffer, index * 900),
                        &[3; 100],
                        Lane::Normal,
                    );
                }
                for (to, bytes) in &image_uploads {
                    meshes.rig.upload(Way::Copy, *to, bytes, Lane::Normal);
                }
                let old = live.len().saturating_sub(8);
                live.drain(..old).for_each(|range| meshes.free(range));
                // Waiting keeps the frames alike, however the device is scheduled.
                meshes.rig.flush();
            }
        };
        assert!(allocation_counter::measure(|| frames(20)).count_total > 0);
        assert_eq!(allocation_counter::measure(|| frames(40)).count_total, 0);
    });
}
