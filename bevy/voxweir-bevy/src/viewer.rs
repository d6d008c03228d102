//! What a world streams around.

use bevy::prelude::*;
use voxweir_runtime::Sight;
use voxweir_runtime::world::{Gaze, ViewerError};

use crate::Placement;

/// Keeps worlds loaded and drawn around its entity, which is usually a camera. Distances are in a world's blocks.
///
/// What a perspective camera has in its picture is loaded first.
///
/// In an app with no renderer it loads the blocks within its detail distance, and nothing is meshed.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct VoxelViewer {
    /// How far it sees: 4,096 by default. A perspective camera's `far` does not cut the view.
    pub view_distance: f32,
    /// How far it sees at full detail, with textures, shapes and light: 256 by default. Beyond that,
    /// voxels double in width each time the distance doubles.
    pub detail_distance: f32,
    /// The one world that it looks at. By default it looks at all of them.
    #[entities]
    pub world: Option<Entity>,
}

impl Default for VoxelViewer {
    fn default() -> Self {
        Self::new(4096.0, 256.0)
    }
}

impl VoxelViewer {
    /// A viewer of every world.
    pub const fn new(view_distance: f32, detail_distance: f32) -> Self {
        Self {
            view_distance,
            detail_distance,
            world: None,
        }
    }

    pub(crate) fn sight(&self) -> Sight {
        Sight::new(self.view_distance.into(), self.detail_distance.into())
    }
}

/// What a viewer's camera sees, in a world's blocks.
pub(crate) fn gaze(
    projection: Option<&Projection>,
    transform: &GlobalTransform,
    placement: &Placement,
) -> Gaze {
    let Some(Projection::Perspective(lens)) = projection else {
        return Gaze::ALL_ROUND;
    };
    let forward = transform.forward().as_dvec3();
    Gaze::of_camera(
        placement
            .blocks_from_scene
            .transform_vector3(forward)
            .to_array(),
        lens.fov.to_degrees().into(),
        lens.aspect_ratio.into(),
    )
}

/// Whether a viewer was refused only for being too far out to see any of a world, which is no fault.
pub(crate) fn is_only_too_far(error: &ViewerError) -> bool {
    matches!(error, ViewerError::Position(at) if at.iter().all(|c| c.is_finite()))
}
