//! A block state's name, taken apart.

use voxweir_voxel::{Block, Face};

use super::defaults;
use super::family::Family;

/// The words for the four sides, clockwise from north.
pub(super) const COMPASS: [&str; 4] = ["north", "east", "south", "west"];

/// The words for all six, in [`Face::ALL`] order.
pub(super) const SIDES: [&str; 6] = ["west", "east", "down", "up", "north", "south"];

pub(super) struct State {
    /// Only its name is used.
    named: Block,
    pub(super) family: Family,
    /// In the form that [`defaults::pairs`] reads. A modded block has none.
    defaults: &'static str,
}

impl State {
    pub(super) fn parse(name: &str) -> Self {
        let mut state = Self {
            named: Block::invisible(name),
            family: Family::Other,
            defaults: "",
        };
        state.family = Family::of(&state);
        if state.is_vanilla() {
            state.defaults = defaults::of(state.family, state.id());
        }
        state
    }

    pub(super) fn name(&self) -> &str {
        self.named.name()
    }

    fn namespace_and_path(&self) -> (&str, &str) {
        let base = self.named.base_name();
        base.split_once(':').unwrap_or(("minecraft", base))
    }

    pub(super) fn is_vanilla(&self) -> bool {
        self.namespace_and_path().0 == "minecraft"
    }

    /// The name without its namespace or keys. A block that the game has renamed has its newest name.
    pub(super) fn id(&self) -> &str {
        match self.namespace_and_path() {
            ("minecraft", "grass") => "short_grass",
            ("minecraft", "grass_path") => "dirt_path",
            ("minecraft", "chain") => "iron_chain",
            ("minecraft", "sign") => "oak_sign",
            ("minecraft", "wall_sign") => "oak_wall_sign",
            ("minecraft", "flowing_water") => "water",
            ("minecraft", "flowing_lava") => "lava",
            (_, path) => path,
        }
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        words(self.id()).any(|own| own == word)
    }

    /// Whether the name itself gives the key.
    pub(super) fn gives(&self, key: &str) -> bool {
        self.named.state(key).is_some()
    }

    pub(super) fn gives_sides(&self) -> bool {
        COMPASS.iter().any(|side| self.gives(side))
    }

    /// A key's value, or else its default, or else nothing.
    pub(super) fn get(&self, key: &str) -> &str {
        let default = || defaults::pairs(self.defaults).find(|pair| pair.0 == key);
        (self.named.state(key)).unwrap_or_else(|| default().map_or("", |pair| pair.1))
    }

    pub(super) fn is(&self, key: &str) -> bool {
        self.get(key) == "true"
    }

    /// A key's number, brought within `least..=most`.
    pub(super) fn number(&self, key: &str, least: i8, most: i8) -> i8 {
        let number = self.get(key).parse().unwrap_or(i32::from(least));
        number.clamp(least.into(), most.into()) as i8
    }

    /// The side that a key names.
    pub(super) fn side(&self, key: &str) -> Option<Face> {
        let value = self.get(key);
        (SIDES.iter().position(|&side| side == value)).map(|index| Face::ALL[index])
    }

    pub(super) fn is_upper_half(&self) -> bool {
        self.get("half") == "upper"
    }

    pub(super) fn holds_water(&self) -> bool {
        let is_always_wet = matches!(
            self.id(),
            "kelp" | "kelp_plant" | "seagrass" | "tall_seagrass" | "bubble_column"
        );
        self.is("waterlogged") || is_always_wet && self.is_vanilla()
    }

    /// The name with its namespace, and with those keys of its default state that `keeps` accepts.
    pub(super) fn whole_name(&self, keeps: impl Fn(&str) -> bool) -> String {
        let keys = defaults::pairs(self.defaults).map(|(key, _)| key);
        let mut keys = Vec::from_iter(keys.filter(|key| keeps(key)));
        keys.sort_unstable();
        let pairs = Vec::from_iter(keys.iter().map(|key| format!("{key}={}", self.get(key))));
        let (namespace, path) = self.namespace_and_path();
        match pairs.is_empty() {
            true => format!("{namespace}:{path}"),
            false => format!("{namespace}:{path}[{}]", pairs.join(",")),
        }
    }
}

/// The words of a block's or a biome's name.
pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['_', '/', '.', '-'])
}
