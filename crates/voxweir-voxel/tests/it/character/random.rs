//! Random play in random rooms, against a list of every solid box.

use std::array::from_fn;

use proptest::prelude::*;
use voxweir_voxel::{
    BlockId, BlockPos, COORDINATE_LIMIT, Character, CharacterOptions, Intent, Surroundings,
};

use super::scene::*;

/// The room's inside runs from 0 to this along each axis, and its walls are one block thick.
const ROOM: i32 = 6;

const FAR: [i32; 3] = [COORDINATE_LIMIT - 9, 1_000_000_007, 3 - COORDINATE_LIMIT];

#[derive(Clone, Debug)]
struct Act {
    seconds: f64,
    intent: Intent,
    throw: Option<[f64; 3]>,
}

fn acts(can_leave_the_ground: bool) -> impl Strategy<Value = Vec<Act>> {
    let seconds = prop_oneof![Just(1.0 / 60.0), 0.0..0.4, 0.0..1e-5];
    let speed = prop_oneof![-30.0..30.0, -1e5..1e5, Just(1e300), Just(f64::NEG_INFINITY)];
    let throw = prop::option::weighted(0.25, prop::array::uniform3(speed));
    let parts = (seconds, [-1.5..1.5, -1.5..1.5], any::<[bool; 3]>(), throw);
    let act = parts.prop_map(move |(seconds, direction, [jump, crouch, sprint], throw)| {
        let intent = Intent::toward(direction).sprinting(sprint);
        match can_leave_the_ground {
            true => Act {
                seconds,
                intent: intent.jumping(jump).crouching(crouch),
                throw,
            },
            false => Act {
                seconds,
                intent: intent.crouching(true),
                throw: throw.map(|[x, _, z]| [x.clamp(-99.0, 99.0), 0.0, z.clamp(-99.0, 99.0)]),
            },
        }
    });
    prop::collection::vec(act, 1..40)
}

/// The start, at the top of the middle, is kept clear.
fn rooms(last_kind: u16) -> impl Strategy<Value = Scene> {
    let clutter =
        prop::collection::hash_map([0..ROOM, 0..ROOM - 3, 0..ROOM], STONE..=last_kind, 0..70);
    clutter.prop_map(|mut scene| {
        let side = ROOM + 2;
        let all =
            (0..side.pow(3)).map(|n| [n % side, n / side % side, n / side / side].map(|c| c - 1));
        let walls = all.filter(|at| at.iter().any(|c| !(0..ROOM).contains(c)));
        scene.extend(walls.map(|at| (at, STONE)));
        scene
    })
}

fn builds() -> impl Strategy<Value = CharacterOptions> {
    let sized = (0.07..2.0, 1.0..2.0, 0.0..1.0).prop_map(|(width, height, step_height)| {
        let mut options = CharacterOptions::default();
        (options.width, options.step_height) = (width, step_height);
        (options.height, options.crouching_height) = (height, height / 2.0);
        options
    });
    prop_oneof![Just(CharacterOptions::default()), sized]
}

fn start(origin: [i32; 3], options: CharacterOptions) -> Character {
    let feet = from_fn(|axis| f64::from(origin[axis]) + [3.0, 4.0, 3.0][axis]);
    Character::new(feet, options).unwrap()
}

fn play(
    character: &mut Character,
    act: &Act,
    surroundings: &Surroundings<'_, impl Fn(BlockPos) -> Option<BlockId>>,
) -> voxweir_voxel::Movement {
    if let Some(velocity) = act.throw {
        character.set_velocity(velocity).unwrap();
    }
    character
        .step(act.seconds, act.intent, surroundings)
        .unwrap()
}

fn stands_on_any(solids: &[Cuboid], [min, max]: Cuboid) -> bool {
    let sole = [[min[0], min[1] - 1e-9, min[2]], [max[0], min[1], max[2]]];
    solids.iter().any(|&solid| overlap(solid, sole))
}

proptest! {
    #![proptest_config(crate::seeded(150))]

    #[test]
    fn it_enters_no_collider_and_moves_a_billion_blocks_out_as_it_does_at_the_origin(
        (has_shapes, scene) in prop_oneof![1 => (Just(false), rooms(WATER)), 3 => (Just(true), rooms(PLANT))],
        options in builds(),
        acts in acts(true),
    ) {
        let (blocks, solids) = (if has_shapes { &*BLOCKS } else { &*CUBES }, solids(&scene));
        let [here, there] = [[0; 3], FAR].map(|origin| Surroundings::new(blocks, lookup(&scene, origin)));
        let [mut near, mut far] = [[0; 3], FAR].map(|origin| start(origin, options));
        for act in &acts {
            prop_assert_eq!(play(&mut near, act, &here), play(&mut far, act, &there));
            let brought_back: [f64; 3] = from_fn(|axis| far.position()[axis] - f64::from(FAR[axis]));
            prop_assert_eq!((near.position(), near.velocity()), (brought_back, far.velocity()));

            let body = near.corners();
            prop_assert!(body.as_flattened().iter().all(|c| (0.0..=ROOM.into()).contains(c)), "{body:?}");
            prop_assert!(!solids.iter().any(|&solid| overlap(solid, body)), "{body:?}");
            prop_assert!(!near.is_on_ground() || stands_on_any(&solids, body), "{body:?}");
        }
    }

    #[test]
    fn it_is_stuck_just_where_it_overlaps_a_collider(
        scene in rooms(PLANT),
        places in prop::collection::vec(prop::array::uniform3(0..96), 20),
    ) {
        let (solids, surroundings) = (solids(&scene), Surroundings::new(&BLOCKS, lookup(&scene, [0; 3])));
        for sixteenths in places {
            let feet = sixteenths.map(|c| f64::from(c) / 16.0);
            let character = Character::new(feet, CharacterOptions::default()).unwrap();
            let expected = solids.iter().any(|&solid| overlap(solid, character.corners()));
            prop_assert_eq!(character.is_stuck(&surroundings), Ok(expected));
        }
    }

    #[test]
    fn while_it_crouches_it_never_leaves_the_ground(
        mut scene in prop::collection::hash_map([0..ROOM, 0..2, 0..ROOM], SLAB..=PLANT, 0..50),
        acts in acts(false),
    ) {
        scene.insert([3, 1, 3], STONE);
        let (solids, surroundings) = (solids(&scene), Surroundings::new(&BLOCKS, lookup(&scene, [0; 3])));
        let mut character = start([0; 3], CharacterOptions::default());
        character.step(1.0, Intent::default(), &surroundings).unwrap();
        for act in &acts {
            play(&mut character, act, &surroundings);
            prop_assert!(character.is_on_ground() && stands_on_any(&solids, character.corners()));
        }
    }

    #[test]
    fn it_enters_no_unknown_block(
        scene in rooms(PLANT),
        unknown in prop::collection::hash_set([-1..=ROOM, -1..=2, -1..=ROOM], 1..12),
        acts in acts(true),
    ) {
        let known = lookup(&scene, [0; 3]);
        let block_at = |at: BlockPos| known(at).filter(|_| !unknown.contains(&at.to_array()));
        let (solids, surroundings) = (solids(&scene), Surroundings::new(&BLOCKS, block_at));
        let mut character = start([0; 3], CharacterOptions::default());
        for act in &acts {
            let awaited = play(&mut character, act, &surroundings).waiting_for;
            prop_assert!(awaited.is_none_or(|at| unknown.contains(&at.to_array())));
            prop_assert!(!unknown.iter().any(|&at| character.blocks().contains(at.into())));
            prop_assert!(!solids.iter().any(|&solid| overlap(solid, character.corners())));
        }
    }
}
