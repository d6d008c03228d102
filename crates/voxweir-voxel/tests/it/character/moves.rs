//! Each thing that a character can do, on a course made for it.

use insta::assert_snapshot;
use voxweir_voxel::{
    BlockId, BlockPos, COORDINATE_LIMIT, Character, CharacterOptions, Intent, Matter, Movement,
    Surroundings,
};

use super::scene::*;

const EAST: [f64; 2] = [1.0, 0.0];

/// What a course has at an x and a y. It is the same at every z.
type Course = fn(i32, i32) -> u16;

const FLOOR: Course = |_, y| if y < 0 { STONE } else { AIR };

fn at(feet: [f64; 3]) -> Character {
    Character::new(feet, CharacterOptions::default()).unwrap()
}

fn run(
    character: &mut Character,
    course: impl Fn(i32, i32) -> u16,
    intent: Intent,
    seconds: f64,
) -> Vec<Movement> {
    let surroundings = Surroundings::new(&BLOCKS, |at| Some(BlockId::new(course(at.x, at.y))));
    let frames = 0..(seconds * 60.0) as u32;
    (frames.map(|_| character.step(1.0 / 60.0, intent, &surroundings).unwrap())).collect()
}

/// A floor, with these blocks stacked on it from x = 3 on.
fn ledge(stack: &[u16]) -> impl Fn(i32, i32) -> u16 {
    move |x, y| match usize::try_from(y) {
        Ok(y) if x >= 3 && y < stack.len() => stack[y],
        _ => FLOOR(x, y),
    }
}

#[test]
fn it_slides_along_a_wall_and_rests_exactly_against_it() {
    let mut character = at([0.5, 0.0, 0.0]);
    let movements = run(
        &mut character,
        ledge(&[STONE]),
        Intent::toward([1.0, 1.0]),
        3.0,
    );
    assert_eq!(character.corners()[1][0], 3.0);
    assert!(character.position()[2] > 8.5 && movements.last().unwrap().has_met_wall);
}

#[test]
fn each_gait_has_its_speed_and_no_direction_is_faster() {
    let speed = |intent: Intent| {
        let mut character = at([0.0; 3]);
        run(&mut character, FLOOR, intent, 1.0);
        (character.velocity().map(|part| part * 100.0)).map(|part| part.round() / 100.0)
    };
    assert_eq!(speed(Intent::toward([0.5, 0.0])), [2.25, 0.0, 0.0]);
    assert_eq!(speed(Intent::toward([3e300, -4e300])), [2.7, 0.0, -3.6]);
    assert_eq!(
        speed(Intent::facing(0.0, 1.0, 0.0).sprinting(true)),
        [0.0, 0.0, -7.0]
    );
    assert_eq!(
        speed(Intent::facing(90.0, 0.0, 1.0).crouching(true)),
        [0.0, 0.0, 1.5]
    );
}

#[test]
fn it_steps_onto_what_is_low_and_jumps_onto_a_block_but_not_a_fence() {
    let end = |stack: &[u16], is_jumping| {
        let mut character = at([0.5, 0.0, 0.5]);
        run(
            &mut character,
            ledge(stack),
            Intent::toward(EAST).jumping(is_jumping),
            2.0,
        );
        run(&mut character, ledge(stack), Intent::default(), 1.0);
        (character.position()[0] > 3.5, character.position()[1])
    };
    assert_eq!(end(&[PLANT], false), (true, 0.0));
    assert_eq!(end(&[SLAB], false), (true, 0.5));
    assert_eq!(end(&[STONE], false), (false, 0.0));
    assert_eq!(end(&[STONE], true), (true, 1.0));
    assert_eq!(end(&[FENCE], true), (false, 0.0));
    assert_eq!(end(&[SLAB, AIR, STONE], false), (false, 0.0));
}

#[test]
fn it_takes_a_step_that_leaves_no_room_to_spare() {
    let mut options = CharacterOptions::default();
    options.height = 2.0;
    let mut character = Character::new([0.5, 0.0, 0.5], options).unwrap();
    run(
        &mut character,
        ledge(&[SLAB, AIR, TOP_SLAB]),
        Intent::toward(EAST),
        2.0,
    );
    assert!(character.position()[0] > 5.0);
}

