//! How a world is drawn.

use bevy::prelude::*;
use voxweir_materials::{MaterialSet, Materials};

/// How a [`VoxelWorld`](crate::VoxelWorld) is drawn. Every world has one, which may be changed at any time.
#[derive(Component, Clone, Debug)]
#[non_exhaustive]
pub struct VoxelDrawing {
    /// The textures, which go to blocks by name: the [built-in set](MaterialSet::built_in) by default.
    /// A block with no material has its flat colour, so `Materials::default()` turns textures off.
    pub materials: Materials,
    /// The luminance of a white block that glows, or that has full block light: 1,000 cd/m² by default, which
    /// is white at Bevy's default exposure.
    pub lamp_luminance: f32,
    /// The share of Bevy's ambient light that reaches where no sky light does: a half by default. Zero makes caves black.
    pub ambient_in_the_dark: f32,
    /// The most GPU memory for meshes and their light: 512 MiB by default, and never more than the device's
    /// largest storage buffer. The view shrinks to fit.
    pub max_gpu_bytes: u64,
}

impl Default for VoxelDrawing {
    fn default() -> Self {
        Self {
            materials: (MaterialSet::built_in().bake())
                .expect("the built-in set is within the limits"),
            lamp_luminance: 1000.0,
            ambient_in_the_dark: 0.5,
            max_gpu_bytes: 512 << 20,
        }
    }
}

impl VoxelDrawing {
    /// The same, with other textures.
    #[must_use]
    pub fn with_materials(self, materials: Materials) -> Self {
        Self { materials, ..self }
    }
}
