//! From a look and a fallback to a block.

use voxweir_voxel::{Block, Opacity, Shape, ShapeBox, ShapeBuilder, ShapeFace};

use crate::coat::{Coat, Window};
use crate::conventions;
use crate::files::Files;
use crate::id::Id;
use crate::look::{Geometry, Look, id_of};
use crate::quad::area;

/// A cube that should be opaque stays so with this share of stray pixels, or the ground could not hide anything.
const STRAY_SHARE: f32 = 0.02;
/// A block that should be translucent stays so with this share of soft pixels.
const SOFT_SHARE: f32 = 0.05;
/// The flat colour's alpha, for a block that only its pictures make translucent.
const ALPHA: u8 = 160;

pub(crate) fn dress(files: &mut Files<'_>, fallback: &Block) -> Block {
    let dressed = Look::of(files, fallback).and_then(|look| dressed(files, fallback, &look));
    dressed.unwrap_or_else(|| fallback.clone())
}

fn dressed(files: &mut Files<'_>, fallback: &Block, look: &Look) -> Option<Block> {
    if fallback.shape().fluid_height().is_some() {
        return None;
    }
    let id = id_of(fallback)?;
    let is_guess = !id.is_the_game_s();
    let shape = shape(fallback, &id, &look.geometry)?;
    let [r, g, b, alpha] = fallback.colour();
    let was_translucent = fallback.opacity() == Opacity::Translucent;
    let was_solid = !was_translucent && !fallback.is_cut_out();

    let Coverage { clear, soft, solid } = Coverage::of(files, &shape, &look.coats);
    let whole = clear + soft + solid;
    let stray = if fallback.is_opaque_cube() {
        STRAY_SHARE * whole
    } else {
        0.0
    };
    let plain = if whole == 0.0 {
        fallback.clone()
    } else if look.is_translucent || soft > solid || was_translucent && soft > SOFT_SHARE * whole {
        Block::translucent("", [r, g, b, if was_translucent { alpha } else { ALPHA }])
    } else if clear + soft <= stray && (was_solid || is_guess) {
        // Leaves with no holes do not come here, since opaque sides would stop their light.
        Block::opaque("", [r, g, b])
    } else if fallback.has_inner_faces() {
        Block::cut_out("", [r, g, b])
    } else {
        Block::cut_out("", [r, g, b]).without_inner_faces()
    };
    let plain = plain.with_shape(shape);
    let has_other_bulk = plain.shape().is_cube() != fallback.shape().is_cube()
        || plain.is_opaque_cube() != fallback.is_opaque_cube();
    let light = if is_guess && has_other_bulk {
        &plain
    } else {
        fallback
    }
    .light_opacity();
    Some(
        fallback
            .clone()
            .looking_like(plain)
            .with_light_opacity(light),
    )
}

fn shape(block: &Block, id: &Id, geometry: &Geometry) -> Option<Shape> {
    let (fallback, is_guess) = (block.shape(), !id.is_the_game_s());
    // A shape that has been turned has taken its slots along.
    let by_side = |faces: &[ShapeFace]| {
        Vec::from_iter(
            faces
                .iter()
                .map(|it| it.with_slot(it.facing().index() as u8)),
        )
    };
    let builder = |faces: &[ShapeFace], colliders: &[ShapeBox]| {
        let builder = ShapeBuilder::new().faces(faces.iter().copied());
        colliders
            .iter()
            .copied()
            .fold(builder, ShapeBuilder::collider)
    };
    let faces = match geometry {
        Geometry::Cube if is_guess => return Some(Shape::cube()),
        Geometry::Model(faces, boxes) if is_guess && fallback.is_cube() => {
            return builder(faces, boxes).build().ok();
        }
        Geometry::Borrowed | Geometry::Usual if fallback.is_cube() => return Some(Shape::cube()),
        Geometry::Cube => ShapeBox::WHOLE.faces().into(),
        Geometry::Model(faces, _) => faces.clone(),
        Geometry::Borrowed => by_side(fallback.faces()),
        Geometry::Usual => by_side(&conventions::faces(id.path(), block)),
    };
    let builder = builder(&faces, fallback.colliders());
    builder
        .cube_from_afar(fallback.is_cube_from_afar())
        .build()
        .ok()
}

/// How much of an area shows texels that are holes, that are blended, and that are neither.
#[derive(Clone, Copy, Default)]
struct Coverage {
    clear: f32,
    soft: f32,
    solid: f32,
}

impl Coverage {
    /// Only the parts of the pictures that the faces show count.
    fn of(files: &mut Files<'_>, shape: &Shape, coats: &[Coat]) -> Self {
        let mut sum = Self::default();
        for face in shape.faces() {
            let layers = coats
                .get(usize::from(face.slot()))
                .into_iter()
                .flat_map(|it| &it.layers);
            let shares = layers.filter_map(|layer| {
                let sprite = files.sprite(layer.picture.as_ref()?)?;
                let uvs = if layer.window == Window::WHOLE {
                    face.uvs()
                } else {
                    layer.window.uvs()
                };
                Some(match sprite.is_solid {
                    true => Self::shares([[u8::MAX; 4]].into_iter()),
                    false => Self::shares(sprite.samples(uvs)),
                })
            });
            let most = shares
                .max_by(|a, b| a.solid.total_cmp(&b.solid))
                .unwrap_or_default();
            sum.clear += most.clear * area(face);
            sum.soft += most.soft * area(face);
            sum.solid += most.solid * area(face);
        }
        sum
    }

    fn shares(texels: impl Iterator<Item = [u8; 4]>) -> Self {
        let mut counts = [0.0_f32; 3];
        for [.., alpha] in texels {
            counts[usize::from(alpha > 5) + usize::from(alpha >= 250)] += 1.0;
        }
        let [clear, soft, solid] = counts.map(|count| count / counts.iter().sum::<f32>());
        Self { clear, soft, solid }
    }
}
