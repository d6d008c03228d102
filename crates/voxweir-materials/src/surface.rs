//! One face's look, as plain data.

use bytemuck::{Pod, Zeroable};

use crate::Paint;

const SHUFFLED: u8 = 1;
const WAVES: u8 = 2;

/// How one slot of a material looks, as four little-endian words for a shader.
///
/// | Word | Bytes, from the lowest |
/// |---|---|
/// | 0 | the [mean](Self::mean)'s red, green, blue and alpha |
/// | 1 | the [tint](Self::tint)'s red, green and blue, then the [glow](Self::glow) |
/// | 2 | the first layer in two bytes, and the number of frames in two |
/// | 3 | a frame's milliseconds in two bytes, the [quarter turns](Self::turned), and flags: 1 for [shuffled](Self::is_shuffled) and 2 for [waves](Self::has_waves) |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct Surface {
    mean: [u8; 4],
    tint: [u8; 3],
    glow: u8,
    layer: u16,
    frames: u16,
    frame_millis: u16,
    turns: u8,
    flags: u8,
}

impl Surface {
    pub(crate) fn new(paint: &Paint, layer: u16, mean: [u8; 4]) -> Self {
        Self {
            mean,
            tint: paint.tint,
            glow: paint.glow,
            layer,
            frames: paint.texture.frames() as u16,
            frame_millis: paint.frame_millis,
            turns: paint.turns,
            flags: (u8::from(paint.is_shuffled) * SHUFFLED) | (u8::from(paint.has_waves) * WAVES),
        }
    }

    /// The tinted texture's mean colour in sRGB, and its mean alpha. Coarse levels of detail show this.
    pub fn mean(&self) -> [u8; 4] {
        self.mean
    }

    /// What the texture's sRGB values are multiplied by, where 255 is one.
    pub fn tint(&self) -> [u8; 3] {
        self.tint
    }

    /// How far it ignores light and shade, from 0 to 255.
    pub fn glow(&self) -> u8 {
        self.glow
    }

    /// The layer of the array to sample at a time in milliseconds.
    pub fn layer_at(&self, millis: u32) -> u32 {
        let frame = millis / u32::from(self.frame_millis.max(1)) % u32::from(self.frames.max(1));
        u32::from(self.layer) + frame
    }

    /// Where to sample for a point of a face, once the picture has been turned. In both, u runs to
    /// the right and v down, from 0 to 1.
    pub fn turned(&self, uv: [f32; 2]) -> [f32; 2] {
        (0..self.turns).fold(uv, |[u, v], _| [v, 1.0 - u])
    }

    /// Whether each cube may mirror the picture by chance.
    pub fn is_shuffled(&self) -> bool {
        self.flags & SHUFFLED != 0
    }

    /// Whether it is a liquid's, whose reflections move with waves.
    pub fn has_waves(&self) -> bool {
        self.flags & WAVES != 0
    }
}
