//! The keys of the game's blocks, and their values in the default state.

use super::family::Family::{self, *};

/// Reads a list of keys. One that stands alone has the value that is usual for it.
pub(super) fn pairs(list: &str) -> impl Iterator<Item = (&str, &str)> {
    let usual = |key| match key {
        "facing" => "north",
        "axis" => "y",
        "age" | "level" | "power" | "stage" | "hatch" => "0",
        _ => "false",
    };
    (list.split_ascii_whitespace()).map(move |it| it.split_once('=').unwrap_or((it, usual(it))))
}

pub(super) fn of(family: Family, id: &str) -> &'static str {
    of_one(id).unwrap_or(match family {
        Anvil | WallBanner | WallTorch => "facing",
        Banner => "rotation=8",
        Bars | Fence | Pane => "north east south west waterlogged",
        Bed => "facing occupied part=foot",
        Bulb => "lit powered",
        Button => "face=wall facing powered",
        Campfire => "facing lit=true signal_fire waterlogged",
        Candle => "candles=1 lit waterlogged",
        CandleCake => "lit",
        Chain => "axis waterlogged",
        Chest => "facing type=single waterlogged",
        Clinging => "north east south west up down waterlogged",
        Coral | CoralFan => "waterlogged=true",
        CoralWallFan => "facing waterlogged=true",
        Crop => "age",
        Crystal => "facing=up waterlogged",
        Door => "facing half=lower hinge=left open powered",
        Fluid => "level",
        Gate => "facing in_wall open powered",
        Grate => "waterlogged",
        HangingSign => "attached rotation=8 waterlogged",
        Head => "powered rotation=0",
        Ladder | WallHangingSign | WallSign => "facing waterlogged",
        Lantern => "hanging waterlogged",
        Leaves => "distance=7 persistent waterlogged",
        Litter => "facing flower_amount=1",
        Pillar => "axis",
        Plate => "powered",
        Rail => "powered shape=north_south waterlogged",
        Rod => "facing=up powered waterlogged",
        Sapling => "stage",
        Shelf => "facing powered side_chain=unconnected waterlogged",
        ShulkerBox => "facing=up",
        Sign => "rotation=8 waterlogged",
        Slab => "type=bottom waterlogged",
        Spike => "thickness=tip vertical_direction=up waterlogged",
        Stairs => "facing half=bottom shape=straight waterlogged",
        Statue => "copper_golem_pose=standing facing waterlogged",
        TallPlant => "half=lower",
        Trapdoor => "facing half=bottom open powered waterlogged",
        Wall => "north=none east=none south=none west=none up=true waterlogged",
        WallHead => "facing powered",
        Other if id.ends_with("glazed_terracotta") => "facing",
        Other if id.ends_with("command_block") => "conditional facing",
        _ => "",
    })
}

