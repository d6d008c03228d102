//! Areas that are kept loaded on request, and the notice that one is ready.

use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, BlockBox, ChunkKey};

use super::World;
use crate::edits::chunks_spanned;
use crate::haste::Haste;
use crate::{AreaTooLargeError, MAX_EDIT_CHUNKS, Notice};

/// Names an area from [`World::load_area`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AreaId(u64);

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// Loads a box at full detail, whatever the viewers want, and keeps it until it is
    /// [released](Self::release_area). [`Notice::AreaReady`] says when [`block`](Self::block) knows all of it.
    ///
    /// # Errors
    /// If the box spans more than [`MAX_EDIT_CHUNKS`].
    pub fn load_area(&mut self, blocks: BlockBox) -> Result<AreaId, AreaTooLargeError> {
        self.load_area_at_level(blocks, 0)
    }

    /// As [`load_area`](Self::load_area), at any level of detail, for [`chunk`](Self::chunk) to read.
    /// Above full detail, the notice comes only at a moment when no edit is on its way to any level.
    ///
    /// # Errors
    /// If the box spans more than [`MAX_EDIT_CHUNKS`] of that level.
    ///
    /// # Panics
    /// If `level` is above [`MAX_LEVEL`](voxweir_voxel::MAX_LEVEL).
    pub fn load_area_at_level(
        &mut self,
        blocks: BlockBox,
        level: u8,
    ) -> Result<AreaId, AreaTooLargeError> {
        if chunks_spanned(blocks, level) > MAX_EDIT_CHUNKS.into() {
            return Err(AreaTooLargeError);
        }
        let (id, area) = (AreaId(self.next_area), Area { blocks, level });
        self.next_area += 1;
        self.awaited_areas.insert(id, area.chunks().collect());
        self.areas.insert(id, area);
        for key in area.chunks() {
            self.resident
                .hold(key, Haste::Normal, &mut self.link.orders);
        }
        self.note_change_of_view();
        Ok(id)
    }

    /// Whether the area's notice has been given, and the area not released since.
    pub fn is_area_ready(&self, id: AreaId) -> bool {
        self.areas.contains_key(&id) && !self.awaited_areas.contains_key(&id)
    }

    /// Stops keeping an area loaded, and withdraws its notice if that has not been taken.
    pub fn release_area(&mut self, id: AreaId) {
        self.awaited_areas.remove(&id);
        self.notices
            .retain(|notice| *notice != Notice::AreaReady(id));
        for key in self.areas.remove(&id).into_iter().flat_map(Area::chunks) {
            self.resident.release(key, &mut self.link.orders);
        }
    }

    pub(super) fn has_coarse_areas(&self) -> bool {
        self.areas.values().any(|area| area.level > 0)
    }

    pub(super) fn notice_ready_areas(&mut self) {
        let is_coarse_current = self.pending.is_idle()
            && self.resident.unsent_edits() == 0
            && self.link.is_in_step()
            && self.link.status.view.is_coarse_current;
        self.awaited_areas.retain(|&id, awaited| {
            let is_known = |key: &mut ChunkKey| {
                self.resident.store.get(key).is_some()
                    && !self.pending.holds(*key)
                    && (key.level() == 0 || is_coarse_current)
            };
            while awaited.pop_if(is_known).is_some() {}
            self.notices
                .extend(awaited.is_empty().then_some(Notice::AreaReady(id)));
            !awaited.is_empty()
        });
    }
}

#[derive(Clone, Copy)]
pub(super) struct Area {
    blocks: BlockBox,
    level: u8,
}

impl Area {
    fn chunks(self) -> impl Iterator<Item = ChunkKey> {
        let blocks = self.blocks.intersection(BlockBox::LIMIT).into_iter();
        blocks.flat_map(move |blocks| ChunkKey::covering(blocks, self.level))
    }
}
