//! Says what a `.vox` file holds: `cargo run --example describe -- FILE.vox`.
//! With no file, it writes a staircase in memory and describes that.

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use voxweir_vox::voxel::{BlockPos, BlockRegistry};

fn file_or_staircase() -> Result<Vec<u8>, Box<dyn Error>> {
    if let Some(path) = env::args_os().nth(1) {
        voxweir_vox::limits::check_file_size(fs::metadata(&path)?.len())?;
        return Ok(fs::read(&path)?);
    }
    let mut writer = voxweir_vox::Writer::new();
    for step in 0..100 {
        writer.add(BlockPos::new(step, step, 0), [200, step as u8, 0])?;
    }
    Ok(writer.finish())
}

fn describe() -> Result<(), Box<dyn Error>> {
    let mut blocks = BlockRegistry::new();
    let model = voxweir_vox::read(&file_or_staircase()?, &mut blocks)?;

    if env::args_os().len() == 1 {
        assert_eq!(model.block_count(), 100, "the staircase reads back whole");
    }
    let colours = blocks.as_slice().len() - 1;
    println!("{} voxels of {colours} colours", model.block_count());
    if let Some(bounds) = model.bounds() {
        let chunks = model.chunk_keys().len();
        println!(
            "from {} to {}, in {chunks} chunks",
            bounds.min(),
            bounds.max()
        );
    }
    Ok(())
}

fn main() -> ExitCode {
    describe().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
