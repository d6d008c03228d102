//! A chunk, in the server's block numbers.

use serde::{Deserialize, Serialize};
use voxweir_voxel::{Attachment, BlockId, CHUNK_VOLUME, Chunk, ChunkData, VoxelPos};

use super::values::{compress_numbers, decompress, decompress_numbers};

#[derive(Hash, Serialize, Deserialize)]
pub(crate) struct PackedChunk {
    voxels: Voxels,
    attachment: Option<Vec<u8>>,
    /// The game's data for each voxel's block, or with no voxel for the chunk itself.
    data: Vec<(Option<u16>, Vec<u8>)>,
}

#[derive(Hash, Serialize, Deserialize)]
enum Voxels {
    Uniform(u16),
    Indexed {
        palette: Vec<u16>,
        bits: u8,
        indices: Vec<u8>,
    },
    Direct(Vec<u8>),
}

impl PackedChunk {
    /// `may_see` chooses the game data that goes with it.
    pub(crate) fn pack(chunk: &Chunk, mut may_see: impl FnMut(Option<VoxelPos>) -> bool) -> Self {
        let voxels = match chunk.data() {
            ChunkData::Uniform(block) => Voxels::Uniform(block.get()),
            ChunkData::Indexed {
                palette,
                bits,
                indices,
            } => Voxels::Indexed {
                palette: palette.iter().map(|block| block.get()).collect(),
                bits: bits as u8,
                indices: lz4_flex::block::compress(indices),
            },
            ChunkData::Direct(blocks) => {
                Voxels::Direct(compress_numbers(blocks.iter().map(|it| it.get())))
            }
        };
        let of_blocks = chunk
            .blocks_with_data()
            .map(|(voxel, data)| (Some(voxel), &**data));
        let data = of_blocks.chain([(None, chunk.chunk_data())]);
        let data = data.filter(|&(voxel, data)| !data.is_empty() && may_see(voxel));
        Self {
            voxels,
            attachment: chunk.attachment().map(Vec::from),
            data: data
                .map(|(voxel, data)| (voxel.map(|it| it.index() as u16), data.into()))
                .collect(),
        }
    }

    /// `numbers` has the client's number for each of the server's.
    pub(crate) fn unpack(self, numbers: &[BlockId]) -> Option<Chunk> {
        let own = |number: u16| numbers.get(usize::from(number)).copied();
        let chunk = match self.voxels {
            Voxels::Uniform(block) => Chunk::uniform(own(block)?),
            Voxels::Indexed {
                palette,
                bits: bits @ ..=8,
                indices,
            } => {
                let indices = decompress(&indices, CHUNK_VOLUME / 8 * usize::from(bits))?;
                let palette = palette.into_iter().map(own).collect::<Option<_>>()?;
                Chunk::from_packed(palette, bits.into(), indices.into())?
            }
            Voxels::Indexed { .. } => return None,
            Voxels::Direct(bytes) => {
                let blocks: Option<Vec<_>> = decompress_numbers(&bytes, CHUNK_VOLUME)?
                    .into_iter()
                    .map(own)
                    .collect();
                Chunk::from_blocks(blocks?.first_chunk()?)
            }
        };
        let mut chunk =
            chunk.with_attachment(self.attachment.map(Attachment::new).transpose().ok()?);
        for (index, data) in self.data {
            match index {
                Some(index) => chunk.set_block_data(Self::voxel(index)?, data).ok()?,
                None => chunk.set_chunk_data(data).ok()?,
            };
        }
        Some(chunk)
    }

    pub(crate) fn voxel(index: u16) -> Option<VoxelPos> {
        (usize::from(index) < CHUNK_VOLUME).then(|| VoxelPos::from_index(index.into()))
    }
}
