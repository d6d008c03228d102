//! Why a chunk is not on screen yet: for a block, or for whatever lies along a line of sight.

use std::fmt;

use serde::Serialize;
use voxweir_voxel::{BlockPos, Chunk, ChunkKey, Ray, RayCast};
use voxweir_world::ChunkStage;

use crate::stream::Stream;

/// Bounds the time for a line of sight, which crosses a few dozen chunks for each level of detail.
const MAX_CHUNKS_CROSSED: usize = 1024;

/// The field names are JSON keys.
#[derive(Debug, Serialize)]
pub(crate) struct Why {
    level: u8,
    chunk: [i32; 3],
    /// Whether the renderer has the mesh that is wanted there.
    drawable: bool,
    reason: String,
}

impl Why {
    /// About the chunk that is wanted at a block, at whatever level that is.
    pub(crate) fn at(stream: &Stream, block: BlockPos) -> Self {
        let (key, stage) = stream.world.stage_at(block);
        let is_uploading = stage == ChunkStage::Drawn && stream.renderer.is_changing(key);
        let reason = match stage {
            _ if is_uploading && stream.renderer.stats().is_at_cap => {
                "is waiting for room in the megabuffer".to_owned()
            }
            _ if is_uploading => "is being uploaded".to_owned(),
            ChunkStage::Drawn => "is drawn".to_owned(),
            ChunkStage::OutOfView if stream.caps.loss().is_some() => {
                format!("{stage}, and a memory cap has reduced the view")
            }
            _ => stage.to_string(),
        };
        Self {
            level: key.level(),
            chunk: key.coords(),
            drawable: stage == ChunkStage::Drawn && !is_uploading,
            reason,
        }
    }

    /// About the first chunk along a line of sight that stops it, or may once it is loaded. `None` is the sky.
    pub(crate) fn along(stream: &Stream, origin: [f64; 3], direction: [f64; 3]) -> Option<Self> {
        let (world, mut point) = (&stream.world, origin);
        for _ in 0..MAX_CHUNKS_CROSSED {
            let block = BlockPos::from(point.map(|c| c.floor() as i32));
            if !block.is_within_limit() {
                break;
            }
            let (mut key, stage) = world.stage_at(block);
            let is_open = |chunk| !meets_a_block(key, &chunk, point, direction);
            if stage == ChunkStage::Air {
                let is_air = |key: &ChunkKey| world.stage(*key) == ChunkStage::Air;
                key = key.ancestors().take_while(is_air).last().unwrap_or(key);
            } else if stage == ChunkStage::OutOfView
                || !world.copy_of_chunk(key).is_some_and(is_open)
            {
                return Some(Self::at(stream, block));
            }
            point = just_past(key, point, direction);
        }
        None
    }
}

fn meets_a_block(key: ChunkKey, chunk: &Chunk, point: [f64; 3], direction: [f64; 3]) -> bool {
    let (corner, voxel) = (key.origin().to_array(), f64::from(key.voxel_width()));
    let start = std::array::from_fn(|axis| (point[axis] - f64::from(corner[axis])) / voxel);
    let inside = ChunkKey::new(0, [0; 3]).bounds();
    let voxel_at = |at: BlockPos| inside.contains(at).then(|| chunk.get(at.in_chunk()));
    Ray::new(start, direction).is_some_and(|ray| {
        let cast = ray.cast(f64::from(u8::MAX), voxel_at, |block| !block.is_air());
        matches!(cast, RayCast::Hit(_))
    })
}

/// Where a line from a point inside a chunk has left it.
fn just_past(key: ChunkKey, point: [f64; 3], direction: [f64; 3]) -> [f64; 3] {
    let to_wall = |axis: usize| {
        let low = f64::from(key.origin().to_array()[axis]);
        let wall = low + f64::from(key.width()) * f64::from(direction[axis] > 0.0);
        (wall - point[axis]).abs() / direction[axis].abs()
    };
    let length = (0..3).map(to_wall).fold(f64::INFINITY, f64::min) + 0.01;
    std::array::from_fn(|axis| point[axis] + direction[axis] * length)
}

impl fmt::Display for Why {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = ChunkKey::new(self.level, self.chunk);
        write!(out, "{key} {}", self.reason)
    }
}
