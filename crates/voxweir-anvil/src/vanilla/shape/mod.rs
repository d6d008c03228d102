//! The shape of each state. Lengths are in sixteenths, and most parts are given facing north.
//!
//! A block has one flat colour, so what the game cuts out of a texture is modelled here: a ladder has
//! rungs, and grass has blades.

mod building;
mod fittings;
mod furniture;
mod joining;
mod machines;
mod nature;
mod plants;
mod sketch;

use voxweir_voxel::Shape;

use super::family::Family::*;
use super::state::State;

pub(super) fn of(state: &State) -> Shape {
    let sketch = match state.family {
        Unseen | Glass | Grate | Leaves | Pillar | Bulb | ShulkerBox => return Shape::cube(),
        Fluid => return nature::fluid(state),
        Slab => return building::slab(state),
        Stairs => return building::stairs(state),
        Torch => return Shape::torch(),
        WallTorch => return Shape::wall_torch(building::level_facing(state)),
        Door => building::door(state),
        Trapdoor => building::trapdoor(state),
        Gate => building::gate(state),
        Ladder => building::ladder(state),
        Carpet => building::carpet(state),
        Fence => joining::fence(state),
        Wall => joining::wall(state),
        Pane => joining::pane(state),
        Bars => joining::bars(state),
        Sign | WallSign | HangingSign | WallHangingSign | Banner | WallBanner | Head | WallHead => {
            fittings::display(state)
        }
        Lantern => fittings::lantern(state),
        Chain => fittings::chain(state),
        Rod => fittings::rod(state),
        Candle => fittings::candles(state),
        Campfire => fittings::campfire(state),
        Button => machines::button(state),
        Plate => machines::plate(),
        Rail => machines::rail(state),
        Crystal => nature::crystal(state),
        Spike => nature::spike(state),
        Anvil | Bed | CandleCake | Cauldron | Chest | Pot | Shelf | Statue => {
            furniture::of_family(state)
        }
        Bush | Clinging | Coral | CoralFan | CoralWallFan | Crop | Flower | Litter | Mushroom
        | Sapling | Strands | TallPlant | Tuft => plants::of_family(state),
        Other => {
            let kinds = [
                nature::of_one,
                plants::of_one,
                furniture::of_one,
                machines::of_one,
            ];
            match kinds.iter().find_map(|of_one| of_one(state)) {
                Some(sketch) => sketch,
                None => return Shape::cube(),
            }
        }
    };
    sketch.shape()
}
