//! Gives a mesh its light, on the worker that has made it.

use std::hash::BuildHasher;

use voxweir_light::{ChunkLight, LightScratch, Lighter, SkyHeights, Surroundings};
use voxweir_mesh::{MeshData, Neighbourhood};

use crate::sync::Arc;

/// A worker's memory for lighting.
#[derive(Default)]
pub(crate) struct MeshLighting {
    scratch: LightScratch,
    light: ChunkLight,
}

impl MeshLighting {
    /// Returns a hash of what the mesh was given.
    pub(crate) fn light(
        &mut self,
        mesh: &mut impl MeshData,
        chunks: &Neighbourhood<'_>,
        heights: &[Arc<SkyHeights>; 9],
        lighter: &Lighter,
    ) -> u64 {
        let centre = chunks.key().coords();
        let around = Surroundings::from_fn(
            chunks.key(),
            |key| chunks.chunk([0, 1, 2].map(|axis| key.coords()[axis] - centre[axis])),
            |[x, z]| &heights[(x - centre[0] + 1 + 3 * (z - centre[2] + 1)) as usize],
        );
        lighter.light(&around, &mut self.scratch, &mut self.light);
        self.light.keep_only(mesh.lit_voxels());
        let words = self.light.to_mesh_words();
        mesh.set_light(&words);
        foldhash::quality::FixedState::default().hash_one(&*words)
    }
}
