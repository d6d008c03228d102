//! The kinds of block, and how they look.

use voxweir_runtime::render::materials::{Material, MaterialSet, Paint};
use voxweir_runtime::voxel::{Block, BlockId, BlockRegistry, Face, Shape};

use crate::{Result, art::texture};

/// The level of the water that a player carries. Lower levels flow from it, and a lake's is higher.
pub(crate) const SPRING: usize = 5;
pub(crate) const LAKE: usize = 6;

#[derive(Clone, Copy)]
pub(crate) struct Blocks {
    pub(crate) grass: BlockId,
    pub(crate) dirt: BlockId,
    pub(crate) stone: BlockId,
    pub(crate) log: BlockId,
    pub(crate) leaves: BlockId,
    pub(crate) torch: BlockId,
    pub(crate) chest: BlockId,
    /// By level. Level 0 is air.
    pub(crate) water: [BlockId; LAKE + 1],
}

pub(crate) fn register(registry: &mut BlockRegistry) -> Result<Blocks> {
    let mut water = [BlockId::AIR; LAKE + 1];
    for (level, id) in (0..).zip(&mut water).skip(1) {
        let block = Block::translucent(&format!("water[level={level}]"), [50, 120, 215, 190]);
        *id = registry.register(block.with_shape(Shape::fluid(2 * level + 2)))?;
    }
    let torch = Block::cut_out("torch", [255, 200, 90]).with_shape(Shape::torch());
    registry.register(Block::opaque("bricks", [160, 78, 58]))?;
    Ok(Blocks {
        grass: registry.register(Block::opaque("grass", [104, 160, 66]))?,
        dirt: registry.register(Block::opaque("dirt", [128, 92, 60]))?,
        stone: registry.register(Block::opaque("stone", [128; 3]))?,
        log: registry.register(Block::opaque("log", [98, 72, 44]))?,
        leaves: registry.register(Block::cut_out("leaves", [62, 128, 52]))?,
        torch: registry.register(torch.with_emission([14, 11, 6]))?,
        chest: registry.register(Block::opaque("chest", [176, 122, 52]))?,
        water,
    })
}

pub(crate) fn materials() -> MaterialSet {
    let paint = |name| Paint::new(texture(name));
    let mut set = MaterialSet::new();
    for name in ["dirt", "stone", "log", "leaves", "bricks"] {
        set.insert(name, Material::new(paint(name)));
    }
    let grass = Material::new(paint("grass")).with_ends(paint("dirt"));
    let chest = Material::new(paint("chest")).with_ends(paint("chest top"));
    set.insert("grass", grass.with_face(Face::PosY, paint("grass top")));
    set.insert("chest", chest);
    set.insert("torch", Material::new(paint("torch").with_glow(255)));
    set.insert("water", Material::new(paint("water").with_waves()));
    set
}
