//! The numbers that stood for blocks before 1.13, and for biomes before 1.18.

mod biomes;
mod keys;
mod names;

pub use self::biomes::numeric_biome;
use super::family::Family::*;
use super::state::{SIDES, State};

/// The state, under its newest name, that a block id and its four bits of data stood for before 1.13.
///
/// The game worked some things out from the neighbours. So fences, walls, panes, wires and chorus plants
/// get no keys for their sides, and stairs are straight. What it kept in block entities is not known either:
/// beds are red and banners white. An id that the game did not use is named like `legacy:id_600[data=2]`.
pub fn numeric_block(id: u16, data: u8) -> String {
    let data = data & 15;
    match names::of(id, data) {
        Some(name) => whole_name(&name, &keys::of(&State::parse(&name), id, data)),
        None => format!("legacy:id_{id}[data={data}]"),
    }
}

/// The lower and the upper state of a door or a tall plant, whose halves each stored only some of its keys.
///
/// It is `None` unless the id is such a block's, and the data are those of a lower and an upper half.
pub fn numeric_halves(id: u16, lower: u8, upper: u8) -> Option<[String; 2]> {
    let name = names::of(id, lower & 15)?;
    let state = State::parse(&name);
    if !matches!(state.family, Door | TallPlant) || lower & 8 != 0 || upper & 8 == 0 {
        return None;
    }
    let halves = [lower, upper].map(|data| keys::of(&state, id, data & 15));
    let mut shared = halves.concat();
    shared.retain(|(key, _)| *key != "half");
    Some(["lower", "upper"].map(|half| {
        let keys = [shared.clone(), vec![("half", half.into())]].concat();
        whole_name(&name, &keys)
    }))
}

fn whole_name(name: &str, keys: &[(&str, String)]) -> String {
    let pairs = Vec::from_iter(keys.iter().map(|(key, value)| format!("{key}={value}")));
    let state = State::parse(&format!("{name}[{}]", pairs.join(",")));
    let joins = matches!(state.family, Fence | Wall | Pane | Bars)
        || matches!(name, "redstone_wire" | "tripwire" | "chorus_plant");
    state.whole_name(|key| !(joins && SIDES.contains(&key)))
}
