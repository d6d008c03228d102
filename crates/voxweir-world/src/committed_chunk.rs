//! A chunk as a commit gives it to readers.

use std::{fmt, slice};

use voxweir_chunks::Snapshot;
use voxweir_voxel::{BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey};

use crate::edits::{Change, Preview};
use crate::sync::{Arc, OnceLock};

/// An entry of the map that a [`WorldReader`](crate::WorldReader) subscribes to. A clone shares the voxels.
#[derive(Clone)]
pub struct CommittedChunk(Form);

#[derive(Clone)]
enum Form {
    Unknown,
    Current(Snapshot<Chunk>),
    Behind(Arc<Behind>),
}

/// A loaded chunk, and the changes that the world has yet to apply to it.
struct Behind {
    key: ChunkKey,
    chunk: Snapshot<Chunk>,
    waiting: Box<[Change]>,
    blocks: Arc<BlockRegistry>,
    /// The first reader that wants the whole chunk writes it, and every reader reads it. The world does neither.
    applied: OnceLock<Option<Chunk>>,
}

impl Behind {
    fn preview(&self) -> Preview<'_, slice::Iter<'_, Change>> {
        Preview {
            key: self.key,
            chunk: &self.chunk,
            waiting: self.waiting.iter(),
            blocks: &self.blocks,
        }
    }
}

impl CommittedChunk {
    pub(crate) const UNKNOWN: Self = Self(Form::Unknown);

    pub(crate) fn new(
        key: ChunkKey,
        chunk: Snapshot<Chunk>,
        waiting: Box<[Change]>,
        blocks: &Arc<BlockRegistry>,
    ) -> Self {
        if waiting.is_empty() {
            return Self(Form::Current(chunk));
        }
        Self(Form::Behind(Arc::new(Behind {
            key,
            chunk,
            waiting,
            blocks: Arc::clone(blocks),
            applied: OnceLock::new(),
        })))
    }

    /// The voxels, with every edit that had been accepted. If the world had yet to apply some, the first
    /// call applies them to a copy.
    ///
    /// `None` marks a chunk that is unknown: the generator makes air there, but it has edits and is not
    /// loaded, or an undo or a redo of it is on its way from a temporary file.
    pub fn get(&self) -> Option<&Chunk> {
        match &self.0 {
            Form::Unknown => None,
            Form::Current(chunk) => Some(chunk),
            Form::Behind(it) => it
                .applied
                .get_or_init(|| it.preview().into_chunk())
                .as_ref(),
        }
    }

    pub(crate) fn block(&self, position: BlockPos) -> Option<BlockId> {
        match &self.0 {
            Form::Behind(behind) => behind.preview().block(position),
            _ => Some(self.get()?.get(position.in_chunk())),
        }
    }

    pub(crate) fn block_data(&self, position: BlockPos) -> Option<&[u8]> {
        match &self.0 {
            Form::Behind(behind) => behind.preview().block_data(position),
            _ => Some(self.get()?.block_data(position.in_chunk())),
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        match &self.0 {
            Form::Unknown => 0,
            Form::Current(chunk) => chunk.heap_bytes(),
            Form::Behind(behind) => {
                let bytes = |change: &Change| {
                    size_of::<Change>() + change.heap_bytes() + change.shared_bytes()
                };
                size_of::<Behind>()
                    + behind.chunk.heap_bytes()
                    + behind.waiting.iter().map(bytes).sum::<usize>()
            }
        }
    }
}

impl fmt::Debug for CommittedChunk {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("CommittedChunk")
            .field(&self.get())
            .finish()
    }
}
