//! Plants, most of which are a few sheets that nothing collides with.

use voxweir_voxel::{Face, Turn};

use super::joining::chorus_plant;
use super::sketch::{Sketch, column, north_to, rectangle};
use crate::vanilla::family::Family::*;
use crate::vanilla::state::{SIDES, State};

/// The spins of two sheets that cross on the block's diagonals.
pub(super) const CROSSED: [usize; 2] = [2, 6];

pub(super) fn of_family(state: &State) -> Sketch {
    let sketch = Sketch::new();
    match (state.family, state.id()) {
        (_, "pitcher_crop") if state.is_upper_half() => tuft(sketch, 10),
        (_, "short_dry_grass" | "nether_sprouts") => tuft(sketch, 6),
        (Tuft, _) => tuft(sketch, 12),
        (Coral, _) => tuft(sketch, 15),
        (CoralFan, _) => tuft(sketch, 7),
        (CoralWallFan, _) => tuft(Sketch::pointing(state.side("facing")), 9),
        (Flower, _) => bloom(sketch, 0, 11, 2),
        (Sapling, _) => bloom(sketch, 0, 14, 5),
        (Bush, _) => tuft(bloom(sketch, 0, 12, 5), 9),
        (Mushroom, _) => sketch.drawn(&[column(7, 0, 4), column(5, 4, 6)]),
        (Crop, id) => {
            let (ripe, height) = match id {
                "beetroots" | "nether_wart" => (3, 9),
                "torchflower_crop" => (2, 15),
                "pitcher_crop" => (4, 15),
                "carrots" | "potatoes" => (7, 9),
                _ => (7, 15),
            };
            let height = 2 + (height - 2) * state.number("age", 0, ripe) / ripe;
            match state.has_word("stem") {
                true => bloom(sketch, 0, height, 1),
                false => rows(sketch, height),
            }
        }
        (TallPlant, "tall_grass" | "large_fern" | "tall_seagrass") if state.is_upper_half() => {
            tuft(sketch, 13)
        }
        (TallPlant, _) if state.is_upper_half() => bloom(sketch, 0, 13, 5),
        (Clinging, _) => {
            let ragged = [[1, 16], [3, 0], [6, 0], [7, 16]];
            clinging(state, &[ragged, rectangle([10, 0, 14, 16])])
        }
        (Litter, _) => {
            let amount = ["flower_amount", "segment_amount"].map(|key| state.number(key, 1, 4));
            let places = [[4, 4], [4, 12], [12, 12], [12, 4]].into_iter();
            let patch = |it: Sketch, [x, z]: [i8; 2]| it.level(0.5, diamond(x, z, 3));
            (places.take(amount[0].max(amount[1]) as usize)).fold(Sketch::facing(state), patch)
        }
        _ => sketch.around(&CROSSED, |strands| {
            (strands.upright([[2, 16], [3, 0], [6, 0], [5, 16]])).upright([
                [11, 16],
                [10, 0],
                [13, 0],
                [14, 16],
            ])
        }),
    }
}

