//! A camera's rays down the length of Sponza, in packets. Both sides' rays are made beforehand.

use std::array::from_fn;

use cpu_time::ProcessTime;
use voxweir_bvh::{Aabb, Bvh, Item, PacketHits, Ray, RayPacket, Serial, SimdPath};
use voxweir_compare::{Suite, TimeUnit};

use crate::embree::{Embree, Scene};
use crate::embree_api::{COHERENT, Quality, RayHits, Rays};
use crate::sponza::Mesh;

const WIDTH: usize = 1024;
const HEIGHT: usize = 768;

/// Writes the distance of each ray's hit, or infinity.
type Render<'a> = Box<dyn Fn(&mut [f32]) + 'a>;

pub(crate) fn race(suite: &mut Suite, path: SimdPath, both: Result<(&Mesh, &Embree), &str>) {
    if !suite.wants("camera-sponza") {
        return;
    }
    let row = suite.row("camera-sponza", "embree-packets");
    let unit = TimeUnit::nanoseconds().per(WIDTH * HEIGHT, "ray");
    let (mesh, scene) = match both {
        Ok((mesh, embree)) => (mesh, embree.triangles(mesh, Quality::Medium)),
        Err(reason) => return row.missing(unit.name(), reason),
    };
    let items: Vec<Item> = mesh.items().collect();
    let tree = Bvh::build_on(path, &items, &Serial).unwrap();
    let rays = camera_rays(tree.bounds().unwrap());
    let [mut our_depths, mut their_depths] = [(); 2].map(|()| vec![0.0; rays.len()]);

    let ours = our_render(&tree, mesh, &rays);
    let settings = [COHERENT, 0].into_iter().flat_map(|flags| {
        [
            their_render::<8>(&scene, &rays, flags),
            their_render::<16>(&scene, &rays, flags),
        ]
    });
    let time = |render: &Render<'_>| {
        let sample = |_| {
            let start = ProcessTime::now();
            render(&mut their_depths);
            start.elapsed()
        };
        (0..3).map(sample).min()
    };
    let theirs = settings.min_by_key(time).unwrap();
    row.in_cpu_time()
        .time(unit, || ours(&mut our_depths), || theirs(&mut their_depths));

    // Two tests of one triangle round differently, so a ray in 10,000 may graze an edge in only one.
    let agree = |(a, b): &(&f32, &f32)| a == b || (*a - *b).abs() <= 1e-3 * a.min(**b);
    let agreeing = our_depths.iter().zip(&their_depths).filter(agree).count();
    assert!(
        agreeing >= rays.len() - rays.len() / 10_000,
        "only {agreeing} rays agree"
    );
    assert!(our_depths.iter().filter(|depth| depth.is_finite()).count() > rays.len() / 2);
}

/// The rays of each tile of 8×8 pixels in Z order, so that any aligned 8, 16 or 64 are a block.
fn camera_rays(Aabb { min, max }: Aabb) -> Vec<Ray> {
    let origin = from_fn(|axis| min[axis] + [0.2, 0.2, 0.49][axis] * (max[axis] - min[axis]));
    let ray = |index: usize| {
        let (tile, every_other_bit) = (index / 64, |bits: usize| {
            bits & 1 | bits >> 1 & 2 | bits >> 2 & 4
        });
        let x = tile % (WIDTH / 8) * 8 + every_other_bit(index);
        let y = tile / (WIDTH / 8) * 8 + every_other_bit(index >> 1);
        let across = |pixel: usize, size: usize| {
            (pixel as f32 + 0.5 - size as f32 / 2.0) / (WIDTH as f32 / 1.5)
        };
        Ray::new(
            origin,
            [1.0, 0.1 - across(y, HEIGHT), 0.05 + across(x, WIDTH)],
        )
    };
    (0..WIDTH * HEIGHT).map(ray).collect()
}

fn their_render<'a, const N: usize>(scene: &'a Scene<'_>, rays: &[Ray], flags: u32) -> Render<'a> {
    let pack = |rays: &[Ray; N]| Rays {
        origin: from_fn(|axis| rays.map(|ray| ray.origin[axis])),
        near: [0.0; N],
        direction: from_fn(|axis| rays.map(|ray| ray.direction[axis])),
        time: [0.0; N],
        far: [f32::INFINITY; N],
        mask: [!0; N],
        id_and_flags: [[0; N]; 2],
    };
    let packets: Vec<_> = rays.as_chunks().0.iter().map(pack).collect();
    Box::new(move |depths| {
        let mut cast = RayHits {
            rays: packets[0],
            normal_and_uv: [[0.0; N]; 5],
            primitive: [0; N],
            geometry: [0; N],
            instances: [[!0; N]; 2],
            valid: [0; N],
        };
        for (rays, depths) in packets.iter().zip(depths.as_chunks_mut().0) {
            cast.rays = *rays;
            scene.cast_packet(&mut cast, flags);
            *depths = cast.rays.far;
        }
    })
}

fn our_render<'a>(tree: &'a Bvh, mesh: &Mesh, rays: &[Ray]) -> Render<'a> {
    let triangles = mesh.triangles().map(|triangle| {
        let (first, second) = (triangle.v1 - triangle.v0, triangle.v2 - triangle.v0);
        [triangle.v0, first, second, first.cross(second)].map(<[f32; 3]>::from)
    });
    let triangles: Vec<_> = triangles.collect();
    let packets: Vec<_> = rays.chunks(8).map(RayPacket::new).collect();
    Box::new(move |depths| {
        let mut hits = [PacketHits::default(); 8];
        for (tile, depths) in packets.chunks(8).zip(depths.chunks_mut(64)) {
            tree.closest_hits(
                tile,
                &mut hits,
                #[inline(always)]
                |reached| intersect(&triangles[reached.id as usize], &tile[reached.packet]),
            );
            for (hits, depths) in hits.iter().zip(depths.as_chunks_mut().0) {
                *depths = hits
                    .to_array()
                    .map(|hit| hit.map_or(f32::INFINITY, |hit| hit.distance));
            }
        }
    })
}

/// Möller and Trumbore's test, in plain Rust for the compiler to vectorise.
#[inline(always)]
fn intersect([corner, first, second, normal]: &[[f32; 3]; 4], rays: &RayPacket) -> [f32; 8] {
    let dot = |a: [f32; 3], b: &[f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let mut distances = [0.0; 8];
    for (lane, distance) in distances.iter_mut().enumerate() {
        let [dx, dy, dz] = [0, 1, 2].map(|axis| rays.directions[axis][lane]);
        let [x, y, z] = [0, 1, 2].map(|axis| corner[axis] - rays.origins[axis][lane]);
        let across = [y * dz - z * dy, z * dx - x * dz, x * dy - y * dx];
        let scale = 1.0 / dot([dx, dy, dz], normal);
        let (u, v) = (dot(across, second) * scale, -dot(across, first) * scale);
        let along = dot([x, y, z], normal) * scale;
        let is_hit = (u >= 0.0) & (v >= 0.0) & (u + v <= 1.0) & (along >= 0.0);
        *distance = if is_hit { along } else { f32::INFINITY };
    }
    distances
}
