//! PNG files of every kind, written here byte by byte, since the `png` crate cannot interlace.

use voxweir_terrain::{HeightEncoding, HeightField, HeightmapError, NoData};

use crate::heightmap::scattered;
use crate::voids::{choosing, exactly};
use crate::zlib::stored;

const GREY: u8 = 0;
const RGB: u8 = 2;
const PALETTED: u8 = 3;
const GREY_ALPHA: u8 = 4;
const RGBA: u8 = 6;

/// The pass in which each pixel of an 8x8 tile is sent, as the specification draws it.
const PASSES: [&[u8; 8]; 8] = [
    b"16462646",
    b"77777777",
    b"56565656",
    b"77777777",
    b"36463646",
    b"77777777",
    b"56565656",
    b"77777777",
];

#[derive(Clone, Copy, Debug)]
struct Header {
    size: [u32; 2],
    bits: u8,
    colour_type: u8,
    is_interlaced: bool,
}

const SMALL: Header = Header {
    size: [5, 3],
    bits: 8,
    colour_type: GREY,
    is_interlaced: false,
};

impl Header {
    fn rows(self, samples: impl Fn(u32) -> Vec<u16>) -> Vec<u8> {
        let ([width, height], mut bytes) = (self.size, Vec::new());
        let last_pass = if self.is_interlaced { b'7' } else { b'1' };
        for (pass, z) in (b'1'..=last_pass).flat_map(|pass| (0..height).map(move |z| (pass, z))) {
            let is_sent =
                |x: &u32| !self.is_interlaced || PASSES[z as usize % 8][*x as usize % 8] == pass;
            let row = (0..width)
                .filter(is_sent)
                .flat_map(|x| samples(z * width + x));
            let bits: Vec<_> = row
                .flat_map(|sample| {
                    (0..self.bits)
                        .rev()
                        .map(move |bit| (sample >> bit) as u8 & 1)
                })
                .collect();
            let pack =
                |bits: &[u8]| bits.iter().fold(0, |byte, bit| byte << 1 | bit) << (8 - bits.len());
            if !bits.is_empty() {
                bytes.push(0);
                bytes.extend(bits.chunks(8).map(pack));
            }
        }
        bytes
    }

    fn file(self, extras: &[(&[u8; 4], &[u8])], rows: &[u8]) -> Vec<u8> {
        let settings = [self.bits, self.colour_type, 0, 0, self.is_interlaced.into()];
        let header = [self.size.map(u32::to_be_bytes).as_flattened(), &settings].concat();
        let data = stored(rows);
        let chunks = [
            &[(b"IHDR", &header[..])],
            extras,
            &[(b"IDAT", &data), (b"IEND", &[])],
        ];
        let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
        for (tag, content) in chunks.concat() {
            let body = [tag, content].concat();
            file.extend((content.len() as u32).to_be_bytes());
            file.extend(&body);
            file.extend(crc32fast::hash(&body).to_be_bytes());
        }
        file
    }

    fn field(self, level: impl Fn(u32) -> u16) -> HeightField {
        let levels: Vec<_> = (0..self.size[0] * self.size[1]).map(level).collect();
        HeightField::from_grey(self.size, &levels).unwrap()
    }
}

fn grey(file: &[u8]) -> Result<HeightField, HeightmapError> {
    HeightField::from_png(file, HeightEncoding::Grey)
}

/// Sizes that leave some passes empty and some rows padded, interlaced and not.
fn headers(colour_type: u8, depths: &[u8]) -> Vec<Header> {
    let mut headers = Vec::new();
    for size in [[1, 1], [2, 9], [9, 1], [4, 4], [19, 13]] {
        for &bits in depths {
            headers.extend([false, true].map(|is_interlaced| Header {
                size,
                bits,
                colour_type,
                is_interlaced,
            }));
        }
    }
    headers
}

#[test]
fn grey_is_the_same_however_it_is_saved() {
    for (colour_type, depths, greys, alphas) in [
        (GREY, &[1, 2, 4, 8, 16][..], 1, 0),
        (GREY_ALPHA, &[8, 16], 1, 1),
        (RGB, &[8, 16], 3, 0),
        (RGBA, &[8, 16], 3, 1),
    ] {
        for header in headers(colour_type, depths) {
            let level = |i| (scattered(i) % (1 << header.bits)) as u16;
            let rows =
                header.rows(|i| [vec![level(i); greys], vec![level(i + 7); alphas]].concat());
            let file = header.file(&[(b"gAMA", &[0, 0, 0xb1, 0x8f])], &rows);
            assert_eq!(grey(&file), Ok(header.field(level)), "{header:?}");
        }
    }
}

#[test]
fn a_palette_gives_its_greys_and_may_hold_unused_colours() {
    for header in headers(PALETTED, &[1, 2, 4, 8]) {
        let count = (1 << header.bits).min(200);
        let entry = |index: u32| (scattered(index) % 256) as u8;
        let mut palette: Vec<_> = (0..count).flat_map(|index| [entry(index); 3]).collect();
        if header.bits == 8 {
            palette.extend([255, 0, 0]);
        }
        let rows = header.rows(|i| vec![(scattered(i) % count) as u16]);
        let file = header.file(&[(b"PLTE", &palette), (b"tRNS", &[0])], &rows);
        let expected = header.field(|i| entry(scattered(i) % count).into());
        assert_eq!(grey(&file), Ok(expected), "{header:?}");
    }
}

