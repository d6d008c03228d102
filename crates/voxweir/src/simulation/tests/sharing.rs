//! What each side sees of the other.

use std::sync::mpsc;
use std::thread;

use voxweir_rewind::{SnapshotReason, Update};
use voxweir_voxel::{BlockBox, COORDINATE_LIMIT};
use voxweir_world::Edit;

use super::*;
use crate::simulation::SimulationThread;
use crate::simulation::physics::{Footing, cloud};

fn tick(simulator: &mut Simulator, steps: usize) {
    for _ in 0..steps {
        simulator.pull_terrain();
        simulator.tick();
    }
}

#[test]
fn a_body_waits_over_ground_that_has_not_loaded() {
    let (mut simulator, mut main) = start(vec![cube(0, [0, 9, 0])], Threads::Stepped);
    tick(&mut simulator, 9);
    assert_eq!(simulator.bodies[0].motion.min, length([0, 9, 0]));

    // The air is known now, but no job has run.
    main.link.commit(&mut main.world);
    tick(&mut simulator, 600);
    let motion = simulator.bodies[0].motion;
    assert_eq!(motion.footing, Footing::Waiting);
    assert!((0..BLOCK.into()).contains(&motion.min[1]) && motion.velocity[1] < 0);

    main.frame();
    tick(&mut simulator, 200);
    let motion = simulator.bodies[0].motion;
    assert_eq!((motion.min[1], motion.footing), (0, Footing::Supported));
}

#[test]
fn rewinding_retraces_the_steps_and_leaves_the_terrain() {
    let mut bodies = cloud(40, BlockPos::new(9, 2, 9));
    bodies.push(cube(40, [0, 30, 0]));
    let (mut simulator, mut main) = start(bodies, Threads::Workers(1));
    let mut past = Vec::new();
    for _ in 0..130 {
        past.push(simulator.bodies.clone());
        main.run(&mut simulator, 1);
    }
    main.link.set_rewinding(true);
    for bodies in past.iter().rev().chain([&past[0]; 3]) {
        main.run(&mut simulator, 1);
        assert_eq!(&simulator.bodies, bodies);
        main.link.bodies.pull();
        let drawn = main.link.bodies.motions.view();
        assert!(
            bodies
                .iter()
                .all(|body| drawn.get(&body.id) == Some(&body.motion))
        );
    }
    assert_eq!(main.world.block(under(0)), Some(BlockId::AIR));

    main.link.set_rewinding(false);
    main.run(&mut simulator, 20);
    assert_eq!(simulator.bodies, past[20]);
}

#[test]
fn a_removed_body_is_gone_from_every_map_at_the_same_time_point() {
    // They fall into the abyss one after another, and the last goes past the coordinate limit.
    let mut bodies: Vec<_> = (0..60)
        .map(|id| {
            cube(
                id,
                [id as i32 % 8 * 2, -34 - id as i32 / 2, id as i32 / 8 * 2],
            )
        })
        .collect();
    bodies.push(cube(60, [COORDINATE_LIMIT, -40, 0]));
    bodies[60].motion.velocity[0] = BLOCK / 2;
    let (mut simulator, mut main) = start(bodies, Threads::Stepped);
    main.link.scatter(BlockPos::new(0, 0, 0), 2, [0; 3]);
    main.frame();

    // The reader pulls as fast as it can, while the simulator goes forwards, back and forwards.
    let (sender, counts) = mpsc::channel();
    let input = std::sync::Arc::clone(&simulator.input);
    thread::scope(|scope| {
        let steps = scope.spawn(move || {
            for step in 0.. {
                input.set(
                    crate::simulation::input::Switch::Rewind,
                    (60..100).contains(&step),
                );
                tick(&mut simulator, 1);
                if step % 10 == 0 {
                    counts.recv().unwrap();
                }
                if simulator.bodies.is_empty() {
                    return;
                }
            }
        });
        while !steps.is_finished() {
            main.frame();
            let [shapes, motions] = main.ids_in_each_map();
            assert_eq!(shapes, motions);
            let _ = sender.send(());
        }
    });

    let last = main.link.bodies.motions.latest().unwrap().get();
    let mut sizes = BTreeSet::new();
    for time in 0..=last {
        let bodies = &mut main.link.bodies;
        voxweir_rewind::pull_together((&mut bodies.shapes, &mut bodies.motions), time.into())
            .unwrap();
        let [shapes, motions] = main.ids_in_each_map();
        assert_eq!(shapes, motions);
        sizes.insert(shapes.len());
    }
    assert!(sizes.len() > 30 && sizes.contains(&0));
}

