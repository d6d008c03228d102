//! Water that flows. It looks only at the blocks beside those that the world says have changed.

use std::collections::BTreeSet;

use voxweir_runtime::voxel::{BlockPos, Chunk, ChunkKey, Face};
use voxweir_runtime::world::{Edit, Event, EventReader};

use crate::blocks::{Blocks, SPRING};
use crate::land::World;

const SIDES: [Face; 4] = [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ];

pub(crate) struct Water {
    blocks: Blocks,
    events: EventReader,
    awake: BTreeSet<BlockPos>,
}

impl Water {
    pub(crate) fn new(world: &mut World, blocks: Blocks) -> Self {
        let (events, awake) = (world.event_reader(), BTreeSet::new());
        Self {
            blocks,
            events,
            awake,
        }
    }

    /// Moves the water on by one block. Its own edit wakes the blocks for the next call.
    pub(crate) fn flow(&mut self, world: &mut World) {
        for event in world.events(&mut self.events) {
            match event {
                Event::BlocksChanged(all) => all.iter().for_each(|it| self.wake(it.position)),
                Event::ChunkLoaded(key) => {
                    (world.chunk(key).iter()).for_each(|it| self.resume(key, it))
                }
                Event::Missed(_) => {
                    (world.resident_chunks()).for_each(|(key, it)| self.resume(key, it))
                }
                _ => {}
            }
        }
        let edits = Vec::from_iter(self.awake.iter().filter_map(|&at| self.settle(world, at)));
        // If the world has no room for the edit just now, the blocks stay awake.
        if edits.is_empty() || world.edit_unrecorded(Edit::transaction(edits)).is_ok() {
            self.awake.clear();
        }
    }

    fn wake(&mut self, position: BlockPos) {
        self.awake.insert(position);
        self.awake
            .extend(Face::ALL.map(|face| position.neighbour(face)));
    }

    /// Wakes any water that may have been on its way when a chunk was saved.
    fn resume(&mut self, key: ChunkKey, chunk: &Chunk) {
        let water = self.blocks.water;
        let moving = &water[1..=SPRING];
        if key.level() == 0 && moving.iter().any(|&block| chunk.may_hold(block)) {
            let found = chunk.non_air().filter(|(_, block)| moving.contains(block));
            found.for_each(|(voxel, _)| self.wake(key.block_at(voxel)));
        }
    }

    /// The edit that gives a block the level that its neighbours call for, if it needs one.
    fn settle(&self, world: &World, position: BlockPos) -> Option<Edit> {
        // Air has level 0, and a solid or unknown block has none.
        let level = |at| (self.blocks.water.iter()).position(|&it| world.block(at) == Some(it));
        let old = level(position).filter(|&level| level < SPRING)?;
        // Water spreads sideways only where it cannot fall.
        let spreads = |at: &BlockPos| level(at.neighbour(Face::NegY)).is_none_or(|it| it >= SPRING);
        let beside = SIDES.map(|side| position.neighbour(side)).into_iter();
        let highest = match level(position.neighbour(Face::PosY)) {
            Some(1..) => SPRING,
            _ => beside.filter(spreads).filter_map(level).max().unwrap_or(0),
        };
        let new = highest.clamp(1, SPRING) - 1;
        let block = self.blocks.water[new];
        (new != old).then_some(Edit::Set { position, block })
    }
}
