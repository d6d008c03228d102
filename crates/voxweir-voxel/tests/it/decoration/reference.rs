//! Decorates one big array, a block at a time, with no regions.

use std::collections::HashSet;

use voxweir_voxel::{BlockBox, BlockId, BlockPos, Chunk, ChunkKey, Extent, Generator, VoxelPos};

use super::scene::{Canvas, Clutter, Mesa};

/// The array runs this far from the origin along each axis, which no structure passes.
const HALF: i32 = 160;

pub(crate) fn world() -> BlockBox {
    BlockBox::new([-HALF; 3].into(), [HALF - 1; 3].into())
}

pub(crate) struct Reference {
    level: u8,
    site: BlockBox,
    placed: Vec<(BlockBox, BlockId, bool)>,
    /// Each voxel's block number plus one, or zero where the first pass shows.
    voxels: Vec<u8>,
    /// The chunks with any voxel that is not zero.
    changed: HashSet<ChunkKey>,
}

impl Reference {
    pub(crate) fn new(mesa: Mesa, clutter: Clutter, level: u8) -> Self {
        let mut reference = Self {
            level,
            site: world(),
            placed: Vec::new(),
            changed: HashSet::new(),
            voxels: vec![0; ((2 * HALF as usize) >> level).pow(3)],
        };
        let Extent::Bounded(extent) = mesa.extent() else {
            unreachable!()
        };
        for key in ChunkKey::covering(world(), level) {
            let has_ground = extent.intersection(key.bounds()).is_some()
                && !mesa.is_buried(key)
                && VoxelPos::all().any(|voxel| !reference.get(key.block_at(voxel)).is_air());
            for site in ChunkKey::covering(key.bounds(), 0).map(ChunkKey::bounds) {
                let overlaps = |other: BlockBox| other.intersection(site).is_some();
                if has_ground && overlaps(extent) || clutter.forced.is_some_and(overlaps) {
                    reference.site = site;
                    clutter.build(site, &mut reference);
                }
            }
        }
        let mut placed = std::mem::take(&mut reference.placed);
        placed.sort_by_key(|(_, block, _)| level > 0 && !block.is_air());
        for (blocks, block, only_in_air) in placed {
            reference.changed.extend(ChunkKey::covering(blocks, level));
            for at in blocks_in(blocks) {
                let width = 1 << level;
                let is_middle = at.to_array().map(|c| c.rem_euclid(width)) == [width / 2; 3];
                if (is_middle || !block.is_air()) && (!only_in_air || reference.block(at).is_air())
                {
                    let index = reference.index(at);
                    reference.voxels[index] = block.get() as u8 + 1;
                }
            }
        }
        reference
    }

    fn index(&self, at: BlockPos) -> usize {
        let [x, y, z] = at.to_array().map(|c| ((c + HALF) >> self.level) as usize);
        let side = (2 * HALF as usize) >> self.level;
        x + side * (z + side * y)
    }

    /// A chunk of the decorated world, unless it is as the first pass made it.
    pub(crate) fn chunk(&self, key: ChunkKey) -> Option<Chunk> {
        let make = || Chunk::from_fn(|voxel| self.block(key.block_at(voxel)));
        self.changed.contains(&key).then(make)
    }

    /// The decorated world's voxel that holds a block.
    fn block(&self, at: BlockPos) -> BlockId {
        let placed = world().contains(at).then(|| self.voxels[self.index(at)]);
        match placed {
            Some(number @ 1..) => BlockId::new(u16::from(number) - 1),
            _ => Mesa::block(at, self.level),
        }
    }
}

impl Canvas for Reference {
    fn get(&mut self, at: BlockPos) -> BlockId {
        Mesa::block(at, self.level)
    }

    fn surface(&mut self, x: i32, z: i32) -> Option<(BlockPos, BlockId)> {
        let heights = (self.site.min().y..=self.site.max().y).rev();
        heights.map(|y| BlockPos::new(x, y, z)).find_map(|at| {
            let (block, above) = (self.get(at), self.get(at.offset([0, 1, 0])));
            (!block.is_air() && above.is_air()).then_some((at, block))
        })
    }

    fn place(&mut self, blocks: BlockBox, block: BlockId, only_in_air: bool) {
        assert_eq!(world().union(blocks), world());
        self.placed.push((blocks, block, only_in_air));
    }
}

pub(crate) fn blocks_in(blocks: BlockBox) -> impl Iterator<Item = BlockPos> {
    let [width, height, depth] = blocks.size().map(|size| size as i32);
    let steps =
        (0..width * height * depth).map(move |n| [n % width, n / width / depth, n / width % depth]);
    steps.map(move |step| blocks.min().offset(step))
}
