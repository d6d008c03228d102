//! A small generator, a mesher whose output shows what it was given, and a model of the screen.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};
use voxweir_mesh::{MeshChange, MeshData, Mesher, Neighbourhood, SwapGroup};
use voxweir_voxel::*;
use voxweir_world::{Budget, Edit, EditError, Threads, Viewer, World, WorldOptions};

pub(crate) const STONE: BlockId = BlockId::new(1);
pub(crate) const BRICK: BlockId = BlockId::new(2);

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// What a test can see and change of the code that runs on other threads.
#[derive(Default)]
pub(crate) struct Probe {
    pub(crate) generated: Mutex<Vec<ChunkKey>>,
    pub(crate) air_questions: AtomicUsize,
    pub(crate) regions_made: AtomicUsize,
    pub(crate) recycled_meshes: AtomicUsize,
    pub(crate) stored: Mutex<MemoryStorage>,
    pub(crate) views: Mutex<BTreeMap<ChunkKey, Vec<u8>>>,
    /// How many chunks have been read.
    pub(crate) reads: AtomicUsize,
    /// How many chunks have been written.
    pub(crate) writes: AtomicUsize,
    /// Whether the slab goes all the way down.
    pub(crate) is_deep: AtomicBool,
    pub(crate) finest_buried_level: AtomicUsize,
    /// Whether a chunk that samples only air has an empty mesh.
    pub(crate) skips_air: AtomicBool,
    /// How much further than one voxel the mesher says that it reads.
    pub(crate) extra_reach: AtomicUsize,
    pub(crate) drops_game_data: AtomicBool,
    pub(crate) break_regions: AtomicBool,
    pub(crate) break_chunks: AtomicBool,
    pub(crate) break_meshes: AtomicBool,
    pub(crate) break_reads: AtomicBool,
    pub(crate) break_writes: AtomicBool,
    pub(crate) panic_in_writes: AtomicBool,
}

/// Stone below y = 0, in chunks that are one deep, with known air above and beneath.
pub(crate) struct Slab(Arc<Probe>);

impl Generator for Slab {
    /// Counted among the probe's references while it lives.
    type Region = Arc<Probe>;

    fn is_air(&self, key: ChunkKey) -> bool {
        self.0.air_questions.fetch_add(1, Ordering::SeqCst);
        key.coords()[1] > -1 || key.coords()[1] < -1 && !self.0.is_deep.load(Ordering::SeqCst)
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        key.coords()[1] < -1
            && self.0.is_deep.load(Ordering::SeqCst)
            && usize::from(key.level()) >= self.0.finest_buried_level.load(Ordering::SeqCst)
    }

    fn generate_region(&self, _: ChunkKey) -> Arc<Probe> {
        assert!(
            !self.0.break_regions.load(Ordering::SeqCst),
            "no region today"
        );
        self.0.regions_made.fetch_add(1, Ordering::SeqCst);
        Arc::clone(&self.0)
    }

    fn generate(&self, key: ChunkKey, _: &Arc<Probe>) -> Chunk {
        assert!(
            !self.0.break_chunks.load(Ordering::SeqCst),
            "no chunk today"
        );
        self.0.generated.lock().unwrap().push(key);
        Chunk::uniform(if self.is_air(key) {
            BlockId::AIR
        } else {
            STONE
        })
    }
}

pub(crate) fn slab_block(position: BlockPos) -> BlockId {
    if (-32..0).contains(&position.y) {
        STONE
    } else {
        BlockId::AIR
    }
}

/// The coordinates that [`Sampler`] reads on each axis, which reach into every neighbour.
pub(crate) const SAMPLED: [i32; 5] = [-1, 0, 16, 31, 32];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Samples {
    pub(crate) blocks: Vec<BlockId>,
    pub(crate) seams: FaceSet,
}

