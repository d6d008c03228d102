//! A reverse change as the bytes that the undo file holds. They never outlast the process.

use voxweir_voxel::{BlockId, CHUNK_VOLUME, Chunk, ChunkData, GameData, VoxelPos, VoxelSet};

use super::Change;

const VOXELS: u8 = 0;
const WHOLE: u8 = 1;
const MASKED: u8 = 2;
const DATA: u8 = 3;
const SEVERAL: u8 = 4;

/// In place of a voxel's index.
const WHOLE_CHUNK: u16 = u16::MAX;

pub(super) fn encode(change: &Change) -> Vec<u8> {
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
            bytes.extend(masked.1.rows().iter().flat_map(|row| row.to_le_bytes()));
            encode_chunk(&masked.0, &mut bytes);
        }
        Change::Voxel(voxel, block) => return encode(&Change::Voxels([(*voxel, *block)].into())),
        Change::Data(slots) => {
            bytes.push(DATA);
            for (slot, data) in slots {
                let index = slot.map_or(WHOLE_CHUNK, |voxel| voxel.index() as u16);
                bytes.extend(index.to_le_bytes());
                encode_field(data, &mut bytes);
            }
        }
        Change::Several(steps) => {
            bytes.push(SEVERAL);
            (steps.iter()).for_each(|step| encode_field(&encode(step), &mut bytes));
        }
        Change::Shape(_) | Change::Parked(..) => unreachable!("a reverse is neither"),
    }
    bytes
}

fn encode_field(field: &[u8], bytes: &mut Vec<u8>) {
    bytes.extend(field.len().to_le_bytes());
    bytes.extend(field);
}

fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = bytes.split_off(..size_of::<usize>())?.try_into().ok()?;
    bytes.split_off(..usize::from_le_bytes(length))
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

pub(super) fn decode(bytes: &[u8]) -> Option<Change> {
    Some(match bytes.split_first()? {
        (&VOXELS, lists) => {
            let (steps, blocks) = lists.split_at(lists.len() / 2);
            let mut index = 0_u16;
            let voxels = numbers(steps).zip(numbers(blocks)).map(|(step, block)| {
                index = index.wrapping_add(step);
                (voxel_at(index), BlockId::new(block))
            });
            Change::Voxels(voxels.collect())
        }
        (&WHOLE, chunk) => Change::Whole(decode_chunk(chunk)?),
        (&DATA, mut rest) => {
            let mut slots = Vec::new();
            while let Some(index) = rest.split_off(..2).and_then(|it| numbers(it).next()) {
                let slot = (index != WHOLE_CHUNK).then(|| voxel_at(index));
                slots.push((slot, GameData::new(take_field(&mut rest)?)));
            }
            Change::Data(slots.into())
        }
        (&SEVERAL, mut rest) => {
            let steps = std::iter::from_fn(|| take_field(&mut rest)).map(decode);
            Change::Several(steps.collect::<Option<_>>()?)
        }
        (_, rest) => {
            let (rows, chunk) = rest.split_at_checked(CHUNK_VOLUME / 8)?;
            let mut mask = VoxelSet::new();
            *mask.rows_mut() = std::array::from_fn(|at| u32::from_le_bytes(rows.as_chunks().0[at]));
            Change::Masked(Box::new((decode_chunk(chunk)?, mask)))
        }
    })
}

fn voxel_at(index: u16) -> VoxelPos {
    VoxelPos::from_index(usize::from(index) % CHUNK_VOLUME)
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
