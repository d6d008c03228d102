//! TIFF files of every kind.

use std::io::Cursor;

use tiff::encoder::colortype::{Gray8, GrayI16};
use tiff::encoder::{Compression, Predictor, TiffEncoder};
use tiff::tags::Tag;
use voxweir_terrain::{HeightEncoding, HeightField, HeightmapError, NoData, ReadOptions};

use crate::heightmap::scattered;
use crate::tiff_writer::{DEFLATE, Kind, LZW, PACK_BITS, Tiff, ZSTD};
use crate::voids::{choosing, exactly};

const PLAIN: Tiff = Tiff {
    size: [37, 19],
    kind: Kind::Signed,
    bits: 16,
    bands: 1,
    is_planar: false,
    is_big_endian: false,
    tile: None,
    compression: 1,
    predictor: 1,
    no_data: None,
    overrides: &[],
};

fn read(file: &[u8]) -> Result<HeightField, HeightmapError> {
    HeightField::read_tiff(file, ReadOptions::default())
}

fn height(index: u32) -> f64 {
    (scattered(index) % 120).into()
}

/// The same samples in each byte order, arrangement, compression and predictor.
fn variants(tiff: Tiff) -> Vec<Tiff> {
    let compressions = [1, LZW, DEFLATE, PACK_BITS].into_iter();
    let compressions = compressions.chain(cfg!(feature = "zstd").then_some(ZSTD));
    let predictors = if tiff.kind == Kind::Float { 3 } else { 2 };
    let mut variants = Vec::new();
    for compression in compressions {
        for predictor in 1..=predictors {
            variants.extend((0..8).map(|choices| Tiff {
                is_big_endian: choices & 1 != 0,
                is_planar: choices & 2 != 0,
                tile: (choices & 4 != 0).then_some([16, 16]),
                compression,
                predictor,
                ..tiff
            }));
        }
    }
    variants
}

#[test]
fn one_band_is_the_same_however_it_is_saved() {
    for (kind, depths) in [
        (Kind::Unsigned, &[8, 16, 32, 64][..]),
        (Kind::Signed, &[8, 16, 32, 64]),
        (Kind::Float, &[32, 64]),
    ] {
        for &bits in depths {
            let value = |i| match kind {
                // From 32 bits up, these are too large for an `f32` to tell apart.
                Kind::Unsigned => height(i) + 2f64.powi(bits.min(50) as i32 - 1),
                Kind::Signed => height(i) - 60.0,
                Kind::Float => height(i) / 64.0 - 1.0,
            };
            let expected = Ok(exactly(PLAIN.size, value));
            for tiff in variants(Tiff {
                kind,
                bits,
                ..PLAIN
            }) {
                assert_eq!(read(&tiff.file(|i, _| value(i))), expected, "{tiff:?}");
            }
        }
    }
}

#[test]
fn a_big_tiff_is_read() {
    let mut file = Cursor::new(Vec::new());
    let encoder = TiffEncoder::new_big(&mut file).unwrap();
    let mut encoder = encoder
        .with_compression(Compression::Lzw)
        .with_predictor(Predictor::Horizontal);
    let heights: Vec<_> = (0..37 * 19).map(|i| height(i) as i16).collect();
    encoder.write_image::<GrayI16>(37, 19, &heights).unwrap();
    assert_eq!(read(file.get_ref()), Ok(exactly(PLAIN.size, height)));
}

#[test]
fn a_padded_lzw_tile_is_read_to_its_end() {
    for (width, run) in (1..16).flat_map(|width| (1..40).map(move |run| (width, run))) {
        let tiff = Tiff {
            size: [width, 16],
            tile: Some([16, 16]),
            compression: LZW,
            ..PLAIN
        };
        let value = |i| height(i / run);
        let field = HeightField::read_tiff(&tiff.file(|i, _| value(i)), choosing(NoData::None));
        assert_eq!(field, Ok(exactly(tiff.size, value)), "{width} {run}");
    }
}

#[test]
fn grey_may_be_rgb_and_may_have_alpha() {
    let is_clear = |i| scattered(i).is_multiple_of(7);
    for (bands, bits) in [(2, 8), (2, 32), (3, 8), (3, 16), (4, 8), (4, 16)] {
        let sample = |i, band| match band {
            1 | 3 if band == bands - 1 => f64::from(u8::from(!is_clear(i))),
            2 => height(i) + f64::from(i % 3),
            _ => height(i),
        };
        let or_void = |i| {
            if bands != 3 && is_clear(i) {
                f64::NAN
            } else {
                height(i)
            }
        };
        for tiff in variants(Tiff {
            kind: Kind::Unsigned,
            bands,
            bits,
            ..PLAIN
        }) {
            let file = tiff.file(sample);
            assert_eq!(read(&file), Ok(exactly(PLAIN.size, or_void)), "{tiff:?}");
            let whole = HeightField::read_tiff(&file, choosing(NoData::None));
            assert_eq!(whole, Ok(exactly(PLAIN.size, height)), "{tiff:?}");
        }
    }
}

