//! Building over a real mesh, and casting rays at it.

use std::path::Path;
use std::time::{Duration, Instant};

use obvhs::BvhBuildParams;
use obvhs::bvh2::builder::build_bvh2_from_tris;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::ray::RayHit;
use obvhs::rt_triangle::RtTriangle;
use obvhs::triangle::Triangle;
use voxweir_benches::boxes::rays;
use voxweir_bvh::{Aabb, Bvh, Item, Ray, Serial, SimdPath, TriangleBvh};
use voxweir_compare::{Suite, TimeUnit};

use crate::embree::Embree;
use crate::embree_api::Quality;
use crate::{EMBREE, RAY_COUNT, assert_same_hits, cast_all};

pub(crate) struct Mesh {
    /// With a spare one at the end, because Embree reads 16 bytes at a time.
    pub(crate) vertices: Vec<[f32; 3]>,
    pub(crate) faces: Vec<[u32; 3]>,
}

impl Mesh {
    pub(crate) fn read(file: &Path) -> Self {
        let options = tobj::LoadOptions {
            triangulate: true,
            ..Default::default()
        };
        let (models, _) = tobj::load_obj(file, &options).expect("the OBJ file should parse");
        let (mut vertices, mut faces) = (Vec::new(), Vec::new());
        for tobj::Model { mesh, .. } in models {
            let first = vertices.len() as u32;
            faces.extend(
                mesh.indices
                    .as_chunks()
                    .0
                    .iter()
                    .map(|face| face.map(|index| first + index)),
            );
            vertices.extend_from_slice(mesh.positions.as_chunks().0);
        }
        vertices.push([0.0; 3]);
        Self { vertices, faces }
    }

    pub(crate) fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.faces.iter().map(|face| {
            let [v0, v1, v2] = face.map(|index| self.vertices[index as usize].into());
            Triangle { v0, v1, v2 }
        })
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = Item> {
        self.triangles().zip(0..).map(|(triangle, id)| {
            let bounds = triangle.aabb();
            Item::new(id, Aabb::new(bounds.min.into(), bounds.max.into()))
        })
    }
}

pub(crate) fn race(
    suite: &mut Suite,
    path: SimdPath,
    mesh: Result<&Mesh, &str>,
    embree: Result<&Embree, &str>,
) {
    let both = mesh.and_then(|mesh| Ok((mesh, embree?)));

    let build =
        |mesh: &Mesh| TriangleBvh::build_on(path, &mesh.vertices, &mesh.faces, &Serial).unwrap();
    let scene = both.map(|(mesh, embree)| (mesh, embree.triangles(mesh, Quality::Medium)));
    let (row, unit) = (suite.row("build-sponza", EMBREE), TimeUnit::milliseconds());
    match &scene {
        Ok((mesh, scene)) => row
            .in_cpu_time()
            .time(unit, || build(mesh), || scene.rebuild()),
        Err(reason) => row.missing(unit.name(), reason),
    }

    let row = suite.row("sah-sponza", EMBREE);
    match both.map(|(mesh, embree)| (Vec::from_iter(mesh.items()), embree)) {
        Ok((items, embree)) => {
            let ours = Bvh::binary_sah_cost(&items, &Serial).unwrap();
            row.exact("SAH", ours, embree.binary_sah_cost(&items));
        }
        Err(reason) => row.missing("SAH", reason),
    }

    let unit = || TimeUnit::nanoseconds().per(RAY_COUNT, "ray");
    let mesh = match mesh {
        Ok(mesh) if suite.wants("rays-sponza-closure") => mesh,
        Ok(_) => return,
        Err(reason) => {
            suite
                .row("rays-sponza", EMBREE)
                .missing(unit().name(), reason);
            return suite
                .row("rays-sponza", "obvhs")
                .missing(unit().name(), reason);
        }
    };
    let (tree, triangles) = (build(mesh), Vec::from_iter(mesh.triangles()));
    let rays = rays(tree.bounds().unwrap(), RAY_COUNT);
    let ours = |ray: &Ray| Some(tree.closest_hit(*ray)?.distance);

    let row = suite.row("rays-sponza", EMBREE);
    match &scene {
        Ok((_, scene)) => {
            assert_same_hits(&rays, ours, |ray| scene.cast(ray));
            row.in_cpu_time().time(
                unit(),
                || cast_all(&rays, ours),
                || cast_all(&rays, |ray| scene.cast(ray)),
            );
            let boxes = Bvh::build_on(path, &Vec::from_iter(mesh.items()), &Serial).unwrap();
            let by_closure = &closure_caster(&boxes, &triangles);
            assert_same_hits(&rays, by_closure, |ray| scene.cast(ray));
            suite.row("rays-sponza-closure", EMBREE).in_cpu_time().time(
                unit(),
                || cast_all(&rays, by_closure),
                || cast_all(&rays, |ray| scene.cast(ray)),
            );
        }
        Err(reason) => row.missing(unit().name(), reason),
    }
    let theirs = fastest_obvhs(&triangles, &rays[..RAY_COUNT / 5]);
    assert_same_hits(&rays, ours, &theirs);
    suite.row("rays-sponza", "obvhs").in_cpu_time().time(
        unit(),
        || cast_all(&rays, ours),
        || cast_all(&rays, &theirs),
    );
}

