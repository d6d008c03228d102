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

    /// Orders this thread's stores to the bytes before all its later ones.
    ///
    /// A mapping may be write-combined. Stores to it then wait in the core's own buffers, where
    /// neither a release store nor the submitting thread's fence reaches them.
    #[inline]
    pub(crate) fn fence_stores(&self) {
        if !self.owned {
            store_fence();
        }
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

#[inline]
fn store_fence() {
    #[cfg(test)]
    tests::FENCES.set(tests::FENCES.get() + 1);
    std::cfg_select! {
        miri => {}
        all(target_arch = "x86_64", target_feature = "sse") => {
            // SAFETY: the target has SSE.
            unsafe { std::arch::x86_64::_mm_sfence() }
        }
        all(target_arch = "x86", target_feature = "sse") => {
            // SAFETY: the target has SSE.
            unsafe { std::arch::x86::_mm_sfence() }
        }
        target_arch = "aarch64" => {
            // SAFETY: a barrier changes no register and no memory. A device is in the outer domain.
            unsafe { std::arch::asm!("dmb oshst", options(nostack, preserves_flags)) }
        }
        _ => {}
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

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::ptr::NonNull;

    use crate::Ring;

    thread_local! {
        pub(super) static FENCES: Cell<u32> = const { Cell::new(0) };
    }

    #[test]
    fn the_thread_that_fills_a_mapped_slice_fences_it_when_it_commits_or_drops_it() {
        let fences_on_a_worker = |mut ring: Ring| {
            let [committed, dropped] = [0; 2].map(|_| ring.reserve(8, 1).unwrap());
            let worker = std::thread::spawn(|| {
                let _committed = committed.commit();
                let at_commit = FENCES.get();
                drop(dropped);
                [at_commit, FENCES.get()]
            });
            worker.join().unwrap()
        };
        let mut mapping = [0_u8; 16];
        // SAFETY: the array outlives the ring and its slices, and nothing else uses it.
        let mapped = unsafe { Ring::from_raw_parts(NonNull::from(&mut mapping).cast(), 16) };
        assert_eq!(fences_on_a_worker(mapped), [1, 2]);
        assert_eq!(fences_on_a_worker(Ring::with_capacity(16)), [0, 0]);
    }
}
