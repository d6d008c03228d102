//! The keys that say what covers a block's faces.

use voxweir_voxel::Face;

use super::error::Fault;
use super::pictures::Pictures;
use super::values::{Field, Fields};
use crate::{Material, Paint};

pub(super) const FACE_KEYS: [&str; 9] = [
    "texture", "sides", "ends", "top", "bottom", "north", "south", "east", "west",
];
/// A block's apply to all its faces, and a face may have its own.
pub(super) const PAINT_KEYS: [&str; 6] =
    ["tint", "glow", "frame_seconds", "turn", "shuffle", "waves"];

/// `None` if the block names no texture.
pub(super) fn read_material(
    block: &Fields<'_, '_>,
    pictures: &mut Pictures,
) -> Result<Option<Material>, Fault> {
    let Some(any) = FACE_KEYS.iter().find_map(|key| block.get(key)) else {
        return match PAINT_KEYS.iter().find_map(|key| block.get(key)) {
            Some(lonely) => Err(lonely.must_be("given with a `texture`")),
            None => Ok(None),
        };
    };
    let mut paint_on = |face: Face| {
        let own = ["west", "east", "bottom", "top", "north", "south"][face.index()];
        let group = if face.axis() == 1 { "ends" } else { "sides" };
        let Some(field) = [own, group, "texture"]
            .iter()
            .find_map(|key| block.get(key))
        else {
            let message =
                format!("the {own} face has no texture; give `{own}`, `{group}` or `texture`");
            return Err(Fault::new(any.value, message));
        };
        read_paint(field, block, pictures)
    };
    let mut material = Material::new(paint_on(Face::ALL[0])?);
    for &face in &Face::ALL[1..] {
        material = material.with_face(face, paint_on(face)?);
    }
    Ok(Some(material))
}

fn read_paint(
    face: Field<'_, '_>,
    block: &Fields<'_, '_>,
    pictures: &mut Pictures,
) -> Result<Paint, Fault> {
    let known = [&["file"][..], &PAINT_KEYS].concat();
    let own = face.value.get_ref().as_table();
    let own = own.map(|table| Fields::new(table, &known)).transpose()?;
    let file = own.as_ref().map_or(Some(face), |own| own.get("file"));
    let name = (file.and_then(|file| file.value.get_ref().as_str()))
        .ok_or_else(|| face.must_be("a PNG file's name in quotes, or a table with a `file`"))?;
    let texture = pictures.get(name);
    let mut paint = Paint::new(texture.map_err(|problem| Fault(face.value.span().start, problem))?);

    let get = |key| own.as_ref().and_then(|own| own.get(key)).or(block.get(key));
    if let Some(tint) = get("tint") {
        paint.tint = tint.colour()?;
    }
    if let Some(glow) = get("glow") {
        paint.glow = (glow.number(0.0..=1.0)? * 255.0).round() as u8;
    }
    if let Some(seconds) = get("frame_seconds") {
        paint.frame_millis = (seconds.number(0.001..=60.0)? * 1000.0).round() as u16;
    }
    if let Some(turn) = get("turn") {
        paint.turns = match turn.number(-360.0..=360.0) {
            Ok(degrees) if degrees % 90.0 == 0.0 => (degrees / 90.0).rem_euclid(4.0) as u8,
            _ => return Err(turn.must_be("0, 90, 180 or 270 degrees")),
        };
    }
    paint.is_shuffled = get("shuffle").map_or(Ok(false), Field::flag)?;
    paint.has_waves = get("waves").map_or(Ok(false), Field::flag)?;
    Ok(paint)
}
