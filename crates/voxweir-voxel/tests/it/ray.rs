use proptest::prelude::*;
use voxweir_voxel::{BlockId, BlockPos, COORDINATE_LIMIT, Face, Ray, RayCast};

/// Where a ray enters a unit cube, by the slab method.
fn entry(origin: [f64; 3], direction: [f64; 3], cube: [i32; 3]) -> Option<f64> {
    let (mut near, mut far) = (0.0, f64::INFINITY);
    for axis in 0..3 {
        let [a, b] =
            [0, 1].map(|side| (f64::from(cube[axis] + side) - origin[axis]) / direction[axis]);
        (near, far) = (a.min(b).max(near), a.max(b).min(far));
    }
    (near < far).then_some(near * direction.iter().map(|c| c * c).sum::<f64>().sqrt())
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_ray_hits_the_nearest_cube(
        cubes in prop::collection::vec(prop::array::uniform3(-4..4), 0..120),
        origin in prop::array::uniform3(-4.0..4.0),
        direction in prop::array::uniform3(prop_oneof![4 => -1.0..1.0, 1 => Just(0.0)]),
    ) {
        prop_assume!(direction != [0.0; 3]);
        let nearest = cubes.iter().filter_map(|&c| entry(origin, direction, c)).reduce(f64::min);
        let lookup = |at: BlockPos| Some(BlockId::new(cubes.contains(&at.to_array()).into()));
        match Ray::new(origin, direction).unwrap().cast(20.0, lookup, |block| !block.is_air()) {
            RayCast::Hit(hit) => prop_assert!((hit.distance - nearest.unwrap()).abs() < 1e-9),
            other => prop_assert_eq!((other, nearest), (RayCast::Miss, None)),
        }
    }
}

#[test]
fn a_hit_names_the_face_that_the_ray_entered_by() {
    let ground = |at: BlockPos| Some(BlockId::new((at.y < 0).into()));
    let ray = Ray::new([0.5, 3.0, 0.5], [0.0, -2.0, 0.0]).unwrap();
    let RayCast::Hit(hit) = ray.cast(9.0, ground, |block| !block.is_air()) else {
        panic!("the ray missed the ground");
    };
    assert_eq!(
        (hit.position.y, hit.face, hit.distance),
        (-1, Some(Face::PosY), 3.0)
    );
}

#[test]
fn unknown_blocks_are_not_air() {
    let ray = Ray::new([0.5; 3], [1.0, 0.0, 0.0]).unwrap();
    let cast = ray.cast(9.0, |at| (at.x < 3).then_some(BlockId::AIR), |_| false);
    assert_eq!(cast, RayCast::Unknown(BlockPos::new(3, 0, 0)));
}

#[test]
fn an_endless_ray_ends_at_the_coordinate_limit() {
    let ray = Ray::new([f64::from(COORDINATE_LIMIT - 9), 0.0, 0.0], [1.0, 0.0, 0.0]).unwrap();
    assert_eq!(
        ray.cast(f64::INFINITY, |_| Some(BlockId::AIR), |_| false),
        RayCast::Miss
    );
    assert_eq!(Ray::new([0.0; 3], [0.0; 3]), None);
    assert_eq!(Ray::new([f64::NAN; 3], [1.0; 3]), None);
}
