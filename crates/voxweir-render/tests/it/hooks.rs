//! Tints and overlays.

use std::panic::{AssertUnwindSafe, catch_unwind};

use voxweir_render::ash::vk;
use voxweir_render::{Camera, DrawHooks, OverlayPass, RenderError, View, level_colour};
use voxweir_voxel::ChunkKey;

use crate::rig::{Rig, SIZE, flat_view, pixel_at, positions};
use crate::scenery::{RED, key, wall};

/// Paints the 10 by 6 pixels at the top left green.
fn badge(pass: &OverlayPass<'_>) {
    let mut green = vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    green.clear_value.color.float32 = [0.0, 1.0, 0.0, 1.0];
    let extent = vk::Extent2D::default().width(10).height(6);
    let corner = vk::ClearRect::default().rect(extent.into()).layer_count(1);
    assert_eq!((pass.size(), pass.is_srgb()), (SIZE, false));
    // SAFETY: the pass has begun, and the rectangle is within it.
    unsafe { (pass.device()).cmd_clear_attachments(pass.command_buffer(), &[green], &[corner]) };
}

#[test]
fn an_overlay_changes_only_what_it_draws() {
    let mut rig = Rig::new(|options| options.antialiasing = Some(true));
    rig.set(key(0, 0, 0), wall(RED, 1));
    let camera = Camera::new([16.0, 16.0, 50.0], 10.0, 0.0);
    for view in [View::new(camera), flat_view(camera)] {
        let plain = rig.picture(&view);
        rig.draw_with(&view, DrawHooks::new().with_overlay(badge))
            .unwrap();
        let overlaid = rig.read_picture().unwrap();
        for at @ [x, y] in positions(SIZE) {
            let expected = if x < 10 && y < 6 {
                [0, 255, 0, 255]
            } else {
                pixel_at(&plain, at)
            };
            assert_eq!(pixel_at(&overlaid, at), expected);
        }
        assert_eq!(rig.picture(&view), plain);
    }
}

#[test]
fn a_tint_colours_the_chunks_that_it_names_for_one_frame() {
    let mut rig = Rig::new(|_| {});
    let (fine, coarse) = (key(0, 0, 0), ChunkKey::new(1, [-1, 0, 0]));
    rig.set(fine, wall(RED, 1));
    rig.set(coarse, wall(RED, 1));
    let view = flat_view(Camera::new([0.0, 16.0, 40.0], 0.0, 0.0));
    let plain = rig.picture(&view);
    let mut sides = |hooks| {
        rig.draw_with(&view, hooks).unwrap();
        let picture = rig.read_picture().unwrap();
        [30, 66].map(|x| pixel_at(&picture, [x, 32]))
    };
    let [left, right] =
        sides(DrawHooks::new().with_tint(|key| (key == fine).then_some([0, 0, 255])));
    assert_eq!(left, pixel_at(&plain, [30, 32]));
    assert!(right[2] > right[0] && right[0] > 0 && right[1] == 0);

    let [left, right] = sides(DrawHooks::new().with_level_tint());
    assert_eq!(
        left,
        sides(DrawHooks::new().with_tint(|_| Some(level_colour(1))))[0]
    );
    assert_ne!(left, right);
    assert_eq!(rig.picture(&view), plain);
}

#[test]
fn the_handles_keep_the_device_alive() {
    let rig = Rig::new(|_| {});
    let vulkan = rig.vulkan();
    let info = vk::CommandPoolCreateInfo::default().queue_family_index(vulkan.graphics_family());
    // SAFETY: the family is the device's.
    let pool = unsafe { vulkan.device().create_command_pool(&info, None) }.unwrap();
    rig.shutdown_and_then(move || {
        vulkan.wait_for_graphics().unwrap();
        // SAFETY: nothing uses the pool.
        unsafe { vulkan.device().destroy_command_pool(pool, None) };
    });
}

#[test]
fn a_hook_that_panics_ends_the_renderer_cleanly() {
    let mut rig = Rig::new(|_| {});
    let view = flat_view(Camera::new([0.0; 3], 0.0, 0.0));
    let hooks = DrawHooks::new().with_overlay(|_| panic!("a bug in the overlay"));
    assert!(catch_unwind(AssertUnwindSafe(|| rig.draw_with(&view, hooks))).is_err());
    assert_eq!(rig.draw(&view), Err(RenderError::Interrupted));
    rig.shutdown().unwrap();
}
