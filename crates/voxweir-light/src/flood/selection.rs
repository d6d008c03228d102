//! Finds the voxels of a packed chunk whose blocks have a flag, without unpacking it.

#[cfg(target_arch = "x86_64")]
use fearless_simd::Level;
use fearless_simd::{prelude::*, u8x16, u8x64, u32x16, u64x8};
use voxweir_voxel::{BlockId, CHUNK_VOLUME, Chunk, ChunkData};

#[cfg(target_arch = "x86_64")]
use super::avx2;
use super::window::in_byte_order;
use crate::optics::{Flags, Optics};

/// Eight rows of a chunk, which lie together however it is packed.
const OCTET: usize = 256;

/// By a bit for each of four indices, the answers for each pair of them.
static PAIR_ANSWERS: [[u8; 16]; 16] = {
    let (mut table, mut index) = ([[0; 16]; 16], 0);
    while index < 256 {
        let (selected, pair) = (index / 16, index % 16);
        table[selected][pair] =
            (selected >> (pair & 3) & 1 | (selected >> (pair >> 2) & 1) << 1) as u8;
        index += 1;
    }
    table
};

/// By a bit for each of eight indices, a byte for each.
static BYTE_ANSWERS: [[u8; 8]; 256] = {
    let (mut table, mut index) = ([[0; 8]; 256], 0);
    while index < 8 * 256 {
        table[index / 8][index % 8] = ((index / 8) >> (index % 8) & 1) as u8;
        index += 1;
    }
    table
};

