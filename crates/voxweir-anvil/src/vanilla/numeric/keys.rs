//! What a block's four bits of data meant.

use super::names::choose;
use crate::vanilla::family::Family::*;
use crate::vanilla::state::State;

type Pair = (&'static str, String);

const FROM_SOUTH: &str = "south|west|north|east";
const ANY_WAY: &str = "down|up|north|south|west|east";
const UPRIGHT: &str = "north|north|north|south|west|east";
const FROM_WALL: &str = "north|east|west|south|north";
const RAILS: &str = "north_south|east_west|ascending_east|ascending_west|ascending_north|\
                     ascending_south|south_east|south_west|north_west|north_east";

/// The keys that the id and the data set. `block` is the bare block that they name.
pub(super) fn of(block: &State, id: u16, data: u8) -> Vec<Pair> {
    let word = |key, words, number: u8| (key, choose(words, number.into()).to_owned());
    let number = |key, number: u8| (key, number.to_string());
    let flag = |key, is_set: bool| (key, is_set.to_string());
    let bit = |key, mask: u8| flag(key, data & mask != 0);
    let facing = |words, mask: u8| word("facing", words, data & mask);
    let (level, any_way, top) = (facing(FROM_SOUTH, 3), facing(ANY_WAY, 7), data >> 3);
    match (block.family, block.id()) {
        (_, "quartz_pillar") => vec![word("axis", "y|y|y|x|z", data)],
        (Pillar, _) => vec![word("axis", "y|x|z", data >> 2)],
        (Leaves, _) => vec![bit("persistent", 4)],
        (Sapling, _) => vec![number("stage", top)],
        (Fluid, _) | (_, "water_cauldron") => vec![number("level", data)],
        (Slab, _) if matches!(id, 43 | 125 | 181 | 204) => vec![("type", "double".into())],
        (Slab, _) => vec![word("type", "bottom|top", top)],
        (Stairs, _) => vec![
            facing("east|west|south|north", 3),
            word("half", "bottom|top", data >> 2 & 1),
        ],
        (Door, _) if top == 0 => vec![facing("east|south|west|north", 3), bit("open", 4)],
        (Door, _) => vec![
            ("half", "upper".into()),
            word("hinge", "left|right", data & 1),
            bit("powered", 2),
        ],
        (TallPlant, _) => vec![word("half", "lower|upper", top)],
        (Trapdoor, _) => vec![
            facing("north|south|west|east", 3),
            bit("open", 4),
            word("half", "bottom|top", top),
        ],
        (Gate, _) => vec![level, bit("open", 4), bit("powered", 8)],
        (Bed, _) => vec![level, bit("occupied", 4), word("part", "foot|head", top)],
        (_, "rail") => vec![word("shape", RAILS, data)],
        (Rail, _) => vec![word("shape", RAILS, (data & 7) % 6), bit("powered", 8)],
        (Torch | WallTorch, _) => vec![facing(FROM_WALL, 7), flag("lit", id != 75)],
        (Button, _) => vec![
            word("face", "ceiling|wall|wall|wall|wall|floor", data & 7),
            facing(FROM_WALL, 7),
            bit("powered", 8),
        ],
        (_, "lever") => vec![
            word("face", "ceiling|wall|wall|wall|wall|floor|floor", data & 7),
            facing("west|east|west|south|north|north|west|north", 7),
            bit("powered", 8),
        ],
        (Plate, _) => vec![bit("powered", 1), number("power", data)],
        (Sign | Banner, _) => vec![number("rotation", data)],
        (Chest | Ladder | WallSign | WallBanner | WallHead, _) | (_, "furnace") => {
            vec![facing(UPRIGHT, 7), flag("lit", id == 62)]
        }
        (Rod | ShulkerBox, _) => vec![any_way],
        (_, "nether_wart" | "beetroots" | "frosted_ice") => vec![number("age", data.min(3))],
        (_, "chorus_flower") => vec![number("age", data.min(5))],
        (Crop, _) => vec![number("age", data & 7)],
        (_, "cactus" | "sugar_cane" | "fire") => vec![number("age", data)],
        (_, "cocoa") => vec![level, number("age", (data >> 2).min(2))],
        (_, "farmland") => vec![number("moisture", data & 7)],
        (_, "snow") => vec![number("layers", 1 + (data & 7))],
        (_, "cake") => vec![number("bites", data.min(6))],
        (_, "vine") => vec![
            bit("south", 1),
            bit("west", 2),
            bit("north", 4),
            bit("east", 8),
            flag("up", data == 0),
        ],
        (_, "brown_mushroom_block" | "red_mushroom_block" | "mushroom_stem") => skin(data),
        (_, "redstone_ore" | "redstone_lamp") => vec![flag("lit", matches!(id, 74 | 124))],
        (_, "redstone_wire" | "daylight_detector") => {
            vec![number("power", data), flag("inverted", id == 178)]
        }
        (_, "repeater") => vec![
            level,
            number("delay", 1 + (data >> 2)),
            flag("powered", id == 94),
        ],
        (_, "comparator") => vec![
            level,
            word("mode", "compare|subtract", data >> 2 & 1),
            bit("powered", 8),
        ],
        (_, "piston" | "sticky_piston") => vec![any_way, bit("extended", 8)],
        (_, "piston_head" | "moving_piston") => vec![any_way, word("type", "normal|sticky", top)],
        (_, "dispenser" | "dropper") => vec![any_way, bit("triggered", 8)],
        (_, "observer") => vec![any_way, bit("powered", 8)],
        (_, "hopper") => vec![
            facing("down|down|north|south|west|east", 7),
            flag("enabled", top == 0),
        ],
        (_, "tripwire_hook") => vec![level, bit("attached", 4), bit("powered", 8)],
        (_, "tripwire") => vec![bit("powered", 1), bit("attached", 4), bit("disarmed", 8)],
        (_, "tnt") => vec![bit("unstable", 1)],
        (_, "jukebox") => vec![bit("has_record", 1)],
        (_, "brewing_stand") => vec![
            bit("has_bottle_0", 1),
            bit("has_bottle_1", 2),
            bit("has_bottle_2", 4),
        ],
        (_, "nether_portal") => vec![word("axis", "x|x|z", data)],
        (_, "end_portal_frame") => vec![level, bit("eye", 4)],
        (_, "structure_block") => vec![word("mode", "save|load|corner|data", data)],
        (_, name) if name.ends_with("command_block") => vec![any_way, bit("conditional", 8)],
        // Anvils, pumpkins and glazed terracotta. A block that has no such key drops it.
        _ => vec![level],
    }
}

/// The sides of a huge mushroom's block that have skin. From 1 to 9, the data is a place on the cap.
fn skin(data: u8) -> Vec<Pair> {
    let (is_cap, is_whole) = ((1..=9).contains(&data), data >= 14);
    let side = |key, is_edge: bool| (key, is_cap && is_edge || data == 10 || is_whole);
    let sides = [
        side("north", data <= 3),
        side("south", data >= 7),
        side("west", data % 3 == 1),
        side("east", data.is_multiple_of(3)),
        ("up", is_cap || is_whole),
        ("down", is_whole),
    ];
    Vec::from(sides.map(|(key, has_skin)| (key, has_skin.to_string())))
}
