mod names;
mod numbers;
mod shapes;

use voxweir_voxel::{Block, Form, Opacity};

use super::*;

fn level(name: &str) -> u8 {
    block(name).emission().into_iter().max().unwrap()
}

fn rgb(name: &str) -> [u8; 3] {
    let [r, g, b, _] = block(name).colour();
    [r, g, b]
}

/// A state for each way to choose among the values, which have spaces between them.
fn states_of(base: &str, keys: &[(&str, &str)]) -> Vec<Block> {
    let mut lists = vec![String::new()];
    for (key, values) in keys {
        let longer =
            |list: String| (values.split(' ')).map(move |value| format!("{list}{key}={value},"));
        lists = lists.into_iter().flat_map(longer).collect();
    }
    Vec::from_iter(lists.iter().map(|list| block(&format!("{base}[{list}]"))))
}

#[test]
fn light_follows_the_state() {
    for (name, expected) in [
        ("torch", 14),
        ("soul_wall_torch[facing=east]", 10),
        ("redstone_torch", 7),
        ("redstone_torch[lit=false]", 0),
        ("furnace", 0),
        ("smoker[lit=true]", 13),
        ("campfire", 15),
        ("soul_campfire[lit=false]", 0),
        ("lime_candle[candles=4,lit=true]", 12),
        ("lime_candle[candles=4,lit=false]", 0),
        ("waxed_weathered_copper_bulb[lit=true]", 8),
        ("sea_pickle[pickles=3,waterlogged=true]", 12),
        ("sea_pickle[pickles=3,waterlogged=false]", 0),
        ("respawn_anchor[charges=3]", 11),
        ("cave_vines[berries=true]", 14),
        ("cave_vines[berries=false]", 0),
        ("glow_lichen[up=true]", 7),
        ("light[level=4]", 4),
        ("vault[vault_state=active]", 12),
        ("torchflower", 0),
        ("fire_coral", 0),
        ("mod:brass_lantern", 15),
        ("mod:desk_lamp[lit=false]", 0),
        ("mod:desk_lamp[powered=false]", 0),
        ("mod:kiln[lit=true]", 13),
    ] {
        assert_eq!(level(name), expected, "{name}");
    }
    let ([red, _, blue], soul) = (block("torch").emission(), block("soul_torch").emission());
    assert!(red > blue && soul[2] > soul[0]);
}

#[test]
fn blocks_dim_light_as_in_the_game() {
    for (levels, names) in [
        (
            15,
            "stone tinted_glass oak_slab[type=double] piston snow[layers=8] soul_sand",
        ),
        (
            1,
            "water lava ice oak_leaves cobweb kelp spawner oak_fence[waterlogged=true]",
        ),
        (
            0,
            "air glass red_stained_glass barrier oak_slab piston[extended=true] copper_grate",
        ),
    ] {
        for name in names.split(' ') {
            assert_eq!(block(name).light_opacity(), levels, "{name}");
        }
    }
}

#[test]
fn only_some_full_sides_stop_light() {
    let stops = |name| !block(name).light_stopping_sides().is_empty();
    for name in "oak_slab oak_stairs snow farmland dirt_path".split(' ') {
        assert!(stops(name), "{name}");
    }
    for name in "oak_door oak_trapdoor red_carpet composter shulker_box".split(' ') {
        assert!(!stops(name), "{name}");
    }
}

#[test]
fn blocks_are_drawn_as_what_they_are() {
    for (name, form) in [
        ("cave_air", Form::Empty),
        ("light", Form::Empty),
        ("water[level=3]", Form::TranslucentFluid),
        ("lava", Form::OpaqueFluid),
        ("blue_stained_glass", Form::TranslucentCube),
        ("cherry_leaves", Form::CutOutCube),
        ("sea_lantern", Form::OpaqueCube),
        ("jack_o_lantern", Form::OpaqueCube),
        ("crimson_stem", Form::OpaqueCube),
        ("melon_stem", Form::Model),
        ("mod:light", Form::OpaqueCube),
        ("mod:lush_grass[snowy=false]", Form::OpaqueCube),
        ("mod:lush_grass", Form::Model),
    ] {
        assert_eq!(block(name).form(), form, "{name}");
    }
    assert_eq!(block("snow").coarse_opacity(), Opacity::Opaque);
    assert_eq!(block("poppy").coarse_opacity(), Opacity::Invisible);
}

#[test]
fn water_hides_in_other_blocks() {
    for name in
        "minecraft:kelp_plant bubble_column sea_pickle mod:pipe[waterlogged=true]".split(' ')
    {
        assert!(holds_water(name), "{name}");
    }
    for name in "water oak_slab sea_pickle[waterlogged=false] mod:kelp mod:red_coral".split(' ') {
        assert!(!holds_water(name), "{name}");
    }
}

#[test]
fn a_tinted_block_is_a_shade_of_its_tint_in_plains() {
    for (name, tint) in [
        ("minecraft:grass_block[snowy=false]", Tint::Grass),
        ("minecraft:grass", Tint::Grass),
        ("minecraft:oak_leaves", Tint::Foliage),
        ("minecraft:water[level=2]", Tint::Water),
    ] {
        assert_eq!(tint_of(name), Some(tint));
        let (own, plains) = (rgb(name), biome_tint("minecraft:plains", tint));
        let [r, g, b] = [0, 1, 2].map(|at| f32::from(own[at]) / f32::from(plains[at]));
        assert!((r - g).abs() < 0.03 && (g - b).abs() < 0.03, "{name}");
        let in_swamp = in_biome(name, "swamp");
        assert_eq!(texture_tint(&in_swamp), Some(biome_tint("swamp", tint)));
        assert_ne!(rgb(&in_swamp), own);
        assert_eq!([untinted(&in_swamp), in_biome(name, "plains")], [name; 2]);
    }
    for name in ["grass_block[snowy=true]", "birch_leaves", "cherry_leaves"] {
        assert_eq!(tint_of(name), None, "{name}");
    }
    assert!(texture_tint("birch_leaves").is_some());
    assert_eq!(texture_tint("cherry_leaves"), None);
    assert_eq!(untinted("mod:water[tint=607a66]"), "mod:water[tint=607a66]");
}

#[test]
fn a_biome_is_tinted_by_the_words_of_its_name() {
    let grass = |biome| biome_tint(biome, Tint::Grass);
    assert!(grass("minecraft:savanna")[0] > grass("minecraft:jungle")[0]);
    assert!(grass("minecraft:dark_forest")[1] < grass("minecraft:forest")[1]);
    assert_eq!(grass("mod:Snowy_Fir_Clearing"), grass("snowy_taiga"));
    assert_eq!(grass("swamp:elsewhere"), grass("plains"));
    assert_eq!(grass("deep_dark"), grass("plains"));
    let water = |biome| biome_tint(biome, Tint::Water)[1];
    assert!(water("warm_ocean") > water("lukewarm_ocean"));
    assert!(water("ocean") > water("frozen_ocean"));
}
