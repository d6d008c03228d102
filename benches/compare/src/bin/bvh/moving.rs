//! A broad phase: every box moves, the tree is mended, and the overlapping pairs are listed.

use std::time::Instant;

use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{self, BvhBuildStrategy, BvhWorkspace};
use voxweir_benches::boxes::Swarm;
use voxweir_bvh::{Bvh, DynamicBvh, Item, Serial, SimdPath};
use voxweir_compare::Suite;

const COUNT: usize = 100_000;

/// Steps before the timing starts, so that neither tree lives off its first build.
const WEARING_STEPS: usize = 150;

type Pairs = Vec<(u32, u32)>;

pub(crate) fn to_parry(item: &Item) -> Aabb {
    Aabb::new(item.bounds.min.into(), item.bounds.max.into())
}

/// One side's own copy of the boxes, and its way to find their pairs.
struct Side<F> {
    swarm: Swarm,
    pairs: Pairs,
    find_pairs: F,
}

impl<F: FnMut(&[Item], &mut Pairs)> Side<F> {
    fn worn(swarm: Swarm, find_pairs: F) -> Self {
        let mut side = Self {
            swarm,
            pairs: Vec::new(),
            find_pairs,
        };
        for _ in 0..WEARING_STEPS {
            side.milliseconds_a_step();
        }
        side
    }

    fn milliseconds_a_step(&mut self) -> f64 {
        self.swarm.step();
        self.pairs.clear();
        let start = Instant::now();
        (self.find_pairs)(self.swarm.items(), &mut self.pairs);
        start.elapsed().as_secs_f64() * 1e3
    }

    fn sorted_pairs(&self) -> Pairs {
        let mut pairs: Pairs = self
            .pairs
            .iter()
            .map(|&(a, b)| (a.min(b), a.max(b)))
            .collect();
        pairs.sort_unstable();
        pairs
    }
}

pub(crate) fn race(suite: &mut Suite, path: SimdPath) {
    if !suite.wants("moving-pairs") {
        return;
    }
    let swarm = Swarm::new(COUNT);

    let mut tree = DynamicBvh::from(Bvh::build_on(path, swarm.items(), &Serial).unwrap());
    let mut ours = Side::worn(swarm.clone(), |items, pairs| {
        tree.refit(|id| items[id as usize].bounds).unwrap();
        tree.refine(COUNT / 4);
        tree.overlapping_pairs(|first, second| pairs.push((first, second)));
    });

    let leaves: Vec<_> = swarm.items().iter().map(to_parry).collect();
    let mut tree = partitioning::Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves);
    let mut workspace = BvhWorkspace::default();
    let mut theirs = Side::worn(swarm, |items, pairs| {
        for item in items {
            tree.insert_or_update_partially(to_parry(item), item.id, 0.0);
        }
        tree.optimize_incremental(&mut workspace);
        tree.refit(&mut workspace);
        tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| pairs.push((a, b)));
    });

    assert!(ours.pairs.len() > COUNT / 4 && ours.sorted_pairs() == theirs.sorted_pairs());
    let row = suite.row("moving-pairs", "parry");
    row.measure(
        "ms/step",
        || ours.milliseconds_a_step(),
        || theirs.milliseconds_a_step(),
    );
}
