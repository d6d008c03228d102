//! The built-in set. Its textures are drawn here, in code, 16 pixels wide.

mod blocks;
mod canvas;
mod foliage;
mod glowing;
mod masonry;
mod noise;
mod rock;
mod soil;
mod timber;

use voxweir_voxel::{Block, Face};

use self::canvas::{Canvas, Rgb};
use crate::family::{Family, members};
use crate::{Material, MaterialSet, Paint};

const OAK: Rgb = [176, 138, 86];
const PALE_WOOD: Rgb = [208, 186, 134];

impl MaterialSet {
    /// The built-in blocks and their materials, which include those of `voxweir-terrain`. It draws the
    /// textures anew, in a few milliseconds, and gives the same pixels on every machine.
    pub fn built_in() -> Self {
        let mut set = Self::new();
        add_terrain(&mut set);
        blocks::add_stonework(&mut set);
        blocks::add_woodwork(&mut set);
        blocks::add_glass(&mut set);
        blocks::add_plants(&mut set);
        blocks::add_lights(&mut set);
        set
    }

    fn add(&mut self, block: Block, family: Family, material: Material) {
        for state in members(&block, &family.states()) {
            self.define(state);
        }
        self.insert_along_axes(block.name(), material);
    }
}

fn plain(canvas: Canvas) -> Material {
    Material::new(canvas.texture())
}

fn shuffled(canvas: Canvas) -> Paint {
    Paint::new(canvas.texture()).shuffled()
}

/// These are the very blocks that `voxweir-terrain` registers, and from afar each top has its block's colour.
fn add_terrain(set: &mut MaterialSet) {
    const WATER: [u8; 4] = [26, 128, 184, 178];
    const DIRT: Rgb = [122, 94, 64];
    let water = Paint::new(glowing::water(WATER)).with_waves();
    set.add(
        Block::translucent("water", WATER),
        Family::Liquid,
        Material::new(water),
    );

    let mut add = |name, colour, material: &dyn Fn(Rgb) -> Material| {
        set.add(Block::opaque(name, colour), Family::Cube, material(colour));
    };
    let loose = |canvas| Material::new(shuffled(canvas));
    let overgrown = |top: Canvas, seed| {
        plain(soil::overgrown(soil::dirt(DIRT), &top, seed))
            .with_face(Face::PosY, shuffled(top))
            .with_face(Face::NegY, shuffled(soil::dirt(DIRT)))
    };
    add("stone", [158, 153, 145], &|it| loose(rock::stone(it)));
    add("slate", [122, 122, 130], &|it| plain(rock::slate(it)));
    add("basalt", [66, 64, 72], &|it| {
        plain(rock::basalt_side(it)).with_ends(rock::basalt_end(it).texture())
    });
    add("dirt", DIRT, &|it| loose(soil::dirt(it)));
    add("grass", [106, 156, 66], &|it| {
        overgrown(soil::turf(81, it), 0)
    });
    add("meadow", [140, 172, 76], &|it| {
        overgrown(soil::meadow(it), 5)
    });
    add("moss", [78, 126, 58], &|it| overgrown(soil::moss(it), 9));
    add("sand", [224, 208, 158], &|it| loose(soil::sand(it)));
    add("silt", [150, 160, 138], &|it| loose(soil::silt(it)));
    add("snow", [242, 246, 250], &|it| loose(soil::snow(it)));
    add("wood", [96, 70, 46], &|it| trunk(timber::bark(it), OAK));
    add("birch", [222, 218, 204], &|it| {
        trunk(timber::birch_bark(it), PALE_WOOD)
    });
    add("leaves", [66, 124, 50], &|it| {
        loose(foliage::leaves(191, it, 0.11))
    });
    add("needles", [46, 100, 64], &|it| loose(foliage::needles(it)));
    add("amber", [204, 158, 56], &|it| {
        loose(foliage::leaves(195, it, 0.075))
    });
}

fn trunk(bark: Canvas, heartwood: Rgb) -> Material {
    plain(bark.clone()).with_ends(timber::rings(bark, heartwood).texture())
}
