//! How far the app sees: what the user asked for, and what suits the world and the device.

use anyhow::Result;
use voxweir_runtime::Sight;
use voxweir_voxel::{BlockBox, Extent, MAX_LEVEL};
use voxweir_world::{MAX_VIEW_DISTANCE, Viewer};

/// Memory goes with the square of a picture's scale, so a huge picture is allowed no more than this one.
const MOST_COSTLY_SCALE: f64 = 3.0;

/// For each row of pixels, the blocks of detail distance at which the nearest coarse voxel is 1.6 pixels wide.
const SHARP_DETAIL_A_ROW: f64 = 16.0 / 15.0;

/// The ratio between the detail distances that a landscape may take. Each change makes the world plan anew.
const DETAIL_STEP: f64 = 1.25;

/// What a device can draw at a comfortable rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DeviceDefaults {
    pub(crate) size: [u32; 2],
    view: f64,
    /// The detail distance in a world that reaches the horizon.
    detail: f64,
    /// How many columns of voxels a landscape may have in view.
    columns: f64,
    /// How many times taller than `size` the picture is. The vertical field of view is fixed, so this alone sets
    /// a voxel's size on the screen.
    scale: f64,
}

impl DeviceDefaults {
    pub(crate) const GPU: Self = Self {
        size: [1280, 720],
        view: 8192.0,
        detail: 384.0,
        columns: 1_600_000.0,
        scale: 1.0,
    };
    const SOFTWARE: Self = Self {
        size: [640, 360],
        view: 2048.0,
        detail: 112.0,
        columns: 400_000.0,
        scale: 1.0,
    };

