use std::collections::BTreeSet;

use crate::patch::World;

#[test]
fn any_seed_starts_in_the_open_facing_water_forest_and_mountains() {
    for seed in (0..12).chain([u64::MAX]) {
        let world = World::new(seed);
        let view = world.terrain.viewpoint();
        let [x, y, z] = view.position.map(|c| c as i32);
        assert!(x.abs() <= 2048 && z.abs() <= 2048);
        let around = world.patch(0, [x - 32, z - 32], 2);
        assert!(
            around
                .columns()
                .all(|[x, z]| around.top(x, z, |name| name != "air").0 < y),
            "seed {seed}"
        );

        let map = world.patch(4, [x - 512, z - 1536], 7);
        let (sin, cos) = view.yaw.to_radians().sin_cos();
        let in_view = |&[map_x, map_z]: &[i32; 2]| {
            let (east, south) = (f64::from(map_x * 16 - x), f64::from(map_z * 16 - z));
            let (ahead, aside) = (east * sin - south * cos, east * cos + south * sin);
            aside.abs() < 0.7 * ahead && ahead < 1280.0
        };
        let cover = |[x, z]: [i32; 2]| map.top(x, z, |name| name != "air").1;
        let seen: BTreeSet<_> = map.columns().filter(in_view).map(cover).collect();
        assert!(
            ["water", "leaves", "stone"]
                .iter()
                .all(|name| seen.contains(name)),
            "seed {seed}: {seen:?}"
        );
    }
}

#[test]
fn a_level_flight_east_from_the_start_of_seed_0_is_in_the_open_air() {
    let world = World::new(0);
    let [x, y, z] = world.terrain.viewpoint().position.map(|c| c as i32);
    for x in (x..x + 10_000).step_by(32) {
        let patch = world.patch(0, [x, z], 1);
        assert!((x..x + 32).all(|x| patch.name(x, y, z) == "air"), "at {x}");
    }
}
