//! Reads the window's blocks, a strip at a time and each at most once.

use bytemuck::Zeroable;
use fearless_simd::Simd;
use voxweir_voxel::Chunk;

use super::selection::Selection;
use super::window::{Bits, STACKS, StripSet, Volume, WIDTH};
use crate::Lighter;
use crate::optics::{DETAILS, Flags, OPEN};

const DETAIL_FLAGS: Flags = (1 << DETAILS) - 1;

/// Strips that have not been read hold what an earlier window left.
#[derive(Zeroable)]
pub(super) struct Blocks {
    pub(super) open: Volume,
    /// A volume for each of the flags for sides and tolls. They are read only if a block has any.
    pub(super) details: [Volume; DETAILS],
}

pub(super) struct Reader<'a> {
    pub(super) lighter: &'a Lighter,
    chunks: &'a [&'a Chunk; 27],
    pub(super) blocks: &'a mut Blocks,
    /// For each volume that is read, a selection in each chunk. They are made when first needed.
    open: Option<[Selection<'a>; 27]>,
    details: Vec<[Selection<'a>; 27]>,
    read: StripSet,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(super) fn new(
        lighter: &'a Lighter,
        chunks: &'a [&'a Chunk; 27],
        blocks: &'a mut Blocks,
    ) -> Self {
        Self {
            lighter,
            chunks,
            blocks,
            open: None,
            details: Vec::new(),
            read: StripSet::default(),
        }
    }

    /// Whether some block may have a side that stops light, or cost more than 1.
    pub(super) fn has_details(&mut self) -> bool {
        self.prepare();
        !self.details.is_empty()
    }

    fn prepare(&mut self) {
        if self.open.is_some() {
            return;
        }
        let (table, mut any) = (&self.lighter.table, 0);
        let mut select = |flags, selections: &mut [Selection<'a>; 27]| {
            for (selection, chunk) in selections.iter_mut().zip(self.chunks) {
                let own;
                (*selection, own) = Selection::new(chunk, table, flags);
                any |= own;
            }
            any
        };
        let any = select(OPEN, self.open.insert([Selection::None; 27])) & self.lighter.flags;
        if any & DETAIL_FLAGS != 0 {
            self.details.resize(DETAILS, [Selection::None; 27]);
            for detail in Bits((any & DETAIL_FLAGS).into()) {
                select(1 << detail, &mut self.details[detail]);
            }
        }
    }

    /// Makes sure that these strips have been read.
    #[inline(always)]
    pub(super) fn read<S: Simd>(&mut self, simd: S, strips: StripSet) {
        let unread = strips & !self.read;
        if unread.is_empty() {
            return;
        }
        self.read = self.read | unread;
        self.prepare();
        if let Some(open) = &self.open {
            read_strips(simd, open, &unread, &mut self.blocks.open);
        }
        for (selections, volume) in self.details.iter().zip(&mut self.blocks.details) {
            read_strips(simd, selections, &unread, volume);
        }
    }
}

/// The first of the three chunks that a strip crosses, and the octet of their rows that it holds.
#[inline(always)]
fn locate(stack: usize, y: usize) -> (usize, usize) {
    let (y, z) = (y + 16, stack + 2);
    (3 * (z / 4) + 9 * (y / 32), z % 4 + 4 * (y % 32))
}

#[inline(never)]
fn read_strips<S: Simd>(
    simd: S,
    selections: &[Selection<'_>; 27],
    strips: &StripSet,
    volume: &mut Volume,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            for stack in 0..STACKS {
                for y in Bits(strips.0[stack]) {
                    let (first, octet) = locate(stack, y);
                    let rows = selections[first].rows::<S, false, true>(simd, octet) >> 16
                        | selections[first + 1].rows::<S, true, true>(simd, octet) << 16
                        | selections[first + 2].rows::<S, true, false>(simd, octet) << 48;
                    volume[y + WIDTH * stack].store(rows);
                }
            }
        },
    );
}
