//! A Minecraft world as a base, and its import into a save.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use voxweir_anvil::{AnvilWorld, Dimension, OpenOptions, Scenery};
use voxweir_save::{Save, SaveBuilder, SaveError};
use voxweir_voxel::{BaseWorld, BlockBox, BlockId, BlockPos, BlockRegistry, ChunkKey};
use voxweir_world::{Budget, NoMesher, World, WorldOptions};

use super::{Arrival, Base};
use crate::OpenError;

/// How far above the ground a first view is, if there is room.
const LOOKOUT: i32 = 24;

/// How many columns an import reads ahead of the one that it writes.
const COLUMNS_AHEAD: usize = 64;

/// One dimension of a Minecraft Java world, which is only ever read. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct MinecraftWorld {
    anvil: AnvilWorld,
    /// Free of links, so that every name for the world shares one cache.
    pub(crate) path: PathBuf,
    pub(super) arrival: Arrival,
}

impl MinecraftWorld {
    /// Opens a world's folder, its `level.dat`, a zip or a region. It reads only a few chunks.
    ///
    /// # Errors
    /// As [`AnvilWorld::open_with`].
    pub fn open(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self, OpenError> {
        let canonical = path.as_ref().canonicalize()?;
        let anvil = AnvilWorld::open_with(path, options)?;
        let folder = canonical
            .parent()
            .filter(|_| canonical.ends_with("level.dat"));
        Ok(Self {
            arrival: arrival(&anvil),
            path: folder.unwrap_or(&canonical).to_owned(),
            anvil,
        })
    }

    /// The reader, which also keeps the list of [damaged chunks](AnvilWorld::damage).
    pub fn anvil(&self) -> &AnvilWorld {
        &self.anvil
    }

    /// The chunks of a level that may have blocks within a box, a column after another. Above the level at which a chunk
    /// is as wide as a region, each comes once for every region in it.
    pub fn chunks(&self, within: BlockBox, level: u8) -> impl Iterator<Item = ChunkKey> {
        self.columns(within, level)
            .flat_map(move |column| ChunkKey::covering(column, level))
    }

    fn columns(&self, within: BlockBox, level: u8) -> impl Iterator<Item = BlockBox> {
        let heights = self.anvil.heights();
        let regions = self.anvil.regions().filter_map(move |[x, z]| {
            let first = BlockPos::new(512 * x, heights.start, 512 * z);
            let last = BlockPos::new(first.x + 511, heights.end - 1, first.z + 511);
            BlockBox::new(first, last).intersection(within)
        });
        regions.flat_map(move |region| {
            let (low, high) = (region.min(), region.max());
            let floor =
                ChunkKey::covering(BlockBox::new(low, BlockPos { y: low.y, ..high }), level);
            floor
                .filter(|&key| !self.anvil.is_known_air(key))
                .map(move |key| {
                    let corner = key.origin();
                    BlockBox::new(
                        BlockPos { y: low.y, ..corner },
                        BlockPos {
                            y: high.y,
                            ..corner
                        },
                    )
                })
        })
    }

    /// Copies the world into a new save that stands alone, and opens that for writing. The file appears whole or not
    /// at all. Damaged chunks are left out, so ask [the reader](Self::anvil) for them afterwards.
    ///
    /// `progress` is told how many columns are done, and of how many. An error from it ends the import.
    ///
    /// # Errors
    /// As [`Save::create`], or if a region cannot be read.
    pub fn import(
        &self,
        path: impl AsRef<Path>,
        blocks: BlockRegistry,
        mut progress: impl FnMut(u64, u64) -> io::Result<()>,
    ) -> Result<Save, SaveError> {
        let mut save = SaveBuilder::new(path, &Base::Imported(self.arrival).encode())?;
        let scenery = Scenery::new(self.anvil.clone());
        let mut world = World::new(scenery, NoMesher, blocks, WorldOptions::default())
            .map_err(io::Error::other)?;
        let total = self.columns(BlockBox::LIMIT, 0).count() as u64;
        let (mut columns, mut asked) = (self.columns(BlockBox::LIMIT, 0), VecDeque::new());
        for done in 0.. {
            progress(done, total)?;
            for column in columns.by_ref().take(COLUMNS_AHEAD - asked.len()) {
                asked.push_back((column, world.load_area(column).map_err(io::Error::other)?));
            }
            let Some((column, area)) = asked.pop_front() else {
                break;
            };
            loop {
                drop(world.update(&[], Budget::UNLIMITED));
                if let Some(error) = world.pop_error() {
                    return Err(io::Error::other(error).into());
                } else if world.is_area_ready(area) {
                    break;
                }
                world.wait(Duration::from_millis(50));
            }
            for key in ChunkKey::covering(column, 0) {
                if let Some(chunk) = world
                    .chunk(key)
                    .filter(|it| it.as_uniform() != Some(BlockId::AIR))
                {
                    save.add(key, chunk)?;
                }
            }
            world.release_area(area);
        }
        save.finish(world.blocks())
    }
}

/// Rises from the start while there is room, and looks toward the middle of the world.
fn arrival(world: &AnvilWorld) -> Arrival {
    let feet = (world
        .start()
        .or(world.spawn())
        .filter(|it| it.is_within_limit()))
    .unwrap_or(BlockPos::new(0, 64, 0));
    let chunk = world.game_chunk([feet.x >> 4, feet.z >> 4]).ok().flatten();
    let is_roof = |&rise: &i32| {
        let block = chunk
            .as_ref()
            .and_then(|it| it.block(feet.offset([0, rise, 0])));
        block.is_some_and(|it| it.is_opaque_cube())
    };
    let has_sky = !matches!(world.dimension(), Dimension::Nether | Dimension::End);
    let roof = (2..LOOKOUT).find(is_roof).filter(|_| !has_sky);
    let highest = (0..256).rfind(is_roof).filter(|_| has_sky).unwrap_or(0);
    let rise = roof.map_or(highest + LOOKOUT, |roof| roof / 2);
    let [x, z] = world.bounds().map_or([0.0, -1.0], |bounds| {
        let [low, high] = [bounds.min(), bounds.max()];
        [
            low.x.midpoint(high.x) - feet.x,
            low.z.midpoint(high.z) - feet.z,
        ]
        .map(f64::from)
    });
    Arrival {
        eye: feet.offset([0, rise, 0]),
        yaw: x.atan2(-z).to_degrees() as i16,
        pitch: -rise.min(LOOKOUT) as i8,
        has_sky,
    }
}
