//! The three numbers that size a view, and the order in which a memory cap lowers them.

use std::fmt;

use serde::Serialize;

/// What is left of the far detail or of the detail distance after one step. Memory goes with its square.
const STEP: f64 = 0.85;
/// The far levels are cheap, so the view takes longer steps.
const VIEW_STEP: f64 = 0.7;

const LEAST_FAR_DETAIL: f64 = 0.25;
pub(crate) const LEAST_DETAIL: f64 = 32.0;

/// The field names are JSON keys.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Sight {
    pub(crate) view_distance: f64,
    pub(crate) detail_distance: f64,
    /// The share of their detail that the far levels keep.
    pub(crate) far_detail: f64,
}

/// What a limit takes from a view, from the least loss to the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Loss {
    FarDetail,
    DetailDistance,
    ViewDistance,
}

impl fmt::Display for Loss {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::FarDetail => "far detail is lowered",
            Self::DetailDistance => "the detail distance is lowered",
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
        Ok(())
    }
}

impl Sight {
    pub(crate) const UNLIMITED: Self = Self::new(f64::INFINITY, f64::INFINITY);

    pub(crate) const fn new(view_distance: f64, detail_distance: f64) -> Self {
        Self {
            view_distance,
            detail_distance: detail_distance.min(view_distance),
            far_detail: 1.0,
        }
    }

    pub(crate) fn within(self, limit: Self) -> Self {
        let view = self.view_distance.min(limit.view_distance);
        Self {
            far_detail: self.far_detail.min(limit.far_detail),
            ..Self::new(view, self.detail_distance.min(limit.detail_distance))
        }
    }

    /// This limit, a step tighter than the view that it now allows, unless nothing is left of that.
    pub(crate) fn tightened(mut self, allowed: Self) -> Option<(Self, Loss)> {
        let has_far_levels = allowed.detail_distance < allowed.view_distance;
        let loss = if has_far_levels && allowed.far_detail > LEAST_FAR_DETAIL {
            self.far_detail = (allowed.far_detail * STEP).max(LEAST_FAR_DETAIL);
            Loss::FarDetail
        } else if allowed.detail_distance > LEAST_DETAIL {
            self.detail_distance = (allowed.detail_distance * STEP).floor().max(LEAST_DETAIL);
            Loss::DetailDistance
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
            [FarDetail, DetailDistance, ViewDistance]
        );
        // A view that is all at full detail has no far levels until it has been given some.
        assert_eq!(
            losses(Sight::new(400.0, 400.0)),
            [DetailDistance, FarDetail, DetailDistance, ViewDistance]
        );
    }
}
