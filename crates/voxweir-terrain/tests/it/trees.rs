use std::collections::BTreeSet;

use voxweir_voxel::COORDINATE_LIMIT;

use crate::patch::{FOLIAGE, Patch, TRUNKS, World, is_ground};

fn trunk_top(patch: &Patch<'_>, x: i32, z: i32) -> Option<i32> {
    let mut above_ground = patch.descend(x, z).take_while(|(_, name)| !is_ground(name));
    above_ground
        .find(|(_, name)| TRUNKS.contains(name))
        .map(|(y, _)| y + 1)
}

#[test]
fn trees_are_whole_across_chunk_borders() {
    let world = World::new(9);
    let (mut kinds, mut crossings) = (BTreeSet::new(), [0; 3]);
    for centre in [[0, 0], [-COORDINATE_LIMIT + 8192; 2]] {
        let places = FOLIAGE.map(|foliage| world.places(centre, &[foliage], 3));
        for place in places.concat() {
            let patch = world.patch(0, place, 3);
            for [x, z] in patch.inner_columns(3) {
                if FOLIAGE.contains(&patch.top(x, z, |name| name != "air").1) {
                    let mut around = (0..49).map(|i| (x + i % 7 - 3, z + i / 7 - 3));
                    assert!(
                        around.any(|(x, z)| trunk_top(&patch, x, z).is_some()),
                        "stray leaves at {x}, {z}"
                    );
                }
                let Some(y) = trunk_top(&patch, x, z) else {
                    continue;
                };
                let foot = patch.top(x, z, is_ground).0;
                assert!(foot > 0 && (foot..y).all(|y| patch.name(x, y, z) != "air"));
                for [dx, dy, dz] in [[2, 0, 0], [-2, 0, 0], [0, 0, 2], [0, 0, -2], [0, 3, 0]] {
                    assert_ne!(
                        patch.name(x + dx, y + dy, z + dz),
                        "air",
                        "a cut crown at {x}, {z}"
                    );
                }
                kinds.insert(patch.name(x, y, z));
                for (count, c) in crossings.iter_mut().zip([x, y, z]) {
                    *count += usize::from((c - 2) >> 5 != (c + 2) >> 5);
                }
            }
        }
    }
    assert_eq!(kinds, BTreeSet::from(FOLIAGE));
    assert!(crossings.iter().all(|&count| count > 20), "{crossings:?}");
}

#[test]
fn trees_keep_their_places_for_two_more_levels() {
    let world = World::new(9);
    let (mut trees, mut kept) = (0, 0);
    for place in world.places([0, 0], &FOLIAGE, 8) {
        let patches = [0, 1, 2].map(|level| world.patch(level, place, 1));
        for [x, z] in patches[0]
            .columns()
            .filter(|&[x, z]| trunk_top(&patches[0], x, z).is_some())
        {
            let stands = |level: usize| {
                FOLIAGE.contains(
                    &patches[level]
                        .top(x >> level, z >> level, |name| name != "air")
                        .1,
                )
            };
            assert!(stands(1));
            trees += 1;
            kept += usize::from(stands(2));
        }
    }
    assert!(trees > 30 && kept * 10 > trees * 9, "{kept} of {trees}");
}
