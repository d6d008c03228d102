//! Small scenes, and a plain list of the solid boxes in one.

use std::array::from_fn;
use std::collections::HashMap;
use std::sync::LazyLock;

use voxweir_voxel::{
    Block, BlockId, BlockPos, BlockRegistry, Face, Half, Shape, ShapeBox, ShapeBuilder,
    StairsCorner,
};

pub(super) type Cuboid = [[f64; 3]; 2];
pub(super) type Scene = HashMap<[i32; 3], u16>;

pub(super) const AIR: u16 = 0;
pub(super) const STONE: u16 = 1;
pub(super) const WATER: u16 = 2;
pub(super) const SLAB: u16 = 3;
pub(super) const TOP_SLAB: u16 = 4;
/// They rise toward +x.
pub(super) const STAIRS: u16 = 5;
pub(super) const FENCE: u16 = 6;
/// As thin as a collider can be, across x.
pub(super) const FOIL: u16 = 7;
pub(super) const PLANT: u16 = 8;

pub(super) static BLOCKS: LazyLock<BlockRegistry> = LazyLock::new(|| {
    let foil = ShapeBox::new([0.5, 0.0, 0.0], [0.5 + 1.0 / 4096.0, 1.0, 1.0]);
    registry([
        Shape::cube(),
        Shape::fluid(14),
        Shape::slab(Face::NegY),
        Shape::slab(Face::PosY),
        Shape::stairs(Face::PosX, Half::Bottom, StairsCorner::Straight),
        Shape::fence(),
        ShapeBuilder::new().solid(foil).build().unwrap(),
        Shape::cross(),
    ])
});

/// Sweeps take a quicker way through a registry that has no models.
pub(super) static CUBES: LazyLock<BlockRegistry> =
    LazyLock::new(|| registry([Shape::cube(), Shape::fluid(14)]));

fn registry(shapes: impl IntoIterator<Item = Shape>) -> BlockRegistry {
    let mut blocks = BlockRegistry::new();
    for (number, shape) in shapes.into_iter().enumerate() {
        let block = Block::opaque(&format!("block{number}"), [9; 3]);
        blocks.register(block.with_shape(shape)).unwrap();
    }
    blocks
}

pub(super) fn lookup(scene: &Scene, origin: [i32; 3]) -> impl Fn(BlockPos) -> Option<BlockId> {
    move |at| {
        let local = from_fn(|axis| at.to_array()[axis] - origin[axis]);
        Some(BlockId::new(scene.get(&local).copied().unwrap_or(AIR)))
    }
}

/// The solid boxes of one block, written out in sixteenths.
pub(super) fn solids_at(scene: &Scene, at: [i32; 3]) -> Vec<Cuboid> {
    let mut own = match scene.get(&at).copied().unwrap_or(AIR) {
        STONE => vec![[[0.0; 3], [16.0; 3]]],
        SLAB => vec![[[0.0; 3], [16.0, 8.0, 16.0]]],
        TOP_SLAB => vec![[[0.0, 8.0, 0.0], [16.0; 3]]],
        STAIRS => vec![[[0.0; 3], [16.0, 8.0, 16.0]], [[8.0, 8.0, 0.0], [16.0; 3]]],
        FENCE => vec![[[6.0, 0.0, 6.0], [10.0, 24.0, 10.0]]],
        FOIL => vec![[[8.0, 0.0, 0.0], [8.0 + 1.0 / 256.0, 16.0, 16.0]]],
        _ => Vec::new(),
    };
    for (axis, toward) in [(0, -1), (0, 1), (2, -1), (2, 1)] {
        let mut beside = at;
        beside[axis] += toward;
        let is_joined = match scene.get(&beside) {
            Some(&STONE | &FENCE) => true,
            Some(&STAIRS) => (axis, toward) == (0, -1),
            _ => false,
        };
        if scene.get(&at) == Some(&FENCE) && is_joined {
            let mut arm = own[0];
            [arm[0][axis], arm[1][axis]] = if toward > 0 { [10.0, 16.0] } else { [0.0, 6.0] };
            own.push(arm);
        }
    }
    let placed = |corner: [f64; 3]| from_fn(|axis| f64::from(at[axis]) + corner[axis] / 16.0);
    own.into_iter().map(|cuboid| cuboid.map(placed)).collect()
}

pub(super) fn solids(scene: &Scene) -> Vec<Cuboid> {
    scene.keys().flat_map(|&at| solids_at(scene, at)).collect()
}

pub(super) fn overlap(a: Cuboid, b: Cuboid) -> bool {
    (0..3).all(|axis| a[0][axis] < b[1][axis] && b[0][axis] < a[1][axis])
}
