//! Writes small Minecraft worlds and resource packs.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

const INT: u8 = 3;
const TEXT: u8 = 8;
const LIST: u8 = 9;
const COMPOUND: u8 = 10;
const LONGS: u8 = 12;

fn text(text: &str) -> Vec<u8> {
    [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat()
}

fn field(tag: u8, name: &str, value: &[u8]) -> Vec<u8> {
    [&[tag], &text(name)[..], value].concat()
}

fn int(name: &str, value: i32) -> Vec<u8> {
    field(INT, name, &value.to_be_bytes())
}

fn compound(fields: &[Vec<u8>]) -> Vec<u8> {
    [fields.concat(), vec![0]].concat()
}

fn list(tag: u8, items: &[Vec<u8>]) -> Vec<u8> {
    [
        &[tag][..],
        &(items.len() as u32).to_be_bytes(),
        &items.concat(),
    ]
    .concat()
}

fn state(name: &str) -> Vec<u8> {
    let (base, keys) = name
        .trim_end_matches(']')
        .split_once('[')
        .unwrap_or((name, ""));
    let keys = keys.split(',').filter_map(|pair| pair.split_once('='));
    let keys = Vec::from_iter(keys.map(|(key, value)| field(TEXT, key, &text(value))));
    compound(&[
        field(TEXT, "Name", &text(base)),
        field(COMPOUND, "Properties", &compound(&keys)),
    ])
}

/// A chunk of 1.21 in one biome, whose layers from y = 0 up are each one block. There are at most 15.
pub(crate) fn chunk([x, z]: [i32; 2], biome: &str, layers: &[&str]) -> Vec<u8> {
    let palette = Vec::from_iter(
        layers
            .iter()
            .chain(&["minecraft:cave_air"])
            .map(|it| state(it)),
    );
    let indices = (0..16).flat_map(|y| [17 * y.min(layers.len() as u8); 128]);
    let data = Vec::from_iter(256_u32.to_be_bytes().into_iter().chain(indices));
    let blocks = compound(&[
        field(LIST, "palette", &list(COMPOUND, &palette)),
        field(LONGS, "data", &data),
    ]);
    let biomes = compound(&[field(LIST, "palette", &list(TEXT, &[text(biome)]))]);
    let section = [
        field(1, "Y", &[0]),
        field(COMPOUND, "block_states", &blocks),
        field(COMPOUND, "biomes", &biomes),
    ];
    let fields = [
        int("DataVersion", 3953),
        int("xPos", x),
        int("zPos", z),
        field(TEXT, "Status", &text("minecraft:full")),
        field(LIST, "sections", &list(COMPOUND, &[compound(&section)])),
    ];
    field(COMPOUND, "", &compound(&fields))
}

/// Writes the region that holds these chunks, uncompressed, into a folder.
pub(crate) fn write_region(folder: &Path, chunks: &[([i32; 2], Vec<u8>)]) {
    let mut file = vec![0; 8192];
    for ([x, z], bytes) in chunks {
        let slot = (x.rem_euclid(32) + 32 * z.rem_euclid(32)) as usize;
        let location = (file.len() / 4096 * 256 + 1) as u32;
        file[4 * slot..][..4].copy_from_slice(&location.to_be_bytes());
        file.extend([&(bytes.len() as u32 + 1).to_be_bytes()[..], &[3], bytes].concat());
        file.resize(file.len().next_multiple_of(4096), 0);
    }
    let [x, z] = chunks[0].0.map(|at| at.div_euclid(32));
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join(format!("r.{x}.{z}.mca")), file).unwrap();
}

pub(crate) fn write_level(folder: &Path, [x, y, z]: [i32; 3]) {
    let data = [
        int("DataVersion", 3953),
        int("SpawnX", x),
        int("SpawnY", y),
        int("SpawnZ", z),
    ];
    let level = field(
        COMPOUND,
        "",
        &compound(&[field(COMPOUND, "Data", &compound(&data))]),
    );
    let file = File::create(folder.join("level.dat")).unwrap();
    GzEncoder::new(file, Compression::fast())
        .write_all(&level)
        .unwrap();
}

/// A pack with one picture, of one colour.
pub(crate) fn write_pack(folder: &Path, block: &str, colour: [u8; 3]) {
    let textures = folder.join("assets/minecraft/textures/block");
    fs::create_dir_all(&textures).unwrap();
    let file = File::create(textures.join(block).with_extension("png")).unwrap();
    let mut picture = png::Encoder::new(file, 16, 16);
    picture.set_color(png::ColorType::Rgb);
    picture
        .write_header()
        .unwrap()
        .write_image_data(&colour.repeat(256))
        .unwrap();
}
