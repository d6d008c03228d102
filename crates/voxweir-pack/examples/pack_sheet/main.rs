//! Draws some blocks as a stack of packs shows them, or as a tiny pack of its own does:
//! `cargo run -p voxweir-pack --example pack_sheet -- [OUT.png [PACK...]]`.

mod fallbacks;
mod sheet;
mod tiny_pack;

use std::error::Error;
use std::process::ExitCode;

use voxweir_pack::Packs;
use voxweir_pack::materials::{BlockTable, MaterialSet};
use voxweir_pack::voxel::BlockRegistry;

use crate::sheet::Sheet;

fn main() -> ExitCode {
    let result = run().inspect_err(|error| eprintln!("error: {error}"));
    result.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().unwrap_or_else(|| "pack_sheet.png".into());
    let (packs, names) = match arguments.len() {
        0 => (Packs::from_iter([tiny_pack::make()?]), tiny_pack::NAMES),
        _ => (Packs::open(arguments)?, fallbacks::NAMES),
    };

    let (mut blocks, mut ids) = (BlockRegistry::new(), Vec::new());
    for name in names.split_whitespace() {
        ids.push(blocks.register(packs.block(&fallbacks::block(name)))?);
    }
    let mut set = MaterialSet::new();
    let report = packs.add_materials(&mut set, blocks.as_slice(), |block, _| {
        match block.base_name() {
            "minecraft:water" => Some([70, 120, 225]),
            _ => Some([125, 190, 95]),
        }
    });
    for problem in report.problems() {
        eprintln!("warning: {problem}");
    }
    let mut table = BlockTable::new(set.bake()?);
    table.catch_up(&blocks);

    let mut sheet = Sheet::new(ids.len());
    for (tile, (&id, block)) in ids.iter().zip(&blocks.as_slice()[1..]).enumerate() {
        sheet.draw(tile, block.shape(), id, &table);
    }
    sheet.save(&path)?;
    let (all, textured) = (ids.len(), report.textured_blocks());
    println!("wrote {all} blocks to {path}, of which {textured} have textures");
    Ok(())
}
