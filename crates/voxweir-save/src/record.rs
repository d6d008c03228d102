//! A chunk as bytes. Whatever a record claims, the decoder's buffers are 64 KiB at most, or for game
//! data what the record's own bytes could decompress to.

use lz4_flex::block::{compress_into, decompress_into, get_maximum_output_size};
use voxweir_voxel::{
    Attachment, BlockId, CHUNK_VOLUME, Chunk, ChunkData, ChunkKey, GameData, MAX_LEVEL, VoxelPos,
};

use crate::Fault;

const KEY_BYTES: usize = 13;
const DIRECT_BITS: u8 = 16;
/// These are set in the byte that gives the bits a voxel.
const HAS_ATTACHMENT: u8 = 0x80;
const HAS_GAME_DATA: u8 = 0x40;
const MAX_GAME_DATA_BYTES: usize =
    4 + GameData::MAX_CHUNK_BYTES + CHUNK_VOLUME * (4 + GameData::MAX_BLOCK_BYTES);
/// No byte of an LZ4 block stands for more than this many.
const MAX_LZ4_RATIO: usize = 255;

/// The level, and then x, y and z.
pub(crate) fn encode_key(key: ChunkKey) -> [u8; KEY_BYTES] {
    let mut bytes = [key.level(); KEY_BYTES];
    bytes[1..].copy_from_slice(key.coords().map(i32::to_le_bytes).as_flattened());
    bytes
}

/// The key at the start of a record, which may be damaged.
pub(crate) fn claimed_key(record: &[u8]) -> Option<ChunkKey> {
    let [level, coords @ ..] = record.first_chunk::<KEY_BYTES>()?;
    let coords = std::array::from_fn(|axis| i32::from_le_bytes(coords.as_chunks().0[axis]));
    (*level <= MAX_LEVEL).then(|| ChunkKey::new(*level, coords))
}

/// The key of a record whose checksum matches, and the bytes between the two.
pub(crate) fn unseal(record: &[u8]) -> Result<(ChunkKey, &[u8]), Fault> {
    let (sealed, checksum) = record.split_last_chunk().ok_or(Fault::Checksum)?;
    if crc32fast::hash(sealed) != u32::from_le_bytes(*checksum) {
        return Err(Fault::Checksum);
    }
    let key = claimed_key(sealed).ok_or(Fault::Malformed)?;
    Ok((key, &sealed[KEY_BYTES..]))
}

/// Replaces the contents of `record`.
pub(crate) fn encode(key: ChunkKey, chunk: &Chunk, record: &mut Vec<u8>) {
    let bytes_of = |blocks: &[BlockId]| {
        let pairs = blocks.iter().map(|block| block.get().to_le_bytes());
        pairs.collect::<Vec<_>>().into_flattened()
    };
    let mut append = |bits: u8, palette: &[BlockId], voxels: &[u8]| {
        record.clear();
        record.extend(encode_key(key));
        let has_game_data = u8::from(chunk.has_game_data()) * HAS_GAME_DATA;
        record.push(bits | chunk.attachment().map_or(0, |_| HAS_ATTACHMENT) | has_game_data);
        record.extend((palette.len() as u16).to_le_bytes());
        record.extend(bytes_of(palette));
        if let Some(attachment) = chunk.attachment() {
            append_section(attachment, record);
        }
        if chunk.has_game_data() {
            append_section(&encode_game_data(chunk), record);
        }
        if !voxels.is_empty() {
            append_compressed(voxels, record);
        }
        record.extend(crc32fast::hash(record).to_le_bytes());
    };
    match chunk.data() {
        ChunkData::Uniform(block) => append(0, &[block], &[]),
        ChunkData::Indexed {
            palette,
            bits,
            indices,
        } => append(bits as u8, palette, indices),
        ChunkData::Direct(blocks) => append(DIRECT_BITS, &[], &bytes_of(blocks)),
    }
}

/// The chunk's own data after its length, and then each block's after its voxel and its length.
fn encode_game_data(chunk: &Chunk) -> Vec<u8> {
    let mut bytes = (chunk.chunk_data().len() as u32).to_le_bytes().to_vec();
    bytes.extend(chunk.chunk_data());
    for (voxel, data) in chunk.blocks_with_data() {
        let numbers = [voxel.index(), data.len()].map(|number| (number as u16).to_le_bytes());
        bytes.extend(numbers.as_flattened());
        bytes.extend(&**data);
    }
    bytes
}

