//! The meshes that can be drawn, and which of them a frame draws. It knows nothing of Vulkan.

mod draw_list;
mod drawable;
mod frustum;
mod order;

use hashbrown::HashMap;
use voxweir_voxel::ChunkKey;

pub(crate) use draw_list::{Batch, ChunkInstance, DrawCommand, DrawList, MOST_QUADS_PER_DRAW};
pub(crate) use drawable::{Drawable, Placement, Shape};
use frustum::Frustum;
use order::VisibilityOrder;

use crate::View;

#[derive(Default)]
pub(crate) struct Scene {
    slots: HashMap<ChunkKey, u32>,
    drawables: Vec<Drawable>,
    visible: Vec<(u128, u32)>,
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

    pub(crate) fn replace(&mut self, key: ChunkKey, drawable: Option<Drawable>) {
        if let Some(slot) = self.slots.remove(&key) {
            let old = self.drawables.swap_remove(slot as usize);
            self.quads -= old.shape.quads();
            self.faces -= old.shape.faces();
            if let Some(moved) = self.drawables.get(slot as usize) {
                self.slots.insert(moved.key, slot);
            }
        }
        if let Some(drawable) = drawable {
            self.quads += drawable.shape.quads();
            self.faces += drawable.shape.faces();
            self.slots.insert(key, self.drawables.len() as u32);
            self.drawables.push(drawable);
        }
    }

    pub(crate) fn cull(&mut self, view: &View, size: [u32; 2], list: &mut DrawList) {
        let (frustum, order) = (Frustum::new(view, size), VisibilityOrder::new(&view.camera));
        self.visible.clear();
        for (slot, drawable) in (0..).zip(&self.drawables) {
            if frustum.sees(drawable.bounds()) {
                self.visible.push((order.rank(drawable.key), slot));
            }
        }
        self.visible.sort_unstable_by_key(|&(rank, _)| rank);
        list.rebuild(
            &view.camera,
            self.visible
                .iter()
                .map(|&(_, slot)| &self.drawables[slot as usize]),
        );
    }
}
