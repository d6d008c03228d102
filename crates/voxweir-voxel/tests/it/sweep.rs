use std::array::from_fn;

use proptest::prelude::*;
use voxweir_voxel::{BlockId, BlockPos, COORDINATE_LIMIT, Face, Sweep, SweepCast};

type Moving = ([f64; 3], [f64; 3], [f64; 3]);

/// When a box starts to overlap a unit cube, and on which axes, unless it does so from the start.
fn entry((min, max, motion): Moving, cube: [i32; 3]) -> Option<(f64, [bool; 3])> {
    let spans: [[f64; 2]; 3] = from_fn(|axis| {
        let low = f64::from(cube[axis]);
        let gaps = [low - max[axis], low + 1.0 - min[axis]];
        if motion[axis] != 0.0 {
            let [a, b] = gaps.map(|gap| gap / motion[axis]);
            [a.min(b), a.max(b)]
        } else if gaps[0] < 0.0 && gaps[1] > 0.0 {
            [f64::NEG_INFINITY, f64::INFINITY]
        } else {
            [f64::INFINITY; 2]
        }
    });
    let near = spans[0][0].max(spans[1][0]).max(spans[2][0]);
    let far = spans[0][1].min(spans[1][1]).min(spans[2][1]);
    (near >= 0.0 && near < far.min(1.0)).then(|| (near, spans.map(|span| span[0] == near)))
}

/// Quarters often touch faces, edges and corners exactly.
fn length(range: std::ops::Range<i32>) -> impl Strategy<Value = f64> {
    let [low, high] = [range.start, range.end].map(|quarters| f64::from(quarters) / 4.0);
    prop_oneof![2 => range.prop_map(|quarters| f64::from(quarters) / 4.0), 1 => low..high]
}

fn is_solid(block: BlockId) -> bool {
    !block.is_air()
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn a_box_meets_the_first_cube_in_its_way(
        cubes in prop::collection::vec(prop::array::uniform3(-5..5), 0..60),
        centre in prop::sample::select(vec![0, COORDINATE_LIMIT - 4, 3 - COORDINATE_LIMIT]),
        corner in prop::array::uniform3(length(-12..8)),
        size in prop::array::uniform3(length(1..10)),
        motion in prop::array::uniform3(prop_oneof![3 => length(-32..32), 1 => Just(0.0)]),
    ) {
        let cubes: Vec<_> = cubes.iter().map(|cube| cube.map(|c| c + centre)).collect();
        let min = corner.map(|c| c + f64::from(centre));
        let max = from_fn(|axis| min[axis] + size[axis]);
        let moving = (min, max, motion);
        let within = cubes.iter().filter(|&&cube| BlockPos::from(cube).is_within_limit());
        let first = within.filter_map(|&cube| Some(entry(moving, cube)?.0)).reduce(f64::min);

        let sweep = Sweep::new(min, max, motion).unwrap();
        let lookup = |at: BlockPos| {
            assert!(at.is_within_limit() && !sweep.start_blocks().contains(at));
            Some(BlockId::new(cubes.contains(&at.to_array()).into()))
        };
        match sweep.cast(lookup, is_solid) {
            SweepCast::Hit(hit) => {
                let (fraction, axes) = entry(moving, hit.position.to_array()).unwrap();
                prop_assert_eq!((Some(hit.fraction), Some(fraction)), (first, first));
                prop_assert!(axes[hit.face.axis()]);
                prop_assert_eq!(hit.face.is_positive(), motion[hit.face.axis()] < 0.0);
            }
            other => prop_assert_eq!((other, first), (SweepCast::Clear, None)),
        }
    }
}

#[test]
fn a_box_slides_through_a_tunnel_of_its_own_size() {
    let tunnel = |at: BlockPos| Some(BlockId::new((at.y != 0 || at.z != 0 || at.x > 50).into()));
    let cast = |motion| {
        let sweep = Sweep::new([0.0; 3], [1.0; 3], motion).unwrap();
        match sweep.cast(tunnel, is_solid) {
            SweepCast::Hit(hit) => Some((hit.face, hit.fraction)),
            _ => None,
        }
    };
    assert_eq!(cast([50.0, 0.0, 0.0]), None);
    assert_eq!(cast([100.0, 0.0, 0.0]), Some((Face::NegX, 0.5)));
    assert_eq!(cast([50.0, -1e-9, 0.0]), Some((Face::PosY, 0.0)));
}

#[test]
fn unknown_blocks_are_not_air_and_yield_to_a_certain_hit() {
    let sweep = Sweep::new([0.0; 3], [2.0, 1.0, 1.0], [0.0, -9.0, 0.0]).unwrap();
    let half_known = |block| move |at: BlockPos| (at.x == 1 || at.y == 0).then_some(block);
    assert_eq!(
        sweep.cast(half_known(BlockId::AIR), is_solid),
        SweepCast::Unknown(BlockPos::new(0, -1, 0))
    );
    let cast = sweep.cast(half_known(BlockId::new(1)), is_solid);
    assert!(matches!(cast, SweepCast::Hit(_)));
}

#[test]
fn a_long_sweep_ends_at_the_coordinate_limit() {
    let edge = f64::from(COORDINATE_LIMIT);
    let sweep = Sweep::new([edge - 9.0, 0.0, 0.0], [edge - 8.0, 1.0, 1.0], [1e300; 3]).unwrap();
    assert_eq!(
        sweep.cast(|_| Some(BlockId::AIR), is_solid),
        SweepCast::Clear
    );
    assert_eq!(Sweep::new([0.0; 3], [edge + 2.0; 3], [0.0; 3]), None);
    assert_eq!(Sweep::new([0.0; 3], [0.0; 3], [1.0; 3]), None);
    assert_eq!(Sweep::new([0.0; 3], [1.0; 3], [f64::NAN; 3]), None);
}