/// Ten seconds of frames, in each of which a block under the bodies is dug or put back. Returns
/// the bytes that they keep, and their allocations, which stand for their work.
fn busy_frames(main: &mut Main) -> (i64, u64) {
    let counted = allocation_counter::measure(|| {
        for frame in 0..600 {
            let block = [BlockId::AIR, STONE][frame / 20 % 2];
            let position = BlockPos::new(frame as i32 % 20, -20, 0);
            main.world
                .edit_unrecorded(Edit::Set { position, block })
                .unwrap();
            main.link.scatter(BlockPos::new(0, 0, 200), 0, [0; 3]);
            main.frame();
        }
    });
    (counted.bytes_current, counted.count_total)
}

#[test]
fn a_stall_costs_the_main_thread_nothing_and_ends_in_a_resync() {
    let (mut simulator, mut main) = start(vec![cube(0, [0, 0, 0])], Threads::Stepped);
    main.frame();
    tick(&mut simulator, 9);
    let (resume, stall) = mpsc::channel::<()>();
    let stalled = thread::spawn(move || {
        let _ = stall.recv();
        simulator
    });

    // The first ten seconds fill the history. No later ten keep more, or do more.
    let [_, (kept, work), (kept_later, work_later)] = [(); 3].map(|()| busy_frames(&mut main));
    assert!(
        kept.max(kept_later) < 16 << 10,
        "{kept} and {kept_later} bytes"
    );
    assert!(work_later <= work + work / 50, "{work}, then {work_later}");

    let (blocks, block) = (
        BlockBox::new(under(0), BlockPos::new(0, -5, 0)),
        BlockId::AIR,
    );
    main.world.edit(Edit::Box { blocks, block }).unwrap();
    main.frame();
    drop(resume);
    let mut simulator = stalled.join().unwrap();
    let pull = simulator.terrain.subscriber().pull_latest().unwrap();
    assert!(matches!(
        pull.update(),
        Update::Snapshot(SnapshotReason::FellBehind)
    ));
    // By then the debris of the last digs has gone.
    tick(&mut simulator, 600);
    for position in (0..32 * 32).map(|i| BlockPos::new(i % 32, -1 - i / 32, 0)) {
        assert_eq!(
            simulator.terrain.block(position),
            main.world.block(position)
        );
    }
    assert_eq!(simulator.bodies[0].motion.min, length([0, -5, 0]));
}

#[test]
fn the_ground_is_let_go_with_the_last_body_and_a_dig_reaches_the_thread() {
    let (mut simulator, mut main) = start(vec![cube(0, [0, -63, 0])], Threads::Stepped);
    (0..2).for_each(|_| main.frame());
    assert!(main.world.stats().resident > 0);
    tick(&mut simulator, 200);
    main.frame();
    assert_eq!(main.world.stats().resident, 0);

    let running = SimulationThread::start(simulator).unwrap();
    main.link.scatter(BlockPos::new(0, 0, 0), 0, [1, 2, 3]);
    while main
        .link
        .bodies
        .boxes()
        .all(|plain| plain.colour != [1, 2, 3])
    {
        running.check().unwrap();
        main.frame();
        thread::sleep(std::time::Duration::from_millis(2));
    }
}
