//! Square pictures, and columns of them.

use std::fmt;
use std::sync::Arc;

use crate::MaterialError;
use crate::mipmaps::{CUT_OFF, LinearLight};

/// A square picture in sRGB with straight alpha, or the frames of an animation. Clones share the pixels.
///
/// A texture whose every alpha is 0 or 255 keeps its share of holes in each mipmap.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Texture {
    side: usize,
    pixels: Arc<[[u8; 4]]>,
}

impl Texture {
    /// The widest that a texture may be.
    pub const MAX_SIDE: usize = 512;
    /// The most frames in an animation.
    pub const MAX_FRAMES: usize = 256;

    /// Takes rows of `side` pixels from the top down. Each further square of them is another frame.
    ///
    /// # Errors
    /// If the pixels are not a whole number of squares, or pass a limit.
    pub fn new(side: usize, pixels: impl Into<Arc<[[u8; 4]]>>) -> Result<Self, MaterialError> {
        let pixels = pixels.into();
        Self::check(side, pixels.len())?;
        Ok(Self { side, pixels })
    }

    /// One frame, from the colour at each x and y. They count from the top left.
    ///
    /// ```
    /// # use voxweir_materials::Texture;
    /// let texture = Texture::from_fn(2, |x, y| [x as u8, y as u8, 0, 255]);
    /// assert_eq!(texture.pixels()[1], [1, 0, 0, 255]);
    /// ```
    ///
    /// # Panics
    /// If the side is zero, or more than [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn from_fn(side: usize, mut pixel: impl FnMut(usize, usize) -> [u8; 4]) -> Self {
        if let Err(error) = Self::check(side, side.saturating_mul(side)) {
            panic!("{error}");
        }
        let pixels = (0..side * side).map(|index| pixel(index % side, index / side));
        Self {
            side,
            pixels: pixels.collect(),
        }
    }

    /// One frame of `side` pixels, from a square of any size. Each pixel is the mean, in linear light,
    /// of the area that it covers.
    ///
    /// # Errors
    /// If the pixels are not one square, or the side passes its limit.
    pub fn resampled(square: &[[u8; 4]], side: usize) -> Result<Self, MaterialError> {
        Self::check(side, side.saturating_mul(side))?;
        let (old_side, pixels) = (square.len().isqrt(), square.len());
        if pixels == 0 || old_side * old_side != pixels {
            let side = old_side;
            return Err(MaterialError::NotSquare { side, pixels });
        }
        Self::new(side, LinearLight::new().resample(square, side))
    }

    pub(crate) fn check(side: usize, pixels: usize) -> Result<(), MaterialError> {
        if !(1..=Self::MAX_SIDE).contains(&side) {
            return Err(MaterialError::Side(side));
        }
        if pixels == 0 || !pixels.is_multiple_of(side * side) {
            return Err(MaterialError::NotSquare { side, pixels });
        }
        match pixels / (side * side) {
            frames if frames > Self::MAX_FRAMES => Err(MaterialError::Frames(frames)),
            _ => Ok(()),
        }
    }

    /// The same picture, with each alpha rounded to 0 or 255, as a cut-out block shows it.
    #[must_use]
    pub fn to_cut_out(&self) -> Self {
        self.with_alpha(|alpha| if alpha < CUT_OFF { 0 } else { u8::MAX })
    }

    /// The same picture with no transparency, as an opaque block shows it.
    #[must_use]
    pub fn to_opaque(&self) -> Self {
        self.with_alpha(|_| u8::MAX)
    }

    fn with_alpha(&self, change: impl Fn(u8) -> u8) -> Self {
        if self.pixels.iter().all(|pixel| change(pixel[3]) == pixel[3]) {
            return self.clone();
        }
        let pixels = self.pixels.iter().map(|&[r, g, b, a]| [r, g, b, change(a)]);
        Self {
            side: self.side,
            pixels: pixels.collect(),
        }
    }

    /// The width and height of a frame.
    pub fn side(&self) -> usize {
        self.side
    }

    /// How many frames it has.
    pub fn frames(&self) -> usize {
        self.pixels.len() / (self.side * self.side)
    }

    /// Every frame's pixels, as they were given.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The mean of all frames, as it looks from afar: taken in linear light, and weighted by alpha.
    pub fn mean(&self) -> [u8; 4] {
        LinearLight::new().mean(&self.pixels)
    }

    /// Tells clones from other textures without reading the pixels.
    pub(crate) fn identity(&self) -> (usize, usize) {
        (self.pixels.as_ptr().addr(), self.side)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Texture")
            .field("side", &self.side)
            .field("frames", &self.frames())
            .finish_non_exhaustive()
    }
}
