//! Tints, scene hooks and overlays.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::{Mat4, Vec3};
use voxweir_render::ash::vk;
use voxweir_render::{
    Backdrop, Camera, DrawHooks, OverlayPass, RenderError, ScenePass, View, level_colour,
};
use voxweir_voxel::{BlockId, ChunkKey, Face};

use crate::rig::{Rig, SIZE, centre_of, flat_view, pixel_at, positions};
use crate::scenery::{RED, RED_GLASS, key, mesh_of, sheet, wall};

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

#[test]
fn a_scene_hook_shares_the_depth_and_comes_before_the_sky_and_the_glass() {
    let mut rig = Rig::new(|options| options.antialiasing = Some(true));
    rig.set(key(0, 0, -1), mesh_of([sheet(Face::PosZ, RED_GLASS)]));
    let view = View::new(Camera::new([0.0, 16.0, 0.0], 0.0, 0.0));
    let plain = rig.picture(&view);
    // A green wall all across the picture, at this distance. The glass is on the right, 31 blocks away.
    let mut sides = |distance: f64| {
        let hook = |pass: &ScenePass<'_>| {
            let (scenery, [width, height]) = (pass.scenery(), pass.target().size);
            let point = Vec3::from(scenery.relative([0.0, 16.0, -distance]));
            let depth = Mat4::from_cols_array_2d(&scenery.clip_from_eye)
                .project_point3(point)
                .z;
            let mut clears = [vk::ImageAspectFlags::COLOR, vk::ImageAspectFlags::DEPTH]
                .map(|it| vk::ClearAttachment::default().aspect_mask(it));
            clears[0].clear_value.color.float32 = [0.0, 1.0, 0.0, 1.0];
            clears[1].clear_value.depth_stencil =
                vk::ClearDepthStencilValue::default().depth(depth);
            let all = vk::ClearRect::default()
                .rect(vk::Extent2D { width, height }.into())
                .layer_count(1);
            assert_eq!(pass.target().samples, vk::SampleCountFlags::TYPE_4);
            // SAFETY: the pass has begun with both attachments, and the rectangle is within it.
            unsafe {
                (pass.device()).cmd_clear_attachments(pass.command_buffer(), &clears, &[all])
            };
        };
        rig.draw_with(&view, DrawHooks::new().with_scene(hook))
            .unwrap();
        let picture = rig.read_picture().unwrap();
        [30, 66].map(|x| pixel_at(&picture, [x, 32]))
    };
    let green = [0, 255, 0, 255];
    assert_eq!(sides(30.9), [green; 2]);
    let [left, right] = sides(31.1);
    assert!(left == green && right[0] > 50 && (50..200).contains(&right[1]));
    assert_eq!(rig.picture(&view), plain);
}

#[test]
fn the_scenery_gives_the_light_and_the_fog_that_a_block_gets() {
    let mut rig = Rig::new(|_| {});
    let wall = ChunkKey::new(3, [-1, 0, -2]);
    rig.set(wall, mesh_of([sheet(Face::PosX, BlockId::new(3))]));
    for (hour, distance) in [(9.0, 540.0), (7.0, 1500.0), (6.0, 520.0), (20.0, 600.0)] {
        let mut view = View::new(Camera::new([200.0, 128.0, -384.0], -90.0, 0.0));
        (view.hour, view.backdrop) = (
            hour,
            Backdrop::Sky {
                fog_distance: Some(distance),
            },
        );
        let scenery = view.scenery(SIZE).unwrap();
        let light = Vec3::from(scenery.ambient)
            + Vec3::from(scenery.direct) * scenery.light_direction[0].max(0.0);
        let [haze, fog] = scenery.fog_shares(448.0);
        let lit = Vec3::new(200.0, 200.0, 0.0) / 255.0 * light.powf(0.5);
        let expected = lit
            .lerp(scenery.haze_colour.into(), haze)
            .lerp(scenery.fog_colour.into(), fog)
            * 255.0;
        let pixel = centre_of(&rig.picture(&view));
        let error = expected - Vec3::from([0, 1, 2].map(|channel| f32::from(pixel[channel])));
        // The sky's colour at the horizon depends a little on the direction at dusk.
        assert!(
            error.abs().max_element() < if hour == 6.0 { 25.0 } else { 6.0 },
            "{expected} and {pixel:?} at {hour}"
        );
    }
}
