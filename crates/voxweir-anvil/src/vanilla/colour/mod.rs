//! The one colour of a block, from the materials that its name is made of.

mod guess;
mod palette;

use std::array::from_fn;

pub(super) use self::palette::DYES;
use self::palette::{COPPER_AGES, CORALS, MATERIALS, ORES, THINGS, WOODS};
use super::family::Family::{self, *};
use super::state::State;
use super::{Tint, tint};

type Rgb = [u8; 3];

const BLACK: Rgb = [0; 3];
const WHITE: Rgb = [255; 3];

pub(super) fn of(state: &State) -> Rgb {
    let id = state.id();
    if let Some(tint) = Tint::of(state) {
        return mix(tint::colour_of(state, tint), BLACK, tinted_shade(id, tint));
    }
    let colour = known(id).unwrap_or_else(|| guess::colour(id));
    let toward = |other, percent| mix(colour, rgb(other), percent);
    match (state.family, id) {
        _ if state.is("snowy") => toward(0xf4f8fa, 100),
        (_, "wheat") => toward(0x4c9a2c, 98 - 14 * state.number("age", 0, 7) as u8),
        (_, "farmland") if state.get("moisture") == "7" => toward(0x2c1808, 45),
        (_, "redstone_wire") => toward(0xff2a10, 6 * state.number("power", 0, 15) as u8),
        (_, "redstone_torch" | "redstone_wall_torch") if !state.is("lit") => toward(0x301410, 65),
        (Campfire, _) if !state.is("lit") => toward(0x4c3c28, 100),
        (_, "redstone_lamp") | (Bulb, _) if state.is("lit") => toward(0xffd890, 70),
        (_, "sunflower" | "lilac" | "peony" | "rose_bush") if !state.is_upper_half() => {
            toward(0x447a30, 100)
        }
        _ if state.is("berries") => toward(0xf0a838, 55),
        _ => colour,
    }
}

/// How much darker than its tint a block is, in percent, as a grey texture would make it.
fn tinted_shade(id: &str, tint: Tint) -> u8 {
    match (tint, id) {
        (Tint::Water, _) => 15,
        (_, "sugar_cane") => 0,
        (_, "grass_block") => 28,
        (Tint::Grass, _) => 34,
        (_, "dark_oak_leaves" | "vine") => 48,
        (_, "jungle_leaves") => 32,
        (Tint::Foliage, _) => 40,
    }
}

/// The colour of a block whose whole name the rules account for.
pub(super) fn known(id: &str) -> Option<Rgb> {
    // No name of the game's is near this long, and each word costs a level of recursion.
    if id.len() > 64 {
        return None;
    }
    let id = id.strip_prefix("waxed_").unwrap_or(id);
    (find(THINGS, id).or_else(|| material(id))).or_else(|| made_of_material(id))
}

/// A member of a family, such as a slab, has the colour of what it is made of.
fn made_of_material(id: &str) -> Option<Rgb> {
    if let Some(plant) = id.strip_prefix("potted_") {
        let plant = known(plant).or_else(|| known(plant.strip_suffix("_bush")?))?;
        return Some(mix(find(THINGS, "flower_pot")?, plant, 30));
    }
    let (family, stuff) = Family::by_ending(id)?;
    let dye = find(DYES, stuff);
    match family {
        Banner | WallBanner | Bed | Candle | Carpet | ShulkerBox if dye.is_some() => dye,
        CandleCake => Some(mix(find(THINGS, "cake")?, dye?, 20)),
        Flower => Some(mix(dye?, WHITE, 12)),
        Glass => find(DYES, stuff.strip_suffix("_stained")?),
        Pane => known(stuff),
        Coral | CoralFan | CoralWallFan => coral(stuff),
        Leaves => wood(stuff).map(|[.., leaves]| leaves),
        Sapling => wood(stuff).map(|[_, bark, leaves]| mix(leaves, bark, 20)),
        Pillar => match stuff.strip_prefix("stripped_") {
            Some(kind) => wood(kind).map(|[planks, ..]| mix(planks, WHITE, 5)),
            None => (wood(stuff).map(|[_, bark, _]| bark)).or_else(|| material(stuff)),
        },
        WallTorch | WallHead => known(&id.replacen("wall_", "", 1)),
        Lantern => Some(mix(material(stuff)?, rgb(0xb4f0a0), 55)),
        Rod => copper(&id.replacen("lightning_rod", "copper", 1)),
        Crystal => material(stuff.rsplit('_').next()?).map(|it| mix(it, WHITE, 25)),
        _ => material(stuff),
    }
}

