//! What the host finds out for one view. The device does the rest of the culling.
//!
//! None of it grows with the view. Caves are searched for a fixed distance, the roots of the octree are few,
//! and only full-detail chunks with overlapping translucent faces are sorted. A tint is the exception.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, I64Vec3, IVec3};
use voxweir_voxel::{CHUNK_SIZE, MAX_LEVEL};

use super::{MeshId, Scene};
use crate::hooks::Tint;
use crate::lens::Lens;

/// A view sorts no more translucent faces than this. Farther chunks keep their meshes' order.
const MAX_SORTED_RECORDS: usize = 1 << 20;

/// How many chunks from the eye's a cave can be hidden.
const CAVE_REACH: i64 = 20;

/// Parallel lines of sight are sorted for an eye this many blocks back along them.
const PARALLEL_EYE: f64 = 65_536.0;

/// What is special about one mesh in this view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Note {
    pub(crate) mesh: u32,
    /// Zero, or as `TINTED` in shaders/corners.wgsl explains.
    pub(crate) tint: u32,
    /// The start and end of its translucent faces among the sorted ones, or zeros.
    pub(crate) sorted: [u32; 2],
}

#[derive(Default)]
pub(crate) struct Survey {
    /// What it was made for, with the scene's revision, unless it must be made again.
    outlook: Option<(Lens, bool, u64)>,
    /// While this stays the same, so does the rest.
    pub(crate) revision: u64,
    /// The two fields of [`voxweir_mesh::HiddenChunks`].
    pub(crate) cave_octants: u8,
    pub(crate) caves: Vec<u32>,
    /// From front to back.
    pub(crate) roots: Vec<u32>,
    /// By mesh.
    pub(crate) notes: Vec<Note>,
    /// Translucent records that have been put in order for the eye.
    pub(crate) sorted: Vec<[u32; 2]>,
    /// Working memory: the meshes to sort, after their distances and places.
    to_sort: Vec<(i64, [i64; 3], MeshId)>,
}

impl Scene {
    /// Brings a survey up to date. It keeps the last one if neither the scene nor the view has changed.
    ///
    /// With `is_streaming`, a frame in which the scene changed may draw a few chunks that are
    /// closed off. The next frame without a change leaves them out.
    pub(crate) fn survey(
        &mut self,
        survey: &mut Survey,
        lens: &Lens,
        cull_caves: bool,
        is_streaming: bool,
    ) {
        let outlook = (*lens, cull_caves, self.revision);
        let last = survey.outlook.replace(outlook);
        if last == Some(outlook) && !(cull_caves && self.caves.is_behind()) {
            return;
        }
        survey.revision += 1;
        let has_changed = last.is_none_or(|(.., revision)| revision != self.revision);
        let octants = if cull_caves {
            octants_in_sight(lens)
        } else {
            0
        };
        let (eye, clip_distance) = (lens.eye.into(), lens.clip_distance());
        let hidden =
            (self.caves).table_from(eye, clip_distance, octants, is_streaming && has_changed);
        survey.cave_octants = hidden.octants;
        hidden.words.clone_into(&mut survey.caves);

        // The roots form a grid, along each axis of which a line of sight only moves away from the eye.
        let eye = lens.viewpoint() >> (MAX_LEVEL + 2);
        survey.roots.clone_from(&self.octree.roots);
        survey.roots.sort_unstable_by_key(|&root| {
            let steps =
                IVec3::from(self.octree.bricks[root as usize].name.coords()).as_i64vec3() - eye;
            (steps.abs().to_array(), steps.to_array())
        });
        self.sort_translucent(survey, lens);
    }

    fn sort_translucent(&self, survey: &mut Survey, lens: &Lens) {
        let in_sight = self.sorters.keys().filter_map(|&mesh| {
            let drawable = &self.drawables[mesh.index()];
            let is_seen = self.cells[mesh.index()] != 0 && lens.sees(drawable.bounds());
            let distance = (drawable.origin() - lens.eye_block()).abs().element_sum();
            is_seen.then(|| (distance, drawable.origin().to_array(), mesh))
        });
        survey.to_sort.extend(in_sight);
        survey.to_sort.sort_unstable();
        survey.sorted.clear();
        survey.notes.clear();
        for (_, origin, mesh) in survey.to_sort.drain(..) {
            let (sorter, start) = (&self.sorters[&mesh], survey.sorted.len());
            if start + sorter.len() > MAX_SORTED_RECORDS {
                break;
            }
            let eye = match lens.is_parallel() {
                true => DVec3::splat(16.0) - lens.ahead() * PARALLEL_EYE,
                false => lens.eye - I64Vec3::from(origin).as_dvec3(),
            };
            sorter.sort(eye.as_vec3().into(), &mut survey.sorted);
            let sorted = [start, survey.sorted.len()].map(|index| index as u32);
            (survey.notes).push(Note {
                mesh: mesh.index() as u32,
                tint: 0,
                sorted,
            });
        }
        survey.notes.sort_unstable_by_key(|note| note.mesh);
    }

    /// Asks about each chunk in sight, and tints it until the next [`survey`](Self::survey).
    pub(crate) fn tint(&self, survey: &mut Survey, lens: &Lens, mut tint: Tint<'_>) {
        (survey.outlook, survey.revision) = (None, survey.revision + 1);
        let mut sorted = std::mem::take(&mut survey.notes).into_iter().peekable();
        for (mesh, (drawable, &cell)) in (0..).zip(self.drawables.iter().zip(self.cells.iter())) {
            if cell != 0 && lens.sees(drawable.bounds()) {
                let colour = tint(drawable.key());
                survey.notes.push(Note {
                    mesh,
                    tint: colour.map_or(0, |[r, g, b]| u32::from_le_bytes([0x80, r, g, b])),
                    sorted: (sorted.next_if(|note| note.mesh == mesh))
                        .map_or([0; 2], |note| note.sorted),
                });
            }
        }
    }
}

/// A bit for each octant around the eye's chunk that the view reaches into.
fn octants_in_sight(lens: &Lens) -> u8 {
    let width = CHUNK_SIZE as i64;
    let corner = lens.eye_chunk() * width;
    let is_seen = |octant: &u8| {
        let is_negative = I64Vec3::from([0, 1, 2].map(|axis| i64::from(octant >> axis & 1)));
        let low = corner - is_negative * (CAVE_REACH * width);
        lens.sees([low, low + (CAVE_REACH + 1 - is_negative) * width])
    };
    (0..8).filter(is_seen).map(|octant| 1 << octant).sum()
}
