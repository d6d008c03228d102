//! How close refinement keeps a changing tree to a fresh one.

use voxweir_bvh::{Bvh, DynamicBvh, Item, Serial};

use crate::dynamic::shifted;
use crate::scenes::{self, Random, cube};

fn wear(tree: &DynamicBvh) -> f64 {
    let items: Vec<_> = tree.items().collect();
    tree.sah_cost() / Bvh::build(&items, &Serial).unwrap().sah_cost()
}

const COUNT: u32 = 10_000;

/// Replaces every item ten times over, a hundred a frame. `next` gives the id to remove and its new box.
fn wear_after_churn(
    items: &[Item],
    budget: Option<usize>,
    mut next: impl FnMut(u32) -> Item,
) -> f64 {
    let mut tree = DynamicBvh::from(Bvh::build(items, &Serial).unwrap());
    let bytes = tree.node_bytes();
    for step in 0..10 * COUNT {
        let Item { id, bounds } = next(step);
        tree.remove(tree.handle(id).unwrap()).unwrap();
        tree.insert(id, bounds).unwrap();
        if let Some(budget) = budget.filter(|_| step % 100 == 99) {
            tree.refine(budget);
        }
    }
    tree.validate().unwrap();
    assert!(tree.node_bytes() < 2 * bytes);
    wear(&tree)
}

#[test]
fn random_churn_stays_within_a_fifth_of_a_fresh_build() {
    let [unrefined, refined] = [None, Some(800)].map(|budget| {
        let mut random = Random(4);
        wear_after_churn(&scenes::scattered(COUNT), budget, |_| {
            Item::new(random.below(COUNT as usize) as u32, random.small_box(60.0))
        })
    });
    assert!(
        refined < 1.2 && refined < unrefined,
        "{refined}, and {unrefined} unrefined"
    );
}

#[test]
fn streaming_stays_within_a_fifth_of_a_fresh_build() {
    let chunk = |step: u32| {
        cube(
            [step / 200, step % 4, step / 4 % 50].map(|cell| cell as f32 * 32.0),
            32.0,
        )
    };
    let next = |step| Item::new(step % COUNT, chunk(COUNT + step));
    let refined = wear_after_churn(&scenes::numbered(COUNT, chunk), Some(800), next);
    assert!(refined < 1.2, "{refined}");
}

#[test]
fn drifting_boxes_stay_within_a_fifth_of_a_fresh_build() {
    let mut items = scenes::scattered(COUNT);
    let mut random = Random(6);
    let velocities: Vec<_> = items.iter().map(|_| random.point(0.2)).collect();
    let mut tree = DynamicBvh::from(Bvh::build(&items, &Serial).unwrap());
    for _ in 0..300 {
        for (item, velocity) in items.iter_mut().zip(&velocities) {
            item.bounds = shifted(item.bounds, *velocity);
        }
        tree.refit(|id| items[id as usize].bounds).unwrap();
        tree.refine(COUNT as usize / 4);
    }
    assert!(wear(&tree) < 1.2, "{}", wear(&tree));
}
