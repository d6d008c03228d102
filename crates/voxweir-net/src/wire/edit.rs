//! An edit that brings its own kinds of block, so that it means the same to a server that has been started again.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use voxweir_voxel::{
    BlockBox, BlockId, BlockPos, BlockRegistry, ChunkKey, DataOwner, GameData, ModelBuilder, Volume,
};
use voxweir_world::{Edit, EditError};

use super::values::{compress_numbers, decompress_numbers};
use super::{Key, Look, PackedChunk, Place};

/// How many listed blocks cost as much as a chunk.
const BLOCKS_A_VOLUME: u64 = 1024;

/// A world applies a shape of a few chunks at once, so its blocks count too, at this many for a chunk and up to this volume.
const FILLED_BLOCKS_A_VOLUME: u64 = 4096;
const MOST_FILLED_VOLUME: u64 = 64;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum PackedEdit {
    Undo,
    Redo,
    /// A step's block is an index into `kinds`. Any number of steps but one is a transaction.
    Steps {
        kinds: Vec<Look>,
        steps: Vec<Step>,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Step {
    Set(Place, u16),
    Box([Place; 2], u16),
    Sphere(Place, u32, u16),
    /// Each piece is a chunk of the model, how many blocks it has, and each one's voxel and kind.
    Stamp {
        offset: [i32; 3],
        pieces: Vec<(Key, u16, Vec<u8>)>,
    },
    Paste(Box<Paste>),
    Replace([Place; 2], Vec<(u16, u16)>),
    BlockData(Place, Vec<u8>),
    ChunkData(Key, Vec<u8>),
    WorldData(String, Vec<u8>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Paste {
    at: Place,
    size: [u32; 3],
    skips_air: bool,
    blocks: Vec<u8>,
    block_data: Vec<(Place, Vec<u8>)>,
    chunk_data: Vec<(Place, Vec<u8>)>,
}

struct Packer<'a> {
    blocks: &'a BlockRegistry,
    kinds: Vec<BlockId>,
    index_of: HashMap<BlockId, u16>,
    steps: Vec<Step>,
}

impl Packer<'_> {
    fn kind(&mut self, block: BlockId) -> u16 {
        *self.index_of.entry(block).or_insert_with(|| {
            self.kinds.push(block);
            (self.kinds.len() - 1) as u16
        })
    }

    fn add(&mut self, edit: &Edit) {
        let corners = |blocks: &BlockBox| [blocks.min(), blocks.max()].map(Place);
        let step = match edit {
            Edit::Set { position, block } => Step::Set(Place(*position), self.kind(*block)),
            Edit::Box { blocks, block } => Step::Box(corners(blocks), self.kind(*block)),
            Edit::Sphere {
                centre,
                radius,
                block,
            } => Step::Sphere(Place(*centre), *radius, self.kind(*block)),
            Edit::Stamp { model, offset } => {
                let mut piece = |key: ChunkKey| {
                    let listed = model.iter_within(key.bounds());
                    let listed = Vec::from_iter(
                        listed.map(|(at, block)| [at.in_chunk().index() as u16, self.kind(block)]),
                    );
                    (
                        Key(key),
                        listed.len() as u16,
                        compress_numbers(listed.into_iter().flatten()),
                    )
                };
                Step::Stamp {
                    offset: *offset,
                    pieces: model.chunk_keys().map(&mut piece).collect(),
                }
            }
            Edit::Paste {
                volume,
                at,
                skips_air,
            } => {
                let listed = |(place, data): (BlockPos, &GameData)| (Place(place), data.to_vec());
                Step::Paste(Box::new(Paste {
                    at: Place(*at),
                    size: volume.size(),
                    skips_air: *skips_air,
                    blocks: compress_numbers(volume.blocks().iter().map(|&block| self.kind(block))),
                    block_data: volume
                        .blocks_with_data(volume.bounds())
                        .map(listed)
                        .collect(),
                    chunk_data: volume.chunks_with_data().map(listed).collect(),
                }))
            }
            Edit::Replace { blocks, pairs } => {
                let pairs = pairs
                    .iter()
                    .map(|&(old, new)| (self.kind(old), self.kind(new)));
                Step::Replace(corners(blocks), pairs.collect())
            }
            Edit::Data { owner, data } => match owner {
                DataOwner::Block(position) => Step::BlockData(Place(*position), data.to_vec()),
                DataOwner::Chunk(key) => Step::ChunkData(Key(*key), data.to_vec()),
                DataOwner::World(key) => Step::WorldData((**key).into(), data.to_vec()),
            },
            Edit::Transaction(edits) => return edits.iter().for_each(|edit| self.add(edit)),
            _ => unreachable!("an undo or a redo in a transaction has been refused"),
        };
        self.steps.push(step);
    }
}

impl PackedEdit {
    /// The edit must be one whose [`chunks`](Edit::chunks) can be listed.
    pub(crate) fn pack(edit: &Edit, blocks: &BlockRegistry) -> Result<Self, EditError> {
        let mut packer = Packer {
            blocks,
            kinds: Vec::new(),
            index_of: HashMap::new(),
            steps: Vec::new(),
        };
        match edit {
            Edit::Undo => return Ok(Self::Undo),
            Edit::Redo => return Ok(Self::Redo),
            edit => packer.add(edit),
        }
        let look = |&id: &BlockId| {
            packer
                .blocks
                .get(id)
                .map(Look::of)
                .ok_or(EditError::UnknownBlock(id))
        };
        let kinds = packer.kinds.iter().map(look).collect::<Result<_, _>>()?;
        Ok(Self::Steps {
            kinds,
            steps: packer.steps,
        })
    }

    pub(crate) fn kinds(&self) -> &[Look] {
        match self {
            Self::Steps { kinds, .. } => kinds,
            Self::Undo | Self::Redo => &[],
        }
    }

    /// It bounds the time and the memory that unpacking and applying take, and takes neither itself.
    pub(crate) fn volume(&self) -> u64 {
        match self {
            Self::Steps { steps, .. } => steps
                .iter()
                .map(Step::volume)
                .fold(0, u64::saturating_add)
                .max(1),
            Self::Undo | Self::Redo => 1,
        }
    }

    /// `numbers` has the world's number for each kind. Check the [`volume`](Self::volume) first.
    pub(crate) fn unpack(&self, numbers: &[BlockId]) -> Option<Edit> {
        let unpack = |step: &Step| step.unpack(|kind| numbers.get(usize::from(kind)).copied());
        match self {
            Self::Undo => Some(Edit::Undo),
            Self::Redo => Some(Edit::Redo),
            Self::Steps { steps, .. } => match &steps[..] {
                [only] => unpack(only),
                steps => steps
                    .iter()
                    .map(unpack)
                    .collect::<Option<_>>()
                    .map(Edit::Transaction),
            },
        }
    }
}

impl Step {
    fn volume(&self) -> u64 {
        let spanned = |low: [i64; 3], high: [i64; 3]| {
            let along = |axis: usize| (low[axis] >> 5).abs_diff(high[axis] >> 5) + 1;
            (0..3).map(along).fold(1, u64::saturating_mul)
        };
        let filled = |low: [i64; 3], high: [i64; 3]| {
            let blocks = (0..3)
                .map(|axis| low[axis].abs_diff(high[axis]) + 1)
                .fold(1, u64::saturating_mul);
            spanned(low, high).max((blocks / FILLED_BLOCKS_A_VOLUME).min(MOST_FILLED_VOLUME))
        };
        let wide = |place: &Place| place.0.to_array().map(i64::from);
        match self {
            Self::Box([a, b], _) | Self::Replace([a, b], _) => filled(wide(a), wide(b)),
            Self::Sphere(centre, radius, _) => {
                let [low, high] =
                    [-1, 1].map(|sign| wide(centre).map(|it| it + sign * i64::from(*radius)));
                filled(low, high)
            }
            Self::Stamp { pieces, .. } => {
                let blocks: u64 = pieces.iter().map(|piece| u64::from(piece.1)).sum();
                // A piece that is moved may span eight chunks, though neighbours share theirs.
                2 * pieces.len() as u64 + blocks / BLOCKS_A_VOLUME
            }
            Self::Paste(paste) => {
                let (low, size) = (wide(&paste.at), paste.size);
                let blocks = size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
                let high = [0, 1, 2].map(|axis| low[axis] + i64::from(size[axis]) - 1);
                spanned(low, high).saturating_add(blocks / BLOCKS_A_VOLUME)
            }
            Self::Set(..) | Self::BlockData(..) | Self::ChunkData(..) | Self::WorldData(..) => 1,
        }
    }

    fn unpack(&self, own: impl Fn(u16) -> Option<BlockId>) -> Option<Edit> {
        let between = |[a, b]: &[Place; 2]| BlockBox::new(a.0, b.0);
        Some(match self {
            Self::Set(place, kind) => Edit::Set {
                position: place.0,
                block: own(*kind)?,
            },
            Self::Box(corners, kind) => Edit::Box {
                blocks: between(corners),
                block: own(*kind)?,
            },
            Self::Sphere(centre, radius, kind) => Edit::Sphere {
                centre: centre.0,
                radius: *radius,
                block: own(*kind)?,
            },
            Self::Stamp { offset, pieces } => {
                let mut model = ModelBuilder::new();
                for (Key(key), count, bytes) in pieces {
                    for &[index, kind] in decompress_numbers(bytes, 2 * usize::from(*count))?
                        .as_chunks()
                        .0
                    {
                        let position = Some(key.block_at(PackedChunk::voxel(index)?));
                        model.set(
                            position.filter(|it| key.level() == 0 && it.is_within_limit())?,
                            own(kind)?,
                        );
                    }
                }
                Edit::Stamp {
                    model: model.build().into(),
                    offset: *offset,
                }
            }
            Self::Paste(paste) => Edit::Paste {
                volume: paste.volume(own)?.into(),
                at: paste.at.0,
                skips_air: paste.skips_air,
            },
            Self::Replace(corners, pairs) => {
                let pairs = pairs.iter().map(|&(old, new)| own(old).zip(own(new)));
                Edit::Replace {
                    blocks: between(corners),
                    pairs: pairs.collect::<Option<_>>()?,
                }
            }
            Self::BlockData(place, data) => Edit::block_data(place.0, &data[..]),
            Self::ChunkData(key, data) => Edit::chunk_data(key.0, &data[..]),
            Self::WorldData(key, data) => Edit::world_data(&**key, &data[..]),
        })
    }
}

impl Paste {
    fn volume(&self, own: impl Fn(u16) -> Option<BlockId>) -> Option<Volume> {
        let count = Volume::block_count(self.size.map(u64::from)).ok()?;
        let blocks = decompress_numbers(&self.blocks, count)?
            .into_iter()
            .map(own);
        let mut volume = Volume::from_blocks(self.size, blocks.collect::<Option<_>>()?).ok()?;
        let bounds = volume.bounds();
        for (Place(position), data) in &self.block_data {
            bounds
                .contains(*position)
                .then(|| volume.set_block_data(*position, &data[..]))?
                .ok()?;
        }
        for (Place(corner), data) in &self.chunk_data {
            let is_inside = bounds.contains(*corner) && bounds.contains(corner.offset([31; 3]));
            is_inside
                .then(|| volume.set_chunk_data(*corner, &data[..]))?
                .ok()?;
        }
        Some(volume)
    }
}
