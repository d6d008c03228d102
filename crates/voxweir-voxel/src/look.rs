//! The bytes that hold a block's shape and what it does to light. Saves keep them, so their form is fixed.

use hashbrown::HashMap;

use crate::{Block, Face, Opacity, Presence, Shape, ShapeBox, ShapeBuilder, ShapeFace};

const UNITS_A_BLOCK: f32 = 4096.0;
const FACE_BYTES: usize = 44;
const COLLIDER_BYTES: usize = 13;

/// Added to the first byte if the name of a held fluid follows the light.
const HOLDS_FLUID: u8 = 128;

const CUBE: u8 = 0;
const SMALL_MODEL: u8 = 16;
const BULKY_MODEL: u8 = 17;

impl Block {
    /// A cube with no more than a name, a colour and an opacity.
    pub fn plain(name: &str, [r, g, b, alpha]: [u8; 4], opacity: Opacity) -> Self {
        match opacity {
            Opacity::Invisible => Self::invisible(name),
            Opacity::Translucent => Self::translucent(name, [r, g, b, alpha]),
            Opacity::Opaque => Self::opaque(name, [r, g, b]),
        }
    }

    /// All that it has beyond a [plain](Self::plain) block, for a save or a network. A [`LookDecoder`] reads it.
    pub fn look_bytes(&self) -> Vec<u8> {
        encode(self)
    }
}

/// No bytes for a plain block.
fn encode(block: &Block) -> Vec<u8> {
    if *block == Block::plain(block.name(), block.colour(), block.opacity()) {
        return Vec::new();
    }
    let [r, g, b] = block.emission();
    let holes = u8::from(block.is_cut_out()) + u8::from(block.has_inner_faces());
    let (mut bytes, shape) = (vec![holes, r, g, b, block.light_opacity()], block.shape());
    if let Some(fluid) = block.held_fluid() {
        bytes[0] += HOLDS_FLUID;
        bytes.extend((fluid.len() as u32).to_le_bytes());
        bytes.extend(fluid.as_bytes());
    }
    if let Some(height) = shape.fluid_height().or(shape.is_cube().then_some(CUBE)) {
        bytes.push(height);
        return bytes;
    }
    bytes.push(if shape.is_cube_from_afar() {
        BULKY_MODEL
    } else {
        SMALL_MODEL
    });
    bytes.extend((shape.faces().len() as u16).to_le_bytes());
    let length = |blocks: &f32| ((blocks * UNITS_A_BLOCK) as i16).to_le_bytes();
    for face in shape.faces() {
        bytes.extend(face.corners().as_flattened().iter().flat_map(length));
        bytes.extend(face.uvs().as_flattened().iter().flat_map(length));
        let culling_side = face.culling_side().map_or(0, |side| 1 + side.index() as u8);
        let presence = presence_code(face.presence());
        bytes.extend([face.slot(), culling_side, presence, face.is_shaded().into()]);
    }
    for collider in shape.colliders() {
        bytes.extend(
            [collider.min(), collider.max()]
                .as_flattened()
                .iter()
                .flat_map(length),
        );
        bytes.push(presence_code(collider.presence()));
    }
    bytes
}

fn presence_code(presence: Presence) -> u8 {
    match presence {
        Presence::Always => 0,
        Presence::Joined(side) => 1 + side.index() as u8,
        Presence::Unjoined(side) => 7 + side.index() as u8,
    }
}

/// Reads [`Block::look_bytes`], and gives blocks with equal shapes one copy between them.
#[derive(Debug, Default)]
pub struct LookDecoder {
    shapes: HashMap<Box<[u8]>, Shape>,
}

