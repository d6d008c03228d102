//! How large each key's mesh will be, and the running totals of that.

use voxweir_mesh::Quad;
use voxweir_voxel::ChunkKey;

use super::group::{Change, bytes_of};
use super::lane::Step;
use crate::scene::{Cell, Scene};
use crate::tables::mapped;

const QUAD_BYTES: u64 = size_of::<Quad>() as u64;

/// All zero for a key that has no mesh and no change on its way.
#[derive(Clone, Copy, Default)]
struct Account {
    /// Once the changes that have been staged show.
    settled_quads: u32,
    /// Once all do.
    wanted_quads: u32,
    pending_changes: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    /// What will be on screen once every admitted group has been swapped in. While one is being
    /// staged, this still includes what the rest of that will replace.
    pub(super) settled_bytes: u64,
    /// What will be on screen once every group has.
    pub(crate) wanted_bytes: u64,
    pub(crate) unstaged_bytes: u64,
    pub(super) unstaged_meshes: usize,
    pub(crate) pending_meshes: u64,
}

/// A change is [entered](Self::enter), and then either [cancelled](Self::cancel), or
/// [settled](Self::settle) and [closed](Self::close). Those to one key take each step in order.
pub(super) struct Ledger {
    /// By the scene's cell.
    accounts: Vec<Account>,
    pub(super) totals: Totals,
    /// Working memory, which is empty between calls.
    entries: Vec<(Cell, u64)>,
}

impl Ledger {
    pub(super) fn new(scene: &Scene) -> Self {
        Self {
            accounts: mapped(scene.cell_capacity()),
            totals: Totals::default(),
            entries: Vec::new(),
        }
    }

    /// The accounts are seldom in the cache. A loop of their own is short enough for its misses to overlap.
    pub(super) fn enter(&mut self, changes: &[Change], scene: &mut Scene) {
        let entries = (changes.iter()).map(|change| (scene.hold(change.key()), bytes_of(change)));
        self.entries.extend(entries);
        self.accounts.resize(scene.cells(), Account::default());
        let mut totals = self.totals;
        for (cell, bytes) in self.entries.drain(..) {
            let account = &mut self.accounts[cell.index()];
            account.pending_changes += 1;
            totals.wanted_bytes += bytes;
            totals.wanted_bytes -= exchange(&mut account.wanted_quads, bytes);
            totals.unstaged_bytes += bytes;
            totals.unstaged_meshes += usize::from(bytes > 0);
            totals.pending_meshes += u64::from(bytes > 0);
        }
        self.totals = totals;
    }

    /// For a change that a later one replaces, or that would do nothing.
    pub(super) fn cancel(&mut self, change: &Change, scene: &mut Scene) {
        let cell = self.stop_waiting(change.key(), bytes_of(change), scene);
        self.accounts[cell.index()].pending_changes -= 1;
        self.totals.pending_meshes -= u64::from(bytes_of(change) > 0);
        scene.release(cell);
    }

    /// Gives room to a group of so many bytes. Each of its changes must then be settled.
    pub(super) fn admit(&mut self, bytes: u64) {
        self.totals.settled_bytes += bytes;
    }

    /// Reads what [`settle`](Self::settle) will for these changes, so that the misses overlap.
    pub(super) fn prefetch(&mut self, changes: &[Change], scene: &Scene) {
        let cells = changes.iter().filter_map(|change| scene.find(change.key()));
        self.entries.extend(cells.zip(changes.iter().map(bytes_of)));
        let quads = |(cell, _): (Cell, _)| self.accounts[cell.index()].settled_quads;
        std::hint::black_box(self.entries.drain(..).map(quads).fold(0, u32::max));
    }

    /// For a change that has been staged.
    #[inline]
    pub(super) fn settle(&mut self, key: ChunkKey, bytes: u64, scene: &Scene) -> Cell {
        let cell = self.stop_waiting(key, bytes, scene);
        let settled = &mut self.accounts[cell.index()].settled_quads;
        self.totals.settled_bytes -= exchange(settled, bytes);
        cell
    }

    /// For changes that now show.
    #[inline]
    pub(super) fn close<'a>(&mut self, steps: impl Iterator<Item = &'a Step>) {
        for step in steps {
            self.accounts[step.cell.index()].pending_changes -= 1;
            self.totals.pending_meshes -= u64::from(step.mesh.is_some());
        }
    }

    #[inline]
    fn stop_waiting(&mut self, key: ChunkKey, bytes: u64, scene: &Scene) -> Cell {
        self.totals.unstaged_bytes -= bytes;
        self.totals.unstaged_meshes -= usize::from(bytes > 0);
        scene.find(key).expect("the change holds its cell")
    }

    pub(super) fn is_changing(&self, key: ChunkKey, scene: &Scene) -> bool {
        self.account(key, scene).pending_changes > 0
    }

    /// How many of the settled bytes a change would replace or remove.
    pub(super) fn replaced_by(&self, change: &Change, scene: &Scene) -> u64 {
        u64::from(self.account(change.key(), scene).settled_quads) * QUAD_BYTES
    }

    fn account(&self, key: ChunkKey, scene: &Scene) -> Account {
        let account = (scene.find(key)).and_then(|cell| self.accounts.get(cell.index()));
        account.copied().unwrap_or_default()
    }
}

/// Stores a size, and returns the bytes of the one before.
#[inline]
fn exchange(quads: &mut u32, bytes: u64) -> u64 {
    u64::from(std::mem::replace(quads, (bytes / QUAD_BYTES) as u32)) * QUAD_BYTES
}
