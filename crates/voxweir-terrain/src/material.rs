//! The blocks that terrain is made of.

use voxweir_voxel::{Block, BlockId, BlockRegistry, RegistryError, Shape};

/// They are few, so that a chunk packs into four bits a voxel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Material {
    Air,
    Water,
    Stone,
    Slate,
    Basalt,
    Dirt,
    Grass,
    Meadow,
    Moss,
    Sand,
    Silt,
    Snow,
    Wood,
    Birch,
    Leaves,
    Needles,
    Amber,
}

/// The block of each [`Material`], in its order.
pub(crate) type Palette = [BlockId; Material::Amber as usize + 1];

/// Registers every material, or none.
pub(crate) fn register(blocks: &mut BlockRegistry) -> Result<Palette, RegistryError> {
    let materials = [
        Block::translucent("water", [26, 128, 184, 178]).with_shape(Shape::fluid(14)),
        Block::opaque("stone", [158, 153, 145]),
        Block::opaque("slate", [122, 122, 130]),
        Block::opaque("basalt", [66, 64, 72]),
        Block::opaque("dirt", [122, 94, 64]),
        Block::opaque("grass", [106, 156, 66]),
        Block::opaque("meadow", [140, 172, 76]),
        Block::opaque("moss", [78, 126, 58]),
        Block::opaque("sand", [224, 208, 158]),
        Block::opaque("silt", [150, 160, 138]),
        Block::opaque("snow", [242, 246, 250]),
        Block::opaque("wood", [96, 70, 46]),
        Block::opaque("birch", [222, 218, 204]),
        Block::opaque("leaves", [66, 124, 50]),
        Block::opaque("needles", [46, 100, 64]),
        Block::opaque("amber", [204, 158, 56]),
    ];
    let mut extended = blocks.clone();
    let mut palette = Palette::default();
    for (id, block) in palette[1..].iter_mut().zip(materials) {
        *id = extended.register(block)?;
    }
    *blocks = extended;
    Ok(palette)
}
