//! A ray meets sorted faces from the last to the first.

use std::array::from_fn;

use voxweir_mesh::{Layer, Neighbourhood, ShapeQuad, TranslucentSorter};
use voxweir_voxel::{BlockId, Chunk, Face};

use crate::shaped_worlds::{Random, TABLE, id, mesh};
use crate::worlds::KEY;

/// The distance to each face that a ray crosses, in the order of the records, and whether it looks at
/// the ray. Every translucent face of these blocks is an upright or a level rectangle.
fn crossings(records: &[[u32; 2]], eye: [f32; 3], target: [f32; 3]) -> Vec<(f64, bool)> {
    let direction: [f64; 3] = from_fn(|axis| f64::from(target[axis] - eye[axis]));
    let cross = |&words: &[u32; 2]| {
        let (corners, facing) = match ShapeQuad::from_words(words) {
            Some(quad) => (TABLE.shape_corners(quad), quad.facing()),
            None => (
                TABLE.corners(bytemuck::cast(words), 0),
                Face::ALL[(words[0] >> 25) as usize],
            ),
        };
        let ([a, _, _, b], normal) = (
            corners.map(|at| from_fn::<_, 3, _>(|i| f64::from(at[i]) - f64::from(eye[i]))),
            facing.axis(),
        );
        let distance = a[normal] / direction[normal];
        let is_within = |i: usize| {
            i == normal || (a[i].min(b[i])..a[i].max(b[i])).contains(&(distance * direction[i]))
        };
        (distance > 0.0 && (0..3).all(is_within))
            .then_some((distance, facing.is_positive() == (direction[normal] < 0.0)))
    };
    records.iter().filter_map(cross).collect()
}

#[test]
fn every_ray_meets_the_same_faces_and_from_back_to_front() {
    let (mut random, mut met, mut cut) = (Random(2), 0, 0);
    for case in 0..16 {
        let mut palette = random.palette();
        palette.extend(
            ["glass", "pane", "glass[n=2]"]
                .map(id)
                .into_iter()
                .take(case % 4),
        );
        let chunk = random.chunk(&palette);
        let mesh = mesh(&Neighbourhood::isolated(KEY, &chunk));
        let Some(sorter) = TranslucentSorter::new(&mesh, &TABLE) else {
            continue;
        };
        let records: &[[u32; 2]] = bytemuck::cast_slice(mesh.as_bytes());
        let ranges = [
            mesh.layer_range(Layer::Translucent),
            mesh.shape_range(Layer::Translucent),
        ];
        let unsorted = ranges.map(|range| &records[range]).concat();
        cut += sorter.len() - unsorted.len();
        for _ in 0..20 {
            let mut near_a_corner = |reach: f32| {
                from_fn(|_| random.between(-reach, 4.0) + 29.0 * random.below(2) as f32)
            };
            let (eye, mut sorted) = (near_a_corner(6.0), Vec::new());
            sorter.sort(eye, &mut sorted);
            assert_eq!(sorted.len(), sorter.len());
            for _ in 0..20 {
                let target = near_a_corner(0.0);
                let mut expected = crossings(&unsorted, eye, target);
                expected.sort_by(|a, b| b.partial_cmp(a).unwrap());
                assert_eq!(
                    crossings(&sorted, eye, target),
                    expected,
                    "case {case}, {eye:?} to {target:?}"
                );
                met += expected.len();
            }
        }
    }
    assert!(met > 10_000 && cut > 100, "{met} crossings and {cut} cuts");
}

#[test]
fn a_flat_sea_needs_no_sorter() {
    let sea = Chunk::from_fn(|voxel| match voxel.to_array() {
        [x, _, z] if (x * z) % 7 == 3 => id("stone"),
        [_, y, _] if y < 9 => id("water"),
        _ => BlockId::AIR,
    });
    let rock = Chunk::uniform(id("stone"));
    let mesh = mesh(&Neighbourhood::from_fn(KEY, |[_, y, _]| {
        if y == 0 { &sea } else { &rock }
    }));
    assert!(mesh.layer_range(Layer::Translucent).len() > 20);
    assert!(TranslucentSorter::new(&mesh, &TABLE).is_none());
}
