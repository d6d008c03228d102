//! Textured models in the world.

use glam::{DQuat, DVec3};
use voxweir_light::Light;
use voxweir_materials::Texture;
use voxweir_render::{Actor, Camera, Model, ModelVertex, RenderError};
use voxweir_voxel::{BlockId, Face};

use crate::rig::{BACKGROUND, Rig, SIZE, centre_of, flat_view, pixel_at, positions};
use crate::scenery::{GREEN, RED, block_shown_by, key, mesh_of, sheet};

/// A quarter of it has each of three blocks' colours, and the bottom right is a hole.
fn quartered() -> Texture {
    let quarters = [[200, 0, 0, 255], [0, 200, 0, 255], [0, 0, 200, 255], [0; 4]];
    let pixels: Vec<_> = (0..64)
        .map(|at| quarters[at % 8 / 4 + at / 32 * 2])
        .collect();
    Texture::new(8, pixels).unwrap()
}

fn cube(texture: Texture) -> Model {
    Model::new(texture).with_box([-0.5; 3], [0.5; 3], |_| [[0.0; 2], [1.0; 2]])
}

fn red_cube() -> Model {
    cube(Texture::new(1, [[200, 0, 0, 255]]).unwrap())
}

/// What a ray in the model's own space meets on the quartered cube, from inside or outside.
fn sight(from: DVec3, direction: DVec3) -> Option<BlockId> {
    let hits = Face::ALL.into_iter().filter_map(|face| {
        let normal = DVec3::from(face.normal().map(f64::from));
        let distance = (0.5 - from.dot(normal)) / direction.dot(normal);
        let point = from + direction * distance;
        let [right, down] = match face {
            Face::NegX => [point.z, -point.y],
            Face::PosX => [-point.z, -point.y],
            Face::NegY => [point.x, -point.z],
            Face::PosY => [point.x, point.z],
            Face::NegZ => [-point.x, -point.y],
            Face::PosZ => [point.x, -point.y],
        };
        let quarter = u16::from(right > 0.0) + 2 * u16::from(down > 0.0);
        (right.abs().max(down.abs()) <= 0.5 && quarter < 3)
            .then(|| (distance, BlockId::new(1 << quarter)))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, block)| block)
}

#[test]
fn a_turned_and_stretched_model_shows_its_texture_where_rays_meet_it_anywhere() {
    const SIZE: [u32; 2] = [256, 192];
    let mut rig = Rig::new(|options| options.size = SIZE);
    let model = rig.add_model(&cube(quartered())).unwrap();
    for (centre, yaw, pitch) in [(0.0, 30.0, 20.0), (-1e9, 200.0, -50.0)] {
        let mut actor = Actor::new(model, [centre + 0.3; 3]).facing(yaw, pitch);
        actor.scale = [2.0, 1.0, 1.5];
        rig.set_actors([Actor::new(model, [f64::NAN; 3]), actor]);
        let rotation = DQuat::from_array(actor.rotation.map(f64::from));
        let ahead = Camera::new([0.0; 3], yaw, pitch).forward();
        assert!((rotation * -DVec3::Z).distance(ahead.into()) < 1e-6);

        let camera = Camera::new([centre + 0.3, centre + 0.3, centre + 3.0], 0.0, 0.0);
        let picture = rig.picture(&flat_view(camera));
        let within =
            |vector: DVec3| rotation.inverse() * vector / DVec3::from(actor.scale.map(f64::from));
        let eye = within(DVec3::from(camera.position) - DVec3::from(actor.position));
        let expected = |at| sight(eye, within(camera.ray_through(at, SIZE).into()));
        let (mut covered, mut wrong) = (0, 0);
        for [x, y] in positions(SIZE.map(|c| c - 4)) {
            // Texels blend for a pixel around their edges.
            let truth = expected([x + 2, y + 2]);
            if positions([3; 2]).all(|[i, j]| expected([x + 2 * i, y + 2 * j]) == truth) {
                let pixel = pixel_at(&picture, [x + 2, y + 2]);
                covered += usize::from(truth.is_some());
                wrong += usize::from((pixel != BACKGROUND).then(|| block_shown_by(pixel)) != truth);
            }
        }
        assert!(
            covered > 3000 && wrong < covered / 100,
            "{wrong} of {covered}"
        );
    }
}

#[test]
fn an_actor_is_lit_as_a_block_is_hides_behind_one_and_casts_a_shadow() {
    let mut rig = Rig::new(|_| {});
    let model = rig.add_model(&red_cube()).unwrap();
    rig.set(key(0, 0, 0), mesh_of([sheet(Face::PosY, RED)]));
    let mut view = flat_view(Camera::new([16.0, 9.0, 16.0], 0.0, -90.0));
    (view.shadows, view.unlit_brightness) = (true, 0.0);
    let ground = centre_of(&rig.picture(&view));
    let mut centre = |actor| {
        rig.set_actors([actor]);
        centre_of(&rig.picture(&view))
    };
    let mut actor = Actor::new(model, [16.0, 3.0, 16.0]);
    assert_eq!(centre(actor), ground);
    assert_eq!(centre(actor.with_light(Light::DARK)), [0, 0, 0, 255]);
    assert_eq!(
        centre(actor.with_light(Light::new(0, [0, 15, 15]))),
        [0, 0, 0, 255]
    );
    let by_lamps = [5, 14].map(|level| centre(actor.with_light(Light::new(0, [level, 0, 0])))[0]);
    assert!(0 < by_lamps[0] && by_lamps[0] < by_lamps[1]);
    actor.tint = [0; 3];
    assert_eq!(centre(actor), [0, 0, 0, 255]);
    actor.position[1] = 0.2;
    assert_eq!(centre(actor), ground);
    actor.position = (DVec3::new(16.0, 1.0, 16.0) + DVec3::from(view.sun()) * 5.0).into();
    let shaded = centre(actor);
    assert!(block_shown_by(shaded) == RED && shaded[0] < ground[0] - 30);

    // A frame that is still in flight keeps the model.
    rig.draw(&view).unwrap();
    rig.remove_model(model);
    for _ in 0..3 {
        assert_eq!(centre_of(&rig.glimpse(&view)), ground);
    }
}

#[test]
fn each_actor_has_its_own_model_and_a_bad_model_is_refused() {
    let mut rig = Rig::new(|_| {});
    let texture = Texture::new(3, [[0, 200, 0, 255]; 9]).unwrap();
    let corner = |x| ModelVertex {
        position: [x, 0.0, 0.0],
        normal: [0.0, 1.0, 0.0],
        uv: [0.0; 2],
    };
    let empty = Model::new(texture.clone());
    let past = empty
        .clone()
        .with_triangles(&[corner(0.0)], &[[0, 0, 1]])
        .with_triangles(&[corner(1.0)], &[]);
    for bad in [past, empty.clone().with_triangles(&[corner(f32::NAN)], &[])] {
        assert!(matches!(
            rig.add_model(&bad),
            Err(RenderError::InvalidModel(_))
        ));
    }
    let [red, green, empty] =
        [red_cube(), cube(texture), empty].map(|it| rig.add_model(&it).unwrap());
    let places = [(green, -2.0), (empty, -1.0), (red, 0.0), (green, 2.0)];
    rig.set_actors(places.map(|(model, x)| Actor::new(model, [x, 0.0, -4.0])));
    let picture = rig.picture(&flat_view(Camera::new([0.0; 3], 0.0, 0.0)));
    let shown = [18, 48, 78].map(|x| block_shown_by(pixel_at(&picture, [x, SIZE[1] / 2])));
    assert_eq!(shown, [GREEN, RED, GREEN]);
}
