//! Large aligned arrays whose pages are first touched by the threads that fill them.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

const CACHE_LINE: usize = 64;
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// A growable array that starts on a cache line.
///
/// A `Vec` of an over-aligned type is zeroed by the thread that allocates it, page fault by page
/// fault. A `Vec` of bytes comes zeroed from the system, so this aligns itself inside one.
pub(crate) struct Block<T> {
    bytes: Vec<u8>,
    start: usize,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Block<T> {
    pub(crate) fn zeroed(len: usize) -> Self {
        let size = len.checked_mul(size_of::<T>()).expect("capacity overflow");
        let alignment = if size >= HUGE_PAGE {
            HUGE_PAGE
        } else {
            CACHE_LINE
        };
        let mut bytes = vec![0; size.next_multiple_of(alignment) + alignment];
        let start = bytes.as_ptr().addr().wrapping_neg() % alignment;
        if alignment == HUGE_PAGE {
            ask_for_huge_pages(&mut bytes[start..][..size.next_multiple_of(HUGE_PAGE)]);
        }
        Self {
            bytes,
            start,
            len,
            element: PhantomData,
        }
    }

    fn capacity(&self) -> usize {
        (self.bytes.len() - self.start) / size_of::<T>()
    }

    fn copy_with_capacity(&self, capacity: usize) -> Self {
        let mut copy = Self::zeroed(capacity);
        copy.len = self.len;
        copy.copy_from_slice(self);
        copy
    }

    /// Makes room for `capacity` elements in all.
    pub(crate) fn grow_to(&mut self, capacity: usize) {
        if capacity > self.capacity() {
            *self = self.copy_with_capacity(capacity);
        }
    }

    /// Sets the length, and leaves the contents unspecified. A block that has to grow again takes
    /// some room to spare, so that a slowly growing one is seldom replaced.
    pub(crate) fn reuse_for(&mut self, len: usize) {
        if len > self.capacity() {
            *self = Self::zeroed(len.max(self.capacity() / 4 * 5));
        }
        self.len = len;
    }

    pub(crate) fn push(&mut self, value: T) {
        let index = self.len;
        if index == self.capacity() {
            self.grow_to(2 * index + 1);
        }
        self.len += 1;
        self[index] = value;
    }
}

impl<T: Pod> Clone for Block<T> {
    fn clone(&self) -> Self {
        self.copy_with_capacity(self.len)
    }
}

impl<T: Pod> Deref for Block<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes[self.start..][..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for Block<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.bytes[self.start..][..self.len * size_of::<T>()])
    }
}

/// With small pages, a large build spends much of its time in page faults, and a ray in TLB misses.
#[cfg(all(target_os = "linux", not(miri)))]
#[allow(unsafe_code)]
fn ask_for_huge_pages(pages: &mut [u8]) {
    // SAFETY: the range is ours, and this advice changes neither its contents nor its protection.
    // It is only a hint, so a refusal needs no handling.
    unsafe { libc::madvise(pages.as_mut_ptr().cast(), pages.len(), libc::MADV_HUGEPAGE) };
}

#[cfg(not(all(target_os = "linux", not(miri))))]
fn ask_for_huge_pages(_pages: &mut [u8]) {}
