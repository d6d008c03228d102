//! Takes swap groups from arrival to the frame in which they show. It knows nothing of Vulkan.
//!
//! A group goes through three states.
//!
//! 1. **Waiting.** It holds no room. A new group merges with every waiting group that shares a key,
//!    so waiting groups never share one and can start in any order, and a mesh that is replaced
//!    while it waits is never uploaded.
//! 2. **Staging.** Each lane stages one group at a time, over as many frames as that takes. If the
//!    room runs out, it gives all of its room back and waits again.
//! 3. **In flight.** It has all its room, so it is sure to complete. It is swapped in once its
//!    copies are ready and it is the oldest group in flight on each of its keys.
//!
//! Groups that add bytes stop short of the cap. The rest is kept for groups that free at least as
//! much as they take, since a coarse mesh must arrive before the fine ones that it replaces go.

mod group;
mod in_flight;
#[cfg(test)]
mod tests;
mod waiting;

use std::vec;

use voxweir_mesh::{Quad, QuadMesh, SwapGroup};
use voxweir_voxel::ChunkKey;

use self::group::{Group, Spent};
use self::in_flight::InFlight;
use self::waiting::{Line, Waiting};
use crate::RenderError;
use crate::scene::{Drawable, Placement};

/// The part of the cap that growth may not use is one in this many bytes.
const RESERVE_DIVISOR: u64 = 8;

/// Where meshes are uploaded to.
pub(crate) trait MeshStore {
    type Upload;

    fn upload(&mut self, quads: &[Quad], is_urgent: bool) -> Result<Self::Upload, Refusal>;
    fn is_ready(&self, upload: &Self::Upload) -> bool;
    fn placement(&self, upload: &Self::Upload) -> Placement;
    /// The room retires, and can be used again a few frames later.
    fn free(&mut self, upload: Self::Upload);
    fn occupancy(&self) -> Occupancy;
}

pub(crate) enum Refusal {
    /// The lane takes no more in this frame.
    Busy,
    NoRoom,
    Failed(RenderError),
}

/// In bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Occupancy {
    pub(crate) used: u64,
    pub(crate) retiring: u64,
    pub(crate) cap: u64,
}

impl Occupancy {
    fn free(self) -> u64 {
        self.cap.saturating_sub(self.used + self.retiring)
    }

    pub(crate) fn growth_limit(self) -> u64 {
        self.cap - self.cap / RESERVE_DIVISOR
    }
}

/// A group of which the first few meshes have been staged.
struct Staging<U> {
    group: Group,
    /// One for each change so far. A removal has none.
    uploads: Vec<Option<U>>,
}

pub(crate) struct Streamer<S: MeshStore> {
    waiting: Waiting,
    /// The normal lane's, then the urgent lane's.
    staging: [Option<Staging<S::Upload>>; 2],
    in_flight: InFlight<S::Upload>,
    spent: Spent,
    /// The bytes that staging groups have given back. Like the two below, it is a running total.
    given_back: u64,
    /// Blocked groups are worth trying again until this many bytes have retired.
    retirement_awaited: u64,
    retired_at_last_retry: u64,
    is_stalled: bool,
}

impl<S: MeshStore> Streamer<S> {
    pub(crate) fn new() -> Self {
        Self {
            waiting: Waiting::default(),
            staging: [None, None],
            in_flight: InFlight::new(),
            spent: Spent::default(),
            given_back: 0,
            retirement_awaited: 0,
            retired_at_last_retry: 0,
            is_stalled: false,
        }
    }

    pub(crate) fn enqueue(&mut self, changes: SwapGroup<QuadMesh>) {
        if !changes.is_empty() {
            let group = Group::new(self.waiting.next_age(), changes, &mut self.spent);
            self.waiting.add(group, &mut self.spent);
            self.retry_after_retirement();
            // Whatever this changes, the next frame will judge it afresh.
            self.is_stalled = false;
        }
    }