impl LookDecoder {
    /// Completes a [plain](Block::plain) block. The bytes may be anything: it gives `None` unless they are exactly the result's.
    pub fn decode(&mut self, mut block: Block, bytes: &[u8]) -> Option<Block> {
        let Some((&[first, r, g, b, light_opacity], mut shape)) = bytes.split_first_chunk() else {
            return bytes.is_empty().then_some(block);
        };
        if r.max(g).max(b).max(light_opacity) > 15 {
            return None;
        }
        let holes = first % HOLDS_FLUID;
        if holes > 0 && block.opacity() == Opacity::Opaque {
            let [r, g, b, _] = block.colour();
            block = Block::cut_out(block.name(), [r, g, b]);
        }
        if holes == 1 {
            block = block.without_inner_faces();
        }
        if first >= HOLDS_FLUID {
            let length = u32::from_le_bytes(*shape.split_off(..4)?.first_chunk()?);
            block = block.holding(str::from_utf8(shape.split_off(..length as usize)?).ok()?);
        }
        if !self.shapes.contains_key(shape) {
            self.shapes.insert(shape.into(), decode_shape(shape)?);
        }
        let block = (block.with_shape(self.shapes[shape].clone()))
            .with_emission([r, g, b])
            .with_light_opacity(light_opacity);
        (encode(&block) == bytes).then_some(block)
    }
}

fn decode_shape(bytes: &[u8]) -> Option<Shape> {
    let (kind, count, parts) = match *bytes {
        [CUBE] => return Some(Shape::cube()),
        [height @ 1..=15] => return Some(Shape::fluid(height)),
        [kind, low, high, ref parts @ ..] => (kind, u16::from_le_bytes([low, high]), parts),
        _ => return None,
    };
    let (faces, colliders) = parts.split_at_checked(usize::from(count) * FACE_BYTES)?;
    let mut shape = ShapeBuilder::new().cube_from_afar(kind == BULKY_MODEL);
    for face in faces.as_chunks::<FACE_BYTES>().0 {
        let [.., slot, culling_side, presence, is_shaded] = *face;
        let face = ShapeFace::new(points(face))
            .with_uvs(points(&face[24..]))
            .with_slot(slot)
            .with_culling_side(side(culling_side, 1))
            .with_presence(presence_of(presence))
            .with_shading(is_shaded != 0);
        shape = shape.face(face);
    }
    for collider in colliders.as_chunks::<COLLIDER_BYTES>().0 {
        let ([min, max], [.., presence]) = (points(collider), *collider);
        shape = shape.collider(ShapeBox::new(min, max).with_presence(presence_of(presence)));
    }
    shape.build().ok()
}

fn points<const AXES: usize, const COUNT: usize>(bytes: &[u8]) -> [[f32; AXES]; COUNT] {
    let length =
        |index: usize| f32::from(i16::from_le_bytes(bytes.as_chunks().0[index])) / UNITS_A_BLOCK;
    std::array::from_fn(|point| std::array::from_fn(|axis| length(point * AXES + axis)))
}

/// The side for a code, where the six sides have those from `first` on.
fn side(code: u8, first: u8) -> Option<Face> {
    Face::ALL
        .get(usize::from(code.checked_sub(first)?))
        .copied()
}

fn presence_of(code: u8) -> Presence {
    let joined = side(code, 1).map(Presence::Joined);
    joined
        .or(side(code, 7).map(Presence::Unjoined))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A checksum stops damage, so these are bytes that someone else's program wrote.
    #[test]
    fn any_other_bytes_are_refused_or_are_another_block() {
        let pane = Block::cut_out("a", [9; 3])
            .with_shape(Shape::pane())
            .holding("b");
        let bytes = encode(&pane);
        let decode =
            |bytes: &[u8]| LookDecoder::default().decode(Block::opaque("a", [9; 3]), bytes);
        assert_eq!(decode(&bytes).as_ref(), Some(&pane));
        let mut refused = 0;
        for place in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[place] ^= 0x90;
            for other in [decode(&bytes[..place]), decode(&changed)] {
                assert_ne!(other.as_ref(), Some(&pane));
                refused += usize::from(other.is_none());
            }
        }
        assert!(refused > bytes.len());
    }
}
