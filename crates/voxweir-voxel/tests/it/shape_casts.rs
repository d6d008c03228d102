//! Rays and sweeps among shapes, against a list of every box in the scene.

use std::array::from_fn;
use std::collections::HashMap;
use std::sync::LazyLock;

use proptest::prelude::*;
use voxweir_voxel::{
    Block, BlockId, BlockPos, BlockRegistry, Face, Ray, RayCast, Shape, Sweep, SweepCast,
};

type Cuboid = [[f64; 3]; 2];
type Scene = HashMap<[i32; 3], u16>;

const STONE: u16 = 1;
const WATER: u16 = 2;
const FENCE: u16 = 3;
const SLAB: u16 = 4;
const PLANT: u16 = 45;

static BLOCKS: LazyLock<BlockRegistry> = LazyLock::new(|| {
    let shaped = |name, shape| Block::opaque(name, [9; 3]).with_shape(shape);
    let first = [
        shaped("stone", Shape::cube()),
        shaped("water", Shape::fluid(14)),
        shaped("fence", Shape::fence()),
        shaped("slab", Shape::slab(Face::NegY)),
    ];
    let all = first.into_iter().chain(crate::shape::all_stairs());
    let mut blocks = BlockRegistry::new();
    for block in all.chain([shaped("plant", Shape::cross())]) {
        blocks.register(block).unwrap();
    }
    blocks
});

fn scenes() -> impl Strategy<Value = Scene> {
    let block = prop_oneof![STONE..=SLAB, WATER..=FENCE, SLAB..PLANT];
    prop::collection::hash_map(prop::array::uniform3(-2..2), block, 0..40)
}

/// What is drawn, or else what is collided with.
fn boxes(scene: &Scene, is_drawn: bool) -> Vec<Cuboid> {
    let plain = |block: u16| -> Vec<Cuboid> {
        let colliders = BLOCKS.as_slice()[usize::from(block)]
            .shape()
            .colliders()
            .iter();
        colliders
            .map(|it| [it.min(), it.max()].map(|at| at.map(|c| f64::from(c) * 16.0)))
            .collect()
    };
    let mut all = Vec::new();
    for (&at, &block) in scene {
        let beside = |side: Face| {
            scene
                .get(&BlockPos::from(at).neighbour(side).to_array())
                .copied()
        };
        let mut own = match block {
            WATER if is_drawn && beside(Face::PosY) != Some(WATER) => {
                vec![[[0.0; 3], [16.0, 14.0, 16.0]]]
            }
            FENCE => vec![[
                [6.0, 0.0, 6.0],
                [10.0, if is_drawn { 16.0 } else { 24.0 }, 10.0],
            ]],
            _ => plain(block),
        };
        for side in Face::ALL
            .into_iter()
            .filter(|side| block == FENCE && side.axis() != 1)
        {
            let is_wall = |other| {
                [[4.0, 4.0], [4.0, 12.0], [12.0, 4.0], [12.0, 12.0]]
                    .iter()
                    .all(|&[across, y]| {
                        let mut point = [across, y, across];
                        point[side.axis()] = if side.is_positive() { 4.0 } else { 12.0 };
                        plain(other)
                            .iter()
                            .any(|[min, max]| (0..3).all(|i| (min[i]..max[i]).contains(&point[i])))
                    })
            };
            if beside(side).is_some_and(|it| it == FENCE || it != WATER && is_wall(it)) {
                let rails = match is_drawn {
                    true => vec![
                        [[7.0, 6.0, 7.0], [9.0, 9.0, 9.0]],
                        [[7.0, 12.0, 7.0], [9.0, 15.0, 9.0]],
                    ],
                    false => vec![own[0]],
                };
                for mut rail in rails {
                    let ends = if side.is_positive() {
                        [10.0, 16.0]
                    } else {
                        [0.0, 6.0]
                    };
                    [rail[0][side.axis()], rail[1][side.axis()]] = ends;
                    own.push(rail);
                }
            }
        }
        let place = |corner: [f64; 3]| from_fn(|axis| f64::from(at[axis]) + corner[axis] / 16.0);
        all.extend(own.into_iter().map(|cuboid| cuboid.map(place)));
    }
    all
}

/// When a moving box starts and stops to overlap another.
fn overlap([min, max]: Cuboid, motion: [f64; 3], [low, high]: Cuboid) -> Option<[f64; 2]> {
    let (mut near, mut far) = (f64::NEG_INFINITY, f64::INFINITY);
    for axis in 0..3 {
        let gaps = [low[axis] - max[axis], high[axis] - min[axis]];
        if motion[axis] != 0.0 {
            let [a, b] = gaps.map(|gap| gap / motion[axis]);
            (near, far) = (near.max(a.min(b)), far.min(a.max(b)));
        } else if gaps[0] >= 0.0 || gaps[1] <= 0.0 {
            return None;
        }
    }
    (near < far && far > 0.0).then_some([near, far])
}

fn lookup(scene: &Scene) -> impl Fn(BlockPos) -> Option<BlockId> {
    |at| {
        Some(BlockId::new(
            scene.get(&at.to_array()).copied().unwrap_or(0),
        ))
    }
}

fn is_solid(block: BlockId) -> bool {
    !block.is_air()
}

/// Eighths often touch faces, edges and corners exactly.
fn length(range: std::ops::Range<i32>) -> impl Strategy<Value = f64> {
    let [low, high] = [range.start, range.end].map(|eighths| f64::from(eighths) / 8.0);
    prop_oneof![2 => range.prop_map(|eighths| f64::from(eighths) / 8.0), 1 => low..high]
}