#[test]
fn a_wholly_transparent_pixel_is_a_void_unless_there_are_to_be_none() {
    for (colour_type, depths) in [
        (GREY, &[2, 8, 16][..]),
        (GREY_ALPHA, &[8, 16]),
        (RGB, &[8, 16]),
        (RGBA, &[8, 16]),
        (PALETTED, &[2, 8]),
    ] {
        for header in headers(colour_type, depths) {
            let unit = if header.bits == 16 { 300 } else { 1 };
            let (level, key) = (|i: u32| (i % 4) as u16 * unit, (2 * unit).to_be_bytes());
            let alpha = |i| u16::from(i % 4 != 2);
            let rows = header.rows(|i| match colour_type {
                GREY | PALETTED => vec![level(i)],
                GREY_ALPHA => vec![level(i), alpha(i)],
                RGB => vec![level(i); 3],
                _ => vec![level(i), level(i), level(i), alpha(i)],
            });
            let greys = [0, 1, 2, 3].map(|level| [level; 3]);
            let file = match colour_type {
                GREY => header.file(&[(b"tRNS", &key)], &rows),
                RGB => header.file(&[(b"tRNS", &key.repeat(3))], &rows),
                PALETTED => header.file(
                    &[(b"PLTE", greys.as_flattened()), (b"tRNS", &[255, 1, 0])],
                    &rows,
                ),
                _ => header.file(&[], &rows),
            };
            for (no_data, voids) in [
                (NoData::Auto, &[2][..]),
                (NoData::Value((3 * unit).into()), &[2, 3]),
                (NoData::None, &[]),
            ] {
                let value = |i| {
                    if voids.contains(&(i % 4)) {
                        f64::NAN
                    } else {
                        level(i).into()
                    }
                };
                let field = HeightField::read_png(&file, choosing(no_data));
                assert_eq!(field, Ok(exactly(header.size, value)), "{header:?}");
            }
        }
    }
}

#[test]
fn grey_is_the_median_of_channels_that_are_a_level_or_two_apart() {
    for (bits, unit) in [(8, 1), (16, 257)] {
        let header = Header {
            bits,
            colour_type: RGB,
            ..SMALL
        };
        let level = |i| (10 + i as u16 * 9) * unit;
        let file = |above: u16| {
            let rows = header.rows(|i| {
                let mut channels = vec![level(i) - i as u16 % 3 * unit, level(i), level(i) + above];
                channels.rotate_left(i as usize / 3 % 3);
                channels
            });
            header.file(&[], &rows)
        };
        assert_eq!(grey(&file(2 * unit)), Ok(header.field(level)));
        assert_eq!(grey(&file(2 * unit + 1)), Err(HeightmapError::Colour));
    }
}

#[test]
fn colour_is_read_as_terrain_rgb_only_when_asked() {
    let pixel = |i| [16, 8, 0].map(|shift| (scattered(i) >> shift) as u8);
    for (colour_type, depths) in [(RGB, &[8, 16][..]), (RGBA, &[8, 16]), (PALETTED, &[8])] {
        for header in headers(colour_type, depths) {
            let pixels: Vec<_> = (0..header.size[0] * header.size[1]).map(pixel).collect();
            let widen = |channel| u16::from(channel) * if header.bits == 16 { 257 } else { 1 };
            let rows = header.rows(|i| match colour_type {
                PALETTED => vec![i as u16],
                RGB => pixel(i).map(widen).to_vec(),
                _ => [&pixel(i).map(widen)[..], &[9]].concat(),
            });
            let file = header.file(&[(b"PLTE", pixels.as_flattened())], &rows);
            assert_eq!(grey(&file), Err(HeightmapError::Colour));
            assert_eq!(
                HeightField::from_png(&file, HeightEncoding::TerrainRgb).unwrap(),
                HeightField::from_terrain_rgb(header.size, pixels).unwrap(),
                "{header:?}"
            );
        }
    }
}

#[test]
fn every_prefix_is_truncated_and_every_flipped_bit_is_noticed() {
    for header in [
        SMALL,
        Header {
            is_interlaced: true,
            ..SMALL
        },
    ] {
        let file = header.file(&[], &header.rows(|i| vec![i as u16]));
        for length in 0..file.len() {
            assert_eq!(
                grey(&file[..length]),
                Err(HeightmapError::Truncated),
                "{length}"
            );
        }
        for bit in 0..file.len() * 8 {
            let mut damaged = file.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            let message = grey(&damaged).expect_err(&format!("bit {bit}")).to_string();
            assert!(!message.contains(char::is_control), "{message:?}");
        }
    }
    assert_eq!(grey(b"GIF89a"), Err(HeightmapError::NotPng));
}

#[test]
fn sound_checksums_do_not_excuse_missing_rows_or_colours() {
    let rows = SMALL.rows(|_| vec![1]);
    let paletted = Header {
        colour_type: PALETTED,
        ..SMALL
    };
    for file in [
        SMALL.file(&[], &rows[..rows.len() - 1]),
        Header {
            size: [8193; 2],
            ..SMALL
        }
        .file(&[], &rows),
        Header {
            size: [0, 3],
            ..SMALL
        }
        .file(&[], &rows),
        paletted.file(&[], &rows),
        paletted.file(&[(b"PLTE", &[7; 3])], &rows),
        paletted.file(&[(b"PLTE", &[7; 5])], &rows),
    ] {
        let result = grey(&file);
        assert!(
            matches!(result, Err(HeightmapError::Damaged(_))),
            "{result:?}"
        );
    }
}

#[test]
fn an_oversized_image_is_refused_from_its_header_alone() {
    for size in [[8194, 8193], [65_537, 1], [1, 65_537], [i32::MAX as u32; 2]] {
        let file = Header { size, ..SMALL }.file(&[], &[]);
        assert_eq!(grey(&file[..33]), Err(HeightmapError::TooLarge(size)));
    }
}
