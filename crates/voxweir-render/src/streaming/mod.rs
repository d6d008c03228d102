//! Takes swap groups from arrival to the frame in which they show. It knows nothing of Vulkan.
//!
//! Ordinary and urgent groups have a [`Lane`] each. A group is admitted once those that it follows
//! have been staged, and is then sure to show. It is staged over as many frames as that takes. It
//! is swapped in once its copies are ready and those that it follows have been swapped in.
//!
//! A group whose outcome is past the cap holds up those behind it, which may be the ones that
//! would free room. So all that wait are then merged into one. No group is ever split.

mod admission;
mod group;
mod lane;
mod ledger;
mod pace;
mod residents;
mod staging;
mod store;
#[cfg(test)]
mod tests;

use voxweir_mesh::{Quad, QuadMesh, SwapGroup};
use voxweir_voxel::ChunkKey;

use self::group::{Group, Spent};
use self::lane::Lane;
use self::ledger::{Ledger, Totals};
use self::residents::Residents;
pub(crate) use self::store::{Haste, MeshStore, Occupancy, Refusal};
use crate::scene::Scene;

const ORDINARY: usize = 0;
const URGENT: usize = 1;

/// Why a lane stages no more.
#[derive(Clone, Copy, PartialEq)]
enum Halt {
    /// It is empty, or follows a group of the other lane.
    Idle,
    /// It will go on in a later frame.
    Busy,
    /// Its first group's outcome is past the cap.
    Full,
}

#[derive(Clone, Copy, PartialEq)]
enum Jam {
    None,
    /// The waiting groups have been merged, and their outcome is past the cap.
    Stalled,
    /// More groups have come since.
    Changed,
}

pub(crate) struct Streamer<S: MeshStore> {
    pub(crate) scene: Scene,
    lanes: [Lane<S>; 2],
    ledger: Ledger,
    residents: Residents<S>,
    pub(crate) spent: Spent,
    last_number: u64,
    jam: Jam,
    /// The meshes that have been swapped in.
    pub(crate) uploaded_meshes: u64,
}

impl<S: MeshStore> Streamer<S> {
    pub(crate) fn with_capacity(meshes: usize) -> Self {
        let scene = Scene::with_capacity(meshes);
        Self {
            ledger: Ledger::new(&scene),
            scene,
            lanes: [meshes / 4, 0].map(Lane::with_capacity),
            residents: Residents::with_capacity(meshes),
            spent: Spent::default(),
            last_number: 0,
            jam: Jam::None,
            uploaded_meshes: 0,
        }
    }

    pub(crate) fn enqueue(&mut self, changes: SwapGroup<QuadMesh>) {
        if changes.is_empty() {
            return;
        }
        self.last_number += 1;
        let is_urgent = changes.is_urgent();
        let mut group = Group::new(self.last_number, changes.into_iter(), is_urgent);
        (self.ledger).enter(group.unstaged.as_slice(), &mut self.scene);
        if is_urgent {
            group.turn.follows = self.lanes[ORDINARY].last_in_the_way_of(group.unstaged.as_slice());
        }
        let lane = if is_urgent { URGENT } else { ORDINARY };
        self.lanes[lane].waiting.push_back(group);
        if self.jam == Jam::Stalled {
            self.jam = Jam::Changed;
        }
    }

    /// Swaps in the groups that are due, and frees some of the meshes that have been replaced. A frame
    /// does this before it [stages](Self::stage).
    ///
    /// It starts no further ordinary group once it has made its share of `max_changes`.
    pub(crate) fn swap(&mut self, store: &mut S, max_changes: usize) {
        let most = max_changes.max(1);
        let [ordinary, urgent] = &self.lanes;
        let share = match urgent.len() {
            0 => pace::swaps(ordinary.steps.len(), most),
            _ => most,
        };
        let mut allowances = [share.min(most), usize::MAX];
        while let Some((lane, changes)) = [URGENT, ORDINARY].into_iter().find_map(|lane| {
            let turn = self.lanes[lane].first_arrived(store)?;
            let is_due = allowances[lane] > 0 && self.lanes[1 - lane].has_shown_up_to(turn.follows);
            is_due.then_some((lane, turn.staged))
        }) {
            allowances[lane] = allowances[lane].saturating_sub(changes);
            self.lanes[lane].in_flight.pop_front();
            let steps = self.lanes[lane].steps.range(..changes);
            self.ledger.close(steps.clone());
            self.scene
                .prefetch(steps.map(|step| (step.cell, step.mesh)));
            for step in self.lanes[lane].steps.drain(..changes) {
                self.uploaded_meshes += u64::from(step.mesh.is_some());
                (self.residents.replaced).extend(self.scene.show(step.key, step.cell, step.mesh));
            }
        }
        let (replaced, room) = (self.residents.replaced.len(), store.occupancy());
        let needed = self.ledger.totals.unstaged_bytes + self.residents.homeless_bytes();
        let is_tight = room.free() < needed + room.cap / 2;
        let share = match self.ledger.totals.unstaged_meshes {
            1.. if !is_tight => pace::frees_while_staging(replaced, most),
            _ => pace::share(replaced, most),
        };
        (self.residents).free_replaced(share, store, &mut self.scene, &mut self.spent);
    }

    pub(crate) fn is_changing(&self, key: ChunkKey) -> bool {
        self.ledger.is_changing(key, &self.scene)
    }

    /// Whether groups wait for room that nothing already enqueued will free.
    pub(crate) fn is_at_cap(&self, room: Occupancy) -> bool {
        match self.jam {
            Jam::None => false,
            Jam::Stalled => true,
            Jam::Changed => self.ledger.totals.wanted_bytes > room.growth_limit(),
        }
    }

    pub(crate) fn is_jammed(&self) -> bool {
        self.jam != Jam::None
    }

    pub(crate) fn totals(&self) -> Totals {
        self.ledger.totals
    }

    /// The bytes of the meshes that have been swapped in.
    pub(crate) fn uploaded_bytes(&self) -> u64 {
        self.scene.records_so_far * size_of::<Quad>() as u64
    }

    /// How many meshes have gone by way of the overflow.
    pub(crate) fn overflowed_meshes(&self) -> u64 {
        self.residents.lodgers_so_far
    }

    pub(crate) fn pending_groups(&self) -> u64 {
        self.lanes.iter().map(|lane| lane.len() as u64).sum()
    }
}
