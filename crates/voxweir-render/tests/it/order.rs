//! The order in which the device lists its draws, as blending shows it.

use glam::DVec3;
use voxweir_mesh::{MeshChange, Quad, QuadMesh};
use voxweir_render::{Camera, Projection};
use voxweir_voxel::{Block, BlockId, BlockPos, BlockRegistry, ChunkKey, Face, Ray, VoxelPos};

use crate::rig::{MIB, Rig, centre_of, flat_view};
use crate::scenery::scramble;

/// The leaf that holds a block, in an octree whose nodes are split at random.
fn leaf(block: BlockPos, seed: i32) -> ChunkKey {
    let is_leaf = |key: &ChunkKey| {
        key.level() == 0 || scramble(key.coords().into_iter().chain([seed])).is_multiple_of(3)
    };
    (0..4)
        .rev()
        .map(|level| ChunkKey::containing(block, level))
        .find(is_leaf)
        .unwrap()
}

/// The six sides of a chunk, which hide what is behind them when they are blended.
fn shell(block: BlockId, blocks: &BlockRegistry, padding: usize) -> QuadMesh {
    let side = |face: Face| {
        let [x, y, z] = face.normal().map(|c| if c > 0 { 31 } else { 0 });
        Quad::new(VoxelPos::new(x, y, z), face, [32; 2], block)
    };
    let speck = Quad::new(VoxelPos::new(0, 0, 0), Face::NegY, [1; 2], block);
    QuadMesh::from_quads(
        Face::ALL
            .map(side)
            .into_iter()
            .chain(std::iter::repeat_n(speck, padding)),
        blocks,
    )
}

#[test]
fn the_nearest_chunk_on_a_ray_is_blended_last_whatever_the_levels_the_roots_and_the_projection() {
    let mut blocks = BlockRegistry::new();
    let [near, far] = [("red", [200, 0, 0, 254]), ("green", [0, 200, 0, 254])]
        .map(|(name, colour)| blocks.register(Block::translucent(name, colour)).unwrap());
    let mut rig = Rig::with_blocks(&blocks, |options| options.size = [3; 2]).unwrap();
    let mut compared = 0;
    for seed in 0..24 {
        let number = |index: i32, range: u32| {
            f64::from(scramble([seed, index]) % (range * 16)) / 16.0 + 0.01
        };
        let mut camera = Camera::new([0.0; 3], number(0, 360), number(1, 160) - 80.0);
        // The octree's roots meet at the origin, which the ray passes near.
        let eye = DVec3::new(number(2, 60), number(3, 60), number(4, 60))
            - 30.0
            - DVec3::from(camera.forward()) * 300.0;
        (camera.position, camera.field_of_view) = (eye.into(), 0.1);
        let mut view = flat_view(camera);
        if seed % 3 == 0 {
            view.projection = Projection::Orthographic {
                height: 0.1,
                depth: 2000.0,
            };
        }
        let mut met = Vec::new();
        let visit = |block| {
            met.push(leaf(block, seed));
            Some(BlockId::AIR)
        };
        Ray::new(camera.position, camera.forward())
            .unwrap()
            .cast(600.0, visit, |_| false);
        met.dedup();
        let set = |key, block| MeshChange::Set {
            key,
            mesh: shell(block, &blocks, 0),
        };
        rig.enqueue(met.iter().map(|&key| set(key, far)).collect());
        for &key in &met {
            rig.enqueue(set(key, near).into());
            let [red, green, ..] = centre_of(&rig.picture(&view));
            assert!(red > 50 && green < 5, "{key:?} of {met:?} from {view:?}");
            rig.enqueue(MeshChange::Remove { key }.into());
            compared += 1;
        }
    }
    assert!(compared > 150);
}

#[test]
fn translucent_chunks_keep_their_order_across_pages() {
    let mut blocks = BlockRegistry::new();
    let glass = [
        ("red", [200, 0, 0, 90]),
        ("green", [0, 200, 0, 90]),
        ("blue", [0, 0, 200, 90]),
    ]
    .map(|(name, colour)| blocks.register(Block::translucent(name, colour)).unwrap());
    let picture = |has_fillers: bool| {
        let mut rig = Rig::with_blocks(&blocks, |options| {
            (
                options.max_megabuffer_bytes,
                options.max_upload_bytes_per_frame,
            ) = (130 * MIB, 32 * MIB);
        })
        .unwrap();
        for (count, z) in [0, 2, 1].into_iter().enumerate() {
            // The first page is then too full for the last chunk, which lies between the others.
            for filler in (0..63).filter(|_| has_fillers && count == 2) {
                rig.set(
                    ChunkKey::new(1, [filler, 0, 100]),
                    shell(glass[0], &blocks, 1 << 17),
                );
            }
            rig.set(
                ChunkKey::new(1, [0, 0, -z]),
                shell(glass[count], &blocks, [0, 0, 1 << 18][count]),
            );
        }
        rig.picture(&flat_view(Camera::new([32.0, 40.0, 90.0], 0.0, 0.0)))
    };
    assert_eq!(picture(true), picture(false));
}
