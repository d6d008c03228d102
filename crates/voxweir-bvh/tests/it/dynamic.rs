//! The dynamic tree against a list of items.

use proptest::collection::vec;
use proptest::prelude::*;
use voxweir_bvh::{Aabb, Bvh, BvhError, DynamicBvh, Handle, Item, ScopedThreads, Serial, SimdPath};

use crate::determinism::THREAD_COUNTS;
use crate::queries::{aabb, assert_own_pairs, ids, sorted};
use crate::scenes::{self, Random, config, cube};

#[derive(Clone, Debug)]
enum Change {
    Insert(Vec<Aabb>),
    Remove { first: usize, count: usize },
    Update(usize, Aabb),
    Refit(u32),
    Translate([i8; 3]),
    Refine(usize),
    Rebuild,
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        6 => vec(aabb(), 1..50).prop_map(Change::Insert),
        4 => (0..1000_usize, 1..60_usize).prop_map(|(first, count)| Change::Remove { first, count }),
        6 => (0..1000_usize, aabb()).prop_map(|(which, bounds)| Change::Update(which, bounds)),
        2 => (1..9_u32).prop_map(Change::Refit),
        1 => any::<[i8; 3]>().prop_map(Change::Translate),
        4 => (0..300_usize).prop_map(Change::Refine),
        1 => Just(Change::Rebuild),
    ]
}

pub(crate) fn shifted(bounds: Aabb, by: [f32; 3]) -> Aabb {
    let [min, max] = [bounds.min, bounds.max].map(|corner| [0, 1, 2].map(|i| corner[i] + by[i]));
    Aabb::new(min, max)
}

#[derive(Default)]
struct Model {
    tree: DynamicBvh,
    live: Vec<(Handle, Item)>,
    removed: Vec<(Handle, u32)>,
}

impl Model {
    fn apply(&mut self, change: Change) {
        let Self {
            tree,
            live,
            removed,
        } = self;
        match change {
            Change::Insert(boxes) => {
                for bounds in boxes {
                    // The lowest free id, so that ids are used again.
                    let id = (0..).find(|id| tree.handle(*id).is_none()).unwrap();
                    live.push((tree.insert(id, bounds).unwrap(), Item::new(id, bounds)));
                }
            }
            Change::Remove { first, count } => {
                for _ in 0..count.min(live.len()) {
                    let (handle, item) = live.swap_remove(first % live.len());
                    assert_eq!(tree.remove(handle), Ok(item));
                    removed.push((handle, item.id));
                }
            }
            Change::Update(which, bounds) => {
                let count = live.len().max(1);
                if let Some((handle, item)) = live.get_mut(which % count) {
                    item.bounds = bounds;
                    tree.update(*handle, bounds).unwrap();
                }
            }
            Change::Refit(stride) => {
                for (_, item) in live.iter_mut().filter(|(_, item)| item.id % stride == 0) {
                    item.bounds = shifted(item.bounds, [(item.id % 5) as f32 - 2.0, 0.5, 0.0]);
                }
                let bounds_of = |id| {
                    live.iter()
                        .find(|(_, item)| item.id == id)
                        .unwrap()
                        .1
                        .bounds
                };
                tree.refit(bounds_of).unwrap();
            }
            Change::Translate(by) => {
                let by = by.map(|step| f32::from(step) / 20.0);
                live.iter_mut()
                    .for_each(|(_, item)| item.bounds = shifted(item.bounds, by));
                tree.translate(by).unwrap();
            }
            Change::Refine(budget) => assert!(tree.refine(budget) <= budget.max(64)),
            Change::Rebuild => tree.rebuild(&Serial),
        }
    }
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn any_changes_leave_a_valid_tree_of_the_right_items(changes in vec(change(), 0..60), region in aabb()) {
        let mut model = Model::default();
        for change in changes {
            model.apply(change);
            prop_assert_eq!(model.tree.validate(), Ok(()));
        }
        let Model { mut tree, live, removed } = model;
        for (handle, _) in removed {
            let is_stale = |error| matches!(error, BvhError::StaleHandle { handle: named, .. } if named == handle);
            prop_assert!(tree.remove(handle).is_err_and(is_stale));
            prop_assert!(tree.update(handle, region).is_err_and(is_stale));
        }
        for (handle, item) in &live {
            prop_assert_eq!((tree.get(*handle), tree.handle(item.id)), (Some(*item), Some(*handle)));
        }
        let items: Vec<Item> = live.iter().map(|(_, item)| *item).collect();
        let mut found = Vec::new();
        tree.overlapping(region, |id| found.push(id));
        prop_assert_eq!(sorted(found), ids(&items, |bounds| bounds.overlaps(&region)));
        assert_own_pairs(&tree, &items);

        // A copy of the inner tree, free nodes and all, can be made dynamic again.
        prop_assert_eq!(DynamicBvh::from(Bvh::clone(&tree)).validate(), Ok(()));
        tree.rebuild(&Serial);
        prop_assert_eq!(tree.content_hash(), Bvh::build(&items, &Serial).unwrap().content_hash());
    }
}

