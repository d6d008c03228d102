//! The meshes that can be drawn, and which of them a frame draws. It knows nothing of Vulkan.

mod draw_list;
mod drawable;
mod frustum;
mod index;
mod order;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use glam::I64Vec3;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use tracing::trace_span;
use voxweir_mesh::{CaveCuller, Passages};
use voxweir_voxel::ChunkKey;

pub(crate) use self::draw_list::{Batch, ChunkInstance, DrawCommand, DrawList, MAX_QUADS_PER_DRAW};
pub(crate) use self::drawable::{Drawable, Placement, Shape};
use self::frustum::Frustum;
use self::index::Index;
use self::order::{Address, Rank, VisibilityOrder};
use crate::View;
use crate::hooks::Tint;

/// How many changed slots a frame brings up to date in the index, unless they pile up.
const INDEXED_PER_FRAME: usize = 48;

/// All that culling reads of a chunk, in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Outline {
    bounds: [I64Vec3; 2],
    address: Address,
}

#[derive(Clone, Copy, Default)]
struct SlotState {
    is_used: bool,
    /// Whether the slot is in `stale`, and so the index is not to be believed about it.
    is_stale: bool,
}

#[derive(Default)]
pub(crate) struct Scene {
    slots: HashMap<ChunkKey, u32>,
    /// By slot, like the two below. Those in `free_slots` are left over, and mean nothing.
    drawables: Vec<Drawable>,
    outlines: Vec<Outline>,
    states: Vec<SlotState>,
    free_slots: Vec<u32>,
    index: Index,
    /// Slots that have changed since the index last heard of them. Testing one directly costs far
    /// less than moving it in the tree, so a large swap is spread over several frames.
    stale: VecDeque<u32>,
    caves: CaveCuller,
    candidates: Vec<u32>,
    /// The chunks that the last frame saw.
    visible: Vec<Rank>,
    /// The chunks and the quads that the last frame left out as closed off.
    pub(crate) occluded: (u64, u64),
    pub(crate) quads: u64,
    pub(crate) faces: u64,
}

