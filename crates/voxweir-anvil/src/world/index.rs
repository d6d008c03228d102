//! Where a dimension may have blocks. It is made as the world opens, and never changes.

use std::ops::Range;

use voxweir_voxel::{BlockBox, BlockPos, COORDINATE_LIMIT, ChunkKey};

/// The level at which a chunk is as wide as a region.
const REGION_LEVEL: u8 = 4;

/// Regions run from the negative of this. It is a power of two, so adding it keeps every chunk's regions aligned.
const REGION_LIMIT: i64 = COORDINATE_LIMIT as i64 / 512;

/// A bit for each of a region's 16 × 16 columns of Voxweir's chunks, with a row for each z.
pub(super) type Columns = [u16; 16];

pub(super) const ALL_COLUMNS: Columns = [u16::MAX; 16];

/// Sets the bit of the column that holds one of the game's chunks.
pub(super) fn mark(columns: &mut Columns, [x, z]: [i32; 2]) {
    columns[(z as usize >> 1) % 16] |= 1 << (x >> 1 & 15);
}

#[derive(Debug)]
pub(super) struct Index {
    pub(super) heights: Range<i32>,
    /// In Z-order, so that the regions under any chunk are side by side.
    regions: Vec<Region>,
    pub(super) bounds: Option<BlockBox>,
}

#[derive(Debug)]
pub(super) struct Region {
    order: u64,
    pub(super) at: [i32; 2],
    columns: Columns,
}

fn z_order([x, z]: [i64; 2]) -> u64 {
    let spread = |coordinate: i64| {
        let mut bits = (coordinate + REGION_LIMIT) as u64;
        for shift in [16, 8, 4, 2, 1] {
            bits = (bits | bits << shift) & (u64::MAX / ((1 << shift) + 1));
        }
        bits
    };
    spread(x) | spread(z) << 1
}

impl Index {
    pub(super) fn new(
        regions: impl IntoIterator<Item = ([i32; 2], Columns)>,
        heights: Range<i32>,
    ) -> Self {
        let region = |(at, columns): ([i32; 2], Columns)| {
            let order = z_order(at.map(i64::from));
            (columns != [0; 16]).then_some(Region { order, at, columns })
        };
        let mut regions: Vec<_> = regions.into_iter().filter_map(region).collect();
        regions.sort_unstable_by_key(|region| region.order);
        let boxes = regions.iter().map(|region| region.bounds(&heights));
        Self {
            bounds: boxes.reduce(BlockBox::union),
            heights,
            regions,
        }
    }

    pub(super) fn regions(&self) -> &[Region] {
        &self.regions
    }

    pub(super) fn has_region(&self, [x, z]: [i32; 2]) -> bool {
        !self
            .beneath(ChunkKey::new(REGION_LEVEL, [x, 0, z]))
            .is_empty()
    }

    /// The regions that share any x and z with a chunk.
    fn beneath(&self, key: ChunkKey) -> &[Region] {
        let [x, _, z] = key.coords();
        let first = [x, z].map(|at| i64::from(at) << key.level() >> REGION_LEVEL);
        if !first
            .iter()
            .all(|at| (-REGION_LIMIT..REGION_LIMIT).contains(at))
        {
            return &[];
        }
        let (start, count) = (
            z_order(first),
            1 << (2 * key.level().saturating_sub(REGION_LEVEL)),
        );
        let later = &self.regions[self.regions.partition_point(|it| it.order < start)..];
        let later = &later[..later.len().min(count as usize)];
        &later[..later.partition_point(|it| it.order < start + count)]
    }

    /// Whether a column of chunks of any level may have blocks.
    pub(super) fn has_column(&self, key: ChunkKey) -> bool {
        let Some(region) = self.beneath(key).first() else {
            return false;
        };
        let level = key.level().min(REGION_LEVEL);
        let [x, _, z] = key.coords().map(|at| ((at as usize) << level) % 16);
        let row = u16::MAX >> (16 - (1 << level)) << x;
        region.columns[z..][..1 << level]
            .iter()
            .any(|own| own & row != 0)
    }

    /// The regions that may give a chunk of any level some blocks.
    pub(super) fn regions_in(&self, key: ChunkKey) -> &[Region] {
        if self.is_air(key) {
            &[]
        } else {
            self.beneath(key)
        }
    }

    pub(super) fn is_air(&self, key: ChunkKey) -> bool {
        let bottom = i64::from(key.coords()[1]) * i64::from(key.width());
        bottom >= self.heights.end.into()
            || bottom + i64::from(key.width()) <= self.heights.start.into()
            || !self.has_column(key)
    }
}

impl Region {
    fn bounds(&self, heights: &Range<i32>) -> BlockBox {
        let along_x = self.columns.iter().fold(0, |all, row| all | row);
        let along_z = (0..16).fold(0, |all, z| all | u16::from(self.columns[z] != 0) << z);
        let span = |region: i32, bits: u16| {
            let columns = [bits.trailing_zeros(), bits.ilog2() + 1];
            columns.map(|column| region * 512 + column as i32 * 32)
        };
        let ([x0, x1], [z0, z1]) = (span(self.at[0], along_x), span(self.at[1], along_z));
        BlockBox::new(
            BlockPos::new(x0, heights.start, z0),
            BlockPos::new(x1 - 1, heights.end - 1, z1 - 1),
        )
    }
}
