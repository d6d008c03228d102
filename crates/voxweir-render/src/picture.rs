//! A picture that was read back from the device.

use std::fmt;

/// Opaque sRGB pixels as red, green, blue and alpha, in rows from the top left.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub(crate) size: [u32; 2],
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The pixels.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The pixels, as an encoder takes them.
    pub fn as_bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Picture")
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