impl Scene {
    pub(crate) fn with_capacity(meshes: usize) -> Self {
        Self {
            slots: HashMap::with_capacity(meshes),
            drawables: Vec::with_capacity(meshes),
            outlines: Vec::with_capacity(meshes),
            ..Self::default()
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn contains(&self, key: ChunkKey) -> bool {
        self.slots.contains_key(&key)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = ChunkKey> {
        self.slots.keys().copied()
    }

    pub(crate) fn replace(
        &mut self,
        key: ChunkKey,
        drawable: Option<Drawable>,
        passages: Option<Passages>,
    ) {
        self.caves.set(key, passages);
        let entry = self.slots.entry(key);
        if let Entry::Occupied(entry) = &entry {
            let old = &self.drawables[*entry.get() as usize].shape;
            self.quads -= old.quads();
            self.faces -= old.faces();
        }
        match (entry, drawable) {
            (Entry::Vacant(_), None) => {}
            (Entry::Occupied(entry), None) => {
                let slot = entry.remove();
                self.free_slots.push(slot);
                self.mark_stale(slot, false);
            }
            (entry, Some(drawable)) => {
                let unused = || self.free_slots.pop().unwrap_or(self.drawables.len() as u32);
                let slot = *entry.or_insert_with(unused);
                self.fill(slot, drawable);
            }
        }
    }

    fn fill(&mut self, slot: u32, drawable: Drawable) {
        self.quads += drawable.shape.quads();
        self.faces += drawable.shape.faces();
        let (at, bounds) = (slot as usize, drawable.bounds());
        let outline = Outline {
            bounds,
            address: Address::new(drawable.key, slot),
        };
        if at == self.drawables.len() {
            self.drawables.push(drawable);
            self.outlines.push(outline);
            self.states.push(SlotState::default());
        }
        if !self.states[at].is_used || self.outlines[at].bounds != bounds {
            self.mark_stale(slot, true);
        }
        (self.drawables[at], self.outlines[at]) = (drawable, outline);
    }

    fn mark_stale(&mut self, slot: u32, is_used: bool) {
        let state = SlotState {
            is_used,
            is_stale: true,
        };
        if !std::mem::replace(&mut self.states[slot as usize], state).is_stale {
            self.stale.push_back(slot);
        }
    }

    fn tend_index(&mut self, eye: [i64; 3], max_slots: usize) {
        let bounds = |slot: u32| self.outlines[slot as usize].bounds;
        for slot in self.stale.drain(..max_slots.min(self.stale.len())) {
            let state = &mut self.states[slot as usize];
            state.is_stale = false;
            self.index.remove(slot);
            if state.is_used {
                self.index.insert(slot, bounds(slot));
            }
        }
        self.index.follow(eye, bounds);
    }

    pub(crate) fn cull(&mut self, view: &View, size: [u32; 2], list: &mut DrawList) {
        let max_slots = INDEXED_PER_FRAME.max(self.stale.len() / 32);
        trace_span!("tend the BVH").in_scope(|| self.tend_index(view.camera.block(), max_slots));
        trace_span!("cull to the frustum").in_scope(|| self.find_in_frustum(view, size));
        prefetch(
            self.visible
                .iter()
                .map(|rank| self.drawables[rank.slot()].touch()),
        );
        self.occluded = (0, 0);
        if view.cull_caves {
            trace_span!("cull caves").in_scope(|| self.drop_occluded(view, size));
        }
        let _span = trace_span!("list draws").entered();
        self.visible.sort_unstable();
        let drawables = self.visible.iter().map(|rank| &self.drawables[rank.slot()]);
        list.rebuild(&view.camera, drawables);
    }

    fn find_in_frustum(&mut self, view: &View, size: [u32; 2]) {
        let (frustum, order) = (Frustum::new(view, size), VisibilityOrder::new(&view.camera));
        let state = |slot: u32| self.states[slot as usize];
        self.candidates.clear();
        self.index
            .visit(&frustum, |slot| self.candidates.push(slot));
        self.candidates.retain(|&slot| !state(slot).is_stale);
        (self.candidates).extend(self.stale.iter().filter(|&&slot| state(slot).is_used));
        prefetch(
            self.candidates
                .iter()
                .map(|&slot| self.outlines[slot as usize].bounds[0].x),
        );
        // The tree's answer depends a little on its origin, and the exact test's does not.
        self.visible.clear();
        for &slot in &self.candidates {
            let outline = &self.outlines[slot as usize];
            if frustum.sees(outline.bounds) {
                self.visible.push(order.rank(outline.address));
            }
        }
    }

    fn drop_occluded(&mut self, view: &View, size: [u32; 2]) {
        let camera = &view.camera;
        let mut is_hidden = self
            .caves
            .hidden_from(camera.position, camera.clip_distance(size));
        self.visible.retain(|rank| {
            let drawable = &self.drawables[rank.slot()];
            let is_occluded = rank.is_full_detail() && is_hidden(drawable.key);
            if is_occluded {
                self.occluded = (
                    self.occluded.0 + 1,
                    self.occluded.1 + drawable.shape.quads(),
                );
            }
            !is_occluded
        });
    }

    /// `list` is the one that the last [`cull`](Self::cull) filled.
    pub(crate) fn tint(&self, list: &mut DrawList, mut tint: Tint<'_>) {
        for (chunk, rank) in list.chunks_mut().iter_mut().zip(&self.visible) {
            if let Some(colour) = tint(self.drawables[rank.slot()].key) {
                chunk.tint(colour);
            }
        }
    }
}

/// Between frames, the workers push the scene out of the caches. A loop that does nothing but read
/// has many misses outstanding at once, where the loops that branch on what they read have one.
fn prefetch(values: impl Iterator<Item = i64>) {
    std::hint::black_box(values.fold(0, i64::wrapping_add));
}