fn decode_game_data(bytes: &[u8], chunk: &mut Chunk) -> Option<()> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (own, mut rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    chunk.set_chunk_data(own).ok()?;
    let mut allowed = 0..CHUNK_VOLUME;
    while !rest.is_empty() {
        let numbers = rest.split_off(..4)?.as_chunks().0;
        let [index, length] = [0, 1].map(|at| usize::from(u16::from_le_bytes(numbers[at])));
        (allowed.contains(&index) && length > 0).then_some(())?;
        allowed.start = index + 1;
        let (voxel, data) = (VoxelPos::from_index(index), rest.split_off(..length)?);
        chunk.set_block_data(voxel, data).ok()?;
    }
    chunk.has_game_data().then_some(())
}

/// Appends the length of some bytes, the length of their LZ4 block, and that block.
fn append_section(bytes: &[u8], record: &mut Vec<u8>) {
    let start = record.len();
    record.resize(start + 8, 0);
    let lengths = [bytes.len(), append_compressed(bytes, record)];
    let lengths = lengths.map(|length| (length as u32).to_le_bytes());
    record[start..start + 8].copy_from_slice(lengths.as_flattened());
}

/// Appends one LZ4 block, and returns its length.
fn append_compressed(bytes: &[u8], record: &mut Vec<u8>) -> usize {
    let start = record.len();
    record.resize(start + get_maximum_output_size(bytes.len()), 0);
    let length = compress_into(bytes, &mut record[start..]).expect("there is room");
    record.truncate(start + length);
    length
}

/// `None` unless the block holds exactly this many bytes.
fn decompress(block: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    (decompress_into(block, &mut bytes).ok()? == length).then_some(bytes)
}

/// Takes a section of up to `most` bytes from the start of `rest`.
fn take_section(rest: &mut &[u8], most: usize) -> Option<Vec<u8>> {
    let lengths = rest.split_off(..8)?.as_chunks().0;
    let [length, stored] = [0, 1].map(|at| u32::from_le_bytes(lengths[at]) as usize);
    let block = rest.split_off(..stored)?;
    (length <= most.min(stored.saturating_mul(MAX_LZ4_RATIO))).then_some(())?;
    decompress(block, length)
}

/// Decodes the record of `key`, in a save that names `block_count` blocks.
pub(crate) fn decode(key: ChunkKey, record: &[u8], block_count: usize) -> Result<Chunk, Fault> {
    let (own_key, body) = unseal(record)?;
    if own_key != key {
        return Err(Fault::Key);
    }
    let chunk = decode_body(body).ok_or(Fault::Malformed)?;
    if usize::from(chunk.highest_block().get()) >= block_count {
        return Err(Fault::UnknownBlock);
    }
    Ok(chunk)
}

fn decode_body(body: &[u8]) -> Option<Chunk> {
    let blocks_of = |bytes: &[u8]| -> Vec<_> {
        let pairs = bytes.as_chunks().0.iter();
        pairs
            .map(|&pair| BlockId::new(u16::from_le_bytes(pair)))
            .collect()
    };
    let (&[form, low, high], rest) = body.split_first_chunk()?;
    let entries = usize::from(u16::from_le_bytes([low, high]));
    let (palette, mut compressed) = rest.split_at_checked(2 * entries)?;
    let mut extras = Chunk::AIR;
    if form & HAS_ATTACHMENT != 0 {
        let bytes = take_section(&mut compressed, Attachment::MAX_BYTES)?;
        extras = extras.with_attachment(Some(Attachment::new(bytes).ok()?));
    }
    if form & HAS_GAME_DATA != 0 {
        decode_game_data(
            &take_section(&mut compressed, MAX_GAME_DATA_BYTES)?,
            &mut extras,
        )?;
    }
    let bits = form & !(HAS_ATTACHMENT | HAS_GAME_DATA);
    let voxels = || decompress(compressed, CHUNK_VOLUME / 8 * usize::from(bits));
    let chunk = match (bits, entries) {
        (0, 1) if compressed.is_empty() => Some(Chunk::uniform(blocks_of(palette)[0])),
        (1 | 2 | 4 | 8, ..=256) => {
            Chunk::from_packed(blocks_of(palette), bits.into(), voxels()?.into())
        }
        (DIRECT_BITS, 0) => Some(Chunk::from_blocks(blocks_of(&voxels()?).first_chunk()?)),
        _ => None,
    };
    extras.replace_blocks(chunk?);
    Some(extras)
}

#[cfg(test)]
#[path = "record/tests.rs"]
mod tests;
