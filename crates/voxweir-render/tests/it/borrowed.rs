//! The pass in an application's own frame.

use glam::{DMat3, DMat4, DVec3, DVec4, Mat4};
use voxweir_mesh::{MeshChange, SwapGroup};
use voxweir_render::ash::vk::{Format, SampleCountFlags};
use voxweir_render::{Backdrop, Camera, PassOptions, PassTarget, Projection, RenderError, View};
use voxweir_voxel::ChunkKey;

use crate::engine::{COLOUR, DEPTH, Engine};
use crate::land::Land;
use crate::rig::{BACKGROUND, Rig, SIZE, flat_view, positions};
use crate::scenery::{self, Yard, block_shown_by, rubble};

#[test]
fn each_of_several_views_in_a_frame_is_the_renderer_s_own_picture() {
    let land = Land::new(1);
    let mut rig =
        Rig::with_blocks(&land.blocks, |options| options.antialiasing = Some(true)).unwrap();
    let mut engine = Engine::new(&land.blocks, PassOptions::default());
    rig.enqueue(SwapGroup::new(land.all_meshes()));
    engine.pass.enqueue(SwapGroup::new(land.all_meshes()));
    engine.settle();

    let mut views = [[40.0, -30.0], [200.0, -50.0]]
        .map(|[yaw, pitch]| View::new(Camera::new([0.0, 110.0, 0.0], yaw, pitch)));
    views[1].hour = 16.5;
    let target = PassTarget::new(COLOUR, DEPTH, SIZE).with_samples(SampleCountFlags::TYPE_4);
    let targets = [target, target.with_offset([SIZE[0] as u16, 0])];
    let both = [0, 1].map(|index| (views[index], targets[index]));
    let frame = engine.frame(&both);
    // This frame keeps each view's shadow maps, and is given a mesh under another root after it has begun.
    engine.begin_frame();
    let late = ChunkKey::new(0, [-1 << 20; 3]);
    let mesh = scenery::mesh_of([scenery::sheet(voxweir_voxel::Face::PosY, scenery::RED)]);
    engine
        .pass
        .enqueue(MeshChange::Set { key: late, mesh }.into());
    assert!(engine.draw(&both).bytes == frame.bytes);
    for (index, view) in views.iter().enumerate() {
        let expected = rig.picture(view);
        // The rasteriser rounds a little differently beside an offset.
        let is_far =
            |(a, b): &(&[u8; 4], [u8; 4])| (0..4).any(|c| a[c].abs_diff(b[c]) > 2 * index as u8);
        let wrong = expected
            .pixels()
            .iter()
            .zip(frame.pixels(&targets[index]))
            .filter(is_far);
        assert!(wrong.count() <= 30 * index);
        assert_eq!(
            frame.reports[index].visible_quads,
            rig.count(view).unwrap().visible_quads
        );
        assert!(frame.reports[index].visible_quads > 1000);
    }
    engine.shutdown();
}

/// A matrix as an engine would make it: rolled, with a far plane and depth that is not reversed.
fn engine_matrix(camera: &Camera, is_perspective: bool, mirror: f64) -> Projection {
    let [right, up, forward] = [camera.right(), camera.up(), camera.forward()].map(DVec3::from);
    let rotation = DMat3::from_rotation_z(0.4) * DMat3::from_cols(right, up, forward).transpose();
    let (x, y, near, far) = (DVec4::X * mirror, DVec4::Y * -1.5, 0.5, 300.0);
    let z = DVec4::Z / (far - near);
    let projection = match is_perspective {
        true => DMat4::from_cols(x, y, z * far + DVec4::W, z * -near * far),
        false => DMat4::from_cols(x / 40.0, y / 40.0, z, z * -near + DVec4::W),
    };
    let clip_from_eye = (projection * DMat4::from_mat3(rotation))
        .as_mat4()
        .to_cols_array_2d();
    Projection::Matrix {
        clip_from_eye,
        is_depth_reversed: false,
    }
}

