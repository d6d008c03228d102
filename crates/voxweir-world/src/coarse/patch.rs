//! What the edits in a chunk amount to at the next level.

use std::hash::{DefaultHasher, Hasher};

use voxweir_voxel::{BlockId, CHUNK_SIZE, Chunk};

use super::summary::{HALF, Rows, Summaries, are_equal, rows_under};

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
#[derive(Clone, Copy)]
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

impl Run {
    fn to_bits(self) -> u64 {
        let fields = [
            self.first,
            self.length,
            self.block.get(),
            self.is_cleared.into(),
        ];
        (fields.into_iter()).fold(0, |bits, field| bits << 16 | u64::from(field))
    }
}

impl Patch {
    /// A cell counts if its summary has changed, or if edits have made it all one block.
    pub(crate) fn between(base: &Chunk, edited: &Chunk, summaries: &Summaries) -> Self {
        let (base, edited) = (Unpacked::of(base), Unpacked::of(edited));
        let mut runs = Runs::default();
        let are_uniform = base.is_uniform() && edited.is_uniform();
        for row in 0..if are_uniform { 1 } else { HALF * HALF } {
            runs.push_row(row, &changes(base.rows(row), edited.rows(row), summaries));
        }
        let runs = runs.finish();
        let mut hasher = DefaultHasher::new();
        runs.iter().for_each(|run| hasher.write_u64(run.to_bits()));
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

/// What a patch says of a cell: zero for nothing, or else its summary with these flags.
type Change = u32;
const COUNTS: Change = 1 << 16;
const IS_CLEARED: Change = 1 << 17;

fn changes(old: Rows<'_>, new: Rows<'_>, summaries: &Summaries) -> [Change; HALF] {
    let mut changes = [0; HALF];
    if (0..4).all(|row| are_equal(old[row], new[row])) {
        return changes;
    }
    let (was, is) = (summaries.of_row(old), summaries.of_row(new));
    let mut is_unsure = false;
    for x in 0..HALF {
        let is_cleared = was[x].is_visible() & !is[x].is_visible();
        changes[x] =
            COUNTS | (Change::from(is_cleared) * IS_CLEARED) | Change::from(is[x].block().get());
        is_unsure |= was[x].block() == is[x].block();
    }
    if is_unsure {
        // Each word has the two voxels that a cell has in a row.
        let (mut differences, mut others) = ([0; HALF], [0; HALF]);
        for (old, new) in old.into_iter().zip(new) {
            for x in 0..HALF {
                let pair = |row: &[BlockId; CHUNK_SIZE]| {
                    u32::from(row[2 * x].get()) | u32::from(row[2 * x + 1].get()) << 16
                };
                differences[x] |= pair(old) ^ pair(new);
                others[x] |= pair(new) ^ (u32::from(is[x].block().get()) * 0x1_0001);
            }
        }
        for x in 0..HALF {
            let is_filled = (differences[x] != 0) & (others[x] == 0);
            changes[x] *= Change::from((was[x].block() != is[x].block()) | is_filled);
        }
    }
    changes
}

/// Joins equal changes. Most rows have several runs, so it finds their ends by a mask and not by a branch for each cell.
#[derive(Default)]
struct Runs {
    closed: Vec<Run>,
    /// The first cell of the run that is not closed, and its change.
    open: (usize, Change),
}

impl Runs {
    fn push_row(&mut self, row: usize, changes: &[Change; HALF]) {
        let mut starts = u32::from(changes[0] != self.open.1);
        for x in 1..HALF {
            starts |= u32::from(changes[x] != changes[x - 1]) << x;
        }
        while starts != 0 {
            let x = starts.trailing_zeros() as usize;
            starts &= starts - 1;
            self.start(HALF * row + x, changes[x]);
        }
    }

    fn start(&mut self, cell: usize, change: Change) {
        let (first, ended) = std::mem::replace(&mut self.open, (cell, change));
        self.closed.extend((ended != 0).then_some(Run {
            first: first as u16,
            length: (cell - first) as u16,
            block: BlockId::new(ended as u16),
            is_cleared: ended & IS_CLEARED != 0,
        }));
    }

    fn finish(mut self) -> Vec<Run> {
        self.start(CELLS, 0);
        self.closed
    }
}

/// A chunk's voxels as plain rows. Most bases are all air, and need only one.
enum Unpacked {
    Uniform([BlockId; CHUNK_SIZE]),
    Mixed(Vec<BlockId>),
}

impl Unpacked {
    fn of(chunk: &Chunk) -> Self {
        match chunk.as_uniform() {
            Some(block) => Self::Uniform([block; CHUNK_SIZE]),
            None => Self::Mixed(chunk.to_blocks()),
        }
    }

    fn is_uniform(&self) -> bool {
        matches!(self, Self::Uniform(_))
    }

    fn rows(&self, row: usize) -> Rows<'_> {
        match self {
            Self::Uniform(voxels) => [voxels; 4],
            Self::Mixed(voxels) => rows_under(voxels, row),
        }
    }
}

#[cfg(test)]
mod tests;
