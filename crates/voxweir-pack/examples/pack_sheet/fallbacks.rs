//! Rough fallbacks. A program that reads worlds has better ones.

use voxweir_pack::voxel::{Block, Face, Half, Shape, ShapeBox, ShapeBuilder, StairsCorner};

pub(crate) const NAMES: &str = "
    stone dirt grass_block[snowy=false] grass_block[snowy=true] podzol[snowy=false] sand gravel
    sandstone diamond_ore crimson_nylium oak_log[axis=y] oak_log[axis=x] birch_log[axis=z]
    spruce_wood[axis=y] oak_leaves oak_planks bookshelf crafting_table furnace[facing=south,lit=true]
    dispenser[facing=east] jack_o_lantern[facing=south] barrel[facing=south,open=false]
    piston[extended=false,facing=east] hay_block[axis=y] tnt glowstone red_wool glass
    blue_stained_glass slime_block water[level=0] lava[level=0] brick_slab[type=bottom]
    smooth_quartz_slab[type=bottom] oak_stairs[facing=north,half=bottom,shape=straight]
    stone_brick_stairs[facing=north,half=bottom,shape=straight]
    oak_fence[east=true,north=false,south=true,west=false]
    birch_fence[east=true,north=false,south=false,west=true] torch lantern[hanging=false]
    short_grass fern poppy wheat[age=7] carrots[age=3] sugar_cane[age=0] rose_bush[half=upper] lily_pad";

pub(crate) fn block(name: &str) -> Block {
    let (whole_name, grey) = (format!("minecraft:{name}"), [150; 3]);
    let (solid, holed) = (
        Block::opaque(&whole_name, grey),
        Block::cut_out(&whole_name, grey),
    );
    let base_name = name.split('[').next().unwrap_or(name);
    let small = ShapeBuilder::new().solid(ShapeBox::in_sixteenths([5, 0, 5], [11, 7, 11]));
    match base_name.rsplit('_').next().unwrap_or(base_name) {
        "slab" => solid.with_shape(Shape::slab(Face::NegY)),
        "stairs" => solid.with_shape(Shape::stairs(
            Face::NegZ,
            Half::Bottom,
            StairsCorner::Straight,
        )),
        "fence" => solid.with_shape(Shape::fence()),
        "lava" => solid.with_shape(Shape::fluid(14)),
        "water" => {
            Block::translucent(&whole_name, [70, 120, 225, 170]).with_shape(Shape::fluid(14))
        }
        "torch" => holed.with_shape(Shape::torch()),
        "leaves" => holed,
        "grass" | "fern" | "poppy" | "wheat" | "carrots" | "cane" | "bush" | "pad" => {
            holed.with_shape(Shape::cross())
        }
        _ if base_name == "lantern" => holed.with_shape(small.build().unwrap_or_default()),
        _ => solid,
    }
}
