//! Digs under a flight, and counts the frames from each edit to the frame that shows it.

use voxweir_render::Camera;
use voxweir_voxel::{BlockId, ChunkKey, Opacity, Ray, RayCast};
use voxweir_world::Edit;

use crate::stream::Stream;
use crate::timing::Percentiles;

const REACH: f64 = 512.0;

/// It has one edit under way at a time, and digs again as soon as that shows.
#[derive(Default)]
pub(crate) struct Digger {
    dig: Option<Dig>,
    latencies: Vec<u32>,
}

struct Dig {
    chunk: ChunkKey,
    frames: u32,
}

impl Digger {
    /// Digs the first opaque block below the camera, if that is drawn at full detail.
    pub(crate) fn before_frame(&mut self, stream: &mut Stream, camera: Camera) {
        let Some(ray) = Ray::new(camera.position, [0.0, -1.0, 0.0]).filter(|_| self.dig.is_none())
        else {
            return;
        };
        let is_ground = |block| stream.world.blocks().opacity(block) == Opacity::Opaque;
        if let RayCast::Hit(hit) = stream.world.cast_ray(ray, REACH, is_ground)
            && let chunk = ChunkKey::containing(hit.position, 0)
            && stream.renderer.is_drawable(chunk)
            && stream
                .editor
                .push(
                    0,
                    Edit::Set {
                        position: hit.position,
                        block: BlockId::AIR,
                    },
                )
                .is_ok()
        {
            stream.awaited_edit = Some(chunk);
            self.dig = Some(Dig { chunk, frames: 0 });
        }
    }

    pub(crate) fn after_frame(&mut self, stream: &Stream) {
        let Some(dig) = &mut self.dig else { return };
        dig.frames += 1;
        if stream.awaited_edit.is_none() && !stream.renderer.is_changing(dig.chunk) {
            self.latencies.push(dig.frames);
            self.dig = None;
        } else if !stream.renderer.is_drawable(dig.chunk) {
            // The flight has left it behind, so it will never show.
            self.dig = None;
        }
    }

    /// How many edits showed, and after how many frames. The frame that makes an edit counts as one.
    pub(crate) fn summary(mut self) -> Edits {
        Edits {
            shown: self.latencies.len(),
            frames: Percentiles::of(&mut self.latencies, 1.0),
        }
    }
}

#[derive(Clone, Copy, serde::Serialize)]
pub(crate) struct Edits {
    pub(crate) shown: usize,
    pub(crate) frames: Percentiles,
}
