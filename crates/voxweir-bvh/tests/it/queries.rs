//! Every query against brute force.
//!
//! Coordinates are small multiples of a half, and directions are zero or powers of two. So the
//! reference is exact, and rays often run along a face or through an edge.

use std::ops::ControlFlow;

use proptest::collection::vec;
use proptest::prelude::*;
use voxweir_bvh::{Aabb, Bvh, Candidate, Hit, Item, Plane, Ray, Serial, SimdPath, SweptBox};

use crate::scenes::{self, Random, config, cube};

pub(crate) fn point() -> impl Strategy<Value = [f32; 3]> {
    [-12..12, -12..12, -12..12].prop_map(|halves: [i32; 3]| halves.map(|half| half as f32 / 2.0))
}

pub(crate) fn aabb() -> impl Strategy<Value = Aabb> {
    (point(), [0..5_u8, 0..5, 0..5]).prop_map(|(min, size)| {
        Aabb::new(min, [0, 1, 2].map(|i| min[i] + f32::from(size[i]) / 2.0))
    })
}

pub(crate) fn direction() -> impl Strategy<Value = [f32; 3]> {
    let steps = [0.0, -0.0, 1.0, -1.0, 0.5, -0.25, 8.0, -4.0];
    [0..8_usize, 0..8, 0..8].prop_map(move |picks| picks.map(|pick| steps[pick]))
}

pub(crate) fn items() -> impl Strategy<Value = Vec<Item>> {
    (any::<u64>(), prop_oneof![0..12_u32, 0..600_u32]).prop_map(|(seed, count)| {
        let mut random = Random(seed);
        let mut item = |number: u32| {
            let min = [(); 3].map(|()| random.below(24) as f32 / 2.0 - 6.0);
            let max = min.map(|low| low + random.below(5) as f32 / 2.0);
            Item::new(u32::MAX - number * 7_000_000, Aabb::new(min, max))
        };
        (0..count).map(&mut item).collect()
    })
}

pub(crate) fn trees(items: &[Item]) -> impl Iterator<Item = Bvh> {
    let trees = SimdPath::supported().map(|path| Bvh::build_on(path, items, &Serial).unwrap());
    trees.chain([Bvh::build_fast(items, &Serial).unwrap()])
}

pub(crate) fn sorted<T: Ord>(mut values: Vec<T>) -> Vec<T> {
    values.sort();
    values
}

pub(crate) fn ids(items: &[Item], keep: impl Fn(&Aabb) -> bool) -> Vec<u32> {
    sorted(
        items
            .iter()
            .filter(|item| keep(&item.bounds))
            .map(|item| item.id)
            .collect(),
    )
}

