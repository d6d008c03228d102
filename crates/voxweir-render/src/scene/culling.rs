//! The steps from a view to a draw list.
//!
//! Between frames, the workers push the scene out of the caches. A loop that does little but read
//! has many misses outstanding at once, where one that branches on what it reads has one. So each
//! step is a loop of its own.

use tracing::trace_span;

use super::frustum::Frustum;
use super::walk::{Candidate, walk};
use super::{DrawList, MeshId, Scene};
use crate::View;
use crate::hooks::Tint;

/// All that culling knows of a view.
#[derive(Clone, Copy, PartialEq)]
struct Outlook {
    frustum: Frustum,
    /// If caves are culled, the eye and its distance from the corners of the near plane.
    caves: Option<([f64; 3], f64)>,
}

/// The last frame's culling.
#[derive(Default)]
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
    #[inline]
    pub(super) fn invalidate(&mut self) {
        self.outlook = None;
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
    pub(crate) fn cull(&mut self, view: &View, size: [u32; 2]) {
        let camera = &view.camera;
        let outlook = Outlook {
            frustum: Frustum::new(view, size),
            caves: (view.cull_caves).then(|| (camera.position, camera.clip_distance(size))),
        };
        if self.culling.outlook.replace(outlook) == Some(outlook) {
            return;
        }
        trace_span!("cull to the frustum").in_scope(|| self.find_in_frustum(&outlook.frustum));
        self.culling.occluded = (0, 0);
        if let Some((eye, clip_distance)) = outlook.caves {
            trace_span!("cull caves").in_scope(|| self.drop_occluded(eye, clip_distance));
        }
        let _span = trace_span!("list draws").entered();
        let Culling { list, visible, .. } = &mut self.culling;
        let chunk = |index: usize| &self.drawables[visible[index].index()];
        list.rebuild(outlook.frustum.eye_block(), visible.len(), chunk);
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

    fn drop_occluded(&mut self, eye: [f64; 3], clip_distance: f64) {
        let mut is_hidden = self.caves.hidden_from(eye, clip_distance);
        let (chunks, quads) = &mut self.culling.occluded;
        self.culling.visible.retain(|mesh| {
            let drawable = &self.drawables[mesh.index()];
            let is_occluded = is_hidden(drawable.key);
            if is_occluded {
                *chunks += 1;
                *quads += drawable.quads();
            }
            !is_occluded
        });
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