#[test]
fn it_keeps_its_feet_on_stairs_both_ways() {
    let stairs = |x: i32, y: i32| match x.clamp(-1, 8) {
        step if y == step && (0..8).contains(&x) => STAIRS,
        step if y < step.max(0) => STONE,
        _ => AIR,
    };
    let mut character = at([-2.0, 0.0, 0.5]);
    run(&mut character, stairs, Intent::default(), 0.1);
    for (direction, rise) in [(1.0, 8.0), (-1.0, -8.0)] {
        let intent = Intent::toward([direction, 0.0]).sprinting(true);
        let movements = run(&mut character, stairs, intent, 2.0);
        assert_eq!(movements.iter().map(|it| it.stepped).sum::<f64>(), rise);
        assert!(
            movements
                .iter()
                .all(|it| it.landing_speed.is_none() && !it.has_met_wall)
        );
    }
}

#[test]
fn jumps_and_falls_are_the_same_at_any_frame_rate() {
    let surroundings = Surroundings::new(&BLOCKS, |at| Some(BlockId::new(FLOOR(at.x, at.y))));
    for rate in [7.0, 60.0, 1000.0] {
        let mut character = at([0.0, 15.0, 0.0]);
        let mut step = |intent| {
            (
                character.step(1.0 / rate, intent, &surroundings).unwrap(),
                character.position()[1],
            )
        };
        let landing = (0..5000).find_map(|_| step(Intent::default()).0.landing_speed);
        assert!((landing.unwrap() - 30.0).abs() < 0.01, "{landing:?}");
        assert!(step(Intent::default().jumping(true)).0.has_jumped);
        let top = (0..rate as u32)
            .map(|_| step(Intent::default()).1)
            .fold(0.0, f64::max);
        assert!((top - 1.25).abs() < 0.002, "{top}");
    }
}

#[test]
fn it_crouches_to_the_very_edge_and_falls_only_when_it_stands() {
    let cliff = |x, y| if y < 0 && x < 2 || y < -9 { STONE } else { AIR };
    let mut character = at([0.5, 0.0, 0.5]);
    run(
        &mut character,
        cliff,
        Intent::toward([1.0, 1.0]).crouching(true),
        4.0,
    );
    let [x, y, z] = character.corners()[0];
    assert!(
        (1.98..2.0).contains(&x) && y == 0.0 && z > 3.5,
        "{character:?}"
    );
    run(&mut character, cliff, Intent::toward(EAST), 2.0);
    assert_eq!(character.ground().unwrap().0.y, -10);
}

#[test]
fn it_stays_down_until_there_is_room_to_stand() {
    let tunnel = |x, y| {
        if y == 1 && (3..6).contains(&x) {
            TOP_SLAB
        } else {
            FLOOR(x, y)
        }
    };
    let mut character = at([2.0, 0.0, 0.5]);
    run(&mut character, tunnel, Intent::toward(EAST), 1.0);
    assert_eq!(character.corners()[1][0], 3.0);
    run(
        &mut character,
        tunnel,
        Intent::toward(EAST).crouching(true),
        0.5,
    );
    run(&mut character, tunnel, Intent::toward(EAST), 0.5);
    assert!(character.is_crouching() && character.eye()[1] < 1.5);
    run(&mut character, tunnel, Intent::toward(EAST), 2.0);
    assert!(!character.is_crouching() && character.eye()[1] > 1.6);
}

#[test]
fn it_plunges_dives_surfaces_and_climbs_out() {
    let pool = |x, y| {
        if x < 4 && (-8..0).contains(&y) {
            WATER
        } else {
            FLOOR(x, y)
        }
    };
    let mut character = at([0.5, 20.0, 0.5]);
    let plunge = run(&mut character, pool, Intent::default(), 2.0);
    assert!(plunge.iter().all(|it| it.landing_speed.is_none()));
    assert!(character.is_submerged() && character.fluid() == Some(BlockId::new(WATER)));
    run(&mut character, pool, Intent::default().crouching(true), 3.0);
    assert_eq!(
        (character.position()[1], character.immersion()),
        (-8.0, 1.0)
    );

    run(&mut character, pool, Intent::default().jumping(true), 5.0);
    assert!(!character.is_submerged() && (0.4..0.6).contains(&character.immersion()));
    run(
        &mut character,
        pool,
        Intent::toward(EAST).jumping(true),
        3.0,
    );
    run(&mut character, pool, Intent::default(), 1.0);
    assert_eq!((character.position()[1], character.fluid()), (0.0, None));
}

#[test]
fn it_wades_slowly_through_the_shallows() {
    let mut character = at([4.5, 0.0, 0.5]);
    run(&mut character, ledge(&[WATER]), Intent::toward(EAST), 1.0);
    assert!(!character.is_swimming() && character.is_on_ground());
    assert!((2.5..2.7).contains(&character.velocity()[0]));
}

