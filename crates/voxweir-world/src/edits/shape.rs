//! An edit's shape, and its part in each chunk.

use std::collections::BTreeSet;

use voxweir_voxel::{
    BlockBox, BlockId, BlockPos, CHUNK_VOLUME, Chunk, ChunkKey, GameData, Model, VoxelPos,
};

use super::bulk::{Paste, Replace};
use super::writing::{is_small, set_all, set_masked, set_whole, voxels_of};
use super::{Change, Edit, MAX_EDIT_CHUNKS, Slot};
use crate::EditError;
use crate::sync::Arc;

pub(crate) enum Shape {
    Box(BlockBox, BlockId),
    Sphere {
        centre: BlockPos,
        radius: u32,
        block: BlockId,
    },
    Stamp {
        model: Arc<Model>,
        offset: [i32; 3],
    },
    Paste(Paste),
    Replace(Replace),
}

impl Shape {
    /// The edit must be none of those that [`Parts`](super::Parts) splits itself.
    pub(super) fn of(edit: &Edit) -> Result<Self, EditError> {
        Ok(match *edit {
            Edit::Box { blocks, block } => Self::Box(blocks, block),
            Edit::Sphere {
                centre,
                radius,
                block,
            } => Self::Sphere {
                centre,
                radius,
                block,
            },
            Edit::Stamp { ref model, offset } => Self::Stamp {
                model: Arc::clone(model),
                offset,
            },
            Edit::Paste {
                ref volume,
                at,
                skips_air,
            } => Self::Paste(Paste {
                volume: Arc::clone(volume),
                blocks: grown(volume.bounds(), at.to_array().map(i64::from), 0)?,
                skips_air,
            }),
            Edit::Replace { blocks, ref pairs } => Self::Replace(Replace::new(blocks, pairs)),
            Edit::Undo | Edit::Redo => return Err(EditError::UndoInTransaction),
            Edit::Set { .. } | Edit::Data { .. } | Edit::Transaction(_) => {
                unreachable!("it has no shape")
            }
        })
    }

    /// The chunks that it may change. The refusal of a huge shape takes no time.
    pub(crate) fn chunks(&self) -> Result<Vec<ChunkKey>, EditError> {
        let Some(bounds) = self.bounds()? else {
            return Ok(Vec::new());
        };
        match self {
            Self::Box(..) | Self::Paste(_) | Self::Replace(_) => Ok(covering(bounds)?.collect()),
            Self::Sphere { centre, radius, .. } => {
                let touches =
                    |key: &ChunkKey| reaches(*centre, *radius, nearest(key.bounds(), *centre));
                Ok(covering(bounds)?.filter(touches).collect())
            }
            Self::Stamp { model, offset } => {
                let mut chunks = BTreeSet::new();
                for piece in model.chunk_keys() {
                    let piece = model
                        .bounds()
                        .and_then(|bounds| bounds.intersection(piece.bounds()));
                    let piece = piece.expect("a model's chunks hold blocks");
                    chunks.extend(covering(grown(piece, offset.map(i64::from), 0)?)?);
                    check_size(chunks.len() as u128)?;
                }
                Ok(chunks.into_iter().collect())
            }
        }
    }

    fn bounds(&self) -> Result<Option<BlockBox>, EditError> {
        match self {
            Self::Box(blocks, _)
            | Self::Paste(Paste { blocks, .. })
            | Self::Replace(Replace { blocks, .. }) => grown(*blocks, [0; 3], 0).map(Some),
            Self::Sphere { centre, radius, .. } => {
                grown(BlockBox::new(*centre, *centre), [0; 3], *radius).map(Some)
            }
            Self::Stamp { model, offset } => model
                .bounds()
                .map(|bounds| grown(bounds, offset.map(i64::from), 0))
                .transpose(),
        }
    }

