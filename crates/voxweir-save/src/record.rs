//! A chunk as bytes. The decoder's buffers have fixed sizes, whatever a record claims.

use lz4_flex::block::{compress_into, decompress_into, get_maximum_output_size};
use voxweir_voxel::{BlockId, CHUNK_VOLUME, Chunk, ChunkData, ChunkKey, MAX_LEVEL};

use crate::Fault;

const KEY_BYTES: usize = 13;
const DIRECT_BITS: u8 = 16;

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
        record.push(bits);
        record.extend((palette.len() as u16).to_le_bytes());
        record.extend(bytes_of(palette));
        if !voxels.is_empty() {
            let start = record.len();
            record.resize(start + get_maximum_output_size(voxels.len()), 0);
            let length = compress_into(voxels, &mut record[start..]).expect("there is room");
            record.truncate(start + length);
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
    let (&[bits, low, high], rest) = body.split_first_chunk()?;
    let entries = usize::from(u16::from_le_bytes([low, high]));
    let (palette, compressed) = rest.split_at_checked(2 * entries)?;
    let voxels = || {
        let mut voxels = vec![0; CHUNK_VOLUME / 8 * usize::from(bits)];
        (decompress_into(compressed, &mut voxels).ok()? == voxels.len()).then_some(voxels)
    };
    match (bits, entries) {
        (0, 1) if compressed.is_empty() => Some(Chunk::uniform(blocks_of(palette)[0])),
        (1 | 2 | 4 | 8, ..=256) => {
            Chunk::from_packed(blocks_of(palette), bits.into(), voxels()?.into())
        }
        (DIRECT_BITS, 0) => Some(Chunk::from_blocks(blocks_of(&voxels()?).first_chunk()?)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use voxweir_voxel::VoxelPos;

    use super::*;

    const KEY: ChunkKey = ChunkKey::new(3, [-1, 2, 1 << 20]);

    /// One of each width, with short records.
    fn samples() -> impl Iterator<Item = (Chunk, Vec<u8>)> {
        [1, 2, 3, 11, 17, 300].into_iter().map(|kinds| {
            let chunk = Chunk::from_fn(|voxel| BlockId::new(voxel.index().min(kinds - 1) as u16));
            let mut record = vec![1, 2, 3];
            encode(KEY, &chunk, &mut record);
            (chunk, record)
        })
    }

    fn sealed(bytes: &[u8]) -> Vec<u8> {
        [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()
    }

    #[test]
    fn a_record_is_its_chunk_under_its_own_key_and_blocks_only() {
        for (chunk, record) in samples() {
            let needed = usize::from(chunk.highest_block().get()) + 1;
            assert_eq!(decode(KEY, &record, needed), Ok(chunk));
            assert_eq!(decode(KEY, &record, needed - 1), Err(Fault::UnknownBlock));
            assert_eq!(
                decode(KEY.offset([0, 1, 0]), &record, needed),
                Err(Fault::Key)
            );
        }
    }

    #[test]
    fn the_bytes_are_as_specified() {
        let mut record = Vec::new();
        encode(KEY, &Chunk::uniform(BlockId::new(0x0102)), &mut record);
        let expected = [
            3, 255, 255, 255, 255, 2, 0, 0, 0, 0, 0, 16, 0, 0, 1, 0, 2, 1,
        ];
        assert_eq!(record, sealed(&expected));
    }

    #[test]
    fn every_prefix_is_refused_even_with_a_matching_checksum() {
        for (_, record) in samples() {
            for length in 0..record.len() {
                assert!(decode(KEY, &record[..length], 300).is_err());
                if length < record.len() - 4 {
                    assert_eq!(
                        decode(KEY, &sealed(&record[..length]), 300),
                        Err(Fault::Malformed)
                    );
                }
            }
        }
    }

    #[test]
    fn every_changed_byte_is_noticed_and_cannot_make_an_unsound_chunk() {
        for (_, record) in samples() {
            for at in 0..record.len() {
                let mut changed = record.clone();
                changed[at] ^= 1 << (at % 8);
                assert_eq!(decode(KEY, &changed, 300), Err(Fault::Checksum));
                if let Ok(chunk) = decode(KEY, &sealed(&changed[..record.len() - 4]), 300) {
                    assert!(VoxelPos::all().all(|voxel| chunk.get(voxel).get() < 300));
                }
            }
        }
    }
}
