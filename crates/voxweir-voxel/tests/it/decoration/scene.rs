//! A small first pass, and a decorator whose structures the reference can build too.

use std::collections::HashMap;
use std::sync::LazyLock;

use voxweir_voxel::{
    Attachment, BlockBox, BlockId, BlockPos, Chunk, ChunkKey, Decorator, Extent, Generator, Reach,
    Site,
};

pub(crate) const STONE: BlockId = BlockId::new(1);

fn hash(seed: u64, numbers: [i32; 3]) -> u64 {
    numbers.into_iter().fold(seed, |hash, number| {
        let mixed = (hash ^ number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ mixed >> 29
    })
}

/// A block of stone with a stepped top, between y = −5 and 34. Each chunk has its key attached.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mesa {
    /// It calls no finer chunk air or buried.
    pub(crate) hints_from: u8,
}

impl Mesa {
    fn bounds() -> BlockBox {
        BlockBox::new([-40, -96, -40].into(), [39, 34, 39].into())
    }

    pub(crate) fn block(at: BlockPos, level: u8) -> BlockId {
        let at = BlockPos::from(at.to_array().map(|c| c >> level << level));
        let top = ((at.x >> 3) * 13 + (at.z >> 3) * 7).rem_euclid(40) - 5;
        BlockId::new(u16::from(at.y <= top && Self::bounds().contains(at)))
    }
}

static MESA_CHUNKS: LazyLock<HashMap<ChunkKey, Chunk>> = LazyLock::new(|| {
    let keys = (0..4).flat_map(|level| ChunkKey::covering(Mesa::bounds(), level));
    let make =
        |key: ChunkKey| Chunk::from_fn(|voxel| Mesa::block(key.block_at(voxel), key.level()));
    keys.map(|key| (key, make(key))).collect()
});

impl Generator for Mesa {
    type Region = ChunkKey;

    fn extent(&self) -> Extent {
        Extent::Bounded(Self::bounds())
    }

    fn is_air(&self, key: ChunkKey) -> bool {
        key.level() >= self.hints_from && Self::bounds().intersection(key.bounds()).is_none()
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        let inside = BlockBox::new([-32, -64, -32].into(), [31, -33, 31].into());
        self.hints_from == 0 && inside.union(key.bounds()) == inside
    }

    /// A name that is not the key of any of the region's chunks.
    fn region_of(&self, key: ChunkKey) -> ChunkKey {
        let [x, y, z] = key.coords();
        ChunkKey::new(0, [x >> 1, y >> 2, z + 100 * i32::from(key.level())])
    }

    fn generate_region(&self, region: ChunkKey) -> ChunkKey {
        region
    }

    fn generate(&self, key: ChunkKey, region: &ChunkKey) -> Chunk {
        assert_eq!(*region, self.region_of(key));
        let chunk = MESA_CHUNKS.get(&key).cloned().unwrap_or_default();
        chunk.with_attachment(Attachment::new(key.to_string().as_bytes()).ok())
    }
}

/// What [`Clutter`] needs of a site.
pub(crate) trait Canvas {
    fn get(&mut self, at: BlockPos) -> BlockId;
    fn surface(&mut self, x: i32, z: i32) -> Option<(BlockPos, BlockId)>;
    fn place(&mut self, blocks: BlockBox, block: BlockId, only_in_air: bool);
}

impl Canvas for Site<'_> {
    fn get(&mut self, at: BlockPos) -> BlockId {
        Site::get(self, at)
    }

    fn surface(&mut self, x: i32, z: i32) -> Option<(BlockPos, BlockId)> {
        Site::surface(self, x, z)
    }

    fn place(&mut self, blocks: BlockBox, block: BlockId, only_in_air: bool) {
        match only_in_air {
            true => self.fill_air(blocks, block),
            false => self.fill(blocks, block),
        }
    }
}

/// Overlapping boxes of blocks and of air, out to the end of the reach, which depend on the ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clutter {
    pub(crate) seed: u64,
    /// Sideways, up and down.
    pub(crate) reach: [u8; 3],
    pub(crate) forced: Option<BlockBox>,
}

impl Clutter {
    pub(crate) fn build(&self, site: BlockBox, canvas: &mut impl Canvas) {
        let mut state = hash(self.seed, site.min().to_array());
        let mut below = |limit: i32| {
            state = hash(state, [1, 2, 3]);
            (state % limit as u64) as i32
        };
        let [side, up, down] = self.reach.map(i32::from);
        let low = site.min().offset([-side, -down, -side]);
        let reached = BlockBox::new(low, site.max().offset([side, up, side]));
        for _ in 0..12 {
            let mut at = low.offset(reached.size().map(|size| below(size as i32)));
            let (mut block, only_in_air) = (below(4) as u16, below(3) == 0);
            if below(2) == 0 {
                at = canvas.surface(at.x, at.z).map_or(at, |(ground, _)| ground);
            }
            block *= 1 + canvas.get(at.offset([below(80) - 40, -below(40), 0])).get();
            let [a, b] = [-1, 1].map(|sign| at.offset([(); 3].map(|()| sign * below(9))));
            let blocks = BlockBox::new(a, b).intersection(reached).unwrap();
            canvas.place(blocks, BlockId::new(block), only_in_air);
        }
    }
}

impl Decorator for Clutter {
    fn reach(&self) -> Reach {
        let [sideways, up, down] = self.reach;
        Reach::new(sideways, up, down)
    }

    fn forced_sites(&self) -> Extent {
        self.forced.map_or(Extent::Empty, Extent::Bounded)
    }

    fn decorate(&self, site: &mut Site<'_>) {
        self.build(site.bounds(), site);
    }
}
