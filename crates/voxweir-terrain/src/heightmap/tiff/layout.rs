//! What a TIFF's tags say about its pixels.

use tiff::ColorType;
use tiff::decoder::ChunkType;
use tiff::tags::{ExtraSamples, PhotometricInterpretation, PlanarConfiguration, SampleFormat, Tag};

use super::{Decoder, explain};
use crate::heightmap::field::pixel_count;
use crate::heightmap::{HeightField, HeightmapError};

/// The most pixels in all the tiles, with their padding, which is decompressed too.
const MAX_PADDED_PIXELS: u64 = 4 * HeightField::MAX_PIXELS;

/// The bit of `NewSubfileType` that marks a transparency mask.
const MASK_BIT: u32 = 4;

pub(super) struct Layout {
    pub(super) size: [u32; 2],
    /// The width and height of a piece, which is a strip or a tile.
    piece_size: [u32; 2],
    /// From 1 to 4, alpha included.
    pub(super) bands: usize,
    /// Whether the last band is alpha.
    pub(super) has_alpha: bool,
    /// 1 if the bands are interleaved, or else their number.
    pub(super) planes: usize,
    pub(super) bits: u8,
    /// Whether an `f32` holds every sample exactly.
    pub(super) fits_f32: bool,
    /// For each piece of each plane.
    pub(super) stored_bytes: Vec<u64>,
    pub(super) no_data: Option<f64>,
}

impl Layout {
    pub(super) fn read(decoder: &mut Decoder<'_>) -> Result<Self, HeightmapError> {
        let size: [u32; 2] = decoder.dimensions().map_err(explain)?.into();
        pixel_count(size)?;
        let (piece_size, lengths) = match (decoder.get_chunk_type(), decoder.chunk_dimensions()) {
            (ChunkType::Strip, (width, rows)) => ([width, rows.min(size[1])], Tag::StripByteCounts),
            (ChunkType::Tile, tile) => (tile.into(), Tag::TileByteCounts),
        };
        let [across, down] =
            [0, 1].map(|axis| u64::from(size[axis]).next_multiple_of(piece_size[axis].into()));
        if across > u64::from(2 * HeightField::MAX_SIDE)
            || across.saturating_mul(down) > MAX_PADDED_PIXELS
        {
            return Err(HeightmapError::Damaged(
                "its tiles are too large".to_owned(),
            ));
        }

        let format = numbers(decoder, Tag::SampleFormat)?.first().copied();
        let format = format.map_or(SampleFormat::Uint, SampleFormat::from_u16_exhaustive);
        let colour = decoder.colortype().map_err(explain)?;
        let (bands, has_alpha) = bands(decoder, colour, format)?;
        let bits = colour.bit_depth();
        let is_planar =
            numbers(decoder, Tag::PlanarConfiguration)? == [PlanarConfiguration::Planar.to_u16()];
        let is_inverted = numbers(decoder, Tag::PhotometricInterpretation)?
            == [PhotometricInterpretation::WhiteIsZero.to_u16()];
        // The decoder turns such an image over, so that lighter is higher.
        let as_decoded = |value: f64| match format {
            _ if !is_inverted => value,
            SampleFormat::IEEEFP => 1.0 - value,
            _ => (u64::MAX >> (64 - bits)) as f64 - value,
        };
        Ok(Self {
            size,
            piece_size,
            bands,
            has_alpha,
            planes: if is_planar { bands } else { 1 },
            bits,
            fits_f32: bits <= 16 || (bits, format) == (32, SampleFormat::IEEEFP),
            stored_bytes: decoder.get_tag_u64_vec(lengths).map_err(explain)?,
            no_data: no_data(decoder)?.map(as_decoded),
        })
    }

    /// The number of pieces in one plane.
    pub(super) fn piece_count(&self) -> u32 {
        self.pieces_along(0) * self.pieces_along(1)
    }

