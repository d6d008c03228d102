//! The ground, the disk and the rules that the tests' servers have.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use voxweir_net::voxel::*;
use voxweir_net::world::{Edit, NoMesher, Threads, World, WorldOptions};
use voxweir_net::{PlayerId, Rules};

pub(crate) const STONE: BlockId = BlockId::new(1);

/// Stone below y = 0, down to the bottom of one chunk of each level.
pub(crate) struct Slab;

impl Generator for Slab {
    type Region = ();

    fn top(&self) -> i32 {
        0
    }

    fn is_air(&self, key: ChunkKey) -> bool {
        key.coords()[1] != -1
    }

    fn generate_region(&self, _: ChunkKey) {}

    fn generate(&self, key: ChunkKey, (): &()) -> Chunk {
        Chunk::uniform(if self.is_air(key) {
            BlockId::AIR
        } else {
            STONE
        })
    }
}

pub(crate) type Truth = World<Slab, NoMesher>;

pub(crate) fn stepped() -> WorldOptions {
    let mut options = WorldOptions::default();
    (options.threads, options.autosave) = (Threads::Stepped, None);
    options
}

pub(crate) fn truth_on(disk: &Disk) -> Truth {
    let mut blocks = BlockRegistry::new();
    blocks.register(Block::opaque("stone", [99; 3])).unwrap();
    World::with_storage(Slab, NoMesher, blocks, disk.clone(), stepped()).unwrap()
}

#[derive(Clone, Default)]
pub(crate) struct Platters {
    blocks: Option<BlockRegistry>,
    storage: MemoryStorage,
    pub(crate) is_full: bool,
    pub(crate) is_unreadable: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Disk(pub(crate) Arc<Mutex<Platters>>);

impl Disk {
    /// What a power cut would leave.
    pub(crate) fn copy(&self) -> Self {
        Self(Arc::new(Mutex::new(self.0.lock().unwrap().clone())))
    }
}

impl Storage for Disk {
    fn blocks(&self) -> Option<BlockRegistry> {
        self.0.lock().unwrap().blocks.clone()
    }

    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        self.0.lock().unwrap().storage.keys()
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        let mut platters = self.0.lock().unwrap();
        match platters.is_unreadable {
            true => Err(StorageError::new("the disk is scratched")),
            false => platters.storage.read(key),
        }
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.write_with_world_data(chunks, &[], blocks)
    }

    fn keeps_game_data(&self) -> bool {
        true
    }

    fn read_world_data(&mut self) -> Result<BTreeMap<String, GameData>, StorageError> {
        self.0.lock().unwrap().storage.read_world_data()
    }

    fn write_with_world_data(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        world_data: &[(&str, &GameData)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        let mut platters = self.0.lock().unwrap();
        if platters.is_full {
            return Err(StorageError::new("the disk is full"));
        }
        platters.blocks = Some(blocks.clone());
        platters
            .storage
            .write_with_world_data(chunks, world_data, blocks)
    }
}

pub(crate) struct Referee {
    pub(crate) vetoes: fn(&Edit) -> bool,
    /// The edits that it has allowed, in order.
    pub(crate) allowed: Vec<Edit>,
    /// The one player who may see and write game data.
    pub(crate) trusted: Option<PlayerId>,
}

impl Default for Referee {
    fn default() -> Self {
        Self {
            vetoes: |_| false,
            allowed: Vec::new(),
            trusted: None,
        }
    }
}

impl Rules<Slab, NoMesher> for Referee {
    fn check(&mut self, _: PlayerId, edit: &Edit, _: &Truth) -> Result<(), String> {
        if (self.vetoes)(edit) {
            return Err("not\u{1b} there".into());
        }
        self.allowed.push(edit.clone());
        Ok(())
    }

    fn may_write(&mut self, player: PlayerId, _: &DataOwner) -> bool {
        self.trusted == Some(player)
    }

    fn may_see(&mut self, player: PlayerId, _: &DataOwner) -> bool {
        self.trusted == Some(player)
    }
}
