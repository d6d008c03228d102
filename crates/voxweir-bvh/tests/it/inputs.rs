//! Bad and awkward input to a build.

use voxweir_bvh::{Aabb, Bvh, BvhError, Item, Ray, ScopedThreads, Serial, SimdPath};

use crate::scenes::{self, BUILDS, Random, cube};

fn refusal(spoil: impl Fn(&mut Vec<Item>)) -> String {
    let mut items = scenes::lattice(70_000);
    spoil(&mut items);
    let message = Bvh::build(&items, &Serial).unwrap_err().to_string();
    assert_eq!(
        Bvh::build_fast(&items, &Serial).unwrap_err().to_string(),
        message
    );
    Random(1).shuffle(&mut items);
    assert_eq!(
        Bvh::build(&items, &ScopedThreads::new(3))
            .unwrap_err()
            .to_string(),
        message
    );
    message
}

#[test]
fn a_bad_box_is_named() {
    insta::assert_snapshot!(
        refusal(|items| items[39_000].bounds.max[1] = f32::NAN),
        @"the box of item 39000 has a NaN coordinate: [24.0, 2.0, 38.0] to [25.0, NaN, 39.0]"
    );
    insta::assert_snapshot!(
        refusal(|items| items[3].bounds.min[2] = f32::NEG_INFINITY),
        @"the box of item 3 is infinite: [3.0, 0.0, -inf] to [4.0, 1.0, 1.0]"
    );
    insta::assert_snapshot!(
        refusal(|items| items[5..].iter_mut().for_each(|item| item.bounds.max[0] = -1.0)),
        @"the box of item 5 is inverted: [5.0, 0.0, 0.0] to [-1.0, 1.0, 1.0]"
    );
}

#[test]
fn a_duplicate_id_is_named() {
    // The two items end one job and start the next.
    insta::assert_snapshot!(refusal(|items| items[65_536].id -= 1), @"more than one item has the id 65535");
    insta::assert_snapshot!(
        refusal(|items| [1, 2, 8, 9].into_iter().for_each(|at| items[at].id = u32::MAX - at as u32 / 4)),
        @"more than one item has the id 4294967293"
    );
}

#[test]
fn an_empty_tree_answers_nothing() {
    let tree = Bvh::build(&[], &ScopedThreads::new(4)).unwrap();
    tree.validate().unwrap();
    assert_eq!(tree, Bvh::default());
    assert_eq!(Bvh::build_fast(&[], &Serial).unwrap(), tree);
    assert_eq!((tree.len(), tree.bounds(), tree.sah_cost()), (0, None, 0.0));
    assert_eq!(Bvh::binary_sah_cost(&[], &Serial), Ok(0.0));
    assert_eq!(
        tree.closest_hit(Ray::new([0.0; 3], [0.0; 3]), |_| Some(0.0)),
        None
    );
}

#[test]
fn every_small_count_builds_a_valid_tree_of_its_items() {
    for (name, scene) in scenes::ALL {
        for (count, build) in (1..70).flat_map(|count| BUILDS.map(|build| (count, build))) {
            let mut items = scene(count);
            let tree = build(SimdPath::best(), &items, &Serial).unwrap();
            assert_eq!(tree.validate(), Ok(()), "{name} {count}");
            let mut held: Vec<_> = tree.items().collect();
            held.sort_by_key(|item| item.id);
            items.sort_by_key(|item| item.id);
            assert_eq!(held, items, "{name} {count}");
        }
    }
}

#[test]
fn awkward_scenes_build_shallow_compact_trees() {
    for (name, scene) in scenes::ALL {
        let items = scene(if name == "identical" {
            1_000_000
        } else {
            50_000
        });
        // The fast build spends up to two more levels on setting large boxes apart.
        for (build, usual) in BUILDS.into_iter().zip([12, 14]) {
            let tree = build(SimdPath::best(), &items, &ScopedThreads::new(2)).unwrap();
            assert_eq!(tree.validate(), Ok(()), "{name}");
            let most = if name == "exponential" { 40 } else { usual };
            assert!(tree.depth() <= most, "{name} is {} deep", tree.depth());
            assert!(
                tree.node_bytes() < 90 * items.len(),
                "{name} takes {}",
                tree.node_bytes()
            );
        }
    }
}

#[test]
fn costs_are_areas_over_the_roots() {
    // Two pairs of unit cubes. Half areas: 3 a cube, 5 a pair, and 21 for the whole.
    let items = scenes::numbered(4, |id| {
        cube([[0.0, 1.0, 8.0, 9.0][id as usize], 0.0, 0.0], 1.0)
    });
    assert_eq!(
        Bvh::binary_sah_cost(&items, &Serial),
        Ok((21.0 + 10.0 + 12.0) / 21.0)
    );
    assert_eq!(
        Bvh::build(&items, &Serial).unwrap().sah_cost(),
        (21.0 + 12.0) / 21.0
    );
}

#[test]
fn a_refit_keeps_the_old_box_of_an_item_that_it_refuses() {
    let items = scenes::scattered(30_000);
    let mut tree = Bvh::build(&items, &Serial).unwrap();
    let (good, bad) = (cube([1.0; 3], 2.0), cube([1.0; 3], -2.0));
    let refused = tree.refit(|id| if id % 1000 == 7 { bad } else { good });
    assert!(matches!(refused, Err(BvhError::Inverted { id: 7, bounds, .. }) if bounds == bad));
    tree.validate().unwrap();
    for Item { id, bounds } in tree.items() {
        assert_eq!(
            bounds,
            if id % 1000 == 7 {
                items[id as usize].bounds
            } else {
                good
            }
        );
    }
}

#[test]
fn a_translation_that_overflows_moves_nothing() {
    let items = [
        Item::new(1, cube([0.0; 3], 1.0)),
        Item::new(2, Aabb::new([0.0; 3], [3e38; 3])),
    ];
    let mut tree = Bvh::build(&items, &Serial).unwrap();
    let before = tree.clone();
    assert!(matches!(
        tree.translate([3e38, 0.0, 0.0]),
        Err(BvhError::Infinite { id: 2, .. })
    ));
    assert!(matches!(
        tree.translate([0.0, f32::NAN, 0.0]),
        Err(BvhError::NotANumber { id: 1, .. })
    ));
    assert_eq!(tree, before);
}
