//! The meshes that can be drawn, and which of them a frame draws. It knows nothing of Vulkan.
//!
//! A mesh is [added](Scene::add), and a cell [held](Scene::hold) for it, frames before it is
//! [shown](Scene::show). The mesh that it replaces is [removed](Scene::remove) frames later. So the
//! frame that swaps in a large group does little for each change.

mod culling;
mod details;
mod draw_list;
mod drawable;
mod frustum;
mod octree;
#[cfg(test)]
mod tests;
mod walk;

use std::num::NonZeroU32;
use std::sync::Arc;

use hashbrown::HashMap;
use voxweir_mesh::{CaveCuller, Passages, ShapeTable};
use voxweir_voxel::ChunkKey;

use self::culling::Culling;
pub(crate) use self::details::Details;
pub(crate) use self::draw_list::{Batch, ChunkInstance, DrawCommand, DrawList, MAX_QUADS_PER_DRAW};
pub(crate) use self::drawable::{Drawable, Memory, Page, Placement};
pub(crate) use self::octree::Cell;
use self::octree::Octree;
use crate::tables::mapped;

/// Terrain fills about this many cells of a brick.
const MESHES_A_BRICK: usize = 12;

/// Names a mesh from when it is added until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MeshId(NonZeroU32);

impl MeshId {
    /// A small number, for tables beside the scene. Each new one is at most one past the last.
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

pub(crate) struct Scene {
    octree: Octree,
    /// By mesh, like `passages`. Those in `unused` are left over, and mean nothing.
    drawables: Vec<Drawable>,
    /// While a mesh shows, `caves` has its passages instead.
    passages: Vec<Option<Passages>>,
    unused: Vec<MeshId>,
    details: HashMap<MeshId, Box<Details>>,
    /// What the details of new meshes are made with.
    pub(crate) shapes: Arc<ShapeTable>,
    caves: CaveCuller,
    culling: Culling,
    /// How many meshes show.
    pub(crate) meshes: u64,
    pub(crate) quads: u64,
    pub(crate) faces: u64,
    /// The records of all the meshes that have ever shown.
    pub(crate) records_so_far: u64,
}

impl Scene {
    pub(crate) fn with_capacity(meshes: usize) -> Self {
        Self {
            octree: Octree::with_capacity(meshes / MESHES_A_BRICK),
            drawables: mapped(meshes),
            passages: mapped(meshes),
            unused: mapped(meshes),
            details: HashMap::new(),
            shapes: Arc::default(),
            caves: CaveCuller::new(),
            culling: Culling::with_capacity(meshes / 4),
            meshes: 0,
            quads: 0,
            faces: 0,
            records_so_far: 0,
        }
    }

    /// The mesh that shows for a chunk.
    pub(crate) fn shown(&self, key: ChunkKey) -> Option<&Drawable> {
        let mesh = self.octree.mesh(self.find(key)?)?;
        Some(&self.drawables[mesh.index()])
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = ChunkKey> {
        (self.octree.meshes()).map(|mesh| self.drawables[mesh.index()].key)
    }

    /// How many cells the octree has room for before it grows.
    pub(crate) fn cell_capacity(&self) -> usize {
        self.octree.bricks.capacity() * octree::CELLS
    }

    /// Every cell's index is below this.
    #[inline]
    pub(crate) fn cells(&self) -> usize {
        self.octree.cells()
    }

    /// A key that is held or has a mesh always has a cell. Other keys may.
    #[inline]
    pub(crate) fn find(&self, key: ChunkKey) -> Option<Cell> {
        self.octree.find(key)
    }

    /// Keeps a cell for one change to the key, until that is shown or [released](Self::release).
    #[inline]
    pub(crate) fn hold(&mut self, key: ChunkKey) -> Cell {
        self.octree.hold(key)
    }

    pub(crate) fn release(&mut self, cell: Cell) {
        self.octree.release(cell);
    }

    /// Keeps a mesh that does not show yet.
    #[inline]
    pub(crate) fn add(&mut self, drawable: Drawable, passages: Option<Passages>) -> MeshId {
        if let Some(mesh) = self.unused.pop() {
            self.drawables[mesh.index()] = drawable;
            self.passages[mesh.index()] = passages;
            return mesh;
        }
        let mesh = MeshId(NonZeroU32::MIN.saturating_add(self.drawables.len() as u32));
        self.drawables.push(drawable);
        self.passages.push(passages);
        mesh
    }

    /// For a mesh that has just been added.
    pub(crate) fn add_details(&mut self, mesh: MeshId, details: Box<Details>) {
        self.drawables[mesh.index()].has_details = true;
        self.details.insert(mesh, details);
    }

    /// Reads what [`show`](Self::show) will, in a loop that is short enough for the misses to overlap.
    #[inline]
    pub(crate) fn prefetch(&self, changes: impl Iterator<Item = (Cell, Option<MeshId>)>) {
        let touch = |mesh: Option<MeshId>| {
            let index = mesh.map_or(0, MeshId::index);
            let has_passages = self.passages.get(index).is_some_and(Option::is_some);
            self.drawables.get(index).map_or(0, |it| it.faces) ^ u32::from(has_passages)
        };
        let read = changes.fold(0, |sum, (cell, new)| {
            sum ^ touch(self.octree.mesh(cell)) ^ touch(new)
        });
        std::hint::black_box(read);
    }

    /// Shows a mesh, or none, for a key, and releases its cell. Returns the mesh that showed there.
    #[inline]
    pub(crate) fn show(
        &mut self,
        key: ChunkKey,
        cell: Cell,
        new: Option<MeshId>,
    ) -> Option<MeshId> {
        self.culling.invalidate();
        let old = self.octree.replace(cell, new);
        self.octree.release(cell);
        if let Some(drawable) = new.map(|mesh| &self.drawables[mesh.index()]) {
            self.meshes += 1;
            self.records_so_far += drawable.records();
            self.quads += drawable.quads();
            self.faces += u64::from(drawable.faces);
        }
        if let Some(drawable) = old.map(|mesh| &self.drawables[mesh.index()]) {
            self.meshes -= 1;
            self.quads -= drawable.quads();
            self.faces -= u64::from(drawable.faces);
        }
        if key.level() == 0 {
            let passages = new.and_then(|mesh| self.passages[mesh.index()].take());
            let replaced = self.caves.replace(key, passages);
            if let Some(mesh) = old {
                self.passages[mesh.index()] = replaced;
            }
        }
        old
    }

    /// Forgets a mesh that no longer shows, and returns its passages.
    #[inline]
    pub(crate) fn remove(&mut self, mesh: MeshId) -> Option<Passages> {
        if !self.details.is_empty() {
            self.details.remove(&mesh);
        }
        self.unused.push(mesh);
        self.passages[mesh.index()].take()
    }

    /// Draws a mesh from another copy of its quads.
    pub(crate) fn relocate(&mut self, mesh: MeshId, placement: Placement) {
        self.culling.invalidate();
        self.drawables[mesh.index()].place(placement);
    }
}
