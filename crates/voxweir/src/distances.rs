//! How far the app sees: what the user asked for, what suits the device, and what fits in memory.

use anyhow::{Result, ensure};
use voxweir_voxel::{BlockBox, Extent};
use voxweir_world::{MAX_VIEW_DISTANCE, Viewer};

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

    pub(crate) fn for_device(is_software: bool) -> Self {
        if is_software {
            Self::SOFTWARE
        } else {
            Self::GPU
        }
    }
}

/// How much of the view is kept each time the megabuffer is full.
const SHRINK: f64 = 0.8;

/// The detail distance at which a landscape stops growing coarser, and its view shrinks instead.
const LEAST_DETAIL: f64 = 32.0;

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
    ) -> Result<Self> {
        let (default_view, default_detail) = match extent {
            Extent::Bounded(bounds) if view.is_none() && detail.is_none() => {
                check_fits_in_view(bounds)?;
                return Ok(Self::Whole(bounds));
            }
            Extent::Bounded(_) | Extent::Empty => (MAX_VIEW_DISTANCE, MAX_VIEW_DISTANCE),
            Extent::Unbounded => (defaults.view.max(detail.unwrap_or(0.0)), defaults.detail),
        };
        Ok(Self::Around {
            view: view.unwrap_or(default_view),
            detail: detail.unwrap_or(default_detail),
        })
    }

    /// As [`choose`](Self::choose), for a bounded world that may be too large for full detail.
    pub(crate) fn for_landscape(
        view: Option<f64>,
        detail: Option<f64>,
        bounds: BlockBox,
        defaults: DeviceDefaults,
    ) -> Result<Self> {
        if view.is_none() {
            check_fits_in_view(bounds)?;
        }
        Ok(match view {
            Some(view) => Self::Around {
                view,
                detail: detail.unwrap_or(defaults.detail),
            },
            None => Self::Landscape {
                bounds,
                detail: detail.map_or([defaults.detail, defaults.overview_detail], |it| [it; 2]),
            },
        })
    }

    /// The view and detail distances from a camera.
    fn at(self, camera: [f64; 3]) -> (f64, f64) {
        match self {
            Self::Whole(_) => (MAX_VIEW_DISTANCE, MAX_VIEW_DISTANCE),
            Self::Around { view, detail } => (view, detail),
            Self::Landscape {
                bounds,
                detail: [near, far],
            } => {
                // Both move in steps, because each change makes the world plan anew.
                let farthest = farthest_corner(bounds, camera);
                let view = (farthest.ceil() as u64).next_power_of_two() as f64;
                let remoteness = (4.0 * nearest_point(bounds, camera) / farthest).min(1.0);
                let detail = near + (far - near) * (remoteness * 4.0).floor() / 4.0;
                (view.min(MAX_VIEW_DISTANCE), detail)
            }
        }
    }

    pub(crate) fn viewer(self, camera: [f64; 3]) -> Result<Viewer> {
        Ok(match self {
            Self::Whole(bounds) => Viewer::new(centre(bounds), MAX_VIEW_DISTANCE)?,
            Self::Landscape { .. } | Self::Around { .. } => {
                let (view, detail) = self.at(camera);
                Viewer::new(camera, view)?.with_detail_distance(detail)?
            }
        })
    }

    /// Where the view ends, if it does.
    pub(crate) fn view(self) -> Option<f64> {
        match self {
            Self::Whole(_) | Self::Landscape { .. } => None,
            Self::Around { view, .. } => Some(view),
        }
    }

    /// A shorter view, unless it is already the shortest. The detail distance stays, because
    /// dropping the far chunks frees memory at once, while coarser ones would first need more.
    /// A landscape grows coarser first, since from outside a shorter view would hide all of it.
    pub(crate) fn shrunk(self, camera: [f64; 3], extent: Extent) -> Option<Self> {
        let (view, detail) = self.at(camera);
        if let (
            Self::Landscape {
                bounds,
                detail: [near, _],
            },
            true,
        ) = (self, detail > LEAST_DETAIL)
        {
            let coarser = (detail * SHRINK).floor();
            let detail = [near.min(coarser), coarser];
            return Some(Self::Landscape { bounds, detail });
        }
        let in_use = match extent {
            Extent::Bounded(bounds) => view.min(farthest_corner(bounds, camera)),
            Extent::Empty | Extent::Unbounded => view,
        };
        (in_use > 0.0).then(|| Self::Around {
            view: (in_use * SHRINK).floor(),
            detail,
        })
    }
}

fn check_fits_in_view(bounds: BlockBox) -> Result<()> {
    ensure!(
        farthest_corner(bounds, centre(bounds)) <= MAX_VIEW_DISTANCE,
        "the world is too wide to load whole; give --camera and --view-distance"
    );
    Ok(())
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
        let choose = |view, detail, extent| {
            Distances::choose(view, detail, extent, DeviceDefaults::GPU).unwrap()
        };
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
        assert!(
            Distances::choose(
                None,
                None,
                Extent::Bounded(BlockBox::LIMIT),
                DeviceDefaults::GPU
            )
            .is_err()
        );
    }

    #[test]
    fn a_landscape_is_all_in_view_and_is_finer_from_afar() {
        let bounds = BlockBox::new(BlockPos::default(), BlockPos::new(2999, 99, 3999));
        let choose = |view, detail| {
            Distances::for_landscape(view, detail, bounds, DeviceDefaults::SOFTWARE).unwrap()
        };
        let (middle, afar) = ([1500.0, 50.0, 2000.0], [0.0, 9000.0, 0.0]);
        assert_eq!(choose(None, None).at(middle), (4096.0, 112.0));
        assert_eq!(choose(None, None).at(afar), (16384.0, 384.0));
        assert_eq!(choose(None, Some(5.0)).at(afar), (16384.0, 5.0));
        assert_eq!(choose(Some(500.0), None).at(afar), (500.0, 112.0));

        let shrink = |it: &Distances| it.shrunk(afar, Extent::Bounded(bounds));
        let steps = std::iter::successors(Some(choose(None, None)), shrink);
        let steps: Vec<_> = steps.take(99).map(|it| it.at(afar)).collect();
        assert_eq!(steps[1], (16384.0, 307.0));
        assert_eq!(steps.last().map(|&(view, _)| view), Some(0.0));
    }

    #[test]
    fn shrinking_ends() {
        let start = Distances::Around {
            view: 8192.0,
            detail: 384.0,
        };
        let steps = std::iter::successors(Some(start), |it| it.shrunk([0.0; 3], Extent::Unbounded));
        assert_eq!(steps.take(60).last().and_then(Distances::view), Some(0.0));
    }
}
