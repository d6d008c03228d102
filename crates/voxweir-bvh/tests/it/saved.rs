//! Saving and loading, of sound trees and damaged ones.

use serde_json::{Value, from_str, from_value, json, to_string, to_value};
use voxweir_bvh::{Bvh, DynamicBvh, Handle, MAX_DEPTH, Ray, Serial};

use crate::queries::assert_own_pairs;
use crate::scenes::{self, Random, cube};

/// A tree with free nodes, free handles and wear.
fn used_tree(count: u32) -> DynamicBvh {
    let mut tree = DynamicBvh::new();
    for item in scenes::scattered(count) {
        tree.insert(item.id, item.bounds).unwrap();
    }
    for id in (0..count).filter(|id| id % 3 != 0) {
        tree.remove(tree.handle(id).unwrap()).unwrap();
    }
    tree
}

fn go_on(tree: &mut DynamicBvh) -> Vec<Handle> {
    let mut random = Random(9);
    let insert = |id| {
        tree.refine(64);
        tree.insert(id, random.small_box(60.0)).unwrap()
    };
    (5000..5060).map(insert).collect()
}

#[test]
fn a_loaded_tree_is_the_same_bytes() {
    for (name, scene) in scenes::ALL {
        for count in [0, 1, 300] {
            let tree = Bvh::build(&scene(count + 1)[1..], &Serial).unwrap();
            assert_eq!(
                from_str::<Bvh>(&to_string(&tree).unwrap()).unwrap(),
                tree,
                "{name}"
            );
        }
    }
}

#[test]
fn a_loaded_dynamic_tree_goes_on_as_its_original_does() {
    let mut original = used_tree(3000);
    original.refine(300);
    let mut loaded: DynamicBvh = from_str(&to_string(&original).unwrap()).unwrap();
    assert_eq!(loaded.handle(30), original.handle(30));
    assert_eq!(go_on(&mut loaded), go_on(&mut original));
    assert_eq!(*loaded, *original);
}

#[test]
fn every_truncated_prefix_is_refused() {
    let text = to_string(&used_tree(6)).unwrap();
    assert!((0..text.len()).all(|end| from_str::<DynamicBvh>(&text[..end]).is_err()));
}

/// The JSON pointer of every number.
fn numbers(value: &Value, pointer: String) -> Vec<String> {
    let below = |key: &dyn std::fmt::Display, value| numbers(value, format!("{pointer}/{key}"));
    match value {
        Value::Array(values) => (0..)
            .zip(values)
            .flat_map(|(key, value)| below(&key, value))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, value)| below(key, value))
            .collect(),
        _ => vec![pointer],
    }
}

#[test]
fn a_damaged_word_is_refused_or_leaves_a_tree_that_works() {
    let saved = to_value(used_tree(36)).unwrap();
    let (mut refused, mut accepted) = (0, 0);
    for pointer in numbers(&saved, String::new()) {
        let word = saved.pointer(&pointer).unwrap().as_u64().unwrap();
        for damage in [word ^ 1, word ^ 1 << 31, f32::NAN.to_bits().into()] {
            let mut damaged = saved.clone();
            *damaged.pointer_mut(&pointer).unwrap() = damage.into();
            let Ok(mut tree) = from_value::<DynamicBvh>(damaged) else {
                refused += 1;
                continue;
            };
            accepted += 1;
            go_on(&mut tree);
            assert_eq!(tree.validate(), Ok(()), "{pointer} = {damage}");
            assert_own_pairs(&tree, &Vec::from_iter(tree.items()));
        }
    }
    assert!(
        refused > accepted && accepted > 0,
        "{refused} refused, {accepted} accepted"
    );
}

#[test]
fn damage_is_named() {
    let saved = to_value(DynamicBvh::from(
        Bvh::build(&scenes::lattice(12), &Serial).unwrap(),
    ))
    .unwrap();
    let damages = [
        ("/tree/format", json!(2)),
        ("/tree/root", json!(99)),
        ("/tree/root", json!(0)),
        ("/tree/len", json!(1_u64 << 31)),
        ("/tree/nodes/0/0/0", json!(f32::NAN.to_bits())),
        ("/tree/nodes/0/0/0", json!((-1.0_f32).to_bits())),
        ("/tree/nodes/0/3/0", json!(11)),
        ("/generations", json!([0])),
        ("/free_handles", json!([3])),
        ("/free_nodes", json!([0])),
    ];
    let messages = damages.map(|(pointer, damage)| {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(pointer).unwrap() = damage;
        from_value::<DynamicBvh>(damaged).unwrap_err().to_string()
    });
    insta::assert_snapshot!(messages.join("\n"), @"
    the tree was saved in format 2, and only 1 can be read
    node 99 is not linked as a tree's node must be
    some nodes or items cannot be reached from the root
    2147483648 items are more than the 268435456 that a tree holds
    the box of item 0 has a NaN coordinate: [NaN, 0.0, 0.0] to [1.0, 1.0, 1.0]
    the box or the counts recorded for node 0 do not match its children
    more than one item has the id 11
    the handles do not match the items
    the handles do not match the items
    some nodes or items cannot be reached from the root
    ");
}

/// The worst case for a query's stack: at each level, seven subtrees wait while the eighth goes on
/// down. No build makes it, so this writes the words. Every box is the same.
fn comb(depth: u32) -> Value {
    let (mut nodes, mut len) = (Vec::new(), 0);
    let mut add_node = |children: &[(u32, u32)]| {
        let mut rows = [[f32::INFINITY.to_bits(); 8]; 8];
        (rows[3], rows[7]) = ([0; 8], [0; 8]);
        for (slot, &(child, tag)) in children.iter().enumerate() {
            let upper = (-1.0_f32).to_bits();
            for (row, word) in rows
                .iter_mut()
                .zip([0, 0, 0, child, upper, upper, upper, tag])
            {
                row[slot] = word;
            }
        }
        nodes.push(rows);
        nodes.len() as u32 - 1
    };
    let mut spine = None;
    for height in 2..=depth {
        let mut children = Vec::new();
        while children.len() + spine.iter().len() < 8 {
            children.push((add_node(&[(len, 1 << 31), (len + 1, 1 << 31)]), 1 << 24 | 2));
            len += 2;
        }
        children.extend(spine);
        spine = Some((add_node(&children), height << 24 | len));
    }
    json!({ "format": 1, "len": len, "root": spine.unwrap().0, "nodes": nodes })
}

#[test]
fn the_deepest_tree_allowed_answers_queries_and_grows_no_deeper() {
    let refusal = from_value::<Bvh>(comb(MAX_DEPTH as u32 + 1)).unwrap_err();
    insta::assert_snapshot!(refusal, @"the tree is more than 62 nodes deep");

    let tree: Bvh = from_value(comb(MAX_DEPTH as u32)).unwrap();
    assert_eq!(tree.depth(), MAX_DEPTH);
    let mut visits = 0;
    tree.overlapping(cube([0.0; 3], 1.0), |_| visits += 1);
    tree.in_frustum(&[], |_| visits += 1);
    tree.closest_hit(Ray::new([0.5; 3], [1.0; 3]), |_| {
        visits += 1;
        None
    });
    tree.overlapping_pairs_with(&tree, |_, _| visits += 1);
    assert_eq!(visits, 3 * tree.len() + tree.len().pow(2));

    // A box that dwarfs the rest goes into the root, which is full and must split.
    let mut tree = DynamicBvh::from(tree);
    tree.insert(u32::MAX, cube([0.0; 3], 100.0)).unwrap();
    assert_eq!(tree.validate(), Ok(()));
}
