//! Elevation data as it comes: with voids, and in each format.

use std::fs::{self, File};

use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{Compression, TiffEncoder};
use tiff::tags::Tag;

use crate::sandbox::Sandbox;

const SIDE: u32 = 16;

/// A slope that rises by 100 a column, from 1,000 to 2,500, with another value in its first pixel.
fn slope<T: From<i16>>(corner: T) -> Vec<T> {
    let rest = (1..SIDE * SIDE).map(|index| (1000 + 100 * (index % SIDE) as i16).into());
    [corner].into_iter().chain(rest).collect()
}

fn write_png(sandbox: &Sandbox, corner: u16, transparent: Option<u16>) {
    let mut encoder = png::Encoder::new(File::create(sandbox.path("a.png")).unwrap(), SIDE, SIDE);
    encoder.set_depth(png::BitDepth::Sixteen);
    if let Some(level) = transparent {
        encoder.set_trns(level.to_be_bytes().to_vec());
    }
    let levels = slope(i32::from(corner)).into_iter();
    let bytes: Vec<_> = levels
        .flat_map(|level| (level as u16).to_be_bytes())
        .collect();
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&bytes)
        .unwrap();
}

fn write_tiff(sandbox: &Sandbox, name: &str, corner: f32, no_data: &str) {
    let encoder = TiffEncoder::new(File::create(sandbox.path(name)).unwrap());
    let mut encoder = encoder.unwrap().with_compression(Compression::Lzw);
    let mut image = encoder.new_image::<Gray32Float>(SIDE, SIDE).unwrap();
    image.encoder().write_tag(Tag::GdalNodata, no_data).unwrap();
    image.write_data(&slope(corner)).unwrap();
}

/// The top of the first pixel's column and of the slope's far end, if they have any ground.
fn corner_and_peak(rows: &[[i32; 6]]) -> [Option<i32>; 2] {
    [[0, 0], [15, 8]].map(|[x, z]| {
        let column = rows.iter().filter(|row| row[0] == x && row[2] == z);
        column.map(|row| row[1]).max()
    })
}

fn warnings(sandbox: &Sandbox, world: &str) -> String {
    String::from_utf8(sandbox.output(&format!("export {world} -o out.csv")).stderr).unwrap()
}

#[test]
fn a_void_is_air_and_does_not_flatten_the_slope_in_any_format() {
    let sandbox = Sandbox::new();
    write_png(&sandbox, 4000, Some(4000));
    let expected = sandbox.blocks("a.png");
    assert_eq!(corner_and_peak(&expected), [None, Some(256)]);

    write_png(&sandbox, 65_535, None);
    write_tiff(&sandbox, "declared.tif", 0.0, "0");
    write_tiff(&sandbox, "nan.TIFF", f32::NAN, "nan");
    let tile = slope(i16::MIN).into_iter().flat_map(i16::to_be_bytes);
    fs::write(sandbox.path("N45E006.hgt"), tile.collect::<Vec<_>>()).unwrap();
    for world in ["a.png", "declared.tif", "nan.TIFF", "N45E006.hgt"] {
        assert!(sandbox.blocks(world) == expected, "{world}");
        sandbox.output(&format!("new {world}.voxweir --from {world}"));
        assert!(
            sandbox.blocks(&format!("{world}.voxweir")) == expected,
            "{world}"
        );
    }

    assert_eq!(
        warnings(&sandbox, "a.png"),
        "warning: left out 1 pixel so far from the rest as to flatten it; `--no-data none` keeps every pixel\n"
    );
    for world in ["a.png.voxweir", "a.png --no-data 65535", "N45E006.hgt"] {
        assert_eq!(warnings(&sandbox, world), "", "{world}");
    }
}

#[test]
fn no_data_overrides_the_choice_and_a_save_keeps_it() {
    let sandbox = Sandbox::new();
    write_png(&sandbox, 4000, Some(4000));
    write_tiff(&sandbox, "declared.tif", 4000.0, "4000");
    write_tiff(&sandbox, "outlier.tif", 49_000.0, "");
    write_tiff(&sandbox, "negative.tif", -99.9, "");
    for (number, (world, expected)) in [
        ("a.png --no-data none", [Some(256), Some(128)]),
        ("declared.tif --no-data NONE", [Some(256), Some(128)]),
        ("declared.tif --no-data 2500", [Some(256), None]),
        ("outlier.tif --no-data none", [Some(256), Some(8)]),
        ("outlier.tif --no-data 7", [Some(256), Some(8)]),
        ("negative.tif", [Some(0), Some(256)]),
        ("negative.tif --no-data -99.9", [None, Some(256)]),
    ]
    .into_iter()
    .enumerate()
    {
        let rows = sandbox.blocks(world);
        assert_eq!(corner_and_peak(&rows), expected, "{world}");
        sandbox.output(&format!("new {number}.voxweir --from {world}"));
        assert!(
            sandbox.blocks(&format!("{number}.voxweir")) == rows,
            "{world}"
        );
    }
}
