//! Packets against brute force where that is exact, and against single rays where it is not.

use proptest::collection::vec;
use proptest::prelude::*;
use voxweir_bvh::{Aabb, Bvh, Hit, PacketCandidate, PacketHits, Ray, RayPacket, Serial, SimdPath};

use crate::queries::{
    closest, direction, first_touch, items, plain, point, shape, test_shape, trees,
};
use crate::scenes::{self, Random, config, cube};

/// Claims a hit in the lanes that do not reach the box, which must be ignored.
fn test_shapes(reached: PacketCandidate) -> [f32; 8] {
    assert_ne!(reached.lanes, 0);
    std::array::from_fn(|lane| match reached.lanes >> lane & 1 {
        0 => 0.0,
        _ => shape(reached.id, reached.distances[lane])
            .unwrap_or([f32::NAN, f32::INFINITY][lane % 2]),
    })
}

fn packed(rays: &[Ray]) -> (Vec<RayPacket>, Vec<PacketHits>) {
    let packets: Vec<_> = rays.chunks(8).map(RayPacket::new).collect();
    let hits = vec![PacketHits::default(); packets.len()];
    (packets, hits)
}

fn unpacked(hits: &[PacketHits], rays: usize) -> Vec<Option<Hit>> {
    let mut all: Vec<_> = hits.iter().flat_map(PacketHits::to_array).collect();
    assert!(all.drain(rays..).all(|unused| unused.is_none()));
    all
}

/// Each ray reaches the boxes that it would alone, at the same distances, and hits the same.
fn assert_as_single_rays(tree: &Bvh, rays: &[Ray]) {
    let (packets, mut hits) = packed(rays);
    let (mut together, mut alone) = (Vec::new(), Vec::new());
    tree.closest_hits(&packets, &mut hits, |reached| {
        for lane in (0..8).filter(|lane| reached.lanes >> lane & 1 != 0) {
            together.push((
                reached.packet * 8 + lane,
                reached.id,
                reached.distances[lane].to_bits(),
            ));
        }
        [f32::INFINITY; 8]
    });
    for (index, ray) in rays.iter().enumerate() {
        tree.closest_hit(*ray, |reached| {
            alone.push((index, reached.id, reached.distance.to_bits()));
            None
        });
    }
    together.sort_unstable();
    alone.sort_unstable();
    assert!(together == alone);

    tree.closest_hits(&packets, &mut hits, test_shapes);
    let expected: Vec<_> = rays
        .iter()
        .map(|ray| tree.closest_hit(*ray, test_shape))
        .collect();
    assert_eq!(unpacked(&hits, rays.len()), expected);
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn rays_along_faces_and_through_edges(
        items in items(),
        rays in vec((point(), direction(), 0..12_u8), 0..90),
        shared_origin in prop::option::of(point()),
    ) {
        let rays = rays.into_iter().map(|(origin, direction, reach)| {
            let limit = if reach > 7 { f32::INFINITY } else { reach.into() };
            Ray::new(shared_origin.unwrap_or(origin), direction).with_max_distance(limit)
        });
        let rays: Vec<Ray> = rays.collect();
        let (packets, mut hits) = packed(&rays);
        for tree in trees(&items) {
            tree.closest_hits(&packets, &mut hits, test_shapes);
            let closest_hits = unpacked(&hits, rays.len());
            tree.any_hits(&packets, &mut hits, test_shapes);
            for ((ray, hit), any) in rays.iter().zip(closest_hits).zip(unpacked(&hits, rays.len())) {
                let to = |bounds: &Aabb| first_touch(cube(ray.origin, 0.0), ray.direction, ray.max_distance, bounds);
                prop_assert_eq!(plain(hit), closest(&items, ray.max_distance, to));
                prop_assert_eq!(any.is_some(), hit.is_some());
                if let Some(any) = any {
                    let named = items.iter().find(|item| item.id == any.id).unwrap();
                    prop_assert_eq!(plain(Some(any)), closest(&[*named], ray.max_distance, to));
                }
            }
            assert_as_single_rays(&tree, &rays);
        }
    }
}

#[test]
fn narrow_bundles_and_extreme_rays_find_what_single_rays_do() {
    let odd = [
        0.0,
        -0.0,
        1e-42,
        -1e-39,
        1e30,
        f32::MIN,
        f32::INFINITY,
        f32::NAN,
    ];
    let mut random = Random(8);
    for (_, scene) in scenes::ALL {
        let mut tree = Bvh::build(&scene(600), &Serial).unwrap();
        for round in 0..12 {
            let (origin, direction) = (random.point(20.0), random.point(2.0));
            let ray = |_| {
                let [start, turn] = [random.point((round % 2) as f32), random.point(0.2)];
                let mut ray = Ray::new(
                    [0, 1, 2].map(|axis| origin[axis] + start[axis]),
                    [0, 1, 2].map(|axis| direction[axis] + turn[axis]),
                );
                if round % 3 == 0 {
                    let numbers = ray.origin.iter_mut().chain(&mut ray.direction);
                    let spoilt = numbers.chain([&mut ray.max_distance]).nth(random.below(7));
                    *spoilt.unwrap() = odd[random.below(odd.len())];
                }
                ray
            };
            let rays: Vec<Ray> = (0..70).map(ray).collect();
            for path in SimdPath::supported() {
                tree.set_simd_path(path);
                assert_as_single_rays(&tree, &rays);
            }
        }
    }
}

#[test]
fn a_packet_gives_its_rays_back() {
    let ray = Ray::new([1.0, 2.0, 3.0], [4.0, 5.0, 6.0]).with_max_distance(7.0);
    assert_eq!(
        RayPacket::new(&[Ray::new([0.0; 3], [1.0; 3]), ray]).ray(1),
        ray
    );
}