/// When a moving box first touches a still one.
pub(crate) fn first_touch(
    start: Aabb,
    direction: [f32; 3],
    limit: f32,
    still: &Aabb,
) -> Option<f32> {
    let (mut entry, mut exit) = (0.0_f32, limit);
    for (axis, step) in direction.into_iter().enumerate() {
        let (low, high) = (
            still.min[axis] - start.max[axis],
            still.max[axis] - start.min[axis],
        );
        if step != 0.0 {
            entry = entry.max((low / step).min(high / step));
            exit = exit.min((low / step).max(high / step));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (entry <= exit).then_some(entry)
}

/// A stand-in for a shape: a third are missed, and a third are hit some way behind their boxes.
pub(crate) fn shape(id: u32, box_distance: f32) -> Option<f32> {
    [None, Some(box_distance), Some(box_distance + 0.75)][id as usize % 3]
}

pub(crate) fn test_shape(candidate: Candidate) -> Option<f32> {
    shape(candidate.id, candidate.distance)
}

pub(crate) fn closest(
    items: &[Item],
    limit: f32,
    to: impl Fn(&Aabb) -> Option<f32>,
) -> Option<(f32, u32)> {
    let hits = items
        .iter()
        .filter_map(|item| Some((shape(item.id, to(&item.bounds)?)?, item.id)));
    hits.filter(|hit| hit.0 <= limit)
        .min_by(|first, second| first.partial_cmp(second).unwrap())
}

pub(crate) fn plain(hit: Option<Hit>) -> Option<(f32, u32)> {
    hit.map(|hit| (hit.distance, hit.id))
}

pub(crate) fn pairs_by_brute_force(first: &[Item], second: &[Item]) -> Vec<(u32, u32)> {
    let mut pairs = Vec::new();
    for one in first {
        let others = second
            .iter()
            .filter(|other| one.bounds.overlaps(&other.bounds));
        pairs.extend(others.map(|other| (one.id, other.id)));
    }
    sorted(pairs)
}

pub(crate) fn assert_own_pairs(tree: &Bvh, items: &[Item]) {
    let mut expected = pairs_by_brute_force(items, items);
    expected.retain(|(first, second)| first < second);
    let mut found = Vec::new();
    tree.overlapping_pairs(|first, second| found.push((first, second)));
    assert_eq!(sorted(found), expected);
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn rays(items in items(), rays in vec((point(), direction(), 0..12_u8), 24)) {
        for tree in trees(&items) {
            for &(origin, direction, reach) in &rays {
                let limit = if reach > 7 { f32::INFINITY } else { reach.into() };
                let ray = Ray::new(origin, direction).with_max_distance(limit);
                let to = |bounds: &Aabb| first_touch(cube(origin, 0.0), direction, limit, bounds);
                let expected = closest(&items, limit, to);
                prop_assert_eq!(plain(tree.closest_hit(ray, test_shape)), expected);

                let any = tree.any_hit(ray, test_shape);
                let named: Vec<_> = items.iter().filter(|item| any.is_some_and(|hit| hit.id == item.id)).copied().collect();
                prop_assert_eq!(any.is_some(), expected.is_some());
                prop_assert_eq!(plain(any), closest(&named, limit, to));

                let mut reached = Vec::new();
                tree.closest_hit(ray, |candidate| {
                    reached.push(candidate.id);
                    None
                });
                prop_assert_eq!(sorted(reached), ids(&items, |bounds| to(bounds).is_some()));
            }
        }
    }

    #[test]
    fn swept_boxes(items in items(), sweeps in vec((aabb(), direction()), 24)) {
        for tree in trees(&items) {
            for &(start, displacement) in &sweeps {
                let expected = closest(&items, 1.0, |bounds| first_touch(start, displacement, 1.0, bounds));
                prop_assert_eq!(plain(tree.sweep(SweptBox { start, displacement }, test_shape)), expected);
            }
        }
    }

    #[test]
    fn nearest(items in items(), points in vec((point(), 0..8_u8), 24)) {
        for tree in trees(&items) {
            for &(point, reach) in &points {
                let limit = if reach > 4 { f32::INFINITY } else { reach.into() };
                let expected = closest(&items, limit, |Aabb { min, max }| {
                    Some((0..3).map(|i| (point[i] - point[i].clamp(min[i], max[i])).powi(2)).sum())
                });
                prop_assert_eq!(plain(tree.nearest(point, limit, test_shape)), expected);
            }
        }
    }

    #[test]
    fn boxes(items in items(), mut regions in vec(aabb(), 24)) {
        regions.push(Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3]));
        regions.push(Aabb::new([0.0, f32::NEG_INFINITY, 1.0], [f32::INFINITY, 0.0, 1.0]));
        for tree in trees(&items) {
            for region in &regions {
                let mut found = Vec::new();
                tree.overlapping(*region, |id| found.push(id));
                prop_assert_eq!(sorted(found), ids(&items, |bounds| bounds.overlaps(region)));
            }
        }
    }

    #[test]
    fn frusta(items in items(), frusta in vec(vec((direction(), -8..40_i8), 0..10), 8)) {
        for tree in trees(&items) {
            for planes in &frusta {
                let planes: Vec<_> = planes.iter().map(|&(normal, offset)| Plane { normal, offset: offset.into() }).collect();
                let has_a_corner_inside = |Aabb { min, max }: &Aabb, plane: &Plane| (0..8).any(|corner| {
                    let terms = (0..3).map(|i| plane.normal[i] * [min, max][corner >> i & 1][i]);
                    terms.sum::<f32>() + plane.offset >= 0.0
                });
                let expected = ids(&items, |bounds| planes.iter().all(|plane| has_a_corner_inside(bounds, plane)));
                let mut found = Vec::new();
                tree.in_frustum(&planes, |id| found.push(id));
                prop_assert_eq!(sorted(found), expected);
            }
        }
    }

    #[test]
    fn pairs(first in items(), second in items()) {
        let expected = pairs_by_brute_force(&first, &second);
        for (tree, other) in trees(&first).zip(trees(&second)) {
            assert_own_pairs(&tree, &first);
            let mut found = Vec::new();
            tree.overlapping_pairs_with(&other, |one, other| found.push((one, other)));
            prop_assert_eq!(&sorted(found), &expected);
        }
    }
}

