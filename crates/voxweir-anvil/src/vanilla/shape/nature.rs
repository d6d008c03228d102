//! Ground, fluids, fire, and what creatures leave.

use voxweir_voxel::Shape;

use super::fittings::huddle;
use super::sketch::{Sketch, column};
use crate::vanilla::state::State;

pub(super) fn fluid(state: &State) -> Shape {
    // From 8 on, a level is that of a fluid which falls.
    let ninths = match state.number("level", 0, 15) {
        level @ 1..=7 => 8 - level as u8,
        _ => 8,
    };
    Shape::fluid((16 * ninths + 4) / 9)
}

pub(super) fn crystal(state: &State) -> Sketch {
    let (inset, height) = match () {
        () if state.has_word("small") => (4, 3),
        () if state.has_word("medium") => (3, 4),
        () if state.has_word("large") => (3, 5),
        () => (3, 7),
    };
    Sketch::pointing(state.side("facing"))
        .drawn(&[column(6, 0, height), [inset, 0, 5, 6, height - 2, 8]])
        .drawn(&[[10, 0, 8, 16 - inset, height - 1, 11]])
        .colliding(&[column(inset, 0, height)])
}

pub(super) fn spike(state: &State) -> Sketch {
    let (inset, top) = match state.get("thickness") {
        "base" => (2, 16),
        "middle" => (3, 16),
        "frustum" => (4, 16),
        "tip_merge" => (5, 16),
        _ => (5, 11),
    };
    Sketch::pointing(state.side("vertical_direction"))
        .drawn(&[column(inset + 1, 0, 7), column(inset + 2, 7, top)])
        .colliding(&[column(inset, 0, top)])
}

pub(super) fn flames(sketch: Sketch) -> Sketch {
    sketch.around(&[2, 6], |fire| {
        fire.upright([[8, 16], [4, 0], [12, 0], [12, 0]])
            .upright([[2, 10], [1, 0], [4, 0], [4, 0]])
            .upright([[14, 11], [12, 0], [15, 0], [15, 0]])
    })
}

pub(super) fn of_one(state: &State) -> Option<Sketch> {
    let sketch = Sketch::new();
    Some(match state.id() {
        "farmland" | "dirt_path" => sketch.solid(&[column(0, 0, 15)]),
        "snow" => {
            // Feet sink one layer in. From afar even one layer counts, or snowy land would be green.
            let (top, snow) = (
                2 * state.number("layers", 1, 8),
                sketch.seen_from_afar(true),
            );
            match top {
                2 => snow.drawn(&[column(0, 0, top)]),
                16 => return None,
                _ => (snow.drawn(&[column(0, 0, top)])).colliding(&[column(0, 0, top - 2)]),
            }
        }
        "fire" | "soul_fire" => flames(sketch),
        "bubble_column" => sketch.drawn(&[[3, 2, 4, 5, 4, 6], [10, 9, 9, 12, 11, 11]]),
        "cobweb" => sketch.around(&[2, 6], |web| {
            web.upright([[-2, 16], [17, 0], [18, 0], [-1, 16]])
                .upright([[17, 16], [-2, 0], [-1, 0], [18, 16]])
                .upright([[8, 12], [3, 8], [8, 4], [13, 8]])
        }),
        "nether_portal" if state.get("axis") == "z" => sketch.drawn(&[[6, 0, 0, 10, 16, 16]]),
        "nether_portal" => sketch.drawn(&[[0, 0, 6, 16, 16, 10]]),
        "end_portal" => sketch.drawn(&[column(0, 6, 12)]),
        "sculk_sensor" | "calibrated_sculk_sensor" => (sketch.solid(&[column(0, 0, 8)]))
            .around(&[2, 6, 10, 14], |it| {
                it.upright([[1, 15], [1, 8], [4, 8], [4, 8]])
            }),
        "sculk_shrieker" => (sketch.solid(&[column(0, 0, 8)])).drawn(&[column(1, 8, 15)]),
        "dragon_egg" => sketch.solid(&[column(1, 0, 8), column(3, 8, 13), column(5, 13, 16)]),
        "sniffer_egg" => sketch.solid(&[[1, 0, 2, 15, 16, 14]]),
        "turtle_egg" => huddle(state.number("eggs", 1, 4), 5, 7),
        "sea_pickle" => huddle(state.number("pickles", 1, 4), 4, 6),
        "dried_ghast" => sketch.solid(&[column(3, 0, 10)]),
        "frogspawn" => sketch.level(0.25, [[2, 3], [3, 14], [14, 13], [13, 2]]),
        _ => return None,
    })
}
