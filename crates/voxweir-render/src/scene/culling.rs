//! The steps from a view to a draw list.
//!
//! Between frames, the workers push the scene out of the caches. A loop that does little but read
//! has many misses outstanding at once, where one that branches on what it reads has one. So each
//! step is a loop of its own.

use tracing::trace_span;
use voxweir_voxel::ChunkKey;

use super::frustum::Frustum;
use super::walk::{Candidate, walk};
use super::{DrawList, Drawable, MeshId, Scene};
use crate::View;
use crate::hooks::Tint;
use crate::tables::mapped;

/// All that culling knows of a view.
#[derive(Clone, Copy, PartialEq)]
struct Outlook {
    frustum: Frustum,
    /// If caves are culled, the eye and its distance from the corners of the near plane.
    caves: Option<([f64; 3], f64)>,
}

/// The last frame's culling.
pub(super) struct Culling {
    /// What `list` is for, unless the scene has changed since.
    outlook: Option<Outlook>,
    candidates: Vec<Candidate>,
    /// The meshes of the chunks in `list`.
    visible: Vec<MeshId>,
    list: DrawList,
    occluded: (u64, u64),
}

impl Culling {
    pub(super) fn with_capacity(chunks: usize) -> Self {
        Self {
            outlook: None,
            candidates: mapped(chunks),
            visible: mapped(chunks),
            list: DrawList::with_capacity(chunks),
            occluded: (0, 0),
        }
    }

    #[inline]
    pub(super) fn invalidate(&mut self) {
        self.outlook = None;
    }

    fn drop_occluded(
        &mut self,
        drawables: &[Drawable],
        mut is_hidden: impl FnMut(ChunkKey) -> bool,
    ) {
        let (mut kept, mut quads) = (0, 0);
        for index in 0..self.visible.len() {
            let mesh = self.visible[index];
            let drawable = &drawables[mesh.index()];
            let is_occluded = is_hidden(drawable.key);
            self.visible[kept] = mesh;
            kept += usize::from(!is_occluded);
            quads += drawable.quads() * u64::from(is_occluded);
        }
        self.occluded = ((self.visible.len() - kept) as u64, quads);
        self.visible.truncate(kept);
    }
}

impl Scene {
    /// What the last [`cull`](Self::cull) left to draw.
    pub(crate) fn list(&self) -> &DrawList {
        &self.culling.list
    }

    /// The chunks and the quads that the last [`cull`](Self::cull) left out as closed off.
    pub(crate) fn occluded(&self) -> (u64, u64) {
        self.culling.occluded
    }

    /// Brings the list up to date. It keeps the last one if neither the scene nor the view has changed.
    ///
    /// With `is_streaming`, a frame in which the scene changed may draw a few chunks that are
    /// closed off. The next frame without a change leaves them out.
    pub(crate) fn cull(&mut self, view: &View, size: [u32; 2], is_streaming: bool) {
        let camera = &view.camera;
        let outlook = Outlook {
            frustum: Frustum::new(view, size),
            caves: (view.cull_caves).then(|| (camera.position, camera.clip_distance(size))),
        };
        let last = self.culling.outlook.replace(outlook);
        if last == Some(outlook) && !(view.cull_caves && self.caves.is_behind()) {
            return;
        }
        trace_span!("cull to the frustum").in_scope(|| self.find_in_frustum(&outlook.frustum));
        self.culling.occluded = (0, 0);
        if let Some((eye, clip_distance)) = outlook.caves {
            let _span = trace_span!("cull caves").entered();
            if is_streaming && last.is_none() {
                (self.culling).drop_occluded(
                    &self.drawables,
                    self.caves.hidden_so_far(eye, clip_distance),
                );
            } else {
                (self.culling)
                    .drop_occluded(&self.drawables, self.caves.hidden_from(eye, clip_distance));
            }
        }
        let _span = trace_span!("list draws").entered();
        let Culling { list, visible, .. } = &mut self.culling;
        let chunk = |index: usize| &self.drawables[visible[index].index()];
        let details = |index: usize| &*self.details[&visible[index]];
        list.rebuild(camera.position.into(), visible.len(), chunk, details);
    }

    fn find_in_frustum(&mut self, frustum: &Frustum) {
        let Culling {
            candidates,
            visible,
            ..
        } = &mut self.culling;
        candidates.clear();
        walk(&mut self.octree, frustum, candidates);
        visible.clear();
        let mesh = |it: &Candidate| self.octree.mesh(it.cell).expect("a candidate has a mesh");
        visible.extend(candidates.iter().map(mesh));
        let drawable = |mesh: MeshId| &self.drawables[mesh.index()];
        std::hint::black_box(visible.iter().fold(0, |sum, &it| sum ^ drawable(it).faces));

        let mut count = 0;
        for (index, candidate) in candidates.iter().enumerate() {
            let mesh = visible[index];
            visible[count] = mesh;
            count += usize::from(candidate.is_inside || frustum.sees(drawable(mesh).bounds()));
        }
        visible.truncate(count);
    }

    /// Tints the list until the next [`cull`](Self::cull).
    pub(crate) fn tint(&mut self, mut tint: Tint<'_>) {
        self.culling.invalidate();
        let Culling { list, visible, .. } = &mut self.culling;
        for (chunk, mesh) in list.chunks_mut().iter_mut().zip(visible) {
            if let Some(colour) = tint(self.drawables[mesh.index()].key) {
                chunk.tint(colour);
            }
        }
    }
}
