//! The generator itself.

use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey, Generator, RegistryError};

use crate::caves::Caves;
use crate::field::{Dice, Seeds};
use crate::forest::LAST_LEVEL_WITH_TREES;
use crate::lattice::{Area, to_plane};
use crate::material::{self, Palette};
use crate::region::{Footprint, TerrainRegion};
use crate::relief::Relief;
use crate::survey::{Climate, Survey};
use crate::viewpoint::{self, Viewpoint};
use crate::{fill, tree};

/// No cave or sea is deeper, at full detail.
const BEDROCK_TOP: i64 = -70;

/// An endless landscape, decided by a seed.
///
/// The sea's blocks end at the plane y = 0 at every level of detail, and all open ground below it is
/// under water. Peaks reach about y = 380, and beneath y = −70 there is only stone. Caves exist
/// only at full detail. Trees keep their places for two more levels, and then merge into a canopy.
#[derive(Clone, Debug)]
pub struct Terrain {
    seed: u64,
    palette: Palette,
    relief: Relief,
    climate: Climate,
    caves: Caves,
    trees: Dice,
}

impl Terrain {
    /// Names the landscape that each seed gives. A save records it, so any change to the output,
    /// or to the blocks' names and colours, takes a new number.
    pub const VERSION: u32 = 1;

    /// The terrain of a seed. It adds its blocks to `blocks`: `water`, `stone`, `slate`, `basalt`,
    /// `dirt`, `grass`, `meadow`, `moss`, `sand`, `silt`, `snow`, `wood`, `birch`, `leaves`,
    /// `needles` and `amber`.
    ///
    /// # Errors
    /// If `blocks` is full, or has a different block of one of those names. It is then unchanged.
    pub fn new(seed: u64, blocks: &mut BlockRegistry) -> Result<Self, RegistryError> {
        let seeds = &mut Seeds::new(seed);
        Ok(Self {
            seed,
            palette: material::register(blocks)?,
            relief: Relief::new(seeds),
            climate: Climate::new(seeds),
            caves: Caves::new(seeds),
            trees: seeds.dice(),
        })
    }

    /// The seed that it was made from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The y of the first block above the ground in a column, at full detail. Trees and water are
    /// not ground, so in the sea it is negative.
    pub fn surface_height(&self, x: i32, z: i32) -> i32 {
        let point = [x, z].map(i64::from);
        let top = self.survey(Area::point(point), 0).ground(point).top(0);
        self.caves.map(Area::point(point)).lowered_top(point, top)
    }

    /// A place to start: in the open air near the origin, facing roughly east, with as much water,
    /// forest and mountain in sight as can be found, and if possible a clear way along +x.
    ///
    /// This searches a map, which takes as long as making a hundred chunks or so.
    pub fn viewpoint(&self) -> Viewpoint {
        viewpoint::search(|area, level| self.survey(area, level))
    }

    fn survey(&self, area: Area, level: u8) -> Survey {
        Survey::new(&self.relief, &self.climate, area, level)
    }
}

impl Generator for Terrain {
    type Region = TerrainRegion;

    fn top(&self) -> i32 {
        Relief::CEILING.ceil() as i32 + tree::MAX_HEIGHT + 1
    }

    fn is_air(&self, key: ChunkKey) -> bool {
        // Rounding lifts the ground by half a voxel at most, which cannot fill the voxel above a
        // border that the true height does not reach.
        let bottom = f64::from(key.coords()[1]) * f64::from(key.width());
        let clearance = bottom - f64::from(tree::MAX_HEIGHT + 1);
        if clearance < Relief::LOWLAND_CEILING {
            return false;
        } else if clearance >= Relief::CEILING {
            return true;
        }
        // Trees lean in from outside, and their heights rest on samples further out still.
        let half_width = i64::from(key.width() / 2);
        let reach = half_width + tree::MAX_RADIUS + Survey::outline_spacing(key.level());
        let centre = Footprint::of(key).area().min.map(|c| c + half_width);
        let radius = reach as f64 * std::f64::consts::SQRT_2;
        clearance >= self.relief.ceiling_near(to_plane(centre), radius)
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        // A coarse sea is a voxel deep at least, which never takes it out of the chunk beneath y = 0.
        let top = (i64::from(key.coords()[1]) + 1) * i64::from(key.width());
        top + i64::from(key.voxel_width()) <= BEDROCK_TOP
    }

    fn generate_region(&self, region: ChunkKey) -> TerrainRegion {
        let (footprint, level) = (Footprint::of(region), region.level());
        let margin = if level <= LAST_LEVEL_WITH_TREES {
            tree::MAX_RADIUS
        } else {
            0
        };
        let area = footprint.area().grown(margin);
        let caves = (level == 0).then(|| self.caves.map(area));
        TerrainRegion::new(
            footprint,
            &self.survey(area, level),
            caves.as_ref(),
            self.trees,
        )
    }

    fn region_bytes(&self, region: &TerrainRegion) -> usize {
        region.bytes()
    }

    fn generate(&self, key: ChunkKey, region: &TerrainRegion) -> Chunk {
        fill::chunk(region, key.coords()[1], &self.palette)
    }
}