#[test]
fn pairs_are_found_in_awkward_scenes() {
    for (_, scene) in scenes::ALL {
        let items = scene(700);
        assert_own_pairs(&Bvh::build(&items, &Serial).unwrap(), &items);
    }
}

#[test]
fn a_ray_aimed_at_a_corner_reaches_the_box_despite_rounding() {
    let items = scenes::scattered(2000);
    let tree = Bvh::build(&items, &Serial).unwrap();
    for item in &items {
        // From the origin the direction is exact, and only the tree's own arithmetic rounds.
        let corner = [item.bounds.min[0], item.bounds.max[1], item.bounds.min[2]];
        let only_this = |candidate: Candidate| (candidate.id == item.id).then_some(1.0);
        assert!(
            tree.any_hit(Ray::new([0.0; 3], corner), only_this)
                .is_some(),
            "{item:?}"
        );
    }
}

#[test]
fn a_closure_can_stop_a_query() {
    let tree = Bvh::build(&scenes::identical(500), &Serial).unwrap();
    let mut calls = 0;
    let mut stop_at_three = || {
        calls += 1;
        if calls % 3 == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    tree.overlapping(cube([0.0; 3], 9.0), |_| stop_at_three());
    tree.in_frustum(&[], |_| stop_at_three());
    tree.overlapping_pairs(|_, _| stop_at_three());
    tree.overlapping_pairs_with(&tree, |_, _| stop_at_three());
    assert_eq!(calls, 12);
}

#[test]
fn queries_that_are_not_numbers_reach_nothing() {
    let tree = Bvh::build(&scenes::lattice(100), &Serial).unwrap();
    let never = |candidate: Candidate| -> Option<f32> { panic!("reached {candidate:?}") };
    for bad in [[f32::NAN, 0.5, 0.5], [0.5, f32::INFINITY, 0.5]] {
        assert_eq!(tree.closest_hit(Ray::new(bad, [1.0; 3]), never), None);
        assert_eq!(tree.any_hit(Ray::new([0.5; 3], bad), never), None);
        assert_eq!(
            tree.sweep(
                SweptBox {
                    start: cube(bad, 1.0),
                    displacement: [1.0; 3]
                },
                never
            ),
            None
        );
        assert_eq!(tree.nearest(bad, f32::INFINITY, never), None);
        tree.overlapping::<()>(Aabb::new(bad, [9.0; 3]), |id| panic!("reached {id}"));
    }
    for limit in [f32::NAN, -1.0] {
        assert_eq!(
            tree.closest_hit(Ray::new([0.5; 3], [1.0; 3]).with_max_distance(limit), never),
            None
        );
        assert_eq!(tree.nearest([0.5; 3], limit, never), None);
    }
    assert_eq!(
        tree.closest_hit(Ray::new([0.5; 3], [1.0; 3]), |_| Some(f32::NAN)),
        None
    );
}
