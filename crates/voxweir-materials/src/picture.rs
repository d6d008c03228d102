//! PNG files of any size and colour type, as RGBA.

use std::fmt;
use std::io::{BufRead, ErrorKind, Seek};

use png::{Decoder, DecodingError, Transformations};

/// Why a PNG file was not decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PictureError {
    /// It does not start as a PNG file does.
    #[error("it is not a PNG file; convert it to one")]
    NotPng,
    /// It ends before its last pixel.
    #[error("the file is cut short")]
    CutShort,
    /// It breaks the format.
    #[error("the file is damaged ({0})")]
    Damaged(String),
    /// Reading it failed.
    #[error("{0}")]
    Unreadable(String),
    /// It has more pixels than the caller allows.
    #[error("it is {width} by {height}, and a picture may have at most {limit} pixels")]
    TooLarge {
        /// The width that its header gives.
        width: usize,
        /// The height that its header gives.
        height: usize,
        /// The most pixels.
        limit: usize,
    },
}

impl From<DecodingError> for PictureError {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
                Self::CutShort
            }
            DecodingError::IoError(error) => Self::Unreadable(error.to_string()),
            _ => Self::Damaged(error.to_string()),
        }
    }
}

/// A decoded picture of any shape, in sRGB with straight alpha, to make [textures](crate::Texture) from.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: usize,
    pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Decodes a PNG file of any colour type and depth. Its size is checked before any pixel is decompressed.
    ///
    /// # Errors
    /// If it is not a sound PNG file, or has more than `max_pixels`.
    pub fn from_png(file: impl BufRead + Seek, max_pixels: usize) -> Result<Self, PictureError> {
        Self::decode(file, |width, height| {
            match width.saturating_mul(height) <= max_pixels {
                true => Ok(()),
                false => Err(PictureError::TooLarge {
                    width,
                    height,
                    limit: max_pixels,
                }),
            }
        })
    }

    pub(crate) fn decode<E: From<PictureError>>(
        mut file: impl BufRead + Seek,
        check_size: impl FnOnce(usize, usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        let explain = PictureError::from;
        let start = file.fill_buf().map_err(|error| explain(error.into()))?;
        if !start.starts_with(b"\x89PNG") {
            return Err(PictureError::NotPng.into());
        }
        let mut decoder = Decoder::new(file);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
        let (width, height) = decoder.read_header_info().map_err(explain)?.size();
        let (width, height) = (width as usize, height as usize);
        check_size(width, height)?;

        let mut reader = decoder.read_info().map_err(explain)?;
        let mut pixels = vec![[0; 4]; width * height];
        (reader.next_frame(pixels.as_flattened_mut())).map_err(explain)?;
        if reader.output_color_type().0.samples() == 2 {
            // From the end, so that no pair is overwritten before it is read.
            for index in (0..pixels.len()).rev() {
                let [grey, alpha] = pixels.as_flattened().as_chunks().0[index];
                pixels[index] = [grey, grey, grey, alpha];
            }
        }
        Ok(Self { width, pixels })
    }

    /// How many pixels a row has: at least one.
    pub fn width(&self) -> usize {
        self.width
    }

    /// How many rows it has: at least one.
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// The rows, from the top down.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Picture")
            .field("width", &self.width)
            .field("height", &self.height())
            .finish_non_exhaustive()
    }
}
