//! A swap group on its way to the screen.

use std::vec;

use voxweir_mesh::{Passages, QuadMesh, SwapGroup};
use voxweir_voxel::ChunkKey;

use super::store::{MeshStore, Refusal};
use crate::scene::Shape;

/// The most spent meshes kept for recycling. Further ones are dropped.
const MAX_SPENT_MESHES: usize = 1024;

pub(super) struct Change<U> {
    pub(super) key: ChunkKey,
    /// Zero removes the chunk.
    pub(super) bytes: u64,
    /// Changes with the same number must show together, even if their group is split.
    pub(super) bond: u64,
    /// Kept until the whole group is staged, in case it has to start again.
    pub(super) mesh: Option<QuadMesh>,
    pub(super) passages: Option<Passages>,
    pub(super) upload: Option<(U, Shape)>,
}

pub(super) struct Group<U> {
    /// Counts up from 1, over both lanes.
    pub(super) number: u64,
    /// It follows the other lane's groups up to this number.
    pub(super) follows: u64,
    /// Whether it is urgent or was merged from one that is, so that nothing may overtake it.
    pub(super) has_urgent: bool,
    /// Each key once.
    pub(super) changes: Vec<Change<U>>,
    pub(super) bytes: u64,
    /// How many of the changes have been staged, and their bytes.
    staged: (usize, u64),
}

impl<U> Group<U> {
    /// A group that follows all those before it.
    pub(super) fn new(number: u64, changes: Vec<Change<U>>, has_urgent: bool) -> Self {
        Self {
            number,
            follows: number,
            has_urgent,
            bytes: changes.iter().map(|change| change.bytes).sum(),
            changes,
            staged: (0, 0),
        }
    }

    pub(super) fn from_swap(number: u64, group: SwapGroup<QuadMesh>, spent: &mut Spent) -> Self {
        let is_urgent = group.is_urgent();
        let changes = group.into_iter().map(|change| {
            let (key, mut mesh) = (change.key(), change.into_mesh());
            spent.keep(mesh.take_if(|mesh| mesh.quads().is_empty()));
            Change {
                key,
                bytes: mesh.as_ref().map_or(0, |mesh| mesh.as_bytes().len() as u64),
                bond: number,
                passages: mesh.as_ref().and_then(QuadMesh::passages).cloned(),
                mesh,
                upload: None,
            }
        });
        Self::new(number, changes.collect(), is_urgent)
    }

    pub(super) fn has_started(&self) -> bool {
        self.staged.0 > 0
    }

    pub(super) fn unstaged_changes(&self) -> usize {
        self.changes.len() - self.staged.0
    }

    pub(super) fn staged_bytes(&self) -> u64 {
        self.staged.1
    }

    /// Stages changes until the allowance is spent, and returns whether that was all of them.
    pub(super) fn stage<S: MeshStore<Upload = U>>(
        &mut self,
        store: &mut S,
        is_urgent: bool,
        allowance: &mut usize,
    ) -> Result<bool, Refusal> {
        for change in self.changes[self.staged.0..].iter_mut().take(*allowance) {
            if let Some(mesh) = &change.mesh {
                change.upload = Some((store.upload(mesh.quads(), is_urgent)?, Shape::of(mesh)));
            }
            self.staged = (self.staged.0 + 1, self.staged.1 + change.bytes);
            *allowance -= 1;
        }
        Ok(self.staged.0 == self.changes.len())
    }

    /// Gives back all its room after a refusal. Returns the bytes that proved too many.
    pub(super) fn unstage<S: MeshStore<Upload = U>>(&mut self, store: &mut S) -> u64 {
        let (count, bytes) = std::mem::take(&mut self.staged);
        let uploads = self.changes.iter_mut().filter_map(|it| it.upload.take());
        uploads.for_each(|(upload, _)| store.free(upload));
        bytes + self.changes[count].bytes
    }

    pub(super) fn has_arrived<S: MeshStore<Upload = U>>(&self, store: &S) -> bool {
        // The last copies are the likeliest to be outstanding.
        let mut uploads = self.changes.iter().rev().flat_map(|it| &it.upload);
        uploads.all(|(upload, _)| store.is_ready(upload))
    }
}

/// Meshes whose quads are no longer needed, and whose buffers can be filled again.
#[derive(Default)]
pub(super) struct Spent(Vec<QuadMesh>);

impl Spent {
    pub(super) fn keep(&mut self, mesh: Option<QuadMesh>) {
        if self.0.len() < MAX_SPENT_MESHES {
            self.0.extend(mesh);
        }
    }

    pub(super) fn drain(&mut self) -> vec::Drain<'_, QuadMesh> {
        self.0.drain(..)
    }
}
