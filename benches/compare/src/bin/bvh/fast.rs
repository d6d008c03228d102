//! Trees that are made every frame. Every side keeps its memory from one build to the next.

use obvhs::bvh2::Bvh2;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use voxweir_benches::boxes::{rays, scattered};
use voxweir_bvh::{Bvh, FastBuilder, Item, Ray, Serial, SimdPath, TriangleBvh};
use voxweir_compare::{Suite, TimeUnit};

use crate::embree::Embree;
use crate::embree_api::Quality;
use crate::sponza::Mesh;
use crate::{RAY_COUNT, assert_same_hits, cast_all};

const EMBREE_LOW: &str = "embree-low";

struct Ours {
    builder: FastBuilder,
    tree: Bvh,
}

impl Ours {
    fn new(path: SimdPath) -> Self {
        let (builder, mut tree) = (FastBuilder::new(), Bvh::default());
        tree.set_simd_path(path);
        Self { builder, tree }
    }

    fn rebuild(&mut self, items: &[Item]) {
        self.builder
            .rebuild(&mut self.tree, items, &Serial)
            .unwrap();
    }
}

pub(crate) fn race_boxes(suite: &mut Suite, path: SimdPath, embree: Result<&Embree, &str>) {
    const CASE: &str = "build-fast-boxes";
    if !suite.wants(CASE) {
        return;
    }
    let (items, mut ours) = (scattered(1_000_000), Ours::new(path));
    let (row, unit) = (suite.row(CASE, EMBREE_LOW), TimeUnit::milliseconds);
    match embree.map(|embree| embree.boxes(&items, Quality::Low)) {
        Ok(scene) => row
            .in_cpu_time()
            .time(unit(), || ours.rebuild(&items), || scene.rebuild()),
        Err(reason) => row.missing(unit().name(), reason),
    }

    let to_obvhs =
        |item: &Item| obvhs::aabb::Aabb::new(item.bounds.min.into(), item.bounds.max.into());
    let boxes: Vec<_> = items.iter().map(to_obvhs).collect();
    let (mut builder, mut tree) = (PlocBuilder::with_capacity(boxes.len()), Bvh2::default());
    // These are the settings of its `fastest_build`, without the passes that then do nothing.
    let theirs = || {
        let mut indices = std::mem::take(&mut tree.primitive_indices);
        indices.clear();
        indices.extend(0..boxes.len() as u32);
        let (distance, precision) = (PlocSearchDistance::Minimum, SortPrecision::U64);
        builder.build_with_bvh(&mut tree, distance, &boxes, indices, precision, 0);
    };
    suite
        .row(CASE, "obvhs-fastest")
        .in_cpu_time()
        .time(unit(), || ours.rebuild(&items), theirs);
    assert_eq!(tree.nodes.len(), 2 * ours.tree.len() - 1);
}

pub(crate) fn race_sponza(suite: &mut Suite, path: SimdPath, both: Result<(&Mesh, &Embree), &str>) {
    let [build_case, rays_case] = ["build-fast-sponza", "rays-fast-sponza"];
    let (build_unit, ray_unit) = (
        TimeUnit::milliseconds(),
        TimeUnit::nanoseconds().per(RAY_COUNT, "ray"),
    );
    let (mesh, scene) = match both {
        Ok((mesh, embree)) => (mesh, embree.triangles(mesh, Quality::Low)),
        Err(reason) => {
            for (case, unit) in [(build_case, build_unit), (rays_case, ray_unit)] {
                suite.row(case, EMBREE_LOW).missing(unit.name(), reason);
            }
            return;
        }
    };
    let (mut builder, mut tree) = (FastBuilder::new(), TriangleBvh::default());
    tree.set_simd_path(path);
    let mut build = || {
        (builder.rebuild_triangles(&mut tree, &mesh.vertices, &mesh.faces, &Serial)).unwrap();
    };
    build();
    suite
        .row(build_case, EMBREE_LOW)
        .in_cpu_time()
        .time(build_unit, build, || scene.rebuild());

    if suite.wants(rays_case) {
        let rays = rays(tree.bounds().unwrap(), RAY_COUNT);
        let ours = |ray: &Ray| Some(tree.closest_hit(*ray)?.distance);
        let theirs = |ray: &Ray| scene.cast(ray);
        assert_same_hits(&rays, ours, theirs);
        let row = suite.row(rays_case, EMBREE_LOW);
        row.in_cpu_time().time(
            ray_unit,
            || cast_all(&rays, ours),
            || cast_all(&rays, theirs),
        );
    }
}
