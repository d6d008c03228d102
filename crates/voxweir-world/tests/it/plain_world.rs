//! Twelve chunks of the slab as an array and a map, and random edits of every kind to them.

use std::collections::HashMap;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use voxweir_voxel::{BlockBox, BlockId, BlockPos, ChunkKey, DataOwner, Volume};
use voxweir_world::Edit;

use crate::fixture::slab_block;

/// The two blocks after stone and brick, which are states of one.
pub(crate) const FURNACES: [&str; 2] = ["furnace[lit=false]", "furnace[lit=true]"];

const XS: [i32; 6] = [-32, -1, 0, 5, 31, 63];
const YZS: [i32; 4] = [-32, -1, 0, 31];
pub(crate) const KEYS: [&str; 2] = ["ada", "bob"];

pub(crate) fn area() -> BlockBox {
    BlockBox::new([-32; 3].into(), [63, 31, 31].into())
}

/// The positions where edits have their corners and their data.
pub(crate) fn watched() -> impl Iterator<Item = BlockPos> {
    (0..96).map(|i| BlockPos::new(XS[i % 6], YZS[i / 6 % 4], YZS[i / 24]))
}

fn inside(blocks: BlockBox) -> impl Iterator<Item = BlockPos> {
    let (min, max) = (blocks.min(), blocks.max());
    let row = move |y, z| (min.x..max.x + 1).map(move |x| BlockPos::new(x, y, z));
    (min.y..max.y + 1).flat_map(move |y| (min.z..max.z + 1).flat_map(move |z| row(y, z)))
}

#[derive(Clone, PartialEq)]
pub(crate) struct PlainWorld {
    pub(crate) blocks: Vec<BlockId>,
    data: HashMap<DataOwner, Vec<u8>>,
}

impl PlainWorld {
    pub(crate) fn new() -> Self {
        Self {
            blocks: inside(area()).map(slab_block).collect(),
            data: HashMap::new(),
        }
    }

    pub(crate) fn block(&mut self, at: BlockPos) -> &mut BlockId {
        &mut self.blocks[(at.x + 32 + 96 * (at.z + 32 + 64 * (at.y + 32))) as usize]
    }

    pub(crate) fn data(&self, owner: &DataOwner) -> &[u8] {
        self.data.get(owner).map_or(&[], |bytes| bytes)
    }

    pub(crate) fn set_data(&mut self, owner: DataOwner, bytes: &[u8]) {
        match bytes {
            [] => self.data.remove(&owner),
            _ => self.data.insert(owner, bytes.to_vec()),
        };
    }

    pub(crate) fn edit(&mut self, edit: &Edit) {
        let mut before = self.clone();
        match edit {
            Edit::Transaction(edits) => return edits.iter().for_each(|edit| self.edit(edit)),
            Edit::Data { owner, data } => self.set_data(owner.clone(), data),
            Edit::Set { position, block } => *self.block(*position) = *block,
            Edit::Box { blocks, block } => inside(*blocks).for_each(|at| *self.block(at) = *block),
            Edit::Replace { blocks, pairs } => inside(*blocks).for_each(|at| {
                let block = self.block(at);
                *block = pairs
                    .iter()
                    .find(|it| it.0 == *block)
                    .map_or(*block, |it| it.1);
            }),
            Edit::Paste {
                volume,
                at,
                skips_air,
            } => return self.paste(volume, *at, *skips_air),
            other => panic!("{other:?} has no reference"),
        }
        for at in watched() {
            let [old, new] = [before.block(at), self.block(at)].map(|it| it.get().min(3));
            if old != new {
                self.set_data(DataOwner::Block(at), &[]);
            }
        }
    }

    fn paste(&mut self, volume: &Volume, corner: BlockPos, skips_air: bool) {
        let is_written = |block: BlockId| !skips_air || block != BlockId::AIR;
        for (from, &block) in inside(volume.bounds()).zip(volume.blocks()) {
            if is_written(block) {
                *self.block(corner.offset(from.into())) = block;
            }
        }
        for at in watched() {
            let from = BlockPos::new(at.x - corner.x, at.y - corner.y, at.z - corner.z);
            if volume.bounds().contains(from) && is_written(volume.get(from)) {
                self.set_data(DataOwner::Block(at), volume.block_data(from));
            }
        }
        for (from, data) in volume.chunks_with_data() {
            let at = corner.offset(from.into()).to_array();
            if at.iter().all(|c| c % 32 == 0) {
                self.set_data(DataOwner::Chunk(ChunkKey::new(0, at.map(|c| c / 32))), data);
            }
        }
    }
}

/// Its blocks are mostly one kind, or else noise.
fn paste(blocks: BlockBox, seed: u8, skips_air: bool) -> Edit {
    let (at, size) = (blocks.min(), blocks.size().map(|length| length as u32));
    let mut volume = Volume::new(size).unwrap();
    for (index, block) in volume.blocks_mut().iter_mut().enumerate() {
        let noise = (index as u32).wrapping_mul(0x9e37_79b9) >> 24;
        let is_noisy = seed.is_multiple_of(2) || noise < 9;
        *block = BlockId::new((u16::from(seed) + u16::from(is_noisy) * noise as u16) % 5);
    }
    for position in watched().filter(|&it| blocks.contains(it)).step_by(2) {
        let from = position.offset(at.to_array().map(|c| -c));
        volume.set_block_data(from, [seed]).unwrap();
    }
    if size.iter().all(|&length| length >= 32) {
        volume.set_chunk_data(BlockPos::default(), [seed]).unwrap();
    }
    let volume = Arc::new(volume);
    Edit::Paste {
        volume,
        at,
        skips_air,
    }
}

pub(crate) fn any_edit() -> impl Strategy<Value = Edit> {
    let position = || select(Vec::from_iter(watched()));
    let corners = (position(), position())
        .prop_map(|(a, b)| BlockBox::new(a, b))
        .boxed();
    let blocks = || prop_oneof![4 => corners.clone(), 1 => Just(area())];
    let block = || (0..5u16).prop_map(BlockId::new);
    let owner = prop_oneof![
        4 => position().prop_map(DataOwner::Block),
        1 => position().prop_map(|at| DataOwner::Chunk(ChunkKey::containing(at, 0))),
        1 => select(&KEYS[..]).prop_map(|key| DataOwner::World(key.into())),
    ];
    let data =
        (0..3u8, select(vec![0, 1, 1, 900])).prop_map(|(byte, length)| vec![byte; length].into());
    let single = prop_oneof![
        6 => (owner, data).prop_map(|(owner, data)| Edit::Data { owner, data }),
        3 => (position(), block()).prop_map(|(position, block)| Edit::Set { position, block }),
        1 => (blocks(), block()).prop_map(|(blocks, block)| Edit::Box { blocks, block }),
        3 => (blocks(), any::<u8>(), any::<bool>()).prop_map(|(blocks, seed, skips_air)| paste(blocks, seed, skips_air)),
        2 => (blocks(), prop::collection::vec((block(), block()), 0..4)).prop_map(|(blocks, pairs)| Edit::Replace { blocks, pairs }),
    ];
    single.prop_recursive(2, 6, 3, |part| {
        prop::collection::vec(part, 0..4).prop_map(Edit::Transaction)
    })
}
