//! Says what a `.vox` file holds: `cargo run --example describe -- FILE.vox`.

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use voxweir_voxel::BlockRegistry;

fn describe() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("usage: describe FILE.vox")?;
    voxweir_vox::limits::check_file_size(fs::metadata(&path)?.len())?;
    let mut blocks = BlockRegistry::new();
    let model = voxweir_vox::read(&fs::read(&path)?, &mut blocks)?;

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
