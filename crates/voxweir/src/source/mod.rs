//! The worlds that the command line can name.

mod base;
mod generator;
mod heightmap;
mod main_part;
mod record;
mod scratch;
mod shared;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use voxweir_mesh::GreedyMesher;
use voxweir_save::Save;
use voxweir_voxel::{
    BlockBox, BlockRegistry, Chunk, ChunkKey, Extent, Generator, MemoryStorage, Storage,
};
use voxweir_world::{World, WorldOptions};

pub(crate) use self::base::{BaseWorld, read_vox_file};
pub(crate) use self::generator::Source;
use self::scratch::Scratch;
pub(crate) use self::shared::SharedSave;
use crate::cli;
pub(crate) use crate::output::SAVE_EXTENSION;
use crate::output::{self, has_extension};

pub(crate) type AppWorld = World<Source, GreedyMesher>;

/// What a command does to a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// A world, ready to be streamed.
pub(crate) struct Opened {
    pub(crate) source: Source,
    pub(crate) blocks: BlockRegistry,
    /// The edits, if the world is a save.
    pub(crate) save: Option<Save>,
    /// What `source` was made from, with which to make a save.
    pub(crate) base: BaseWorld,
    access: Access,
}

pub(crate) fn open(options: &cli::WorldOptions, access: Access) -> Result<Opened> {
    open_named(&options.world, options.seed, &options.heightmap, access)
}

pub(crate) fn open_named(
    world: &Path,
    seed: u64,
    heightmap: &cli::HeightmapArguments,
    access: Access,
) -> Result<Opened> {
    heightmap::check_arguments(world, heightmap)?;
    if has_extension(world, SAVE_EXTENSION) {
        return open_save(world, access);
    }
    let base = BaseWorld::named(world, seed, heightmap)?;
    Opened::new(base, None, access).with_context(|| format!("cannot read {}", world.display()))
}

pub(crate) fn open_save(path: &Path, access: Access) -> Result<Opened> {
    check_is_there(path)?;
    let open = || {
        let save = match access {
            Access::Read => Save::open_read_only(path)?,
            Access::Write => Save::open(path)?,
        };
        for damage in save.unclaimed_records() {
            output::log(format_args!(
                "warning: {damage}, so some edits may be missing; run `voxweir verify`"
            ));
        }
        Opened::new(BaseWorld::decode(save.base_world()?)?, Some(save), access)
    };
    open().with_context(|| format!("cannot open {}", path.display()))
}

pub(crate) fn check_is_there(save: &Path) -> Result<()> {
    let name = save.display();
    ensure!(
        save.try_exists().unwrap_or(true),
        "cannot open {name}: there is no such file; `voxweir new` makes a save"
    );
    Ok(())
}

impl Opened {
    fn new(base: BaseWorld, save: Option<Save>, access: Access) -> Result<Self> {
        let mut blocks = save.as_ref().map(Save::blocks).cloned().unwrap_or_default();
        let source = base.source(&mut blocks)?;
        Ok(Self {
            source,
            blocks,
            save,
            base,
            access,
        })
    }

    /// Where the blocks are, edits included. It reads the stored chunks that might widen it.
    pub(crate) fn extent(&mut self) -> Extent {
        let (save, mut bounds) = match (&mut self.save, self.source.extent()) {
            (Some(save), Extent::Bounded(bounds)) => (save, Some(bounds)),
            (Some(save), Extent::Empty) => (save, None),
            (_, extent) => return extent,
        };
        let keys: Vec<_> = save.chunk_keys().filter(|key| key.level() == 0).collect();
        for key in keys {
            let whole = key.bounds();
            if bounds.is_none_or(|bounds| bounds.union(whole) != bounds) {
                // A damaged record is reported when it is streamed.
                let filled = save
                    .read_chunk(key)
                    .map_or(Some(whole), |chunk| filled_part(key, &chunk?));
                bounds = bounds.into_iter().chain(filled).reduce(BlockBox::union);
            }
        }
        bounds.map_or(Extent::Empty, Extent::Bounded)
    }

    /// Starts the world. Unless it is a save that is open for writing, its edits are kept in memory.
    pub(crate) fn into_world(mut self, options: WorldOptions) -> Result<AppWorld> {
        match (self.save.take(), self.access) {
            (Some(save), Access::Read) => self.into_world_on(Scratch::over(save), options),
            (Some(save), Access::Write) => self.into_world_on(save, options),
            (None, _) => self.into_world_on(MemoryStorage::default(), options),
        }
    }

    pub(crate) fn into_world_on(
        self,
        storage: impl Storage,
        options: WorldOptions,
    ) -> Result<AppWorld> {
        let mesher = GreedyMesher::new();
        Ok(World::with_storage(
            self.source,
            mesher,
            self.blocks,
            storage,
            options,
        )?)
    }
}

fn filled_part(key: ChunkKey, chunk: &Chunk) -> Option<BlockBox> {
    if let Some(block) = chunk.as_uniform() {
        return (!block.is_air()).then(|| key.bounds());
    }
    let positions = chunk.non_air().map(|(voxel, _)| key.block_at(voxel));
    positions
        .map(|at| BlockBox::new(at, at))
        .reduce(BlockBox::union)
}
