//! Plain boxes, for things that move among the blocks.

use bytemuck::{Pod, Zeroable};

use crate::Camera;

/// An opaque, axis-aligned box of one colour.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlainBox {
    /// The lowest corner, in blocks.
    pub min: [f64; 3],
    /// The length along each axis, in blocks.
    pub size: [f32; 3],
    /// In sRGB.
    pub colour: [u8; 3],
}

impl PlainBox {
    /// A box with its lowest corner at `min`.
    pub const fn new(min: [f64; 3], size: [f32; 3], colour: [u8; 3]) -> Self {
        Self { min, size, colour }
    }
}

/// What the vertex shader knows of a box.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BoxInstance {
    /// The whole part of the lowest corner, counted from the eye's block.
    pub(crate) block: [i32; 3],
    pub(crate) colour: [u8; 4],
    /// The rest of that corner.
    pub(crate) offset: [f32; 3],
    pub(crate) size: [f32; 3],
}

#[derive(Default)]
pub(crate) struct Boxes {
    /// The eye's block, when the instances were last made.
    eye: Option<[i64; 3]>,
    boxes: Vec<PlainBox>,
    instances: Vec<BoxInstance>,
}

impl Boxes {
    pub(crate) fn replace(&mut self, boxes: impl IntoIterator<Item = PlainBox>) {
        self.boxes.clear();
        self.boxes.extend(boxes);
        self.eye = None;
    }

    /// The instances for a camera. They last until the boxes change or the eye leaves its block.
    pub(crate) fn instances(&mut self, camera: &Camera) -> &[BoxInstance] {
        let eye = camera.block();
        if self.eye.replace(eye) != Some(eye) {
            self.instances.clear();
            self.instances
                .extend(self.boxes.iter().filter_map(|it| instance(it, eye)));
        }
        &self.instances
    }
}

fn instance(plain: &PlainBox, eye: [i64; 3]) -> Option<BoxInstance> {
    let [red, green, blue] = plain.colour;
    let mut instance = BoxInstance {
        block: [0; 3],
        colour: [red, green, blue, u8::MAX],
        offset: [0.0; 3],
        size: plain.size,
    };
    for (axis, (min, size)) in plain.min.into_iter().zip(plain.size).enumerate() {
        if !(min.is_finite() && size.is_finite() && size > 0.0) {
            return None;
        }
        let block = min as i64;
        instance.block[axis] = block.checked_sub(eye[axis])?.try_into().ok()?;
        instance.offset[axis] = (min - block as f64) as f32;
    }
    Some(instance)
}
