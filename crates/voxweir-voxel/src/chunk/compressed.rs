//! A chunk in less memory, for while nothing reads it.

use super::{CHUNK_VOLUME, Chunk, Indexed, Repr, SharedExtras, layers};
use crate::BlockId;

/// A [`Chunk`] that cannot be read until it is decompressed, which takes a few microseconds.
///
/// It keeps only the parts of each horizontal layer that differ from the layer below, in one
/// allocation. That suits terrain. Noise grows by about 3%, and a chunk that is uniform, or has
/// more than 256 kinds of block, is kept as it is.
///
/// ```
/// use voxweir_voxel::{BlockId, Chunk};
///
/// let hill = Chunk::from_fn(|at| BlockId::new(u16::from(at.index() < 10_000)));
/// let compressed = hill.compress();
/// assert!(compressed.heap_bytes() < hill.heap_bytes() / 4);
///
/// let mut scratch = Chunk::default();
/// compressed.decompress_into(&mut scratch);
/// assert_eq!(scratch, hill);
/// ```
#[derive(Clone, Debug)]
pub struct CompressedChunk(Form);

#[derive(Clone, Debug)]
enum Form {
    Whole(Chunk),
    Layered {
        bits: u8,
        palette_len: u16,
        /// The palette's numbers, and then the indices as [`layers`] encodes them.
        bytes: Box<[u8]>,
        extras: SharedExtras,
    },
}

impl Chunk {
    /// The chunk, with its attachment and game data, in less memory.
    pub fn compress(&self) -> CompressedChunk {
        let Repr::Indexed(indexed) = &self.0 else {
            return CompressedChunk(Form::Whole(self.clone()));
        };
        let mut bytes = layers::encode(&indexed.indices, size_of_val(&*indexed.palette));
        for (number, block) in bytes.as_chunks_mut().0.iter_mut().zip(&indexed.palette) {
            *number = block.get().to_ne_bytes();
        }
        CompressedChunk(Form::Layered {
            bits: indexed.bits as u8,
            palette_len: indexed.palette.len() as u16,
            bytes,
            extras: indexed.extras.clone(),
        })
    }
}

impl CompressedChunk {
    /// Replaces `target` with the chunk that was compressed, packed as it was. If `target` is
    /// packed at the same width, its memory is reused.
    pub fn decompress_into(&self, target: &mut Chunk) {
        let (bits, palette_len, bytes, extras) = match &self.0 {
            Form::Whole(chunk) => return target.clone_from(chunk),
            Form::Layered {
                bits,
                palette_len,
                bytes,
                extras,
            } => (usize::from(*bits), *palette_len, bytes, extras),
        };
        let mut indexed = match std::mem::take(target).0 {
            Repr::Indexed(indexed) if indexed.bits == bits => indexed,
            _ => Box::new(Indexed {
                palette: Vec::new(),
                bits,
                indices: vec![0; CHUNK_VOLUME / 8 * bits].into(),
                extras: None,
            }),
        };
        let (palette, encoded) = split(bytes, palette_len);
        indexed.palette.clear();
        indexed.palette.extend(palette);
        layers::decode(encoded, &mut indexed.indices);
        indexed.extras.clone_from(extras);
        target.0 = Repr::Indexed(indexed);
    }

    /// What [`Chunk::may_hold`] says of the chunk that was compressed.
    pub fn may_hold(&self, block: BlockId) -> bool {
        match &self.0 {
            Form::Whole(chunk) => chunk.may_hold(block),
            Form::Layered {
                palette_len, bytes, ..
            } => split(bytes, *palette_len).0.any(|entry| entry == block),
        }
    }

    /// The bytes that it holds on the heap, with its attachment's and its game data's.
    pub fn heap_bytes(&self) -> usize {
        match &self.0 {
            Form::Whole(chunk) => chunk.heap_bytes(),
            Form::Layered { bytes, extras, .. } => {
                bytes.len() + extras.as_ref().map_or(0, |it| it.heap_bytes())
            }
        }
    }
}

/// The palette, and the encoded indices.
fn split(bytes: &[u8], palette_len: u16) -> (impl Iterator<Item = BlockId>, &[u8]) {
    let (palette, encoded) = bytes.split_at(usize::from(palette_len) * size_of::<BlockId>());
    let numbers = palette.as_chunks().0.iter();
    let blocks = numbers.map(|&number| BlockId::new(u16::from_ne_bytes(number)));
    (blocks, encoded)
}
