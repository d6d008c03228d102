//! Building over a million random boxes, and casting rays at them.

use parry3d::partitioning::{self, BvhBuildStrategy};
use voxweir_benches::boxes::{rays, scattered};
use voxweir_bvh::{Bvh, Ray, ScopedThreads, Serial, SimdPath};
use voxweir_compare::{Suite, TimeUnit};

use crate::embree::Embree;
use crate::embree_api::Quality;
use crate::moving::to_parry;
use crate::{EMBREE, RAY_COUNT, assert_same_hits, cast_all};

pub(crate) fn race(suite: &mut Suite, path: SimdPath, embree: Result<&Embree, &str>) {
    let items = scattered(1_000_000);
    let build = || Bvh::build_on(path, &items, &Serial).unwrap();
    let milliseconds = TimeUnit::milliseconds;

    if suite.wants("build-boxes") {
        let row = suite.row("build-boxes", EMBREE);
        match embree.map(|embree| embree.boxes(&items, Quality::Medium)) {
            Ok(scene) => row
                .in_cpu_time()
                .time(milliseconds(), build, || scene.rebuild()),
            Err(reason) => row.missing(milliseconds().name(), reason),
        }
        let leaves: Vec<_> = items.iter().map(to_parry).collect();
        let theirs = || partitioning::Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves);
        assert_eq!(theirs().leaf_count() as usize, build().len());
        suite
            .row("build-boxes", "parry-binned")
            .in_cpu_time()
            .time(milliseconds(), build, theirs);
    }

    if suite.wants("build-boxes-2-threads") {
        let shared = || Bvh::build_on(path, &items, &ScopedThreads::new(2)).unwrap();
        assert_eq!(shared(), build());
        suite
            .row("build-boxes-2-threads", "one-thread")
            .time(milliseconds(), shared, build);
    }

    if suite.wants("rays-boxes") {
        let (row, unit) = (
            suite.row("rays-boxes", EMBREE),
            TimeUnit::nanoseconds().per(RAY_COUNT, "ray"),
        );
        match embree.map(|embree| embree.boxes(&items, Quality::Medium)) {
            Ok(scene) => {
                let tree = build();
                let rays = rays(tree.bounds().unwrap(), RAY_COUNT);
                let ours = |ray: &Ray| {
                    Some(
                        tree.closest_hit(*ray, |reached| Some(reached.distance))?
                            .distance,
                    )
                };
                let theirs = |ray: &Ray| scene.cast(ray);
                assert_same_hits(&rays, ours, theirs);
                row.in_cpu_time()
                    .time(unit, || cast_all(&rays, ours), || cast_all(&rays, theirs));
            }
            Err(reason) => row.missing(unit.name(), reason),
        }
    }
}
