//! An edit's shape, and its part in each chunk.

use std::collections::BTreeSet;

use voxweir_voxel::{BlockBox, BlockId, BlockPos, BlockRegistry, ChunkKey, Model, VoxelPos};

use super::{Edit, MAX_EDIT_CHUNKS};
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
}

impl Shape {
    /// An undo and a redo have none.
    pub(crate) fn of(edit: &Edit) -> Option<Self> {
        Some(match *edit {
            Edit::Set { position, block } => Self::Box(BlockBox::new(position, position), block),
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
            Edit::Undo | Edit::Redo => return None,
        })
    }

    /// The chunks that it may change. The refusal of a huge shape takes no time.
    pub(crate) fn chunks(&self) -> Result<Vec<ChunkKey>, EditError> {
        let Some(bounds) = self.bounds()? else {
            return Ok(Vec::new());
        };
        match self {
            Self::Box(..) => Ok(covering(bounds)?.collect()),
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
            Self::Box(blocks, _) => grown(*blocks, [0; 3], 0).map(Some),
            Self::Sphere { centre, radius, .. } => {
                grown(BlockBox::new(*centre, *centre), [0; 3], *radius).map(Some)
            }
            Self::Stamp { model, offset } => model
                .bounds()
                .map(|bounds| grown(bounds, offset.map(i64::from), 0))
                .transpose(),
        }
    }

    /// A block that it would place and that is not in the registry.
    pub(crate) fn unknown_block(&self, blocks: &BlockRegistry) -> Option<BlockId> {
        let highest = match self {
            Self::Box(_, block) | Self::Sphere { block, .. } => *block,
            Self::Stamp { model, .. } => model.highest_block(),
        };
        blocks.get(highest).is_none().then_some(highest)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        if let Self::Stamp { model, .. } = self {
            model.heap_bytes()
        } else {
            0
        }
    }

    /// The block that fills a chunk which lies wholly inside.
    pub(crate) fn fills(&self, key: ChunkKey) -> Option<BlockId> {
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
            Self::Stamp { .. } => None,
        }
    }

    /// The voxels that it sets in one of its [`chunks`](Self::chunks).
    pub(crate) fn voxels(&self, key: ChunkKey) -> Vec<(VoxelPos, BlockId)> {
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
                let shift = |at: BlockPos, by: fn(i32, i32) -> i32| {
                    BlockPos::from(std::array::from_fn(|axis| {
                        by(at.to_array()[axis], offset[axis])
                    }))
                };
                let in_model = BlockBox::new(
                    shift(part.min(), i32::wrapping_sub),
                    shift(part.max(), i32::wrapping_sub),
                );
                model
                    .iter_within(in_model)
                    .map(|(at, block)| (shift(at, i32::wrapping_add).in_chunk(), block))
                    .collect()
            }
        }
    }
}

/// A box, moved and grown on every side, if that is still within the coordinate limit.
fn grown(blocks: BlockBox, offset: [i64; 3], margin: u32) -> Result<BlockBox, EditError> {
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

fn check_size(chunks: u128) -> Result<(), EditError> {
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
