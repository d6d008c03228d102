//! A sparse set of blocks, and the builder that makes one.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use hashbrown::HashMap;

use crate::model_piece::{Draft, Piece};
use crate::{BlockBox, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, MissingState, Turn};

/// A fixed set of blocks, such as an imported file, to stamp into a world or to
/// [use as one](crate::ModelGenerator).
///
/// Its memory follows the number of blocks, however far apart they lie. Make one with a
/// [`ModelBuilder`], or collect it from positions and blocks.
///
/// ```
/// use voxweir_voxel::{BlockId, BlockPos, Model};
///
/// let brick = BlockId::new(1);
/// let tower: Model = (0..100).map(|y| (BlockPos::new(-3, y, 5), brick)).collect();
///
/// assert_eq!(tower.block_count(), 100);
/// assert_eq!(tower.get(BlockPos::new(-3, 99, 5)), brick);
/// assert_eq!(tower.bounds().map(|bounds| bounds.size()), Some([1, 100, 1]));
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Model {
    pieces: BTreeMap<ChunkKey, Piece>,
    block_count: u64,
    highest_block: BlockId,
    bounds: Option<BlockBox>,
}

impl Model {
    /// The block at a position, which is air if the model has none there.
    pub fn get(&self, position: BlockPos) -> BlockId {
        self.pieces
            .get(&ChunkKey::containing(position, 0))
            .map_or(BlockId::AIR, |piece| piece.get(position.in_chunk()))
    }

    /// The number of blocks that are not air.
    pub fn block_count(&self) -> u64 {
        self.block_count
    }

    /// The block with the highest number. A registry that holds it holds all the model's blocks.
    pub fn highest_block(&self) -> BlockId {
        self.highest_block
    }

    /// Whether it is all air.
    pub fn is_empty(&self) -> bool {
        self.block_count == 0
    }

    /// The smallest box that holds every block, unless the model is empty.
    pub fn bounds(&self) -> Option<BlockBox> {
        self.bounds
    }

    /// Every block that is not air, chunk by chunk, in the same order for equal models.
    pub fn iter(&self) -> impl Iterator<Item = (BlockPos, BlockId)> {
        self.pieces().flat_map(|(key, piece)| placed(key, piece))
    }

    /// The blocks inside a box. Only the chunks that the box touches are read.
    pub fn iter_within(&self, blocks: BlockBox) -> impl Iterator<Item = (BlockPos, BlockId)> {
        let clipped = self.bounds.and_then(|bounds| bounds.intersection(blocks));
        clipped
            .into_iter()
            .flat_map(|clipped| self.keys_touching(clipped))
            .filter_map(|key| Some(placed(key, self.pieces.get(&key)?)))
            .flatten()
            .filter(move |&(position, _)| blocks.contains(position))
    }

    /// The model, turned or mirrored about the middle of block (0, 0, 0), with each block in the
    /// [state that it becomes](BlockRegistry::turned).
    ///
    /// # Errors
    /// If the registry lacks one of those states.
    pub fn turned(&self, turn: Turn, blocks: &BlockRegistry) -> Result<Self, MissingState> {
        let mut states = vec![None; usize::from(self.highest_block.get()) + 1];
        let turned = |(position, block): (BlockPos, BlockId)| {
            let state = match &mut states[usize::from(block.get())] {
                Some(state) => *state,
                unknown => *unknown.insert(blocks.turned(block, turn)?),
            };
            Ok((turn.vector(position.to_array()).into(), state))
        };
        self.iter().map(turned).collect()
    }

    /// Lists whichever is fewer: the chunks of the box, or those of the model.
    fn keys_touching(&self, blocks: BlockBox) -> Vec<ChunkKey> {
        let most = self.pieces.len();
        let covering: Vec<_> = ChunkKey::covering(blocks, 0).take(most + 1).collect();
        if covering.len() <= most {
            return covering;
        }
        let touches = |key: &ChunkKey| key.bounds().intersection(blocks).is_some();
        self.chunk_keys().filter(touches).collect()
    }

    /// The full-detail chunks that hold any block, in ascending order.
    pub fn chunk_keys(&self) -> impl ExactSizeIterator<Item = ChunkKey> {
        self.pieces.keys().copied()
    }

    /// One of the chunks that [`chunk_keys`](Self::chunk_keys) lists.
    pub fn chunk(&self, key: ChunkKey) -> Option<Cow<'_, Chunk>> {
        self.pieces.get(&key).map(Piece::to_chunk)
    }

    /// About how many bytes the model holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        let bytes = |piece: &Piece| size_of::<(ChunkKey, Piece)>() + piece.heap_bytes();
        self.pieces.values().map(bytes).sum()
    }

    pub(crate) fn holds_chunk(&self, key: ChunkKey) -> bool {
        self.pieces.contains_key(&key)
    }

    pub(crate) fn pieces(&self) -> impl Iterator<Item = (ChunkKey, &Piece)> {
        self.pieces.iter().map(|(&key, piece)| (key, piece))
    }
}

fn placed(key: ChunkKey, piece: &Piece) -> impl Iterator<Item = (BlockPos, BlockId)> {
    let origin = key.origin();
    piece.iter().map(move |(voxel, block)| {
        let [x, y, z] = voxel.to_array().map(|c| c as i32);
        (
            BlockPos::new(origin.x + x, origin.y + y, origin.z + z),
            block,
        )
    })
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Model")
            .field("block_count", &self.block_count)
            .field("bounds", &self.bounds)
            .finish_non_exhaustive()
    }
}

impl FromIterator<(BlockPos, BlockId)> for Model {
    /// The last block given for a position wins.
    fn from_iter<I: IntoIterator<Item = (BlockPos, BlockId)>>(blocks: I) -> Self {
        let mut builder = ModelBuilder::new();
        blocks
            .into_iter()
            .for_each(|(position, block)| builder.set(position, block));
        builder.build()
    }
}

/// Gathers blocks, in any order, into a [`Model`].
#[derive(Clone, Debug, Default)]
pub struct ModelBuilder {
    drafts: Vec<(ChunkKey, Draft)>,
    draft_of: HashMap<ChunkKey, usize>,
    /// The draft written last, which the next write usually wants too.
    latest: usize,
}

impl ModelBuilder {
    /// A builder that holds only air.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the block at a position. Air erases it.
    #[inline]
    pub fn set(&mut self, position: BlockPos, block: BlockId) {
        let key = ChunkKey::containing(position, 0);
        if self.drafts.get(self.latest).map(|draft| draft.0) != Some(key) {
            self.latest = *self.draft_of.entry(key).or_insert_with(|| {
                self.drafts.push((key, Draft::EMPTY));
                self.drafts.len() - 1
            });
        }
        self.drafts[self.latest].1.set(position.in_chunk(), block);
    }

    /// Packs the blocks.
    pub fn build(self) -> Model {
        let finish = |(key, draft): (ChunkKey, Draft)| Some((key, draft.finish()?));
        let mut model = Model {
            pieces: self.drafts.into_iter().filter_map(finish).collect(),
            ..Model::default()
        };
        let widen = |(count, highest, bounds): (u64, BlockId, Option<BlockBox>), (position, id)| {
            let block = BlockBox::new(position, position);
            (
                count + 1,
                highest.max(id),
                Some(bounds.map_or(block, |b| b.union(block))),
            )
        };
        (model.block_count, model.highest_block, model.bounds) =
            model.iter().fold((0, BlockId::AIR, None), widen);
        model
    }
}