/// A tree that knows only boxes, with obvhs's triangle test in its closure.
fn closure_caster(tree: &Bvh, triangles: &[Triangle]) -> impl Fn(&Ray) -> Option<f32> {
    let prepared = prepare(triangles, 0..triangles.len() as u32);
    move |ray| {
        let peer_ray = to_obvhs(ray);
        let hit = tree.closest_hit(*ray, |reached| {
            Some(prepared[reached.id as usize].intersect(&peer_ray))
        });
        Some(hit?.distance)
    }
}

fn to_obvhs(ray: &Ray) -> obvhs::ray::Ray {
    obvhs::ray::Ray::new_inf(ray.origin.into(), ray.direction.into())
}

fn prepare(triangles: &[Triangle], order: impl Iterator<Item = u32>) -> Vec<RtTriangle> {
    let ordered = order.map(|index| &triangles[index as usize]);
    ordered
        .map(|triangle| RtTriangle::new(triangle.v0, triangle.v1, triangle.v2))
        .collect()
}

type Caster = Box<dyn Fn(&Ray) -> Option<f32>>;

/// Tries both of obvhs's layouts, at its medium quality and at its best, which splits triangles.
fn fastest_obvhs(triangles: &[Triangle], rays: &[Ray]) -> Caster {
    // The two layouts share no trait.
    macro_rules! caster {
        ($build:ident, $quality:expr) => {{
            let tree = $build(triangles, $quality, &mut Duration::default());
            let prepared = prepare(triangles, tree.primitive_indices.iter().copied());
            Box::new(move |ray: &Ray| {
                let mut hit = RayHit::none();
                let test = |ray: &obvhs::ray::Ray, index: usize| prepared[index].intersect(ray);
                tree.ray_traverse(to_obvhs(ray), &mut hit, test)
                    .then_some(hit.t)
            }) as Caster
        }};
    }
    let qualities = [
        BvhBuildParams::medium_build(),
        BvhBuildParams::very_slow_build(),
    ];
    let casters = qualities.into_iter().flat_map(|quality| {
        [
            caster!(build_cwbvh_from_tris, quality),
            caster!(build_bvh2_from_tris, quality),
        ]
    });
    let time = |caster: &Caster| {
        let start = Instant::now();
        std::hint::black_box(cast_all(rays, caster));
        start.elapsed()
    };
    casters
        .min_by_key(|caster| (0..5).map(|_| time(caster)).min())
        .unwrap()
}
