//! Asking for memory ahead of its use. Changing scattered entries is bound by cache misses, and a
//! processor overlaps several times more prefetches than loads.

use hashbrown::HashTable;

use crate::intrinsics::prefetch;

/// How many entries go through each step together. Fewer leave a prefetch too little time, and
/// more push each other's pages out of the first TLB.
pub(crate) const BATCH: usize = 48;

/// Prefetches a table's buckets without the wait for their control bytes that `get_bucket` has.
///
/// hashbrown puts buckets downwards from one address, and their control bytes upwards from it. It
/// does not promise that, but nothing is read through these addresses, so only speed rests on it.
pub(crate) struct Buckets<T> {
    middle: *const T,
}

impl<T> Buckets<T> {
    /// `known` should be a bucket in use. If it is not, the prefetches are for nothing.
    #[inline]
    pub(crate) fn around(table: &HashTable<T>, known: usize) -> Self {
        let entry = table
            .get_bucket(known)
            .map_or(std::ptr::null(), std::ptr::from_ref);
        Self {
            middle: entry.wrapping_add(known + 1),
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, bucket: usize) {
        prefetch(self.middle.wrapping_sub(bucket + 1));
        prefetch(self.middle.cast::<u8>().wrapping_add(bucket));
    }
}
