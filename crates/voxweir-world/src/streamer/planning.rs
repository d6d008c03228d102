//! When to ask for a plan, and the steps left of the last one.

use std::{mem, vec};

use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, Request};
use voxweir_voxel::{BaseWorld, ChunkKey};

use super::Requests;
use super::meshing::Meshing;
use crate::Viewer;
use crate::following::still_serve;
use crate::haste::{Haste, Sight};
use crate::jobs::{Job, PLAN_LANE, PlanJob};
use crate::plan::{Plan, Planner, Step, Swap};

/// While swaps are under way, a moving viewer goes this share of its detail distance between plans,
/// since a new one would change some of them and so put them off.
const LAG_SHARE: f64 = 0.5;

/// At rest, a plan tidies up whenever half of the missing leaves have come, until so few are missing. Their
/// walls then go while the view fills, and not all at the end.
const FEWEST_MISSING_TO_TIDY: usize = 512;

/// What the last plan has left for the next, even if no viewer moves.
#[derive(Clone, Copy, PartialEq)]
enum Sequel {
    Nothing,
    /// To unload what its swaps replace, and to take away the walls that they needed.
    Tidy,
    /// To replace its stand-ins.
    Refine,
}

pub(super) struct Planning<G> {
    /// `None` while its thread has it, and for good if it panicked there.
    planner: Option<Planner<G>>,
    has_panicked: bool,
    viewers: Vec<Viewer>,
    /// They only order the waves of a plan, so a turn needs no new one.
    pub(super) sights: Vec<Sight>,
    pub(super) keeps_moving: bool,
    planned_for: Vec<Viewer>,
    is_due: bool,
    /// Edited chunks where the planner still believes that there is only air or buried rock.
    newly_edited: Vec<ChunkKey>,
    /// Whether any of them may bring a chunk into view beside the meshes that its edit changes.
    expects_new_chunks: bool,
    /// Whether the plan that is being made or applied is the first with such chunks.
    has_new_chunks: bool,
    steps: vec::IntoIter<Step>,
    /// They wait for [`Step::BeginSwaps`].
    swaps: Vec<Swap>,
    sequel: Sequel,
    /// How many leaves were missing when the last plan was asked for.
    were_missing: usize,
    pub(super) reach: f64,
}

impl<G: BaseWorld> Planning<G> {
    pub(super) fn new(planner: Planner<G>, stored: Vec<ChunkKey>) -> Self {
        Self {
            planner: Some(planner),
            has_panicked: false,
            viewers: Vec::new(),
            sights: Vec::new(),
            keeps_moving: false,
            planned_for: Vec::new(),
            is_due: false,
            newly_edited: stored,
            expects_new_chunks: false,
            has_new_chunks: false,
            steps: vec::IntoIter::default(),
            swaps: Vec::new(),
            sequel: Sequel::Nothing,
            were_missing: 0,
            reach: 1.0,
        }
    }

    pub(super) fn follow(&mut self, viewers: Vec<Viewer>, keeps_moving: bool) {
        (self.viewers, self.keeps_moving) = (viewers, keeps_moving);
    }

    pub(super) fn note_filled(&mut self, key: ChunkKey, may_show: bool) {
        self.newly_edited.push(key);
        self.expects_new_chunks |= may_show;
        self.is_due |= may_show || !self.planned_for.is_empty();
    }

    /// Returns whether it asked for a plan.
    pub(super) fn request_if_due<M: Mesher>(
        &mut self,
        meshing: &mut Meshing<M>,
        requests: &mut Requests<G, M>,
    ) -> bool {
        let may_lag = self.keeps_moving && meshing.swaps.has_pending();
        let slack = |viewer: &Viewer| viewer.detail_distance() * LAG_SHARE * f64::from(may_lag);
        let is_served = still_serve(&self.planned_for, &self.viewers, slack);
        let missing = meshing.counts().missing;
        let has_halved = (FEWEST_MISSING_TO_TIDY..=self.were_missing / 2).contains(&missing);
        let is_sequel_due = match self.sequel {
            Sequel::Nothing => false,
            Sequel::Tidy => !self.keeps_moving && (has_halved || !meshing.swaps.has_pending()),
            Sequel::Refine => meshing.counts().missing_stand_ins == 0,
        };
        // While a plan is being made, its swaps are not known, and nor is the slack.
        let is_free = self.planner.is_some() && !self.has_steps();
        self.is_due |= is_free && !is_served;
        let starts = is_free && (self.is_due || is_sequel_due) && requests.has_room(Haste::Urgent);
        let Some(planner) = self.planner.take_if(|_| starts) else {
            return false;
        };
        (self.is_due, self.were_missing) = (false, missing);
        self.planned_for.clone_from(&self.viewers);
        self.has_new_chunks = mem::take(&mut self.expects_new_chunks);
        let job = PlanJob {
            planner,
            viewers: self.viewers.clone(),
            sights: self.sights.clone(),
            newly_edited: mem::take(&mut self.newly_edited),
            progress: meshing.swaps.pause(),
            plan: Plan::default(),
        };
        let request = Request::new(Kind::new(PLAN_LANE, 0));
        requests.submit(request, Job::Plan(Box::new(job)));
        true
    }

    pub(super) fn finish(&mut self, job: PlanJob<G>) {
        self.reach = job.planner.reach();
        self.planner = Some(job.planner);
        let Plan {
            steps,
            swaps,
            has_stand_ins,
            ..
        } = job.plan;
        self.sequel = match (has_stand_ins, swaps.is_empty()) {
            (true, _) => Sequel::Refine,
            (false, false) => Sequel::Tidy,
            (false, true) => Sequel::Nothing,
        };
        (self.steps, self.swaps) = (steps.into_iter(), swaps);
    }

    pub(super) fn note_panic(&mut self) {
        self.has_panicked = true;
    }

    pub(super) fn next_step(&mut self) -> Option<Step> {
        let step = self.steps.next();
        if step.is_none() {
            // The first plan of a wide view has megabytes of them.
            self.steps = vec::IntoIter::default();
        }
        step
    }

    pub(super) fn has_steps(&self) -> bool {
        self.steps.len() > 0
    }

    pub(super) fn take_swaps(&mut self) -> Vec<Swap> {
        mem::take(&mut self.swaps)
    }

    pub(super) fn has_viewers(&self) -> bool {
        !self.viewers.is_empty()
    }

    /// Whether edits have put blocks in chunks that a plan is yet to bring into view.
    pub(super) fn is_behind_edits(&self) -> bool {
        let is_under_way = self.planner.is_none() || self.has_steps();
        !self.has_panicked && (self.expects_new_chunks || self.has_new_chunks && is_under_way)
    }

    /// Whether the view needs no further plan. In motion, tidying is left to the next that comes.
    pub(super) fn is_final(&self) -> bool {
        self.sequel == Sequel::Nothing || self.sequel == Sequel::Tidy && self.keeps_moving
    }

    pub(super) fn is_current(&self) -> bool {
        !self.is_due && self.planner.is_some() && !self.has_steps()
    }
}
