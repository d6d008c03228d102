//! Starts the copies of waiting groups, at a pace that keeps frames even.

use tracing::trace_span;

use super::group::{Change, bytes_of};
use super::lane::Step;
use super::{Halt, Haste, Jam, MeshStore, ORDINARY, Refusal, Streamer, URGENT, pace};
use crate::RenderError;

/// What a lane may still stage in this frame.
#[derive(Clone, Copy, PartialEq)]
struct Allowance {
    changes: usize,
    /// A removal costs far less than a mesh, and so is not paced.
    meshes: usize,
    haste: Haste,
}

impl<S: MeshStore> Streamer<S> {
    /// Starts the copies of waiting groups. Each lane takes up to `max_changes`.
    pub(crate) fn stage(&mut self, store: &mut S, max_changes: usize) -> Result<(), RenderError> {
        let changes = max_changes.max(1);
        (self.residents).move_lodgers(changes, store, &mut self.scene, &mut self.spent)?;
        let share = pace::share(self.ledger.totals.unstaged_meshes, changes);
        if self.jam == Jam::Stalled {
            return Ok(());
        }
        let ordinary = if self.holds_up_an_edit() {
            (changes, Haste::Prompt)
        } else {
            (share, Haste::Relaxed)
        };
        let mut allowances =
            [ordinary, (changes, Haste::Urgent)].map(|(meshes, haste)| Allowance {
                changes,
                meshes,
                haste,
            });
        let mut halts = [Halt::Idle; 2];
        loop {
            let before = allowances;
            for lane in [URGENT, ORDINARY] {
                if halts[lane] != Halt::Busy {
                    halts[lane] = self.stage_lane(store, lane, &mut allowances[lane])?;
                }
            }
            if allowances == before {
                break;
            }
        }
        if !halts.contains(&Halt::Full) {
            self.jam = Jam::None;
        } else if !halts.contains(&Halt::Busy) {
            self.jam = trace_span!("merge").in_scope(|| self.merge_waiting(store.occupancy()));
        }
        Ok(())
    }

    fn holds_up_an_edit(&self) -> bool {
        let [ordinary, urgent] = &self.lanes;
        let mut turns = urgent.waiting.iter().map(|group| group.turn);
        // What was merged at the cap is at the front, and may hold an edit.
        (ordinary.waiting.front()).is_some_and(|it| it.turn.has_urgent)
            || turns.any(|turn| !ordinary.has_staged_up_to(turn.follows))
    }

    fn stage_lane(
        &mut self,
        store: &mut S,
        lane: usize,
        allowance: &mut Allowance,
    ) -> Result<Halt, RenderError> {
        while let Some(group) = self.lanes[lane].waiting.front() {
            if !self.lanes[1 - lane].has_staged_up_to(group.turn.follows) {
                break;
            }
            if !group.is_admitted {
                if let Some(halt) = self.lack_of_room(group, lane, store.occupancy()) {
                    return Ok(halt);
                }
                self.ledger.admit(group.bytes);
                self.lanes[lane].waiting[0].is_admitted = true;
            }
            match self.stage_first(store, lane, allowance) {
                Ok(()) => {}
                Err(Refusal::Busy) => return Ok(Halt::Busy),
                Err(Refusal::NoRoom) => return Err(RenderError::OutOfMemory),
                Err(Refusal::Failed(error)) => return Err(error),
            }
        }
        Ok(Halt::Idle)
    }

    /// Stages the rest of a lane's first waiting group, which is then in flight.
    fn stage_first(
        &mut self,
        store: &mut S,
        lane: usize,
        allowance: &mut Allowance,
    ) -> Result<(), Refusal> {
        let lane = &mut self.lanes[lane];
        let unstaged = lane.waiting[0].unstaged.as_slice();
        let likely = unstaged.len().min(allowance.meshes);
        self.ledger.prefetch(&unstaged[..likely], &self.scene);
        while let Some(change) = lane.waiting[0].unstaged.as_mut_slice().first_mut() {
            let (key, bytes) = (change.key(), bytes_of(change));
            if allowance.changes == 0 || allowance.meshes == 0 && bytes > 0 {
                return Err(Refusal::Busy);
            }
            let upload = match change {
                Change::Set { mesh, .. } if bytes > 0 => {
                    let (haste, scene) = (allowance.haste, &mut self.scene);
                    Some(self.residents.upload((key, mesh), haste, store, scene)?)
                }
                _ => None,
            };
            let cell = self.ledger.settle(key, bytes, &self.scene);
            let mesh = upload.map(|(mesh, _)| mesh);
            lane.steps.push_back(Step { key, cell, mesh });
            allowance.changes -= 1;

            let group = &mut lane.waiting[0];
            group.turn.staged += 1;
            // A mesh that was taken comes back later.
            let left = group.unstaged.next().filter(|it| bytes_of(it) == bytes);
            self.spent.keep(left.and_then(Change::into_mesh));
            if let Some((_, ticket)) = upload {
                allowance.meshes -= 1;
                let number = group.turn.number;
                lane.await_copy(number, ticket);
            }
        }
        (lane.in_flight).extend(lane.waiting.pop_front().map(|group| group.turn));
        Ok(())
    }
}
