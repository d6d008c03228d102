//! Opening a world by its name.

#[cfg(feature = "minecraft")]
mod cached;
mod extent;
#[cfg(feature = "minecraft")]
mod minecraft;
#[cfg(feature = "net")]
mod remote;
#[cfg(feature = "save")]
mod saves;
#[cfg(feature = "save")]
mod scratch;

use std::path::Path;

use voxweir_mesh::Mesher;
use voxweir_terrain::{HeightmapOptions, ReadOptions};
use voxweir_voxel::{BaseWorld, BlockRegistry, MemoryStorage, Storage};
use voxweir_world::{self as world, World, WorldOptions};

#[cfg(feature = "net")]
pub use self::remote::Remote;
use crate::{Base, HeightmapFile, OpenError, Source, WorldKind};

/// What a program does to a save.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    /// The file is never changed, and another program may be writing it. Edits stay in memory.
    Read,
    /// Edits go to the file, which has one writer at a time.
    #[default]
    Write,
}

/// How to [`open`] a world. Each kind of world ignores the others' options, and a save has recorded its own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct OpenOptions {
    /// Whether a save is written to, as it is by default.
    pub access: Access,
    /// Which terrain.
    pub seed: u64,
    /// Whether a `.vox` scene's glass and emitters are plain opaque blocks. By default they are not.
    pub no_materials: bool,
    /// How a heightmap's pixels give heights, and which are voids.
    pub reading: ReadOptions,
    /// How high and how wide a heightmap is in blocks.
    pub heightmap: HeightmapOptions,
    /// Which dimension of a Minecraft world, and the like.
    #[cfg(feature = "minecraft")]
    pub minecraft: voxweir_anvil::OpenOptions,
}

/// Opens a world of any [kind](WorldKind). It blocks while it reads the file, or joins the server.
///
/// # Errors
/// If the name is of no kind, its format's feature is off, or its file is missing, damaged or in use.
pub fn open(name: impl AsRef<Path>, options: &OpenOptions) -> Result<Opened, OpenError> {
    let name = name.as_ref();
    Opened::new(match WorldKind::of(name).ok_or(OpenError::UnknownName)? {
        WorldKind::Empty => Base::Empty,
        WorldKind::Terrain => Base::Terrain { seed: options.seed },
        WorldKind::Heightmap => Base::Heightmap(HeightmapFile::read(name, options)?),
        #[cfg(feature = "vox")]
        WorldKind::Vox => {
            let file = crate::VoxFile::new(crate::read_vox_file(name)?);
            Base::Vox(if options.no_materials {
                file.without_materials()
            } else {
                file
            })
        }
        #[cfg(feature = "save")]
        WorldKind::Save => return Opened::from_save(name, options.access),
        #[cfg(feature = "minecraft")]
        WorldKind::Minecraft => {
            Base::Minecraft(crate::MinecraftWorld::open(name, &options.minecraft)?)
        }
        #[cfg(feature = "net")]
        WorldKind::Invite => return Opened::from_invite(name),
        #[allow(unreachable_patterns, reason = "the features may be on")]
        kind => {
            return Err(OpenError::FeatureOff(match kind {
                WorldKind::Vox => "vox",
                WorldKind::Minecraft => "minecraft",
                WorldKind::Invite => "net",
                _ => "save",
            }));
        }
    })
}

/// A world that is ready to start. Register your own blocks, and then call [`into_world`](Self::into_world).
#[derive(Debug)]
pub struct Opened {
    base: Base,
    source: Source,
    blocks: BlockRegistry,
    outlier_count: usize,
    is_scene: bool,
    /// What a server's limit leaves room for.
    most_chunks_in_view: usize,
    #[cfg(feature = "net")]
    remote: Option<Remote>,
    #[cfg(feature = "save")]
    save: Option<(voxweir_save::Save, Access)>,
    #[cfg(feature = "minecraft")]
    packs: Option<voxweir_pack::Packs>,
    #[cfg(feature = "minecraft")]
    cache: Option<voxweir_save::ViewCache>,
}

