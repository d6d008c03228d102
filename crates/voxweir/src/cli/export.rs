//! The arguments of `export`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use voxweir_voxel::{BlockBox, MAX_LEVEL};

use super::{WorldOptions, values};

#[derive(Debug, Args)]
#[command(mut_arg("world", |world| world.required(true).default_value(None)))]
pub(crate) struct ExportArguments {
    /// Where to write the blocks: CSV with a row for each, or a MagicaVoxel file
    #[arg(short, long, value_name = "OUT.csv|OUT.vox")]
    pub(crate) output: PathBuf,
    /// Only the blocks between these corners, both included; terrain needs it
    #[arg(long = "box", value_name = "X0,Y0,Z0,X1,Y1,Z1", value_parser = values::block_box, allow_hyphen_values = true)]
    pub(crate) within: Option<BlockBox>,
    /// Also write the air inside the box
    #[arg(long, requires = "within")]
    pub(crate) air: bool,
    /// The CSV's columns, with commas between them [default: x,y,z,r,g,b]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    pub(crate) columns: Option<Vec<Column>>,
    /// Write the voxels of this level of detail, each at its lowest block
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u8).range(..=i64::from(MAX_LEVEL)))]
    pub(crate) level: u8,
    /// Print the number of blocks as JSON
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Column {
    X,
    Y,
    Z,
    R,
    G,
    B,
    Block,
    Sky,
    Light,
}

impl ExportArguments {
    pub(crate) fn needs_light(&self) -> bool {
        (self.columns().iter()).any(|column| matches!(column, Column::Sky | Column::Light))
    }

    pub(crate) fn columns(&self) -> &[Column] {
        use Column::{B, G, R, X, Y, Z};
        self.columns.as_deref().unwrap_or(&[X, Y, Z, R, G, B])
    }
}