/// A test of every voxel of one chunk.
#[derive(Clone, Copy)]
pub(super) enum Selection<'a> {
    None,
    All,
    /// The indices, and whether 1 is the one that is selected.
    OneBit(&'a [u8], bool),
    /// The indices, and for each half of a byte the answers for its two.
    TwoBits(&'a [u8], [u8; 16]),
    /// The indices, and the answer for each, and the first that is selected if all after it are too.
    FourBits(&'a [u8], [u8; 16], Option<u8>),
    /// The indices, and a bit for each: bit `(i >> 4) & 7` of byte `i & 15` of table `i >> 7`.
    EightBits(&'a [u8], [[u8; 16]; 2]),
    Direct(&'a [BlockId; CHUNK_VOLUME], &'a [Optics], Flags),
}

impl<'a> Selection<'a> {
    /// Selects the blocks that have any of `flags`.
    #[inline(always)]
    pub(super) fn new(chunk: &'a Chunk, table: &'a [Optics], flags: Flags) -> Self {
        let is_selected = |block| Optics::find(table, block).flags & flags != 0;
        let (palette, bits, indices) = match chunk.data() {
            ChunkData::Uniform(block) if is_selected(block) => return Self::All,
            ChunkData::Uniform(_) => return Self::None,
            ChunkData::Direct(blocks) => return Self::Direct(blocks, table, flags),
            ChunkData::Indexed {
                palette,
                bits,
                indices,
            } => (palette, bits, indices),
        };
        if bits > 4 {
            return Self::of_large_palette(palette, indices, is_selected);
        }
        let mut selected = 0_usize;
        for &block in palette.iter().rev() {
            selected = selected << 1 | usize::from(is_selected(block));
        }
        match bits {
            _ if selected == 0 => Self::None,
            _ if selected + 1 == 1 << palette.len() => Self::All,
            1 => Self::OneBit(indices, selected == 2),
            2 => Self::TwoBits(indices, PAIR_ANSWERS[selected % 16]),
            _ => {
                let bytes = [selected, selected >> 8].map(|bits| BYTE_ANSWERS[bits % 256]);
                let first = selected.trailing_zeros();
                let is_tail = selected + (1 << first) == 1 << palette.len();
                Self::FourBits(
                    indices,
                    bytemuck::cast(bytes),
                    is_tail.then_some(first as u8),
                )
            }
        }
    }

    #[inline(never)]
    fn of_large_palette(
        palette: &[BlockId],
        indices: &'a [u8],
        is_selected: impl Fn(BlockId) -> bool,
    ) -> Self {
        let (mut answers, mut selected) = ([[0; 16]; 2], 0);
        for (index, &block) in palette.iter().enumerate() {
            if is_selected(block) {
                answers[index >> 7 & 1][index & 15] |= 1 << (index >> 4 & 7);
                selected += 1;
            }
        }
        match selected {
            0 => Self::None,
            _ if selected == palette.len() => Self::All,
            _ => Self::EightBits(indices, answers),
        }
    }

    /// A bit for each selected voxel of the rows from `8 * octet` on. Only the low half of a row is
    /// sure to be there if `LOW`, and the high half if `HIGH`.
    #[inline(always)]
    pub(super) fn rows<S: Simd, const LOW: bool, const HIGH: bool>(
        &self,
        simd: S,
        octet: usize,
    ) -> u64x8<S> {
        match self {
            Self::None => u64x8::splat(simd, 0),
            Self::All => u64x8::splat(simd, u32::MAX.into()),
            Self::OneBit(indices, is_set_selected) => {
                let words: &[[u8; 4]; 8] = &indices.as_chunks().0.as_chunks().0[octet];
                let flip = if *is_set_selected { 0 } else { u32::MAX };
                let rows = u32x16::from_fn(simd, |row| u32::from_le_bytes(words[row % 8]) ^ flip);
                simd.widen_u32x16(rows).0
            }
            #[cfg(target_arch = "x86_64")]
            Self::TwoBits(indices, answers) if let Level::Avx2(token) = simd.level() => {
                let indices = &indices.as_chunks().0[octet];
                let rows = avx2::two_bit_rows::<LOW, HIGH>(token, indices, answers);
                u64x8::load_array(simd, bytemuck::cast(rows))
            }
            #[cfg(target_arch = "x86_64")]
            Self::FourBits(indices, answers, _) if let Level::Avx2(token) = simd.level() => {
                let indices = &indices.as_chunks().0.as_chunks().0[octet];
                let rows = avx2::four_bit_rows::<LOW, HIGH>(token, indices, answers);
                u64x8::load_array(simd, bytemuck::cast(rows))
            }
            Self::TwoBits(indices, answers) => {
                let bytes = load(simd, &indices.as_chunks().0[octet]);
                gather::<S, 4>(look_up_halves(bytes, answers, 2))
            }
            Self::FourBits(indices, answers, _) => {
                let [first, second] = &indices.as_chunks().0.as_chunks().0[octet];
                let (first, second) = (load(simd, first), load(simd, second));
                let mut rows = u64x8::splat(simd, 0);
                if LOW {
                    rows |= gather::<S, 2>(look_up_halves(first.unzip_low(second), answers, 1));
                }
                if HIGH {
                    let halves = first.unzip_high(second);
                    rows |= gather::<S, 2>(look_up_halves(halves, answers, 1)) << 16;
                }
                rows
            }
            Self::EightBits(indices, answers) => {
                let rows = eight_bit_rows(simd, &indices.as_chunks().0[octet], answers);
                u64x8::load_array(simd, rows)
            }
            Self::Direct(blocks, table, flags) => {
                let rows = direct_rows(&blocks.as_chunks().0[octet], table, *flags);
                u64x8::load_array(simd, rows)
            }
        }
    }

    /// Starts to fetch a layer of the chunk from memory, where there is an instruction for that.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub(super) fn prefetch_layer<S: Simd>(&self, simd: S, y: usize) {
        #[cfg(target_arch = "x86_64")]
        if let Self::TwoBits(indices, _) | Self::FourBits(indices, ..) = self
            && let Some(token) = simd.level().as_avx2()
        {
            let length = indices.len() / voxweir_voxel::CHUNK_SIZE;
            for line in indices[length * y..][..length].as_chunks::<64>().0 {
                avx2::prefetch(token, line);
            }
        }
    }
}

/// The first byte becomes a word's lowest.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, bytes: &[u8; 64]) -> u64x8<S> {
    in_byte_order(u8x64::load_array_ref(simd, bytes).bitcast())
}

#[inline(always)]
fn look_up<S: Simd>(table: &[u8; 16], indices: u8x64<S>) -> u8x64<S> {
    // SSE2 has no such instruction, and what stands in for it is too long to have at every use.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if indices.simd.level().as_sse4_2().is_none() {
        return u8x64::load_array(indices.simd, look_up_each(table, indices.to_array()));
    }
    u8x64::block_splat(u8x16::load_array_ref(indices.simd, table))
        .swizzle_dyn_within_blocks(indices)
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
#[inline(never)]
fn look_up_each(table: &[u8; 16], mut indices: [u8; 64]) -> [u8; 64] {
    for index in &mut indices {
        *index = table[usize::from(*index % 16)];
    }
    indices
}

/// Replaces each byte by the answers for its two halves, the second `shift` bits above the first.
#[inline(always)]
pub(super) fn look_up_halves<S: Simd>(words: u64x8<S>, answers: &[u8; 16], shift: u32) -> u64x8<S> {
    let low: u64x8<S> = look_up(answers, words.to_bytes() & 15).bitcast();
    let high: u64x8<S> = look_up(answers, (words >> 4).to_bytes() & 15).bitcast();
    low | high << shift
}

/// Packs together the low `BITS` of each of a word's bytes.
#[inline(always)]
fn gather<S: Simd, const BITS: u32>(words: u64x8<S>) -> u64x8<S> {
    let low = |bits: u32| (1_u64 << bits) - 1;
    let words = (words | words >> (8 - BITS)) & (low(2 * BITS) * 0x0001_0001_0001_0001);
    let words = (words | words >> (16 - 2 * BITS)) & (low(4 * BITS) * 0x0000_0001_0000_0001);
    (words | words >> (32 - 4 * BITS)) & low(8 * BITS)
}

#[inline(never)]
fn eight_bit_rows<S: Simd>(simd: S, indices: &[u8; OCTET], answers: &[[u8; 16]; 2]) -> [u64; 8] {
    const BIT: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];
    simd.vectorize(
        #[inline(always)]
        || {
            let mut rows = [0; 8];
            for (pair, indices) in indices.as_chunks().0.iter().enumerate() {
                let indices = u8x64::load_array_ref(simd, indices);
                let is_low = indices.simd_lt(u8x64::splat(simd, 128));
                let bytes = is_low.select(
                    look_up(&answers[0], indices & 15),
                    look_up(&answers[1], indices & 15),
                );
                let bits = bytes & look_up(&BIT, indices >> 4);
                let bits = bits.simd_ne(u8x64::splat(simd, 0)).to_bitmask();
                (rows[2 * pair], rows[2 * pair + 1]) = (bits & u64::from(u32::MAX), bits >> 32);
            }
            rows
        },
    )
}

#[inline(never)]
fn direct_rows(blocks: &[BlockId; OCTET], table: &[Optics], flags: Flags) -> [u64; 8] {
    let mut rows = [0; 8];
    for (voxel, &block) in blocks.iter().enumerate() {
        let is_selected = Optics::find(table, block).flags & flags != 0;
        rows[voxel / 32] |= u64::from(is_selected) << (voxel % 32);
    }
    rows
}