    /// One frame's work. `show` hears of every change to what is drawn.
    pub(crate) fn advance(
        &mut self,
        store: &mut S,
        most_changes: usize,
        mut show: impl FnMut(ChunkKey, Option<Drawable>),
    ) -> Result<(), RenderError> {
        self.retry_if_room_grew(store);
        // Each line has an allowance of its own, so that none can starve another.
        self.start_removals(most_changes);
        self.stage(store, Line::Urgent, most_changes)?;
        self.stage(store, Line::Normal, most_changes)?;
        let freed_before = self.in_flight.freed_bytes();
        self.in_flight.swap_in_ready_groups(store, &mut show);
        if self.in_flight.freed_bytes() > freed_before {
            self.retry_after_retirement();
        }
        self.is_stalled = self.nothing_will_change() && !self.make_room_early(store.occupancy());
        Ok(())
    }

    pub(crate) fn is_changing(&self, key: ChunkKey) -> bool {
        let mut staging = self
            .staging
            .iter()
            .flatten()
            .flat_map(|staging| staging.group.changes());
        self.waiting.holds(key)
            || self.in_flight.holds(key)
            || staging.any(|change| change.key == key)
    }

    /// Has the blocked groups tried again as the room that has been freed so far retires. Giving
    /// room back does not call this, or a group that cannot fit would be uploaded for ever.
    fn retry_after_retirement(&mut self) {
        self.retirement_awaited = self.in_flight.freed_bytes() + self.given_back;
    }

    fn retry_if_room_grew(&mut self, store: &S) {
        let retired = (self.in_flight.freed_bytes() + self.given_back)
            .saturating_sub(store.occupancy().retiring);
        if self.retired_at_last_retry < retired.min(self.retirement_awaited) {
            self.retired_at_last_retry = retired;
            self.waiting.unblock_all();
        }
    }

    fn start_removals(&mut self, most_changes: usize) {
        let mut changes = 0;
        while changes < most_changes.max(1)
            && let Some(group) = self.take_next(Line::Removals)
        {
            changes += group.changes().len();
            self.in_flight.add(group, Vec::new(), &mut self.spent);
        }
    }

