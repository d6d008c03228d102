//! Who is looking, and how far.

use voxweir_scheduler::Gaze;
use voxweir_voxel::{COORDINATE_LIMIT, ChunkKey};

/// The furthest that a viewer can see, in blocks.
pub const MAX_VIEW_DISTANCE: f64 = (1 << 22) as f64;

/// Why a [`Viewer`] could not be made.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ViewerError {
    /// A coordinate is not a number, or is so far out that no block could be in view.
    #[error("a viewer cannot be at {0:?}: block coordinates run to ±{COORDINATE_LIMIT}")]
    Position([f64; 3]),
    /// A distance is negative, not a number, or past [`MAX_VIEW_DISTANCE`].
    #[error("a viewer's distance cannot be {0}: it runs from 0 to {MAX_VIEW_DISTANCE} blocks")]
    Distance(f64),
    /// A share of far detail is not above 0, or is above 1.
    #[error("a viewer's far detail cannot be {0}: it is a share, above 0 and at most 1")]
    FarDetail(f64),
}

/// A point around which the world is kept loaded and meshed.
///
/// Distances run straight from that point to a chunk's nearest point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    position: [f64; 3],
    view_distance: f64,
    detail_distance: f64,
    far_detail: f64,
    is_meshed: bool,
    is_lit: bool,
    gaze: Gaze,
}

impl Viewer {
    /// A viewer that sees everything within `view_distance` blocks at full detail.
    ///
    /// # Errors
    /// If the position or the distance is out of range.
    pub fn new(position: [f64; 3], view_distance: f64) -> Result<Self, ViewerError> {
        let limit = f64::from(COORDINATE_LIMIT) + MAX_VIEW_DISTANCE;
        if !position.iter().all(|c| c.abs() <= limit) {
            return Err(ViewerError::Position(position));
        }
        let view_distance = checked(view_distance)?;
        Ok(Self {
            position,
            view_distance,
            detail_distance: view_distance,
            far_detail: 1.0,
            is_meshed: true,
            is_lit: true,
            gaze: Gaze::ALL_ROUND,
        })
    }

    /// Keeps full detail only to this distance. Beyond it, voxels double in width each time the
    /// distance doubles.
    ///
    /// # Errors
    /// If the distance is out of range.
    pub fn with_detail_distance(self, distance: f64) -> Result<Self, ViewerError> {
        Ok(Self {
            detail_distance: checked(distance)?.min(self.view_distance),
            ..self
        })
    }

    /// Narrows the band that each coarser level fills to this share of its usual depth, which saves
    /// memory far away and leaves both distances as they are. The default is 1.
    ///
    /// # Errors
    /// Unless the share is above 0 and at most 1.
    pub fn with_far_detail(self, share: f64) -> Result<Self, ViewerError> {
        if !(share > 0.0 && share <= 1.0) {
            return Err(ViewerError::FarDetail(share));
        }
        Ok(Self {
            far_detail: share,
            ..self
        })
    }

    /// Loads everything within the view distance at full detail, and meshes none of it, as a server
    /// does for its players. The detail distance then plays no part. To send chunks on, take them
    /// from [`World::chunk`](crate::World::chunk); a [reader](crate::World::reader) says which have changed.
    #[must_use]
    pub fn without_meshes(self) -> Self {
        Self {
            is_meshed: false,
            ..self
        }
    }

    /// Whether it wants full-detail meshes to [carry light](voxweir_mesh::MeshData::TAKES_LIGHT), as it does by
    /// default. A world lights them all while any viewer does. Without light they are quicker to make and
    /// smaller, and every face is under the open sky.
    #[must_use]
    pub fn with_light(self, is_lit: bool) -> Self {
        Self { is_lit, ..self }
    }

    /// Has what it looks at loaded and meshed first. The view still goes all round it, so turning
    /// changes only the order of the work that is left.
    #[must_use]
    pub fn with_gaze(self, gaze: Gaze) -> Self {
        Self { gaze, ..self }
    }

    /// Which way it looks.
    pub fn gaze(&self) -> Gaze {
        self.gaze
    }

    /// Whether it wants meshes, and light in them.
    pub fn is_lit(&self) -> bool {
        self.is_lit && self.is_meshed
    }

    /// Whether what it sees is meshed.
    pub fn is_meshed(&self) -> bool {
        self.is_meshed
    }

    /// Where the viewer is, in blocks.
    pub fn position(&self) -> [f64; 3] {
        self.position
    }

    /// How far it sees.
    pub fn view_distance(&self) -> f64 {
        self.view_distance
    }

    /// How far it sees at full detail. This is never more than the view distance.
    pub fn detail_distance(&self) -> f64 {
        if self.is_meshed {
            self.detail_distance
        } else {
            self.view_distance
        }
    }

    /// The share that [`with_far_detail`](Self::with_far_detail) set.
    pub fn far_detail(&self) -> f64 {
        self.far_detail
    }

    /// The distance within which it wants finer chunks than this one.
    pub(crate) fn split_distance(&self, key: ChunkKey, margin: f64) -> f64 {
        let child_voxel_width = f64::from(key.voxel_width()) / 2.0;
        let stretch = 1.0 + self.far_detail * (child_voxel_width - 1.0);
        ((self.detail_distance() + margin) * stretch).min(self.view_distance + margin)
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self {
            view_distance: self.view_distance * factor,
            detail_distance: self.detail_distance * factor,
            ..self
        }
    }

    pub(crate) fn sees_as_far_as(&self, other: &Self) -> bool {
        *self
            == Self {
                position: self.position,
                gaze: self.gaze,
                ..*other
            }
    }

    pub(crate) fn is_within(&self, distance: f64, other: &Self) -> bool {
        let gaps = (0..3).map(|axis| self.position[axis] - other.position[axis]);
        gaps.map(|gap| gap * gap).sum::<f64>() <= distance * distance
    }
}

fn checked(distance: f64) -> Result<f64, ViewerError> {
    let valid = (0.0..=MAX_VIEW_DISTANCE).contains(&distance);
    valid
        .then_some(distance)
        .ok_or(ViewerError::Distance(distance))
}
