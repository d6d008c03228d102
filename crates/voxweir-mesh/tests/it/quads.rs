//! The layout and geometry that shaders rely on.

use voxweir_mesh::{Layer, MeshData, Neighbourhood, Quad, QuadMesh};
use voxweir_voxel::{BlockId, Chunk, Face, VoxelPos};

use crate::worlds::{BLOCKS, KEY, STONE, WATER};

#[test]
fn fields_sit_in_their_documented_bits() {
    let quad = Quad::new(
        VoxelPos::new(1, 2, 3),
        Face::PosZ,
        [31, 5],
        BlockId::new(0xabcd),
    )
    .with_occlusion([0, 1, 2, 3]);
    let shape = 1 | 3 << 5 | 2 << 10 | 30 << 15 | 4 << 20 | 5 << 25;
    assert_eq!(quad.to_words(), [shape, 0xabcd | 0b11_10_01_00 << 16]);
    assert_eq!(
        quad.corners(),
        [[1, 2, 4], [32, 2, 4], [1, 7, 4], [32, 7, 4]]
    );
}

#[test]
fn triangles_face_outwards_and_share_the_lighter_diagonal() {
    for face in Face::ALL {
        for (occlusion, diagonal) in [([3, 0, 0, 0], [1, 2]), ([0, 0, 1, 0], [0, 3])] {
            let quad =
                Quad::new(VoxelPos::new(4, 5, 6), face, [1, 1], STONE).with_occlusion(occlusion);
            for triangle in quad.triangles() {
                let [a, b, c] = triangle.map(|corner| quad.corners()[corner].map(i32::from));
                let cross = [(1, 2), (2, 0), (0, 1)]
                    .map(|(i, j)| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]));
                assert_eq!(cross, face.normal());
                assert!(diagonal.iter().all(|corner| triangle.contains(corner)));
            }
        }
    }
}

#[test]
#[should_panic = "stays inside its chunk"]
fn a_quad_cannot_leave_its_chunk() {
    Quad::new(VoxelPos::new(0, 30, 0), Face::NegX, [32, 3], STONE);
}

#[test]
#[should_panic = "reaches one chunk from its centre"]
fn a_neighbourhood_has_no_chunk_two_steps_away() {
    Neighbourhood::isolated(KEY, &Chunk::default()).block([64, 0, 0]);
}

#[test]
fn a_mesh_sorts_quads_into_groups() {
    let water = Quad::new(VoxelPos::new(2, 9, 2), Face::NegX, [2, 3], WATER);
    let top = Quad::new(VoxelPos::new(4, 1, 4), Face::PosY, [5, 1], STONE);
    let mesh = QuadMesh::from_quads([water, top], &BLOCKS);
    assert_eq!(mesh.quads(), [top, water]);
    assert_eq!(mesh.range(Layer::Opaque, Face::PosY), 0..1);
    assert_eq!(mesh.layer_range(Layer::Translucent), 1..2);
    assert_eq!((mesh.area(), mesh.byte_len()), (11, 16));
    assert_eq!(mesh.bounds(), Some([[2, 2, 2], [9, 12, 5]]));
    assert_eq!(QuadMesh::from_quads([], &BLOCKS), QuadMesh::default());
}
