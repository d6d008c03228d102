//! A chunk's voxels in the form that threads share.

use std::borrow::Borrow;

use voxweir_chunks::Snapshot;
use voxweir_voxel::{BlockId, Chunk, CompressedChunk};

use crate::sync::Arc;

/// Half of a view is chunks of one block. They have neither form, which spares each thread a cache miss.
#[derive(Clone)]
pub(crate) struct Voxels {
    uniform: Option<BlockId>,
    /// Of the plain form. Asking that would cost a miss for each of its three parts.
    plain_bytes: u32,
    plain: Option<Snapshot<Chunk>>,
    compressed: Option<Arc<CompressedChunk>>,
}

impl Voxels {
    pub(crate) const AIR: Self = Self {
        uniform: Some(BlockId::AIR),
        plain_bytes: 0,
        plain: None,
        compressed: None,
    };

    /// A coarse chunk is also compressed, while it is still in the worker's cache.
    pub(crate) fn new(chunk: Chunk, level: u8) -> Self {
        match chunk.as_uniform() {
            uniform @ Some(_) if chunk.attachment().is_none() && !chunk.has_game_data() => Self {
                uniform,
                ..Self::AIR
            },
            uniform => Self {
                uniform,
                plain_bytes: chunk.heap_bytes() as u32,
                compressed: (level > 0).then(|| Arc::new(chunk.compress())),
                plain: Some(Snapshot::detached(chunk)),
            },
        }
    }

    pub(crate) fn shared(chunk: Snapshot<Chunk>) -> Self {
        Self {
            uniform: chunk.as_uniform(),
            plain_bytes: chunk.heap_bytes() as u32,
            plain: Some(chunk),
            compressed: None,
        }
    }

    pub(crate) fn as_uniform(&self) -> Option<BlockId> {
        self.uniform
    }

    /// A copy with only the form that is quickest to read.
    pub(crate) fn for_reading(&self) -> Self {
        let compressed = self.compressed.as_ref().filter(|_| self.plain.is_none());
        Self {
            uniform: self.uniform,
            plain_bytes: self.plain_bytes,
            plain: self.plain.clone(),
            compressed: compressed.cloned(),
        }
    }

    /// `scratch` is overwritten unless there is a plain form.
    pub(crate) fn read<'a>(&'a self, scratch: &'a mut Scratch) -> &'a Chunk {
        match (&self.plain, &self.compressed) {
            (Some(plain), _) => plain,
            (None, Some(compressed)) => {
                compressed.decompress_into(&mut scratch.decompressed);
                &scratch.decompressed
            }
            (None, None) => {
                scratch.uniform = Chunk::uniform(self.uniform.unwrap_or_default());
                &scratch.uniform
            }
        }
    }

    pub(crate) fn into_plain(self) -> PlainChunk {
        match self.plain {
            Some(plain) => PlainChunk::Shared(plain),
            None => PlainChunk::Own(self.read(&mut Scratch::default()).clone()),
        }
    }

    /// The bytes that [`drop_plain`](Self::drop_plain) would free.
    pub(crate) fn spare_bytes(&self) -> usize {
        let plain = self.plain.as_ref().filter(|_| self.compressed.is_some());
        plain.map_or(0, |_| self.plain_bytes())
    }

    pub(crate) fn plain_bytes(&self) -> usize {
        self.plain_bytes as usize
    }

    /// Keeps only the compressed form, if there is one.
    pub(crate) fn drop_plain(&mut self) {
        self.plain.take_if(|_| self.compressed.is_some());
    }

    pub(crate) fn compressed_bytes(&self) -> usize {
        self.compressed.as_ref().map_or(0, |it| it.heap_bytes())
    }

    pub(crate) fn may_hold(&self, block: BlockId) -> bool {
        match (&self.plain, &self.compressed) {
            (Some(plain), _) => plain.may_hold(block),
            (None, Some(compressed)) => compressed.may_hold(block),
            (None, None) => self.uniform == Some(block),
        }
    }
}

/// A chunk that can be read as it is.
pub(crate) enum PlainChunk {
    Shared(Snapshot<Chunk>),
    /// It is all one block, or has been decompressed.
    Own(Chunk),
}

impl PlainChunk {
    pub(crate) fn get(&self) -> &Chunk {
        match self {
            Self::Shared(shared) => shared,
            Self::Own(own) => own,
        }
    }
}

impl Borrow<Chunk> for PlainChunk {
    fn borrow(&self) -> &Chunk {
        self.get()
    }
}

/// Room to read voxels in. It has two chunks, so that a uniform one does not free the other's memory.
#[derive(Default)]
pub(crate) struct Scratch {
    uniform: Chunk,
    decompressed: Chunk,
}
