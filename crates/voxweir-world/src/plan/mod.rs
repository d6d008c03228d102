//! Works out which chunks the viewers want, and how to get there from what is drawn.
//!
//! This costs time in proportion to what is in view, so it runs on a thread of its own, and the streamer
//! goes on feeding the workers and showing edits. The planner knows exactly what is drawn, because the
//! streamer tells it what it has done, and draws no new leaf while a plan is being made.

mod cut;
mod needs;
mod stand_ins;
mod transition;
mod view;
mod want;

use std::mem;

use voxweir_voxel::{BaseWorld, ChunkKey};

use self::needs::Needs;
use self::stand_ins::StandIns;
use self::transition::{Entry, Goal, Transition};
use self::view::View;
pub(crate) use self::want::{Plan, Progress, Step, Swap, Want};
use crate::Viewer;
use crate::haste::{Haste, Sight};
use crate::occupancy::Occupancy;
use crate::octree_set::OctreeSet;

pub(crate) struct Planner<G> {
    occupancy: Occupancy<G>,
    view: View,
    stand_ins: StandIns,
    /// The leaves whose meshes have gone out, empty ones included. They never overlap.
    drawn: OctreeSet,
    transition: Transition,
    /// The transition before that one, kept for its buffers.
    spare: Transition,
    needs: Needs,
}

impl<G: BaseWorld> Planner<G> {
    pub(crate) fn new(occupancy: Occupancy<G>, hysteresis: f64, max_shown: usize) -> Self {
        Self {
            occupancy,
            view: View::new(hysteresis, max_shown),
            stand_ins: StandIns::default(),
            drawn: OctreeSet::default(),
            transition: Transition::default(),
            spare: Transition::default(),
            needs: Needs::default(),
        }
    }

    pub(crate) fn reach(&self) -> f64 {
        self.view.reach()
    }

    /// The plan that follows the last one.
    pub(crate) fn plan(
        &mut self,
        viewers: &[Viewer],
        sights: &[Sight],
        newly_edited: &[ChunkKey],
        progress: &[Progress],
    ) -> Plan {
        let mut steps = Vec::new();
        for &edited in newly_edited {
            // An edit can put blocks where there was only air, at every level above it.
            self.occupancy.edited.insert(edited);
            for key in [edited].into_iter().chain(edited.ancestors()) {
                self.needs.note_filled(key, &mut steps);
            }
        }
        self.catch_up(progress);
        let has_new_view = !newly_edited.is_empty() || !self.view.is_of(viewers);
        if has_new_view {
            self.view.follow(viewers, &self.occupancy);
        }

        let mut next = mem::take(&mut self.spare);
        let swaps = self.find_transition(&mut next, sights);
        let last = mem::take(&mut self.transition);
        let fates = Vec::from_iter(last.entries().iter().zip(next.successors(&last)));
        self.change_leaves(&fates, &mut steps);
        steps.push(Step::Resume);
        self.add_leaves(&next, &mut steps);
        steps.push(Step::BeginSwaps);
        if has_new_view {
            for key in self.view.newly_unmeshed() {
                self.needs.add(key, &self.occupancy, &mut steps);
            }
            for key in self.view.no_longer_unmeshed() {
                self.needs.release(key, &mut steps);
            }
        }
        // This comes last, so that a chunk that one leaf lets go and another takes up stays loaded.
        for (entry, _) in fates.into_iter().filter(|(_, new)| new.is_none()) {
            self.needs.release_around(entry.key, &mut steps);
        }

        (self.transition, self.spare) = (next, last);
        Plan {
            steps,
            swaps,
            has_stand_ins: !self.stand_ins.leaves().is_empty(),
        }
    }

    fn catch_up(&mut self, progress: &[Progress]) {
        for &change in progress {
            match change {
                Progress::Drawn(key) => {
                    self.drawn.insert(key);
                    self.transition.note_drawn(key);
                }
                Progress::Replaced(key) => {
                    self.drawn.remove(key);
                    self.transition.note_replaced(key);
                }
            }
        }
    }

    fn find_transition(&mut self, next: &mut Transition, sights: &[Sight]) -> Vec<Swap> {
        let view = self.view.meshed();
        // Where coarse chunks are built from full detail, they are the last to be ready, not the first.
        let is_coarse_quick = self.occupancy.base.has_coarse_form();
        self.stand_ins = if self.view.has_levels() && is_coarse_quick {
            self.stand_ins
                .next(view, &self.drawn, self.transition.put_off())
        } else {
            StandIns::default()
        };
        let goal = Goal {
            view,
            stand_ins: &self.stand_ins,
            sights,
            is_coarse_quick,
        };
        for entry in self.transition.entries() {
            if !goal.fills(entry.key) {
                self.drawn.remove(entry.key);
            }
        }
        next.rebuild(&self.transition, goal, &self.drawn)
    }

    /// The steps for the leaves that the streamer has already, each given with what it becomes.
    fn change_leaves(&mut self, fates: &[(&Entry, Option<&Entry>)], steps: &mut Vec<Step>) {
        // Leaves go first: their neighbours lose walls, and may be remeshed between two steps.
        let gone = (fates.iter()).filter(|(old, new)| new.is_none() && !old.is_replaced());
        steps.extend(gone.map(|(old, _)| Step::Hide(old.key)));
        for (old, new) in fates {
            if let Some(new) = new.filter(|new| new.want != old.want) {
                if new.want.haste > old.want.haste {
                    self.needs.hasten_around(new.key, steps);
                }
                steps.push(Step::Show(new.key, new.want));
            }
        }
    }

    fn add_leaves(&mut self, next: &Transition, steps: &mut Vec<Step>) {
        let mut new: Vec<_> = next.entries().iter().filter(|it| it.is_new()).collect();
        new.sort_by_key(|entry| entry.want.haste == Haste::Normal);
        for &Entry { key, want, .. } in new {
            (self.needs).add_around(key, want.haste, &self.occupancy, steps);
            steps.push(Step::Show(key, want));
        }
    }
}
