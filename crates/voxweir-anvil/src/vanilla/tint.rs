//! Which blocks take a colour from their biome.

use super::state::State;
use super::{biome_tint, colour};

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
            "water" => Some(Self::Water),
            _ => None,
        }
    }
}

pub(super) fn of_texture(state: &State, biome: &str) -> Option<[u8; 3]> {
    let tint = match state.id() {
        _ if !state.is_vanilla() => return None,
        "redstone_wire" => return Some(colour::of(state)),
        // Their grey textures are about two thirds of white.
        "birch_leaves"
        | "spruce_leaves"
        | "lily_pad"
        | "leaf_litter"
        | "melon_stem"
        | "pumpkin_stem"
        | "attached_melon_stem"
        | "attached_pumpkin_stem" => {
            return Some(colour::of(state).map(|channel| channel.saturating_add(channel / 2)));
        }
        // Only a small part of these is tinted, so their flat colours are not.
        "potted_fern" | "pink_petals" | "wildflowers" => Tint::Grass,
        "water_cauldron" | "cauldron" => Tint::Water,
        _ => Tint::of(state)?,
    };
    Some(biome_tint(biome, tint))
}
