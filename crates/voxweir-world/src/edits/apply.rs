//! Applies a change to a chunk, which gives the change that reverses it.

use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey, DataOwner, GameData, VoxelPos};

use super::writing::{set_all, set_masked, set_whole};
use super::{Change, EditId, Slot};
use crate::events::{BlockChanges, Event, EventLog};

/// A full-detail chunk that is being changed.
pub(crate) struct Target<'a> {
    pub(crate) key: ChunkKey,
    pub(crate) chunk: &'a mut Chunk,
    pub(crate) blocks: &'a BlockRegistry,
    /// Where to report what changes, and the edit that does it.
    pub(crate) events: Option<(&'a mut EventLog, EditId)>,
}

impl Target<'_> {
    /// Returns the reverse, which has no shape in it, unless nothing changed.
    pub(crate) fn apply(&mut self, change: Change) -> Option<Change> {
        // The usual change has one step, and its reverse needs no list.
        let (mut newest, mut earlier) = (None, Vec::new());
        let mut keep = |reverse| earlier.extend(newest.replace(reverse));
        match change {
            Change::Several(steps) => (steps.into_iter()).for_each(|it| self.step(it, &mut keep)),
            step => self.step(step, &mut keep),
        }
        if earlier.is_empty() {
            return newest;
        }
        let steps = newest.into_iter().chain(earlier.into_iter().rev());
        Some(Change::Several(steps.collect()))
    }

    /// `keep` gets the steps of the reverse, last first.
    fn step(&mut self, step: Change, keep: &mut impl FnMut(Change)) {
        let mut data = Vec::new();
        let reverse = match step {
            Change::Voxel(voxel, block) => {
                let old = self.chunk.set(voxel, block);
                (old != block).then_some(Change::Voxel(voxel, old))
            }
            Change::Voxels(voxels) => set_all(self.chunk, voxels.into_vec()),
            Change::Whole(new) => set_whole(self.chunk, new),
            Change::Masked(masked) => set_masked(self.chunk, &masked.0, masked.1),
            Change::Shape(shape) => {
                data = shape.data(self.key, self.chunk);
                shape.set_blocks(self.key, self.chunk)
            }
            Change::Data(slots) => {
                data = slots.into_vec();
                None
            }
            Change::Several(_) => unreachable!("steps are not nested"),
            Change::Parked(..) => unreachable!("a parked change is fetched first"),
        };
        if let Some(mut reverse) = reverse {
            if let Some((log, edit)) = &mut self.events {
                reverse.shrink();
                let changes = BlockChanges::new(*edit, self.key, &reverse, self.chunk);
                log.push(Event::BlocksChanged(changes));
            }
            // The reverse must put back the blocks first, or that would remove their data again.
            if self.chunk.has_game_data() {
                self.set_data(self.orphans(&reverse), keep);
            }
            keep(reverse);
        }
        if !data.is_empty() {
            self.set_data(data, keep);
        }
    }

    /// Removals for the data of the blocks that have just become another kind.
    fn orphans(&self, reverse: &Change) -> Vec<(Slot, GameData)> {
        let chunk = &*self.chunk;
        let is_orphan = |&(voxel, old): &(VoxelPos, _)| {
            !chunk.block_data(voxel).is_empty() && !self.blocks.is_same_kind(old, chunk.get(voxel))
        };
        let unlisted = reverse.source().into_iter().flat_map(|old| {
            (chunk.blocks_with_data()).map(move |(voxel, _)| (voxel, old.get(voxel)))
        });
        let before = reverse.listed().into_iter().flatten().chain(unlisted);
        let removal = |(voxel, _)| (Some(voxel), GameData::NONE);
        before.filter(is_orphan).map(removal).collect()
    }

    fn set_data(&mut self, mut slots: Vec<(Slot, GameData)>, keep: &mut impl FnMut(Change)) {
        slots.retain(|(slot, data)| match *slot {
            Some(voxel) => self.chunk.block_data(voxel) != &**data,
            None => self.chunk.chunk_data() != &**data,
        });
        for (slot, data) in &mut slots {
            let new = std::mem::take(data);
            let old = match *slot {
                Some(voxel) => self.chunk.set_block_data(voxel, new.clone()),
                None => self.chunk.set_chunk_data(new.clone()),
            };
            *data = old.expect("its size was checked when it was accepted");
            if let Some((log, edit)) = &mut self.events {
                let block = |voxel| DataOwner::Block(self.key.block_at(voxel));
                log.push(Event::DataChanged {
                    edit: *edit,
                    owner: slot.map_or(DataOwner::Chunk(self.key), block),
                    old: data.clone(),
                    new,
                });
            }
        }
        if !slots.is_empty() {
            keep(Change::Data(slots.into()));
        }
    }
}
