//! Which blocks take a colour from their biome.

use voxweir_voxel::Block;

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

const KEY: &str = "tint";
const WATER: &str = "minecraft:water[level=0]";

pub(super) fn of_block_or_its_water(state: &State) -> Option<Tint> {
    Tint::of(state).or((state.is_vanilla() && state.holds_water()).then_some(Tint::Water))
}

/// A biome's colour, if it is not that of plains.
pub(crate) fn unless_plain(biome: &str, tint: Tint) -> Option<[u8; 3]> {
    Some(biome_tint(biome, tint)).filter(|&colour| colour != biome_tint("plains", tint))
}

pub(crate) fn named(name: &str, [r, g, b]: [u8; 3]) -> String {
    let (start, mark) = name
        .strip_suffix(']')
        .map_or((name, '['), |start| (start, ','));
    let name = format!("{start}{mark}{KEY}={r:02x}{g:02x}{b:02x}]");
    Block::invisible(&name).name().into()
}

/// `None` if the name has no tint of ours.
pub(super) fn unnamed(name: &str) -> Option<String> {
    let state = name.contains(KEY).then(|| State::parse(name))?;
    let [r, g, b] = given(&state, of_block_or_its_water(&state)?)?;
    let pair = format!("{KEY}={r:02x}{g:02x}{b:02x}");
    let forms = [format!("[{pair}]"), format!(",{pair}"), format!("{pair},")];
    let form = forms.iter().find(|form| name.contains(*form))?;
    Some(name.replacen(form, "", 1))
}

/// The colour that the name gives for this tint.
fn given(state: &State, tint: Tint) -> Option<[u8; 3]> {
    let digits = Some(state.get(KEY)).filter(|it| it.len() == 6)?;
    let colour = colour::rgb(u32::from_str_radix(digits, 16).ok()?);
    (of_block_or_its_water(state) == Some(tint)).then_some(colour)
}

pub(super) fn colour_of(state: &State, tint: Tint) -> [u8; 3] {
    given(state, tint).unwrap_or_else(|| biome_tint("plains", tint))
}

/// The name of the water that a block holds.
pub(super) fn water_in(state: &State) -> Option<String> {
    let water = || given(state, Tint::Water).map_or(WATER.into(), |colour| named(WATER, colour));
    state.holds_water().then(water)
}

pub(super) fn of_texture(state: &State) -> Option<[u8; 3]> {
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
    Some(colour_of(state, tint))
}