    pub(super) fn highest_block(&self) -> BlockId {
        match self {
            Self::Box(_, block) | Self::Sphere { block, .. } => *block,
            Self::Stamp { model, .. } => model.highest_block(),
            Self::Paste(paste) => paste.volume.highest_block(),
            Self::Replace(replace) => replace.highest_block(),
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        match self {
            Self::Box(..) | Self::Sphere { .. } => 0,
            Self::Stamp { model, .. } => model.heap_bytes(),
            Self::Paste(paste) => paste.volume.heap_bytes(),
            Self::Replace(replace) => replace.heap_bytes(),
        }
    }

    /// An estimate that takes no time, unlike a share of [`heap_bytes`](Self::heap_bytes).
    pub(super) fn bytes_for_a_chunk(&self) -> usize {
        let blocks = match self {
            Self::Stamp { model, .. } => model.block_count() as usize,
            Self::Paste(paste) => paste.volume.blocks().len(),
            _ => 0,
        };
        blocks.min(CHUNK_VOLUME) * size_of::<BlockId>()
    }

    /// The block that fills a chunk which lies wholly inside.
    fn fills(&self, key: ChunkKey) -> Option<BlockId> {
        let chunk = key.bounds();
        match *self {
            Self::Box(blocks, block) => {
                (blocks.intersection(chunk) == Some(chunk)).then_some(block)
            }
            Self::Sphere {
                centre,
                radius,
                block,
            } => reaches(centre, radius, farthest(chunk, centre)).then_some(block),
            Self::Stamp { .. } | Self::Paste(_) | Self::Replace(_) => None,
        }
    }

    /// The block that it puts at a position which holds `old`, if it puts any.
    pub(super) fn block_at(&self, position: BlockPos, old: BlockId) -> Option<BlockId> {
        match *self {
            Self::Box(blocks, block) => blocks.contains(position).then_some(block),
            Self::Sphere {
                centre,
                radius,
                block,
            } => reaches(centre, radius, position).then_some(block),
            Self::Stamp { ref model, offset } => {
                let is_inside = self.bounds().ok()??.contains(position);
                let block = model.get(shifted(position, offset, i32::wrapping_sub));
                (is_inside && !block.is_air()).then_some(block)
            }
            Self::Paste(ref paste) => paste.block_at(position),
            Self::Replace(ref it) => it.blocks.contains(position).then(|| it.replaced(old)),
        }
    }

    pub(super) fn as_paste(&self) -> Option<&Paste> {
        match self {
            Self::Paste(paste) => Some(paste),
            _ => None,
        }
    }

    /// The game data that it writes to one of its chunks, once it has set the blocks.
    pub(super) fn data(&self, key: ChunkKey, chunk: &Chunk) -> Vec<(Slot, GameData)> {
        self.as_paste().map_or(Vec::new(), |it| it.data(key, chunk))
    }

    /// Sets its blocks in one of its [`chunks`](Self::chunks). Returns the reverse, unless nothing changed.
    pub(super) fn set_blocks(&self, key: ChunkKey, chunk: &mut Chunk) -> Option<Change> {
        match (self, self.fills(key)) {
            (Self::Paste(paste), _) => paste.set_blocks(key, chunk),
            (Self::Replace(replace), _) => replace.set_blocks(key, chunk),
            (_, Some(block)) => set_whole(chunk, Chunk::uniform(block)),
            (&Self::Box(blocks, block), None)
                if let Some(part) = blocks.intersection(key.bounds())
                    && !is_small(part) =>
            {
                set_masked(chunk, &Chunk::uniform(block), voxels_of(part))
            }
            (_, None) => set_all(chunk, self.voxels(key)),
        }
    }

    fn voxels(&self, key: ChunkKey) -> Vec<(VoxelPos, BlockId)> {
        let Some(part) = self
            .bounds()
            .ok()
            .flatten()
            .and_then(|bounds| bounds.intersection(key.bounds()))
        else {
            return Vec::new();
        };
        match *self {
            Self::Box(_, block) => filled(part, block, |_| true),
            Self::Sphere {
                centre,
                radius,
                block,
            } => filled(part, block, |at| reaches(centre, radius, at)),
            Self::Stamp { ref model, offset } => {
                let shift = |at, by| shifted(at, offset, by);
                let in_model = BlockBox::new(
                    shift(part.min(), i32::wrapping_sub),
                    shift(part.max(), i32::wrapping_sub),
                );
                model
                    .iter_within(in_model)
                    .map(|(at, block)| (shift(at, i32::wrapping_add).in_chunk(), block))
                    .collect()
            }
            Self::Paste(_) | Self::Replace(_) => unreachable!("they set whole rows"),
        }
    }
}

fn shifted(at: BlockPos, offset: [i32; 3], by: fn(i32, i32) -> i32) -> BlockPos {
    std::array::from_fn(|axis| by(at.to_array()[axis], offset[axis])).into()
}

/// A box, moved and grown on every side, if that is still within the coordinate limit.
pub(super) fn grown(
    blocks: BlockBox,
    offset: [i64; 3],
    margin: u32,
) -> Result<BlockBox, EditError> {
    let corner = |corner: BlockPos, side: i64| {
        let wide: [i64; 3] = std::array::from_fn(|axis| {
            i64::from(corner.to_array()[axis]) + offset[axis] + side * i64::from(margin)
        });
        let narrow = BlockPos::from(wide.map(|c| i32::try_from(c).unwrap_or(i32::MAX)));
        narrow
            .is_within_limit()
            .then_some(narrow)
            .ok_or(EditError::OutOfRange(wide))
    };
    Ok(BlockBox::new(
        corner(blocks.min(), -1)?,
        corner(blocks.max(), 1)?,
    ))
}

fn covering(blocks: BlockBox) -> Result<impl Iterator<Item = ChunkKey>, EditError> {
    check_size(chunks_spanned(blocks, 0))?;
    Ok(ChunkKey::covering(blocks, 0))
}

pub(crate) fn chunks_spanned(blocks: BlockBox, level: u8) -> u128 {
    let [min, max] =
        [blocks.min(), blocks.max()].map(|corner| ChunkKey::containing(corner, level).coords());
    (0..3)
        .map(|axis| u128::from(max[axis].abs_diff(min[axis])) + 1)
        .product()
}

pub(super) fn check_size(chunks: u128) -> Result<(), EditError> {
    if chunks > MAX_EDIT_CHUNKS.into() {
        Err(EditError::TooLarge)
    } else {
        Ok(())
    }
}

/// The voxels that are inside a shape, of a box within one chunk.
fn filled(
    part: BlockBox,
    block: BlockId,
    is_inside: impl Fn(BlockPos) -> bool,
) -> Vec<(VoxelPos, BlockId)> {
    let (min, max) = (part.min(), part.max());
    let mut voxels = Vec::new();
    for y in min.y..=max.y {
        for z in min.z..=max.z {
            let row = (min.x..max.x + 1).map(|x| BlockPos::new(x, y, z));
            voxels.extend(
                row.filter(|&at| is_inside(at))
                    .map(|at| (at.in_chunk(), block)),
            );
        }
    }
    voxels
}

fn reaches(centre: BlockPos, radius: u32, block: BlockPos) -> bool {
    let square = |length: u32| u64::from(length).pow(2);
    let gaps = centre
        .to_array()
        .into_iter()
        .zip(block.to_array())
        .map(|(a, b)| square(a.abs_diff(b)));
    gaps.sum::<u64>() <= square(radius)
}

fn nearest(blocks: BlockBox, to: BlockPos) -> BlockPos {
    let (min, max, to) = (
        blocks.min().to_array(),
        blocks.max().to_array(),
        to.to_array(),
    );
    std::array::from_fn(|axis| to[axis].clamp(min[axis], max[axis])).into()
}

fn farthest(blocks: BlockBox, from: BlockPos) -> BlockPos {
    let (min, max, from) = (
        blocks.min().to_array(),
        blocks.max().to_array(),
        from.to_array(),
    );
    std::array::from_fn(|axis| {
        std::cmp::max_by_key(min[axis], max[axis], |c| c.abs_diff(from[axis]))
    })
    .into()
}
