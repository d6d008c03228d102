//! Building over a triangle mesh. Either build plans the tree from the triangles' boxes.

use super::fast::{Centres, Grid};
use super::input::check_count;
use super::leaves::write_triangle_tree;
use super::{FastBuilder, plan};
use crate::aabb::check_all;
use crate::executor::map_jobs;
use crate::node::Entry;
use crate::simd::{LANES, Simd, Vector, dispatch};
use crate::sync::grain;
use crate::{Aabb, BvhError, Executor, Item, SimdPath, TriangleBvh};

const CHUNK: usize = grain(16_384, 24);

#[derive(Clone, Copy)]
pub(super) struct Mesh<'a> {
    vertices: &'a [[f32; 3]],
    faces: &'a [[u32; 3]],
}

impl Mesh<'_> {
    /// The corners of a face whose vertices exist, each in the first three lanes.
    #[inline(always)]
    pub(super) fn corners<S: Simd>(&self, simd: S, id: u32) -> [S::Vector; 3] {
        let [a, b, c] = self.faces[id as usize];
        [self.load(simd, a), self.load(simd, b), self.load(simd, c)]
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, vertex: u32) -> S::Vector {
        let first = 3 * vertex as usize;
        let floats = self.vertices.as_flattened().get(first..first + LANES);
        match floats.and_then(<[f32]>::as_array) {
            Some(floats) => simd.load(floats),
            None => {
                std::hint::cold_path();
                let [x, y, z] = self.vertices[vertex as usize];
                simd.load(&[x, y, z, 0.0, 0.0, 0.0, 0.0, 0.0])
            }
        }
    }

    /// Brings the faces of `entries` into the cache, and then their vertices. These loops are short,
    /// so their misses overlap.
    #[inline(always)]
    pub(super) fn prefetch<S: Simd>(&self, simd: S, entries: &[Entry]) {
        for entry in entries {
            simd.prefetch(self.faces.as_ptr().wrapping_add(entry.child() as usize));
        }
        for entry in entries {
            for &vertex in self.faces.get(entry.child() as usize).unwrap_or(&[0; 3]) {
                simd.prefetch(self.vertices.as_ptr().wrapping_add(vertex as usize));
            }
        }
    }

    /// Makes `items` the faces' boxes, checks them, and returns the range of their centres.
    fn list_items(
        &self,
        path: SimdPath,
        items: &mut Vec<Item>,
        executor: &dyn Executor,
    ) -> Result<Centres, BvhError> {
        check_count(self.faces)?;
        items.resize(
            self.faces.len(),
            Item::new(0, Aabb::new([0.0; 3], [0.0; 3])),
        );
        let jobs = items.chunks_mut(CHUNK).zip((0_u32..).step_by(CHUNK));
        let outcomes = map_jobs(executor, jobs, |(items, first)| {
            let (mesh, count) = (*self, self.vertices.len());
            let faces = &self.faces[first as usize..][..items.len()];
            let highest = |indices: &[u32]| indices.iter().copied().fold(0, u32::max);
            dispatch!(path, simd => {
                if highest(faces.as_flattened()) as usize >= count {
                    let mut all = faces.iter().map(|face| highest(face)).zip(first..);
                    let (vertex, id) = all.find(|it| it.0 as usize >= count).unwrap_or_default();
                    return Err(BvhError::MissingVertex { id, vertex, count });
                }
                Ok(mesh.list_faces(simd, items, first))
            })
        });
        let (mut all, mut are_finite) = (Centres::NONE, true);
        for outcome in outcomes {
            let (centres, is_finite) = outcome?;
            (all, are_finite) = (all.union(centres), are_finite & is_finite);
        }
        if !are_finite {
            check_all(items.iter().copied())?;
        }
        Ok(all)
    }

    /// Fills `items` from the face `first` on. Returns their centres, and whether all are finite.
    #[inline(always)]
    fn list_faces<S: Simd>(&self, simd: S, items: &mut [Item], first: u32) -> (Centres, bool) {
        let (quarter, mut finite) = (simd.splat(0.25), 0b111);
        let (mut lowest, mut highest) = (simd.splat(f32::INFINITY), simd.splat(f32::NEG_INFINITY));
        for (item, id) in items.iter_mut().zip(first..) {
            let [min, max] = bounds_of(self.corners(simd, id));
            let ([x, y, z, ..], [top_x, top_y, top_z, ..]) = (min.to_array(), max.to_array());
            *item = Item::new(id, Aabb::new([x, y, z], [top_x, top_y, top_z]));
            let half_centre = min * quarter + max * quarter;
            finite &= half_centre.abs().less(simd.splat(f32::INFINITY));
            (lowest, highest) = (lowest.min(half_centre), highest.max(half_centre));
        }
        (Centres::between(lowest, highest), finite == 0b111)
    }
}

