//! The options of a heightmap.

use clap::{Args, value_parser};
use voxweir_terrain::{HeightEncoding, Heightmap, HeightmapOptions};

#[derive(Debug, Default, PartialEq, Args)]
pub(crate) struct HeightmapArguments {
    /// The y of a .png heightmap's highest point; its lowest is at 0 [default: 256]
    #[arg(long, value_name = "BLOCKS", allow_negative_numbers = true)]
    height: Option<u16>,
    /// How many blocks apart a heightmap's pixels are [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Heightmap::MAX_SCALE)), allow_negative_numbers = true)]
    scale: Option<u32>,
    /// The heightmap is not grey: its heights are R*65536 + G*256 + B
    #[arg(long)]
    terrain_rgb: bool,
}

impl HeightmapArguments {
    pub(crate) fn are_given(&self) -> bool {
        *self != Self::default()
    }

    pub(crate) fn options(&self) -> HeightmapOptions {
        let mut options = HeightmapOptions::default();
        options.height = self.height.unwrap_or(options.height);
        options.scale = self.scale.unwrap_or(options.scale);
        options
    }

    pub(crate) fn encoding(&self) -> HeightEncoding {
        if self.terrain_rgb {
            HeightEncoding::TerrainRgb
        } else {
            HeightEncoding::Grey
        }
    }
}
