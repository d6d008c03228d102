//! Copying into the ring.
//!
//! A large ring is not in cache when the head comes round again, and an ordinary store first reads
//! the line that it is about to overwrite. Streaming stores skip that read, and do not push the
//! caller's own data out of the cache.

use std::mem::MaybeUninit;

/// Below this, the fence after streaming stores costs more than they save.
const SHORTEST_STREAMED_COPY: usize = 16 << 10;
/// A smaller ring may well stay in cache, where ordinary stores are faster.
const SMALLEST_UNCACHED_RING: usize = 8 << 20;

/// Initialises all of `to`, which is as long as `from`.
#[inline]
pub(crate) fn copy(to: &mut [MaybeUninit<u8>], from: &[u8], ring_capacity: usize) {
    if from.len() >= SHORTEST_STREAMED_COPY && ring_capacity >= SMALLEST_UNCACHED_RING {
        stream(to, from);
    } else {
        to.write_copy_of_slice(from);
    }
}

/// SSE2 is part of x86-64, and wider stores are no faster, since memory is the limit.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
fn stream(to: &mut [MaybeUninit<u8>], from: &[u8]) {
    use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};
    const LINE: usize = 64;

    let unaligned = (to.as_ptr().addr().wrapping_neg() % LINE).min(to.len());
    let (to_head, to_rest) = to.split_at_mut(unaligned);
    let (from_head, from_rest) = from.split_at(unaligned);
    let (to_lines, to_tail) = to_rest.as_chunks_mut::<LINE>();
    let (from_lines, from_tail) = from_rest.as_chunks::<LINE>();
    to_head.write_copy_of_slice(from_head);
    to_tail.write_copy_of_slice(from_tail);
    // SAFETY: each line holds four vectors, and those of `to` are aligned. Nothing touches them
    // before the fence, which orders the stores as if they were ordinary ones.
    unsafe {
        for (to, from) in to_lines.iter_mut().zip(from_lines) {
            let (to, from) = (
                to.as_mut_ptr().cast::<__m128i>(),
                from.as_ptr().cast::<__m128i>(),
            );
            for vector in 0..4 {
                _mm_stream_si128(to.add(vector), _mm_loadu_si128(from.add(vector)));
            }
        }
        _mm_sfence();
    }
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2", not(miri))))]
fn stream(to: &mut [MaybeUninit<u8>], from: &[u8]) {
    to.write_copy_of_slice(from);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streaming_equals_an_ordinary_copy_at_every_alignment_and_length() {
        let source: Vec<u8> = (1..=255).collect();
        for (start, len) in (0..64).flat_map(|start| (0..200).map(move |len| (start, len))) {
            let [mut streamed, mut ordinary] = [[MaybeUninit::new(0); 300]; 2];
            let from = &source[start % 7..][..len];
            stream(&mut streamed[start..][..len], from);
            ordinary[start..][..len].write_copy_of_slice(from);
            // SAFETY: both started out initialised.
            unsafe { assert_eq!(streamed.assume_init_ref(), ordinary.assume_init_ref()) };
        }
    }
}
