//! Random worlds, a chunk at a time, against a flood fill of the whole.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use voxweir_light::voxel::{BlockId, COORDINATE_LIMIT};
use voxweir_light::{LightScratch, Lighter};

use crate::plain_flood::is_closed;
use crate::scene::{KINDS, PLAIN_KINDS, SIZE, Scene, cube, registry, repeatable};

/// A box in which one voxel in `rarity` becomes one of some kinds of block.
#[derive(Clone, Debug)]
struct Stroke {
    min: [i32; 3],
    size: [i32; 3],
    rarity: u32,
    kinds: Vec<u16>,
    /// How many blocks of each kind it uses, which decides how the chunks are packed.
    copies: u32,
}

fn stroke(kinds: u16, most_kinds: usize, copies: u32) -> impl Strategy<Value = Stroke> {
    let length = prop_oneof![1..4, 4..30, 30..100];
    let kind = prop_oneof![Just(0), Just(1), 0..kinds];
    (
        prop::array::uniform3(-10..SIZE - 4),
        prop::array::uniform3(length),
        prop::sample::select(&[1, 1, 1, 2, 5, 300, 5000][..]),
        prop::collection::vec(kind, 1..=most_kinds),
    )
        .prop_map(move |(min, size, rarity, kinds)| Stroke {
            min,
            size,
            rarity,
            kinds,
            copies,
        })
}

fn paint(strokes: &[Stroke], ground: i32, at: [i32; 3]) -> BlockId {
    let mut dice = at.iter().fold(0, |sum, &c| sum * 64 + c as u64);
    let mut roll = |sides: u32| {
        dice = (dice ^ dice >> 29)
            .wrapping_add(1)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        dice = (dice ^ dice >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        (dice >> 32) as u32 % sides
    };
    for it in strokes {
        let is_inside = (0..3).all(|axis| (0..it.size[axis]).contains(&(at[axis] - it.min[axis])));
        if is_inside && roll(it.rarity) == 0 {
            let kind = it.kinds[roll(it.kinds.len() as u32) as usize];
            return BlockId::new(kind + KINDS * roll(it.copies) as u16);
        }
    }
    BlockId::new((at[1] < ground + (at[0] - at[2]) / 5).into())
}

fn check(scene: &Scene, order: &[usize], scratch: &mut LightScratch) {
    let (lighter, keys) = (Lighter::new(&scene.blocks), scene.keys());
    let lights = scene.light(&lighter, &keys, scratch);
    let shuffled: Vec<_> = order.iter().map(|&index| keys[index]).collect();
    for bits in [0, 128, 256] {
        let narrow = lighter.clone().with_simd_limit(bits);
        assert!(narrow.simd_bits() <= bits);
        assert!(
            scene.light(&narrow, &shuffled, scratch) == lights,
            "with {bits} bits"
        );
    }

    let exact = scene.light(&lighter.with_exact_closed_blocks(true), &keys, scratch);
    let flood = scene.flood();
    let closed: Vec<_> = scene.blocks.as_slice().iter().map(is_closed).collect();
    let is_open = |position| !closed[usize::from(scene.block(position).get())];
    let steps = Vec::from_iter(cube(-1, 1));
    for (key, light) in &lights {
        let exact = &exact[key];
        for voxel in cube(-1, 32) {
            let position = key.origin().offset(voxel);
            let (sampled, expected) = (light.sample(voxel), flood.get(position));
            assert_eq!(exact.sample(voxel), expected, "at {voxel:?} of {key}");
            if sampled == expected {
                continue;
            }
            assert!(
                !is_open(position),
                "{sampled:?} is not {expected:?} at {voxel:?} of {key}"
            );
            assert_eq!((sampled.sky(), sampled.block()), (15, expected.block()));
            for &step in &steps {
                let is_sampled = (0..3).all(|axis| (-1..=32).contains(&(voxel[axis] + step[axis])));
                let beside = position.offset(step);
                let leaks = is_sampled && flood.get(beside).sky() < 15 && is_open(beside);
                assert!(
                    !leaks,
                    "the wall at {voxel:?} of {key} is bright beside shade"
                );
            }
        }
    }
}

fn run(cases: u32, strokes: impl Strategy<Value = Vec<Stroke>>) {
    let mut runner = TestRunner::new(repeatable(cases));
    let limit = COORDINATE_LIMIT / 32;
    let first = prop::array::uniform3(prop::sample::select(vec![-limit, -1, 0, 7, limit - 1]));
    let order = Just(Vec::from_iter(0..8)).prop_shuffle();
    // One scratch serves every case, as it does a worker.
    let scratch = RefCell::new(LightScratch::default());
    let inputs = (strokes, -20..80, first, order);
    let result = runner.run(&inputs, |(strokes, ground, first, order)| {
        let scene = Scene::new(registry(), first, |at| paint(&strokes, ground, at));
        check(&scene, &order, &mut scratch.borrow_mut());
        Ok(())
    });
    result.unwrap();
}

#[test]
fn cubes_water_and_lamps_match_a_flood_of_the_whole_world() {
    run(8, prop::collection::vec(stroke(PLAIN_KINDS, 2, 1), 5..40));
}

#[test]
fn full_sides_and_costly_blocks_match_it() {
    run(8, prop::collection::vec(stroke(KINDS, 4, 1), 10..50));
}

#[test]
fn chunks_with_large_palettes_or_none_match_it() {
    run(3, prop::collection::vec(stroke(KINDS, 60, 20), 5..20));
}
