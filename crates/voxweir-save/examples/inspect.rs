//! Checks a save and counts its chunks at each level. With no argument, it makes one to look at.
//!
//! `cargo run -p voxweir-save --example inspect -- world.voxweir`

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use voxweir_save::voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey};
use voxweir_save::{Save, verify};

fn make_a_floor(path: &Path) -> Result<(), Box<dyn Error>> {
    let mut blocks = BlockRegistry::new();
    let tile = blocks.register(Block::opaque("tile", [200, 190, 170]))?;
    let floor = Chunk::from_fn(|voxel| {
        if voxel.to_array()[1] == 0 {
            tile
        } else {
            BlockId::AIR
        }
    });
    let batch: Vec<_> = (0..16)
        .map(|i| (ChunkKey::new(0, [i % 4, 0, i / 4]), &floor))
        .collect();
    let mut save = Save::create(path, b"nothing but air", &blocks)?;
    save.write_chunks(&batch, &blocks)?;
    Ok(save.close()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let mut path = scratch.path().join("floor.voxweir");
    match std::env::args_os().nth(1) {
        Some(given) => path = PathBuf::from(given),
        None => make_a_floor(&path)?,
    }

    let save = Save::open_read_only(&path)?;
    println!("base world: {} bytes", save.base_world()?.len());
    println!("kinds of block: {}", save.blocks().as_slice().len());
    let mut levels = BTreeMap::new();
    for key in save.chunk_keys() {
        *levels.entry(key.level()).or_insert(0) += 1;
    }
    for (level, chunks) in levels {
        println!("level {level}: {chunks} chunks");
    }
    let found = verify(&path)?;
    found.damaged.iter().for_each(|damage| println!("{damage}"));
    println!("{} records are sound", found.sound);
    if let Some(problem) = &found.structure {
        println!("its structure is damaged: {problem}");
    }
    if !found.is_sound() {
        return Err("the save is damaged; `voxweir_save::repair` keeps what is sound".into());
    }
    Ok(())
}
