//! Water that flows. It looks only at the blocks beside those that the world says have changed.

use std::collections::BTreeSet;

use voxweir_runtime::voxel::{BlockId, BlockPos, Face};
use voxweir_runtime::world::{Edit, Event, EventReader};

use crate::{blocks::SPRING, land::World};

pub(crate) struct Water {
    events: EventReader,
    awake: BTreeSet<BlockPos>,
}

impl Water {
    pub(crate) fn new(world: &mut World) -> Self {
        let (events, awake) = (world.event_reader(), BTreeSet::new());
        Self { events, awake }
    }

    /// Moves the water on by one block. Its own edit wakes the blocks for the next call.
    pub(crate) fn flow(&mut self, world: &mut World, levels: &[BlockId]) {
        let mut loaded = Vec::new();
        for event in world.events(&mut self.events) {
            match event {
                Event::BlocksChanged(all) => all.iter().for_each(|it| self.wake(it.position)),
                Event::ChunkLoaded(key) => loaded.push(key),
                Event::Missed(_) => loaded.extend(world.resident_chunks().map(|(key, _)| key)),
                _ => {}
            }
        }
        // Water may have been on its way when a chunk was saved.
        let moving = &levels[1..=SPRING];
        for key in loaded.into_iter().filter(|key| key.level() == 0) {
            if let Some(chunk) = world.chunk(key)
                && moving.iter().any(|&block| chunk.may_hold(block))
            {
                let found = chunk.non_air().filter(|(_, block)| moving.contains(block));
                found.for_each(|(voxel, _)| self.wake(key.block_at(voxel)));
            }
        }
        let edits = Vec::from_iter(self.awake.iter().flat_map(|&at| settle(world, levels, at)));
        // If the world has no room for the edit just now, the blocks stay awake.
        if edits.is_empty() || world.edit_unrecorded(Edit::transaction(edits)).is_ok() {
            self.awake.clear();
        }
    }

    fn wake(&mut self, position: BlockPos) {
        self.awake.insert(position);
        self.awake
            .extend(Face::ALL.map(|it| position.neighbour(it)));
    }
}

/// The edit that gives a block the level that its neighbours call for, if it needs one.
fn settle(world: &World, levels: &[BlockId], position: BlockPos) -> Option<Edit> {
    // Air has level 0, and a solid or unknown block has none.
    let level = |at| levels.iter().position(|&it| world.block(at) == Some(it));
    let old = level(position).filter(|&level| level < SPRING)?;
    // Water spreads sideways only where it cannot fall.
    let spreads = |at: &BlockPos| level(at.neighbour(Face::NegY)).is_none_or(|it| it >= SPRING);
    let sides = [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ];
    let beside = sides.into_iter().map(|side| position.neighbour(side));
    let highest = match level(position.neighbour(Face::PosY)) {
        Some(1..) => SPRING,
        _ => beside.filter(spreads).filter_map(level).max().unwrap_or(0),
    };
    let block = levels[highest.clamp(1, SPRING) - 1];
    (block != levels[old]).then_some(Edit::Set { position, block })
}
