//! Blocks that hold a fluid.
//!
//! Each is read as its fluid, which then merges and hides faces like any other. Its own faces are added afterwards.

use voxweir_voxel::{Block, BlockId, BlockRegistry, CHUNK_SIZE, Chunk, ChunkData, Form, VoxelPos};

use super::details::{Details, Survey, inside, signed};
use super::padded::{PADDED_SIZE, PADDED_VOLUME, index_of};
use super::source::Source;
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

pub(super) fn may_have_holders(chunks: &Neighbourhood<'_>, blocks: &BlockRegistry) -> bool {
    let holds = |block: &BlockId| blocks.held_fluid(*block).is_some();
    let may_hold = |chunk: &Chunk| match chunk.data() {
        ChunkData::Uniform(block) => holds(&block),
        ChunkData::Indexed { palette, .. } => palette.iter().any(holds),
        ChunkData::Direct(_) => true,
    };
    blocks.has_held_fluids()
        && (Neighbourhood::OFFSETS.iter()).any(|&at| may_hold(chunks.chunk(at)))
}

impl Flooded {
    pub(super) fn read_chunks(&mut self, chunks: &Neighbourhood<'_>, blocks: &BlockRegistry) {
        const SIZE: i32 = CHUNK_SIZE as i32;
        let centre = chunks.centre().to_blocks();
        let mut rows = centre.chunks_exact(CHUNK_SIZE);
        self.dry.clear();
        for (y, z) in (-1..=SIZE).flat_map(|y| (-1..=SIZE).map(move |z| (y, z))) {
            let block = |x| chunks.block([x, y, z]);
            self.dry.push(block(-1));
            match inside([0, y, z]).and_then(|_| rows.next()) {
                Some(row) => self.dry.extend_from_slice(row),
                None => self.dry.extend((0..SIZE).map(block)),
            }
            self.dry.push(block(SIZE));
        }
        self.flood(blocks);
    }

    pub(super) fn read_padded(&mut self, voxels: &[BlockId], blocks: &BlockRegistry) {
        voxels.clone_into(&mut self.dry);
        self.flood(blocks);
    }

    fn flood(&mut self, blocks: &BlockRegistry) {
        self.wet.clone_from(&self.dry);
        self.places.clear();
        for (index, voxel) in self.wet.iter_mut().enumerate() {
            if let Some(fluid) = blocks.held_fluid(*voxel) {
                *voxel = fluid;
                let strides = [1, PADDED_SIZE * PADDED_SIZE, PADDED_SIZE];
                let at = strides.map(|stride| (index / stride % PADDED_SIZE) as i32 - 1);
                self.places.extend(inside(at));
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
