//! From a PNG file to a height field, a row at a time.

use std::io::{Cursor, ErrorKind};

use png::{ColorType, Decoder, DecodingError, Info};

use super::field::{pixel_count, widen};
use super::{HeightField, HeightmapError};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// How an image's pixels give heights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeightEncoding {
    /// Lighter is higher, and every pixel is grey.
    #[default]
    Grey,
    /// The height is R × 65,536 + G × 256 + B. Of a 16-bit channel, the high byte counts.
    TerrainRgb,
}

impl HeightField {
    /// Decodes a PNG of any colour type and bit depth, interlaced or not. Alpha, gamma and colour
    /// profiles are ignored, and so are an animation's later frames.
    ///
    /// The size is checked before any pixel is decompressed, and nothing but the pixels ever is, so
    /// the time and memory that a file can take are bounded by [`MAX_PIXELS`](Self::MAX_PIXELS).
    ///
    /// # Errors
    /// If the file is not a whole and sound PNG, is past the limits, or has colour though
    /// `encoding` is grey.
    pub fn from_png(file: &[u8], encoding: HeightEncoding) -> Result<Self, HeightmapError> {
        if !SIGNATURE.starts_with(&file[..file.len().min(SIGNATURE.len())]) {
            return Err(HeightmapError::NotPng);
        }
        let mut decoder = Decoder::new(Cursor::new(file));
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let size: [u32; 2] = decoder.read_header_info().map_err(explain)?.size().into();
        let (count, width) = (pixel_count(size)?, size[0] as usize);
        let mut reader = decoder.read_info().map_err(explain)?;
        let layout = Layout::new(reader.info(), encoding);

        // Zeroed memory is not touched until a row is written, so a false header costs nothing.
        let mut values = vec![[0; 3]; count];
        let passes = if reader.info().interlaced {
            &ADAM7[..]
        } else {
            &[Pass::WHOLE]
        };
        for pass in passes.iter().filter(|pass| pass.column < width) {
            let lines = values.chunks_exact_mut(width);
            for line in lines.skip(pass.row).step_by(pass.row_step) {
                let row = reader.next_row().map_err(explain)?;
                let pixels = line[pass.column..].iter_mut().step_by(pass.column_step);
                layout.read(row.ok_or(HeightmapError::Truncated)?.data(), pixels)?;
            }
        }
        reader.finish().map_err(explain)?;
        Self::from_terrain_rgb(size, values)
    }
}

/// The pixels that one pass over an image holds.
struct Pass {
    column: usize,
    row: usize,
    column_step: usize,
    row_step: usize,
}

impl Pass {
    const WHOLE: Self = Self::new([0, 0], [1, 1]);

    const fn new([column, row]: [usize; 2], [column_step, row_step]: [usize; 2]) -> Self {
        Self {
            column,
            row,
            column_step,
            row_step,
        }
    }
}

/// The decoder can place an interlaced row only in a whole image of its own format, which would
/// take up to eight bytes a pixel more.
const ADAM7: [Pass; 7] = [
    Pass::new([0, 0], [8, 8]),
    Pass::new([4, 0], [8, 8]),
    Pass::new([0, 4], [4, 8]),
    Pass::new([2, 0], [4, 4]),
    Pass::new([0, 2], [2, 4]),
    Pass::new([1, 0], [2, 2]),
    Pass::new([0, 1], [1, 2]),
];

/// How a row's bytes give values.
struct Layout {
    colour_type: ColorType,
    bits: usize,
    palette: Vec<[u8; 3]>,
    encoding: HeightEncoding,
}

impl Layout {
    fn new(info: &Info<'_>, encoding: HeightEncoding) -> Self {
        let palette = info.palette.as_deref().unwrap_or_default();
        Self {
            colour_type: info.color_type,
            bits: info.bit_depth as usize,
            palette: palette.as_chunks().0.to_vec(),
            encoding,
        }
    }

    fn read<'a>(
        &self,
        row: &[u8],
        values: impl Iterator<Item = &'a mut [u8; 3]>,
    ) -> Result<(), HeightmapError> {
        let channels = self.colour_type.samples();
        for (pixel, value) in values.enumerate() {
            let channel = |number: usize| self.sample(row, pixel * channels + number);
            *value = match self.colour_type {
                ColorType::Grayscale | ColorType::GrayscaleAlpha => widen(channel(0)),
                ColorType::Rgb | ColorType::Rgba => {
                    self.value_of([channel(0), channel(1), channel(2)])?
                }
                ColorType::Indexed => {
                    let colour = self.palette.get(usize::from(channel(0))).ok_or_else(|| {
                        HeightmapError::Damaged("a pixel is not in the palette".to_owned())
                    })?;
                    self.value_of(colour.map(u16::from))?
                }
            };
        }
        Ok(())
    }

    #[inline]
    fn sample(&self, row: &[u8], number: usize) -> u16 {
        let (byte, bit) = (number * self.bits / 8, number * self.bits % 8);
        if self.bits == 16 {
            u16::from_be_bytes([row[byte], row[byte + 1]])
        } else {
            u16::from(row[byte] << bit >> (8 - self.bits))
        }
    }

    #[inline]
    fn value_of(&self, colour: [u16; 3]) -> Result<[u8; 3], HeightmapError> {
        let shift = self.bits.saturating_sub(8);
        match self.encoding {
            HeightEncoding::Grey if colour == [colour[0]; 3] => Ok(widen(colour[0])),
            HeightEncoding::Grey => Err(HeightmapError::Colour),
            HeightEncoding::TerrainRgb => Ok(colour.map(|channel| (channel >> shift) as u8)),
        }
    }
}

fn explain(error: DecodingError) -> HeightmapError {
    match error {
        DecodingError::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
            HeightmapError::Truncated
        }
        DecodingError::LimitsExceeded => {
            HeightmapError::Damaged("its metadata is too large".to_owned())
        }
        error => {
            // What follows a colon is checksums or flags, which would not help the reader.
            let message = error.to_string();
            let cause = message.split(':').next().unwrap_or_default();
            HeightmapError::Damaged(cause.trim_end_matches('.').to_owned())
        }
    }
}