proptest! {
    #![proptest_config(crate::seeded(3000))]

    #[test]
    fn a_ray_meets_the_first_drawn_box(
        scene in scenes(),
        origin in prop::array::uniform3(-3.0..3.0_f64),
        target in prop::array::uniform3(-2.0..2.0_f64),
        flat_axis in 0..6_usize,
        reach in 0.0..9.0,
    ) {
        let direction = from_fn(|axis| if axis == flat_axis { 0.0 } else { target[axis] - origin[axis] });
        let ray = Ray::new(origin, direction).unwrap();
        let unit = from_fn(|axis| ray.point_at(1.0)[axis] - origin[axis]);
        let spans = boxes(&scene, true).into_iter().filter_map(|it| overlap([origin; 2], unit, it));
        let first = spans.map(|[near, _]| near).reduce(f64::min).filter(|&near| near <= reach);
        match (ray.cast_shapes(reach, &BLOCKS, lookup(&scene), is_solid), first) {
            (RayCast::Hit(hit), Some(near)) => {
                prop_assert!((hit.distance - near.max(0.0)).abs() < 1e-9, "{hit:?} {near}");
                prop_assert_eq!(hit.face.is_none(), near < 0.0);
                if let Some(face) = hit.face {
                    let sixteenths = ray.point_at(hit.distance)[face.axis()] * 16.0;
                    prop_assert!((sixteenths - sixteenths.round()).abs() < 1e-9);
                    prop_assert_eq!(face.is_positive(), unit[face.axis()] < 0.0);
                }
            }
            other => prop_assert_eq!(other, (RayCast::Miss, None)),
        }
    }

    #[test]
    fn a_box_meets_the_first_collider_that_it_does_not_start_in(
        scene in scenes(),
        min in prop::array::uniform3(length(-24..20)),
        size in prop::array::uniform3(length(1..10)),
        motion in prop::array::uniform3(prop_oneof![3 => length(-32..32), 1 => Just(0.0)]),
    ) {
        let moving = [min, from_fn(|axis| min[axis] + size[axis])];
        let spans = boxes(&scene, false).into_iter().filter_map(|it| overlap(moving, motion, it));
        let first = spans.map(|[near, _]| near).filter(|near| (0.0..1.0).contains(near)).reduce(f64::min);
        match Sweep::new(min, moving[1], motion).unwrap().cast_shapes(&BLOCKS, lookup(&scene), is_solid) {
            SweepCast::Hit(hit) => {
                prop_assert_eq!(Some(hit.fraction), first);
                let (axis, front) = (hit.face.axis(), usize::from(!hit.face.is_positive()));
                prop_assert!((moving[front][axis] + hit.fraction * motion[axis] - hit.plane).abs() < 1e-9);
            }
            other => prop_assert_eq!((other, first), (SweepCast::Clear, None)),
        }
    }
}

#[test]
fn a_ray_meets_a_plant_from_either_side_and_a_box_passes_through() {
    let scene = Scene::from([([0; 3], PLANT)]);
    for (x, distance) in [(-1.0, 1.25), (2.0, 1.25)] {
        let ray = Ray::new([x, 0.5, 0.25], [0.5 - x, 0.0, 0.0]).unwrap();
        let cast = ray.cast_shapes(9.0, &BLOCKS, lookup(&scene), is_solid);
        assert!(matches!(cast, RayCast::Hit(hit) if (hit.distance - distance).abs() < 1e-9));
    }
    let fall = Sweep::new([0.0, 2.0, 0.0], [1.0, 3.0, 1.0], [0.0, -9.0, 0.0]).unwrap();
    assert_eq!(
        fall.cast_shapes(&BLOCKS, lookup(&scene), is_solid),
        SweepCast::Clear
    );
}

#[test]
fn what_depends_on_an_unknown_block_is_unknown() {
    let world = |block| {
        move |at: BlockPos| {
            (at.x <= 0 && at.y >= 0).then_some(BlockId::new(if at == BlockPos::default() {
                block
            } else {
                0
            }))
        }
    };
    let down = Ray::new([0.5, 3.0, 0.5], [0.0, -1.0, 0.0]).unwrap();
    let fall =
        |depth: f64| Sweep::new([0.2, 2.0, 0.2], [0.8, 3.0, 0.8], [0.0, -depth, 0.0]).unwrap();
    let east = BlockPos::new(1, 0, 0);
    assert_eq!(
        down.cast_shapes(9.0, &BLOCKS, world(FENCE), is_solid),
        RayCast::Unknown(east)
    );
    assert_eq!(
        fall(4.0).cast_shapes(&BLOCKS, world(FENCE), is_solid),
        SweepCast::Unknown(east)
    );

    // An unknown fence would reach as high as the slab, and no higher.
    let on_slab = fall(4.0).cast_shapes(&BLOCKS, world(SLAB), is_solid);
    assert!(matches!(on_slab, SweepCast::Hit(hit) if hit.plane == 0.5));
    assert_eq!(
        fall(1.5).cast_shapes(&BLOCKS, world(0), is_solid),
        SweepCast::Clear
    );
    let below = SweepCast::Unknown(BlockPos::new(0, -1, 0));
    assert_eq!(fall(1.6).cast_shapes(&BLOCKS, world(0), is_solid), below);
}
