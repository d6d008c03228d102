//! How far the app sees: what the user asked for, and what suits the world and the device.

use anyhow::Result;
use voxweir_runtime::Sight;
use voxweir_voxel::{BlockBox, Extent};
use voxweir_world::{MAX_VIEW_DISTANCE, Viewer};

/// Memory goes with the square of the detail distance, so a huge picture gets no more than this.
const MOST_DETAIL_SCALE: f64 = 3.0;

/// What a device can draw at a comfortable rate.
#[derive(Clone, Copy)]
pub(crate) struct DeviceDefaults {
    pub(crate) size: [u32; 2],
    view: f64,
    detail: f64,
    /// The detail distance for a landscape that is seen from afar, and so has little in range.
    overview_detail: f64,
}

impl DeviceDefaults {
    pub(crate) const GPU: Self = Self {
        size: [1280, 720],
        view: 8192.0,
        detail: 384.0,
        overview_detail: 768.0,
    };
    const SOFTWARE: Self = Self {
        size: [640, 360],
        view: 2048.0,
        detail: 112.0,
        overview_detail: 384.0,
    };

    /// With detail distances that keep a voxel as many pixels wide in a picture of this size. A small picture
    /// keeps the usual ones, which cost little.
    pub(crate) fn at_size(self, size: [u32; 2]) -> Self {
        // The vertical field of view is fixed, so the height alone sets the scale.
        let scale = (f64::from(size[1]) / f64::from(self.size[1])).clamp(1.0, MOST_DETAIL_SCALE);
        Self {
            size,
            detail: (self.detail * scale).round(),
            overview_detail: (self.overview_detail * scale).round(),
            ..self
        }
    }

