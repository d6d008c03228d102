//! Which blocks take a colour from their biome.

use super::state::State;

/// One of the colours that a biome gives its blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tint {
    /// For turf, grass, ferns and sugar cane.
    Grass,
    /// For vines and most leaves.
    Foliage,
    /// For water.
    Water,
}

impl Tint {
    pub(super) fn of(state: &State) -> Option<Self> {
        match state.id() {
            _ if !state.is_vanilla() || state.is("snowy") => None,
            "grass_block" | "short_grass" | "tall_grass" | "fern" | "large_fern" | "bush"
            | "sugar_cane" => Some(Self::Grass),
            "oak_leaves" | "jungle_leaves" | "acacia_leaves" | "dark_oak_leaves"
            | "mangrove_leaves" | "vine" => Some(Self::Foliage),
            "water" | "bubble_column" => Some(Self::Water),
            _ => None,
        }
    }
}
