//! `block-mesh`'s greedy mesher, which has no ambient occlusion.

use std::hint::black_box;

use block_mesh::ndshape::{ConstShape, ConstShape3u32};
use block_mesh::{
    GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility, greedy_quads,
};
use voxweir_benches::mesh::Scene;

use crate::Contender;

const EDGE: u32 = 62;
type Padded = ConstShape3u32<{ EDGE + 2 }, { EDGE + 2 }, { EDGE + 2 }>;

#[derive(Clone, Copy)]
struct Number(u16);

impl Voxel for Number {
    fn get_visibility(&self) -> VoxelVisibility {
        if self.0 == 0 {
            VoxelVisibility::Empty
        } else {
            VoxelVisibility::Opaque
        }
    }
}

impl MergeVoxel for Number {
    type MergeValue = u16;

    fn merge_value(&self) -> u16 {
        self.0
    }
}

pub(crate) struct BlockMeshGreedy {
    chunks: Vec<Vec<Number>>,
    buffer: GreedyQuadsBuffer,
}

impl BlockMeshGreedy {
    pub(crate) fn new(scene: &Scene) -> Self {
        let padded = |cube| {
            scene
                .padded(cube, EDGE as usize)
                .iter()
                .map(|block| Number(block.get()))
                .collect()
        };
        Self {
            chunks: scene.cubes(EDGE as usize).map(padded).collect(),
            buffer: GreedyQuadsBuffer::new(Padded::USIZE),
        }
    }
}

impl Contender for BlockMeshGreedy {
    fn mesh_scene(&mut self, mut visit: Option<&mut dyn FnMut(u16, usize)>) {
        for voxels in &self.chunks {
            let faces = &RIGHT_HANDED_Y_UP_CONFIG.faces;
            greedy_quads(
                voxels,
                &Padded {},
                [0; 3],
                [EDGE + 1; 3],
                faces,
                &mut self.buffer,
            );
            let groups = black_box(&self.buffer.quads.groups);
            if let Some(visit) = &mut visit {
                for quad in groups.iter().flatten() {
                    let Number(block) = voxels[Padded::linearize(quad.minimum) as usize];
                    visit(block, (quad.width * quad.height) as usize);
                }
            }
        }
    }
}