pub(crate) fn sample(mut block_at: impl FnMut([i32; 3]) -> BlockId) -> Vec<BlockId> {
    (0..125)
        .map(|i| block_at([i % 5, i / 5 % 5, i / 25].map(|i| SAMPLED[i])))
        .collect()
}

/// Whether the samples inside the chunk are all air.
pub(crate) fn is_faceless(blocks: &[BlockId]) -> bool {
    let is_inside = |i: &usize| {
        [i % 5, i / 5 % 5, i / 25]
            .iter()
            .all(|i| (1..4).contains(i))
    };
    (0..125)
        .filter(is_inside)
        .all(|i| blocks[i] == BlockId::AIR)
}

impl MeshData for Samples {
    fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    fn byte_len(&self) -> usize {
        if self.is_empty() { 0 } else { 16 << 10 }
    }
}

pub(crate) struct Sampler(Arc<Probe>);

impl Mesher for Sampler {
    type Output = Samples;
    type Scratch = ();

    fn mesh(&self, chunks: &Neighbourhood<'_>, _: &BlockRegistry, (): &mut (), out: &mut Samples) {
        assert!(!self.0.break_meshes.load(Ordering::SeqCst), "no mesh today");
        self.0
            .recycled_meshes
            .fetch_add(usize::from(!out.is_empty()), Ordering::SeqCst);
        *out = Samples {
            blocks: sample(|voxel| chunks.block(voxel)),
            seams: chunks.seams(),
        };
        if self.0.skips_air.load(Ordering::SeqCst) && is_faceless(&out.blocks) {
            out.blocks.clear();
        }
    }

    fn reach(&self) -> usize {
        1 + self.0.extra_reach.load(Ordering::SeqCst)
    }

    fn is_certainly_empty(
        &self,
        centre: BlockId,
        _: impl FnMut(Face) -> Option<BlockId>,
        _: FaceSet,
        _: &BlockRegistry,
    ) -> bool {
        centre == BlockId::AIR && self.0.skips_air.load(Ordering::SeqCst)
    }
}

pub(crate) struct ProbedStorage(pub(crate) Arc<Probe>);

impl Storage for ProbedStorage {
    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        self.0.stored.lock().unwrap().keys()
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        if self.0.break_reads.load(Ordering::SeqCst) {
            return Err(StorageError::new("the disk is unplugged"));
        }
        self.0.reads.fetch_add(1, Ordering::SeqCst);
        self.0.stored.lock().unwrap().read(key)
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        assert!(
            !self.0.panic_in_writes.load(Ordering::SeqCst),
            "no write today"
        );
        if self.0.break_writes.load(Ordering::SeqCst) {
            let error = io::Error::new(io::ErrorKind::StorageFull, "the disk is full");
            return Err(StorageError::new(error));
        }
        self.0.writes.fetch_add(chunks.len(), Ordering::SeqCst);
        self.0.stored.lock().unwrap().write(chunks, blocks)
    }

    fn stage(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.write(chunks, blocks)
    }

    fn keeps_game_data(&self) -> bool {
        !self.0.drops_game_data.load(Ordering::SeqCst)
    }

    fn read_world_data(&mut self) -> Result<BTreeMap<String, GameData>, StorageError> {
        self.0.stored.lock().unwrap().read_world_data()
    }

    fn write_with_world_data(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        world_data: &[(&str, &GameData)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.write(chunks, blocks)?;
        let mut stored = self.0.stored.lock().unwrap();
        stored.write_with_world_data(&[], world_data, blocks)
    }

    fn checksum(&mut self, key: ChunkKey) -> Option<u64> {
        let blocks = self
            .0
            .stored
            .lock()
            .unwrap()
            .read(key)
            .unwrap()?
            .to_blocks();
        Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(blocks))
    }

    fn read_view(&mut self, key: ChunkKey) -> Option<Vec<u8>> {
        self.0.views.lock().unwrap().get(&key).cloned()
    }

    fn write_views(&mut self, views: &[(ChunkKey, &[u8])]) -> Result<(), StorageError> {
        let views = views.iter().map(|&(key, bytes)| (key, bytes.to_vec()));
        self.0.views.lock().unwrap().extend(views);
        Ok(())
    }
}

