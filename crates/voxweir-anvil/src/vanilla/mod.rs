//! What the game's blocks and biomes look like, for a world that is opened with no resource pack.
//!
//! A name is read as a material and a family: `mossy_stone_brick_stairs` is stairs of a mossy, bricked
//! stone. The family and the state's keys give the shape and the light, and the material gives the colour.
//! A modded block goes through the same rules, so it is as right as its name is ordinary.
//!
//! ```
//! use voxweir_anvil::vanilla;
//!
//! let candles = vanilla::block("minecraft:red_candle[candles=3,lit=true,waterlogged=false]");
//! assert_eq!(candles.emission().into_iter().max(), Some(9));
//!
//! let slab = vanilla::block("quarry:blue_marble_slab[type=top]");
//! assert_eq!(slab.shape().colliders()[0].min(), [0.0, 0.5, 0.0]);
//!
//! assert_eq!(vanilla::numeric_block(17, 6), "minecraft:birch_log[axis=x]");
//! ```

mod biome;
mod colour;
mod defaults;
mod emission;
mod family;
mod numeric;
mod shape;
mod state;
mod substance;
mod tint;

use std::borrow::Cow;

use voxweir_voxel::Block;

pub use self::biome::biome_tint;
pub use self::numeric::{numeric_biome, numeric_block, numeric_halves};
use self::state::State;
pub use self::tint::Tint;
pub(crate) use self::tint::{named as with_tint, unless_plain as tint_unless_plain};

/// The block for a state's name, such as `minecraft:oak_slab[type=top,waterlogged=false]`, under that name.
///
/// Any name gives a block, and always the same one. A name with no namespace is the game's own, and a
/// missing key has its default. A fence, a wall or a pane whose name gives none of its sides joins its
/// neighbours by itself. A [tinted](tint_of) block has the colour that it has in plains, unless
/// its name is from [`in_biome`]. A block that [holds water](holds_water) [holds](Block::holding) `minecraft:water[level=0]`.
pub fn block(name: &str) -> Block {
    let state = State::parse(name);
    substance::block(&state, shape::of(&state))
}

/// The whole name of the default state of one of the game's blocks, but for any keys that the name gives.
///
/// It is `None` for a modded block, and for a name that is not made of the game's materials and families.
pub fn default_state(base_name: &str) -> Option<String> {
    let state = State::parse(base_name);
    (state.is_vanilla() && colour::known(state.id()).is_some()).then(|| state.whole_name(|_| true))
}

/// Whether water fills the rest of the block, as for kelp or a waterlogged slab. Water itself holds none.
pub fn holds_water(name: &str) -> bool {
    State::parse(name).holds_water()
}

/// Which of its biome's colours a block takes, if any. One that only holds water takes that of water.
pub fn tint_of(name: &str) -> Option<Tint> {
    tint::of_block_or_its_water(&State::parse(name))
}

/// The name of a block as a biome tints it, with the colour under the key `tint`. It is unchanged in a biome that
/// tints it as plains do.
///
/// ```
/// use voxweir_anvil::vanilla::{in_biome, untinted};
///
/// let name = in_biome("minecraft:water[level=0]", "minecraft:swamp");
/// assert_eq!(name, "minecraft:water[level=0,tint=607a66]");
/// assert_eq!(untinted(&name), "minecraft:water[level=0]");
/// ```
pub fn in_biome<'a>(name: &'a str, biome: &str) -> Cow<'a, str> {
    let colour = tint_of(name).and_then(|tint| tint::unless_plain(biome, tint));
    colour.map_or(name.into(), |colour| tint::named(name, colour).into())
}

/// The game's own name for a block from [`in_biome`]. Any other name is unchanged.
pub fn untinted(name: &str) -> Cow<'_, str> {
    tint::unnamed(name).map_or(name.into(), Cow::Owned)
}

/// The colour by which the game multiplies those of a block's textures that ask for a tint, if it does.
///
/// That is the [biome's](in_biome) for most, and a colour of their own for a few, such as birch leaves.
pub fn texture_tint(name: &str) -> Option<[u8; 3]> {
    tint::of_texture(&State::parse(name))
}

#[cfg(test)]
mod tests;
