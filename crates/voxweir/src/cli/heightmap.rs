//! The options of a heightmap.

use clap::{Args, value_parser};
use voxweir_terrain::{HeightEncoding, Heightmap, HeightmapOptions, NoData, ReadOptions};

use super::values;

#[derive(Clone, Debug, Default, PartialEq, Args)]
pub(crate) struct HeightmapArguments {
    /// The y of a heightmap's highest point; its lowest is at 0 [default: 256]
    #[arg(long, value_name = "BLOCKS", allow_negative_numbers = true)]
    height: Option<u16>,
    /// How many blocks apart a heightmap's pixels are [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Heightmap::MAX_SCALE)), allow_negative_numbers = true)]
    scale: Option<u32>,
    /// The heightmap is not grey: its heights are R*65536 + G*256 + B
    #[arg(long)]
    terrain_rgb: bool,
    /// The value of a heightmap's voids, which are air [default: what the file declares, and far outliers]
    #[arg(long, value_name = "VALUE|none", value_parser = no_data, allow_hyphen_values = true)]
    no_data: Option<NoData>,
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

    pub(crate) fn reading(&self) -> ReadOptions {
        let mut reading = ReadOptions::default();
        reading.no_data = self.no_data.unwrap_or_default();
        if self.terrain_rgb {
            reading.encoding = HeightEncoding::TerrainRgb;
        }
        reading
    }
}

fn no_data(text: &str) -> Result<NoData, String> {
    if text.trim().eq_ignore_ascii_case("none") {
        return Ok(NoData::None);
    }
    let value = values::number(text).map(NoData::Value);
    value.ok_or_else(|| "expected a pixel's value, such as -9999, or `none`".to_owned())
}