impl Opened {
    /// A world with no edits and no save.
    ///
    /// # Errors
    /// If the base is a file that is damaged, or whose format's feature is off.
    pub fn new(base: Base) -> Result<Self, OpenError> {
        Self::with_blocks(base, BlockRegistry::new())
    }

    /// The base world's blocks are added to `blocks`.
    fn with_blocks(base: Base, mut blocks: BlockRegistry) -> Result<Self, OpenError> {
        let (source, outlier_count) = base.source(&mut blocks)?;
        Ok(Self {
            is_scene: matches!(&source, Source::Model(model) if !model.model().is_empty()),
            base,
            source,
            blocks,
            outlier_count,
            most_chunks_in_view: usize::MAX,
            #[cfg(feature = "net")]
            remote: None,
            #[cfg(feature = "save")]
            save: None,
            #[cfg(feature = "minecraft")]
            packs: None,
            #[cfg(feature = "minecraft")]
            cache: None,
        })
    }

    /// What the source was made from. Keep a clone to make a save of the world later.
    pub fn base(&self) -> &Base {
        &self.base
    }

    /// The base world.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The base world alone, for a program that needs no [`World`].
    pub fn into_source(self) -> Source {
        self.source
    }

    /// Whether the base world is a MagicaVoxel scene that has blocks, here or on a server.
    pub fn is_scene(&self) -> bool {
        self.is_scene
    }

    /// The save's blocks, and then those of the base world.
    pub fn blocks(&self) -> &BlockRegistry {
        &self.blocks
    }

    /// For registering blocks of your own. One that the save already names keeps its number.
    pub fn blocks_mut(&mut self) -> &mut BlockRegistry {
        &mut self.blocks
    }

    /// How many of a heightmap's pixels became voids for lying so far from the rest as to flatten it.
    /// Tell the user of a new world. [`NoData::None`](voxweir_terrain::NoData::None) keeps them.
    pub fn outlier_count(&self) -> usize {
        self.outlier_count
    }

    /// Starts the world. Unless it is a save that is open for writing, its edits are kept in memory.
    ///
    /// # Errors
    /// As [`World::with_storage`].
    pub fn into_world<M: Mesher>(
        self,
        mesher: M,
        options: WorldOptions,
    ) -> Result<World<Source, M>, world::OpenError> {
        self.into_world_over(|source| source, mesher, options)
    }

    /// As [`into_world`](Self::into_world), with the base world inside a wrapper of your own. A save records
    /// only the source, so the wrapper must give the source's blocks.
    ///
    /// # Errors
    /// As [`World::with_storage`].
    #[allow(unused_mut, reason = "only a save is taken out")]
    pub fn into_world_over<G: BaseWorld, M: Mesher>(
        mut self,
        wrap: impl FnOnce(Source) -> G,
        mesher: M,
        options: WorldOptions,
    ) -> Result<World<G, M>, world::OpenError> {
        #[cfg(feature = "save")]
        if let Some((save, access)) = self.save.take() {
            return match access {
                Access::Read => self.start(wrap, mesher, scratch::Scratch::over(save), options),
                Access::Write => self.start(wrap, mesher, save, options),
            };
        }
        #[cfg(feature = "minecraft")]
        if let Some(cache) = self.cache.take() {
            return self.start(wrap, mesher, cached::Cached::new(cache), options);
        }
        self.start(wrap, mesher, MemoryStorage::default(), options)
    }

    fn start<G: BaseWorld, M: Mesher>(
        self,
        wrap: impl FnOnce(Source) -> G,
        mesher: M,
        storage: impl Storage,
        mut options: WorldOptions,
    ) -> Result<World<G, M>, world::OpenError> {
        options.max_chunks_in_view = options.max_chunks_in_view.min(self.most_chunks_in_view);
        World::with_storage(wrap(self.source), mesher, self.blocks, storage, options)
    }
}
