use super::*;

#[test]
fn a_default_state_has_every_key() {
    for whole in [
        "minecraft:stone",
        "minecraft:grass",
        "minecraft:candle_cake[lit=false]",
        "minecraft:stripped_pale_oak_log[axis=y]",
        "minecraft:waxed_exposed_cut_copper_slab[type=bottom,waterlogged=false]",
        "minecraft:dead_horn_coral_wall_fan[facing=north,waterlogged=true]",
        "minecraft:light_blue_bed[facing=north,occupied=false,part=foot]",
        "minecraft:hopper[enabled=true,facing=down]",
        "minecraft:mud_brick_wall[east=none,north=none,south=none,up=true,waterlogged=false,west=none]",
    ] {
        let base = whole.split('[').next().unwrap();
        assert_eq!(default_state(base).as_deref(), Some(whole));
    }
    assert_eq!(default_state("snow").unwrap(), "minecraft:snow[layers=1]");
    for name in ["mod:oak_slab", "minecraft:cheese_slab", ""] {
        assert_eq!(default_state(name), None, "{name}");
    }
}

#[test]
fn a_renamed_block_looks_the_same() {
    for [old, new] in [
        ["grass", "short_grass"],
        ["grass_path", "dirt_path"],
        ["chain", "iron_chain"],
        ["wall_sign", "oak_wall_sign"],
    ] {
        assert_eq!(
            (rgb(old), block(old).shape()),
            (rgb(new), block(new).shape())
        );
        assert_eq!(block(old).name(), old);
    }
}

#[test]
fn the_members_of_a_family_share_their_material() {
    for names in [
        "dark_oak_planks dark_oak_stairs dark_oak_fence_gate dark_oak_wall_hanging_sign",
        "mossy_stone_bricks infested_mossy_stone_bricks mossy_stone_brick_wall",
        "oxidized_cut_copper waxed_oxidized_cut_copper_stairs",
        "mod:willow_planks mod:willow_door mod:willow_slab mod:willow_stairs",
        "mod:zorite mod:zorite_block mod:zorite_slab mod:zorite_wall",
        "mod:marble_bricks mod:marble_brick_stairs",
    ] {
        let colours = Vec::from_iter(names.split(' ').map(rgb));
        assert!(
            colours.iter().all(|&it| it == colours[0]),
            "{names}: {colours:?}"
        );
    }
}

#[test]
fn a_guess_follows_the_words_and_else_a_hash() {
    let brightest = |name| (0..3).max_by_key(|&at| rgb(name)[at]).unwrap();
    assert_eq!(brightest("mod:red_gizmo"), 0);
    assert_eq!(brightest("mod:maple_leaves"), 1);
    assert_eq!(brightest("mod:trim/lapis_panel"), 2);
    assert!(rgb("mod:black_marble")[0] + 60 < rgb("mod:marble")[0]);
    assert_ne!(rgb("legacy:id_600"), rgb("legacy:id_601"));
    // Caches and saves keep this colour, so it must not drift.
    assert_eq!(rgb("mod:zorite"), [131, 127, 124]);
}

#[test]
fn any_name_gives_a_block_of_that_name() {
    let words = "oak red light_blue stone copper exposed waxed potted stripped dead coral ore bricks \
                 slab stairs wall fence gate pane bars door sign banner torch lantern candle bed chest \
                 rail vine crop bud spike button snow water cake bamboo cocoa repeater composter light \
                 respawn_anchor sea_pickle piston_head é [ : ,";
    let keys = "facing half type shape north up face axis rotation level age layers candles bites delay \
                charges pickles power lit open waterlogged vertical_direction";
    let values =
        "north east up down top upper double true false tall ceiling 0 3 15 200 -9 99999999999 é";
    let mut seed = 7_u64;
    let mut pick = |list: &'static str| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let list = Vec::from_iter(list.split(' '));
        list[(seed >> 33) as usize % list.len()]
    };
    for round in 0..3000 {
        let id = Vec::from_iter((0..=round % 3).map(|_| pick(words))).join("_");
        let pairs = (0..round % 5).map(|_| format!("{}={}", pick(keys), pick(values)));
        let pairs = Vec::from_iter(pairs).join(",");
        let name = format!("{}:{id}[{pairs}]", pick("minecraft mod"));
        let plain = block(&name);
        assert_eq!(plain.name(), Block::invisible(&name).name());
    }
}

#[test]
fn a_name_of_very_many_words_is_no_trouble() {
    let name = format!("{}stone_slab", "cut_mossy_".repeat(6000));
    assert_eq!(block(&name).shape(), block("stone_slab").shape());
    let name = format!("{}x{}", "cut_".repeat(7), "_block".repeat(5));
    assert_eq!(default_state(&name), None);
}
