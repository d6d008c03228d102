//! From a pixel's red, green and blue to its value.

use super::{HeightEncoding, HeightmapError};

/// How many 8-bit levels a grey pixel's channels may be from their median.
const GREY_TOLERANCE: u16 = 2;

/// Reads pixels of three channels, each of 8 or 16 bits.
#[derive(Clone, Copy)]
pub(super) struct Channels {
    pub(super) encoding: HeightEncoding,
    pub(super) is_16_bit: bool,
}

impl Channels {
    /// The value, which is under 2^24.
    #[inline]
    pub(super) fn value(self, colour: [u16; 3]) -> Result<u32, HeightmapError> {
        match self.encoding {
            HeightEncoding::Grey => {
                let [r, g, b] = colour;
                let median = r.min(g).max(r.max(g).min(b));
                let tolerance = GREY_TOLERANCE * if self.is_16_bit { 257 } else { 1 };
                let is_grey = colour.iter().all(|c| c.abs_diff(median) <= tolerance);
                is_grey
                    .then_some(median.into())
                    .ok_or(HeightmapError::Colour)
            }
            HeightEncoding::TerrainRgb => {
                let [r, g, b] = colour.map(|c| (if self.is_16_bit { c >> 8 } else { c }) as u8);
                Ok(u32::from_be_bytes([0, r, g, b]))
            }
        }
    }
}
