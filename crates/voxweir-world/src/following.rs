//! When the streamer is told where the viewers are.

use std::mem;

use crate::protocol::Order;
use crate::{Gaze, Viewer};

/// How far a viewer that keeps moving goes between one plan and the next, in blocks.
pub(crate) const REPLAN_DISTANCE: f64 = 16.0;

#[derive(Default)]
pub(crate) struct Following {
    last_seen: Vec<Viewer>,
    was_moving: bool,
    told: Vec<Viewer>,
    has_told_of_motion: bool,
    told_gazes: Vec<Gaze>,
}

impl Following {
    /// A viewer at rest gets an exact view. One in motion would otherwise need a plan a frame.
    pub(crate) fn follow(&mut self, viewers: &[Viewer]) -> Option<Order> {
        let is_moving = !still_serve(&self.last_seen, viewers, |_| 0.0);
        if is_moving {
            viewers.clone_into(&mut self.last_seen);
        }
        let keeps_moving = mem::replace(&mut self.was_moving, is_moving) && is_moving;
        let slack = if keeps_moving { REPLAN_DISTANCE } else { 0.0 };
        if still_serve(&self.told, viewers, |_| slack) && (keeps_moving || !self.has_told_of_motion)
        {
            return None;
        }
        viewers.clone_into(&mut self.told);
        self.has_told_of_motion = keeps_moving;
        Some(Order::Follow {
            viewers: viewers
                .iter()
                .map(|it| it.with_gaze(Gaze::ALL_ROUND))
                .collect(),
            keeps_moving,
        })
    }

    pub(crate) fn has_turned(&self, viewers: &[Viewer]) -> bool {
        (viewers.iter().zip(&self.told_gazes))
            .any(|(viewer, told)| !viewer.gaze().is_close_to(told))
    }

    pub(crate) fn rank(&mut self, viewers: &[Viewer]) -> Order {
        self.told_gazes.clear();
        self.told_gazes.extend(viewers.iter().map(Viewer::gaze));
        Order::Rank(
            viewers
                .iter()
                .map(|it| (it.position(), it.gaze()))
                .collect(),
        )
    }

    pub(crate) fn keeps_moving(&self) -> bool {
        self.has_told_of_motion
    }

    pub(crate) fn has_meshed_viewers(&self) -> bool {
        self.told.iter().any(Viewer::is_meshed)
    }
}

/// Whether each viewer sees as far as it did, and has moved by no more than its slack.
pub(crate) fn still_serve(old: &[Viewer], new: &[Viewer], slack: impl Fn(&Viewer) -> f64) -> bool {
    let serves = |(a, b): (&Viewer, &Viewer)| a.sees_as_far_as(b) && a.is_within(slack(a), b);
    old.len() == new.len() && old.iter().zip(new).all(serves)
}
