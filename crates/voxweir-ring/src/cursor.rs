//! The offset arithmetic, which knows nothing of memory, threads or counters.

use std::ops::Range;

/// Where some staged bytes lie, counted from the start of the ring's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    offset: usize,
    len: usize,
}

impl Region {
    pub(crate) const EMPTY: Self = Self { offset: 0, len: 0 };

    /// The offset of the first byte.
    #[inline]
    pub fn offset(self) -> usize {
        self.offset
    }

    /// The number of bytes.
    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are no bytes.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The offsets of all the bytes.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.offset..self.offset + self.len
    }

    pub(crate) fn truncated(self, len: usize) -> Self {
        Self {
            len: len.min(self.len),
            ..self
        }
    }
}

/// The occupied part of a ring: the `used` bytes that end at `head`, going round if need be.
#[derive(Debug)]
pub(crate) struct Cursor {
    capacity: usize,
    head: usize,
    used: usize,
}

impl Cursor {
    pub(crate) fn new(capacity: usize) -> Self {
        Self {
            capacity,
            head: 0,
            used: 0,
        }
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub(crate) fn used(&self) -> usize {
        self.used
    }

    /// Where the free run at the head ends, and the length of the free run at offset 0.
    #[inline]
    fn free_runs(&self) -> (usize, usize) {
        match self.head.checked_sub(self.used) {
            Some(tail) => (self.capacity, tail),
            None => (self.head + (self.capacity - self.used), 0),
        }
    }

    /// Saturates, so that an absurd alignment is simply past the end.
    #[inline]
    fn aligned_head(&self, alignment: usize) -> usize {
        let mask = alignment.saturating_sub(1);
        let aligned = if alignment & mask == 0 {
            self.head.checked_add(mask).map(|sum| sum & !mask)
        } else {
            self.head.checked_next_multiple_of(alignment)
        };
        aligned.unwrap_or(usize::MAX)
    }

    pub(crate) fn largest_free(&self, alignment: usize) -> usize {
        let (end, at_start) = self.free_runs();
        end.saturating_sub(self.aligned_head(alignment))
            .max(at_start)
    }

    /// Takes `len` bytes, at least one. Also returns what that cost, padding included.
    #[inline]
    pub(crate) fn take(&mut self, len: usize, alignment: usize) -> Option<(Region, usize)> {
        let (end, at_start) = self.free_runs();
        let aligned = self.aligned_head(alignment);
        let (offset, padding) = if len <= end.saturating_sub(aligned) {
            (aligned, aligned - self.head)
        } else if len <= at_start {
            (0, self.capacity - self.head)
        } else {
            return None;
        };
        self.head = offset + len;
        self.used += padding + len;
        Some((Region { offset, len }, padding + len))
    }

    /// Frees the oldest `cost` bytes.
    pub(crate) fn release(&mut self, cost: usize) {
        self.used -= cost;
        if self.used == 0 {
            self.head = 0;
        }
    }
}
