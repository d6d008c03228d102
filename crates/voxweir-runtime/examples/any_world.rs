//! Opens a world by name, and streams it to a stand-in renderer that has little memory.
//!
//! ```text
//! cargo run -p voxweir-runtime --features formats --example any_world [WORLD]
//! ```
//!
//! It builds a ball near the camera. A save is only read, so the ball is not kept.

use std::collections::HashMap;
use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

use voxweir_runtime::mesh::{GreedyMesher, MeshChange, MeshData, QuadMesh, SwapGroup};
use voxweir_runtime::voxel::{Block, BlockPos, ChunkKey, Extent};
use voxweir_runtime::world::{Edit, WorldOptions};
use voxweir_runtime::{
    Access, EditQueue, Frame, MemoryGovernor, MeshMemory, MeshSink, OpenOptions, RamCap, Sight,
};

const WANTED: Sight = Sight::new(1024.0, 96.0);
const RAM: RamCap = RamCap::new(256 << 20);
const DEVICE_BYTES: u64 = 1 << 20;

/// Keeps the size of each mesh, where a real renderer would keep a buffer.
#[derive(Default)]
struct Sizes {
    drawn: HashMap<ChunkKey, usize>,
    spent: Vec<QuadMesh>,
}

impl MeshSink for Sizes {
    type Mesh = QuadMesh;

    fn upload_room(&self) -> usize {
        4 << 20
    }

    fn enqueue(&mut self, group: SwapGroup<QuadMesh>) {
        for change in group {
            match change {
                MeshChange::Set { key, mesh } => {
                    self.drawn.insert(key, mesh.byte_len());
                    self.spent.push(mesh);
                }
                MeshChange::Remove { key } => _ = self.drawn.remove(&key),
            }
        }
    }

    fn drain_spent_meshes(&mut self) -> impl Iterator<Item = QuadMesh> {
        self.spent.drain(..)
    }

    fn memory(&self) -> MeshMemory {
        let mut memory = MeshMemory::default();
        memory.wanted_bytes = self.drawn.values().sum::<usize>() as u64;
        memory.max_bytes = Some(DEVICE_BYTES);
        memory
    }
}

fn stream(name: &std::path::Path) -> Result<(), Box<dyn Error>> {
    let mut options = OpenOptions::default();
    options.access = Access::Read;
    let mut opened = voxweir_runtime::open(name, &options)?;
    let block = (opened.blocks_mut()).register(Block::opaque("jade", [60, 170, 140]))?;
    let whole = opened.extent();
    let centre = match opened.main_part(whole) {
        Extent::Bounded(bounds) => bounds.min(),
        Extent::Empty | Extent::Unbounded => BlockPos::new(0, 60, 0),
    };
    let mut options = WorldOptions::default();
    RAM.limit(&mut options);
    let mut world = opened.into_world(GreedyMesher::new(), options)?;

    let (mut edits, mut renderer) = (EditQueue::default(), Sizes::default());
    let mut governor = MemoryGovernor::new(Some(RAM));
    let radius = 8;
    edits.push(
        0,
        Edit::Sphere {
            centre,
            radius,
            block,
        },
    )?;
    loop {
        edits.flush(&mut world, Duration::from_millis(1))?;
        let sight = WANTED.within(governor.limit());
        let viewers = [sight.viewer(centre.to_array().map(f64::from))?];
        Frame::new(&viewers).run(&mut world, &mut renderer, |_, _| { /* Draw here. */ });
        if let Some(error) = world.pop_error() {
            return Err(error.into());
        }
        let stats = world.stats();
        if let Some(reduction) = governor.follow(&stats, &renderer, sight)? {
            println!("The view does not fit, so {}", reduction.loss);
        } else if edits.is_empty() && stats.is_complete && governor.is_at_rest() {
            let (chunks, kib) = (renderer.drawn.len(), renderer.memory().wanted_bytes >> 10);
            println!("{chunks} meshes take {kib} KiB, with {sight}");
            return Ok(world.shutdown()?);
        }
        world.wait(Duration::from_millis(16));
    }
}

fn main() -> ExitCode {
    let name = std::env::args_os().nth(1).unwrap_or("terrain".into());
    if let Err(error) = stream(name.as_ref()) {
        eprintln!("cannot stream {}: {error}", name.display());
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
