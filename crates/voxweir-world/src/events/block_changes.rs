//! The blocks that one edit has changed in one chunk.

use voxweir_voxel::{BlockId, BlockPos, Chunk, ChunkKey, VoxelPos};

use crate::EditId;
use crate::edits::Change;
use crate::sync::Arc;

/// One block that has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockChange {
    /// Where.
    pub position: BlockPos,
    /// What it was.
    pub old: BlockId,
    /// What it became, which differs from `old`.
    pub new: BlockId,
}

/// The blocks that an edit has changed in one chunk. There is at least one. A clone shares them.
#[derive(Clone, Debug)]
pub struct BlockChanges {
    edit: EditId,
    chunk: ChunkKey,
    form: Form,
}

/// A voxel, its old block and its new one.
type Listed = (VoxelPos, BlockId, BlockId);

#[derive(Clone, Debug)]
enum Form {
    One(Listed),
    Listed(Arc<[Listed]>),
    /// The blocks before and after, which are compared only if a reader asks.
    Chunks(Arc<[Chunk; 2]>),
}

impl BlockChanges {
    /// `reverse` is the step that would put back what `chunk` held a moment ago.
    pub(crate) fn new(edit: EditId, key: ChunkKey, reverse: &Change, chunk: &Chunk) -> Self {
        let listed = |&(voxel, old): &_| (voxel, old, chunk.get(voxel));
        let form = match reverse {
            Change::Voxel(voxel, old) => Form::One(listed(&(*voxel, *old))),
            Change::Voxels(voxels) => Form::Listed(voxels.iter().map(listed).collect()),
            other => {
                let old = other
                    .source()
                    .expect("a reverse of blocks is a list or a chunk");
                Form::Chunks(Arc::new([old.clone(), chunk.bare()]))
            }
        };
        Self {
            edit,
            chunk: key,
            form,
        }
    }

    /// The edit that changed them.
    pub fn edit(&self) -> EditId {
        self.edit
    }

    /// The full-detail chunk that they are in.
    pub fn chunk(&self) -> ChunkKey {
        self.chunk
    }

    /// Each block, once. If the edit changed much of the chunk or covered it, this compares all its blocks.
    pub fn iter(&self) -> impl Iterator<Item = BlockChange> {
        let (listed, [old, new]) = match &self.form {
            Form::One(one) => (std::slice::from_ref(one), Default::default()),
            Form::Listed(listed) => (&listed[..], Default::default()),
            Form::Chunks(chunks) => (&[][..], chunks.each_ref().map(Chunk::to_blocks)),
        };
        let compared = VoxelPos::all().zip(old.into_iter().zip(new));
        let compared =
            compared.filter_map(|(voxel, (old, new))| (old != new).then_some((voxel, old, new)));
        (listed.iter().copied().chain(compared)).map(|(voxel, old, new)| BlockChange {
            position: self.chunk.block_at(voxel),
            old,
            new,
        })
    }

    pub(super) fn heap_bytes(&self) -> usize {
        match &self.form {
            Form::One(_) => 0,
            Form::Listed(listed) => size_of_val(&**listed),
            Form::Chunks(chunks) => {
                size_of_val(&**chunks) + chunks.iter().map(Chunk::heap_bytes).sum::<usize>()
            }
        }
    }
}
