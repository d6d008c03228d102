//! What a block does to sight and to light.

use voxweir_voxel::{Block, Shape};

use super::family::Family::*;
use super::state::State;
use super::{colour, emission, tint};

enum Substance {
    Invisible,
    /// Its full sides stop light.
    Solid,
    /// It is drawn like a solid, but light passes its sides, and a pack's texture may have holes.
    Porous,
    /// It is blended, with this alpha.
    Clear(u8),
}

pub(super) fn block(state: &State, shape: Shape) -> Block {
    let (name, rgb @ [r, g, b]) = (state.name(), colour::of(state));
    let block = match substance(state, &shape) {
        Substance::Invisible => Block::invisible(name),
        Substance::Solid => Block::opaque(name, rgb),
        Substance::Porous if state.family == Leaves => Block::cut_out(name, rgb),
        Substance::Porous => Block::cut_out(name, rgb).without_inner_faces(),
        Substance::Clear(alpha) => Block::translucent(name, [r, g, b, alpha]),
    };
    let block = block.with_shape(shape).with_emission(emission::of(state));
    let levels = light_opacity(state, &block);
    let block = block.with_light_opacity(levels);
    match tint::water_in(state) {
        Some(water) => block.holding(&water),
        None => block,
    }
}

fn substance(state: &State, shape: &Shape) -> Substance {
    use Substance::*;
    match (state.family, state.id()) {
        (Unseen, _) => Invisible,
        (_, "water" | "bubble_column") => Clear(170),
        (_, "glass" | "glass_pane") => Clear(60),
        (_, "tinted_glass") => Clear(200),
        (Glass | Pane, _) => Clear(130),
        (_, "ice" | "frosted_ice" | "slime_block" | "honey_block" | "beacon" | "nether_portal") => {
            Clear(190)
        }
        (Leaves | Grate | ShulkerBox, _) => Porous,
        (_, "spawner" | "trial_spawner" | "vault" | "mangrove_roots" | "powder_snow") => Porous,
        (_, "end_gateway" | "chorus_flower" | "test_instance_block") => Porous,
        // Of the blocks that are not cubes, the game lets only these shade by their shape.
        (Slab | Stairs | Shelf | Fluid, _) => Solid,
        (
            _,
            "snow"
            | "farmland"
            | "dirt_path"
            | "daylight_detector"
            | "enchanting_table"
            | "end_portal_frame"
            | "lectern"
            | "stonecutter"
            | "piston"
            | "sticky_piston"
            | "piston_head"
            | "sculk_sensor"
            | "calibrated_sculk_sensor"
            | "sculk_shrieker",
        ) => Solid,
        // These have no full side, and can hide the faces that they touch.
        (Fence | Wall, _) => Solid,
        _ if shape.is_cube() => Solid,
        _ => Porous,
    }
}

fn light_opacity(state: &State, block: &Block) -> u8 {
    match (state.family, state.id()) {
        _ if block.is_opaque_cube() => 15,
        (_, "tinted_glass") => 15,
        (Glass | Grate, _) => 0,
        _ if state.holds_water() => 1,
        (Unseen, _) => 0,
        (Fluid, _) => 1,
        (_, "cobweb" | "chorus_plant" | "sculk_shrieker") => 1,

        _ => block.shape().is_cube().into(),
    }
}