#[test]
fn a_refused_change_changes_nothing() {
    let mut tree = DynamicBvh::new();
    let handle = tree.insert(4, cube([0.0; 3], 1.0)).unwrap();
    let before = tree.clone();
    assert!(matches!(
        tree.insert(4, cube([5.0; 3], 1.0)),
        Err(BvhError::DuplicateId { id: 4, .. })
    ));
    assert!(matches!(
        tree.insert(5, cube([f32::NAN; 3], 1.0)),
        Err(BvhError::NotANumber { id: 5, .. })
    ));
    assert!(matches!(
        tree.update(handle, cube([0.0; 3], -1.0)),
        Err(BvhError::Inverted { id: 4, .. })
    ));
    assert_eq!(
        (&*tree, tree.handle(5), tree.validate()),
        (&*before, None, Ok(()))
    );

    tree.remove(handle).unwrap();
    let refusal = tree.remove(handle).unwrap_err();
    insta::assert_snapshot!(refusal, @"Handle(0v0) names an item that is no longer in the tree");
}

#[test]
fn awkward_streams_stay_shallow_and_settle() {
    for (name, scene) in scenes::ALL {
        let mut tree = DynamicBvh::new();
        let insert = |item: Item| tree.insert(item.id, item.bounds).unwrap();
        let handles: Vec<_> = scene(5000).into_iter().map(insert).collect();
        assert!(tree.depth() <= 20, "{name} is {} deep", tree.depth());
        assert!(
            (0..1000).any(|_| tree.refine(300) == 0),
            "{name} never settles"
        );
        assert_eq!(tree.validate(), Ok(()), "{name}");
        for handle in handles {
            tree.remove(handle).unwrap();
        }
        assert_eq!((tree.validate(), tree.depth()), (Ok(()), 1), "{name}");
    }
}

#[test]
fn the_same_changes_give_the_same_tree() {
    let run = |path: SimdPath, threads: usize| {
        let (executor, mut random) = (ScopedThreads::new(threads), Random(8));
        let mut items = scenes::scattered(24_000);
        let mut tree = DynamicBvh::from(Bvh::build_on(path, &items, &executor).unwrap());
        for _ in 0..3 {
            for item in &mut items {
                item.bounds = shifted(item.bounds, random.point(1.0));
            }
            tree.refit(|id| items[id as usize].bounds).unwrap();
            for _ in 0..300 {
                let moved = tree.handle(random.below(items.len()) as u32).unwrap();
                tree.update(moved, random.small_box(60.0)).unwrap();
                let item = tree
                    .remove(tree.handle(random.below(items.len()) as u32).unwrap())
                    .unwrap();
                tree.insert(item.id, random.small_box(60.0)).unwrap();
            }
            tree.refine(4000);
        }
        tree
    };
    let expected = run(SimdPath::PORTABLE, 1);
    expected.validate().unwrap();
    insta::assert_snapshot!(format!("{:016x}", expected.content_hash()), @"d03f680ed070ee11");
    for (threads, path) in THREAD_COUNTS
        .into_iter()
        .zip(Vec::from_iter(SimdPath::supported()).iter().cycle().skip(1))
    {
        assert_eq!(
            *run(*path, threads),
            *expected,
            "{} with {threads} threads",
            path.name()
        );
    }
}
