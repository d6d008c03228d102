//! What the edits in a chunk amount to at the next level.
//!
//! A *cell* is 2³ voxels of a chunk, which are one voxel of its parent. Its *summary* is the highest of
//! its most opaque blocks, so that thin things survive and surfaces keep their colour. A lamp that nothing
//! in the cell covers comes before those, so that it is seen from afar.

use std::hash::{DefaultHasher, Hash, Hasher};

use voxweir_voxel::{Block, BlockId, BlockRegistry, CHUNK_SIZE, Chunk, Form, Opacity};

/// The cells along a chunk's edge.
pub(super) const HALF: usize = CHUNK_SIZE / 2;
const CELLS: usize = HALF * HALF * HALF;

/// The cells in which a chunk differs from the generator's enough to show, with their summaries.
#[derive(Default)]
pub(crate) struct Patch {
    runs: Box<[Run]>,
    /// Whether edits have left nothing to see in a cell that had something.
    pub(super) has_cleared: bool,
    /// Equal for equal patches.
    pub(super) hash: u64,
}

/// Cells that follow one another, and have one summary.
#[derive(Clone, Copy, Hash)]
struct Run {
    first: u16,
    length: u16,
    block: BlockId,
    is_cleared: bool,
}

/// Cells of a patch that lie side by side along x, and have one summary.
pub(super) struct Row {
    pub(super) first: [usize; 3],
    pub(super) length: usize,
    pub(super) block: BlockId,
    pub(super) is_cleared: bool,
}

/// The four rows of voxels under a row of cells, from the bottom up.
type Voxels<'a> = [&'a [BlockId; CHUNK_SIZE]; 4];

impl Patch {
    /// A cell counts if its summary has changed, or if edits have made it all one block.
    pub(crate) fn between(base: &Chunk, edited: &Chunk, blocks: &BlockRegistry) -> Self {
        let mut runs: Vec<Run> = Vec::new();
        let mut compare = |first: usize, length: usize, old: [BlockId; 8], new: [BlockId; 8]| {
            let (was, block) = (summary(old, blocks), summary(new, blocks));
            if was == block && (old == new || new != [block; 8]) {
                return;
            }
            let (first, length) = (first as u16, length as u16);
            let is_cleared = is_visible(was, blocks) && !is_visible(block, blocks);
            match runs.last_mut() {
                Some(last)
                    if (last.first + last.length, last.block, last.is_cleared)
                        == (first, block, is_cleared) =>
                {
                    last.length += length;
                }
                _ => runs.push(Run {
                    first,
                    length,
                    block,
                    is_cleared,
                }),
            }
        };
        if let (Some(old), Some(new)) = (base.as_uniform(), edited.as_uniform()) {
            compare(0, CELLS, [old; 8], [new; 8]);
        } else {
            let (base, edited) = (base.to_blocks(), edited.to_blocks());
            for row in 0..HALF * HALF {
                let (old, new) = (voxels_under(&base, row), voxels_under(&edited, row));
                if old == new {
                    continue;
                }
                let is_one_block =
                    |rows: Voxels<'_>| rows.iter().all(|row| **row == [row[0]; CHUNK_SIZE]);
                let length = if is_one_block(old) && is_one_block(new) {
                    HALF
                } else {
                    1
                };
                for x in (0..HALF).step_by(length) {
                    compare(HALF * row + x, length, cell(old, x), cell(new, x));
                }
            }
        }
        let mut hasher = DefaultHasher::new();
        runs.hash(&mut hasher);
        Self {
            has_cleared: runs.iter().any(|run| run.is_cleared),
            hash: hasher.finish(),
            runs: runs.into(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub(super) fn for_each_row(&self, mut visit: impl FnMut(Row)) {
        for run in &self.runs {
            let (mut index, end) = (usize::from(run.first), usize::from(run.first + run.length));
            while index < end {
                let length = (HALF - index % HALF).min(end - index);
                visit(Row {
                    first: [index % HALF, index / (HALF * HALF), index / HALF % HALF],
                    length,
                    block: run.block,
                    is_cleared: run.is_cleared,
                });
                index += length;
            }
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.runs)
    }
}

/// The summary of the cell at these coordinates, each from 0 to 15, given a chunk's voxels.
pub(super) fn summary_at(
    voxels: &[BlockId],
    [x, y, z]: [usize; 3],
    blocks: &BlockRegistry,
) -> BlockId {
    summary(cell(voxels_under(voxels, z + HALF * y), x), blocks)
}

#[inline]
fn voxels_under(voxels: &[BlockId], row: usize) -> Voxels<'_> {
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

/// A cell's eight voxels, from the bottom up.
#[inline]
fn cell([a, b, c, d]: Voxels<'_>, x: usize) -> [BlockId; 8] {
    let (left, right) = (2 * x, 2 * x + 1);
    [
        a[left], a[right], b[left], b[right], c[left], c[right], d[left], d[right],
    ]
}

#[inline]
fn summary(cell: [BlockId; 8], blocks: &BlockRegistry) -> BlockId {
    if cell == [cell[0]; 8] {
        return from_afar(cell[0], blocks);
    }
    let (mut best, mut best_rank, mut lamp, mut is_covered) = (BlockId::AIR, 0, None, [false; 4]);
    for (index, block) in cell.into_iter().enumerate().rev() {
        let block = from_afar(block, blocks);
        let rank = match opacity(block, blocks) {
            Opacity::Invisible => 1,
            Opacity::Translucent => 2,
            Opacity::Opaque => 3,
        };
        if rank > best_rank {
            (best, best_rank) = (block, rank);
        }
        if !is_covered[index % 4] && blocks.get(block).is_some_and(Block::shines_afar) {
            lamp.get_or_insert(block);
        }
        is_covered[index % 4] = rank == 3;
    }
    lamp.unwrap_or(best)
}

/// Kelp is not drawn from afar, and the water around it is.
#[inline]
fn from_afar(block: BlockId, blocks: &BlockRegistry) -> BlockId {
    let stands_in = |_: &BlockId| opacity(block, blocks) != Opacity::Opaque;
    blocks.held_fluid(block).filter(stands_in).unwrap_or(block)
}

pub(super) fn is_visible(block: BlockId, blocks: &BlockRegistry) -> bool {
    opacity(block, blocks) != Opacity::Invisible
}

/// A plant or a fence is not drawn from afar, so it must not stand for the ground or water in its cell.
#[inline]
fn opacity(block: BlockId, blocks: &BlockRegistry) -> Opacity {
    match blocks.forms(1).get(usize::from(block.get())) {
        Some(Form::Empty) => Opacity::Invisible,
        Some(Form::TranslucentCube | Form::TranslucentFluid) => Opacity::Translucent,
        _ => Opacity::Opaque,
    }
}
