//! Makes a coarse chunk from the generator's own and the patches of the level below.
//!
//! A generator's levels need not agree, so a coarse chunk can hold a *phantom*: a visible voxel whose
//! finer voxels are all empty, such as a canopy between trees or the rock that fills a cave. No edit
//! can touch one, so it goes when what it stands for has gone.

use voxweir_voxel::{BlockId, CHUNK_SIZE, Chunk, ChunkKey};

use super::Input;
use super::reach::REACH;
use super::summary::{HALF, Summaries, cell, rows_under};

/// A voxel's place, counted from the chunk's lowest. It may lie up to [`REACH`] outside.
type Place = [i32; 3];

const SIZE: i32 = CHUNK_SIZE as i32;
const SPAN: usize = CHUNK_SIZE + 2 * REACH as usize;

/// The chunk with the edits. `base` is the generator's, and `generate` makes its finer chunks.
pub(crate) fn build(
    key: ChunkKey,
    base: &Chunk,
    inputs: &[Input],
    generate: impl FnMut(ChunkKey) -> Chunk,
    summaries: &Summaries,
) -> Chunk {
    let Some([first_child, ..]) = key.children() else {
        return base.clone();
    };
    let mut voxels = base.to_blocks();
    let (mut patched, mut cleared) = (Mask::new(), Mask::new());
    for input in inputs {
        let [source, first] = [input.key, first_child].map(ChunkKey::coords);
        let [x, y, z] = [0, 1, 2].map(|axis| source[axis].wrapping_sub(first[axis]) * HALF as i32);
        let is_child = input.key.parent() == Some(key);
        input.patch.for_each_row(|row| {
            let place = [
                x + row.first[0] as i32,
                y + row.first[1] as i32,
                z + row.first[2] as i32,
            ];
            if row.is_cleared {
                cleared.set(place, row.length);
            }
            if is_child {
                voxels[index_of(place)..][..row.length].fill(row.block);
                patched.set(place, row.length);
            }
        });
    }

    if inputs.iter().any(|input| input.patch.has_cleared) {
        let near_cleared = cleared.grown();
        let mut finer = Finer {
            first_child,
            generate,
            chunks: [const { None }; 64],
            cleared,
            summaries,
        };
        for (y, z) in (0..SIZE * SIZE).map(|row| (row / SIZE, row % SIZE)) {
            let mut candidates = near_cleared.row(y, z) & !patched.row(y, z);
            while candidates != 0 {
                let place = [candidates.trailing_zeros() as i32, y, z];
                candidates &= candidates - 1;
                let block = &mut voxels[index_of(place)];
                if !block.is_air()
                    && finer.visible_at(place).is_none()
                    && finer.has_lost(place, *block)
                {
                    *block = BlockId::AIR;
                }
            }
        }
    }
    Chunk::from_blocks(voxels.first_chunk().expect("there is one for each voxel"))
}

/// The index of a voxel inside the chunk.
fn index_of([x, y, z]: Place) -> usize {
    (x + SIZE * (z + SIZE * y)) as usize
}

/// The generator's level below, around a chunk. Its chunks are made as they are needed.
struct Finer<'a, F> {
    first_child: ChunkKey,
    generate: F,
    chunks: [Option<Vec<BlockId>>; 64],
    cleared: Mask,
    summaries: &'a Summaries,
}

impl<F: FnMut(ChunkKey) -> Chunk> Finer<'_, F> {
    /// The summary of a cell as the generator makes it, if there is anything to see.
    fn visible_at(&mut self, place: Place) -> Option<BlockId> {
        let offset @ [x, y, z] = place.map(|it| it.div_euclid(HALF as i32));
        let chunk = self.chunks[(x + 1 + 4 * (y + 1) + 16 * (z + 1)) as usize]
            .get_or_insert_with(|| (self.generate)(self.first_child.offset(offset)).to_blocks());
        let [x, y, z] = place.map(|it| it.rem_euclid(HALF as i32) as usize);
        let summary = (self.summaries).of(cell(rows_under(chunk, z + HALF * y), x));
        summary.is_visible().then_some(summary.block())
    }

    /// Whether edits have cleared what a phantom stands for: the ground beneath it, or else all the
    /// nearest cells of its own block, or of any block if it has none near.
    fn has_lost(&mut self, place @ [x, y, z]: Place, block: BlockId) -> bool {
        let mut beneath = (1..=REACH).map(|depth| [x, y - depth, z]);
        let ground = beneath.find(|&place| self.visible_at(place).is_some());
        ground.is_some_and(|ground| self.cleared.get(ground))
            || (self.are_nearest_cleared(place, |other| other == block))
                .or_else(|| self.are_nearest_cleared(place, |_| true))
                .unwrap_or(false)
    }

    /// `None` if no cell within reach has a block that counts.
    fn are_nearest_cleared(
        &mut self,
        centre: Place,
        counts: impl Fn(BlockId) -> bool,
    ) -> Option<bool> {
        (1..=REACH).find_map(|radius| {
            let side = 2 * radius + 1;
            let cube = (0..side.pow(3)).map(|i| [i % side, i / side % side, i / side / side]);
            let shell = cube.filter(|step| step.iter().any(|&it| it == 0 || it == side - 1));
            let mut verdict = None;
            for step in shell {
                let place = std::array::from_fn(|axis| centre[axis] + step[axis] - radius);
                if self.visible_at(place).is_some_and(&counts) {
                    if !self.cleared.get(place) {
                        return Some(false);
                    }
                    verdict = Some(true);
                }
            }
            verdict
        })
    }
}

/// A bit for each place within reach of a chunk, in rows along x.
struct Mask(Vec<u64>);

impl Mask {
    fn new() -> Self {
        Self(vec![0; SPAN * SPAN])
    }

    /// The index of a row, unless it is out of reach.
    fn locate(y: i32, z: i32) -> Option<usize> {
        let (y, z) = ((y + REACH) as usize, (z + REACH) as usize);
        (y < SPAN && z < SPAN).then(|| z + SPAN * y)
    }

    /// Sets a place and those after it along x, up to 16 in all.
    fn set(&mut self, [x, y, z]: Place, length: usize) {
        if let Some(row) = Self::locate(y, z) {
            let bits = ((1_u128 << length) - 1) << (x + HALF as i32);
            self.0[row] |= (bits >> (HALF as i32 - REACH)) as u64;
        }
    }

    fn get(&self, [x, y, z]: Place) -> bool {
        Self::locate(y, z).is_some_and(|row| self.0[row] >> (x + REACH) & 1 == 1)
    }

    /// The bits of a row that lie inside the chunk.
    fn row(&self, y: i32, z: i32) -> u32 {
        Self::locate(y, z).map_or(0, |row| (self.0[row] >> REACH) as u32)
    }

    /// The places within reach of one that is set. It is right for those inside the chunk.
    fn grown(&self) -> Self {
        let widen = |row: &u64| (1..=REACH).fold(*row, |all, by| all | row << by | row >> by);
        let mut rows: Vec<_> = self.0.iter().map(widen).collect();
        for stride in [1, SPAN as isize] {
            let around = |index: usize| {
                let others =
                    (-REACH..=REACH).map(|by| index.wrapping_add_signed(by as isize * stride));
                others.fold(0, |all, other| all | rows.get(other).unwrap_or(&0))
            };
            rows = (0..rows.len()).map(around).collect();
        }
        Self(rows)
    }
}
