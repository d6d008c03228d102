//! The design that an engine starts with: a mutex a chunk, a message a job, no budget, and uploads
//! that block. It has our generator, mesher and levels of detail. It neither culls nor holds a level
//! back until its replacement is whole, and both of those would cost it more.

use std::mem::take;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use hashbrown::{HashMap, HashSet};
use voxweir_benches::blocking_upload::BlockingUploader;
use voxweir_mesh::{GreedyMesher, Mesher, Neighbourhood, QuadMesh};
use voxweir_terrain::Terrain;
use voxweir_voxel::{Chunk, ChunkKey, FaceSet, Generator};

use crate::scene::Scene;
use crate::wanted::{Wanted, around};

/// As in our world.
const REPLAN_DISTANCE: f64 = 16.0;

type Shared = Arc<Mutex<Chunk>>;
type Region = Arc<OnceLock<<Terrain as Generator>::Region>>;

enum Job {
    Generate(ChunkKey, Shared, Region),
    Mesh(ChunkKey, FaceSet, Box<[Option<Shared>; 27]>),
}

enum Done {
    Generated(ChunkKey),
    Meshed(ChunkKey, QuadMesh),
}

struct Slot {
    chunk: Shared,
    is_loaded: bool,
}

pub(crate) struct Stream<'a> {
    scene: &'a Scene,
    uploader: BlockingUploader<'a>,
    jobs: Sender<Job>,
    results: Receiver<Done>,
    workers: Vec<JoinHandle<()>>,
    outstanding: usize,
    planned_at: Option<[f64; 3]>,
    leaves: HashMap<ChunkKey, FaceSet>,
    unmeshed: HashSet<ChunkKey>,
    chunks: HashMap<ChunkKey, Slot>,
    regions: HashMap<ChunkKey, Region>,
    quads: HashMap<ChunkKey, usize>,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(scene: &'a Scene, uploader: BlockingUploader<'a>, workers: usize) -> Self {
        let ((jobs, queue), (done, results)) = (channel(), channel());
        let queue = Arc::new(Mutex::new(queue));
        let spawn = |_| {
            let (scene, queue, done) = (scene.clone(), Arc::clone(&queue), done.clone());
            thread::spawn(move || work(&scene, &queue, &done))
        };
        Self {
            scene,
            uploader,
            jobs,
            results,
            workers: (0..workers).map(spawn).collect(),
            outstanding: 0,
            planned_at: None,
            leaves: HashMap::new(),
            unmeshed: HashSet::new(),
            chunks: HashMap::new(),
            regions: HashMap::new(),
            quads: HashMap::new(),
        }
    }

    pub(crate) fn frame(&mut self, position: [f64; 3]) -> Duration {
        let start = Instant::now();
        if self
            .planned_at
            .is_none_or(|last| (position[0] - last[0]).abs() > REPLAN_DISTANCE)
        {
            self.plan(position);
        }
        // Only what had arrived when the frame began, or a frame could go on for as long as the workers do.
        for done in self.results.try_iter().collect::<Vec<_>>() {
            self.outstanding -= 1;
            match done {
                Done::Generated(key) => {
                    if let Some(slot) = self.chunks.get_mut(&key) {
                        slot.is_loaded = true;
                        around(key)
                            .into_iter()
                            .for_each(|key| self.mesh_if_ready(key));
                    }
                }
                Done::Meshed(key, mesh) if self.leaves.contains_key(&key) => {
                    if !mesh.quads().is_empty() {
                        self.uploader.upload(mesh.as_bytes());
                    }
                    self.quads.insert(key, mesh.quads().len());
                }
                Done::Meshed(..) => {}
            }
        }
        start.elapsed()
    }

    fn plan(&mut self, position: [f64; 3]) {
        self.planned_at = Some(position);
        let terrain = &self.scene.terrain;
        let Wanted { leaves, chunks } = Wanted::around(position, terrain);
        let (mut old_chunks, mut old_regions) = (take(&mut self.chunks), take(&mut self.regions));
        for key in chunks {
            let region = self.regions.entry(terrain.region_of(key));
            let region =
                region.or_insert_with_key(|key| old_regions.remove(key).unwrap_or_default());
            let region = Arc::clone(region);
            let slot = old_chunks.remove(&key).unwrap_or_else(|| {
                let chunk = Shared::default();
                self.send(Job::Generate(key, Arc::clone(&chunk), region));
                Slot {
                    chunk,
                    is_loaded: false,
                }
            });
            self.chunks.insert(key, slot);
        }
        self.quads.retain(|key, _| leaves.contains_key(key));
        self.unmeshed.retain(|key| leaves.contains_key(key));
        let changed = leaves
            .iter()
            .filter(|&(key, seams)| self.leaves.get(key) != Some(seams));
        let changed: Vec<_> = changed.map(|(&key, _)| key).collect();
        self.leaves = leaves;
        self.unmeshed.extend(&changed);
        changed.into_iter().for_each(|key| self.mesh_if_ready(key));
    }

    fn mesh_if_ready(&mut self, key: ChunkKey) {
        let is_loaded = |key| self.chunks.get(key).is_none_or(|slot| slot.is_loaded);
        if self.unmeshed.contains(&key) && around(key).iter().all(is_loaded) {
            self.unmeshed.remove(&key);
            let chunks = around(key).map(|key| Some(Arc::clone(&self.chunks.get(&key)?.chunk)));
            self.send(Job::Mesh(key, self.leaves[&key], Box::new(chunks)));
        }
    }

    fn send(&mut self, job: Job) {
        self.outstanding += 1;
        self.jobs.send(job).expect("a worker");
    }

    /// Streams until the view is complete, and returns its quads.
    pub(crate) fn complete(&mut self, position: [f64; 3]) -> usize {
        self.frame(position);
        while self.outstanding > 0 {
            thread::sleep(Duration::from_millis(1));
            self.frame(position);
        }
        self.quads.values().sum()
    }

    pub(crate) fn shutdown(self) {
        drop((self.jobs, self.results));
        self.workers
            .into_iter()
            .for_each(|worker| worker.join().expect("a clean exit"));
    }
}

fn work(scene: &Scene, queue: &Mutex<Receiver<Job>>, done: &Sender<Done>) {
    let Scene {
        terrain, blocks, ..
    } = scene;
    let (mesher, mut scratch) = (GreedyMesher::new(), Default::default());
    let next = || queue.lock().unwrap().recv();
    while let Ok(job) = next() {
        let result = match job {
            Job::Generate(key, chunk, region) => {
                let region = region.get_or_init(|| terrain.generate_region(terrain.region_of(key)));
                *chunk.lock().unwrap() = terrain.generate(key, region);
                Done::Generated(key)
            }
            Job::Mesh(key, seams, chunks) => {
                // Every job locks in the same order through space, so none can deadlock.
                let guards = chunks
                    .each_ref()
                    .map(|chunk| Some(chunk.as_ref()?.lock().unwrap()));
                let chunks = guards
                    .each_ref()
                    .map(|guard| guard.as_deref().unwrap_or(&Chunk::AIR));
                let mut mesh = QuadMesh::default();
                let chunks = Neighbourhood::new(key, chunks).with_seams(seams);
                mesher.mesh(&chunks, blocks, &mut scratch, &mut mesh);
                Done::Meshed(key, mesh)
            }
        };
        if done.send(result).is_err() {
            return;
        }
    }
}
