//! When to lower the view by a step, and when to take a step back.

#[cfg(test)]
mod tests;

use super::{Loss, Sight};

/// A step changes the load by a quarter or so. The view grows only from further down than that.
const ROOM_TO_GROW: f64 = 0.65;
/// After a step up that did not fit, the next try needs this share of the load that it started from.
const BACK_OFF: f64 = 0.8;
/// A load that climbs by this much after a step down calls for another at once.
const CLIMB: f64 = 1.05;

/// How long there must be room before a step up.
const CALM_FRAMES: u32 = 30;

/// How memory stands after a frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pressure {
    /// What the view needs, as a share of what it is allowed. That stops short of the cap.
    pub(super) load: f64,
    /// Whether meshes wait for room that will not come, whatever the load.
    pub(super) is_stuck: bool,
    /// Whether the load is that of the whole view, with next to nothing still to come or go.
    pub(super) is_settled: bool,
    /// How much of a step's work this frame did. A view that never catches up with its camera never
    /// settles, and there a step has had its effect once these add up to 1.
    pub(super) progress: f64,
}

impl Pressure {
    fn is_too_high(self) -> bool {
        self.load > 1.0 || self.is_stuck
    }
}

/// Not even the chunks at the camera fit.
#[derive(Debug, PartialEq)]
pub(super) struct NothingLeft;

#[derive(Debug, Default)]
pub(super) struct Steps {
    /// The steps down that are in force. Each is tighter than the last, so there are a hundred or so at most.
    steps: Vec<(Sight, Loss)>,
    /// For each number of steps, the load under which one can be taken back.
    room_to_grow: Vec<f64>,
    /// The load from which the view last grew, until the grown view is seen to fit.
    grown_from: Option<f64>,
    /// The lowest load since the last step down.
    trough: f64,
    progress_since_step: f64,
    calm_frames: u32,
    has_step_to_take: bool,
}

impl Steps {
    pub(super) fn limit(&self) -> Sight {
        self.steps.last().map_or(Sight::UNLIMITED, |step| step.0)
    }

    /// The greatest loss that is in force.
    pub(super) fn loss(&self) -> Option<Loss> {
        self.steps.iter().map(|step| step.1).max()
    }

    /// Whether the limit will stay as it is while the load does.
    pub(super) fn is_at_rest(&self) -> bool {
        !self.has_step_to_take
    }

    /// Forgets which steps up did not fit, for when the user asks for another view.
    pub(super) fn forget_failures(&mut self) {
        self.room_to_grow.fill(ROOM_TO_GROW);
    }

    /// Takes at most one step. `allowed` is the view under the present limit. Returns what a step down cost.
    pub(super) fn follow(
        &mut self,
        pressure: Pressure,
        allowed: Sight,
    ) -> Result<Option<Loss>, NothingLeft> {
        self.progress_since_step += pressure.progress;
        self.trough = self.trough.min(pressure.load);
        if pressure.is_too_high() {
            self.calm_frames = 0;
            return self.relieve(pressure, allowed);
        }
        let threshold = self.steps.len().checked_sub(1);
        self.has_step_to_take = threshold.is_some_and(|at| pressure.load < self.room_to_grow[at]);
        if !self.has_step_to_take {
            self.calm_frames = 0;
        }
        if pressure.is_settled {
            self.grown_from = None;
            self.calm_frames += u32::from(self.has_step_to_take);
        }
        if self.calm_frames >= CALM_FRAMES {
            self.steps.pop();
            self.grown_from = Some(pressure.load);
            (self.calm_frames, self.trough) = (0, 0.0);
        }
        Ok(None)
    }

    /// Coarser meshes take a while to replace finer ones, and a step must not be repeated meanwhile.
    fn relieve(&mut self, pressure: Pressure, allowed: Sight) -> Result<Option<Loss>, NothingLeft> {
        let Some(step) = self.limit().tightened(allowed) else {
            self.has_step_to_take = false;
            let is_hopeless = pressure.is_stuck && pressure.is_settled;
            return if is_hopeless {
                Err(NothingLeft)
            } else {
                Ok(None)
            };
        };
        self.has_step_to_take = true;
        let is_due = pressure.is_settled
            || pressure.load > self.trough * CLIMB
            || self.progress_since_step >= 1.0;
        if !is_due {
            return Ok(None);
        }
        if self.room_to_grow.len() == self.steps.len() {
            self.room_to_grow.push(ROOM_TO_GROW);
        }
        if let Some(load) = self.grown_from.take() {
            self.room_to_grow[self.steps.len()] = load * BACK_OFF;
        }
        self.steps.push(step);
        (self.progress_since_step, self.trough) = (0.0, pressure.load);
        Ok(Some(step.1))
    }
}