#[test]
fn colour_is_read_as_terrain_rgb_only_when_asked() {
    let tiff = Tiff {
        kind: Kind::Unsigned,
        bands: 3,
        bits: 8,
        ..PLAIN
    };
    let file = tiff.file(|i, band| scattered(i).to_be_bytes()[band as usize + 1].into());
    assert_eq!(read(&file), Err(HeightmapError::Colour));
    let mut options = ReadOptions::default();
    options.encoding = HeightEncoding::TerrainRgb;
    let expected = exactly(PLAIN.size, |i| scattered(i).into());
    assert_eq!(HeightField::read_tiff(&file, options), Ok(expected));
}

#[test]
fn the_declared_value_and_nan_are_voids() {
    // Whole tiles and strips are voids, and are left out of the file.
    let is_void = |i: u32| i % 37 < 20 || i / 37 < 4;
    let expected = Ok(exactly(PLAIN.size, |i| {
        if is_void(i) { f64::NAN } else { height(i) }
    }));
    for (kind, bits, no_data, stored) in [
        (Kind::Signed, 16, Some("-32768"), -32_768.0),
        (Kind::Unsigned, 32, Some(" 4294967295 "), 4_294_967_295.0),
        (Kind::Float, 32, Some("-9999.9"), -9999.9),
        (Kind::Float, 32, Some("-0,5"), -0.5),
        (Kind::Float, 32, Some("-3.40282e+38"), f32::MIN.into()),
        (Kind::Float, 64, Some("-1.7976931348623157e+308"), f64::MIN),
        (Kind::Float, 32, Some("nan"), f64::NAN),
        (Kind::Float, 64, None, f64::NAN),
    ] {
        for tile in [None, Some([16, 16])] {
            let tiff = Tiff {
                kind,
                bits,
                no_data,
                tile,
                ..PLAIN
            };
            let file = tiff.file(|i, _| if is_void(i) { stored } else { height(i) });
            assert_eq!(read(&file), expected, "{tiff:?}");
        }
    }
}

#[test]
fn where_white_is_zero_lighter_is_still_higher() {
    let tiff = Tiff {
        kind: Kind::Unsigned,
        no_data: Some("7"),
        overrides: &[(262, 0)],
        ..PLAIN
    };
    let lightness = |i| {
        if height(i) == 7.0 {
            f64::NAN
        } else {
            -height(i)
        }
    };
    assert_eq!(
        read(&tiff.file(|i, _| height(i))),
        Ok(exactly(PLAIN.size, lightness))
    );
}

#[test]
fn a_separate_mask_is_not_ignored_in_silence() {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    encoder.write_image::<Gray8>(2, 1, &[0, 9]).unwrap();
    let mut mask = encoder.new_image::<Gray8>(2, 1).unwrap();
    mask.encoder().write_tag(Tag::NewSubfileType, 4u32).unwrap();
    mask.write_data(&[0, 255]).unwrap();
    assert_eq!(read(file.get_ref()), Err(HeightmapError::SeparateMask));
    let field = HeightField::read_tiff(file.get_ref(), choosing(NoData::Value(0.0)));
    assert_eq!(field.unwrap().void_count(), 1);
}

#[test]
fn each_refusal_names_its_cause() {
    for (overrides, cause) in [
        (&[(259, 34_887)][..], "compression method"),
        (&[(258, 4)], "it has 4 bits a pixel"),
        (&[(277, 7)], "it has 7 bands"),
        (&[(322, 1 << 30), (323, 1 << 30)], "its tiles are too large"),
        (&[(256, 70_000), (322, 70_000)], "70000x19 pixels"),
    ] {
        let tiff = Tiff {
            tile: Some([48, 32]),
            overrides,
            ..PLAIN
        };
        let message = read(&tiff.file(|i, _| height(i))).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(read(b"\x89PNG"), Err(HeightmapError::NotTiff));
}

#[test]
fn every_prefix_is_truncated_and_no_flipped_bit_is_a_panic() {
    for tiff in [
        Tiff {
            no_data: Some("-9999"),
            ..PLAIN
        },
        Tiff {
            kind: Kind::Float,
            bits: 32,
            tile: Some([4, 4]),
            predictor: 3,
            compression: DEFLATE,
            ..PLAIN
        },
        Tiff {
            kind: Kind::Unsigned,
            bits: 8,
            bands: 4,
            is_planar: true,
            compression: PACK_BITS,
            ..PLAIN
        },
    ] {
        let file = Tiff {
            size: [5, 4],
            ..tiff
        }
        .file(|i, _| height(i));
        for length in 0..file.len() {
            assert_eq!(
                read(&file[..length]),
                Err(HeightmapError::Truncated),
                "{length}"
            );
        }
        for bit in 0..file.len() * 8 {
            let mut damaged = file.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            if let Err(error) = read(&damaged) {
                assert!(!error.to_string().contains(char::is_control), "{error}");
            }
        }
    }
}
