//! Starts the copies of waiting groups, at a pace that keeps frames even.

use tracing::trace_span;

use super::lane::Step;
use super::{Halt, Jam, MeshStore, ORDINARY, Refusal, Streamer, URGENT, paced};
use crate::RenderError;

/// What a lane may still stage in this frame.
#[derive(Clone, Copy, PartialEq)]
struct Allowance {
    changes: usize,
    /// A removal costs far less than a mesh, and so is not paced.
    meshes: usize,
}

impl<S: MeshStore> Streamer<S> {
    /// Starts the copies of waiting groups. Each lane takes up to `max_changes`.
    pub(crate) fn stage(&mut self, store: &mut S, max_changes: usize) -> Result<(), RenderError> {
        let changes = max_changes.max(1);
        (self.residents).move_lodgers(changes, store, &mut self.scene, &mut self.spent)?;
        if self.jam == Jam::Stalled {
            return Ok(());
        }
        let mut allowances =
            [self.ordinary_share(changes), changes].map(|meshes| Allowance { changes, meshes });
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

    fn ordinary_share(&self, most: usize) -> usize {
        let [ordinary, urgent] = &self.lanes;
        let mut turns = urgent.waiting.iter().map(|group| group.turn);
        // What was merged at the cap is at the front, and may hold an edit.
        let holds_edit = (ordinary.waiting.front()).is_some_and(|it| it.turn.has_urgent);
        if holds_edit || turns.any(|turn| !ordinary.has_staged_up_to(turn.follows)) {
            return most;
        }
        paced(self.ledger.totals.unstaged_meshes, most)
    }

    fn stage_lane(
        &mut self,
        store: &mut S,
        lane: usize,
        allowance: &mut Allowance,
    ) -> Result<Halt, RenderError> {
        self.prefetch(lane, *allowance);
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

    /// Workers wrote the meshes, so none is in this core's cache. Reading a quad of each in one
    /// short loop overlaps the misses, which each copy would otherwise start with.
    fn prefetch(&self, lane: usize, allowance: Allowance) {
        let groups = self.lanes[lane].waiting.iter();
        let changes = groups.flat_map(|it| it.unstaged.as_slice());
        let meshes = changes.take(allowance.changes).filter_map(|it| it.mesh());
        let firsts = (meshes.take(allowance.meshes)).filter_map(|it| it.as_bytes().first());
        std::hint::black_box(firsts.fold(0, |sum, byte| sum ^ byte));
    }

    /// Stages the rest of a lane's first waiting group, which is then in flight.
    fn stage_first(
        &mut self,
        store: &mut S,
        lane: usize,
        allowance: &mut Allowance,
    ) -> Result<(), Refusal> {
        let (is_urgent, lane) = (lane == URGENT, &mut self.lanes[lane]);
        while let Some(change) = lane.waiting[0].unstaged.as_slice().first() {
            let key = change.key();
            let mesh = change.mesh().filter(|mesh| !mesh.quads().is_empty());
            if allowance.changes == 0 || allowance.meshes == 0 && mesh.is_some() {
                return Err(Refusal::Busy);
            }
            let upload = |mesh| (self.residents).upload((key, mesh), is_urgent, store, &mut self.scene);
            let upload = mesh.map(upload).transpose()?;
            let cell = self.ledger.settle(change, &self.scene);
            let mesh = upload.map(|(mesh, _)| mesh);
            lane.steps.push_back(Step { key, cell, mesh });
            allowance.changes -= 1;

            let group = &mut lane.waiting[0];
            group.turn.staged += 1;
            (self.spent).keep(group.unstaged.next().and_then(|it| it.into_mesh()));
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
