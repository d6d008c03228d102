//! What sizes a view, and the order in which a memory cap lowers it.

use std::fmt;

use voxweir_world::{Viewer, ViewerError};

/// What is left of the far detail or of the detail distance after one step. Memory goes with its square.
const STEP: f64 = 0.85;
/// The far levels are cheap, so the view takes longer steps.
const VIEW_STEP: f64 = 0.7;

const LEAST_FAR_DETAIL: f64 = 0.25;

/// How far a viewer sees, in blocks, and in what detail.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Sight {
    /// Nothing further than this is drawn.
    pub view_distance: f64,
    /// Everything nearer than this is at full detail.
    pub detail_distance: f64,
    /// The share of their detail that the far levels keep.
    pub far_detail: f64,
    /// Whether meshes carry light.
    pub is_lit: bool,
}

/// What a limit takes from a view, from the least loss to the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Loss {
    /// The far levels are coarser.
    FarDetail,
    /// Full detail ends sooner.
    DetailDistance,
    /// What is left at full detail has no light.
    Light,
    /// The view ends sooner.
    ViewDistance,
}

impl fmt::Display for Loss {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::FarDetail => "far detail is lowered",
            Self::DetailDistance => "the detail distance is lowered",
            Self::Light => "light is left out",
            Self::ViewDistance => "the view distance is lowered",
        })
    }
}

impl fmt::Display for Sight {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (view, detail) = (self.view_distance, self.detail_distance);
        write!(out, "view {view:.0}, detail {detail:.0}")?;
        if self.far_detail < 1.0 {
            write!(out, ", far {:.0}%", self.far_detail * 100.0)?;
        }
        out.write_str(if self.is_lit { "" } else { ", no light" })
    }
}

impl Sight {
    /// A governor lowers no detail distance below this.
    pub const LEAST_DETAIL: f64 = 32.0;

    /// As a limit, it takes nothing away.
    pub const UNLIMITED: Self = Self::new(f64::INFINITY, f64::INFINITY);

    /// With light, and all the far detail. A detail distance past the view distance is cut to it.
    pub const fn new(view_distance: f64, detail_distance: f64) -> Self {
        Self {
            view_distance,
            detail_distance: detail_distance.min(view_distance),
            far_detail: 1.0,
            is_lit: true,
        }
    }

    /// With each of the three numbers no greater than the limit's, and light only if that has it.
    pub fn within(self, limit: Self) -> Self {
        let view = self.view_distance.min(limit.view_distance);
        Self {
            far_detail: self.far_detail.min(limit.far_detail),
            is_lit: self.is_lit && limit.is_lit,
            ..Self::new(view, self.detail_distance.min(limit.detail_distance))
        }
    }

    /// A viewer that sees this much from a position.
    ///
    /// # Errors
    /// If the position or a number is out of a viewer's range.
    pub fn viewer(self, position: [f64; 3]) -> Result<Viewer, ViewerError> {
        Viewer::new(position, self.view_distance)?
            .with_light(self.is_lit)
            .with_detail_distance(self.detail_distance)?
            .with_far_detail(self.far_detail)
    }

    /// This limit, a step tighter than the view that it now allows, unless nothing is left of that.
    pub(super) fn tightened(mut self, allowed: Self) -> Option<(Self, Loss)> {
        let has_far_levels = allowed.detail_distance < allowed.view_distance;
        let loss = if has_far_levels && allowed.far_detail > LEAST_FAR_DETAIL {
            self.far_detail = (allowed.far_detail * STEP).max(LEAST_FAR_DETAIL);
            Loss::FarDetail
        } else if allowed.detail_distance > Self::LEAST_DETAIL {
            self.detail_distance = (allowed.detail_distance * STEP)
                .floor()
                .max(Self::LEAST_DETAIL);
            Loss::DetailDistance
        } else if allowed.is_lit {
            self.is_lit = false;
            Loss::Light
        } else if allowed.view_distance > 0.0 {
            self.view_distance = (allowed.view_distance * VIEW_STEP).floor();
            Loss::ViewDistance
        } else {
            return None;
        };
        Some((self, loss))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn losses(wanted: Sight) -> Vec<Loss> {
        let step = |&(limit, _): &(Sight, Loss)| limit.tightened(wanted.within(limit));
        let steps = std::iter::successors(Sight::UNLIMITED.tightened(wanted), step);
        let steps: Vec<_> = steps.take(200).collect();
        assert_eq!(steps.last().unwrap().0.view_distance, 0.0);
        let mut losses: Vec<_> = steps.into_iter().map(|(_, loss)| loss).collect();
        losses.dedup();
        losses
    }

    #[test]
    fn far_detail_goes_first_and_the_view_last() {
        use Loss::*;
        assert_eq!(
            losses(Sight::new(131_072.0, 384.0)),
            [FarDetail, DetailDistance, Light, ViewDistance]
        );
        // A view that is all at full detail has no far levels until it has been given some.
        assert_eq!(
            losses(Sight::new(400.0, 400.0)),
            [
                DetailDistance,
                FarDetail,
                DetailDistance,
                Light,
                ViewDistance
            ]
        );
    }
}
