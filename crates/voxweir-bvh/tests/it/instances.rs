//! A tree of trees against every item of every instance, taken into the world one by one.

use std::ops::ControlFlow;

use glam::{Affine3A, Quat, Vec3};
use proptest::collection::vec;
use proptest::prelude::*;
use voxweir_bvh::{
    Aabb, Bvh, BvhError, Instance, InstanceCandidate, InstanceTree, Item, Plane, Ray, Serial,
    Transform,
};

use crate::queries::{aabb, direction, first_touch, items, point, shape, sorted};
use crate::scenes::{self, Random, config, cube};

/// Quarter turns, mirrors and scales by powers of two, which keep boxes boxes and numbers exact.
fn transform() -> impl Strategy<Value = Transform> {
    let order = Just([0_usize, 1, 2]).prop_shuffle();
    (order, [0..4_usize, 0..4, 0..4], point()).prop_map(|(order, scales, translation)| {
        let mut axes = [[0.0; 3]; 3];
        for axis in 0..3 {
            axes[axis][order[axis]] = [1.0, -1.0, 2.0, -0.5][scales[axis]];
        }
        Transform { axes, translation }
    })
}

fn in_world(Transform { axes, translation }: Transform, bounds: Aabb) -> Aabb {
    let affine = Affine3A::from_cols_array_2d(&[axes[0], axes[1], axes[2], translation]);
    let corners = (0..8).map(|corner| {
        let corner = [0, 1, 2].map(|axis| [bounds.min, bounds.max][corner >> axis & 1][axis]);
        cube(affine.transform_point3(corner.into()).into(), 0.0)
    });
    corners.reduce(|all, corner| all.union(&corner)).unwrap()
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn every_query_matches_brute_force_before_and_after_a_refit(
        models in vec(items(), 3),
        placed in vec((0..3_usize, [transform(), transform()]), 0..24),
        queries in vec((point(), direction(), aabb()), 8),
    ) {
        let trees: Vec<Bvh> = models.iter().map(|items| Bvh::build(items, &Serial).unwrap()).collect();
        // Ids run against the order of the input.
        let instances = (0..100).rev().zip(&placed).map(|(id, (model, at))| Instance::new(id, &trees[*model], at[0]));
        let mut scene = InstanceTree::build(instances, &Serial).unwrap();
        for round in 0..2 {
            let mut flat = Vec::new();
            for (instance, (model, at)) in (0..100).rev().zip(&placed) {
                prop_assert_eq!(scene.get(instance).unwrap().transform, at[round]);
                flat.extend(models[*model].iter().map(|item| ((instance, item.id), in_world(at[round], item.bounds))));
            }
            let matching = |keep: &dyn Fn(&Aabb) -> bool| sorted(flat.iter().filter(|it| keep(&it.1)).map(|it| it.0).collect());
            for &(origin, direction, mut region) in &queries {
                let hits = flat.iter().filter_map(|(ids, bounds)| {
                    Some((shape(ids.1, first_touch(cube(origin, 0.0), direction, 6.0, bounds)?)?, *ids))
                });
                let hits: Vec<_> = hits.filter(|hit| hit.0 <= 6.0).collect();
                let ray = Ray::new(origin, direction).with_max_distance(6.0);
                let test = |reached: InstanceCandidate| shape(reached.id, reached.distance);
                let [closest, any] = [scene.closest_hit(ray, test), scene.any_hit(ray, test)]
                    .map(|hit| hit.map(|hit| (hit.distance, (hit.instance, hit.id))));
                prop_assert_eq!(closest, hits.iter().copied().min_by(|a, b| a.partial_cmp(b).unwrap()));
                prop_assert!(any.map_or(hits.is_empty(), |any| hits.contains(&any)));

                if direction[0] > 0.0 {
                    (region.min[1], region.max[2]) = (f32::NEG_INFINITY, f32::INFINITY);
                }
                let mut found = Vec::new();
                scene.overlapping(region, |instance, id| found.push((instance, id)));
                prop_assert_eq!(sorted(found), matching(&|bounds| bounds.overlaps(&region)));

                let (mut found, plane) = (Vec::new(), Plane { normal: direction, offset: origin[0] });
                scene.in_frustum([plane], |instance, id| found.push((instance, id)));
                let highest = |bounds: &Aabb, axis: usize| (direction[axis] * bounds.min[axis]).max(direction[axis] * bounds.max[axis]);
                let is_inside = |bounds: &Aabb| (0..3).map(|axis| highest(bounds, axis)).sum::<f32>() + origin[0] >= 0.0;
                prop_assert_eq!(sorted(found), matching(&is_inside));
            }
            scene.refit(|id, transform| *transform = placed[99 - id as usize].1[1]).unwrap();
        }
    }
}