/// A stone, a metal, a wood or a dyed stuff, with any words for how it has been worked.
fn material(name: &str) -> Option<Rgb> {
    let plain = find(MATERIALS, name).or_else(|| wood(name).map(|[planks, ..]| planks));
    (plain.or_else(|| copper(name)).or_else(|| dyed(name)))
        .or_else(|| ore(name))
        .or_else(|| coral(name.strip_suffix("_coral_block")?))
        .or_else(|| worked(name))
}

fn worked(name: &str) -> Option<Rgb> {
    let by_last_word = name.rsplit_once('_').and_then(|(rest, word)| match word {
        "block" | "planks" => material(rest),
        "bricks" | "tiles" => material(&name[..name.len() - 1]),
        "brick" | "mosaic" => Some(mix(material(rest)?, BLACK, 6)),
        "tile" => Some(mix(material(rest)?, BLACK, 22)),
        _ => None,
    });
    by_last_word.or_else(|| {
        let (word, rest) = name.split_once('_')?;
        let (toward, percent) = match word {
            "infested" | "petrified" => (BLACK, 0),
            "polished" | "smooth" | "cut" => (WHITE, 5),
            "chiseled" | "cobbled" | "suspicious" => (BLACK, 5),
            "cracked" | "raw" => (BLACK, 12),
            "mossy" => (rgb(0x587434), 35),
            _ => return None,
        };
        Some(mix(material(rest)?, toward, percent))
    })
}

/// Planks, bark and leaves.
fn wood(kind: &str) -> Option<[Rgb; 3]> {
    let row = WOODS.iter().find(|row| row.0 == kind)?;
    Some(row.1.map(rgb))
}

fn copper(name: &str) -> Option<Rgb> {
    let (age, rest) = name.split_once('_')?;
    let colour = find(COPPER_AGES, age)?;
    match rest {
        "copper" => Some(colour),
        "cut_copper" | "chiseled_copper" => Some(mix(colour, BLACK, 5)),
        _ => None,
    }
}

fn dyed(name: &str) -> Option<Rgb> {
    DYES.iter().find_map(|&(word, dye)| {
        let (toward, percent) = match name.strip_prefix(word)?.strip_prefix('_')? {
            "wool" => (WHITE, 4),
            "concrete" => (BLACK, 12),
            "concrete_powder" => (rgb(0xdcd8d0), 18),
            "terracotta" => (rgb(0x7a4430), if word == "white" { 32 } else { 55 }),
            "glazed_terracotta" => (rgb(0xb4c4c0), 22),
            _ => return None,
        };
        Some(mix(rgb(dye), toward, percent))
    })
}

fn ore(name: &str) -> Option<Rgb> {
    let name = name.strip_suffix("_ore")?;
    let (rock, mineral) = match name.split_once('_') {
        Some(("nether", mineral)) => ("netherrack", mineral),
        Some(both) => both,
        None => ("stone", name),
    };
    Some(mix(find(MATERIALS, rock)?, find(ORES, mineral)?, 28))
}

fn coral(kind: &str) -> Option<Rgb> {
    match kind.strip_prefix("dead_") {
        Some(kind) => Some(mix(find(CORALS, kind)?, rgb(0x847c78), 94)),
        None => find(CORALS, kind),
    }
}

/// Looks in a table whose rows may each have several names, with spaces between them.
fn find(table: &[(&str, u32)], name: &str) -> Option<Rgb> {
    let has_name = |names: &str| names.split(' ').any(|own| own == name);
    (table.iter().find(|row| has_name(row.0))).map(|row| rgb(row.1))
}

pub(super) fn rgb(hex: u32) -> Rgb {
    let [_, r, g, b] = hex.to_be_bytes();
    [r, g, b]
}

fn mix(from: Rgb, toward: Rgb, percent: u8) -> Rgb {
    let part = |channel: u8, percent: u8| u16::from(channel) * u16::from(percent);
    from_fn(|at| ((part(from[at], 100 - percent) + part(toward[at], percent)) / 100) as u8)
}
