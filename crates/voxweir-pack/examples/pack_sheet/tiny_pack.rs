//! A pack made in memory: a few pictures that conventions find, and one model.

use std::error::Error;
use std::io::{Cursor, Write};

use voxweir_pack::Pack;
use zip::write::{SimpleFileOptions, ZipWriter};

pub(crate) const NAMES: &str = "
    oak_planks oak_stairs oak_slab oak_log[axis=y] oak_log[axis=x] oak_leaves
    lectern[facing=south] lectern[facing=east]";

const BLOCKSTATE: &str = r#"{"variants": {
    "facing=south": {"model": "block/desk"},
    "facing=east": {"model": "block/desk", "y": 270}
}}"#;

const MODEL: &str = r##"{
    "textures": {"leg": "block/oak_log", "board": "block/oak_planks"},
    "elements": [
        {"from": [6, 0, 6], "to": [10, 12, 10], "faces": {
            "south": {"texture": "#leg"}, "east": {"texture": "#leg"}, "west": {"texture": "#leg"}}},
        {"from": [1, 11, 2], "to": [15, 13, 14],
         "rotation": {"origin": [8, 12, 8], "axis": "x", "angle": 22.5}, "faces": {
            "up": {"texture": "#board"}, "south": {"texture": "#board"},
            "east": {"texture": "#board"}, "west": {"texture": "#board"}}}
    ]
}"##;

const PICTURES: [&str; 4] = ["oak_planks", "oak_log", "oak_log_top", "oak_leaves"];

fn pixel(picture: &str, x: u8, y: u8) -> [u8; 4] {
    let wood = |is_dark: bool| [[190, 150, 95, 255], [125, 92, 55, 255]][usize::from(is_dark)];
    let from_middle = |it: u8| (2 * it).abs_diff(15) / 2;
    match picture {
        "oak_planks" => wood(y % 4 == 3 || x == y / 4 * 5),
        "oak_log" => [90 + x % 3 * 14, 66 + x % 3 * 10, 40, 255],
        "oak_log_top" => wood(from_middle(x).max(from_middle(y)) % 2 == 1),
        _ if (x + 3 * y).is_multiple_of(5) => [0; 4],
        _ => [200, 200, 200, 255],
    }
}

pub(crate) fn make() -> Result<Pack, Box<dyn Error>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    for (file, text) in [
        ("blockstates/lectern", BLOCKSTATE),
        ("models/block/desk", MODEL),
    ] {
        zip.start_file(format!("assets/minecraft/{file}.json"), options)?;
        zip.write_all(text.as_bytes())?;
    }
    for name in PICTURES {
        zip.start_file(
            format!("assets/minecraft/textures/block/{name}.png"),
            options,
        )?;
        let pixels = Vec::from_iter((0..=u8::MAX).flat_map(|it| pixel(name, it % 16, it / 16)));
        let mut encoder = png::Encoder::new(&mut zip, 16, 16);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header()?.write_image_data(&pixels)?;
    }
    Ok(Pack::from_zip("the tiny pack", zip.finish()?.into_inner())?)
}
