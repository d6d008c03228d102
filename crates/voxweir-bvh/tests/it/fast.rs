//! What only the fast build has to get right. The other modules test both builds alike.

use voxweir_bvh::{Bvh, FastBuilder, Item, Serial};

use crate::scenes::{self, Random, cube};

#[test]
fn reused_memory_leaves_no_trace_and_a_refusal_changes_nothing() {
    let (mut builder, mut tree) = (FastBuilder::new(), Bvh::default());
    let counts = [9000, 0, 20_000, 1, 300, 21_000, 2];
    for ((name, scene), count) in scenes::ALL.into_iter().zip(counts) {
        let mut items = scene(count);
        builder.rebuild(&mut tree, &items, &Serial).unwrap();
        let fresh = Bvh::build_fast(&items, &Serial).unwrap();
        assert_eq!((&tree, tree.validate()), (&fresh, Ok(())), "{name}");

        items.push(Item::new(u32::MAX, cube([f32::NAN; 3], 1.0)));
        builder.rebuild(&mut tree, &items, &Serial).unwrap_err();
        assert_eq!(tree, fresh);
    }
}

/// The outliers would swamp any SAH cost, so this judges by the order of the items: neighbours in a
/// good tree are near each other.
#[test]
fn far_outliers_do_not_blur_the_rest() {
    let mut items = scenes::scattered(20_000);
    let path_length = |items: &[Item]| {
        let tree = Bvh::build_fast(items, &Serial).unwrap();
        let near: Vec<_> = tree.items().filter(|item| item.id < 20_000).collect();
        let step = |[a, b]: &[Item; 2]| (a.bounds.min[0] - b.bounds.min[0]).abs();
        near.array_windows().map(step).sum::<f32>()
    };
    let alone = path_length(&items);
    for (id, far) in (20_000..).zip([1e7, 1e14, f32::MAX, f32::MIN]) {
        items.push(Item::new(id, cube([far; 3], 0.0)));
    }
    assert!(path_length(&items) < 1.2 * alone);
}

#[test]
fn the_tree_costs_little_more_than_the_sah_one() {
    let mut random = Random(4);
    let mixed = scenes::numbered(20_000, |id| {
        cube(random.point(100.0), if id % 200 == 0 { 20.0 } else { 0.3 })
    });
    for items in [scenes::scattered(20_000), scenes::lattice(20_000), mixed] {
        let [sah, fast] =
            [Bvh::build, Bvh::build_fast].map(|build| build(&items, &Serial).unwrap().sah_cost());
        assert!(fast < 1.25 * sah, "{fast} against {sah}");
    }
}
