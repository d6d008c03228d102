//! Keeps the history's large changes in temporary files, so that an edit of any size can be undone.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use voxweir_voxel::{BlockId, CHUNK_VOLUME, Chunk, ChunkData, VoxelPos};

use super::Change;
use crate::sync::Arc;

/// A file is only appended to, and goes when its last change does. At this size the next is begun.
pub(super) const FILE_BYTES: u32 = 64 << 20;

/// Where a change is. Only the IO thread reads or writes the file.
#[derive(Clone)]
pub(crate) struct Parked {
    file: Arc<NumberedFile>,
    offset: u32,
    length: u32,
}

struct NumberedFile {
    number: u64,
    file: File,
}

/// The file that is being filled.
#[derive(Default)]
pub(crate) struct UndoFile {
    current: Option<Arc<NumberedFile>>,
    length: u32,
    files_made: u64,
}

impl UndoFile {
    pub(crate) fn park(&mut self, change: &Change) -> io::Result<Parked> {
        let file = match &self.current {
            Some(file) if self.length < FILE_BYTES => Arc::clone(file),
            _ => {
                let (number, file) = (self.files_made, tempfile::tempfile()?);
                (self.files_made, self.length) = (number + 1, 0);
                Arc::clone(self.current.insert(Arc::new(NumberedFile { number, file })))
            }
        };
        let bytes = lz4_flex::block::compress_prepend_size(&encode(change));
        let (offset, length) = (self.length, bytes.len() as u32);
        (&file.file).seek(SeekFrom::Start(offset.into()))?;
        (&file.file).write_all(&bytes)?;
        self.length += length;
        Ok(Parked {
            file,
            offset,
            length,
        })
    }
}

impl Parked {
    pub(super) fn file_number(&self) -> u64 {
        self.file.number
    }

    pub(crate) fn fetch(&self) -> io::Result<Change> {
        let (mut file, mut bytes) = (&self.file.file, vec![0; self.length as usize]);
        file.seek(SeekFrom::Start(self.offset.into()))?;
        file.read_exact(&mut bytes)?;
        let bytes = lz4_flex::block::decompress_size_prepended(&bytes).map_err(io::Error::other)?;
        decode(&bytes).ok_or_else(|| io::Error::other("the undo file is damaged"))
    }
}

const VOXELS: u8 = 0;
const WHOLE: u8 = 1;
const MASKED: u8 = 2;

fn encode(change: &Change) -> Vec<u8> {
    let mut bytes = Vec::new();
    match change {
        Change::Voxels(voxels) => {
            // Apart, the two lists compress far better.
            bytes.push(VOXELS);
            let mut last = 0;
            for (voxel, _) in voxels {
                let index = voxel.index() as u16;
                bytes.extend(index.wrapping_sub(last).to_le_bytes());
                last = index;
            }
            encode_blocks(voxels.iter().map(|(_, block)| block), &mut bytes);
        }
        Change::Whole(chunk) => {
            bytes.push(WHOLE);
            encode_chunk(chunk, &mut bytes);
        }
        Change::Masked(masked) => {
            bytes.push(MASKED);
            bytes.extend(masked.1.iter().flat_map(|word| word.to_le_bytes()));
            encode_chunk(&masked.0, &mut bytes);
        }
        Change::Voxel(..) | Change::Shape(_) | Change::Parked(_) => {
            unreachable!("only a change with memory of its own is parked")
        }
    }
    bytes
}

fn encode_blocks<'a>(blocks: impl IntoIterator<Item = &'a BlockId>, bytes: &mut Vec<u8>) {
    bytes.extend(blocks.into_iter().flat_map(|it| it.get().to_le_bytes()));
}

/// The bits of a voxel, the voxels as they are packed, and the palette.
fn encode_chunk(chunk: &Chunk, bytes: &mut Vec<u8>) {
    let (bits, indices, blocks) = match chunk.data() {
        ChunkData::Uniform(block) => (0, &[][..], &[block][..]),
        ChunkData::Indexed {
            palette,
            bits,
            indices,
        } => (bits as u8, indices, palette),
        ChunkData::Direct(blocks) => (0, &[][..], &blocks[..]),
    };
    bytes.push(bits);
    bytes.extend(indices);
    encode_blocks(blocks, bytes);
}

fn decode(bytes: &[u8]) -> Option<Change> {
    Some(match bytes.split_first()? {
        (&VOXELS, lists) => {
            let (steps, blocks) = lists.split_at(lists.len() / 2);
            let mut index = 0_u16;
            let voxels = numbers(steps).zip(numbers(blocks)).map(|(step, block)| {
                index = index.wrapping_add(step);
                let [x, z, y] = [0, 5, 10].map(|shift| usize::from(index >> shift & 31));
                (VoxelPos::new(x, y, z), BlockId::new(block))
            });
            Change::Voxels(voxels.collect())
        }
        (&WHOLE, chunk) => Change::Whole(decode_chunk(chunk)?),
        (_, rest) => {
            let (mask, chunk) = rest.split_at_checked(CHUNK_VOLUME / 8)?;
            let mask = std::array::from_fn(|word| u64::from_le_bytes(mask.as_chunks().0[word]));
            Change::Masked(Box::new((decode_chunk(chunk)?, mask)))
        }
    })
}

fn decode_chunk(bytes: &[u8]) -> Option<Chunk> {
    let (&bits, rest) = bytes.split_first()?;
    let (indices, blocks) = rest.split_at_checked(CHUNK_VOLUME / 8 * usize::from(bits))?;
    let blocks: Vec<_> = numbers(blocks).map(BlockId::new).collect();
    match (bits, &blocks[..]) {
        (0, &[block]) => Some(Chunk::uniform(block)),
        (0, _) => Some(Chunk::from_blocks(blocks.first_chunk()?)),
        _ => Chunk::from_packed(blocks, bits.into(), indices.into()),
    }
}

fn numbers(bytes: &[u8]) -> impl Iterator<Item = u16> {
    let pairs = bytes.as_chunks().0.iter();
    pairs.map(|&pair| u16::from_le_bytes(pair))
}
