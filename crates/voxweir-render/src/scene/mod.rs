//! The meshes that can be drawn, and which of them a frame draws. It knows nothing of Vulkan.

mod draw_list;
mod drawable;
mod frustum;
mod index;
mod order;
#[cfg(test)]
mod tests;

use hashbrown::HashMap;
use tracing::trace_span;
use voxweir_mesh::{CaveCuller, Passages};
use voxweir_voxel::ChunkKey;

pub(crate) use self::draw_list::{Batch, ChunkInstance, DrawCommand, DrawList, MAX_QUADS_PER_DRAW};
pub(crate) use self::drawable::{Drawable, Placement, Shape};
use self::frustum::Frustum;
use self::index::Index;
use self::order::VisibilityOrder;
use crate::View;
use crate::hooks::Tint;

#[derive(Default)]
pub(crate) struct Scene {
    slots: HashMap<ChunkKey, u32>,
    /// By slot. Those in `free_slots` are left over, and mean nothing.
    drawables: Vec<Drawable>,
    free_slots: Vec<u32>,
    index: Index,
    caves: CaveCuller,
    /// The rank and slot of each chunk that the last frame saw.
    visible: Vec<(u128, u32)>,
    /// The chunks and the quads that the last frame left out as closed off.
    pub(crate) occluded: (u64, u64),
    pub(crate) quads: u64,
    pub(crate) faces: u64,
}

impl Scene {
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
        if let Some(slot) = self.slots.remove(&key) {
            let old = &self.drawables[slot as usize].shape;
            self.quads -= old.quads();
            self.faces -= old.faces();
            self.index.remove(slot);
            self.free_slots.push(slot);
        }
        if let Some(drawable) = drawable {
            let slot = self.free_slots.pop().unwrap_or_else(|| {
                self.drawables.push(drawable);
                self.drawables.len() as u32 - 1
            });
            self.drawables[slot as usize] = drawable;
            self.quads += drawable.shape.quads();
            self.faces += drawable.shape.faces();
            self.index.insert(slot, drawable.bounds());
            self.slots.insert(key, slot);
        }
    }

    pub(crate) fn cull(&mut self, view: &View, size: [u32; 2], list: &mut DrawList) {
        let drawable = |slot: u32| &self.drawables[slot as usize];
        let (frustum, order) = (Frustum::new(view, size), VisibilityOrder::new(&view.camera));
        self.index
            .follow(view.camera.block(), |slot| drawable(slot).bounds());
        self.visible.clear();
        // The tree's answer depends a little on its origin, and the exact test's does not.
        self.index.visit(&frustum, |slot| {
            if frustum.sees(drawable(slot).bounds()) {
                self.visible.push((order.rank(drawable(slot).key), slot));
            }
        });
        self.occluded = (0, 0);
        if view.cull_caves {
            let _span = trace_span!("cull caves").entered();
            let mut is_hidden =
                (self.caves).hidden_from(view.camera.position, view.camera.clip_distance(size));
            let hidden = self
                .visible
                .extract_if(.., |&mut (_, slot)| is_hidden(drawable(slot).key));
            for (_, slot) in hidden {
                self.occluded = (
                    self.occluded.0 + 1,
                    self.occluded.1 + drawable(slot).shape.quads(),
                );
            }
        }
        self.visible.sort_unstable_by_key(|&(rank, _)| rank);
        list.rebuild(
            &view.camera,
            self.visible.iter().map(|&(_, slot)| drawable(slot)),
        );
    }

    /// `list` is the one that the last [`cull`](Self::cull) filled.
    pub(crate) fn tint(&self, list: &mut DrawList, mut tint: Tint<'_>) {
        for (chunk, &(_, slot)) in list.chunks_mut().iter_mut().zip(&self.visible) {
            if let Some(colour) = tint(self.drawables[slot as usize].key) {
                chunk.tint(colour);
            }
        }
    }
}
