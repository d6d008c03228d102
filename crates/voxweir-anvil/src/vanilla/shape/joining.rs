//! Blocks with an arm toward each neighbour that they join.

use voxweir_voxel::Face::{self, NegX, NegY, NegZ, PosX, PosY, PosZ};
use voxweir_voxel::{Presence, Turn};

use super::sketch::{Sketch, column, north_to};
use crate::vanilla::state::{COMPASS, State};

/// The sides of an arm that runs north, without the one against the post.
const ARM: [Face; 5] = [NegX, PosX, NegY, PosY, NegZ];

/// The four level sides, each with the value of its key.
pub(super) fn sides(state: &State) -> impl Iterator<Item = (Face, &str)> {
    [NegZ, PosX, PosZ, NegX]
        .into_iter()
        .zip(COMPASS.map(|key| state.get(key)))
}

fn is_joined(value: &str) -> bool {
    !matches!(value, "" | "false" | "none")
}

/// Adds the north arm on each side that the name joins. If it names no sides, the neighbours decide.
pub(super) fn with_arms(
    mut sketch: Sketch,
    state: &State,
    arm: impl Fn(Sketch, &str) -> Sketch,
) -> Sketch {
    for (side, value) in sides(state) {
        let presence = match state.gives_sides() {
            true if is_joined(value) => Presence::Always,
            true => continue,
            false => Presence::Joined(side),
        };
        sketch = arm(sketch.turned(north_to(side)).present(presence), value);
    }
    sketch.turned(Turn::NONE).present(Presence::Always)
}

pub(super) fn fence(state: &State) -> Sketch {
    let post = (Sketch::new().drawn(&[column(6, 0, 16)])).colliding(&[column(6, 0, 24)]);
    with_arms(post.seen_from_afar(false), state, |fence, _| {
        (fence.sides([7, 6, 0, 9, 9, 6], &ARM))
            .sides([7, 12, 0, 9, 15, 6], &ARM)
            .colliding(&[[6, 0, 0, 10, 24, 6]])
    })
}

pub(super) fn wall(state: &State) -> Sketch {
    let post = Sketch::new().when(state.get("up") != "false", |post| {
        (post.drawn(&[column(4, 0, 16)])).colliding(&[column(4, 0, 24)])
    });
    with_arms(post, state, |wall, height| {
        let top = if height == "tall" { 16 } else { 14 };
        (wall.drawn(&[[5, 0, 0, 11, top, 8]])).colliding(&[[5, 0, 0, 11, 24, 11]])
    })
}

pub(super) fn pane(state: &State) -> Sketch {
    let (post, arm) = (column(7, 0, 16), [7, 0, 0, 9, 16, 7]);
    let mut pane = (Sketch::new().sides(post, &[NegY, PosY])).colliding(&[post]);
    // Glass would show a side of the post that an arm covers.
    for (side, value) in sides(state) {
        pane = match state.gives_sides() {
            true if is_joined(value) => pane,
            true => pane.sides(post, &[side]),
            false => pane.present(Presence::Unjoined(side)).sides(post, &[side]),
        };
    }
    with_arms(pane, state, |it, _| it.sides(arm, &ARM).colliding(&[arm]))
}

pub(super) fn bars(state: &State) -> Sketch {
    with_arms(Sketch::new().solid(&[column(7, 0, 16)]), state, |it, _| {
        it.drawn(&[[7, 0, 2, 9, 16, 3]])
            .sides([7, 7, 0, 9, 8, 7], &ARM)
            .colliding(&[[7, 0, 0, 9, 16, 7]])
    })
}

/// A wire on the floor, which is `width` wide and may climb the wall ahead.
pub(super) fn wire(state: &State, width: i8, y: f32) -> Sketch {
    let (left, right) = (8 - width / 2, 8 + (width + 1) / 2);
    let arm = move |wire: Sketch, value: &str| {
        let wall = [(left, 16.0), (left, 0.0), (right, 0.0), (right, 16.0)];
        wire.level(y, [[left, 0], [left, left], [right, left], [right, 0]])
            .when(value == "up", |wire| {
                wire.sheet(wall.map(|(x, y)| [x.into(), y, 0.25]))
            })
    };
    let middle = [[left, left], [left, right], [right, right], [right, left]];
    with_arms(Sketch::new().level(y, middle), state, arm)
}

pub(super) fn chorus_plant(state: &State) -> Sketch {
    let mut plant = Sketch::new().solid(&[column(3, 3, 13)]);
    for (side, key, arm) in [(NegY, "down", [0, 3]), (PosY, "up", [13, 16])] {
        let arm = [column(3, arm[0], arm[1])];
        plant = match state.gives_sides() {
            true => plant.when(state.is(key), |plant| plant.solid(&arm)),
            false => plant.present(Presence::Joined(side)).solid(&arm),
        };
    }
    with_arms(plant, state, |it, _| it.solid(&[[3, 3, 0, 13, 13, 3]])).seen_from_afar(true)
}
