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

use voxweir_voxel::Block;

pub use self::biome::biome_tint;
pub use self::numeric::{numeric_biome, numeric_block};
use self::state::State;
pub use self::tint::Tint;

/// The block for a state's name, such as `minecraft:oak_slab[type=top,waterlogged=false]`, under that name.
///
/// Any name gives a block, and always the same one. A name with no namespace is the game's own, and a
/// missing key has its default. A fence, a wall or a pane whose name gives none of its sides joins its
/// neighbours by itself. A [tinted](tint_of) block has the colour that it has in plains.
pub fn block(name: &str) -> Block {
    let state = State::parse(name);
    substance::block(&state, shape::of(&state))
}

/// The same as [`block`], in a shape that suits the game's textures.
///
/// Plants, vines, ladders, rails and bars are whole sheets here, out of which a texture cuts their outline.
/// Use it for a block that a resource pack has a picture for.
pub fn textured_block(name: &str) -> Block {
    let state = State::parse(name);
    substance::block(&state, shape::for_textures(&state))
}

/// The whole name of the default state of one of the game's blocks.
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

/// Which of its biome's colours a block takes, if any.
pub fn tint_of(name: &str) -> Option<Tint> {
    Tint::of(&State::parse(name))
}

/// The colour by which the game multiplies those of a block's textures that ask for a tint, if it does.
///
/// That is the [biome's](biome_tint) for most, and a colour of their own for a few, such as birch leaves.
pub fn texture_tint(name: &str, biome: &str) -> Option<[u8; 3]> {
    tint::of_texture(&State::parse(name), biome)
}

#[cfg(test)]
mod tests;
