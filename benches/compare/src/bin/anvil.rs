//! Decodes a Minecraft region from its bytes to unpacked blocks, against fastanvil.
//!
//! Each side inflates and parses every chunk, and gives each section of a finished one a palette and an index for
//! each block. Both inflate with zlib-rs, since a program has one `flate2`.

use std::hint::black_box;
use std::io::Cursor;

use fastanvil::{CurrentJavaChunk, Region};
use voxweir_anvil::{Decoder, RegionFile, SECTION_VOLUME, SLOTS, Section};
use voxweir_compare::{Suite, TimeUnit};

const FILE: &str = "minecraft/mca/1.21_r.0.0.mca";

fn ours(bytes: &[u8], decoder: &mut Decoder, mut visit: impl FnMut(&Section)) {
    let mut region = RegionFile::new(Cursor::new(bytes));
    for slot in 0..SLOTS {
        if let Some(stored) = region.read(slot).unwrap()
            && let Some(chunk) = decoder.decode(&stored).unwrap()
        {
            chunk.sections().iter().for_each(&mut visit);
        }
    }
}

/// A section of one block has no indices, on either side.
fn theirs(bytes: &[u8], mut visit: impl FnMut(&[fastanvil::Block], Option<&[u16]>)) {
    let mut region = Region::from_stream(Cursor::new(bytes)).unwrap();
    let mut indices = [0; SECTION_VOLUME];
    for stored in region.iter() {
        let chunk: CurrentJavaChunk = fastnbt::from_bytes(&stored.unwrap().data).unwrap();
        if chunk.status != "minecraft:full" {
            continue;
        }
        for section in chunk.sections.iter().flat_map(|tower| tower.sections()) {
            let blocks = &section.block_states;
            let unpacked = blocks.try_iter_indices().map(|unpacking| {
                for (index, unpacked) in indices.iter_mut().zip(unpacking) {
                    *index = unpacked as u16;
                }
                &indices[..]
            });
            if !blocks.palette().is_empty() {
                visit(blocks.palette(), unpacked);
            }
        }
    }
}

/// fastanvil drops some keys of a state, so only the base names can be compared.
fn assert_same_blocks(bytes: &[u8]) {
    let (mut our_sections, mut their_sections) = (Vec::new(), Vec::new());
    ours(bytes, &mut Decoder::new(), |section| {
        let names = section.palette().map(|block| block.base_name().to_owned());
        let indices = (0..SECTION_VOLUME).map(|block| section.indices().get(block) as u16);
        our_sections.push((Vec::from_iter(names), Vec::from_iter(indices)));
    });
    theirs(bytes, |palette, indices| {
        let names = palette.iter().map(|block| match block.name() {
            "minecraft:air" | "minecraft:cave_air" | "minecraft:void_air" => "air".to_owned(),
            name => name.to_owned(),
        });
        let indices = indices.unwrap_or(&[0; SECTION_VOLUME]);
        their_sections.push((Vec::from_iter(names), indices.to_vec()));
    });
    assert!(!our_sections.is_empty() && our_sections == their_sections);
}

fn main() {
    let mut suite = Suite::from_arguments("anvil");
    let unit = TimeUnit::milliseconds();
    let path = suite.data_file(FILE);
    let row = suite.row("decode", "fastanvil").in_cpu_time();
    match path {
        Some(path) => {
            let bytes = std::fs::read(path).unwrap();
            assert_same_blocks(&bytes);
            row.time(
                unit,
                || ours(&bytes, &mut Decoder::new(), |it| _ = black_box(it)),
                || theirs(&bytes, |palette, indices| _ = black_box((palette, indices))),
            );
        }
        None => row.missing(unit.name(), &format!("give --data DIR, with {FILE} in it")),
    }
    suite.finish();
}