/// The blocks that have no family, or differ from theirs.
fn of_one(id: &str) -> Option<&'static str> {
    Some(match id {
        "bamboo_sapling" => "",
        "cactus" | "chorus_flower" | "frosted_ice" | "kelp" | "sugar_cane" | "sweet_berry_bush"
        | "twisting_vines" | "weeping_vines" => "age",
        "attached_melon_stem"
        | "attached_pumpkin_stem"
        | "carved_pumpkin"
        | "jack_o_lantern"
        | "loom"
        | "stonecutter" => "facing",
        "barrier" | "hanging_roots" | "heavy_core" | "mangrove_roots" => "waterlogged",
        "big_dripleaf_stem" | "ender_chest" => "facing waterlogged",
        "deepslate_redstone_ore" | "redstone_lamp" | "redstone_ore" => "lit",
        "heavy_weighted_pressure_plate" | "light_weighted_pressure_plate" | "target" => "power",

        // Ground and plants.
        "grass_block" | "mycelium" | "podzol" => "snowy",
        "suspicious_gravel" | "suspicious_sand" => "dusted=0",
        "farmland" => "moisture=0",
        "snow" => "layers=1",
        "potent_sulfur" => "potent_sulfur_state=dry",
        "bamboo" => "age leaves=none stage",
        "big_dripleaf" => "facing tilt=none waterlogged",
        "small_dripleaf" => "facing half=lower waterlogged",
        "brown_mushroom_block" | "red_mushroom_block" | "mushroom_stem" => {
            "north=true east=true south=true west=true up=true down=true"
        }
        "cave_vines" => "age berries",
        "cave_vines_plant" => "berries",
        "chorus_plant" => "north east south west up down",
        "cocoa" | "shelf_mushroom" => "age facing",
        "creaking_heart" => "axis creaking_heart_state=uprooted natural",
        "leaf_litter" => "facing segment_amount=1",
        "mangrove_propagule" => "age hanging stage waterlogged",
        "pale_hanging_moss" => "tip=true",
        "pale_moss_carpet" => "bottom=true north=none east=none south=none west=none",
        "pitcher_crop" => "age half=lower",
        "sea_pickle" => "pickles=1 waterlogged=true",
        "vine" => "north east south west up",

        // Creatures' work, and what is found in the world.
        "bee_nest" | "beehive" => "facing honey_level=0",
        "bubble_column" => "drag=true",
        "dried_ghast" => "facing hydration=0 waterlogged",
        "end_portal_frame" => "eye facing",
        "fire" => "age north east south west up",
        "nether_portal" => "axis=x",
        "sculk_catalyst" => "bloom",
        "sculk_sensor" => "power sculk_sensor_phase=inactive waterlogged",
        "calibrated_sculk_sensor" => "facing power sculk_sensor_phase=inactive waterlogged",
        "sculk_shrieker" => "can_summon shrieking waterlogged",
        "sniffer_egg" => "hatch",
        "turtle_egg" => "eggs=1 hatch",
        "trial_spawner" => "ominous trial_spawner_state=inactive",
        "vault" => "facing ominous vault_state=inactive",

        // Furniture.
        "barrel" => "facing open",
        "bell" => "attachment=floor facing powered",
        "blast_furnace" | "furnace" | "smoker" => "facing lit",
        "brewing_stand" => "has_bottle_0 has_bottle_1 has_bottle_2",
        "cake" => "bites=0",
        "chiseled_bookshelf" => {
            "facing slot_0_occupied slot_1_occupied slot_2_occupied slot_3_occupied \
             slot_4_occupied slot_5_occupied"
        }
        "composter" => "level",
        "conduit" => "waterlogged=true",
        "decorated_pot" => "cracked facing waterlogged",
        "end_rod" => "facing=up",
        "grindstone" => "face=wall facing",
        "jukebox" => "has_record",
        "lectern" => "facing has_book powered",
        "powder_snow_cauldron" | "water_cauldron" => "level=1",
        "respawn_anchor" => "charges=0",
        "scaffolding" => "bottom distance=7 waterlogged",

        // Redstone.
        "comparator" => "facing mode=compare powered",
        "crafter" => "crafting orientation=north_up triggered",
        "daylight_detector" => "inverted power",
        "dispenser" | "dropper" => "facing triggered",
        "hopper" => "enabled=true facing=down",
        "lever" => "face=wall facing powered",
        "note_block" => "instrument=harp note=0 powered",
        "observer" => "facing=south powered",
        "piston" | "sticky_piston" => "extended facing",
        "piston_head" => "facing short type=normal",
        "moving_piston" => "facing type=normal",
        "rail" => "shape=north_south waterlogged",
        "redstone_torch" => "lit=true",
        "redstone_wall_torch" => "facing lit=true",
        "redstone_wire" => "north=none east=none south=none west=none power",
        "repeater" => "delay=1 facing locked powered",
        "tnt" => "unstable",
        "tripwire" => "attached disarmed north east south west powered",
        "tripwire_hook" => "attached facing powered",

        // Map makers' blocks.
        "jigsaw" => "orientation=north_up",
        "light" => "level=15 waterlogged",
        "structure_block" => "mode=load",
        "test_block" => "mode=start",
        _ => return None,
    })
}
