//! Which block stands for a cell at the next level.
//!
//! A *cell* is 2³ voxels of a chunk, which are one voxel of its parent. Its *summary* is the highest of
//! its most opaque blocks, so that thin things survive and surfaces keep their colour. A lamp that nothing
//! in the cell covers comes before those, so that it is seen from afar.

use voxweir_voxel::{Block, BlockId, BlockRegistry, CHUNK_SIZE, Form};

/// The cells along a chunk's edge.
pub(super) const HALF: usize = CHUNK_SIZE / 2;

/// A cell's eight voxels, from the bottom up.
pub(super) type Cell = [BlockId; 8];

/// The four rows of voxels under a row of cells, from the bottom up.
pub(super) type Rows<'a> = [&'a [BlockId; CHUNK_SIZE]; 4];

/// A look has the block that is seen from afar in its low 16 bits. Above them are whether that shines, room for a voxel's
/// place in its cell, and its opacity. So the greatest look in a cell is its summary's, unless there is a lamp.
type Look = i32;
const SHINES: Look = 1 << 16;
const PLACE: Look = 1 << 17;
const TRANSLUCENT: Look = 1 << 20;
const OPAQUE: Look = 1 << 21;

/// The look of each block of a registry.
pub(crate) struct Summaries(Vec<Look>);

impl Summaries {
    pub(crate) fn new(blocks: &BlockRegistry) -> Self {
        // A plant or a fence is not drawn from afar, so it must not stand for the ground or water in its cell.
        let opacity = |block: BlockId| match blocks.forms(1).get(usize::from(block.get())) {
            Some(Form::Empty) => 0,
            Some(Form::TranslucentCube | Form::TranslucentFluid) => TRANSLUCENT,
            _ => OPAQUE,
        };
        let look = |own: BlockId| {
            // Kelp is not drawn from afar, and the water around it is.
            let fluid = blocks.held_fluid(own).filter(|_| opacity(own) != OPAQUE);
            let block = fluid.unwrap_or(own);
            let shines = blocks.get(block).is_some_and(Block::shines_afar);
            opacity(block) | (Look::from(shines) * SHINES) | Look::from(block.get())
        };
        let ids = (0..=u16::MAX).take(blocks.as_slice().len());
        Self(ids.map(BlockId::new).map(look).collect())
    }

    #[inline]
    fn look(&self, block: BlockId) -> Look {
        let look = self.0.get(usize::from(block.get()));
        look.map_or(OPAQUE | Look::from(block.get()), |&look| look)
    }

    pub(super) fn of(&self, cell: Cell) -> Summary {
        let looks = cell.map(|block| self.look(block));
        let is_covered = |at: usize| looks.get(at + 4).is_some_and(|&above| above >= OPAQUE);
        let lamp = (0..8).rfind(|&at| looks[at] & SHINES != 0 && !is_covered(at));
        let most_opaque = || (0..8).max_by_key(|&at| looks[at] / TRANSLUCENT);
        Summary(looks[lamp.or_else(most_opaque).expect("a cell has voxels")])
    }

    /// The same for a row of cells. It has no branch for each, unless there is a lamp.
    pub(super) fn of_row(&self, rows: Rows<'_>) -> [Summary; HALF] {
        let first = [rows[0][0]; CHUNK_SIZE];
        let mut summaries = [Summary(self.look(first[0])); HALF];
        if rows.iter().all(|row| are_equal(row, &first)) {
            return summaries;
        }
        let mut all = 0;
        for (x, summary) in summaries.iter_mut().enumerate() {
            summary.0 = 0;
            for (place, block) in (0..).zip(cell(rows, x)) {
                let look = self.look(block);
                summary.0 = summary.0.max(look | (place * PLACE));
                all |= look;
            }
        }
        match all & SHINES {
            0 => summaries,
            _ => std::array::from_fn(|x| self.of(cell(rows, x))),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Summary(Look);

impl Summary {
    pub(super) fn block(self) -> BlockId {
        BlockId::new(self.0 as u16)
    }

    /// Whether it has anything to see.
    pub(super) fn is_visible(self) -> bool {
        self.0 >= TRANSLUCENT
    }
}

/// The voxels under a row of cells, of which there are [`HALF`] to a layer.
#[inline]
pub(super) fn rows_under(voxels: &[BlockId], row: usize) -> Rows<'_> {
    let (rows, first) = (
        voxels.as_chunks().0,
        2 * (row % HALF + row / HALF * CHUNK_SIZE),
    );
    let above = first + CHUNK_SIZE;
    [
        &rows[first],
        &rows[first + 1],
        &rows[above],
        &rows[above + 1],
    ]
}

#[inline]
pub(super) fn cell([a, b, c, d]: Rows<'_>, x: usize) -> Cell {
    let (left, right) = (2 * x, 2 * x + 1);
    [
        a[left], a[right], b[left], b[right], c[left], c[right], d[left], d[right],
    ]
}

/// `==` would compare the blocks one at a time.
#[inline]
pub(super) fn are_equal(a: &[BlockId; CHUNK_SIZE], b: &[BlockId; CHUNK_SIZE]) -> bool {
    (a.iter().zip(b)).fold(0, |bits, (a, b)| bits | (a.get() ^ b.get())) == 0
}
