//! What a swap group promises.

use voxweir_mesh::{MeshChange, Quad, QuadMesh, SwapGroup};
use voxweir_voxel::{Face, VoxelPos};

use crate::worlds::{BLOCKS, KEY, STONE};

#[test]
fn the_last_change_to_each_key_is_kept() {
    let other = KEY.neighbour(Face::PosX);
    let set = |key, mesh| MeshChange::Set { key, mesh };
    let group = SwapGroup::new([
        set(other, 1),
        set(KEY, 2),
        MeshChange::Remove { key: other },
        set(KEY, 3),
    ]);
    assert!(!group.is_urgent() && group.clone().with_urgency(true).is_urgent());
    assert_eq!(
        Vec::from_iter(group),
        [set(KEY, 3), MeshChange::Remove { key: other }]
    );
}

#[test]
fn only_new_meshes_count_as_bytes() {
    let quads = Face::ALL.map(|face| Quad::new(VoxelPos::new(0, 0, 0), face, [1, 1], STONE));
    let mesh = QuadMesh::from_quads(quads, &BLOCKS);
    let group = SwapGroup::new([
        MeshChange::Set { key: KEY, mesh },
        MeshChange::Remove {
            key: KEY.neighbour(Face::NegY),
        },
    ]);
    assert_eq!((group.len(), group.byte_len()), (2, 48));
}
