//! From a PNG file to a height field, a row at a time.

use std::io::{Cursor, ErrorKind};

use png::{ColorType, Decoder, DecodingError, Info};

use super::channels::Channels;
use super::field::pixel_count;
use super::raster::Raster;
use super::voids::Voids;
use super::{HeightEncoding, HeightField, HeightmapError, NoData, ReadOptions};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

impl HeightField {
    /// Decodes a PNG of any colour type and bit depth, interlaced or not, and finds its voids.
    /// Gamma and colour profiles are ignored, and so are an animation's later frames.
    ///
    /// The size is checked before any pixel is decompressed, and nothing but the pixels ever is, so
    /// the time and memory that a file can take are bounded by [`MAX_PIXELS`](Self::MAX_PIXELS).
    ///
    /// # Errors
    /// If the file is not a whole and sound PNG, is past the limits, has colour though the encoding
    /// is grey, or is all voids.
    pub fn read_png(file: &[u8], options: ReadOptions) -> Result<Self, HeightmapError> {
        decode(file, options)?.into_field(options.no_data)
    }

    /// Decodes a PNG with no voids: every pixel is ground, even if it is transparent or far from
    /// the rest. Saves of [version](ReadOptions::VERSION) 1 rest on that. It gives the same world
    /// as [`read_png`](Self::read_png) with [`NoData::None`].
    ///
    /// # Errors
    /// If the file is not a whole and sound PNG, is past the limits, or has colour though
    /// `encoding` is grey.
    pub fn from_png(file: &[u8], encoding: HeightEncoding) -> Result<Self, HeightmapError> {
        let no_data = NoData::None;
        let raster = decode(file, ReadOptions { encoding, no_data })?;
        Self::from_terrain_rgb(raster.size, raster.samples)
    }
}

fn decode(file: &[u8], options: ReadOptions) -> Result<Raster<[u8; 3]>, HeightmapError> {
    if !SIGNATURE.starts_with(&file[..file.len().min(SIGNATURE.len())]) {
        return Err(HeightmapError::NotPng);
    }
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let size: [u32; 2] = decoder.read_header_info().map_err(explain)?.size().into();
    let (count, width) = (pixel_count(size)?, size[0] as usize);
    let mut reader = decoder.read_info().map_err(explain)?;
    let layout = Layout::new(reader.info(), options);

    // Zeroed memory is not touched until a row is written, so a false header costs nothing.
    let (mut samples, mut voids) = (vec![[0; 3]; count], Voids::default());
    let passes = if reader.info().interlaced {
        &ADAM7[..]
    } else {
        &[Pass::WHOLE]
    };
    for pass in passes.iter().filter(|pass| pass.column < width) {
        for start in (pass.row * width..count).step_by(pass.row_step * width) {
            let row = reader.next_row().map_err(explain)?;
            let row = row.ok_or(HeightmapError::Truncated)?;
            let indices = (start + pass.column..start + width).step_by(pass.column_step);
            for (pixel, index) in indices.enumerate() {
                match layout.value(row.data(), pixel)?.map(u32::to_be_bytes) {
                    Some([_, high, middle, low]) => samples[index] = [high, middle, low],
                    None => voids.insert(index),
                }
            }
        }
    }
    reader.finish().map_err(explain)?;
    Ok(Raster {
        size,
        samples,
        voids,
        declared: None,
    })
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

/// What makes a pixel wholly transparent.
enum Transparency {
    Never,
    /// Its last channel is zero.
    Alpha,
    /// Its channels are these.
    Key(Vec<u16>),
    /// Its entry in the palette is zero in this list, which may be short.
    Entries(Vec<u8>),
}

impl Transparency {
    fn of(info: &Info<'_>) -> Self {
        match (info.color_type, info.trns.as_deref()) {
            (ColorType::GrayscaleAlpha | ColorType::Rgba, _) => Self::Alpha,
            (_, None) => Self::Never,
            (ColorType::Indexed, Some(alphas)) => Self::Entries(alphas.to_vec()),
            (colour_type, Some(key)) => {
                // The decoder has cut each channel to one byte, unless the image is of 16 bits.
                let channels = key.chunks_exact((info.bit_depth as usize).div_ceil(8));
                let join = |bytes: &[u8]| {
                    bytes
                        .iter()
                        .fold(0, |high, &low| high << 8 | u16::from(low))
                };
                Self::Key(channels.take(colour_type.samples()).map(join).collect())
            }
        }
    }
}

/// How a row's bytes give values.
struct Layout {
    colour_type: ColorType,
    bits: usize,
    palette: Vec<[u8; 3]>,
    transparency: Transparency,
    channels: Channels,
}

impl Layout {
    fn new(info: &Info<'_>, options: ReadOptions) -> Self {
        let (palette, bits) = (info.palette.as_deref(), info.bit_depth as usize);
        Self {
            colour_type: info.color_type,
            bits,
            palette: palette.unwrap_or_default().as_chunks().0.to_vec(),
            transparency: match options.no_data {
                NoData::None => Transparency::Never,
                _ => Transparency::of(info),
            },
            channels: Channels {
                encoding: options.encoding,
                is_16_bit: bits == 16,
            },
        }
    }

    /// The value of a row's pixel, unless it is a void for being transparent.
    #[inline]
    fn value(&self, row: &[u8], pixel: usize) -> Result<Option<u32>, HeightmapError> {
        let count = self.colour_type.samples();
        let channel = |number: usize| self.sample(row, pixel * count + number);
        let is_transparent = match &self.transparency {
            Transparency::Never => false,
            Transparency::Alpha => channel(count - 1) == 0,
            Transparency::Key(key) => (0..count).map(channel).eq(key.iter().copied()),
            Transparency::Entries(alphas) => alphas.get(usize::from(channel(0))) == Some(&0),
        };
        let colour = match self.colour_type {
            _ if is_transparent => return Ok(None),
            ColorType::Grayscale | ColorType::GrayscaleAlpha => return Ok(Some(channel(0).into())),
            ColorType::Rgb | ColorType::Rgba => [channel(0), channel(1), channel(2)],
            ColorType::Indexed => {
                let colour = self.palette.get(usize::from(channel(0))).ok_or_else(|| {
                    HeightmapError::Damaged("a pixel is not in the palette".to_owned())
                })?;
                colour.map(u16::from)
            }
        };
        self.channels.value(colour).map(Some)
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
