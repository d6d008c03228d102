//! The kinds of block, and how they look.

use voxweir_runtime::render::materials::{Material, MaterialSet, Paint};
use voxweir_runtime::voxel::{Block, BlockId, BlockRegistry, Face, Shape};

use crate::Result;
use crate::art::{self, DIRT, GRASS, draw, plain, rough};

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

impl Blocks {
    pub(crate) fn register(registry: &mut BlockRegistry) -> Result<Self> {
        let mut water = [BlockId::AIR; LAKE + 1];
        for (level, id) in (0..).zip(&mut water).skip(1) {
            let block = Block::translucent(&format!("water[level={level}]"), [50, 120, 215, 190]);
            *id = registry.register(block.with_shape(Shape::fluid(2 * level + 2)))?;
        }
        let torch = Block::cut_out("torch", [255, 200, 90]).with_shape(Shape::torch());
        registry.register(Block::opaque("bricks", [160, 78, 58]))?;
        Ok(Self {
            grass: registry.register(Block::opaque("grass", GRASS))?,
            dirt: registry.register(Block::opaque("dirt", DIRT))?,
            stone: registry.register(Block::opaque("stone", [128; 3]))?,
            log: registry.register(Block::opaque("log", [98, 72, 44]))?,
            leaves: registry.register(Block::cut_out("leaves", [62, 128, 52]))?,
            torch: registry.register(torch.with_emission([14, 11, 6]))?,
            chest: registry.register(Block::opaque("chest", [176, 122, 52]))?,
            water,
        })
    }
}

pub(crate) fn materials() -> MaterialSet {
    let turf = Material::new(draw(art::turf)).with_ends(plain(DIRT));
    let bark = Material::new(draw(|x, y| rough([98, 72, 44], x, y / 6)));
    let mut set = MaterialSet::new();
    set.insert(
        "grass",
        turf.with_face(Face::PosY, Paint::new(plain(GRASS)).shuffled()),
    );
    set.insert("dirt", Material::new(plain(DIRT)));
    set.insert(
        "stone",
        Material::new(draw(|x, y| rough([128; 3], x / 3, y / 2))),
    );
    set.insert("log", bark.with_ends(plain([180, 145, 90])));
    set.insert("leaves", Material::new(draw(art::leaves)));
    set.insert("bricks", Material::new(draw(art::bricks)));
    set.insert(
        "torch",
        Material::new(Paint::new(draw(art::torch)).with_glow(255)),
    );
    set.insert(
        "chest",
        Material::new(draw(art::chest)).with_ends(plain([150, 102, 44])),
    );
    set.insert(
        "water",
        Material::new(Paint::new(draw(art::water)).with_waves()),
    );
    set
}
