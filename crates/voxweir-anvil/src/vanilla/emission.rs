//! The light that a state gives.

use super::family::Family::*;
use super::state::{SIDES, State};

/// How many levels each channel lies below the brightest. Lamps that share a hue are lit in one pass.
type Hue = [u8; 3];

const WHITE: Hue = [0, 0, 0];
const FLAME: Hue = [0, 2, 5];
const EMBER: Hue = [0, 4, 8];
const RED: Hue = [0, 7, 7];
const GREEN: Hue = [3, 0, 3];
const AQUA: Hue = [2, 0, 0];
const SOUL: Hue = [5, 1, 0];
const VIOLET: Hue = [2, 6, 0];
const PEARL: Hue = [0, 2, 0];

/// Red, green and blue, of which the brightest is the game's level.
pub(super) fn of(state: &State) -> [u8; 3] {
    let (level, hue) = of_one(state).unwrap_or_else(|| of_family(state));
    // A dim light keeps some of every channel, or it would be a pure colour.
    hue.map(|drop| level - drop.min(level * 2 / 3))
}

fn of_one(state: &State) -> Option<(u8, Hue)> {
    let lit = |level| if state.is("lit") { level } else { 0 };
    let number = |key, least, most| state.number(key, least, most) as u8;
    let trial = if state.is("ominous") { SOUL } else { FLAME };
    Some(match state.id() {
        "fire" | "glowstone" | "jack_o_lantern" | "shroomlight" | "ochre_froglight" => (15, FLAME),
        "lava" | "lava_cauldron" => (15, EMBER),
        "beacon" | "conduit" | "sea_lantern" | "end_portal" | "end_gateway" => (15, AQUA),
        "verdant_froglight" => (15, GREEN),
        "pearlescent_froglight" => (15, PEARL),
        "end_rod" => (14, WHITE),
        "nether_portal" => (11, VIOLET),
        "crying_obsidian" => (10, VIOLET),
        "soul_fire" => (10, SOUL),
        "enchanting_table" | "ender_chest" => (7, PEARL),
        "glow_lichen" if SIDES.iter().any(|side| state.is(side)) => (7, AQUA),
        "sculk_catalyst" => (6, SOUL),
        "amethyst_cluster" => (5, VIOLET),
        "large_amethyst_bud" => (4, VIOLET),
        "magma_block" => (3, EMBER),
        "medium_amethyst_bud" => (2, VIOLET),
        "firefly_bush" => (2, FLAME),
        "small_amethyst_bud"
        | "brewing_stand"
        | "brown_mushroom"
        | "dragon_egg"
        | "end_portal_frame"
        | "sculk_sensor"
        | "calibrated_sculk_sensor" => (1, WHITE),
        "redstone_lamp" => (lit(15), FLAME),
        "furnace" | "blast_furnace" | "smoker" => (lit(13), FLAME),
        "redstone_ore" | "deepslate_redstone_ore" => (lit(9), RED),
        "cave_vines" | "cave_vines_plant" if state.is("berries") => (14, FLAME),
        "sea_pickle" if state.is("waterlogged") => (3 + 3 * number("pickles", 1, 4), GREEN),
        "respawn_anchor" => (15 * number("charges", 0, 4) / 4, VIOLET),
        "light" if state.is_vanilla() => (number("level", 0, 15), WHITE),
        "trial_spawner" => match state.get("trial_spawner_state") {
            "inactive" | "cooldown" => (0, trial),
            "waiting_for_players" => (4, trial),
            _ => (8, trial),
        },
        "vault" if state.is_vanilla() => match state.get("vault_state") {
            "inactive" => (6, trial),
            _ => (12, trial),
        },
        _ => return None,
    })
}

fn of_family(state: &State) -> (u8, Hue) {
    let has = |word| state.has_word(word);
    let is_burning = state.get("lit") != "false" && !has("unlit");
    let flame = |level| match () {
        () if has("soul") => (10, SOUL),
        () if has("redstone") => (7, RED),
        () if has("copper") => (level, GREEN),
        () => (level, FLAME),
    };
    match state.family {
        _ if !is_burning => (0, WHITE),
        Torch | WallTorch => flame(14),
        Lantern | Campfire => flame(15),
        Candle if state.is("lit") => (3 * state.number("candles", 1, 4) as u8, FLAME),
        CandleCake if state.is("lit") => (3, FLAME),
        Bulb if state.is("lit") => {
            let ages = [("exposed", 12), ("weathered", 8), ("oxidized", 4)];
            let age = ages.into_iter().find(|(word, _)| has(word));
            (age.map_or(15, |(_, level)| level), FLAME)
        }
        _ if state.is_vanilla() || state.get("powered") == "false" && !state.is("lit") => {
            (0, WHITE)
        }
        _ if ["lamp", "lantern", "glowstone"].into_iter().any(has) => (15, FLAME),
        _ if ["glowing", "luminous"].into_iter().any(has) => (9, WHITE),
        _ if state.is("lit") => (13, FLAME),
        _ => (0, WHITE),
    }
}
