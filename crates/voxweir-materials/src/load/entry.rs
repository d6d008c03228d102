//! One block of a description.

use toml::Spanned;
use toml::de::DeString;
use voxweir_voxel::{Block, Opacity, Shape, ShapeBox, ShapeBuilder};

use super::error::Fault;
use super::paints::{FACE_KEYS, PAINT_KEYS, read_material};
use super::pictures::Pictures;
use super::values::{Field, Fields, Value};
use crate::family::{Family, members};
use crate::{Material, MaterialSet};

/// With none of these, a block that the set has already only gets new textures.
const BLOCK_KEYS: [&str; 5] = ["shape", "kind", "colour", "light", "light_opacity"];

const FAMILIES: [(&str, Family); 9] = [
    ("cube", Family::Cube),
    ("log", Family::Log),
    ("slab", Family::Slab),
    ("stairs", Family::Stairs),
    ("fence", Family::Fence),
    ("pane", Family::Pane),
    ("plant", Family::Plant),
    ("torch", Family::Torch),
    ("liquid", Family::Liquid),
];

#[derive(Clone, Copy)]
enum Kind {
    Opaque,
    CutOut,
    Translucent,
}

const KINDS: [(&str, Kind); 4] = [
    ("opaque", Kind::Opaque),
    ("cut_out", Kind::CutOut),
    ("cutout", Kind::CutOut),
    ("translucent", Kind::Translucent),
];

impl Kind {
    fn of(block: &Block) -> Self {
        match block.opacity() {
            Opacity::Translucent => Self::Translucent,
            _ if block.is_cut_out() => Self::CutOut,
            _ => Self::Opaque,
        }
    }

    /// A soft brush leaves a few faint pixels round a cut-out, and they do not make it translucent.
    fn suiting(material: &Material) -> Self {
        let pixels = material.paints().iter().flat_map(|it| it.texture.pixels());
        let count = |alphas: std::ops::RangeInclusive<u8>| {
            pixels.clone().filter(|it| alphas.contains(&it[3])).count()
        };
        let soft = count(6..=249);
        match (soft > count(250..=255), soft + count(0..=5)) {
            (true, _) => Self::Translucent,
            (false, 0) => Self::Opaque,
            (false, _) => Self::CutOut,
        }
    }

    /// Mipmaps and means must not count transparency that the block will not show.
    fn fit(self, material: &Material) -> Material {
        (0..)
            .zip(material.paints())
            .fold(material.clone(), |fitted, (slot, paint)| {
                let mut paint = paint.clone();
                paint.texture = match self {
                    Self::Opaque => paint.texture.to_opaque(),
                    Self::CutOut => paint.texture.to_cut_out(),
                    Self::Translucent => paint.texture,
                };
                fitted.with_slot(slot, paint)
            })
    }
}

pub(super) fn add_entry(
    set: &mut MaterialSet,
    (key, value): (&Spanned<DeString<'_>>, &Value<'_>),
    pictures: &mut Pictures,
) -> Result<(), Fault> {
    let name = checked_name(key)?;
    let Some(table) = value.get_ref().as_table() else {
        let message = format!(
            "`{name}` belongs to no block; put the block's name above it, as in [ruby_ore]"
        );
        return Err(Fault::new(key, message));
    };
    let fields = Fields::new(table, &[&FACE_KEYS[..], &PAINT_KEYS, &BLOCK_KEYS].concat())?;
    let material = read_material(&fields, pictures)?;
    let is_defined_anew = BLOCK_KEYS.iter().any(|key| fields.get(key).is_some());
    if let (Some(known), Some(material), false) = (set.block(&name), &material, is_defined_anew) {
        set.insert_along_axes(&name, Kind::of(known).fit(material));
        return Ok(());
    }

    let kind = match fields.get("kind") {
        Some(kind) => kind.one_of(&KINDS)?,
        None => material.as_ref().map_or(Kind::Opaque, Kind::suiting),
    };
    let material = material.map(|material| kind.fit(&material));
    let mean = material.as_ref().map(Material::mean);
    let colour = fields.get("colour").map(Field::colour).transpose()?;
    let Some([r, g, b]) = colour.or(mean.map(|[r, g, b, _]| [r, g, b])) else {
        return Err(Fault::new(
            key,
            format!("`{name}` needs a `texture` or a `colour`"),
        ));
    };
    let model = match kind {
        Kind::Opaque => Block::opaque(&name, [r, g, b]),
        Kind::CutOut => Block::cut_out(&name, [r, g, b]),
        Kind::Translucent => Block::translucent(&name, [r, g, b, mean.map_or(128, |it| it[3])]),
    };
    let model = model.with_emission(fields.get("light").map_or(Ok([0; 3]), read_light)?);
    let states = fields
        .get("shape")
        .map_or(Ok(Family::Cube.states()), read_shape)?;
    let light_opacity = fields.get("light_opacity").map(Field::level).transpose()?;

    if model.states().next().is_none() {
        set.remove(&name);
    }
    for block in members(&model, &states) {
        if block.base_name() != model.base_name() {
            return Err(Fault::new(
                key,
                format!("`{name}` names a state that its shape has already"),
            ));
        }
        set.define(match light_opacity {
            Some(levels) => block.with_light_opacity(levels),
            None => block,
        });
    }
    if let Some(material) = material {
        set.insert_along_axes(&name, material);
    }
    Ok(())
}

/// The name as a block keeps it.
pub(super) fn checked_name(key: &Spanned<DeString<'_>>) -> Result<String, Fault> {
    let block = Block::invisible(key.get_ref().trim());
    let (name, base) = (block.name(), block.base_name());
    let problem = if base.is_empty() || name.len() > 255 {
        "a name has from 1 to 255 bytes"
    } else if base.contains(['[', ']']) {
        "states are written as in \"log[axis=x]\", with each key once"
    } else if base == "air" {
        "air is never drawn"
    } else {
        return Ok(name.into());
    };
    Err(Fault::new(
        key,
        format!("`{name:.40}` cannot name a block: {problem}"),
    ))
}

fn read_light(light: Field<'_, '_>) -> Result<[u8; 3], Fault> {
    match light.items().as_deref() {
        None => Ok([light.level()?; 3]),
        Some([red, green, blue]) => Ok([red.level()?, green.level()?, blue.level()?]),
        Some(_) => Err(light.must_be("one level, or three for red, green and blue")),
    }
}

fn read_shape(shape: Field<'_, '_>) -> Result<Vec<(String, Shape)>, Fault> {
    let Some(boxes) = shape.items() else {
        return Ok(shape.one_of(&FAMILIES)?.states());
    };
    let mut builder = ShapeBuilder::new();
    for cuboid in boxes {
        let numbers = (cuboid.items().filter(|numbers| numbers.len() == 6)).ok_or_else(|| {
            cuboid.must_be("a list of boxes, each [x0, y0, z0, x1, y1, z1] in sixteenths")
        })?;
        let mut corners = [[0.0; 3]; 2];
        for (coordinate, number) in corners.as_flattened_mut().iter_mut().zip(numbers) {
            *coordinate = number.number(0.0..=16.0)? as f32 / 16.0;
        }
        builder = builder.solid(ShapeBox::new(corners[0], corners[1]));
    }
    let built = builder.build();
    let built = built.map_err(|error| Fault::new(shape.value, error.to_string()))?;
    Ok(vec![(String::new(), built)])
}
