//! Slabs, stairs, and the ways into a house.

use voxweir_voxel::{Face, Half, Presence, Shape, StairsCorner};

use super::sketch::{Sketch, column, north_to};
use crate::vanilla::state::State;

/// Where a block faces, if it cannot face up or down.
pub(super) fn level_facing(state: &State) -> Face {
    let side = state.side("facing").filter(|side| side.axis() != 1);
    side.unwrap_or(Face::NegZ)
}

pub(super) fn slab(state: &State) -> Shape {
    match state.get("type") {
        "double" => Shape::cube(),
        "top" => Shape::slab(Face::PosY),
        _ => Shape::slab(Face::NegY),
    }
}

pub(super) fn stairs(state: &State) -> Shape {
    let half = match state.get("half") {
        "top" => Half::Top,
        _ => Half::Bottom,
    };
    let corner = match state.get("shape") {
        "inner_left" => StairsCorner::InnerLeft,
        "inner_right" => StairsCorner::InnerRight,
        "outer_left" => StairsCorner::OuterLeft,
        "outer_right" => StairsCorner::OuterRight,
        _ => StairsCorner::Straight,
    };
    Shape::stairs(level_facing(state), half, corner)
}

pub(super) fn door(state: &State) -> Sketch {
    Sketch::facing(state).solid(&[match (state.is("open"), state.get("hinge")) {
        (false, _) => [0, 0, 13, 16, 16, 16],
        (true, "right") => [13, 0, 0, 16, 16, 16],
        (true, _) => [0, 0, 0, 3, 16, 16],
    }])
}

pub(super) fn trapdoor(state: &State) -> Sketch {
    Sketch::facing(state).solid(&[match (state.is("open"), state.get("half")) {
        (true, _) => [0, 0, 13, 16, 16, 16],
        (false, "top") => column(0, 13, 16),
        (false, _) => column(0, 0, 3),
    }])
}

pub(super) fn gate(state: &State) -> Sketch {
    let y = if state.is("in_wall") { 2 } else { 5 };
    let turn = north_to(level_facing(state));
    let mut gate = Sketch::new().turned(turn).seen_from_afar(false);
    for (x, end) in [(0, Face::NegX), (14, Face::PosX)] {
        let post = [x, y, 7, x + 2, y + 11, 9];
        let others = Vec::from_iter(Face::ALL.into_iter().filter(|&side| side != end));
        // The end is there either way. Depending on the neighbour lets a fence with no keys join the gate.
        gate = (gate.present(Presence::Joined(turn.face(end)))).sides(post, &[end]);
        gate = (gate.present(Presence::Unjoined(turn.face(end)))).sides(post, &[end]);
        gate = gate.present(Presence::Always).sides(post, &others);
        if state.is("open") {
            let rails = [1, 7].map(|up| [x, y + up, 1, x + 2, y + up + 3, 7]);
            gate = gate.drawn(&rails).drawn(&[[x, y + 4, 1, x + 2, y + 7, 3]]);
        }
    }
    gate.when(!state.is("open"), |gate| {
        gate.drawn(&[1, 7].map(|up| [2, y + up, 7, 14, y + up + 3, 9]))
            .drawn(&[[6, y + 4, 7, 10, y + 7, 9]])
            .colliding(&[[0, 0, 6, 16, 24, 10]])
    })
}

pub(super) fn ladder(state: &State) -> Sketch {
    Sketch::facing(state)
        .drawn(&[2, 12].map(|x| [x, 0, 14, x + 2, 16, 16]))
        .drawn(&[1, 5, 9, 13].map(|y| [4, y, 14, 12, y + 2, 15]))
        .colliding(&[[0, 0, 13, 16, 16, 16]])
}

pub(super) fn carpet(state: &State) -> Sketch {
    // Pale moss also climbs the walls beside it, and may then have no floor.
    let walls = super::joining::sides(state).filter(|(_, value)| matches!(*value, "low" | "tall"));
    let climb = |moss: Sketch, (side, height)| {
        let top = if height == "low" { 9 } else { 16 };
        (moss.turned(north_to(side))).sides([0, 1, 0, 16, top, 1], &[Face::PosZ, Face::PosY])
    };
    let has_floor = state.get("bottom") != "false";
    let floor = Sketch::new().when(has_floor, |it| it.solid(&[column(0, 0, 1)]));
    walls.fold(floor, climb)
}
