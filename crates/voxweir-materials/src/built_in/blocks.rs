//! The built-in blocks that terrain does not make. Their colours are part of saves and exports, so they stay as they are when a texture is redrawn.

use voxweir_voxel::Block;

use super::canvas::Ramp;
use super::{OAK, PALE_WOOD, foliage, glowing, masonry, plain, rock, shuffled, timber, trunk};
use crate::family::Family;
use crate::{Material, MaterialSet, Paint};

/// Adds a cube, and a slab and stairs whose names start with `prefix`.
fn add_cube_and_steps(
    set: &mut MaterialSet,
    [cube, prefix]: [&str; 2],
    colour: [u8; 3],
    material: Material,
) {
    set.add(Block::opaque(cube, colour), Family::Cube, material.clone());
    add_steps(set, prefix, colour, material);
}

fn add_steps(set: &mut MaterialSet, prefix: &str, colour: [u8; 3], material: Material) {
    for (suffix, family) in [("slab", Family::Slab), ("stairs", Family::Stairs)] {
        let block = Block::opaque(&format!("{prefix}_{suffix}"), colour);
        set.add(block, family, material.clone());
    }
}

pub(super) fn add_stonework(set: &mut MaterialSet) {
    const STONE: [u8; 3] = [158, 153, 145];
    add_steps(set, "stone", STONE, plain(rock::stone(STONE)));
    for (names, colour, canvas) in [
        (["cobblestone"; 2], [130, 128, 127], rock::cobblestone()),
        (
            ["stone_bricks", "stone_brick"],
            [142, 140, 138],
            masonry::stone_bricks(),
        ),
        (["bricks", "brick"], [170, 118, 102], masonry::bricks()),
        (["roof_tiles", "roof"], [162, 77, 56], masonry::roof_tiles()),
    ] {
        add_cube_and_steps(set, names, colour, plain(canvas));
    }
    for (name, colour, material) in [
        (
            "mossy_cobblestone",
            [118, 126, 108],
            plain(rock::mossy_cobblestone()),
        ),
        (
            "gravel",
            [138, 133, 130],
            Material::new(shuffled(rock::gravel())),
        ),
        ("sandstone", [208, 188, 138], plain(masonry::sandstone())),
        (
            "plaster",
            [230, 222, 204],
            Material::new(shuffled(masonry::plaster())),
        ),
    ] {
        set.add(Block::opaque(name, colour), Family::Cube, material);
    }
    let stone = || rock::stone(STONE);
    for (name, colour, seed, mineral) in [
        ("coal_ore", [140, 136, 131], 0, Ramp([52, 52, 58], 0.2)),
        ("iron_ore", [164, 147, 135], 1, Ramp([190, 132, 98], 0.12)),
        ("gold_ore", [175, 158, 130], 2, Ramp([232, 184, 52], 0.13)),
        (
            "emerald_ore",
            [138, 156, 137],
            3,
            Ramp([44, 176, 116], 0.17),
        ),
    ] {
        let ore = plain(rock::ore(stone(), seed, mineral));
        set.add(Block::opaque(name, colour), Family::Cube, ore);
    }
}

pub(super) fn add_woodwork(set: &mut MaterialSet) {
    const BARK: [u8; 3] = [96, 70, 46];
    const BIRCH: [u8; 3] = [222, 218, 204];
    const DARK_WOOD: [u8; 3] = [104, 72, 46];
    let planks = plain(timber::planks(OAK));
    add_cube_and_steps(set, ["planks", "plank"], OAK, planks.clone());
    let crate_ = plain(timber::wooden_crate(OAK));
    let shelf = plain(timber::bookshelf(OAK)).with_ends(planks.paint(0).clone());
    for (name, colour, family, material) in [
        ("fence", OAK, Family::Fence, planks),
        (
            "birch_planks",
            PALE_WOOD,
            Family::Cube,
            plain(timber::planks(PALE_WOOD)),
        ),
        (
            "dark_planks",
            DARK_WOOD,
            Family::Cube,
            plain(timber::planks(DARK_WOOD)),
        ),
        ("log", BARK, Family::Log, trunk(timber::bark(BARK), OAK)),
        (
            "birch_log",
            BIRCH,
            Family::Log,
            trunk(timber::birch_bark(BIRCH), PALE_WOOD),
        ),
        ("crate", [150, 117, 74], Family::Cube, crate_),
        ("bookshelf", [146, 116, 82], Family::Cube, shelf),
    ] {
        set.add(Block::opaque(name, colour), family, material);
    }
}