    fn stage(&mut self, store: &mut S, line: Line, most_changes: usize) -> Result<(), RenderError> {
        let is_urgent = line == Line::Urgent;
        let lane = usize::from(is_urgent);
        let mut changes = 0;
        while changes < most_changes.max(1) {
            let mut staging = match self.staging[lane].take() {
                Some(staging) => staging,
                None => match self.take_next(line) {
                    Some(group) if self.has_room_for(&group, store.occupancy()) => Staging {
                        group,
                        uploads: Vec::new(),
                    },
                    Some(group) => {
                        changes += group.changes().len();
                        self.waiting.block(group);
                        continue;
                    }
                    None => break,
                },
            };
            changes += staging.group.changes().len();
            let staged = staging.group.changes()[staging.uploads.len()..]
                .iter()
                .try_for_each(|change| {
                    let upload = change
                        .mesh
                        .as_ref()
                        .map(|mesh| store.upload(mesh.quads(), is_urgent));
                    upload
                        .transpose()
                        .map(|upload| staging.uploads.push(upload))
                });
            match staged {
                Ok(()) => self
                    .in_flight
                    .add(staging.group, staging.uploads, &mut self.spent),
                Err(Refusal::NoRoom) => self.give_back(store, staging),
                Err(Refusal::Busy) => {
                    self.staging[lane] = Some(staging);
                    break;
                }
                Err(Refusal::Failed(error)) => {
                    self.staging[lane] = Some(staging);
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// The oldest group of a line that need not stay behind a group that is being staged.
    fn take_next(&mut self, line: Line) -> Option<Group> {
        self.waiting.take_first(line, |group| {
            self.staging
                .iter()
                .flatten()
                .all(|staging| !staging.group.shares_a_key_with(group))
        })
    }

    fn has_room_for(&self, group: &Group, room: Occupancy) -> bool {
        let replaced = self.in_flight.bytes_replaced_by(group);
        let settled = self.in_flight.settled_bytes() - replaced + group.bytes();
        let is_allowed =
            group.is_urgent() || group.bytes() <= replaced || settled <= room.growth_limit();
        is_allowed && group.bytes() <= room.free()
    }

    /// There were enough bytes for the group, but not in one piece or not for long.
    fn give_back(&mut self, store: &mut S, staging: Staging<S::Upload>) {
        for (change, upload) in staging.group.changes().iter().zip(staging.uploads) {
            if let Some(upload) = upload {
                self.given_back += change.bytes();
                store.free(upload);
            }
        }
        if self.waiting.put_back(staging.group, &mut self.spent) {
            self.retry_after_retirement();
        }
    }

    fn nothing_will_change(&self) -> bool {
        self.waiting.is_all_blocked()
            && self.staging.iter().all(Option::is_none)
            && self.in_flight.groups() == 0
            && self.retired_at_last_retry >= self.retirement_awaited
    }

    /// The last resort, for a group whose old and new meshes cannot be resident together although
    /// the outcome would fit: its old meshes go first, and leave a gap until the new ones arrive.
    fn make_room_early(&mut self, room: Occupancy) -> bool {
        if self.wanted_bytes() > room.growth_limit() {
            return false;
        }
        let replaced = |group: &Group| self.in_flight.bytes_replaced_by(group);
        let is_helped = |group: &&Group| {
            replaced(group) > group.bytes()
                || replaced(group) > 0 && group.bytes() > room.cap - room.used
        };
        let Some(group) = self
            .waiting
            .blocked()
            .filter(is_helped)
            .max_by_key(|group| replaced(group))
        else {
            return false;
        };
        self.in_flight
            .add(group.removing_its_keys(), Vec::new(), &mut self.spent);
        true
    }

    /// The bytes that would be resident if every group had been swapped in. It visits the waiting
    /// groups, so it is asked only while one of them is blocked.
    fn wanted_bytes(&self) -> u64 {
        let growth =
            |group: &Group| group.bytes() as i64 - self.in_flight.bytes_replaced_by(group) as i64;
        self.in_flight
            .settled_bytes()
            .saturating_add_signed(self.unfinished().map(growth).sum())
    }

    fn unfinished(&self) -> impl Iterator<Item = &Group> {
        self.staging
            .iter()
            .flatten()
            .map(|staging| &staging.group)
            .chain(self.waiting.groups())
    }

    /// Whether a group waits for room that nothing already enqueued will free.
    pub(crate) fn is_at_cap(&self, room: Occupancy) -> bool {
        self.waiting.blocked().next().is_some()
            && (self.is_stalled || self.wanted_bytes() > room.growth_limit())
    }

    pub(crate) fn backlog(&self) -> Backlog {
        let mut backlog = self.waiting.backlog();
        for staging in self.staging.iter().flatten() {
            backlog.groups += 1;
            backlog.meshes += staging.group.meshes();
            backlog.unstaged_bytes += staging.group.changes()[staging.uploads.len()..]
                .iter()
                .map(|change| change.bytes())
                .sum::<u64>();
        }
        backlog.groups += self.in_flight.groups();
        backlog.meshes += self.in_flight.meshes();
        backlog
    }

    /// The meshes and the bytes that have been swapped in so far.
    pub(crate) fn uploaded(&self) -> (u64, u64) {
        self.in_flight.uploaded()
    }

    pub(crate) fn drain_spent_meshes(&mut self) -> vec::Drain<'_, QuadMesh> {
        self.spent.drain()
    }
}

/// What has been enqueued and does not show yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Backlog {
    pub(crate) groups: u64,
    pub(crate) meshes: u64,
    /// Blocked groups are counted here too.
    pub(crate) unstaged_bytes: u64,
    pub(crate) blocked_bytes: u64,
}
