//! One set of boxes gives one tree.

use proptest::prelude::*;
use voxweir_bvh::{Bvh, Executor, Plane, Ray, ScopedThreads, Serial, SimdPath};

use crate::scenes::{self, BUILDS, Build, Random, build_fast_on, config, cube};

pub(crate) const THREAD_COUNTS: [usize; 5] = [1, 2, 3, 8, 32];

/// Several times the 8,192 entries above which threads share a partition.
const LARGE: u32 = 36_000;

/// Claims many threads and runs no worker.
struct Idle;

impl Executor for Idle {
    fn thread_count(&self) -> usize {
        usize::MAX
    }

    fn run(&self, _: usize, _: &(dyn Fn() + Sync)) {}
}

/// Each scene's hash, once it has proved the same for every thread count, order and path.
fn hashes(build: Build) -> String {
    let mut hashes = String::new();
    for (name, scene) in scenes::ALL {
        let mut items = scene(LARGE);
        let expected = build(SimdPath::PORTABLE, &items, &Serial).unwrap();
        hashes += &format!("{name} {:016x}\n", expected.content_hash());
        let mut random = Random(7);
        for path in SimdPath::supported() {
            for threads in THREAD_COUNTS {
                random.shuffle(&mut items);
                let tree = build(path, &items, &ScopedThreads::new(threads)).unwrap();
                assert!(
                    tree == expected,
                    "{name} on {} with {threads} threads",
                    path.name()
                );
            }
        }
    }
    hashes
}

#[test]
fn fast_hashes_hold_for_every_thread_count_order_and_path() {
    insta::assert_snapshot!(hashes(build_fast_on), @"
    scattered ce8202499d98bc57
    identical a91e4bdaebcf4e83
    lattice 0924d376d7ba433b
    exponential 11d0e2241ebb5978
    collinear 91eee511299b41b2
    tied ec030cc07c176ed2
    vast 2a68abfb84273a6d
    ");
}

#[test]
fn hashes_hold_for_every_thread_count_order_and_path() {
    insta::assert_snapshot!(hashes(Bvh::build_on), @"
    scattered 03721d39c6347345
    identical bb71fbfc7634a9a7
    lattice b4da159f22275b5c
    exponential 3b3081999c3c6305
    collinear 22699965a829169b
    tied 5cff2fe3e7f8d55d
    vast fe7ba27e545d9c2b
    ");
}

#[test]
fn no_executor_changes_the_tree() {
    let items = scenes::scattered(LARGE);
    let expected = Bvh::build(&items, &Serial).unwrap();
    assert_eq!(Bvh::build(&items, &Idle).unwrap(), expected);
    assert_eq!(
        Bvh::build(&items, &ScopedThreads::new(0)).unwrap(),
        expected
    );
    #[cfg(feature = "rayon")]
    for threads in THREAD_COUNTS {
        let pool = rayon_core::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        assert_eq!(
            pool.install(|| Bvh::build(&items, &voxweir_bvh::Rayon))
                .unwrap(),
            expected
        );
    }
}

#[test]
fn the_sign_of_a_zero_leaves_no_trace() {
    let mut items = scenes::tied(3000);
    let trees = |items: &[_]| BUILDS.map(|build| build(SimdPath::best(), items, &Serial).unwrap());
    let expected = trees(&items);
    for item in &mut items {
        let coordinates = item.bounds.min.iter_mut().chain(&mut item.bounds.max);
        coordinates
            .filter(|value| **value == 0.0)
            .for_each(|zero| *zero = -*zero);
    }
    assert_eq!(trees(&items), expected);
}

#[test]
fn the_hash_sees_one_id_and_one_bit_of_one_box() {
    let mut items = scenes::scattered(1000);
    let hash = |items: &[_]| Bvh::build(items, &Serial).unwrap().content_hash();
    let original = hash(&items);
    items[500].id = 1000;
    let renamed = hash(&items);
    items[500].bounds.max[2] = items[500].bounds.max[2].next_up();
    assert!(original != renamed && renamed != hash(&items));
}

/// Everything that a series of queries reports, in order.
fn transcript(tree: &Bvh) -> Vec<u32> {
    let (mut random, mut words) = (Random(3), Vec::new());
    for _ in 0..50 {
        let (point, direction) = (random.point(60.0), random.point(2.0));
        let mut record = |candidate: voxweir_bvh::Candidate| {
            words.extend([candidate.id, candidate.distance.to_bits()]);
            candidate.id.is_multiple_of(8).then_some(candidate.distance)
        };
        tree.closest_hit(Ray::new(point, direction), &mut record);
        tree.any_hit(Ray::new(point, direction), &mut record);
        tree.sweep(
            voxweir_bvh::SweptBox {
                start: cube(point, 3.0),
                displacement: point,
            },
            &mut record,
        );
        tree.nearest(point, f32::INFINITY, &mut record);
        tree.overlapping(cube(point, 6.0), |id| words.push(id));
        let planes = [direction, random.point(2.0)].map(|normal| Plane {
            normal,
            offset: -15.0,
        });
        tree.in_frustum(&planes, |id| words.push(id));
    }
    tree.overlapping_pairs(|first, second| words.extend([first, second]));
    tree.overlapping_pairs_with(tree, |first, second| words.extend([first, second]));
    words
}

#[test]
fn queries_report_in_one_order_on_every_path() {
    let mut items = scenes::scattered(20_000);
    let expected = transcript(&Bvh::build_on(SimdPath::PORTABLE, &items, &Serial).unwrap());
    assert!(expected.len() > 50_000);
    for path in SimdPath::supported() {
        items.reverse();
        let tree = Bvh::build_on(path, &items, &ScopedThreads::new(3)).unwrap();
        assert!(transcript(&tree) == expected, "{}", path.name());
    }
}

proptest! {
    #![proptest_config(config(400))]

    /// Nodes of two items, and sweeps among equal centroids.
    #[test]
    fn small_sets_ignore_their_order(scene in 0..scenes::ALL.len(), count in 2..40_u32, seed: u64) {
        let mut items = scenes::ALL[scene].1(200);
        let mut random = Random(seed);
        random.shuffle(&mut items);
        items.truncate(count as usize);
        for build in BUILDS {
            let expected = build(SimdPath::best(), &items, &Serial).unwrap();
            for path in SimdPath::supported() {
                random.shuffle(&mut items);
                prop_assert_eq!(&build(path, &items, &Serial).unwrap(), &expected);
            }
        }
    }
}
