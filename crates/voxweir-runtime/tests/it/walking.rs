use voxweir_runtime::Walker;
use voxweir_runtime::voxel::{
    Block, BlockBox, BlockId, BlockRegistry, CharacterOptions, EmptyGenerator, Face, Intent,
};
use voxweir_runtime::world::{Edit, NoMesher, World};

/// A floor beneath y = 0, and a wall at z = -3.
fn yard() -> World<EmptyGenerator, NoMesher> {
    let mut blocks = BlockRegistry::new();
    let block = blocks.register(Block::opaque("stone", [128; 3])).unwrap();
    let mut world = World::new(EmptyGenerator, NoMesher, blocks, crate::stepped()).unwrap();
    for [low, high] in [[[-9, -5, -9], [9, -1, 9]], [[-9, 0, -3], [9, 4, -3]]] {
        let blocks = BlockBox::new(low.into(), high.into());
        world.edit(Edit::Box { blocks, block }).unwrap();
    }
    world
}

fn walker() -> Walker {
    Walker::new([0.5, 0.0, 0.5], CharacterOptions::default()).unwrap()
}

#[test]
fn a_bearing_is_the_shortest_turn_that_faces_a_point() {
    let (mut walker, point) = (walker(), [-2.0, 5.0, -7.0]);
    walker.turn([725.0, -200.0]);
    walker.turn([f64::NAN, 1.0]);
    assert_eq!([walker.yaw(), walker.pitch()], [5.0, -90.0]);

    let turn = walker.bearing(point);
    assert!((-30.0..0.0).contains(&turn[0]), "{turn:?}");
    walker.turn(turn);
    let (eye, forward) = (walker.eye(), walker.forward());
    let lengths = [0, 1, 2].map(|axis| (point[axis] - eye[axis]) / forward[axis]);
    assert!(
        lengths
            .iter()
            .all(|it| *it > 0.0 && (it - lengths[0]).abs() < 1e-9)
    );
    assert_eq!(walker.distance_to([3.5, 4.0, 0.5]), 5.0);
}

#[test]
fn it_aims_at_a_wall_within_reach_and_walks_up_to_it() {
    let (world, mut walker, solid) = (yard(), walker(), |it: BlockId| !it.is_air());
    assert_eq!(walker.target(&world, 2.0, solid), None);
    let hit = walker.target(&world, 3.0, solid).unwrap();
    assert_eq!(
        (hit.position, hit.face),
        ([0, 1, -3].into(), Some(Face::PosZ))
    );

    let ahead = Intent::facing(walker.yaw(), 1.0, 0.0);
    assert!(walker.step(&world, ahead, 1.0).unwrap().has_met_wall);
    assert_eq!(walker.body().blocks().min().z, -2);
}

#[test]
fn the_eye_glides_down_into_a_crouch() {
    let (world, mut walker) = (yard(), walker());
    let (standing, crouch) = (walker.eye()[1], Intent::default().crouching(true));
    walker.step(&world, crouch, 0.02).unwrap();
    let crouched = walker.body().eye()[1];
    assert!(crouched < walker.eye()[1] && walker.eye()[1] < standing);
    walker.step(&world, crouch, 1.0).unwrap();
    assert!((walker.eye()[1] - crouched).abs() < 1e-3);
}

#[test]
fn an_eye_that_is_too_low_is_given_a_body_above_the_ground() {
    let (world, options) = (yard(), CharacterOptions::default());
    let landed = Walker::with_eye_at(&world, [0.5, 0.5, 0.5], options).unwrap();
    assert!((0.0..0.25).contains(&landed.body().position()[1]));
    assert!((landed.eye()[1] - 0.5).abs() < 1e-9);
    assert!(Walker::with_eye_at(&world, [0.5, -3.0, 0.5], options).is_none());
}

#[test]
fn a_place_comes_back_exactly_and_a_damaged_one_changes_nothing() {
    let (mut world, mut saved) = (yard(), walker());
    saved.turn([100.0 / 3.0, -0.1]);
    saved.step(&world, Intent::toward([0.3, 1.0]), 0.7).unwrap();
    world.edit_unrecorded(saved.to_edit("ada")).unwrap();
    let pose = |it: &Walker| (it.body().position(), it.yaw(), it.pitch());
    let mut restored = walker();
    assert!(restored.restore(&world, "ada"));
    assert_eq!(pose(&restored), pose(&saved));

    for damaged in ["", "1 2 3 4", "1 2 3 4 5 6", "1 2 3 NaN 5", "1e300 2 3 4 5"] {
        world.edit(Edit::world_data("ada", damaged)).unwrap();
        assert!(!restored.restore(&world, "ada"), "{damaged}");
        assert_eq!(pose(&restored), pose(&saved));
    }
}
