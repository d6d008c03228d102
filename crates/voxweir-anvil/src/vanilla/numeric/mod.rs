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
/// beds are red and banners white. The upper half of a door gives only `hinge` and `powered`, and that of a
/// tall plant does not say which plant it is, so take the rest from the lower half.
///
/// An id that the game did not use is named like `legacy:id_600[data=2]`.
pub fn numeric_block(id: u16, data: u8) -> String {
    let data = data & 15;
    match names::of(id, data) {
        Some(name) => whole_name(&name, &keys::of(&State::parse(&name), id, data)),
        None => format!("legacy:id_{id}[data={data}]"),
    }
}

fn whole_name(name: &str, keys: &[(&str, String)]) -> String {
    let pairs = Vec::from_iter(keys.iter().map(|(key, value)| format!("{key}={value}")));
    let state = State::parse(&format!("{name}[{}]", pairs.join(",")));
    let joins = matches!(state.family, Fence | Wall | Pane | Bars)
        || matches!(name, "redstone_wire" | "tripwire" | "chorus_plant");
    state.whole_name(|key| !(joins && SIDES.contains(&key)))
}