#[test]
fn it_waits_over_unknown_ground_and_then_falls_on_as_it_was() {
    for blocks in [&*BLOCKS, &*CUBES] {
        let loading = Surroundings::new(blocks, |at| (at.y >= 0).then_some(BlockId::AIR));
        let mut character = at([0.5, 5.0, 0.5]);
        let movement = character.step(1.0, Intent::default(), &loading).unwrap();
        assert_eq!(
            (movement.waiting_for, movement.landing_speed),
            (Some(BlockPos::new(0, -1, 0)), None)
        );
        let waiting = character;
        character.step(1.0, Intent::toward(EAST), &loading).unwrap();
        assert!(character == waiting && character.velocity()[1] < -15.0);

        let loaded = Surroundings::new(blocks, |at| Some(BlockId::new(FLOOR(at.x, at.y))));
        let landing = character
            .step(1.0, Intent::default(), &loaded)
            .unwrap()
            .landing_speed;
        assert!((landing.unwrap() - 300_f64.sqrt()).abs() < 0.01);
    }
}

#[test]
fn it_can_turn_back_from_an_unknown_wall() {
    let half_known = Surroundings::new(&BLOCKS, |at| {
        (at.x < 2).then(|| BlockId::new(FLOOR(at.x, at.y)))
    });
    let mut character = at([0.5, 0.0, 0.5]);
    let mut walk = |x| {
        character
            .step(1.0, Intent::toward([x, 0.0]), &half_known)
            .unwrap()
    };
    assert_eq!(walk(1.0).waiting_for.unwrap().x, 2);
    walk(-1.0);
    assert!(character.position()[0] < -2.0);
}

#[test]
fn the_thinnest_wall_and_the_end_of_the_world_stop_it_at_any_speed() {
    let end = f64::from(COORDINATE_LIMIT) + 1.0;
    for (foil, stop) in [(COORDINATE_LIMIT - 9, end - 9.5), (0, end)] {
        for speed in [100.0, 12_345.678, 1e300] {
            let course = |x, _| if x == foil { FOIL } else { AIR };
            let mut character = at([end - 40.0, 0.0, 0.5]);
            character.set_velocity([speed, 0.0, 0.0]).unwrap();
            run(&mut character, course, Intent::toward(EAST), 1.0);
            assert_eq!(character.corners()[1][0], stop);
        }
    }
}

#[test]
fn a_game_can_say_what_is_solid() {
    let frozen = Surroundings::new(&BLOCKS, |at| {
        Some(BlockId::new(if at.y < 0 { WATER } else { AIR }))
    })
    .with_matter(|_, block| {
        if block.is_air() {
            Matter::Passable
        } else {
            Matter::Solid
        }
    });
    let mut character = at([0.5, 2.0, 0.5]);
    character.step(1.0, Intent::default(), &frozen).unwrap();
    assert_eq!(
        character.ground(),
        Some((BlockPos::new(0, -1, 0), BlockId::new(WATER)))
    );
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let surroundings = Surroundings::new(&BLOCKS, |_| Some(BlockId::AIR));
    let mut character = at([0.0; 3]);
    let mut options = character.options();
    character.set_options(options).unwrap();
    (options.height, options.step_height) = (1.0, 0.5);
    let errors = [
        character.set_options(options).unwrap_err(),
        character.teleport([0.0, f64::NAN, 0.0]).unwrap_err(),
        character
            .teleport([0.0, f64::from(COORDINATE_LIMIT), 0.0])
            .unwrap_err(),
        character.set_velocity([f64::NAN, 0.0, 0.0]).unwrap_err(),
        character
            .step(-1.0, Intent::default(), &surroundings)
            .unwrap_err(),
        character
            .step(1.0, Intent::toward([f64::INFINITY, 0.0]), &surroundings)
            .unwrap_err(),
    ];
    assert_eq!(character, at([0.0; 3]));
    assert_snapshot!(errors.map(|error| error.to_string()).join("\n"), @r"
    a character's crouching_height cannot be 1.5: it runs from 0.0625 to 1
    a character cannot be at [0.0, NaN, 0.0]: block coordinates run to ±1073741824
    a character cannot be at [0.0, 1073741824.0, 0.0]: block coordinates run to ±1073741824
    a character's velocity cannot be [NaN, 0.0, 0.0]: it must be three numbers
    a character cannot step for -1 seconds: the time must be zero or more
    a character cannot head toward [inf, 0.0]: a direction must be finite
    ");
}
