//! From a TIFF or GeoTIFF file to a height field, a strip or a tile at a time.

mod layout;

use std::io::{Cursor, ErrorKind};

use tiff::TiffError;
use tiff::decoder::{DecodingResult, Limits};

use self::layout::Layout;
use super::channels::Channels;
use super::raster::{Raster, Sample};
use super::voids::Voids;
use super::{HeightField, HeightmapError, NoData, ReadOptions};

type Decoder<'a> = tiff::decoder::Decoder<Cursor<&'a [u8]>>;

/// Each byte order, in a classic file and in a BigTIFF.
const SIGNATURES: [&[u8; 4]; 4] = [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"];

impl HeightField {
    /// Decodes the first image of a TIFF or a GeoTIFF.
    ///
    /// - It is one band of unsigned, signed or floating-point numbers of 8 to 64 bits, or RGB of 8
    ///   or 16 bits. Either may have alpha.
    /// - It is in strips or tiles, with any predictor, and is uncompressed or compressed with LZW,
    ///   Deflate or PackBits. The `zstd` feature adds Zstandard.
    /// - Its declared no-data value is the `GDAL_NODATA` tag. Where it lies on the Earth is ignored.
    ///
    /// Fractions, and whole numbers that span more than 2^24, are rounded to at least 2^23 levels.
    /// The size is checked before any pixel is decompressed.
    ///
    /// # Errors
    /// If the file is not a whole and sound TIFF of that kind, is past the limits, has colour though
    /// the encoding is grey, or is all voids.
    pub fn read_tiff(file: &[u8], options: ReadOptions) -> Result<Self, HeightmapError> {
        let start = file.first_chunk().ok_or(HeightmapError::Truncated)?;
        if !SIGNATURES.contains(&start) {
            return Err(HeightmapError::NotTiff);
        }
        // The whole of the largest image may be one strip.
        let mut limits = Limits::default();
        limits.decoding_buffer_size = Self::MAX_PIXELS as usize * size_of::<f64>();
        limits.intermediate_buffer_size = limits.decoding_buffer_size;
        let decoder = Decoder::new(Cursor::new(file)).map_err(explain)?;
        let mut decoder = decoder.with_limits(limits);
        let layout = Layout::read(&mut decoder)?;
        if layout.fits_f32 {
            decode(decoder, &layout, options, |number| number as f32)
        } else {
            decode(decoder, &layout, options, |number| number)
        }
    }
}

fn decode<T: Sample>(
    mut decoder: Decoder<'_>,
    layout: &Layout,
    options: ReadOptions,
    narrow: impl Fn(f64) -> T,
) -> Result<HeightField, HeightmapError> {
    let [width, height] = layout.size.map(|side| side as usize);
    let mut raster = Raster {
        size: layout.size,
        samples: vec![narrow(0.0); width * height],
        voids: Voids::default(),
        declared: layout.no_data,
    };
    for piece in 0..layout.piece_count() {
        let pixels = Pixels::read(&mut decoder, layout, piece)?;
        for (pixel, index) in layout.pixels_in(piece) {
            match pixels.value(pixel, layout, options)? {
                Some(value) => raster.samples[index] = narrow(value),
                None => raster.voids.insert(index),
            }
        }
    }
    if options.no_data == NoData::Auto && layout.no_data.is_none() && layout::has_mask(decoder) {
        return Err(HeightmapError::SeparateMask);
    }
    raster.into_field(options.no_data)
}

/// One strip or tile: a buffer for each plane. A sparse file leaves out those with no data.
struct Pixels(Vec<Option<DecodingResult>>);

impl Pixels {
    fn read(
        decoder: &mut Decoder<'_>,
        layout: &Layout,
        piece: u32,
    ) -> Result<Self, HeightmapError> {
        let planes = (0..layout.planes).map(|plane| {
            let chunk = plane as u32 * layout.piece_count() + piece;
            if layout.stored_bytes[chunk as usize] == 0 {
                return Ok(None);
            }
            // A tile is read with its padding. To leave that out the decoder would read a row at a
            // time, which makes it take the end of some sound LZW streams for a truncation.
            let mut buffer = DecodingResult::U8(Vec::new());
            decoder.read_chunk_to_buffer(&mut buffer, chunk, layout.row_bytes())?;
            Ok(Some(buffer))
        });
        planes.collect::<Result<_, _>>().map(Self).map_err(explain)
    }

    /// The value of a pixel, unless it is a void for being transparent.
    #[inline]
    fn value(
        &self,
        pixel: usize,
        layout: &Layout,
        options: ReadOptions,
    ) -> Result<Option<f64>, HeightmapError> {
        let band = |band: usize| {
            let (plane, index) = match layout.planes {
                1 => (0, pixel * layout.bands + band),
                _ => (band, pixel),
            };
            let buffer = self.0[plane].as_ref();
            buffer.map_or(layout.no_data.unwrap_or(0.0), |buffer| at(buffer, index))
        };
        if layout.has_alpha && options.no_data != NoData::None && band(layout.bands - 1) == 0.0 {
            return Ok(None);
        } else if layout.bands < 3 {
            return Ok(Some(band(0)));
        }
        let channels = Channels {
            encoding: options.encoding,
            is_16_bit: layout.bits == 16,
        };
        let value = channels.value([0, 1, 2].map(|channel| band(channel) as u16))?;
        Ok(Some(value.into()))
    }
}

#[inline]
fn at(buffer: &DecodingResult, index: usize) -> f64 {
    match buffer {
        DecodingResult::U8(samples) => samples[index].into(),
        DecodingResult::U16(samples) => samples[index].into(),
        DecodingResult::U32(samples) => samples[index].into(),
        DecodingResult::U64(samples) => samples[index] as f64,
        DecodingResult::I8(samples) => samples[index].into(),
        DecodingResult::I16(samples) => samples[index].into(),
        DecodingResult::I32(samples) => samples[index].into(),
        DecodingResult::I64(samples) => samples[index] as f64,
        DecodingResult::F16(samples) => samples[index].into(),
        DecodingResult::F32(samples) => samples[index].into(),
        DecodingResult::F64(samples) => samples[index],
    }
}

fn explain(error: TiffError) -> HeightmapError {
    match error {
        TiffError::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
            HeightmapError::Truncated
        }
        TiffError::UnsupportedError(cause) => HeightmapError::Unsupported(cause.to_string()),
        TiffError::FormatError(cause) => HeightmapError::Damaged(cause.to_string()),
        TiffError::LimitsExceeded => {
            HeightmapError::Damaged("a part of it is too large".to_owned())
        }
        error => HeightmapError::Damaged(error.to_string()),
    }
}
