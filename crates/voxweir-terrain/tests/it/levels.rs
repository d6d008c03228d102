use voxweir_voxel::MAX_LEVEL;

use crate::patch::{FOLIAGE, World, is_ground};

/// Past level 2 a forest is a solid canopy.
fn is_ground_at(level: u8, name: &str) -> bool {
    is_ground(name) || level > 2 && FOLIAGE.contains(&name)
}

#[test]
fn each_level_is_within_a_voxel_of_the_ground_that_it_covers() {
    let world = World::new(7);
    let (mut columns, mut blunted) = (0, 0);
    let places = world.places([0, 0], &["water", "grass", "leaves"], 4);
    for place in places
        .into_iter()
        .chain(world.places([0, 0], &["stone", "snow"], 8))
    {
        for level in 1..=9 {
            let (patch, width) = (world.patch(level, place, 1), 1 << level);
            // A shallow is a whole voxel deep, so for wide voxels the sea's surface is compared.
            let lowest = if width > 8 { 0 } else { i32::MIN };
            for [x, z] in patch.columns().step_by(7) {
                let (top, cover) = patch.top(x, z, |name| is_ground_at(level, name));
                let canopy = if FOLIAGE.contains(&cover) {
                    8 >> level
                } else {
                    0
                };
                let height = ((top - canopy) * width).max(lowest);
                let [x, z] = [x * width, z * width];
                let steps = [0, width / 2, width - 1];
                let fine = steps
                    .map(|i| steps.map(|j| world.terrain.surface_height(x + i, z + j).max(lowest)));
                let fine = fine.as_flattened();
                let (least, most) = (fine.iter().min().unwrap(), fine.iter().max().unwrap());
                // Cave mouths are dug only at full detail, and only in low ground.
                let is_mouth = || {
                    *most < 36
                        && ["stone", "basalt", "dirt"]
                            .contains(&world.patch(0, [x, z], 1).top(x, z, is_ground).1)
                };
                let miss = (least - height).max(height - most);
                if miss > width && !(height > *most && is_mouth()) {
                    assert!(
                        miss <= 2 * width,
                        "level {level} has {height} for {least} to {most} at {x}, {z}"
                    );
                    blunted += 1;
                }
                columns += 1;
            }
        }
    }
    // A crest that falls between two samples is blunted, by up to a voxel more.
    assert!(blunted * 1000 < columns, "{blunted} of {columns}");
}

#[test]
fn the_sea_ends_at_zero_and_nothing_is_hollow_at_coarse_levels() {
    let world = World::new(8);
    for place in world.places([0, 0], &["sand"], 3) {
        for level in 1..=MAX_LEVEL {
            let patch = world.patch(level, place, 1);
            for [x, z] in patch.columns() {
                let ground = patch.top(x, z, |name| is_ground_at(level, name)).0;
                for (y, name) in patch.descend(x, z) {
                    assert_eq!(name == "water", (ground..0).contains(&y));
                    assert!(y >= ground || is_ground_at(level, name));
                }
            }
        }
    }
}

/// The share of a patch that each kind of cover has, seen from above.
fn covers(world: &World, level: u8, corner: [i32; 2]) -> [f64; 5] {
    let patch = world.patch(level, corner, 1024 / (32 << level));
    let mut counts = [0.0; 5];
    for [x, z] in patch.columns().step_by(if level < 3 { 5 } else { 1 }) {
        let kind = match patch.top(x, z, |name| name != "air").1 {
            "water" => 0,
            "sand" => 1,
            "grass" | "meadow" => 2,
            "stone" | "slate" | "snow" | "basalt" | "dirt" => 3,
            _ => 4,
        };
        counts[kind] += 1.0;
    }
    counts.map(|count| count / counts.iter().sum::<f64>())
}

#[test]
fn seas_beaches_fields_mountains_and_forests_keep_their_share_from_far_away() {
    let world = World::new(65);
    for corner in [[0, 0], [-2048, -1024]] {
        let near = covers(&world, 0, corner);
        assert!(near.iter().all(|&share| share > 0.005), "{near:?}");
        for level in 1..=5 {
            let far = covers(&world, level, corner);
            let agree = near
                .iter()
                .zip(far)
                .all(|(near, far)| (near - far).abs() < 0.07);
            assert!(agree, "level {level}: {far:?} for {near:?}");
        }
    }
}
