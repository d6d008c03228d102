//! How bodies move.

use voxweir_voxel::{BlockBox, COORDINATE_LIMIT, Face, Shape as BlockShape};
use voxweir_world::{Edit, EditError};

use super::*;
use crate::simulation::physics::{Physics, cloud, overlap};

fn is_any_inside_another(bodies: &[Body]) -> bool {
    let is_inside = |a: &Body, b: &Body| {
        overlap(&a.corners(), &b.corners())
            .iter()
            .all(|&depth| depth > 0)
    };
    (0..bodies.len()).any(|a| bodies[..a].iter().any(|b| is_inside(&bodies[a], b)))
}

#[test]
fn a_body_bounces_and_rests_exactly_on_the_ground_at_any_distance_from_zero() {
    let heights = [0, COORDINATE_LIMIT].map(|x| {
        let (mut simulator, mut main) = start(vec![cube(0, [x, 6, 0])], Threads::Workers(1));
        let height = |_| {
            main.run(&mut simulator, 1);
            simulator.bodies[0].motion.min[1]
        };
        (0..150).map(height).collect::<Vec<_>>()
    });
    assert_eq!(heights[0], heights[1]);
    let landing = heights[0].iter().position(|&y| y == 0).unwrap();
    assert!(
        heights[0][landing..]
            .iter()
            .any(|&y| y > i64::from(BLOCK / 2))
    );
    assert_eq!(heights[0][140..], [0; 10]);
}

#[test]
fn a_cloud_comes_to_rest_in_a_pile_and_nothing_ever_sinks_in() {
    let bodies = cloud(256, BlockPos::new(0, 1, 0));
    let (mut simulator, mut main) = start(bodies, Threads::Workers(1));
    for _ in 0..60 {
        main.run(&mut simulator, 20);
        assert!(!is_any_inside_another(&simulator.bodies));
        for body in &simulator.bodies {
            let middle = body
                .motion
                .min
                .map(|c| (c + 1).div_euclid(BLOCK.into()) as i32);
            assert_eq!(main.world.block(middle.into()), Some(BlockId::AIR));
        }
    }
    assert_eq!(simulator.summary().resting, 256);
    let is_high = |body: &&Body| body.motion.min[1] > 2 * i64::from(BLOCK);
    assert!(simulator.bodies.iter().filter(is_high).count() > 32);
}

#[test]
fn any_number_of_threads_gives_the_same_bodies_impacts_and_hash() {
    let [one, three, eight] = [1, 3, 8].map(|threads: usize| {
        // Enough bodies that the BVH's build is shared too, and fast enough to break blocks.
        let (mut simulator, mut main) =
            start(cloud(4500, BlockPos::new(0, 2, 0)), Threads::Workers(1));
        simulator
            .bodies
            .iter_mut()
            .for_each(|body| body.motion.velocity[1] = -BLOCK / 2);
        simulator.physics = Physics::new(threads.try_into().unwrap());
        main.run(&mut simulator, 40);
        (simulator.summary(), simulator.bodies)
    });
    assert!(one.0.impacts > 0 && one.0.pairs > 4500, "{:?}", one.0);
    assert!(one == three && one == eight);
}

#[test]
fn bodies_leave_each_other_and_the_block_that_they_start_in() {
    let bodies = (0..12).map(|id| cube(id, [0, -3, 0])).collect();
    let (mut simulator, mut main) = start(bodies, Threads::Workers(1));
    main.run(&mut simulator, 600);
    assert!(!is_any_inside_another(&simulator.bodies));
    assert!(simulator.bodies.iter().all(|body| body.motion.min[1] >= 0));
    assert_eq!(simulator.summary().resting, 12);
}

#[test]
fn a_body_that_is_struck_takes_on_momentum() {
    let mut bodies = vec![cube(0, [0, 90, 0]), cube(1, [3, 90, 0])];
    bodies[0].motion.velocity[0] = BLOCK / 4;
    let (mut simulator, mut main) = start(bodies, Threads::Workers(1));
    main.run(&mut simulator, 20);
    let [striker, struck] = [0, 1].map(|index| simulator.bodies[index].motion.velocity[0]);
    assert!(striker < struck && striker + struck == BLOCK / 4);
}

#[test]
fn only_a_hard_impact_removes_a_block_and_it_is_not_the_users_to_undo() {
    let bodies = vec![cube(0, [0, 30, 0]), cube(1, [4, 9, 0]), cube(2, [8, 30, 0])];
    let (mut simulator, mut main) = start(bodies, Threads::Workers(1));
    let (blocks, block) = (BlockBox::new([8, 0, 0].into(), [8, 5, 0].into()), WATER);
    main.world.edit(Edit::Box { blocks, block }).unwrap();
    main.run(&mut simulator, 400);
    let ground = |main: &Main| [0, 4, 8].map(|x| main.world.block(under(x)).unwrap());
    assert_eq!(ground(&main), [BlockId::AIR, STONE, STONE]);
    assert_eq!(simulator.bodies[0].motion.min, length([0, -1, 0]));

    main.world.edit(Edit::Undo).unwrap();
    let refused = main.world.edit(Edit::Undo).unwrap_err();
    assert_eq!(refused.reason, EditError::NothingToUndo);
    assert_eq!(ground(&main), [BlockId::AIR, STONE, STONE]);
}

#[test]
fn bodies_rest_on_the_shapes_of_blocks_that_are_registered_while_they_fall() {
    // The last starts inside a fence's collider, in the block above the fence.
    let starts = [[0, 4, 0], [4, 4, 0], [8, 4, 0], [12, 4, 0], [16, 1, 0]];
    let bodies = (0..).zip(starts).map(|(id, at)| cube(id, at)).collect();
    let (mut simulator, mut main) = start(bodies, Threads::Workers(1));
    let shapes = [
        BlockShape::slab(Face::NegY),
        BlockShape::fence(),
        BlockShape::cross(),
        BlockShape::fluid(14),
        BlockShape::fence(),
    ];
    for (shape, [x, _, z]) in shapes.into_iter().zip(starts) {
        let block = Block::opaque(&format!("at {x}"), [9; 3]).with_shape(shape);
        let block = main.world.register_block(block).unwrap();
        main.world.set_block(BlockPos::new(x, 0, z), block).unwrap();
    }
    main.run(&mut simulator, 200);
    let heights = simulator
        .bodies
        .iter()
        .map(|body| body.motion.min[1] as f64 / f64::from(BLOCK));
    assert_eq!(Vec::from_iter(heights), [0.5, 1.5, 0.0, 0.0, 1.5]);
}
