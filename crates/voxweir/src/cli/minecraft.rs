//! The options for a Minecraft world.

use std::path::PathBuf;

use clap::{Args, value_parser};
use voxweir_anvil::Dimension;

#[derive(Clone, Debug, Default, Args)]
pub(crate) struct DimensionArgument {
    /// Which of a Minecraft world's: overworld, nether, end or NAMESPACE:NAME
    #[arg(long, value_name = "NAME")]
    pub(crate) dimension: Option<Dimension>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Minecraft")]
pub(crate) struct SceneryOptions {
    /// A resource pack or the game's jar, as a folder or an archive; repeat it, and later ones win
    #[arg(long = "pack", value_name = "PATH")]
    pub(crate) packs: Vec<PathBuf>,
    /// Where distant land is kept for the next opening [default: voxweir, in your cache folder]
    #[arg(long, value_name = "FOLDER")]
    pub(crate) cache_dir: Option<PathBuf>,
    /// The most that the cache holds, for all worlds together; 0 uses none
    #[arg(long, value_name = "N", default_value_t = 2048, value_parser = value_parser!(u64).range(..=1 << 24))]
    pub(crate) cache_mib: u64,
}
