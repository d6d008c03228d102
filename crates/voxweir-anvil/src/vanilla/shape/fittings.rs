//! Signs, banners, heads and lights.

use voxweir_voxel::Face;

use super::nature::flames;
use super::sketch::{Cuboid, Sketch, column};
use crate::vanilla::family::Family::*;
use crate::vanilla::state::State;

const HANGING_BOARD: Cuboid = [1, 0, 7, 15, 10, 9];

pub(super) fn display(state: &State) -> Sketch {
    let (standing, on_wall) = (Sketch::rotated(state), Sketch::facing(state));
    let chains = |top| [3, 12].map(|x| [x, 10, 7, x + 1, top, 9]);
    match state.family {
        Sign => standing.drawn(&[column(7, 0, 8), [0, 8, 7, 16, 16, 9]]),
        WallSign => on_wall.drawn(&[[0, 4, 14, 16, 12, 16]]),
        HangingSign => standing.drawn(&[HANGING_BOARD]).drawn(&chains(16)),
        WallHangingSign => {
            (on_wall.drawn(&[HANGING_BOARD]).drawn(&chains(14))).solid(&[[0, 14, 6, 16, 16, 10]])
        }
        Banner => standing.drawn(&[column(7, 0, 30), [1, 3, 9, 15, 30, 10]]),
        WallBanner => on_wall.drawn(&[[1, -13, 14, 15, 14, 15], [1, 12, 15, 15, 14, 16]]),
        WallHead => on_wall.solid(&[[4, 4, 8, 12, 12, 16]]),
        _ => standing.solid(&[column(4, 0, 8)]),
    }
}

pub(super) fn lantern(state: &State) -> Sketch {
    let y = i8::from(state.is("hanging"));
    Sketch::new()
        .solid(&[column(5, y, y + 7), column(6, y + 7, y + 9)])
        .when(y > 0, |it| it.drawn(&[column(7, 10, 16)]))
}

pub(super) fn chain(state: &State) -> Sketch {
    let along = match state.get("axis") {
        "x" => Face::PosX,
        "z" => Face::PosZ,
        _ => Face::PosY,
    };
    Sketch::pointing(Some(along)).solid(&[column(7, 0, 16)])
}

pub(super) fn rod(state: &State) -> Sketch {
    let (knob, stick) = match state.has_word("lightning") {
        true => (column(6, 12, 16), column(7, 0, 12)),
        false => (column(6, 0, 1), column(7, 1, 16)),
    };
    (Sketch::pointing(state.side("facing")).drawn(&[knob, stick])).colliding(&[column(6, 0, 16)])
}

pub(super) fn candles(state: &State) -> Sketch {
    huddle(state.number("candles", 1, 4), 2, 6)
}

/// From one to four small uprights, each a little shorter than the last.
pub(super) fn huddle(count: i8, width: i8, height: i8) -> Sketch {
    let (near, middle, far) = (7 - width, 8 - width / 2, 9);
    let places: &[[i8; 2]] = match count {
        1 => &[[middle, middle]],
        2 => &[[near, middle], [far, middle]],
        3 => &[[near, near], [far, near], [middle, far]],
        _ => &[[near, near], [far, near], [far, far], [near, far]],
    };
    let add = |sketch: Sketch, (&[x, z], less): (&[i8; 2], i8)| {
        sketch.solid(&[[x, 0, z, x + width, height - less, z + width]])
    };
    places.iter().zip(0..).fold(Sketch::new(), add)
}

pub(super) fn campfire(state: &State) -> Sketch {
    Sketch::facing(state)
        .drawn(&[1, 11].map(|x| [x, 0, 0, x + 4, 4, 16]))
        .drawn(&[1, 11].map(|z| [0, 3, z, 16, 7, z + 4]))
        .colliding(&[column(0, 0, 7)])
        .when(state.get("lit") != "false", flames)
}
