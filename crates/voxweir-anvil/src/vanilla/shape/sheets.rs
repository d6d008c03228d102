//! Whole sheets, for the blocks whose outline a texture cuts out.

use voxweir_voxel::{Shape, ShapeBuilder};

use super::sketch::Sketch;
use super::{joining, machines, plants};
use crate::vanilla::family::Family::*;
use crate::vanilla::state::State;

/// The corners of an upright sheet and of a level one, from the texture's top left.
const UPRIGHT: [[i8; 2]; 4] = [[0, 16], [0, 0], [16, 0], [16, 16]];
const LEVEL: [[i8; 2]; 4] = [[0, 0], [0, 16], [16, 16], [16, 0]];

/// The usual shape, with sheets in place of its faces if it is such a block.
pub(in crate::vanilla) fn for_textures(state: &State) -> Shape {
    let usual = super::of(state);
    let Some(sheets) = sheets(state).map(Sketch::shape) else {
        return usual;
    };
    let faces = sheets.faces().iter().copied();
    let builder = ShapeBuilder::new().faces(faces);
    let builder = (usual.colliders().iter().copied()).fold(builder, ShapeBuilder::collider);
    builder.build().unwrap_or(usual)
}

fn sheets(state: &State) -> Option<Sketch> {
    let cross = |sketch: Sketch| sketch.around(&plants::CROSSED, |it| it.upright(UPRIGHT));
    let square = |z| Sketch::new().around(&[0, 4, 8, 12], |it| it.upright_at(z, UPRIGHT));
    Some(match (state.family, state.id()) {
        (Bush | Coral | CoralFan | Flower | Mushroom | Sapling | Strands | TallPlant | Tuft, _)
        | (_, "cobweb" | "hanging_roots" | "melon_stem" | "pumpkin_stem" | "torchflower_crop") => {
            cross(Sketch::new())
        }
        // A spin is about the upright axis, whichever way the block points.
        (Crystal | CoralWallFan, _) => {
            let diagonal = |[near, far]: [f32; 2]| {
                [
                    [2.5, 16.0, near],
                    [2.5, 0.0, near],
                    [13.5, 0.0, far],
                    [13.5, 16.0, far],
                ]
            };
            (Sketch::pointing(state.side("facing")).sheet(diagonal([2.5, 13.5])))
                .sheet(diagonal([13.5, 2.5]))
        }
        (Crop, _) => square(4.0),
        (_, "fire" | "soul_fire") => cross(square(1.0)),
        (Clinging, _) => plants::clinging(state, &[UPRIGHT]),
        (Ladder, _) => Sketch::facing(state).upright_at(15.0, UPRIGHT),
        (Litter, _) | (_, "lily_pad" | "frogspawn") => Sketch::facing(state).level(0.25, LEVEL),
        (Rail, _) => {
            let (track, slope) = machines::track(state);
            let corners = LEVEL.map(|corner| corner.map(f32::from));
            track.sheet(corners.map(|[x, z]| [x, 1.0 + slope * (16.0 - z), z]))
        }
        (Bars, _) => joining::pane(state),
        _ => return None,
    })
}
