//! Reads the window's blocks, a strip at a time and each at most once.

use bytemuck::Zeroable;
use fearless_simd::Simd;
use voxweir_voxel::Chunk;

use super::selection::Selection;
use super::strip_set::{CROSSING, StripSet};
use super::window::{Volume, octet_of};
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

/// A selection in each of three chunks along x.
type Selections<'a> = [Selection<'a>; 3];

pub(super) struct Reader<'a> {
    pub(super) lighter: &'a Lighter,
    chunks: &'a [&'a Chunk; 27],
    pub(super) blocks: &'a mut Blocks,
    /// Whether some block may have a side that stops light, or cost more than 1.
    pub(super) has_details: bool,
    /// For each row of chunks, the selections for each volume. They are made when first needed.
    open: [Option<Selections<'a>>; 9],
    details: [Vec<Selections<'a>>; 9],
    read: StripSet,
}

impl<'a> Reader<'a> {
    /// `flags` are all that the chunks' blocks may have.
    #[inline(always)]
    pub(super) fn new(
        lighter: &'a Lighter,
        chunks: &'a [&'a Chunk; 27],
        flags: Flags,
        blocks: &'a mut Blocks,
    ) -> Self {
        Self {
            lighter,
            chunks,
            blocks,
            has_details: flags & DETAIL_FLAGS != 0,
            open: [const { None }; 9],
            details: Default::default(),
            read: StripSet::default(),
        }
    }

    /// Makes sure that these strips have been read.
    #[inline(always)]
    pub(super) fn read<S: Simd>(&mut self, simd: S, strips: StripSet) {
        let unread = strips & !self.read;
        if unread.is_empty(simd) {
            return;
        }
        self.read = self.read | unread;
        for row in unread.rows_of_chunks(simd) {
            if self.open[row].is_none() {
                self.prepare(row);
            }
            let strips = unread & CROSSING[row];
            if let Some(open) = &self.open[row] {
                read_strips(simd, open, &strips, &mut self.blocks.open);
            }
            for (selections, volume) in self.details[row].iter().zip(&mut self.blocks.details) {
                read_strips(simd, selections, &strips, volume);
            }
        }
    }

    #[inline(never)]
    fn prepare(&mut self, row: usize) {
        let (chunks, table) = (self.chunks.as_chunks::<3>().0[row], &self.lighter.table);
        let select = |flags, selections: &mut Selections<'a>| {
            for (selection, chunk) in selections.iter_mut().zip(chunks) {
                *selection = Selection::new(chunk, table, flags);
            }
        };
        select(OPEN, self.open[row].insert([Selection::None; 3]));
        if self.has_details {
            self.details[row].resize(DETAILS, [Selection::None; 3]);
            for (detail, selections) in self.details[row].iter_mut().enumerate() {
                select(1 << detail, selections);
            }
        }
    }
}

#[inline(never)]
fn read_strips<S: Simd>(
    simd: S,
    [west, middle, east]: &Selections<'_>,
    strips: &StripSet,
    volume: &mut Volume,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            for strip in strips.iter(simd) {
                let octet = octet_of(strip);
                let rows = west.rows::<S, false, true>(simd, octet) >> 16
                    | middle.rows::<S, true, true>(simd, octet) << 16
                    | east.rows::<S, true, false>(simd, octet) << 48;
                volume[strip].store(rows);
            }
        },
    );
}