pub(crate) fn stepped() -> WorldOptions {
    let mut options = WorldOptions::default();
    options.threads = Threads::Stepped;
    options.autosave = None;
    options
}

pub(crate) fn viewer(x: f64, z: f64, distance: f64) -> Viewer {
    Viewer::new([x, 10.0, z], distance).unwrap()
}

/// A world, and what a renderer that applied its groups would be drawing.
pub(crate) struct Scene {
    pub(crate) world: World<Slab, Sampler>,
    pub(crate) probe: Arc<Probe>,
    pub(crate) screen: BTreeMap<ChunkKey, Samples>,
}

impl Scene {
    pub(crate) fn new(options: WorldOptions) -> Self {
        Self::with_probe(options, Arc::default())
    }

    pub(crate) fn with_probe(options: WorldOptions, probe: Arc<Probe>) -> Self {
        let mut blocks = BlockRegistry::new();
        for name in ["stone", "brick"] {
            blocks.register(Block::opaque(name, [0; 3])).unwrap();
        }
        let (generator, mesher, storage) = (
            Slab(probe.clone()),
            Sampler(probe.clone()),
            ProbedStorage(probe.clone()),
        );
        let world = World::with_storage(generator, mesher, blocks, storage, options).unwrap();
        Self {
            world,
            probe,
            screen: BTreeMap::new(),
        }
    }

    /// One update, and then up to `jobs` jobs.
    pub(crate) fn frame(
        &mut self,
        viewers: &[Viewer],
        budget: Budget,
        jobs: usize,
    ) -> Vec<SwapGroup<Samples>> {
        let groups = self.world.update(viewers, budget);
        for change in groups.iter().flatten().cloned() {
            match change {
                MeshChange::Set { key, mesh } => _ = self.screen.insert(key, mesh),
                MeshChange::Remove { key } => {
                    assert!(self.screen.remove(&key).is_some(), "{key} is not drawn")
                }
            }
        }
        (0..jobs).all(|_| self.world.step());
        groups
    }

    /// Runs until the view is complete and the workers have nothing left.
    pub(crate) fn complete(&mut self, viewers: &[Viewer]) -> Vec<SwapGroup<Samples>> {
        let mut groups = Vec::new();
        for _ in 0..100_000 {
            groups.extend(self.frame(viewers, Budget::UNLIMITED, usize::MAX));
            if self.world.stats().is_complete && self.world.stats().requests == 0 {
                return groups;
            }
            self.world.wait(Duration::from_secs(1));
        }
        panic!("the view never completed: {:?}", self.world);
    }

    /// Runs for long enough that a stepped world does all that it can.
    pub(crate) fn run_down(&mut self, viewers: &[Viewer]) {
        (0..30).for_each(|_| _ = self.frame(viewers, Budget::UNLIMITED, usize::MAX));
    }

    /// Offers an edit until it is accepted, or refused for good.
    pub(crate) fn edit(&mut self, viewers: &[Viewer], mut edit: Edit) -> Result<(), EditError> {
        loop {
            match self.world.edit(edit) {
                Err(refused) if refused.reason.is_temporary() => edit = refused.edit,
                result => return result.map_err(|refused| refused.reason),
            }
            self.frame(viewers, Budget::UNLIMITED, 8);
            self.world.wait(Duration::from_secs(1));
        }
    }

    pub(crate) fn drawn(&self) -> BTreeSet<ChunkKey> {
        self.screen.keys().copied().collect()
    }

    pub(crate) fn resident(&self) -> BTreeSet<ChunkKey> {
        self.world.resident_chunks().map(|(key, _)| key).collect()
    }
}
