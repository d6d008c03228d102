//! Keeps together the leaves that one round's edits shade from afar, until all their columns have loaded.

use std::collections::BTreeMap;

use voxweir_voxel::ChunkKey;

#[derive(Default)]
pub(super) struct LateGroups {
    /// The number of the group that columns join now.
    open: u64,
    /// For each group, how many columns it waits for, and the leaves that the others have changed.
    groups: BTreeMap<u64, (usize, Vec<ChunkKey>)>,
}

impl LateGroups {
    pub(super) fn join(&mut self) -> u64 {
        self.groups.entry(self.open).or_default().0 += 1;
        self.open
    }

    /// Columns that join from now on hold up none of those so far.
    pub(super) fn close(&mut self) {
        self.open += 1;
    }

    /// Takes the leaves that a column has changed, and returns those that are now due.
    pub(super) fn leave(&mut self, group: Option<u64>, leaves: Vec<ChunkKey>) -> Vec<ChunkKey> {
        let Some(number) = group else {
            return leaves;
        };
        let (columns, held) = self.groups.get_mut(&number).expect("the column has joined");
        *columns -= 1;
        held.extend(leaves);
        let whole = (*columns == 0).then(|| self.groups.remove(&number));
        whole.flatten().unwrap_or_default().1
    }
}
