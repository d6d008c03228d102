//! The BVH beside Embree, parry and obvhs.
//!
//! `EMBREE_DIR` is the prefix that Embree 4 is installed under. `VOXWEIR_SIMD` holds our side to one
//! path: `portable`, `avx2` or `avx512`.

mod boxes;
mod camera;
mod embree;
mod embree_api;
mod fast;
mod moving;
mod sponza;

use voxweir_bvh::{Ray, SimdPath};
use voxweir_compare::Suite;

const EMBREE: &str = "embree-medium";

const SPONZA_CASES: [&str; 6] = [
    "build-sponza",
    "sah-sponza",
    "rays-sponza-closure",
    "build-fast-sponza",
    "rays-fast-sponza",
    "camera-sponza",
];

/// Enough that the nodes which one pass reads do not stay in the cache for the next.
const RAY_COUNT: usize = 100_000;

fn main() {
    let mut suite = Suite::from_arguments("bvh");
    let path = std::env::var("VOXWEIR_SIMD").map_or(SimdPath::best(), |name| {
        let named = SimdPath::supported().find(|path| path.name() == name);
        named.unwrap_or_else(|| panic!("this processor has no SIMD path named {name:?}"))
    });
    let embree = embree::Embree::load();
    let embree = embree.as_ref().map_err(String::as_str);
    boxes::race(&mut suite, path, embree);
    fast::race_boxes(&mut suite, path, embree);
    let is_wanted = SPONZA_CASES.iter().any(|case| suite.wants(case));
    if is_wanted {
        let mesh = suite
            .data_file("obj/sponza.obj")
            .map(|file| sponza::Mesh::read(&file));
        let mesh = mesh
            .as_ref()
            .ok_or("pass --data DIR, with obj/sponza.obj in it");
        sponza::race(&mut suite, path, mesh, embree);
        let both = mesh.and_then(|mesh| Ok((mesh, embree?)));
        fast::race_sponza(&mut suite, path, both);
        camera::race(&mut suite, path, both);
    }
    moving::race(&mut suite, path);
    suite.finish();
}

/// Casts every ray, and returns something that depends on every hit.
fn cast_all(rays: &[Ray], cast: impl Fn(&Ray) -> Option<f32>) -> f32 {
    rays.iter().filter_map(cast).sum()
}

/// Two tests of one shape round differently, so a ray in 10,000 may graze an edge in only one.
fn assert_same_hits(
    rays: &[Ray],
    ours: impl Fn(&Ray) -> Option<f32>,
    theirs: impl Fn(&Ray) -> Option<f32>,
) {
    let differs = |ray: &&Ray| match (ours(ray), theirs(ray)) {
        (Some(ours), Some(theirs)) => (ours - theirs).abs() > 1e-3 * (1.0 + theirs),
        (ours, theirs) => ours != theirs,
    };
    let differing = rays.iter().filter(differs).count();
    assert!(
        differing <= rays.len() / 10_000,
        "{differing} rays hit different things"
    );
    assert!(
        rays.iter().filter_map(ours).count() > rays.len() / 4,
        "few rays hit anything"
    );
}
