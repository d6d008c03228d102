//! Blocks that hold a fluid.
//!
//! Each is read as its fluid, which then merges and hides faces like any other. Its own faces are added afterwards.

use voxweir_voxel::{Block, BlockId, BlockRegistry, CHUNK_SIZE, Chunk, ChunkData, Form, VoxelPos};

use super::details::{Details, Survey, inside, signed};
use super::padded::{PADDED_SIZE, PADDED_VOLUME, index_of};
use super::source::{Source, first_voxel_towards};
use crate::Neighbourhood;

/// Padded voxels, as they are and with fluids in place of their holders. It is empty until a chunk needs it.
#[derive(Default)]
pub(super) struct Flooded {
    dry: Vec<BlockId>,
    wet: Vec<BlockId>,
    /// The holders inside the chunk.
    places: Vec<VoxelPos>,
}

/// What the fluids have replaced. The default is nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Holders<'a> {
    dry: &'a [BlockId],
    places: &'a [VoxelPos],
}

/// A piece of voxels is searched for each holder that it may have, unless there are more than this.
const MOST_SOUGHT: usize = 16;
const PIECE: usize = 64;

/// Whether a holder may be in the chunk, or is in a voxel that touches it.
pub(super) fn may_have_holders(chunks: &Neighbourhood<'_>, blocks: &BlockRegistry) -> bool {
    let holds = |block: &BlockId| blocks.held_fluid(*block).is_some();
    let may_hold = |offset| {
        with_palette(chunks.chunk(offset), |palette| palette.iter().any(holds)).unwrap_or(true)
    };
    let touches = |offset| {
        let mut is_found = false;
        read_border(chunks, offset, |_, block| is_found |= holds(&block));
        is_found
    };
    blocks.has_held_fluids()
        && (may_hold([0; 3]) || borders().any(|offset| may_hold(offset) && touches(offset)))
}

/// `None` if the chunk has no palette.
fn with_palette<T>(chunk: &Chunk, read: impl FnOnce(&[BlockId]) -> T) -> Option<T> {
    match chunk.data() {
        ChunkData::Uniform(block) => Some(read(&[block])),
        ChunkData::Indexed { palette, .. } => Some(read(palette)),
        ChunkData::Direct(_) => None,
    }
}

fn borders() -> impl Iterator<Item = [i32; 3]> {
    (Neighbourhood::OFFSETS.into_iter()).filter(|&offset| offset != [0; 3])
}

/// Gives the padded index and the block of each voxel of one neighbour that touches the centre.
#[inline]
fn read_border(
    chunks: &Neighbourhood<'_>,
    offset: [i32; 3],
    mut visit: impl FnMut(usize, BlockId),
) {
    let (chunk, first) = (chunks.chunk(offset), first_voxel_towards(offset));
    let [width, height, depth] = offset.map(|step| if step == 0 { CHUNK_SIZE } else { 1 });
    let [x, y, z] = first.map(|at| at as usize % CHUNK_SIZE);
    for up in 0..height {
        for back in 0..depth {
            let start = index_of(first) + PADDED_SIZE * (back + PADDED_SIZE * up);
            for along in 0..width {
                visit(
                    start + along,
                    chunk.get(VoxelPos::new(x + along, y + up, z + back)),
                );
            }
        }
    }
}

/// The holders in the chunks' palettes, if each has one and they are few.
fn few_holders(chunks: &Neighbourhood<'_>, blocks: &BlockRegistry) -> Option<Vec<BlockId>> {
    let mut holders = Vec::with_capacity(MOST_SOUGHT + 1);
    for offset in Neighbourhood::OFFSETS {
        with_palette(chunks.chunk(offset), |palette| {
            for &block in palette {
                let is_new = blocks.held_fluid(block).is_some() && !holders.contains(&block);
                holders.extend((is_new && holders.len() <= MOST_SOUGHT).then_some(block));
            }
        })?;
    }
    (holders.len() <= MOST_SOUGHT).then_some(holders)
}

impl Flooded {
    pub(super) fn read_chunks(&mut self, chunks: &Neighbourhood<'_>, blocks: &BlockRegistry) {
        self.dry.resize(PADDED_VOLUME, BlockId::AIR);
        let centre = chunks.centre().to_blocks();
        for (index, row) in centre.as_chunks::<CHUNK_SIZE>().0.iter().enumerate() {
            let start = index_of([0, index / CHUNK_SIZE, index % CHUNK_SIZE].map(|at| at as i32));
            self.dry[start..][..CHUNK_SIZE].copy_from_slice(row);
        }
        for offset in borders() {
            read_border(chunks, offset, |index, block| self.dry[index] = block);
        }
        self.flood(blocks, few_holders(chunks, blocks).as_deref());
    }

    pub(super) fn read_padded(&mut self, voxels: &[BlockId], blocks: &BlockRegistry) {
        voxels.clone_into(&mut self.dry);
        self.flood(blocks, None);
    }

    /// `holders` has all that may be there, if that is known.
    fn flood(&mut self, blocks: &BlockRegistry, holders: Option<&[BlockId]>) {
        self.wet.clone_from(&self.dry);
        self.places.clear();
        for (number, piece) in self.wet.chunks_mut(PIECE).enumerate() {
            // It has no branch, so that it compiles to vector instructions.
            let is_in = |&sought: &BlockId| piece.iter().fold(false, |is, &it| is | (it == sought));
            if holders.is_some_and(|holders| !holders.iter().any(is_in)) {
                continue;
            }
            for (index, voxel) in (number * PIECE..).zip(piece) {
                if let Some(fluid) = blocks.held_fluid(*voxel) {
                    *voxel = fluid;
                    let strides = [1, PADDED_SIZE * PADDED_SIZE, PADDED_SIZE];
                    let at = strides.map(|stride| (index / stride % PADDED_SIZE) as i32 - 1);
                    self.places.extend(inside(at));
                }
            }
        }
    }

    pub(super) fn parts(&self) -> (&[BlockId; PADDED_VOLUME], Holders<'_>) {
        let Self { dry, wet, places } = self;
        (
            wet.first_chunk().expect("voxels have been read"),
            Holders { dry, places },
        )
    }
}

impl<'a, V: Source> Survey<'a, V> {
    pub(super) fn find_holders(&self, details: &mut Details) {
        for &voxel in self.holders.places {
            let holder = self.dry_block(signed(voxel));
            if let Some(model) = holder.filter(|it| it.form() == Form::Model) {
                self.add_faces(voxel, model, details);
                // The fluid's face would lie in the same plane as the model's.
                for side in model.shape().full_sides().iter() {
                    details.hide(voxel, side);
                }
            }
        }
    }

    /// As [`id`](Self::id), but a holder and not its fluid.
    #[inline]
    pub(super) fn dry_id(&self, at: [i32; 3]) -> BlockId {
        (self.holders.dry.get(index_of(at)).copied()).unwrap_or_else(|| self.id(at))
    }

    #[inline]
    pub(super) fn dry_block(&self, at: [i32; 3]) -> Option<&'a Block> {
        self.blocks.get(self.dry_id(at))
    }
}
