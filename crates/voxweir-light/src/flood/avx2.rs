//! [Selection](super::selection) with AVX2, whose multiply-adds pack bits in a third of the steps that
//! shifts take.

use std::arch::x86_64::*;

use fearless_simd::{kernel, prelude::*, u8x16, u8x32};

kernel!(
    /// A bit for each selected voxel of eight rows, from their indices of two bits, for the `LOW` and the
    /// `HIGH` half of each row.
    #[inline(always)]
    pub(super) fn two_bit_rows<const LOW: bool, const HIGH: bool>(
        avx2: Avx2,
        indices: &[u8; 64],
        answers: &[u8; 16],
    ) -> [__m256i; 2] {
        let pair = indices.as_chunks().0;
        let first = u8x32::load_array_ref(avx2, &pair[0]).into();
        let second = u8x32::load_array_ref(avx2, &pair[1]).into();
        let by_fours = _mm256_set1_epi16(0x1001);
        if LOW && HIGH {
            let first = _mm256_maddubs_epi16(look_up_halves::<2>(avx2, first, answers), by_fours);
            let second = _mm256_maddubs_epi16(look_up_halves::<2>(avx2, second, answers), by_fours);
            let order = [0, 2, 4, 6];
            return [
                pick_bytes(avx2, first, order),
                pick_bytes(avx2, second, order),
            ];
        }
        // Each word takes half a row of the first four, and then half a row of the second.
        let (halves, orders) = if LOW {
            let second = _mm256_slli_epi64::<32>(second);
            (
                _mm256_blend_epi32::<0xaa>(first, second),
                [[0, 2, 1, 1], [4, 6, 1, 1]],
            )
        } else {
            let first = _mm256_srli_epi64::<32>(first);
            (
                _mm256_blend_epi32::<0xaa>(first, second),
                [[1, 1, 0, 2], [1, 1, 4, 6]],
            )
        };
        let eights = _mm256_maddubs_epi16(look_up_halves::<2>(avx2, halves, answers), by_fours);
        [
            pick_bytes(avx2, eights, orders[0]),
            pick_bytes(avx2, eights, orders[1]),
        ]
    }
);

kernel!(
    /// The same from indices of four bits.
    #[inline(always)]
    pub(super) fn four_bit_rows<const LOW: bool, const HIGH: bool>(
        avx2: Avx2,
        indices: &[[u8; 64]; 2],
        answers: &[u8; 16],
    ) -> [__m256i; 2] {
        // Packing works within each half of a vector. Rows that are loaded two apart end up in order.
        let rows: &[[u8; 16]; 8] = bytemuck::cast_ref(indices);
        let [a, b] = [load_rows(avx2, rows, 0), load_rows(avx2, rows, 1)];
        let [c, d] = [load_rows(avx2, rows, 4), load_rows(avx2, rows, 5)];
        let by_fours = _mm256_set1_epi16(0x1001);
        if LOW && HIGH {
            let first = _mm256_maddubs_epi16(gather_fours(avx2, [a, b], answers), by_fours);
            let second = _mm256_maddubs_epi16(gather_fours(avx2, [c, d], answers), by_fours);
            let order = [0, 2, 4, 6];
            return [
                pick_bytes(avx2, first, order),
                pick_bytes(avx2, second, order),
            ];
        }
        let halves = match LOW {
            true => [_mm256_unpacklo_epi64(a, b), _mm256_unpacklo_epi64(c, d)],
            false => [_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d)],
        };
        let eights = _mm256_maddubs_epi16(gather_fours(avx2, halves, answers), by_fours);
        // Each word has two half rows. This gives each a word of its own.
        let none = _mm256_setzero_si256();
        let order = if LOW { [0, 2, 1, 1] } else { [1, 1, 0, 2] };
        [
            pick_bytes(avx2, _mm256_unpacklo_epi32(eights, none), order),
            pick_bytes(avx2, _mm256_unpackhi_epi32(eights, none), order),
        ]
    }
);

kernel!(
    /// A byte for each two bytes of indices, with their four answers.
    #[inline(always)]
    fn gather_fours(avx2: Avx2, indices: [__m256i; 2], answers: &[u8; 16]) -> __m256i {
        let by_twos = _mm256_set1_epi16(0x0401);
        _mm256_packus_epi16(
            _mm256_maddubs_epi16(look_up_halves::<1>(avx2, indices[0], answers), by_twos),
            _mm256_maddubs_epi16(look_up_halves::<1>(avx2, indices[1], answers), by_twos),
        )
    }
);

kernel!(
    /// A row, and the one that is two further.
    #[inline(always)]
    fn load_rows(avx2: Avx2, rows: &[[u8; 16]; 8], first: usize) -> __m256i {
        let low = u8x16::load_array_ref(avx2, &rows[first]);
        low.combine(u8x16::load_array_ref(avx2, &rows[first + 2]))
            .into()
    }
);

kernel!(
    /// Replaces each word by these four of its bytes.
    #[inline(always)]
    fn pick_bytes(_avx2: Avx2, words: __m256i, bytes: [u8; 4]) -> __m256i {
        // A shuffle turns a place that has its top bit set into zero.
        let even = i64::from(u32::from_le_bytes(bytes)) | -1 << 32;
        let odd = even + 0x0808_0808;
        _mm256_shuffle_epi8(words, _mm256_setr_epi64x(even, odd, even, odd))
    }
);

kernel!(
    /// Replaces each byte by the answers for its two halves, the second `SHIFT` bits above the first.
    #[inline(always)]
    fn look_up_halves<const SHIFT: i32>(avx2: Avx2, bytes: __m256i, answers: &[u8; 16]) -> __m256i {
        let low = _mm256_broadcastsi128_si256(u8x16::load_array_ref(avx2, answers).into());
        let (high, half) = (_mm256_slli_epi16::<SHIFT>(low), _mm256_set1_epi8(15));
        _mm256_or_si256(
            _mm256_shuffle_epi8(low, _mm256_and_si256(bytes, half)),
            _mm256_shuffle_epi8(high, _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), half)),
        )
    }
);

kernel!(
    /// Starts to fetch the cache line in which these bytes start.
    #[inline(always)]
    pub(super) fn prefetch(_avx2: Avx2, bytes: &[u8; 64]) {
        _mm_prefetch::<_MM_HINT_T0>(bytes.as_ptr().cast());
    }
);
