use voxweir_voxel::Face;

use crate::patch::{LOWEST, World, is_ground};

#[test]
fn caves_open_to_the_surface_stay_dry_and_end_above_the_deep_stone() {
    let world = World::new(10);
    let (mut hollow, mut deep, mut mouths, mut under_sea) = (0, 0, 0, 0);
    for place in world
        .places([0, 0], &["sand"], 16)
        .into_iter()
        .chain(world.places([0, 0], &["grass"], 16))
    {
        let patch = world.patch(0, place, 3);
        for [x, z] in patch.inner_columns(1) {
            let ground = patch.top(x, z, is_ground).0;
            let air = patch
                .descend(x, z)
                .filter(|&(y, name)| name == "air" && y < ground.max(0));
            for (y, _) in air {
                assert!(y >= -70, "a cave at {x}, {y}, {z}");
                for [dx, dy, dz] in Face::ALL.map(Face::normal) {
                    assert_ne!(
                        patch.name(x + dx, y + dy, z + dz),
                        "water",
                        "a leak at {x}, {y}, {z}"
                    );
                }
                hollow += 1;
                deep += usize::from(y < -32);
                under_sea += usize::from(patch.name(x, -1, z) == "water");
                let has_roof = y + 2 < ground;
                mouths += usize::from(has_roof && patch.top(x + 1, z, is_ground).0 < y);
            }
            assert_eq!(patch.name(x, LOWEST, z), "stone");
        }
    }
    assert!(
        hollow > 20_000 && deep > 5_000 && under_sea > 500 && mouths > 20,
        "{hollow} {deep} {under_sea} {mouths}"
    );
}