#[test]
fn colour_and_depth_equal_a_ray_cast_through_any_projection() {
    let corner = [1 << 29, -64, -(1 << 29)];
    let yard = Yard::new(corner, |offset| rubble(ChunkKey::new(0, offset)));
    let mut engine = Engine::new(&scenery::blocks(), PassOptions::default());
    engine.pass.enqueue(yard.meshes());
    engine.settle();
    for (yaw, pitch) in [(33.0, -24.0), (-90.0, 0.0)] {
        let mut camera = Camera::new([0.0; 3], yaw, pitch);
        let eye = DVec3::from(corner.map(f64::from)) + 32.3 - DVec3::from(camera.forward()) * 70.0;
        camera.position = eye.into();
        let own = [(true, 1.0), (true, -1.0), (false, 1.0), (false, -1.0)]
            .map(|(kind, mirror)| engine_matrix(&camera, kind, mirror));
        for projection in own.into_iter().chain([Projection::Orthographic {
            height: 55.0,
            depth: 200.0,
        }]) {
            let mut view = flat_view(camera);
            view.projection = projection;
            let [colours, depths] = [
                PassTarget::new(COLOUR, DEPTH, SIZE),
                PassTarget::depth_only(DEPTH, SIZE),
            ]
            .map(|target| engine.frame(&[(view, target)]).pixels(&target));
            let scenery = view.scenery(SIZE).unwrap();
            let eye_from_clip = Mat4::from_cols_array_2d(&scenery.clip_from_eye)
                .as_dmat4()
                .inverse();
            let (mut wrong, mut hits) = (0, 0);
            for (at, (colour, depth)) in positions(SIZE).zip(colours.into_iter().zip(depths)) {
                let (near, depth) = (
                    f64::from(scenery.is_depth_reversed),
                    f64::from(f32::from_ne_bytes(depth)),
                );
                // A pixel may show what a ray meets close to its centre, since the rasteriser rounds.
                let is_right = |step: u32| {
                    let nudge =
                        [step % 5, step / 5].map(|it| [0.0, -0.01, 0.01, -0.03, 0.03][it as usize]);
                    let [x, y] = [0, 1].map(|axis| {
                        (f64::from(at[axis]) + 0.5 + nudge[axis]) / f64::from(SIZE[axis]) * 2.0
                            - 1.0
                    });
                    let point = |depth| eye + eye_from_clip.project_point3(DVec3::new(x, y, depth));
                    match yard.cast(point(near), (point(1.0 - near) - point(near)).normalize()) {
                        Some(hit) => {
                            block_shown_by(colour) == hit.block
                                && (point(depth).distance(point(near)) - hit.distance).abs() < 0.1
                        }
                        None => colour == BACKGROUND && depth == 1.0 - near,
                    }
                };
                hits += usize::from(colour != BACKGROUND);
                wrong += usize::from(!(0..25).any(is_right));
            }
            assert!(hits > 700 && wrong <= 2, "{wrong} of {hits}: {view:?}");
        }
    }
    engine.shutdown();
}

#[test]
fn a_floating_point_target_with_a_stencil_gets_linear_colours() {
    let yard = Yard::new([0; 3], |offset| rubble(ChunkKey::new(0, offset)));
    let mut engine = Engine::new(&scenery::blocks(), PassOptions::default());
    engine.pass.enqueue(yard.meshes());
    engine.settle();
    let mut view = View::new(Camera::new([32.0, 32.0, 110.0], 0.0, 0.0));
    view.backdrop = Backdrop::Sky {
        fog_distance: Some(400.0),
    };
    let plain = engine
        .frame(&[(view, PassTarget::new(COLOUR, DEPTH, SIZE))])
        .bytes;
    let mut target = PassTarget::new(
        Format::R32G32B32A32_SFLOAT,
        Format::D32_SFLOAT_S8_UINT,
        SIZE,
    );
    target.stencil_format = Some(target.depth_format);
    let linear = engine.frame(&[(view, target)]).bytes;
    for (encoded, linear) in plain.into_iter().zip(
        linear
            .as_chunks()
            .0
            .iter()
            .map(|&it| f32::from_ne_bytes(it)),
    ) {
        let expected = (1.055 * linear.powf(1.0 / 2.4) - 0.055).clamp(0.0, 1.0) * 255.0;
        assert!(
            (expected - f32::from(encoded)).abs() < 4.0,
            "{linear} for {encoded}"
        );
    }
    engine.shutdown();
}

#[test]
fn a_projection_that_makes_no_sense_is_refused_with_the_reason() {
    let camera = Camera::new([0.0; 3], 0.0, 0.0);
    let reason = |projection| {
        let mut view = View::new(camera);
        view.projection = projection;
        match view.scenery(SIZE) {
            Err(RenderError::InvalidView(reason)) => reason,
            other => panic!("{other:?}"),
        }
    };
    let good = Mat4::from_cols_array_2d(&View::new(camera).scenery(SIZE).unwrap().clip_from_eye);
    let matrix = |matrix: Mat4, is_depth_reversed| Projection::Matrix {
        clip_from_eye: matrix.to_cols_array_2d(),
        is_depth_reversed,
    };
    assert!(reason(matrix(Mat4::ZERO, true)).contains("inverse"));
    assert!(reason(matrix(good * f32::NAN, true)).contains("finite"));
    assert!(
        reason(matrix(
            good * Mat4::from_translation([3.0, 0.0, 0.0].into()),
            true
        ))
        .contains("origin")
    );
    assert!(reason(matrix(good, false)).contains("reversed"));
    assert!(
        reason(Projection::Orthographic {
            height: 0.0,
            depth: 9.0
        })
        .contains("height")
    );
}
