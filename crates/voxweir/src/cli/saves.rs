//! The arguments of the commands that work on saves.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::{DimensionArgument, HeightmapArguments, WorldOptions, values};

#[derive(Debug, Args)]
pub(crate) struct NewArguments {
    /// The file to make, which ends in .voxweir; nothing is ever overwritten
    pub(crate) save: PathBuf,
    /// What it starts as: `terrain`, `empty`, a .vox file, a heightmap, a Minecraft world or another save
    #[arg(long, value_name = "WORLD", default_value = "terrain")]
    pub(crate) from: PathBuf,
    /// Which terrain
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = values::seed, allow_negative_numbers = true)]
    pub(crate) seed: u64,
    #[command(flatten)]
    pub(crate) heightmap: HeightmapArguments,
    #[command(flatten)]
    pub(crate) dimension: DimensionArgument,
    /// A .vox file's glass and emitters are plain opaque blocks
    #[arg(long)]
    pub(crate) no_materials: bool,
    /// Print the save's name as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

impl NewArguments {
    pub(crate) fn world_options(&self) -> WorldOptions {
        WorldOptions {
            seed: self.seed,
            heightmap: self.heightmap.clone(),
            dimension: self.dimension.clone(),
            no_materials: self.no_materials,
            ..WorldOptions::of(&self.from, None, None)
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct EditArguments {
    /// The save to change, made by `voxweir new`, or a server's .invite
    pub(crate) save: PathBuf,
    /// The commands; `-` is standard input, run line by line as it comes
    pub(crate) script: PathBuf,
    /// A stamp's glass and emitters are plain opaque blocks
    #[arg(long)]
    pub(crate) no_materials: bool,
    /// Your own blocks, for the script to name: a TOML description, or a folder with a materials.toml
    #[arg(long, value_name = "SET.toml")]
    pub(crate) blocks: Option<PathBuf>,
    /// Print {"saved":LINE} in place of "saved LINE"
    #[arg(long)]
    pub(crate) json: bool,
    /// What others on a server see you as
    #[arg(long, value_name = "NAME", default_value = "script")]
    name: String,
    /// Worker threads [default: the physical cores, less one or two]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    threads: Option<NonZeroUsize>,
    /// The most memory for chunks and edits; at the cap, work waits
    #[arg(long, value_name = "N", value_parser = values::ram_mib)]
    ram_mib: Option<u64>,
}

impl EditArguments {
    pub(crate) fn world_options(&self) -> WorldOptions {
        WorldOptions {
            name: self.name.clone(),
            ..WorldOptions::of(&self.save, self.threads, self.ram_mib)
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct VerifyArguments {
    /// The save to check
    pub(crate) save: PathBuf,
    /// Set damaged records aside in the file, so that their chunks are as before any edit
    #[arg(long)]
    pub(crate) repair: bool,
    /// Print the findings as JSON
    #[arg(long)]
    pub(crate) json: bool,
}
