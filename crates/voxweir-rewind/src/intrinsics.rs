//! The two instructions that safe Rust cannot ask for. Every x86-64 processor has both.

/// Hints that an address, valid or not, will be used soon. Off x86-64 it does nothing.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: SSE is part of x86-64, and a prefetch never faults or changes memory.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// A bit for each byte that equals `wanted`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn bytes_equal_to(bytes: [u8; 16], wanted: u8) -> u32 {
    use std::arch::x86_64::{_mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_set1_epi8};
    // SAFETY: SSE2 is part of x86-64, and the load is of the array's sixteen bytes.
    unsafe {
        let bytes = _mm_loadu_si128(bytes.as_ptr().cast());
        _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted as i8))) as u32
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use bytes_equal_to_in_words as bytes_equal_to;

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
pub(crate) fn bytes_equal_to_in_words(bytes: [u8; 16], wanted: u8) -> u32 {
    const ONES: u64 = u64::MAX / 255;
    let in_word = |word: u64| {
        let differences = word ^ (ONES * u64::from(wanted));
        let nonzero = ((differences & (ONES * 0x7f)) + ONES * 0x7f) | differences;
        // The product gathers each byte's lowest bit into its top byte.
        ((!nonzero >> 7 & ONES).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
    };
    let bytes = u128::from_le_bytes(bytes);
    in_word(bytes as u64) | in_word((bytes >> 64) as u64) << 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_comparing_bytes_find_just_the_equal_ones() {
        for wanted in 0..=255_u8 {
            for pattern in [0, 1, 0x8000, 0x0ff0, 0xa5c3, 0xffff] {
                for flipped in [1, 0x7f, 0x80, 0xff] {
                    let byte = |at| wanted ^ if pattern >> at & 1 == 1 { 0 } else { flipped };
                    let bytes = std::array::from_fn(byte);
                    assert_eq!(bytes_equal_to(bytes, wanted), pattern);
                    assert_eq!(bytes_equal_to_in_words(bytes, wanted), pattern);
                }
            }
        }
    }
}
