//! Changes to what is drawn, as plain data.

use std::{slice, vec};

use voxweir_voxel::ChunkKey;

/// A change to the mesh that is drawn for one chunk. A renderer must handle every kind, so there
/// will be no others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MeshChange<M> {
    /// Draw this mesh, in place of any that the chunk has. An empty one is the same as a removal.
    Set {
        /// The chunk.
        key: ChunkKey,
        /// Its new mesh.
        mesh: M,
    },
    /// Stop drawing the chunk, if it is drawn.
    Remove {
        /// The chunk.
        key: ChunkKey,
    },
}

impl<M> MeshChange<M> {
    /// The chunk that changes.
    pub fn key(&self) -> ChunkKey {
        match self {
            Self::Set { key, .. } | Self::Remove { key } => *key,
        }
    }

    /// The new mesh, unless this is a removal.
    pub fn mesh(&self) -> Option<&M> {
        match self {
            Self::Set { mesh, .. } => Some(mesh),
            Self::Remove { .. } => None,
        }
    }

    /// Takes the new mesh, to keep it or to recycle it.
    pub fn into_mesh(self) -> Option<M> {
        match self {
            Self::Set { mesh, .. } => Some(mesh),
            Self::Remove { .. } => None,
        }
    }
}

/// Changes that must become visible in the same frame, such as both sides of an edited border, or
/// a parent and its children.
///
/// A group holds each key at most once, in key order.
///
/// # Order
///
/// Showing every group in the order given is always right, and several may show in one frame. A
/// renderer whose uploads take time may let urgent groups go ahead, within these rules:
///
/// - An ordinary group shows no sooner than any group before it. So a world can put up the walls
///   that close a seam before it changes a level of detail, and take them down afterwards.
/// - An urgent group may overtake only ordinary groups with which it shares no key. If it shares
///   one, it waits for that group, which still waits for all those before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SwapGroup<M> {
    changes: Vec<MeshChange<M>>,
    urgent: bool,
}

impl<M> SwapGroup<M> {
    /// A group that is not urgent. Of several changes to one key, it keeps the last.
    pub fn new(changes: impl IntoIterator<Item = MeshChange<M>>) -> Self {
        let mut changes: Vec<_> = changes.into_iter().collect();
        changes.reverse();
        changes.sort_by_key(MeshChange::key);
        changes.dedup_by_key(|change| change.key());
        Self {
            changes,
            urgent: false,
        }
    }

    /// The same changes, marked as urgent or not.
    #[must_use]
    pub fn with_urgency(self, urgent: bool) -> Self {
        Self { urgent, ..self }
    }

    /// Whether someone is waiting to see this, as after an edit, so that it should go ahead of streaming.
    pub fn is_urgent(&self) -> bool {
        self.urgent
    }

    /// The changes.
    pub fn changes(&self) -> &[MeshChange<M>] {
        &self.changes
    }

    /// The changes, one by one.
    pub fn iter(&self) -> slice::Iter<'_, MeshChange<M>> {
        self.changes.iter()
    }

    /// The number of changes.
    pub fn len(&self) -> usize {
        self.changes.len()
    }

    /// Whether there is no change.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }
}

impl<M: crate::MeshData> SwapGroup<M> {
    /// The bytes of all the new meshes.
    pub fn byte_len(&self) -> usize {
        self.iter()
            .filter_map(MeshChange::mesh)
            .map(M::byte_len)
            .sum()
    }
}

impl<M> From<MeshChange<M>> for SwapGroup<M> {
    fn from(change: MeshChange<M>) -> Self {
        Self::new([change])
    }
}

impl<M> FromIterator<MeshChange<M>> for SwapGroup<M> {
    fn from_iter<I: IntoIterator<Item = MeshChange<M>>>(changes: I) -> Self {
        Self::new(changes)
    }
}

impl<M> IntoIterator for SwapGroup<M> {
    type Item = MeshChange<M>;
    type IntoIter = vec::IntoIter<MeshChange<M>>;

    fn into_iter(self) -> Self::IntoIter {
        self.changes.into_iter()
    }
}

impl<'a, M> IntoIterator for &'a SwapGroup<M> {
    type Item = &'a MeshChange<M>;
    type IntoIter = slice::Iter<'a, MeshChange<M>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