    /// For a picture of this size. A small one keeps the usual distances, which cost little.
    pub(crate) fn at_size(self, size: [u32; 2]) -> Self {
        // In eighths, so that dragging a window's border does not make a plan for every pixel.
        let scale = (8.0 * f64::from(size[1]) / f64::from(self.size[1])).round() / 8.0;
        Self {
            scale: scale.max(1.0),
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

    fn endless_detail(self) -> f64 {
        (self.detail * self.scale.min(MOST_COSTLY_SCALE)).round()
    }

    /// The detail distance at which no coarse voxel is much over one and a half pixels wide, or as near to it as
    /// can be afforded. A landscape that is seen from outside has little close by, and so can afford all of it.
    fn landscape_detail(self, bounds: BlockBox, camera: [f64; 3]) -> f64 {
        let sharp = f64::from(self.size[1]) * self.scale * SHARP_DETAIL_A_ROW;
        let allowed = self.columns * self.scale.min(MOST_COSTLY_SCALE).powi(2);
        let least = self.endless_detail();
        std::iter::successors(Some(sharp), |detail| Some(detail / DETAIL_STEP))
            .take_while(|&detail| detail > least)
            .find(|&detail| columns_in_view(bounds, camera, detail) <= allowed)
            .map_or(least, f64::round)
    }
}

/// How much of the world is in view.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Reach {
    /// All of a bounded world, at full detail, wherever the camera is.
    Whole(BlockBox),
    /// All of a bounded world, in levels of detail.
    Landscape(BlockBox),
    Within(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Distances {
    reach: Reach,
    /// `None` follows the picture's size.
    detail: Option<f64>,
    defaults: DeviceDefaults,
}

impl Distances {
    pub(crate) fn choose(
        view: Option<f64>,
        detail: Option<f64>,
        extent: Extent,
        defaults: DeviceDefaults,
    ) -> Self {
        let (reach, detail) = match extent {
            Extent::Bounded(bounds)
                if view.is_none() && detail.is_none() && fits_in_view(bounds) =>
            {
                (Reach::Whole(bounds), None)
            }
            Extent::Bounded(_) | Extent::Empty => (
                Reach::Within(view.unwrap_or(MAX_VIEW_DISTANCE)),
                detail.or(Some(MAX_VIEW_DISTANCE)),
            ),
            Extent::Unbounded => {
                let default_view = defaults.view.max(detail.unwrap_or(0.0));
                (Reach::Within(view.unwrap_or(default_view)), detail)
            }
        };
        Self {
            reach,
            detail,
            defaults,
        }
    }

    /// As [`choose`](Self::choose), for a bounded world that may be too large for full detail.
    pub(crate) fn for_landscape(
        view: Option<f64>,
        detail: Option<f64>,
        bounds: BlockBox,
        defaults: DeviceDefaults,
    ) -> Self {
        Self {
            reach: view.map_or(Reach::Landscape(bounds), Reach::Within),
            detail,
            defaults,
        }
    }

    /// For a picture that has changed its size. A distance that the user has chosen stays.
    pub(crate) fn at_size(self, size: [u32; 2]) -> Self {
        Self {
            defaults: self.defaults.at_size(size),
            ..self
        }
    }

    /// What is asked for from a camera.
    pub(crate) fn at(self, camera: [f64; 3]) -> Sight {
        match self.reach {
            Reach::Whole(_) => Sight::new(MAX_VIEW_DISTANCE, MAX_VIEW_DISTANCE),
            Reach::Within(view) => {
                Sight::new(view, self.detail.unwrap_or(self.defaults.endless_detail()))
            }
            Reach::Landscape(bounds) => {
                // It moves in steps, because each change makes the world plan anew.
                let farthest = farthest_corner(bounds, camera);
                let view = (farthest.ceil() as u64).next_power_of_two() as f64;
                let suitable = || self.defaults.landscape_detail(bounds, camera);
                let detail = self.detail.unwrap_or_else(suitable);
                Sight::new(view.min(MAX_VIEW_DISTANCE), detail)
            }
        }
    }

    pub(crate) fn viewer(self, camera: [f64; 3], limit: Sight) -> Result<Viewer> {
        if let (Reach::Whole(bounds), true) = (self.reach, limit == Sight::UNLIMITED) {
            return Ok(Viewer::new(centre(bounds), MAX_VIEW_DISTANCE)?);
        }
        Ok(self.at(camera).within(limit).viewer(camera)?)
    }

    /// Where the view ends, if it does.
    pub(crate) fn view(self, limit: Sight) -> Option<f64> {
        match self.reach {
            Reach::Whole(_) | Reach::Landscape(_) => {
                Some(limit.view_distance).filter(|view| view.is_finite())
            }
            Reach::Within(view) => Some(view.min(limit.view_distance)),
        }
    }

    /// With the view distance that is in use multiplied by a factor.
    pub(crate) fn with_view_scaled(self, in_use: Sight, factor: f64) -> Self {
        Self {
            reach: Reach::Within(scaled(in_use.view_distance, factor)),
            detail: match self.reach {
                Reach::Within(_) => self.detail,
                Reach::Whole(_) | Reach::Landscape(_) => Some(in_use.detail_distance),
            },
            ..self
        }
    }

    /// With the detail distance that is in use multiplied by a factor.
    pub(crate) fn with_detail_scaled(self, in_use: Sight, factor: f64) -> Self {
        Self {
            reach: match self.reach {
                Reach::Whole(bounds) => Reach::Landscape(bounds),
                reach => reach,
            },
            detail: Some(scaled(in_use.detail_distance, factor)),
            ..self
        }
    }
}

/// About how many columns of voxels cover a landscape, over all the levels of detail.
fn columns_in_view(bounds: BlockBox, camera: [f64; 3], detail: f64) -> f64 {
    let [min, max] = corners(bounds);
    let height = camera[1] - camera[1].clamp(min[1], max[1]);
    let (mut columns, mut finer_area) = (0.0, 0.0);
    for level in 0..=MAX_LEVEL {
        let width = f64::from(1 << level);
        // The level's outer edge is a circle on the ground, for which a square of the same area stands.
        let radius = ((detail * width).powi(2) - height.powi(2)).max(0.0).sqrt();
        let half_side = radius * std::f64::consts::PI.sqrt() / 2.0;
        let overlap = |axis: usize| {
            let ends = [-half_side, half_side].map(|to| camera[axis] + to);
            ends[1].clamp(min[axis], max[axis]) - ends[0].clamp(min[axis], max[axis])
        };
        let area = overlap(0) * overlap(2);
        columns += (area - finer_area) / width.powi(2);
        finer_area = area;
    }
    columns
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

fn farthest_corner(bounds: BlockBox, point: [f64; 3]) -> f64 {
    let [min, max] = corners(bounds);
    let gap = |axis: usize| (point[axis] - min[axis]).max(max[axis] - point[axis]);
    gap(0).hypot(gap(1)).hypot(gap(2))
}

#[cfg(test)]
mod tests;
