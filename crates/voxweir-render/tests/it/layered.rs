//! With a dedicated transfer queue, delays and failures, which the split-queue layer provides.

use voxweir_mesh::{MeshChange, SwapGroup};
use voxweir_render::ash::vk::SampleCountFlags;
use voxweir_render::{Camera, PassOptions, PassTarget, RenderError, UploadChoice, UploadMode};
use voxweir_voxel::BlockId;
use voxweir_vulkan_fixture::{LayerCounts, LayerSettings, layered};

use crate::engine::{COLOUR, DEPTH, Engine};
use crate::land::Land;
use crate::rig::{BACKGROUND, MIB, Rig, SIZE, flat_view};
use crate::scenery::{RED, block_shown_by, key, scramble, wall};
use crate::streaming::{landscape_picture, swap_more_than_fits_beside_itself};

/// It sees one chunk in the picture's left half, and one in its right.
const CAMERA: Camera = Camera::new([0.0, 16.0, 20.0], 0.0, 0.0);

fn delays(transfer_delay_ms: u64, graphics_delay_ms: u64) -> LayerSettings {
    LayerSettings {
        transfer_delay_ms,
        graphics_delay_ms,
        ..LayerSettings::default()
    }
}

#[test]
fn dedicated_shared_and_a_tiny_ring_give_one_picture() {
    let counts = layered(&[delays(5, 0), delays(0, 3)], |_| {
        let expected = landscape_picture(0, |options| options.upload = UploadChoice::Shared);
        for (shuffle, staging_bytes) in [(1, 64 * MIB), (2, MIB)] {
            let picture = landscape_picture(shuffle, |options| {
                (options.upload, options.staging_bytes) = (UploadChoice::Dedicated, staging_bytes);
            });
            assert_eq!(picture, expected);
        }
    });
    counts.iter().for_each(LayerCounts::assert_clean);
    assert!(counts.iter().all(|counts| counts.get("releases") > 0));
}

#[test]
fn a_group_shows_whole_and_in_order_however_late_its_uploads_are() {
    let counts = layered(&[delays(15, 0), delays(0, 4)], |_| {
        // The large mesh takes several frames to stage, and the cap makes ranges be used again.
        let mut rig = Rig::new(|options| {
            (
                options.max_upload_bytes_per_frame,
                options.max_megabuffer_bytes,
            ) = (100_000, MIB)
        });
        assert_eq!(rig.upload_mode(), UploadMode::Dedicated);
        let view = flat_view(CAMERA);
        let mut shown = vec![0];
        let mut check = |rig: &mut Rig| {
            let picture = rig.glimpse(&view);
            let colour = picture.pixels()[0];
            assert!(
                picture.pixels().iter().all(|&pixel| pixel == colour),
                "half a group shows"
            );
            shown.push(if colour == BACKGROUND {
                0
            } else {
                block_shown_by(colour).get()
            });
            rig.stats().pending_groups == 0
        };
        for number in 1..7 {
            let set = |x, quads| MeshChange::Set {
                key: key(x, 0, 0),
                mesh: wall(BlockId::new(number), quads),
            };
            rig.enqueue(SwapGroup::new([set(-1, 1), set(0, 30_000)]).with_urgency(number % 2 == 0));
            for _ in 0..4 {
                check(&mut rig);
            }
        }
        rig.run_until(&mut check);
        assert!(
            shown.is_sorted() && shown[1] == 0 && shown.last() == Some(&6),
            "{shown:?}"
        );
    });
    counts.iter().for_each(LayerCounts::assert_clean);
}

#[test]
fn a_swap_that_does_not_fit_beside_itself_shows_whole_however_late_its_uploads_are() {
    let counts = layered(&[delays(30, 0), delays(0, 4)], |_| {
        swap_more_than_fits_beside_itself();
    });
    counts.iter().for_each(LayerCounts::assert_clean);
}

#[test]
fn frames_are_drawn_while_a_copy_is_outstanding_and_shutdown_still_acquires_it() {
    let counts = layered(&[delays(2000, 0)], |_| {
        let mut rig = Rig::new(|_| {});
        let view = flat_view(CAMERA);
        rig.glimpse(&view);
        rig.set(key(0, 0, 0), wall(RED, 1));
        for _ in 0..5 {
            assert!(
                rig.glimpse(&view)
                    .pixels()
                    .iter()
                    .all(|&pixel| pixel == BACKGROUND)
            );
        }
        assert_eq!(rig.stats().pending_meshes, 1);
        rig.shutdown().unwrap();
    });
    counts[0].assert_clean();
    assert_eq!(counts[0].get("releases"), 1);
}