    fn pieces_along(&self, axis: usize) -> u32 {
        self.size[axis].div_ceil(self.piece_size[axis])
    }

    /// The bytes in a row of a piece of one plane, with its padding.
    pub(super) fn row_bytes(&self) -> usize {
        self.piece_size[0] as usize * (self.bands / self.planes) * usize::from(self.bits / 8)
    }

    /// The index of each of a piece's pixels in the padded piece, and in the whole image.
    pub(super) fn pixels_in(&self, piece: u32) -> impl Iterator<Item = (usize, usize)> {
        let place = [piece % self.pieces_along(0), piece / self.pieces_along(0)];
        let [columns, rows] = [0, 1].map(|axis| {
            let (side, length) = (self.size[axis] as usize, self.piece_size[axis] as usize);
            let first = place[axis] as usize * length;
            first..side.min(first + length)
        });
        let (width, piece_width) = (self.size[0] as usize, self.piece_size[0] as usize);
        rows.enumerate().flat_map(move |(piece_row, row)| {
            (piece_row * piece_width..).zip(row * width + columns.start..row * width + columns.end)
        })
    }
}

/// A tag's numbers, of which a missing tag has none.
fn numbers(decoder: &mut Decoder<'_>, tag: Tag) -> Result<Vec<u16>, HeightmapError> {
    let numbers = decoder.find_tag_unsigned_vec(tag).map_err(explain)?;
    Ok(numbers.unwrap_or_default())
}

/// The number of bands, and whether the last is alpha.
fn bands(
    decoder: &mut Decoder<'_>,
    colour: ColorType,
    format: SampleFormat,
) -> Result<(usize, bool), HeightmapError> {
    let unsupported = |what: String| Err(HeightmapError::Unsupported(what));
    let count = *numbers(decoder, Tag::SamplesPerPixel)?
        .first()
        .unwrap_or(&1);
    let extra = numbers(decoder, Tag::ExtraSamples)?.pop();
    let has_alpha = match colour {
        ColorType::Gray(_) | ColorType::RGB(_) => false,
        ColorType::RGBA(_) => true,
        ColorType::Multiband { .. } => matches!(
            extra.and_then(ExtraSamples::from_u16),
            Some(ExtraSamples::AssociatedAlpha | ExtraSamples::UnassociatedAlpha)
        ),
        _ => return unsupported("it is neither grey nor RGB".to_owned()),
    };
    let bits = colour.bit_depth();
    match (count - u16::from(has_alpha), bits, format) {
        (1, 8, SampleFormat::Uint | SampleFormat::Int)
        | (1, 16 | 32 | 64, _)
        | (3, 8 | 16, SampleFormat::Uint) => Ok((count.into(), has_alpha)),
        (1, ..) => unsupported(format!("it has {bits} bits a pixel")),
        _ => unsupported(format!("it has {count} bands")),
    }
}

fn no_data(decoder: &mut Decoder<'_>) -> Result<Option<f64>, HeightmapError> {
    let Some(value) = decoder.find_tag(Tag::GdalNodata).map_err(explain)? else {
        return Ok(None);
    };
    // Some programs write the number in their user's locale.
    let text = value.into_string().map_err(explain)?.replace(',', ".");
    match text.trim() {
        "" => Ok(None),
        number => number
            .parse()
            .map(Some)
            .map_err(|_| HeightmapError::Damaged("its GDAL_NODATA tag is not a number".to_owned())),
    }
}

/// Whether a later image is a transparency mask, which the decoder cannot read.
pub(super) fn has_mask(mut decoder: Decoder<'_>) -> bool {
    // A mask follows its image, or the few overviews of that image.
    for _ in 0..32 {
        if !decoder.more_images() || decoder.next_image().is_err() {
            break;
        }
        let kind = decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType);
        if kind.is_ok_and(|kind| kind.is_some_and(|kind| kind & MASK_BIT != 0)) {
            return true;
        }
    }
    false
}
