//! The world and the flight that every side streams.

use std::thread::sleep;
use std::time::{Duration, Instant};

use voxweir_terrain::Terrain;
use voxweir_voxel::BlockRegistry;

/// The app's defaults on a GPU.
pub(crate) const VIEW_DISTANCE: f64 = 8192.0;
pub(crate) const DETAIL_DISTANCE: f64 = 384.0;

const FRAMES: u32 = 300;
const FRAMES_A_SECOND: u32 = 60;
const BLOCKS_A_FRAME: f64 = 2.0;

#[derive(Clone)]
pub(crate) struct Scene {
    pub(crate) terrain: Terrain,
    pub(crate) blocks: BlockRegistry,
    pub(crate) start: [f64; 3],
}

impl Scene {
    pub(crate) fn new() -> Self {
        let mut blocks = BlockRegistry::new();
        let terrain = Terrain::new(0, &mut blocks).expect("room for the blocks");
        Self {
            start: terrain.viewpoint().position,
            terrain,
            blocks,
        }
    }

    /// Flies from cold along +x at 60 Hz, and returns the 99th percentile of what `frame` returns,
    /// in milliseconds.
    pub(crate) fn fly(&self, mut frame: impl FnMut([f64; 3]) -> Duration) -> f64 {
        let (start, [x, y, z]) = (Instant::now(), self.start);
        let mut times = Vec::new();
        for index in 0..FRAMES {
            let due = Duration::from_secs(index.into()) / FRAMES_A_SECOND;
            sleep(due.saturating_sub(start.elapsed()));
            times.push(frame([x + f64::from(index) * BLOCKS_A_FRAME, y, z]));
        }
        times.sort_unstable();
        times[(times.len() * 99).div_ceil(100) - 1].as_secs_f64() * 1e3
    }
}
