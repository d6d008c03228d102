//! What each key shows now and will show, and the running totals of that.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_voxel::ChunkKey;

use super::group::Change;
use super::store::MeshStore;
use crate::scene::Drawable;

/// A key that has a mesh on screen or a change on its way.
struct Account<U> {
    /// The mesh on screen, and its bytes.
    shown: Option<(U, u64)>,
    settled_bytes: u64,
    wanted_bytes: u64,
    pending_changes: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    /// What will be on screen once every group in flight has been swapped in.
    pub(super) settled_bytes: u64,
    /// What will be on screen once every group has.
    pub(crate) wanted_bytes: u64,
    /// The meshes of the groups that are not in flight yet.
    pub(super) waiting_bytes: u64,
    pub(crate) pending_meshes: u64,
    /// All the meshes that have ever left the screen.
    pub(super) freed_bytes: u64,
    pub(crate) uploaded_meshes: u64,
    pub(crate) uploaded_bytes: u64,
}

/// A change is [entered](Self::enter), and then either [cancelled](Self::cancel), or
/// [settled](Self::settle) and [shown](Self::show). Those to one key take each step in order.
pub(super) struct Ledger<U> {
    accounts: HashMap<ChunkKey, Account<U>>,
    pub(super) totals: Totals,
}

impl<U> Ledger<U> {
    pub(super) fn with_capacity(meshes: usize) -> Self {
        Self {
            accounts: HashMap::with_capacity(meshes),
            totals: Totals::default(),
        }
    }

    pub(super) fn enter(&mut self, change: &Change<U>) {
        let account = self.accounts.entry(change.key).or_insert(Account {
            shown: None,
            settled_bytes: 0,
            wanted_bytes: 0,
            pending_changes: 0,
        });
        account.pending_changes += 1;
        self.totals.wanted_bytes += change.bytes;
        self.totals.wanted_bytes -= std::mem::replace(&mut account.wanted_bytes, change.bytes);
        self.totals.waiting_bytes += change.bytes;
        self.totals.pending_meshes += u64::from(change.bytes > 0);
    }

    /// For a change that a later one replaces, or that would do nothing.
    pub(super) fn cancel(&mut self, change: &Change<U>) {
        self.totals.waiting_bytes -= change.bytes;
        self.close(change, |_| {});
    }

    /// For a change whose group has all its room, and so is sure to show.
    pub(super) fn settle(&mut self, change: &Change<U>) {
        let account = self.accounts.get_mut(&change.key).expect("it was entered");
        self.totals.settled_bytes += change.bytes;
        self.totals.settled_bytes -= std::mem::replace(&mut account.settled_bytes, change.bytes);
        self.totals.waiting_bytes -= change.bytes;
    }

    pub(super) fn show<S: MeshStore<Upload = U>>(
        &mut self,
        mut change: Change<U>,
        store: &mut S,
    ) -> Option<Drawable> {
        let (mut mesh, mut drawable) = (None, None);
        if let Some((upload, shape)) = change.upload.take() {
            drawable = Some(Drawable {
                key: change.key,
                shape,
                placement: store.placement(&upload),
            });
            mesh = Some((upload, change.bytes));
            self.totals.uploaded_meshes += 1;
            self.totals.uploaded_bytes += change.bytes;
        }
        self.close(&change, |shown| std::mem::swap(shown, &mut mesh));
        if let Some((replaced, bytes)) = mesh {
            self.totals.freed_bytes += bytes;
            store.free(replaced);
        }
        drawable
    }

    fn close(&mut self, change: &Change<U>, apply: impl FnOnce(&mut Option<(U, u64)>)) {
        let Entry::Occupied(mut entry) = self.accounts.entry(change.key) else {
            unreachable!("a key keeps its account while it has a change on its way");
        };
        self.totals.pending_meshes -= u64::from(change.bytes > 0);
        let account = entry.get_mut();
        account.pending_changes -= 1;
        apply(&mut account.shown);
        if account.pending_changes == 0 && account.shown.is_none() {
            entry.remove();
        }
    }

    pub(super) fn is_changing(&self, key: ChunkKey) -> bool {
        self.accounts
            .get(&key)
            .is_some_and(|it| it.pending_changes > 0)
    }

    /// How many of the settled bytes these changes would replace or remove.
    pub(super) fn replaced_by(&self, changes: &[Change<U>]) -> u64 {
        let accounts = changes.iter().filter_map(|it| self.accounts.get(&it.key));
        accounts.map(|account| account.settled_bytes).sum()
    }
}