pub(super) fn of_one(state: &State) -> Option<Sketch> {
    let (sketch, hanging) = (Sketch::facing(state), Sketch::new().turned(Turn::MIRROR_Y));
    Some(match state.id() {
        "azalea" | "flowering_azalea" => sketch.solid(&[column(0, 8, 16), column(6, 0, 8)]),
        "bamboo" => {
            let has_leaves = matches!(state.get("leaves"), "small" | "large");
            let leaf = |it: Sketch| it.upright([[0, 14], [4, 8], [8, 7], [5, 12]]);
            (sketch.solid(&[column(7, 0, 16)]))
                .when(has_leaves, |it| it.around(&[1, 6, 11], leaf))
                .seen_from_afar(has_leaves)
        }
        "cactus" => (sketch.drawn(&[column(1, 0, 16)])).colliding(&[column(1, 0, 15)]),
        "chorus_plant" => chorus_plant(state),
        "cocoa" => {
            let half = 2 + state.number("age", 0, 2);
            sketch.solid(&[[8 - half, 11 - 2 * half, 1, 8 + half, 12, 1 + 2 * half]])
        }
        "shelf_mushroom" => {
            let half = 4 + 2 * state.number("age", 0, 1);
            sketch.solid(&[[8 - half, 8, 14 - half, 8 + half, 11, 16]])
        }
        "lily_pad" => {
            (sketch.level(0.25, [[1, 4], [4, 15], [15, 12], [12, 1]])).colliding(&[column(1, 0, 1)])
        }
        "big_dripleaf" => (sketch.drawn(&[column(0, 14, 15), [7, 0, 11, 9, 14, 13]]))
            .when(state.get("tilt") != "full", |it| {
                it.colliding(&[column(0, 11, 15)])
            }),
        "small_dripleaf" if state.is_upper_half() => tuft(sketch, 12).level(12.0, diamond(8, 8, 7)),
        "small_dripleaf" => tuft(sketch, 16),
        "attached_melon_stem" | "attached_pumpkin_stem" => {
            (sketch.spun(4)).upright([[0, 9], [7, 0], [9, 0], [4, 10]])
        }
        "hanging_roots" => tuft(hanging, 10),
        "spore_blossom" => tuft(hanging, 5).level(1.0, diamond(8, 8, 7)),
        _ => return None,
    })
}

/// Four blades that lean outward.
fn tuft(sketch: Sketch, height: i8) -> Sketch {
    let height = f32::from(height);
    let blades = [(1, 1.0), (5, 0.7), (9, 0.9), (13, 0.8)].into_iter();
    let blade = |sketch: Sketch, (spin, share): (usize, f32)| {
        let tip = [4.0, height * share, 2.0];
        let foot = [9.0, 0.0, 5.0];
        sketch.spun(spin).sheet([tip, [5.0, 0.0, 6.0], foot, foot])
    };
    blades.fold(sketch, blade).spun(0)
}

/// A stalk with a head of some radius.
pub(super) fn bloom(sketch: Sketch, bottom: i8, top: i8, radius: i8) -> Sketch {
    let neck = top - 2 * radius + 1;
    sketch.around(&CROSSED, |it| {
        (it.upright([[8, neck + 1], [7, bottom], [9, bottom], [9, bottom]])).upright(diamond(
            8,
            top - radius,
            radius,
        ))
    })
}

/// Blades along the four sides of a square, so that a field shows rows.
fn rows(sketch: Sketch, height: i8) -> Sketch {
    let height = f32::from(height);
    sketch.around(&[0, 4, 8, 12], |crop| {
        [0.0, 8.0].into_iter().fold(crop, |crop, x| {
            let corners = [(3.0, height), (1.0, 0.0), (7.0, 0.0), (5.0, height)];
            crop.sheet(corners.map(|(along, y)| [x + along, y - 1.0, 4.0]))
        })
    })
}

/// Sheets against each side that the state names, or against all if it names none.
pub(super) fn clinging(state: &State, sheets: &[[[i8; 2]; 4]]) -> Sketch {
    let is_bare = !SIDES.iter().any(|key| state.is(key));
    let sides = Face::ALL.into_iter().zip(SIDES);
    let cover = |sketch: Sketch, (side, _)| {
        let sketch = sketch.turned(north_to(side));
        (sheets.iter()).fold(sketch, |it, &corners| it.upright_at(0.5, corners))
    };
    (sides.filter(|(_, key)| is_bare || state.is(key))).fold(Sketch::new(), cover)
}

fn diamond(x: i8, y: i8, radius: i8) -> [[i8; 2]; 4] {
    [[0, radius], [-radius, 0], [0, -radius], [radius, 0]].map(|[right, up]| [x + right, y + up])
}