#[test]
fn a_lost_device_and_a_lack_of_memory_are_errors() {
    let none = LayerSettings::default();
    let losses = (1..=5).map(|lost_at_submit| LayerSettings {
        lost_at_submit,
        ..none
    });
    let submits = (1..=3).map(|oom_at_submit| LayerSettings {
        oom_at_submit,
        ..none
    });
    let allocations = (1..=6).map(|oom_at_alloc| LayerSettings {
        oom_at_alloc,
        ..none
    });
    let counts = layered(
        &losses.chain(submits).chain(allocations).collect::<Vec<_>>(),
        |settings| {
            let expected = if settings.lost_at_submit > 0 {
                RenderError::DeviceLost
            } else {
                RenderError::OutOfMemory
            };
            let mut rig = match Rig::try_new(|_| {}) {
                Ok(rig) => rig,
                Err(error) => return assert_eq!(error, expected),
            };
            let view = flat_view(CAMERA);
            let failure = (0..20).find_map(|x| {
                rig.set(key(x, 0, 0), wall(RED, 1));
                rig.draw(&view).and_then(|_| rig.read_picture()).err()
            });
            if failure.is_none() && settings.oom_at_alloc > 0 {
                // The allocator tries twice for mapped memory.
                return;
            }
            assert_eq!(failure.as_ref(), Some(&expected));
            assert_eq!(rig.draw(&view), Err(expected));
            if settings.oom_at_alloc == 0 {
                rig.drop_after_failed_submit();
            }
        },
    );
    let stopped = counts[8..]
        .iter()
        .filter(|counts| counts.get("transfer_submits") < 20);
    assert!(
        stopped.count() >= 3,
        "a page and both attachments each failed"
    );
}

#[test]
fn occlusion_culling_changes_no_pixel_in_a_flight_whose_uploads_are_late() {
    let counts = layered(&[delays(25, 0)], |_| {
        let land = Land::new(1);
        let mut options = PassOptions::default();
        (options.max_upload_bytes_per_frame, options.frames_in_flight) = (8000, 3);
        let mut engine = Engine::new(&land.blocks, options);
        // They come in no order and then some go, so that the ground is full of holes.
        let mut changes = land.all_meshes();
        changes.sort_by_key(|change| scramble(change.key().coords()));
        let gone: Vec<_> = changes
            .iter()
            .step_by(9)
            .map(|it| MeshChange::Remove { key: it.key() })
            .collect();
        (changes.into_iter().chain(gone)).for_each(|change| engine.pass.enqueue(change.into()));

        let (mut occluded, mut frames_while_loading) = (0, 0);
        for frame in 0..48 {
            let (x, z) = (3 * frame - 85, 50 - 2 * frame);
            let ground = (-60..126)
                .rfind(|&y| !land.is_air([x, y, z].into()))
                .unwrap();
            let eye = [x, ground + 2 + frame % 4 * 3, z].map(|c| f64::from(c) + 0.4);
            let mut views = [flat_view(Camera::new(eye, f64::from(frame * 37), -15.0)); 2];
            (views[1].cull_occluded, views[1].cull_caves) = (false, false);
            views[0].cull_caves = frame % 3 == 0;
            let samples = [SampleCountFlags::TYPE_1, SampleCountFlags::TYPE_4][frame as usize % 2];
            let target = PassTarget::new(COLOUR, DEPTH, SIZE).with_samples(samples);
            // Both are of one frame, and so of the same meshes.
            engine.begin_frame();
            let [culled, all] = views.map(|view| engine.draw(&[(view, target)]));
            assert!(culled.bytes == all.bytes, "frame {frame}");
            occluded += culled.reports[0].occluded_chunks * u64::from(!views[0].cull_caves);
            frames_while_loading += usize::from(engine.pass.stats().pending_groups > 0);
            if frame == 32 {
                engine.settle();
            }
        }
        assert!(
            occluded > 50 && frames_while_loading > 10,
            "{occluded}, {frames_while_loading}"
        );
        engine.shutdown();
    });
    counts.iter().for_each(LayerCounts::assert_clean);
}
