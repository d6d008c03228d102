//! A mesh of other quads has passages exactly when no opaque face has lost its quad.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use voxweir_mesh::{
    GreedyMesher, GreedyScratch, Layer, MeshData, Mesher, Neighbourhood, Quad, QuadMesh,
};
use voxweir_voxel::{BlockId, Face, Opacity, VoxelPos};

use crate::naive::visible_faces;
use crate::worlds::{BLOCKS, DIRT, GLASS, KEY, STONE, recipe};

const INVISIBLE: BlockId = BlockId::new(6);

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn passages_follow_the_faces_that_are_covered(
        [centre, around] in [recipe(), recipe()],
        seams in prop::sample::subsequence(Face::ALL.to_vec(), 0..3),
        chosen: Index,
    ) {
        let (centre, around) = (centre.chunk(), around.chunk());
        let chunks = Neighbourhood::from_fn(KEY, |at| if at == [0; 3] { &centre } else { &around })
            .with_seams(seams.into_iter().collect());
        let (mesher, mut scratch) = (GreedyMesher::new(), GreedyScratch::default());
        let mut greedy = QuadMesh::default();
        mesher.mesh(&chunks, &BLOCKS, &mut scratch, &mut greedy);
        prop_assume!(!greedy.layer_range(Layer::Opaque).is_empty());

        let mut faces = visible_faces(&chunks, &BLOCKS);
        faces.retain(|face| BLOCKS.opacity(face.block()) == Opacity::Opaque);
        let taken = faces.swap_remove(chosen.index(faces.len()));
        // An extra quad of another facing must not make up for the gap.
        let other = Quad::new(VoxelPos::new(0, 0, 0), taken.face().opposite(), [32, 32], STONE);
        let in_its_place = [
            (other, false),
            (taken, true),
            (taken.with_block(GLASS), false),
            (taken.with_block(DIRT), true),
            (taken.with_block(INVISIBLE), false),
        ];
        for (quad, is_closed) in in_its_place {
            let quads = [&faces[..], &[quad]].concat();
            let expected = greedy.passages().filter(|_| is_closed);

            let mut own = QuadMesh::from_quads(quads.clone(), &BLOCKS);
            mesher.with_passages(false).trace_passages(&chunks, &BLOCKS, &mut scratch, &mut own);
            prop_assert_eq!(own.passages(), expected, "{:?}", quad);

            let mut edited = greedy.clone();
            edited.edit(&BLOCKS, |old| *old = quads);
            prop_assert_eq!((edited.quads(), edited.passages()), (own.quads(), own.passages()));
            prop_assert_eq!(edited.seams(), chunks.seams());
        }

        let mut same = greedy.clone();
        same.edit(&BLOCKS, |_| {});
        prop_assert!(same == greedy);
    }
}

#[test]
fn a_quad_keeps_its_shape_and_shading_with_another_block() {
    let quad = |block| Quad::new(VoxelPos::new(1, 2, 3), Face::PosZ, [4, 5], block);
    let shaded = |block| quad(BlockId::new(block)).with_occlusion([3, 0, 1, 2]);
    assert_eq!(
        shaded(0xf00f).with_block(BlockId::new(0x0ff0)),
        shaded(0x0ff0)
    );
}

#[test]
fn light_lies_behind_the_quads_and_outlives_an_edit() {
    let quad = Quad::new(VoxelPos::new(1, 2, 3), Face::PosZ, [4, 5], STONE);
    let mut mesh = QuadMesh::from_quads([quad], &BLOCKS);
    assert_eq!(Vec::from_iter(mesh.lit_voxels()), [[[0, 1, 4], [5, 7, 4]]]);
    mesh.set_light(&[9; 40]);
    mesh.set_light(&[1, 2, 3]);
    mesh.edit(&BLOCKS, |quads| quads.push(quad));
    assert_eq!(
        (mesh.quads(), mesh.light()),
        (&[quad; 2][..], &[1, 2, 3][..])
    );
    assert_eq!((mesh.as_bytes().len(), mesh.byte_len()), (16, 32));
    assert_eq!(mesh.as_bytes_with_light()[16..20], 1_u32.to_ne_bytes());
    mesh.edit(&BLOCKS, Vec::clear);
    assert!(mesh.is_empty() && mesh.light().is_empty());
}
