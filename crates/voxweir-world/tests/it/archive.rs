//! A base world that is read rather than generated, and that a test can hold up or break.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use voxweir_mesh::{MeshChange, MeshData, Mesher, Neighbourhood};
use voxweir_voxel::*;
use voxweir_world::{Budget, Viewer, World, WorldOptions};

use crate::fixture::{Probe, ProbedStorage};

/// The blocks of the archive. Its water is translucent.
const KINDS: [&str; 3] = ["clay", "water", "slate"];

#[derive(Default)]
pub(crate) struct Controls {
    /// Whether it also answers above level 0, and on the pool, as a generator does.
    pub(crate) is_generator: bool,
    pub(crate) says_not_yet: AtomicBool,
    /// Whether it says "not yet" twice of each chunk, and then gives it.
    pub(crate) hesitates: AtomicBool,
    times_asked: Mutex<BTreeMap<ChunkKey, u8>>,
    /// It says "not yet" of this one in any case.
    pub(crate) late_chunk: Mutex<Option<ChunkKey>>,
    pub(crate) is_broken: AtomicBool,
    /// It fails even while the rest is not broken.
    pub(crate) broken_chunk: Mutex<Option<ChunkKey>>,
    pub(crate) panics_when_asked_of_air: AtomicBool,
    pub(crate) panics_when_asked_of_regions: AtomicBool,
    /// Chunks at x = 0 and beyond are raised by this much.
    pub(crate) revision: AtomicU64,
    pub(crate) chunks_asked: AtomicUsize,
    /// Whether loads block, and how many have.
    gate: Mutex<(bool, usize)>,
    gate_changed: Condvar,
}

impl Controls {
    pub(crate) fn like_a_generator() -> Self {
        Self {
            is_generator: true,
            ..Self::default()
        }
    }

    pub(crate) fn set_blocking(&self, blocks: bool) {
        *self.gate.lock().unwrap() = (blocks, 0);
        self.gate_changed.notify_all();
    }

    pub(crate) fn blocked(&self) -> usize {
        self.gate.lock().unwrap().1
    }

    /// The name of the block at a position, unless it is air. The land is 256 blocks square.
    pub(crate) fn name_at(&self, at: BlockPos) -> Option<&'static str> {
        let raised = self.revision.load(SeqCst) as i32 * i32::from(at.x >= 0);
        let height = (at.x / 3 + at.z / 5).rem_euclid(20) - 24 + raised;
        land().contains(at).then_some(())?;
        match at.y - height {
            ..-2 => Some(KINDS[2]),
            -2..=0 => Some(KINDS[0]),
            _ => (at.y < -15).then_some(KINDS[1]),
        }
    }
}

pub(crate) fn land() -> BlockBox {
    BlockBox::new([-128, -32, -128].into(), [127, -1, 127].into())
}

pub(crate) struct Archive(Arc<Controls>);

impl BaseWorld for Archive {
    type Region = ();

    fn has_coarse_form(&self) -> bool {
        self.0.is_generator
    }

    fn loading_threads(&self) -> usize {
        if self.0.is_generator { 0 } else { 2 }
    }

    fn is_known_air(&self, key: ChunkKey) -> bool {
        assert!(
            !self.0.panics_when_asked_of_air.load(SeqCst),
            "no air today"
        );
        land().intersection(key.bounds()).is_none()
    }

    fn region_key(&self, key: ChunkKey) -> ChunkKey {
        assert!(
            !self.0.panics_when_asked_of_regions.load(SeqCst),
            "no regions today"
        );
        key
    }

    fn load_region(&self, _: ChunkKey, _: &dyn BlockNames) -> Result<(), BaseError> {
        let mut gate = self.0.gate.lock().unwrap();
        gate.1 += usize::from(gate.0);
        drop(self.0.gate_changed.wait_while(gate, |gate| gate.0));
        Ok(())
    }