pub(super) fn add_glass(set: &mut MaterialSet) {
    const CLEAR: [u8; 4] = [204, 222, 230, 80];
    const ICE: [u8; 3] = [156, 194, 238];
    for (name, family) in [("glass", Family::Cube), ("glass_pane", Family::Pane)] {
        let block = Block::translucent(name, CLEAR).with_light_opacity(0);
        set.add(block, family, plain(masonry::glass(28)));
    }
    let stained = Paint::new(masonry::glass(120).texture());
    for (name, [r, g, b]) in [
        ("red_glass", [236, 62, 54]),
        ("green_glass", [76, 204, 88]),
        ("blue_glass", [70, 112, 244]),
    ] {
        let material = Material::new(stained.clone().with_tint([r, g, b]));
        set.add(
            Block::translucent(name, [r, g, b, 150]),
            Family::Cube,
            material,
        );
    }
    let ice = Block::translucent("ice", [ICE[0], ICE[1], ICE[2], 190]);
    set.add(ice, Family::Cube, plain(masonry::ice(ICE)));
}

pub(super) fn add_plants(set: &mut MaterialSet) {
    const HEDGE: [u8; 3] = [76, 134, 56];
    let hedge = Block::cut_out("hedge", HEDGE).with_light_opacity(1);
    set.add(hedge, Family::Cube, plain(foliage::hedge(HEDGE)));
    for (name, colour, canvas) in [
        ("tall_grass", [108, 160, 66], foliage::tall_grass()),
        ("fern", [72, 132, 62], foliage::fern()),
        ("poppy", [206, 52, 44], foliage::poppy()),
        ("buttercup", [240, 198, 48], foliage::buttercup()),
        ("cornflower", [92, 122, 226], foliage::cornflower()),
        (
            "mushroom",
            [190, 58, 46],
            foliage::mushroom([190, 58, 46], [222, 210, 188]),
        ),
    ] {
        set.add(Block::cut_out(name, colour), Family::Plant, plain(canvas));
    }
}

pub(super) fn add_lights(set: &mut MaterialSet) {
    let glowing = |texture| Paint::new(texture).with_glow(u8::MAX);
    let torch = Block::opaque("torch", [255, 200, 96]).with_emission([14, 12, 8]);
    let flame = glowing(glowing::torch()).with_frame_millis(140);
    set.add(torch, Family::Torch, Material::new(flame));

    let lamp = glowing(glowing::lamp().texture());
    for (name, colour, emission) in [
        ("lamp", [255, 226, 160], [15, 14, 12]),
        ("red_lamp", [255, 92, 76], [15, 4, 3]),
        ("green_lamp", [112, 255, 128], [4, 15, 5]),
        ("blue_lamp", [108, 156, 255], [4, 7, 15]),
    ] {
        let block = Block::opaque(name, colour).with_emission(emission);
        set.add(
            block,
            Family::Cube,
            Material::new(lamp.clone().with_tint(colour)),
        );
    }

    let crystal = Block::opaque("crystal", [160, 128, 224]).with_emission([9, 6, 12]);
    let facets = Paint::new(glowing::crystal().texture()).with_glow(200);
    set.add(crystal, Family::Cube, Material::new(facets));

    let glowcap = Block::cut_out("glowcap", [64, 196, 204]).with_emission([3, 8, 9]);
    let cap = foliage::mushroom([64, 196, 204], [196, 232, 222]);
    set.add(
        glowcap,
        Family::Plant,
        Material::new(glowing(cap.texture())),
    );

    let lava = Block::opaque("lava", [232, 116, 36]).with_emission([15, 9, 4]);
    let melt = glowing(glowing::lava()).with_frame_millis(160);
    set.add(lava, Family::Liquid, Material::new(melt));
}
