//! The greedy mesher covers exactly the faces that the naive one finds, shaded alike.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use voxweir_mesh::{
    GreedyMesher, GreedyScratch, Layer, MeshData, Mesher, Neighbourhood, Quad, QuadMesh, SimdLevel,
};
use voxweir_voxel::{Chunk, ChunkData, Face, FaceSet, Opacity, VoxelPos};

use crate::naive::visible_faces;
use crate::worlds::{AIR, BLOCKS, GLASS, KEY, STONE, WATER, padded, recipe};

/// A scratch and a mesh for each way to mesh. They pass from one case to the next, so that stale
/// contents show, but never between ways, where one could leave the right answer for another.
#[derive(Default)]
struct Checker {
    buffers: HashMap<(SimdLevel, bool, &'static str), (GreedyScratch, QuadMesh)>,
}

impl Checker {
    /// Checks every way to mesh these chunks, and returns the mesh without occlusion.
    fn check(&mut self, chunks: &Neighbourhood<'_>) -> QuadMesh {
        let mut expected = visible_faces(chunks, &BLOCKS);
        let voxels = padded(chunks);
        let [_, plain] = [true, false].map(|ambient_occlusion| {
            if !ambient_occlusion {
                expected
                    .iter_mut()
                    .for_each(|face| *face = face.with_occlusion([0; 4]));
            }
            let mesher = GreedyMesher::new().with_ambient_occlusion(ambient_occlusion);
            let mut mesh = QuadMesh::default();
            mesher.mesh(chunks, &BLOCKS, &mut GreedyScratch::default(), &mut mesh);
            let faces = unit_faces(&mesh);
            assert_eq!(faces.iter().zip(&expected).find(|(a, b)| a != b), None);
            assert_eq!((faces.len(), mesh.area()), (expected.len(), expected.len()));
            check_groups_and_bounds(&mesh);

            for level in SimdLevel::supported() {
                let mesher = mesher.with_simd_limit(level);
                assert_eq!(mesher.simd_level(), level);
                for input in ["packed", "padded"] {
                    let (scratch, out) = self
                        .buffers
                        .entry((level, ambient_occlusion, input))
                        .or_default();
                    match input {
                        "packed" => mesher.mesh(chunks, &BLOCKS, scratch, out),
                        _ => mesher.mesh_padded(&voxels, chunks.seams(), &BLOCKS, scratch, out),
                    }
                    assert!(
                        out.quads() == mesh.quads(),
                        "{level:?} differs on {input} voxels"
                    );
                    assert_eq!((out.area(), out.bounds()), (mesh.area(), mesh.bounds()));
                    for (layer, face) in Layer::ALL
                        .into_iter()
                        .flat_map(|layer| Face::ALL.map(|face| (layer, face)))
                    {
                        assert_eq!(out.range(layer, face), mesh.range(layer, face));
                    }
                    assert_eq!(
                        out.passages(),
                        mesh.passages().filter(|_| input == "packed")
                    );
                }
            }
            mesh
        });
        check_no_two_quads_make_a_rectangle(&plain);
        plain
    }
}

/// Cuts quads into single faces, whose corners have the occlusion that interpolation gives them.
fn unit_faces(mesh: &QuadMesh) -> Vec<Quad> {
    let mut faces = Vec::new();
    for quad in mesh.quads() {
        let ([u_axis, v_axis], width, height) =
            (Quad::axes(quad.face()), quad.width(), quad.height());
        let [a, b, c, d] = quad.occlusion().map(usize::from);
        for (u, v) in (0..width).flat_map(|u| (0..height).map(move |v| (u, v))) {
            let occlusion = [(u, v), (u + 1, v), (u, v + 1), (u + 1, v + 1)].map(|(u, v)| {
                let sum = (a * (width - u) + b * u) * (height - v) + (c * (width - u) + d * u) * v;
                assert_eq!(sum % quad.area(), 0, "{quad:?} stretches its shading");
                (sum / quad.area()) as u8
            });
            let mut at = quad.position().to_array();
            at[u_axis] += u;
            at[v_axis] += v;
            faces.push(
                Quad::new(
                    VoxelPos::new(at[0], at[1], at[2]),
                    quad.face(),
                    [1, 1],
                    quad.block(),
                )
                .with_occlusion(occlusion),
            );
        }
    }
    faces.sort_unstable_by_key(|face| (face.face(), face.position()));
    faces
}

fn check_groups_and_bounds(mesh: &QuadMesh) {
    let mut end = 0;
    for (layer, opacity) in Layer::ALL
        .into_iter()
        .zip([Opacity::Opaque, Opacity::Translucent])
    {
        for face in Face::ALL {
            let range = mesh.range(layer, face);
            assert_eq!(std::mem::replace(&mut end, range.end), range.start);
            for quad in &mesh.quads()[range] {
                assert_eq!((quad.face(), BLOCKS.opacity(quad.block())), (face, opacity));
                assert_eq!([quad.to_words()[0] >> 28, quad.to_words()[1] >> 24], [0, 0]);
            }
        }
    }
    assert_eq!((end, 8 * end), (mesh.quads().len(), mesh.byte_len()));
    let corners: Vec<_> = mesh
        .quads()
        .iter()
        .flat_map(|quad| quad.corners())
        .collect();
    let extreme = |pick: fn(u8, u8) -> u8| {
        corners
            .iter()
            .copied()
            .reduce(|a, b| [0, 1, 2].map(|axis| pick(a[axis], b[axis])))
    };
    assert_eq!(
        mesh.bounds(),
        extreme(u8::min).zip(extreme(u8::max)).map(<[_; 2]>::from)
    );
}

fn check_no_two_quads_make_a_rectangle(mesh: &QuadMesh) {
    let edge = |quad: &Quad, a: usize, b: usize| {
        (
            quad.face(),
            quad.block(),
            quad.corners()[a],
            quad.corners()[b],
        )
    };
    let low_edges: HashSet<_> = mesh
        .quads()
        .iter()
        .flat_map(|quad| [edge(quad, 0, 1), edge(quad, 0, 2)])
        .collect();
    for quad in mesh.quads() {
        assert!(
            !low_edges.contains(&edge(quad, 2, 3)) && !low_edges.contains(&edge(quad, 1, 3)),
            "{quad:?} could be larger"
        );
    }
}

fn index_bits(chunk: &Chunk) -> usize {
    match chunk.data() {
        ChunkData::Uniform(_) => 0,
        ChunkData::Indexed { bits, .. } => bits,
        ChunkData::Direct(_) => 16,
    }
}

#[test]
fn random_neighbourhoods_of_every_packing() {
    let mut runner = TestRunner::new(ProptestConfig {
        cases: 64,
        max_shrink_iters: 64,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let seams = proptest::sample::subsequence(Face::ALL.to_vec(), 0..=3);
    let worlds = (
        proptest::array::uniform4(recipe()),
        proptest::array::uniform27(0..4_usize),
        seams,
    );
    let state = RefCell::new((Checker::default(), HashSet::new()));
    let outcome = runner.run(&worlds, |(recipes, picks, seams)| {
        let (checker, packings) = &mut *state.borrow_mut();
        let pool = recipes.map(|recipe| recipe.chunk());
        let chunks = Neighbourhood::new(KEY, picks.map(|pick| &pool[pick]))
            .with_seams(seams.into_iter().collect());
        packings.insert((None, index_bits(chunks.centre())));
        packings.extend(Face::ALL.map(|face| (Some(face), index_bits(chunks.neighbour(face)))));
        checker.check(&chunks);
        Ok(())
    });
    outcome.unwrap();
    assert_eq!(
        state.borrow().1.len(),
        7 * 6,
        "the centre and each side meet all six packings"
    );
}

#[test]
fn each_neighbour_alone_shades_the_centre() {
    let (air, stone) = (Chunk::uniform(AIR), Chunk::uniform(STONE));
    let mut checker = Checker::default();
    for solid in Neighbourhood::OFFSETS {
        let is_stone = |offset| offset == solid || offset == [0; 3];
        checker.check(&Neighbourhood::from_fn(KEY, |offset| {
            if is_stone(offset) { &stone } else { &air }
        }));
    }
}

#[test]
fn the_largest_mesh_shows_every_face_of_every_voxel() {
    let chequered =
        Chunk::from_fn(|voxel| [WATER, GLASS][voxel.to_array().iter().sum::<usize>() % 2]);
    let count = Checker::default()
        .check(&Neighbourhood::isolated(KEY, &chequered))
        .quads()
        .len();
    assert_eq!(count, 6 * 32 * 32 * 32);
}

#[test]
fn unused_palette_entries_change_nothing() {
    let mut chunk = Chunk::from_fn(|voxel| if voxel.to_array()[1] < 9 { STONE } else { AIR });
    let mut checker = Checker::default();
    let before = checker.check(&Neighbourhood::new(KEY, [&chunk; 27]));
    for block in [WATER, GLASS, STONE] {
        chunk.set(VoxelPos::new(0, 0, 0), block);
    }
    assert_eq!(
        checker.check(&Neighbourhood::new(KEY, [&chunk; 27])),
        before
    );
}

#[test]
fn uniform_chunks_are_skipped_exactly_when_their_mesh_is_empty() {
    let kinds = [AIR, STONE, WATER, GLASS].map(Chunk::uniform);
    let mesher = GreedyMesher::new();
    let (mut scratch, mut out) = Default::default();
    for case in 0..4 * 4 * 4 * 6 * 2 {
        let [centre, around, odd_one] =
            [case % 4, case / 4 % 4, case / 16 % 4].map(|kind| &kinds[kind]);
        let face = Face::ALL[case / 64 % 6];
        let seams = [FaceSet::EMPTY, FaceSet::EMPTY.with(Face::PosX)][case / 384];
        let chunk_at = |offset: [i32; 3]| match offset {
            [0, 0, 0] => centre,
            _ if offset == face.normal() => odd_one,
            _ => around,
        };
        let chunks = Neighbourhood::from_fn(KEY, chunk_at).with_seams(seams);
        mesher.mesh(&chunks, &BLOCKS, &mut scratch, &mut out);
        let neighbour = |face| chunks.neighbour(face).as_uniform();
        let skipped =
            mesher.is_certainly_empty(centre.as_uniform().unwrap(), neighbour, seams, &BLOCKS);
        assert_eq!(skipped, out.is_empty(), "{chunks:?}");
    }
    assert!(!mesher.is_certainly_empty(STONE, |_| None, FaceSet::EMPTY, &BLOCKS));
}
