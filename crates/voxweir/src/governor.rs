//! Shortens the view when it does not fit in memory, and tells the user.

use anyhow::{Context, Result};
use voxweir_render::RenderStats;
use voxweir_voxel::Extent;
use voxweir_world::WorldStats;

use crate::distances::Distances;
use crate::output;

pub(crate) struct Governor {
    pub(crate) distances: Distances,
    pub(crate) is_degraded: bool,
    extent: Extent,
    chunk_allowance: Option<u64>,
}

impl Governor {
    pub(crate) fn new(distances: Distances, extent: Extent, chunk_allowance: Option<u64>) -> Self {
        Self {
            distances,
            is_degraded: false,
            extent,
            chunk_allowance,
        }
    }

    /// Takes at most one step, and only once the world has let go of what the last one dropped.
    pub(crate) fn fit(
        &mut self,
        camera: [f64; 3],
        world: &WorldStats,
        renderer: &RenderStats,
    ) -> Result<()> {
        let is_over_allowance = self
            .chunk_allowance
            .is_some_and(|bytes| world.resident_bytes as u64 > bytes);
        let flag = if renderer.at_cap {
            Some("--gpu-mib")
        } else {
            is_over_allowance.then_some("--ram-mib")
        };
        if let Some(flag) = flag.filter(|_| world.is_planned) {
            let shrunk = self.distances.shrunk(camera, self.extent);
            self.distances = shrunk.with_context(|| {
                format!("the chunks at the camera do not fit in memory; raise {flag}")
            })?;
            self.degrade(&format!(
                "the view does not fit in memory, so it is reduced; raise {flag} to see further"
            ));
        } else if world.reach < 1.0 {
            self.degrade("the distances take in too many chunks, so they are reduced; lower --detail-distance");
        }
        Ok(())
    }

    fn degrade(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.is_degraded, true) {
            output::log(format_args!("warning: {reason}"));
        }
    }
}
