//! The design that an engine starts with: a mutex a chunk, a message a job, no budget, and uploads
//! that block. It has our generator, mesher and levels of detail, and it too plans on a worker. It
//! neither culls nor holds a level back until its replacement is whole, and both would cost it more.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use hashbrown::{HashMap, HashSet};
use voxweir_benches::blocking_upload::BlockingUploader;
use voxweir_mesh::{GreedyMesher, Mesher, Neighbourhood, QuadMesh};
use voxweir_voxel::{Chunk, ChunkKey, FaceSet, Generator};

use crate::naive_plan::{Plan, Planner, Region, Shared};
use crate::scene::Scene;
use crate::wanted::around;

/// As in our world.
const REPLAN_DISTANCE: f64 = 16.0;

enum Job {
    Generate(ChunkKey, Shared, Region),
    Mesh(ChunkKey, FaceSet, Box<[Option<Shared>; 27]>),
}

enum Done {
    Planned(Plan),
    Generated(ChunkKey, Shared),
    Meshed(ChunkKey, FaceSet, QuadMesh),
}

struct Slot {
    chunk: Shared,
    is_loaded: bool,
}

pub(crate) struct Stream<'a> {
    uploader: BlockingUploader<'a>,
    jobs: Sender<Job>,
    /// The planner has a thread of its own, so that a plan does not wait behind the jobs of the last.
    positions: Sender<[f64; 3]>,
    is_planning: bool,
    results: Receiver<Done>,
    workers: Vec<JoinHandle<()>>,
    outstanding: usize,
    planned_at: Option<[f64; 3]>,
    leaves: HashMap<ChunkKey, FaceSet>,
    unmeshed: HashSet<ChunkKey>,
    chunks: HashMap<ChunkKey, Slot>,
    quads: HashMap<ChunkKey, usize>,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(scene: &Scene, uploader: BlockingUploader<'a>, workers: usize) -> Self {
        let ((jobs, queue), (done, results)) = (channel(), channel());
        let queue = Arc::new(Mutex::new(queue));
        let spawn = |_| {
            let (scene, queue, done) = (scene.clone(), Arc::clone(&queue), done.clone());
            thread::spawn(move || work(&scene, &queue, &done))
        };
        let mut workers: Vec<_> = (0..workers).map(spawn).collect();
        let ((positions, asked), mut planner) = (channel(), Planner::new(scene.terrain.clone()));
        workers.push(thread::spawn(move || {
            let mut plans = asked.into_iter().map(|position| planner.plan(position));
            let _ = plans.try_for_each(|plan| done.send(Done::Planned(plan)).ok());
        }));
        Self {
            uploader,
            jobs,
            results,
            positions,
            is_planning: false,
            workers,
            outstanding: 0,
            planned_at: None,
            leaves: HashMap::new(),
            unmeshed: HashSet::new(),
            chunks: HashMap::new(),
            quads: HashMap::new(),
        }
    }

    pub(crate) fn frame(&mut self, position: [f64; 3]) -> Duration {
        let start = Instant::now();
        let has_moved = |last: [f64; 3]| (position[0] - last[0]).abs() > REPLAN_DISTANCE;
        if !self.is_planning && self.planned_at.is_none_or(has_moved) {
            (self.is_planning, self.planned_at) = (true, Some(position));
            self.outstanding += 1;
            self.positions.send(position).expect("a planner");
        }
        // Only what had arrived when the frame began, or a frame could go on for as long as the workers do.
        for done in self.results.try_iter().collect::<Vec<_>>() {
            self.outstanding -= 1;
            match done {
                Done::Planned(plan) => {
                    self.is_planning = false;
                    self.apply(plan);
                }
                Done::Generated(key, chunk) => {
                    let slot = self.chunks.get_mut(&key);
                    if let Some(slot) = slot.filter(|slot| Arc::ptr_eq(&slot.chunk, &chunk)) {
                        slot.is_loaded = true;
                        around(key)
                            .into_iter()
                            .for_each(|key| self.mesh_if_ready(key));
                    }
                }
                Done::Meshed(key, seams, mesh) if self.leaves.get(&key) == Some(&seams) => {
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

    fn apply(&mut self, plan: Plan) {
        for key in &plan.dropped_chunks {
            self.chunks.remove(key);
        }
        for (key, chunk, region) in plan.new_chunks {
            self.send(Job::Generate(key, Arc::clone(&chunk), region));
            let is_loaded = false;
            self.chunks.insert(key, Slot { chunk, is_loaded });
        }
        for key in &plan.dropped_leaves {
            self.leaves.remove(key);
            self.unmeshed.remove(key);
            self.quads.remove(key);
        }
        for (key, seams) in plan.changed_leaves {
            self.leaves.insert(key, seams);
            self.unmeshed.insert(key);
            self.mesh_if_ready(key);
        }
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

    /// Streams until the view is complete, and returns how many quads each mesh has.
    pub(crate) fn complete(&mut self, position: [f64; 3]) -> HashMap<ChunkKey, usize> {
        self.frame(position);
        while self.outstanding > 0 {
            thread::sleep(Duration::from_millis(1));
            self.frame(position);
        }
        self.quads.retain(|_, quads| *quads > 0);
        self.quads.clone()
    }

    pub(crate) fn shutdown(self) {
        drop((self.jobs, self.positions, self.results));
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
                Done::Generated(key, chunk)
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
                Done::Meshed(key, seams, mesh)
            }
        };
        if done.send(result).is_err() {
            return;
        }
    }
}
