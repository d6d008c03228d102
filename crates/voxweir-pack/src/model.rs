//! One model file, as it is written.

use std::collections::BTreeMap;

use serde_json::Value;
use voxweir_voxel::Face;

use crate::Problem;
use crate::error::Place;
use crate::id::Id;
use crate::json::{self, Object};

/// The words for the sides, in [`Face::ALL`] order.
pub(crate) const SIDES: [&str; 6] = ["west", "east", "down", "up", "north", "south"];

pub(crate) struct Model {
    pub(crate) place: Place,
    pub(crate) parent: Option<Id>,
    pub(crate) textures: BTreeMap<String, Binding>,
    pub(crate) elements: Vec<Element>,
}

pub(crate) enum Binding {
    Reference(String),
    Picture { id: Id, is_translucent: bool },
}

/// A box. All lengths are in sixteenths, and `from` may lie past `to`, which turns it inside out.
pub(crate) struct Element {
    pub(crate) from: [f32; 3],
    pub(crate) to: [f32; 3],
    pub(crate) rotation: Option<Rotation>,
    pub(crate) is_shaded: bool,
    pub(crate) light: u8,
    pub(crate) faces: Vec<ElementFace>,
}

pub(crate) struct Rotation {
    pub(crate) origin: [f32; 3],
    /// About x, then y, then z.
    pub(crate) degrees: [f32; 3],
    pub(crate) rescales: bool,
}

pub(crate) struct ElementFace {
    pub(crate) side: Face,
    pub(crate) texture: String,
    pub(crate) uv: Option<[f32; 4]>,
    pub(crate) quarters: u8,
    pub(crate) culling_side: Option<Face>,
    pub(crate) tint: Option<u32>,
}

impl Model {
    pub(crate) fn parse(file: &Object, place: Place) -> Result<Self, Problem> {
        let parent = json::text(file, "parent")?.filter(|name| !name.is_empty());
        let mut textures = BTreeMap::new();
        for (name, value) in json::object(file, "textures")?.into_iter().flatten() {
            textures.extend(binding(name, value)?.map(|it| (name.clone(), it)));
        }
        let elements = json::objects(file, "elements")?.into_iter().map(element);
        Ok(Self {
            place,
            parent: parent.map(Id::parse).transpose()?,
            textures,
            elements: elements.collect::<Result<_, _>>()?,
        })
    }
}

pub(crate) fn side_named(name: &str) -> Option<Face> {
    let name = if name == "bottom" { "down" } else { name };
    let index = SIDES
        .iter()
        .position(|side| side.eq_ignore_ascii_case(name));
    index.map(|index| Face::ALL[index])
}

/// Editors leave a texture that was never chosen empty.
fn binding(name: &str, value: &Value) -> Result<Option<Binding>, Problem> {
    let text = value.get("sprite").unwrap_or(value).as_str();
    let text = text.ok_or_else(|| json::wrong(name, "a picture's name or a #reference"))?;
    Ok(match text.strip_prefix('#') {
        Some(other) => Some(Binding::Reference(other.into())),
        None if text.is_empty() => None,
        None => Some(Binding::Picture {
            id: Id::parse(text)?,
            is_translucent: value["force_translucent"] == true,
        }),
    })
}

fn element(object: &Object) -> Result<Element, Problem> {
    let corner = |key| json::numbers(object, key)?.ok_or_else(|| json::wrong(key, "given"));
    let mut faces = Vec::new();
    if let Some(all) = json::object(object, "faces")? {
        for name in all.keys() {
            let side = side_named(name).ok_or_else(|| json::wrong(name, "the name of a side"))?;
            faces.extend(
                json::object(all, name)?
                    .map(|it| face(side, it))
                    .transpose()?,
            );
        }
    }
    faces.sort_by_key(|face| face.side);
    Ok(Element {
        from: corner("from")?,
        to: corner("to")?,
        rotation: json::object(object, "rotation")?
            .map(rotation)
            .transpose()?,
        is_shaded: json::flag(object, "shade")?.unwrap_or(true),
        light: (json::number(object, "light_emission")?.unwrap_or(0.0) as u8).min(15),
        faces,
    })
}

fn rotation(object: &Object) -> Result<Rotation, Problem> {
    const AXES: [&str; 3] = ["x", "y", "z"];
    let named = json::optional(object, "axis", "x, y or z", |value| {
        let name = value.as_str()?;
        AXES.into_iter()
            .find(|axis| axis.eq_ignore_ascii_case(name))
    })?;
    let mut degrees = [0.0; 3];
    for (angle, axis) in degrees.iter_mut().zip(AXES) {
        let key = if named == Some(axis) { "angle" } else { axis };
        *angle = json::number(object, key)?.unwrap_or(0.0);
    }
    Ok(Rotation {
        origin: json::numbers(object, "origin")?.unwrap_or([8.0; 3]),
        degrees,
        rescales: json::flag(object, "rescale")?.unwrap_or(false),
    })
}

fn face(side: Face, object: &Object) -> Result<ElementFace, Problem> {
    let texture = json::text(object, "texture")?.unwrap_or_default();
    let tint = json::number(object, "tintindex")?.filter(|&index| index >= 0.0);
    Ok(ElementFace {
        side,
        texture: texture.trim_start_matches('#').into(),
        uv: json::numbers(object, "uv")?,
        quarters: json::quarters(object, "rotation")?,
        culling_side: json::text(object, "cullface")?.and_then(side_named),
        tint: tint.map(|index| index as u32),
    })
}