#[test]
fn rotated_and_sheared_instances_lose_no_item() {
    let (mut random, items) = (Random(6), scenes::scattered(60));
    let tree = Bvh::build(&items, &Serial).unwrap();
    let affines = [(); 20].map(|()| {
        let [first, second] =
            [(); 2].map(|()| Affine3A::from_quat(Quat::from_scaled_axis(random.point(6.0).into())));
        let scale = Affine3A::from_scale(Vec3::from(random.point(1.0)) + 1.0);
        Affine3A::from_translation(random.point(300.0).into()) * first * scale * second
    });
    let instance =
        |(id, affine): (u32, &Affine3A)| Instance::new(id, &tree, affine.to_cols_array_2d().into());
    let scene = InstanceTree::build((0..).zip(&affines).map(instance), &Serial).unwrap();
    for (instance, affine) in (0..).zip(&affines) {
        for item in &items {
            let centre = Vec3::from(item.bounds.min).midpoint(item.bounds.max.into());
            let (target, origin) = (
                affine.transform_point3(centre),
                Vec3::from(random.point(300.0)),
            );
            let ray = Ray::new(origin.into(), (target - origin).into());
            let hit = scene.closest_hit(ray, |reached| {
                ((reached.instance, reached.id) == (instance, item.id)).then(|| {
                    let end = Vec3::from(reached.ray.origin) + Vec3::from(reached.ray.direction);
                    assert!(end.distance(centre) < 1e-3);
                    1.0
                })
            });
            assert!(hit.is_some());

            let mut is_found = false;
            scene.overlapping(cube(target.into(), 0.0), |at, id| {
                is_found |= (at, id) == (instance, item.id)
            });
            assert!(is_found);
        }
    }
    let mut visits = 0;
    scene.in_frustum([], |_, _| {
        visits += 1;
        ControlFlow::Break(())
    });
    assert_eq!((visits, scene.len()), (1, 20));
}

#[test]
fn a_bad_instance_is_named_and_a_refit_leaves_it_where_it_was() {
    let tree = Bvh::build(&[Item::new(0, cube([0.0; 3], 2.0))], &Serial).unwrap();
    let good = |id| Instance::new(id, &tree, Transform::IDENTITY);
    let refusal = InstanceTree::build([9, 4, 9, 4].map(good), &Serial).unwrap_err();
    assert!(matches!(refusal, BvhError::DuplicateId { id: 4, .. }));

    for scale in [0.0, f32::NAN, f32::INFINITY, f32::MAX] {
        let mut bad = Transform::IDENTITY;
        bad.axes[1][1] = scale;
        let refusal =
            InstanceTree::build([good(1), Instance::new(2, &tree, bad)], &Serial).unwrap_err();
        assert_eq!(
            refusal.to_string(),
            "the transform of instance 2 is not finite, cannot be inverted, or takes its tree beyond the range of f32"
        );

        let mut scene = InstanceTree::build([1, 2, 3, 4].map(good), &Serial).unwrap();
        let away = Transform::from_translation([9.0; 3]);
        let moved = scene.refit(|id, transform| *transform = if id % 2 == 0 { bad } else { away });
        assert_eq!(moved, Err(refusal));
        let mut stayed = Vec::new();
        scene.overlapping(cube([0.0; 3], 1.0), |instance, _| stayed.push(instance));
        assert_eq!(sorted(stayed), [2, 4]);
    }
}
