//! The decoder of a save's chunk records, against the rules of `docs/save-format.md`.

#![no_main]

#[expect(dead_code, reason = "only `Fault` is needed")]
#[path = "../../crates/voxweir-save/src/damage.rs"]
mod damage;
#[path = "../../crates/voxweir-save/src/record.rs"]
mod record;

use std::collections::BTreeSet;

use arbitrary::Arbitrary;
use voxweir_fuzz::with_peak_bytes;
use voxweir_voxel::{CHUNK_VOLUME, ChunkKey, VoxelPos};

use crate::damage::Fault;

const KEY: ChunkKey = ChunkKey::new(2, [-1, 0, 1 << 20]);
const MAX_HEAP_BYTES: u64 = 512 << 10;

/// The chunk's own data, and each block's after its voxel's index.
type GameData<'a> = (&'a [u8], Vec<(u16, &'a [u8])>);

/// Each kind gets one layer further than the one before.
#[derive(Arbitrary, Debug)]
enum Input<'a> {
    Record(&'a [u8]),
    /// Gets a checksum that matches.
    Unsealed(&'a [u8]),
    /// Gets the right key too, so that it reaches the decompressor.
    Body(&'a [u8]),
    /// Gets compressed too, so that it reaches the palette and the indices.
    Fields {
        bits: u8,
        palette: Palette,
        /// A length, and what to add to it in the record.
        attachment: Option<(u32, i8)>,
        game_data: Option<GameData<'a>>,
        excess_bytes: Option<i8>,
        /// Repeated to fill the chunk.
        voxels: &'a [u8],
    },
}

#[derive(Arbitrary, Debug)]
enum Palette {
    Listed(Vec<u16>),
    /// A long list with no number twice is hard to hit upon.
    Counted {
        first: u16,
        length: u16,
    },
}

impl Input<'_> {
    fn into_record(self) -> Vec<u8> {
        let sealed = |bytes: &[u8]| [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat();
        let keyed = |body: &[u8]| sealed(&[&record::encode_key(KEY), body].concat());
        match self {
            Self::Record(bytes) => bytes.to_vec(),
            Self::Unsealed(bytes) => sealed(bytes),
            Self::Body(body) => keyed(body),
            Self::Fields {
                bits,
                palette,
                attachment,
                game_data,
                excess_bytes,
                voxels,
            } => {
                let bits = bits % 20;
                let palette = match palette {
                    Palette::Listed(blocks) => blocks,
                    Palette::Counted { first, length } => {
                        (0..length % 300).map(|i| first.wrapping_add(i)).collect()
                    }
                };
                let length = (CHUNK_VOLUME / 8 * usize::from(bits))
                    .saturating_add_signed(excess_bytes.unwrap_or(0).into());
                let mut body = vec![bits];
                body.extend((palette.len() as u16).to_le_bytes());
                body.extend(palette.iter().flat_map(|block| block.to_le_bytes()));
                if let Some((length, excess)) = attachment {
                    let length = length % 70_000;
                    let block = lz4_flex::block::compress(&vec![bits; length as usize]);
                    body[0] += 128;
                    body.extend(length.wrapping_add_signed(excess.into()).to_le_bytes());
                    body.extend((block.len() as u32).to_le_bytes());
                    body.extend(block);
                }
                if let Some((own, blocks)) = game_data {
                    let mut plain = [&(own.len() as u32).to_le_bytes(), own].concat();
                    for (index, data) in blocks {
                        plain.extend([index, data.len() as u16].map(u16::to_le_bytes).concat());
                        plain.extend(data);
                    }
                    let block = lz4_flex::block::compress(&plain);
                    body[0] += 64;
                    body.extend(
                        [plain.len(), block.len()]
                            .map(|it| (it as u32).to_le_bytes())
                            .concat(),
                    );
                    body.extend(block);
                }
                if length > 0 && !voxels.is_empty() {
                    let filled = voxels.repeat(length.div_ceil(voxels.len()));
                    body.extend(lz4_flex::block::compress(&filled[..length]));
                }
                keyed(&body)
            }
        }
    }
}

#[derive(Default)]
struct Contents {
    blocks: Vec<u16>,
    attachment: Option<Vec<u8>>,
    chunk_data: Vec<u8>,
    block_data: Vec<(usize, Vec<u8>)>,
}

fn section(rest: &mut &[u8], most: usize) -> Option<Vec<u8>> {
    let lengths = rest.split_off(..8)?.as_chunks().0;
    let [length, stored] = [0, 1].map(|at| u32::from_le_bytes(lengths[at]) as usize);
    let block = rest.split_off(..stored)?;
    let bytes = lz4_flex::block::decompress(block, length.min(most)).ok()?;
    (bytes.len() == length).then_some(bytes)
}

fn read_game_data(mut bytes: &[u8], contents: &mut Contents) -> Option<()> {
    let number =
        |bytes: &[u8]| (bytes.iter().rev()).fold(0, |sum, &it| sum * 256 + usize::from(it));
    let length = number(bytes.split_off(..4)?);
    contents.chunk_data = bytes.split_off(..length)?.to_vec();
    let blocks = &mut contents.block_data;
    while !bytes.is_empty() {
        let (index, length) = (number(bytes.split_off(..2)?), number(bytes.split_off(..2)?));
        blocks.push((index, bytes.split_off(..length)?.to_vec()));
    }
    let fits =
        |(index, data): &(usize, Vec<u8>)| *index < 32_768 && (1..=16_384).contains(&data.len());
    let is_sound =
        length <= 1 << 20 && blocks.iter().all(fits) && blocks.is_sorted_by(|a, b| a.0 < b.0);
    (is_sound && length + blocks.len() > 0).then_some(())
}

/// The record, read as the specification says. `None` if it breaks a rule.
fn specified(record: &[u8], block_count: usize) -> Option<Contents> {
    let numbers = |bytes: &[u8]| -> Vec<u16> {
        let pairs = bytes.as_chunks().0.iter();
        pairs.map(|&pair| u16::from_le_bytes(pair)).collect()
    };
    let (sealed, checksum) = record.split_last_chunk()?;
    (crc32fast::hash(sealed).to_le_bytes() == *checksum).then_some(())?;
    let body = sealed.strip_prefix(&record::encode_key(KEY))?;
    let bits = usize::from(*body.first()? % 64);
    let entries = usize::from(numbers(body.get(1..3)?)[0]);
    let (palette, mut compressed) = body[3..].split_at_checked(2 * entries)?;
    let mut contents = Contents::default();
    if body[0] >= 128 {
        contents.attachment = Some(section(&mut compressed, 65_536)?);
    }
    if body[0] % 128 >= 64 {
        read_game_data(
            &section(&mut compressed, 256 * record.len())?,
            &mut contents,
        )?;
    }
    let palette = numbers(palette);
    let voxels = || {
        let voxels = lz4_flex::block::decompress(compressed, 4096 * bits).ok()?;
        (voxels.len() == 4096 * bits).then_some(voxels)
    };
    let is_distinct = BTreeSet::from_iter(&palette).len() == entries;
    contents.blocks = match bits {
        0 if entries == 1 && compressed.is_empty() => vec![palette[0]; CHUNK_VOLUME],
        1 | 2 | 4 | 8 if entries <= 1 << bits && is_distinct => {
            let indices = voxels()?;
            let index = |at: usize| usize::from(indices[at / 8] >> (at % 8)) % (1 << bits);
            (0..CHUNK_VOLUME)
                .map(|voxel| palette.get(index(voxel * bits)).copied())
                .collect::<Option<_>>()?
        }
        16 if entries == 0 => numbers(&voxels()?),
        _ => return None,
    };
    let highest = palette.iter().chain(&contents.blocks).max()?;
    (usize::from(*highest) < block_count).then_some(contents)
}

libfuzzer_sys::fuzz_target!(|input: (u16, Input)| {
    let (block_count, record) = (usize::from(input.0) + 1, input.1.into_record());
    let (decoded, peak) = with_peak_bytes(|| record::decode(KEY, &record, block_count));
    // Game data may be 255 times its bytes in the record, and a block's entry takes more in memory.
    let has_game_data = record.get(13).is_some_and(|form| form & 64 > 0);
    let for_game_data = u64::from(has_game_data) * 2048 * record.len() as u64;
    assert!(
        peak <= MAX_HEAP_BYTES + for_game_data,
        "it took {peak} bytes"
    );

    let expected = specified(&record, block_count);
    assert_eq!(decoded.is_ok(), expected.is_some(), "{decoded:?}");
    if let (Ok(chunk), Some(expected)) = (decoded, expected) {
        let blocks = VoxelPos::all().map(|voxel| chunk.get(voxel).get());
        assert!(blocks.eq(expected.blocks));
        assert_eq!(chunk.attachment(), expected.attachment.as_deref());
        assert_eq!(chunk.chunk_data(), expected.chunk_data);
        let block_data = chunk
            .blocks_with_data()
            .map(|(voxel, data)| (voxel.index(), data.to_vec()));
        assert!(block_data.eq(expected.block_data));
        let mut again = Vec::new();
        record::encode(KEY, &chunk, &mut again);
        assert_eq!(record::decode(KEY, &again, block_count), Ok(chunk));
    }
});
