//! What stands in a house or a workshop.

use super::plants::bloom;
use super::sketch::{Cuboid, Sketch, column};
use crate::vanilla::family::Family::*;
use crate::vanilla::state::State;

pub(super) fn of_family(state: &State) -> Sketch {
    let sketch = Sketch::facing(state);
    match state.family {
        Anvil => sketch.solid(&[
            column(2, 0, 4),
            [6, 4, 4, 10, 10, 12],
            [3, 10, 0, 13, 16, 16],
        ]),
        Bed => {
            let z = if state.get("part") == "head" { 0 } else { 13 };
            (sketch.solid(&[column(0, 3, 9)])).solid(&[0, 13].map(|x| [x, 0, z, x + 3, 3, z + 3]))
        }
        CandleCake => sketch.solid(&[column(1, 0, 8), column(7, 8, 14)]),
        Cauldron => {
            let filled_to = match (state.id(), state.number("level", 0, 3)) {
                ("lava_cauldron", _) => 15,
                (_, 0) => 4,
                (_, level) => 6 + 3 * level,
            };
            let legs = [[0, 0], [0, 12], [12, 0], [12, 12]];
            tub(sketch, 3, 4, filled_to).solid(&legs.map(|[x, z]| [x, 0, z, x + 4, 3, z + 4]))
        }
        Chest => {
            let (left, right) = match state.get("type") {
                "left" => (1, 16),
                "right" => (0, 15),
                _ => (1, 15),
            };
            let latch = 7 + 8 * (left + right - 16);
            let latch = [latch.max(0), 7, 0, (latch + 2).min(16), 11, 1];
            sketch.solid(&[[left, 0, 1, right, 14, 15]]).drawn(&[latch])
        }
        Shelf => sketch.solid(&[
            [0, 0, 13, 16, 16, 16],
            [0, 0, 11, 16, 4, 13],
            [0, 12, 11, 16, 16, 13],
        ]),
        Statue => sketch
            .drawn(&[[5, 0, 6, 11, 5, 10], [2, 5, 5, 14, 11, 11]])
            .drawn(&[[4, 11, 3, 12, 16, 13], column(7, 16, 22)])
            .colliding(&[column(3, 0, 14)]),
        _ => (sketch.solid(&[column(5, 0, 6)]))
            .when(state.has_word("potted"), |pot| bloom(pot, 6, 15, 3)),
    }
}

pub(super) fn of_one(state: &State) -> Option<Sketch> {
    let sketch = Sketch::facing(state);
    Some(match state.id() {
        "bell" => bell(state),
        "brewing_stand" => sketch.solid(&[column(1, 0, 2), column(7, 2, 14)]),
        "cake" => sketch.solid(&[[1 + 2 * state.number("bites", 0, 6), 0, 1, 15, 8, 15]]),
        "composter" => tub(sketch, 0, 2, (1 + 2 * state.number("level", 0, 7)).max(2)),
        "conduit" => sketch.solid(&[column(5, 5, 11)]),
        "decorated_pot" => (sketch.solid(&[column(1, 0, 16)])).drawn(&[column(4, 16, 19)]),
        "enchanting_table" => sketch.solid(&[column(0, 0, 12)]),
        "end_portal_frame" => (sketch.solid(&[column(0, 0, 13)]))
            .when(state.is("eye"), |it| it.solid(&[column(4, 13, 16)])),
        "grindstone" => (Sketch::mounted(state).solid(&[[4, 2, 0, 12, 14, 12]]))
            .solid(&[2, 12].map(|x| [x, 6, 4, x + 2, 10, 16])),
        "heavy_core" => sketch.solid(&[column(4, 0, 8)]),
        "lectern" => (sketch.solid(&[column(0, 0, 2), column(4, 2, 14)]))
            .drawn(&[[0, 11, 1, 16, 14, 8], [0, 13, 8, 16, 16, 14]]),
        "scaffolding" => {
            let legs = [[0, 0], [0, 14], [14, 0], [14, 14]];
            let legs = legs.map(|[x, z]| [x, 0, z, x + 2, 14, z + 2]);
            sketch.solid(&[column(0, 14, 16)]).solid(&legs)
        }
        "stonecutter" => {
            (sketch.solid(&[column(0, 0, 9)])).upright([[5, 15], [2, 9], [14, 9], [11, 15]])
        }
        _ => return None,
    })
}

/// Four walls that rise from `bottom`, with a floor that is solid up to `floor` and drawn up to `filled_to`.
pub(super) fn tub(sketch: Sketch, bottom: i8, floor: i8, filled_to: i8) -> Sketch {
    sketch
        .solid(&[0, 14].map(|z| [0, bottom, z, 16, 16, z + 2]))
        .solid(&[0, 14].map(|x| [x, bottom, 2, x + 2, 16, 14]))
        .drawn(&[column(2, bottom, filled_to)])
        .colliding(&[column(2, bottom, floor)])
}

fn bell(state: &State) -> Sketch {
    let mount: &[Cuboid] = match state.get("attachment") {
        "ceiling" => &[column(7, 13, 16)],
        "single_wall" => &[[7, 13, 0, 9, 15, 13]],
        "double_wall" => &[[7, 13, 0, 9, 15, 16]],
        _ => &[
            [2, 13, 7, 14, 15, 9],
            [0, 0, 6, 2, 16, 10],
            [14, 0, 6, 16, 16, 10],
        ],
    };
    (Sketch::facing(state).solid(&[column(4, 4, 6), column(5, 6, 13)])).solid(mount)
}
