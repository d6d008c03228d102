//! Queries allocate nothing, and a build's memory grows linearly.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use voxweir_bvh::{
    Bvh, Candidate, FastBuilder, Instance, InstanceTree, PacketHits, Plane, Ray, RayPacket, Serial,
    SweptBox, Transform,
};

use crate::scenes::{self, cube};

thread_local! {
    static REQUESTED: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        REQUESTED.set(REQUESTED.get() + layout.size());
        // SAFETY: the caller's promises are the ones that this needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn bytes_requested_by<T>(work: impl FnOnce() -> T) -> usize {
    let before = REQUESTED.get();
    std::hint::black_box(work());
    REQUESTED.get() - before
}

#[test]
fn queries_allocate_nothing() {
    let tree = Bvh::build(&scenes::lattice(5000), &Serial).unwrap();
    let instances = [Instance::new(0, &tree, Transform::IDENTITY)];
    let scene = InstanceTree::build(instances, &Serial).unwrap();
    let mut results = [0; 11];
    let bytes = bytes_requested_by(|| {
        let (ray, start) = (Ray::new([-1.0; 3], [1.0; 3]), cube([2.0; 3], 5.0));
        let hit = |candidate: Candidate| Some(candidate.distance);
        results[0] += tree.closest_hit(ray, hit).iter().len();
        results[1] += tree.any_hit(ray, hit).iter().len();
        results[2] += tree
            .sweep(
                SweptBox {
                    start,
                    displacement: [9.0; 3],
                },
                hit,
            )
            .iter()
            .len();
        results[3] += tree.nearest([-9.0; 3], f32::INFINITY, hit).iter().len();
        tree.overlapping(start, |_| results[4] += 1);
        tree.in_frustum(&[Plane::from([1.0, 1.0, 0.0, -9.0])], |_| results[5] += 1);
        tree.overlapping_pairs(|_, _| results[6] += 1);
        tree.overlapping_pairs_with(&tree, |_, _| results[7] += 1);
        let mut hits = [PacketHits::default()];
        tree.closest_hits(&[RayPacket::new(&[ray])], &mut hits, |it| it.distances);
        results[8] += hits[0].to_array().iter().flatten().count();
        results[9] += scene.closest_hit(ray, |it| Some(it.distance)).iter().len();
        scene.overlapping(start, |_, _| results[10] += 1);
    });
    assert!(
        bytes == 0 && !results.contains(&0),
        "{bytes} bytes for {results:?}"
    );
}

#[test]
fn a_fast_builder_reuses_its_large_arrays() {
    let items = scenes::scattered(300_000);
    let (mut builder, mut tree) = (FastBuilder::new(), Bvh::default());
    let [first, second] =
        [(); 2].map(|()| bytes_requested_by(|| builder.rebuild(&mut tree, &items, &Serial)));
    assert!(
        first - second > 88 * items.len() + tree.node_bytes(),
        "{first}, then {second}"
    );
}

#[test]
fn a_build_takes_a_bounded_number_of_bytes_an_item() {
    for count in [100_000, 1_000_000] {
        let items = scenes::scattered(count);
        // A few megabytes go on aligning each of three large arrays.
        let bytes = bytes_requested_by(|| Bvh::build(&items, &Serial));
        assert!(
            (64 * items.len()..128 * items.len() + (12 << 20)).contains(&bytes),
            "{bytes}"
        );
    }
}