/// The least and greatest corner of a triangle's box. It has a NaN if a corner does, so that the build refuses it.
#[inline(always)]
fn bounds_of<V: Vector>([a, b, c]: [V; 3]) -> [V; 2] {
    // Both keep a NaN in their last corner, and drop one in the others.
    let (mut min, max) = (a.min(b).min(c), a.max(c).max(b));
    if a.equal(a) & 0b111 != 0b111 {
        std::hint::cold_path();
        min = min.replace(!a.equal(a), a);
    }
    [min, max]
}

impl TriangleBvh {
    /// Builds a tree as [`Bvh::build`](crate::Bvh::build) does. Each face is three indices into
    /// `vertices`, and its own index is its id.
    ///
    /// # Errors
    ///
    /// A face names a vertex that is missing, NaN or infinite, or there are more than
    /// [`MAX_ITEMS`](crate::MAX_ITEMS) faces.
    pub fn build(
        vertices: &[[f32; 3]],
        faces: &[[u32; 3]],
        executor: &dyn Executor,
    ) -> Result<Self, BvhError> {
        Self::build_on(SimdPath::best(), vertices, faces, executor)
    }

    /// Builds the same tree as [`build`](Self::build) with chosen instructions, which its queries
    /// then use too.
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build).
    pub fn build_on(
        path: SimdPath,
        vertices: &[[f32; 3]],
        faces: &[[u32; 3]],
        executor: &dyn Executor,
    ) -> Result<Self, BvhError> {
        let (mesh, mut items) = (Mesh { vertices, faces }, Vec::new());
        mesh.list_items(path, &mut items, executor)?;
        let (entries, groups) = plan(path, &items, executor)?;
        drop(items);
        let mut tree = Self::default();
        tree.set_simd_path(path);
        write_triangle_tree(&mut tree, mesh, &entries, &groups, executor);
        Ok(tree)
    }

    /// Builds a tree as [`Bvh::build_fast`](crate::Bvh::build_fast) does. For a mesh that changes every
    /// frame, keep a [`FastBuilder`].
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build).
    pub fn build_fast(
        vertices: &[[f32; 3]],
        faces: &[[u32; 3]],
        executor: &dyn Executor,
    ) -> Result<Self, BvhError> {
        let mut tree = Self::default();
        FastBuilder::new().rebuild_triangles(&mut tree, vertices, faces, executor)?;
        Ok(tree)
    }
}

impl FastBuilder {
    /// Makes `tree` the one that [`TriangleBvh::build_fast`] gives, in the memory that it has already
    /// and on its [SIMD path](TriangleBvh::set_simd_path).
    ///
    /// # Errors
    ///
    /// As for [`TriangleBvh::build`]. The tree then stays as it was.
    pub fn rebuild_triangles(
        &mut self,
        tree: &mut TriangleBvh,
        vertices: &[[f32; 3]],
        faces: &[[u32; 3]],
        executor: &dyn Executor,
    ) -> Result<(), BvhError> {
        let (mesh, mut items) = (Mesh { vertices, faces }, std::mem::take(&mut self.items));
        let grid = Grid::new(mesh.list_items(tree.path, &mut items, executor)?);
        let (entries, groups) = self.plan_items(tree.path, &items, grid, executor);
        write_triangle_tree(tree, mesh, entries, &groups, executor);
        self.items = items;
        Ok(())
    }
}
