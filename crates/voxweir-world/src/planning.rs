//! The main thread's side of planning: when to ask for a plan, and the steps left of the last one.

use std::{mem, vec};

use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, Lane, Request};
use voxweir_voxel::{ChunkKey, Generator};

use crate::Viewer;
use crate::jobs::{Haste, Job, Jobs, PlanJob};
use crate::meshing::Meshing;
use crate::plan::{Plan, Planner, Step, Swap};

/// How far a viewer that keeps moving goes between one plan and the next, in blocks.
pub(crate) const REPLAN_DISTANCE: f64 = 16.0;

/// While swaps are under way it goes this share of its detail distance, since a new plan would change
/// some of them and so put them off.
const LAG_SHARE: f64 = 0.25;

/// A plan goes ahead of streaming, but it is slow, so it goes behind the urgent work of edits.
const PLAN: Kind = Kind::new(Lane::Pool, Kind::MESH.priority() + 5);

/// What the last plan has left for the next, even if no viewer moves.
#[derive(Clone, Copy, PartialEq)]
enum Sequel {
    Nothing,
    /// To unload what its swaps replace, and to take away the walls that they needed.
    Tidy,
    /// To replace its stand-ins.
    Refine,
}

pub(crate) struct Planning<G> {
    /// `None` while a worker has it, and for good if it panicked there.
    planner: Option<Planner<G>>,
    planned_for: Option<Vec<Viewer>>,
    last_seen: Vec<Viewer>,
    was_moving: bool,
    keeps_moving: bool,
    is_due: bool,
    /// Edited chunks where the planner still believes that there is only air.
    newly_edited: Vec<ChunkKey>,
    /// Whether any of them may bring a chunk into view beside the meshes that its edit changes.
    expects_new_chunks: bool,
    /// Whether the plan that is being made or applied is the first with such chunks.
    has_new_chunks: bool,
    steps: vec::IntoIter<Step>,
    /// They wait for [`Step::BeginSwaps`].
    swaps: Vec<Swap>,
    sequel: Sequel,
    pub(crate) reach: f64,
}

impl<G: Generator> Planning<G> {
    pub(crate) fn new(planner: Planner<G>, stored: Vec<ChunkKey>) -> Self {
        Self {
            planner: Some(planner),
            planned_for: None,
            last_seen: Vec::new(),
            was_moving: false,
            keeps_moving: false,
            is_due: true,
            expects_new_chunks: !stored.is_empty(),
            newly_edited: stored,
            has_new_chunks: false,
            steps: vec::IntoIter::default(),
            swaps: Vec::new(),
            sequel: Sequel::Nothing,
            reach: 1.0,
        }
    }

    pub(crate) fn note_filled(&mut self, key: ChunkKey, may_show: bool) {
        self.newly_edited.push(key);
        self.expects_new_chunks |= may_show;
        self.is_due = true;
    }

    /// Tells the scheduler where the viewers are, and asks for a plan if one is due.
    pub(crate) fn follow<M: Mesher>(
        &mut self,
        viewers: &[Viewer],
        meshing: &mut Meshing<M>,
        jobs: &mut Jobs<G, M>,
    ) {
        let is_moving = viewers != self.last_seen;
        if is_moving {
            viewers.clone_into(&mut self.last_seen);
            jobs.scheduler
                .set_viewers(viewers.iter().map(Viewer::position));
        }
        // A viewer at rest gets an exact view. One in motion would otherwise need a plan a frame.
        self.keeps_moving = mem::replace(&mut self.was_moving, is_moving) && is_moving;
        let slack = |viewer: &Viewer| match (self.keeps_moving, meshing.swaps.has_pending()) {
            (false, _) => 0.0,
            (true, false) => REPLAN_DISTANCE,
            (true, true) => REPLAN_DISTANCE.max(viewer.detail_distance() * LAG_SHARE),
        };
        let still_serves = |planned: &Vec<Viewer>| {
            planned.len() == viewers.len()
                && planned
                    .iter()
                    .zip(viewers)
                    .all(|(a, b)| a.sees_as_far_as(b) && a.is_within(slack(a), b))
        };
        self.is_due |= !self.planned_for.as_ref().is_some_and(still_serves);
        let is_sequel_due = match self.sequel {
            Sequel::Nothing => false,
            Sequel::Tidy => !self.keeps_moving && !meshing.swaps.has_pending(),
            Sequel::Refine => meshing.counts().missing_stand_ins == 0,
        };

        if (self.is_due || is_sequel_due)
            && self.steps.len() == 0
            && jobs.has_room(Haste::Urgent)
            && let Some(planner) = self.planner.take()
        {
            self.is_due = false;
            self.planned_for = Some(viewers.to_vec());
            self.has_new_chunks = mem::take(&mut self.expects_new_chunks);
            let job = PlanJob {
                planner,
                viewers: viewers.to_vec(),
                newly_edited: mem::take(&mut self.newly_edited),
                progress: meshing.swaps.pause(),
                plan: Plan::default(),
            };
            jobs.submit(Request::new(PLAN).urgent(), Job::Plan(Box::new(job)));
        }
    }

    pub(crate) fn finish(&mut self, job: PlanJob<G>) {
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

    pub(crate) fn next_step(&mut self) -> Option<Step> {
        self.steps.next()
    }

    pub(crate) fn take_swaps(&mut self) -> Vec<Swap> {
        mem::take(&mut self.swaps)
    }

    pub(crate) fn has_viewers(&self) -> bool {
        !self.last_seen.is_empty()
    }

    /// Whether edits have put blocks in chunks that are not shown only because they were air.
    pub(crate) fn is_behind_edits(&self) -> bool {
        self.expects_new_chunks
            || self.has_new_chunks && (self.planner.is_none() || self.steps.len() > 0)
    }

    /// Whether the view needs no further plan. In motion, tidying is left to the next that comes.
    pub(crate) fn is_final(&self) -> bool {
        self.sequel == Sequel::Nothing || self.sequel == Sequel::Tidy && self.keeps_moving
    }

    pub(crate) fn is_current(&self) -> bool {
        !self.is_due && self.planner.is_some() && self.steps.len() == 0
    }
}
