//! Areas that are kept loaded on request, and the notice that one is ready.

use voxweir_mesh::Mesher;
use voxweir_voxel::{BlockBox, ChunkKey, Generator};

use super::World;
use crate::edits::chunks_spanned;
use crate::jobs::Haste;
use crate::loading::Hold;
use crate::{AreaTooLargeError, MAX_EDIT_CHUNKS, Notice};

/// Names an area from [`World::load_area`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AreaId(u64);

impl<G: Generator, M: Mesher> World<G, M> {
    /// Loads a box at full detail, whatever the viewers want, and keeps it until it is
    /// [released](Self::release_area). [`Notice::AreaReady`] says when [`block`](Self::block) knows all of it.
    ///
    /// # Errors
    /// If the box spans more than [`MAX_EDIT_CHUNKS`].
    pub fn load_area(&mut self, blocks: BlockBox) -> Result<AreaId, AreaTooLargeError> {
        if chunks_spanned(blocks) > MAX_EDIT_CHUNKS.into() {
            return Err(AreaTooLargeError);
        }
        let id = AreaId(self.next_area);
        self.next_area += 1;
        self.awaited_areas.insert(id, chunks_of(blocks).collect());
        self.areas.insert(id, blocks);
        chunks_of(blocks).for_each(|key| {
            self.loading
                .hold(key, Hold::Area, Haste::Normal, &mut self.jobs)
        });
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
        for key in self.areas.remove(&id).into_iter().flat_map(chunks_of) {
            self.loading.release(key, Hold::Area, &mut self.jobs);
        }
    }

    pub(super) fn notice_ready_areas(&mut self) {
        self.awaited_areas.retain(|&id, awaited| {
            let is_known = |key: &mut ChunkKey| {
                self.loading.store.get(key).is_some() && !self.pending.holds(*key)
            };
            while awaited.pop_if(is_known).is_some() {}
            self.notices
                .extend(awaited.is_empty().then_some(Notice::AreaReady(id)));
            !awaited.is_empty()
        });
    }
}

fn chunks_of(blocks: BlockBox) -> impl Iterator<Item = ChunkKey> {
    blocks
        .intersection(BlockBox::LIMIT)
        .into_iter()
        .flat_map(|blocks| ChunkKey::covering(blocks, 0))
}