    pub(crate) fn for_device(is_software: bool) -> Self {
        if is_software {
            Self::SOFTWARE
        } else {
            Self::GPU
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Distances {
    /// All of a bounded world, at full detail, wherever the camera is.
    Whole(BlockBox),
    /// All of a bounded world, in levels of detail.
    Landscape {
        bounds: BlockBox,
        /// The detail distance from within the world, and from far outside it.
        detail: [f64; 2],
    },
    Around {
        view: f64,
        detail: f64,
    },
}

impl Distances {
    pub(crate) fn choose(
        view: Option<f64>,
        detail: Option<f64>,
        extent: Extent,
        defaults: DeviceDefaults,
    ) -> Self {
        let (default_view, default_detail) = match extent {
            Extent::Bounded(bounds)
                if view.is_none() && detail.is_none() && fits_in_view(bounds) =>
            {
                return Self::Whole(bounds);
            }
            Extent::Bounded(_) | Extent::Empty => (MAX_VIEW_DISTANCE, MAX_VIEW_DISTANCE),
            Extent::Unbounded => (defaults.view.max(detail.unwrap_or(0.0)), defaults.detail),
        };
        Self::Around {
            view: view.unwrap_or(default_view),
            detail: detail.unwrap_or(default_detail),
        }
    }

    /// As [`choose`](Self::choose), for a bounded world that may be too large for full detail.
    pub(crate) fn for_landscape(
        view: Option<f64>,
        detail: Option<f64>,
        bounds: BlockBox,
        defaults: DeviceDefaults,
    ) -> Self {
        match view {
            Some(view) => Self::Around {
                view,
                detail: detail.unwrap_or(defaults.detail),
            },
            None => Self::Landscape {
                bounds,
                detail: detail.map_or([defaults.detail, defaults.overview_detail], |it| [it; 2]),
            },
        }
    }

    /// What is asked for from a camera.
    pub(crate) fn at(self, camera: [f64; 3]) -> Sight {
        match self {
            Self::Whole(_) => Sight::new(MAX_VIEW_DISTANCE, MAX_VIEW_DISTANCE),
            Self::Around { view, detail } => Sight::new(view, detail),
            Self::Landscape {
                bounds,
                detail: [near, far],
            } => {
                // Both move in steps, because each change makes the world plan anew.
                let farthest = farthest_corner(bounds, camera);
                let view = (farthest.ceil() as u64).next_power_of_two() as f64;
                let remoteness = (4.0 * nearest_point(bounds, camera) / farthest).min(1.0);
                let detail = near + (far - near) * (remoteness * 4.0).floor() / 4.0;
                Sight::new(view.min(MAX_VIEW_DISTANCE), detail)
            }
        }
    }

    pub(crate) fn viewer(self, camera: [f64; 3], limit: Sight) -> Result<Viewer> {
        if let (Self::Whole(bounds), true) = (self, limit == Sight::UNLIMITED) {
            return Ok(Viewer::new(centre(bounds), MAX_VIEW_DISTANCE)?);
        }
        Ok(self.at(camera).within(limit).viewer(camera)?)
    }

    /// Where the view ends, if it does.
    pub(crate) fn view(self, limit: Sight) -> Option<f64> {
        match self {
            Self::Whole(_) | Self::Landscape { .. } => {
                Some(limit.view_distance).filter(|view| view.is_finite())
            }
            Self::Around { view, .. } => Some(view.min(limit.view_distance)),
        }
    }

    /// With the view distance that is in use multiplied by a factor.
    pub(crate) fn with_view_scaled(self, in_use: Sight, factor: f64) -> Self {
        Self::Around {
            view: scaled(in_use.view_distance, factor),
            detail: match self {
                Self::Around { detail, .. } => detail,
                Self::Whole(_) | Self::Landscape { .. } => in_use.detail_distance,
            },
        }
    }

    /// With the detail distance that is in use multiplied by a factor.
    pub(crate) fn with_detail_scaled(self, in_use: Sight, factor: f64) -> Self {
        let detail = scaled(in_use.detail_distance, factor);
        match self {
            Self::Around { view, .. } => Self::Around { view, detail },
            Self::Whole(bounds) | Self::Landscape { bounds, .. } => Self::Landscape {
                bounds,
                detail: [detail; 2],
            },
        }
    }
}

fn scaled(distance: f64, factor: f64) -> f64 {
    let least = Sight::LEAST_DETAIL.min(distance.max(1.0));
    (distance * factor).round().clamp(least, MAX_VIEW_DISTANCE)
}

/// The part of a view that reaches any of the world.
pub(crate) fn in_use(sight: Sight, camera: [f64; 3], extent: Extent) -> Sight {
    let Extent::Bounded(bounds) = extent else {
        return sight;
    };
    let farthest = farthest_corner(bounds, camera).ceil();
    sight.within(Sight::new(farthest, farthest))
}

fn fits_in_view(bounds: BlockBox) -> bool {
    farthest_corner(bounds, centre(bounds)) <= MAX_VIEW_DISTANCE
}

fn corners(bounds: BlockBox) -> [[f64; 3]; 2] {
    [
        bounds.min().to_array().map(f64::from),
        bounds.max().to_array().map(|c| f64::from(c) + 1.0),
    ]
}

fn centre(bounds: BlockBox) -> [f64; 3] {
    let [min, max] = corners(bounds);
    std::array::from_fn(|axis| min[axis].midpoint(max[axis]))
}

fn nearest_point(bounds: BlockBox, point: [f64; 3]) -> f64 {
    let [min, max] = corners(bounds);
    let gap = |axis: usize| point[axis] - point[axis].clamp(min[axis], max[axis]);
    gap(0).hypot(gap(1)).hypot(gap(2))
}

fn farthest_corner(bounds: BlockBox, point: [f64; 3]) -> f64 {
    let [min, max] = corners(bounds);
    let gap = |axis: usize| (point[axis] - min[axis]).max(max[axis] - point[axis]);
    gap(0).hypot(gap(1)).hypot(gap(2))
}

#[cfg(test)]
mod tests {
    use voxweir_voxel::BlockPos;

    use super::*;

    #[test]
    fn what_the_user_leaves_out_suits_the_world_and_the_device() {
        let bounds = BlockBox::new(BlockPos::default(), BlockPos::new(9, 9, 9));
        let choose =
            |view, detail, extent| Distances::choose(view, detail, extent, DeviceDefaults::GPU);
        let around = |view, detail| Distances::Around { view, detail };
        assert_eq!(choose(None, None, Extent::Unbounded), around(8192.0, 384.0));
        assert_eq!(
            choose(None, Some(9000.0), Extent::Unbounded),
            around(9000.0, 9000.0)
        );
        assert_eq!(
            choose(None, None, Extent::Bounded(bounds)),
            Distances::Whole(bounds)
        );
        assert_eq!(
            choose(Some(50.0), None, Extent::Bounded(bounds)),
            around(50.0, MAX_VIEW_DISTANCE)
        );
        assert_eq!(
            choose(None, None, Extent::Bounded(BlockBox::LIMIT)),
            around(MAX_VIEW_DISTANCE, MAX_VIEW_DISTANCE)
        );
    }

    #[test]
    fn the_detail_distance_follows_the_height_of_a_large_picture() {
        let detail = |size| DeviceDefaults::GPU.at_size(size).detail;
        let sizes = [[64, 36], [5000, 720], [1920, 1080], [16_384; 2]];
        assert_eq!(sizes.map(detail), [384.0, 384.0, 576.0, 1152.0]);
    }

    #[test]
    fn a_landscape_is_all_in_view_and_is_finer_from_afar() {
        let bounds = BlockBox::new(BlockPos::default(), BlockPos::new(2999, 99, 3999));
        let choose =
            |view, detail| Distances::for_landscape(view, detail, bounds, DeviceDefaults::SOFTWARE);
        let (middle, afar) = ([1500.0, 50.0, 2000.0], [0.0, 9000.0, 0.0]);
        assert_eq!(choose(None, None).at(middle), Sight::new(4096.0, 112.0));
        assert_eq!(choose(None, None).at(afar), Sight::new(16384.0, 384.0));
        assert_eq!(choose(None, Some(5.0)).at(afar), Sight::new(16384.0, 5.0));
        assert_eq!(choose(Some(500.0), None).at(afar), Sight::new(500.0, 112.0));
    }

    #[test]
    fn a_whole_world_is_rescaled_from_the_distances_that_reach_it() {
        let bounds = BlockBox::new(BlockPos::default(), BlockPos::new(299, 0, 399));
        let (whole, corner) = (Distances::Whole(bounds), [0.0, 1.0, 0.0]);
        let in_use = in_use(whole.at(corner), corner, Extent::Bounded(bounds));
        assert_eq!(in_use, Sight::new(501.0, 501.0));
        let coarser = whole.with_detail_scaled(in_use, 0.2);
        assert_eq!(coarser.at(corner), Sight::new(512.0, 100.0));
        let shorter = whole.with_view_scaled(in_use, 0.001);
        assert_eq!(shorter.at(corner), Sight::new(32.0, 32.0));
    }
}
