//! The bytes under a ring, kept alive by the ring, its slices and its readers.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::{self, NonNull};

use crate::Region;
use crate::sync::{Arc, Shadow};

#[derive(Debug)]
pub(crate) struct Memory {
    bytes: NonNull<[MaybeUninit<u8>]>,
    /// Whether `bytes` came from a `Box`.
    owned: bool,
    shadow: Shadow,
}

// SAFETY: plain bytes belong to no thread.
unsafe impl Send for Memory {}
// SAFETY: every access is an unsafe method whose caller holds that range.
unsafe impl Sync for Memory {}

impl Memory {
    pub(crate) fn on_heap(len: usize) -> Self {
        Self {
            bytes: NonNull::from(Box::leak(Box::new_uninit_slice(len))),
            owned: true,
            shadow: Shadow::new(len),
        }
    }

    /// # Safety
    ///
    /// As for [`crate::Ring::from_raw_parts`].
    pub(crate) unsafe fn borrowed(start: NonNull<u8>, len: usize) -> Self {
        Self {
            bytes: NonNull::slice_from_raw_parts(start.cast(), len),
            owned: false,
            shadow: Shadow::new(len),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub(crate) fn start(&self) -> NonNull<u8> {
        self.bytes.cast()
    }

    /// # Safety
    ///
    /// `range` is in bounds, and the caller alone has access to it while the result lives.
    #[inline]
    #[expect(clippy::mut_from_ref, reason = "callers hold disjoint ranges")]
    pub(crate) unsafe fn bytes_mut(&self, range: Range<usize>) -> &mut [MaybeUninit<u8>] {
        self.shadow.write(range.clone());
        // SAFETY: the caller's contract; `MaybeUninit` asks nothing of the contents.
        unsafe {
            let first = self.start().add(range.start).cast();
            NonNull::slice_from_raw_parts(first, range.len()).as_mut()
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.owned {
            self.shadow.write(0..self.len());
            // SAFETY: `on_heap` leaked this box, and nothing else refers to it any more.
            drop(unsafe { Box::from_raw(self.bytes.as_ptr()) });
        }
    }
}

/// The device's side of a ring, for when the device is another thread.
#[derive(Clone, Debug)]
pub struct Reader {
    pub(crate) memory: Arc<Memory>,
}

impl Reader {
    /// Returns the bytes of a region.
    ///
    /// # Safety
    ///
    /// `region` came from this reader's ring. Until the returned borrow ends, the ring is not told
    /// to [reclaim](crate::Ring::reclaim) the counter value that the region was staged for, and
    /// has not been told so before.
    pub unsafe fn bytes(&self, region: Region) -> &[u8] {
        self.memory.shadow.read(region.range());
        // SAFETY: a region covers only bytes that were written, and the ring hands them to nobody
        // else until they are reclaimed.
        unsafe {
            let first = self.memory.start().add(region.offset());
            &*ptr::slice_from_raw_parts(first.as_ptr(), region.len())
        }
    }
}