    fn load_chunk(
        &self,
        key: ChunkKey,
        (): &(),
        names: &dyn BlockNames,
    ) -> Result<Chunk, BaseError> {
        assert!(key.level() == 0 || self.0.is_generator);
        self.0.chunks_asked.fetch_add(1, SeqCst);
        let hesitates = self.0.hesitates.load(SeqCst) && {
            let mut times_asked = self.0.times_asked.lock().unwrap();
            *times_asked
                .entry(key)
                .and_modify(|it| *it += 1)
                .or_insert(1)
                <= 2
        };
        let is_late = *self.0.late_chunk.lock().unwrap() == Some(key);
        if hesitates || is_late || self.0.says_not_yet.load(SeqCst) {
            return Err(BaseError::NotYet);
        } else if self.0.is_broken.load(SeqCst) || *self.0.broken_chunk.lock().unwrap() == Some(key)
        {
            return Err(io::Error::new(io::ErrorKind::NotFound, "no such file").into());
        }
        let mut ids = BTreeMap::new();
        let chunk = Chunk::from_fn(|voxel| {
            let Some(name) = self.0.name_at(key.block_at(voxel)) else {
                return BlockId::AIR;
            };
            *ids.entry(name).or_insert_with(|| {
                let block = match name {
                    "water" => Block::translucent(name, [0, 0, 200, 100]),
                    _ => Block::opaque(name, [99; 3]),
                };
                names.id_of(&block).unwrap()
            })
        });
        Ok(chunk.with_attachment(Attachment::new(biome(key)).ok()))
    }

    fn stamp(&self, key: ChunkKey) -> u64 {
        self.0.revision.load(SeqCst) * u64::from(key.bounds().max().x >= 0)
    }
}

pub(crate) fn biome(key: ChunkKey) -> Vec<u8> {
    key.to_string().into_bytes()
}

/// What the mesher found in a chunk that is not all air.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Findings {
    /// Of the voxels along its diagonal.
    pub(crate) names: Vec<String>,
    pub(crate) attachment: Vec<u8>,
}

impl MeshData for Findings {
    fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    fn byte_len(&self) -> usize {
        self.names.len()
    }
}

pub(crate) struct Surveyor;

impl Mesher for Surveyor {
    type Output = Findings;
    type Scratch = ();

    fn mesh(
        &self,
        chunks: &Neighbourhood<'_>,
        blocks: &BlockRegistry,
        (): &mut (),
        out: &mut Findings,
    ) {
        let name = |i| blocks.get(chunks.block([i; 3])).unwrap().name().to_owned();
        let count = 32 * i32::from(chunks.centre().non_air().next().is_some());
        out.names = (0..count).map(name).collect();
        out.attachment = chunks.centre().attachment().unwrap_or_default().to_vec();
    }
}

pub(crate) struct Survey {
    pub(crate) world: World<Archive, Surveyor>,
    pub(crate) screen: BTreeMap<ChunkKey, Findings>,
    pub(crate) brick: BlockId,
}

impl Survey {
    pub(crate) fn new(controls: &Arc<Controls>, probe: &Arc<Probe>, options: WorldOptions) -> Self {
        let mut blocks = BlockRegistry::new();
        let brick = blocks.register(Block::opaque("brick", [0; 3])).unwrap();
        let (base, storage) = (Archive(controls.clone()), ProbedStorage(probe.clone()));
        Self {
            world: World::with_storage(base, Surveyor, blocks, storage, options).unwrap(),
            screen: BTreeMap::new(),
            brick,
        }
    }

    pub(crate) fn frame(&mut self, viewers: &[Viewer]) {
        for change in self
            .world
            .update(viewers, Budget::UNLIMITED)
            .into_iter()
            .flatten()
        {
            match change {
                MeshChange::Set { key, mesh } => self.screen.insert(key, mesh),
                MeshChange::Remove { key } => self.screen.remove(&key),
            };
        }
        while self.world.step() {}
    }

    pub(crate) fn run_until(&mut self, viewers: &[Viewer], is_done: impl Fn(&Self) -> bool) {
        for _ in 0..5000 {
            self.frame(viewers);
            if is_done(self) {
                return;
            }
            self.world.wait(Duration::from_millis(16));
        }
        panic!("it never happened: {:?}", self.world);
    }

    pub(crate) fn complete(&mut self, viewers: &[Viewer]) {
        self.run_until(viewers, |survey| survey.world.stats().is_complete);
    }

    pub(crate) fn name_of(&self, block: BlockId) -> &str {
        self.world.blocks().get(block).unwrap().name()
    }
}
