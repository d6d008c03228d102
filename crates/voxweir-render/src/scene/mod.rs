//! The meshes that can be drawn, as tables that the device culls from. It knows nothing of Vulkan.
//!
//! A mesh is [added](Scene::add), and a cell [held](Scene::hold) for it, frames before it is
//! [shown](Scene::show). The mesh that it replaces is [removed](Scene::remove) frames later. So the
//! frame that swaps in a large group does little for each change.

mod drawable;
mod octree;
mod survey;
#[cfg(test)]
mod tests;
mod tracked;

use std::num::NonZeroU32;
use std::sync::Arc;

use glam::UVec3;
use hashbrown::HashMap;
use voxweir_mesh::{CaveCuller, Layer, Passages, QuadMesh, ShapeTable, TranslucentSorter};
use voxweir_voxel::{ChunkKey, Face};

pub(crate) use self::drawable::{Drawable, MAX_QUADS_PER_DRAW, Memory, Page, Placement};
pub(crate) use self::octree::Cell;
use self::octree::Octree;
pub(crate) use self::survey::{Note, Survey};
pub(crate) use self::tracked::Tracked;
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
    /// By mesh, like `cells` and `passages`. Those in `unused` are left over, and mean nothing.
    drawables: Tracked<Drawable>,
    /// One more than a mesh's cell while it shows, and otherwise zero.
    cells: Tracked<u32>,
    /// While a mesh shows, `caves` has its passages instead.
    passages: Vec<Option<Passages>>,
    unused: Vec<MeshId>,
    /// For the few meshes whose translucent faces can overlap.
    sorters: HashMap<MeshId, TranslucentSorter>,
    /// What the sorters of new meshes are made with.
    pub(crate) shapes: Arc<ShapeTable>,
    caves: CaveCuller,
    /// While this stays the same, so do the meshes that show.
    pub(crate) revision: u64,
    /// The most draws that they can take in each layer.
    pub(crate) most_draws: [u32; 3],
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
            drawables: Tracked::with_capacity(meshes),
            cells: Tracked::with_capacity(meshes),
            passages: mapped(meshes),
            unused: mapped(meshes),
            sorters: HashMap::new(),
            shapes: Arc::default(),
            caves: CaveCuller::new(),
            revision: 0,
            most_draws: [0; 3],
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
        (self.octree.meshes()).map(|mesh| self.drawables[mesh.index()].key())
    }

    /// The drawables, each mesh's cell, and each brick's parent.
    pub(crate) fn tables(
        &mut self,
    ) -> (&mut Tracked<Drawable>, &mut Tracked<u32>, &mut Tracked<u32>) {
        (
            &mut self.drawables,
            &mut self.cells,
            &mut self.octree.parents,
        )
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
        let mesh = self.unused.pop().unwrap_or_else(|| {
            self.cells.set(self.passages.len(), 0);
            self.passages.push(None);
            MeshId(NonZeroU32::MIN.saturating_add(self.drawables.len() as u32))
        });
        self.drawables.set(mesh.index(), drawable);
        self.passages[mesh.index()] = passages;
        mesh
    }

    /// For most meshes it is `None`, and then no quad has been read.
    #[inline]
    pub(crate) fn sorter_for(&self, key: ChunkKey, mesh: &QuadMesh) -> Option<TranslucentSorter> {
        // Between two faces of cubes that look the same way, a ray crosses one that looks another way.
        let faces_many_ways = || {
            let is_used = |&face: &Face| !mesh.range(Layer::Translucent, face).is_empty();
            Face::ALL.into_iter().filter(is_used).count() > 1
        };
        let has_shapes = !mesh.shape_range(Layer::Translucent).is_empty();
        let may_overlap = key.level() == 0 && (has_shapes || faces_many_ways());
        may_overlap.then(|| TranslucentSorter::new(mesh, &self.shapes))?
    }

    /// For a mesh that has just been added.
    pub(crate) fn add_sorter(&mut self, mesh: MeshId, sorter: TranslucentSorter) {
        self.sorters.insert(mesh, sorter);
    }

    /// Reads what [`show`](Self::show) will, in a loop that is short enough for the misses to overlap.
    #[inline]
    pub(crate) fn prefetch(&self, changes: impl Iterator<Item = (Cell, Option<MeshId>)>) {
        let touch = |mesh: Option<MeshId>| {
            let index = mesh.map_or(0, MeshId::index);
            let has_passages = self.passages.get(index).is_some_and(Option::is_some);
            let cell = self.cells.get(index).copied().unwrap_or(0);
            (self.drawables.get(index)).map_or(0, |it| it.faces ^ it.quads() as u32)
                ^ cell
                ^ u32::from(has_passages)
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
        self.revision += 1;
        let old = self.octree.replace(cell, new);
        self.octree.release(cell);
        if let Some(index) = new.map(MeshId::index) {
            let drawable = &self.drawables[index];
            self.meshes += 1;
            self.records_so_far += drawable.records();
            self.quads += drawable.quads();
            self.faces += u64::from(drawable.faces);
            self.most_draws =
                (UVec3::from(self.most_draws) + UVec3::from(drawable.most_draws())).into();
            self.cells.set(index, cell.index() as u32 + 1);
        }
        if let Some(index) = old.map(MeshId::index) {
            let drawable = &self.drawables[index];
            self.meshes -= 1;
            self.quads -= drawable.quads();
            self.faces -= u64::from(drawable.faces);
            self.most_draws =
                (UVec3::from(self.most_draws) - UVec3::from(drawable.most_draws())).into();
            self.cells.set(index, 0);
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
        if !self.sorters.is_empty() {
            self.sorters.remove(&mesh);
        }
        self.unused.push(mesh);
        self.passages[mesh.index()].take()
    }

    /// Draws a mesh from another copy of its quads.
    pub(crate) fn relocate(&mut self, mesh: MeshId, placement: Placement) {
        let mut drawable = self.drawables[mesh.index()];
        drawable.place(placement);
        self.drawables.set(mesh.index(), drawable);
    }
}
