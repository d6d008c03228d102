//! The faces that the game's usual pictures were drawn for.
//!
//! A fallback's own faces nearly always serve. But a plant that is drawn as an outline, for a flat colour,
//! would cut its picture to shreds, and a lantern's picture is a sheet of parts.

use voxweir_voxel::{Block, Face, Shape, ShapeBox, ShapeFace, Turn};

use super::{north_to, up_to};
use crate::model::{SIDES, side_named};
use crate::quad::turned_face;

const LEVEL_SIDES: [Face; 4] = [Face::NegZ, Face::PosX, Face::PosZ, Face::NegX];

pub(crate) fn faces(name: &str, block: &Block) -> Vec<ShapeFace> {
    let own = block.shape().faces();
    if *block.shape() == Shape::cross() {
        return own.into();
    }
    if let Some(sheets) = sheets(name, block) {
        let both = |face: ShapeFace| [face, face.reversed()];
        let sheets = sheets
            .into_iter()
            .map(|it| it.with_culling_side(None).with_shading(false));
        return sheets.flat_map(both).collect();
    }
    let Some(patches) = patches(name) else {
        return own.into();
    };
    let patch = |face: &ShapeFace| patches[usize::from(face.facing().axis() == 1)];
    let patched = |face: &ShapeFace| face.with_uv(patch(face).map(|it| f32::from(it) / 16.0));
    own.iter().map(patched).collect()
}

/// One side of each sheet.
fn sheets(name: &str, block: &Block) -> Option<Vec<ShapeFace>> {
    let facing = block.state("facing").and_then(side_named);
    let is_set = |side: &Face| {
        !matches!(
            block.state(SIDES[side.index()]),
            None | Some("false" | "none")
        )
    };
    // A state that names no side gets them all.
    let toward = |sides: &[Face], sheet: ShapeFace| {
        let set = sides
            .iter()
            .filter(|side| is_set(side) || !sides.iter().any(is_set));
        set.map(|&side| turned_face(sheet, north_to(side)))
            .collect()
    };
    let part = |from, to, side| ShapeBox::in_sixteenths(from, to).face(side);
    let (floor, north_wall) = (
        part([0; 3], [16, 1, 16], Face::PosY),
        part([0; 3], [16, 16, 1], Face::PosZ),
    );
    let cross = |turn| {
        Vec::from_iter(
            Shape::cross().faces()[..2]
                .iter()
                .map(|&it| turned_face(it, turn)),
        )
    };
    let ends = |endings: &[&str]| endings.iter().any(|it| name.ends_with(it));
    Some(match name {
        "lily_pad" | "frogspawn" | "pink_petals" | "wildflowers" | "leaf_litter" => vec![floor],
        "vine" | "glow_lichen" | "sculk_vein" | "resin_clump" => toward(&Face::ALL, north_wall),
        "ladder" => vec![turned_face(north_wall, north_to(facing?.opposite()))],
        "redstone_wire" => toward(&LEVEL_SIDES, part([0; 3], [16, 1, 8], Face::PosY)),
        "wheat" | "carrots" | "potatoes" | "beetroots" | "nether_wart" | "seagrass"
        | "tall_seagrass" => {
            let row = part([0; 3], [16, 16, 4], Face::PosZ);
            LEVEL_SIDES
                .map(|side| turned_face(row, north_to(side)))
                .into()
        }
        _ if name == "rail" || ends(&["_rail"]) => vec![rail(floor, block.state("shape")?)],
        _ if ends(&["_bars"]) && block.shape().joining_sides().is_empty() => {
            toward(&LEVEL_SIDES, part([8, 0, 0], [16, 16, 8], Face::NegX))
        }
        _ if ends(&["_bud", "_cluster", "_wall_fan"]) => cross(up_to(facing?)),
        "brown_mushroom" | "red_mushroom" | "pointed_dripstone" => cross(Turn::NONE),
        _ if ends(&["_fungus"]) && !name.starts_with("potted_") => cross(Turn::NONE),
        _ if is_outline(block.shape()) => cross(Turn::NONE),
        _ => return None,
    })
}

/// A rail's picture runs north and south, and a corner's joins south and east.
fn rail(floor: ShapeFace, shape: &str) -> ShapeFace {
    if let Some(side) = shape.strip_prefix("ascending_").and_then(side_named) {
        let slope = ShapeFace::new(floor.corners().map(|[x, y, z]| [x, y + 1.0 - z, z]));
        return turned_face(slope, north_to(side));
    }
    let quarters = match shape {
        "east_west" | "south_west" => 1,
        "north_west" => 2,
        "north_east" => 3,
        _ => 0,
    };
    turned_face(floor, Turn::clockwise(quarters))
}

/// Whether it is all two-sided sheets, of which some are not rectangles.
fn is_outline(shape: &Shape) -> bool {
    let is_rectangle = |face: &ShapeFace| {
        let [a, b, c, d] = face.corners();
        let skew = (0..3).map(|it| (a[it] + c[it] - b[it] - d[it]).abs());
        let slant = (0..3).map(|it| (a[it] - b[it]) * (c[it] - b[it]));
        skew.sum::<f32>() + slant.sum::<f32>().abs() < 0.004
    };
    let faces = shape.faces();
    faces.iter().all(|it| faces.contains(&it.reversed())) && !faces.iter().all(is_rectangle)
}

/// The rectangles, in sixteenths, that hold a small block's sides and its ends.
fn patches(name: &str) -> Option<[[u8; 4]; 2]> {
    let is = |kind: &str| {
        name.strip_suffix(kind)
            .is_some_and(|it| it.is_empty() || it.ends_with('_'))
    };
    Some(match name {
        "bamboo" => [[0, 0, 2, 16], [13, 0, 15, 2]],
        "bell" => [[1, 0, 7, 7]; 2],
        "brewing_stand" => [[9, 5, 15, 11]; 2],
        "campfire" | "soul_campfire" => [[0, 0, 16, 4]; 2],
        "cocoa" => [[11, 4, 15, 9]; 2],
        "end_rod" => [[0, 0, 2, 15], [2, 0, 4, 2]],
        "grindstone" => [[0, 0, 12, 12]; 2],
        "sea_pickle" => [[0, 5, 4, 11], [4, 1, 8, 5]],
        "turtle_egg" => [[1, 4, 5, 11], [0, 0, 4, 4]],
        _ if name == "flower_pot" || name.starts_with("potted_") => [[5, 10, 11, 16]; 2],
        _ if is("lantern") => [[0, 2, 6, 9], [0, 9, 6, 15]],
        _ if is("candle") => [[0, 8, 2, 14], [0, 6, 2, 8]],
        _ if is("chain") => [[0, 0, 3, 16], [0, 0, 3, 3]],
        _ if is("lightning_rod") => [[0, 4, 2, 16], [0, 0, 4, 4]],
        _ => return None,
    })
}
