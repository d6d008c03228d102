//! Blocks that are not cubes, in a world's queries.

use voxweir_voxel::{Block, BlockId, BlockPos, Face, Ray, RayCast, Shape, Sweep, SweepCast};

use crate::fixture::*;

#[test]
fn a_ray_and_a_box_meet_a_slab_and_a_fence_that_joins_across_a_chunks_border() {
    let mut scene = Scene::new(stepped());
    let places = [[5, 0, 5], [31, 0, 5], [32, 0, 5]];
    let shapes = [("slab", Shape::slab(Face::NegY)), ("fence", Shape::fence())];
    let [slab, fence] = shapes.map(|(name, shape)| {
        let block = Block::opaque(name, [9; 3]).with_shape(shape);
        scene.world.register_block(block).unwrap()
    });
    for (at, block) in places.into_iter().zip([slab, fence, fence]) {
        scene.world.set_block(BlockPos::from(at), block).unwrap();
    }
    scene.complete(&[viewer(20.0, 0.0, 40.0)]);

    let stops = |block: BlockId| !block.is_air();
    for (x, drawn, collided) in [(5.5, 0.5, 0.5), (31.9, 0.9375, 1.5), (32.9, 0.0, 0.0)] {
        let down = Ray::new([x, 4.0, 5.5], [0.0, -1.0, 0.0]).unwrap();
        let cast = scene.world.cast_ray(down, 9.0, stops);
        assert!(
            matches!(cast, RayCast::Hit(hit) if hit.distance == 4.0 - drawn),
            "{cast:?}"
        );
        let fall = Sweep::new([x, 4.0, 5.5], [x + 0.05, 5.0, 5.55], [0.0, -9.0, 0.0]).unwrap();
        let cast = scene.world.cast_sweep(fall, stops);
        assert!(
            matches!(cast, SweepCast::Hit(hit) if hit.plane == collided),
            "{cast:?}"
        );
    }
}
