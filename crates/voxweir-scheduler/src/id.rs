//! The names of requests, and how both ends of the mailbox arrive at the same ones.

use std::num::NonZeroU64;
use std::slice;

const SLOT_BITS: u32 = 24;
pub(crate) const MAX_CAPACITY: usize = 1 << SLOT_BITS;
pub(crate) const SEQUENCE_STEP: u64 = 1 << SLOT_BITS;

/// Names a request within one scheduler. An id comes round again only after 2⁴⁰ requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RequestId(NonZeroU64);

// The high bits count submissions, which breaks ties in rank. The low bits are a slot that no other
// outstanding request has, so every thread's tables can be plain arrays.
impl RequestId {
    #[inline]
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(NonZeroU64::new(bits).unwrap_or(NonZeroU64::MAX))
    }

    #[inline]
    pub(crate) fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline]
    pub(crate) fn slot(self) -> usize {
        self.bits() as usize % MAX_CAPACITY
    }
}

/// The ids of up to 64 requests in a row. The process thread is sent a copy, so that no request has to
/// carry its own id there.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lease {
    /// The next id's count of submissions, and the first of 64 slots.
    pub(crate) base: u64,
    /// Which of those slots are still to be used, from the lowest up.
    pub(crate) slots: u64,
}

impl Lease {
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.slots.count_ones() as usize
    }

    /// The id that has `slot`, if any of these does.
    #[inline]
    pub(crate) fn id_of(self, slot: usize) -> Option<RequestId> {
        let (first, bit) = (self.base as usize % MAX_CAPACITY, 1 << (slot % 64));
        (slot / 64 == first / 64 && self.slots & bit != 0).then(|| {
            let earlier = u64::from((self.slots & (bit - 1)).count_ones());
            RequestId::from_bits((self.base + earlier * SEQUENCE_STEP) | (slot % 64) as u64)
        })
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<RequestId> {
        let slot = NonZeroU64::new(self.slots)?.trailing_zeros();
        let id = RequestId::from_bits(self.base | u64::from(slot));
        self.slots &= self.slots - 1;
        self.base += SEQUENCE_STEP;
        Some(id)
    }
}

/// The ids that [`Scheduler::submit_all`](crate::Scheduler::submit_all) gave its requests, in their
/// order. They are worked out only if they are asked for.
#[derive(Clone, Debug)]
pub struct RequestIds<'a> {
    current: Lease,
    later: slice::Iter<'a, Lease>,
    len: usize,
}

impl<'a> RequestIds<'a> {
    /// The first `len` ids of `leases`.
    pub(crate) fn new(leases: &'a [Lease], len: usize) -> Self {
        Self {
            current: Lease::default(),
            later: leases.iter(),
            len,
        }
    }
}

impl Iterator for RequestIds<'_> {
    type Item = RequestId;

    #[inline]
    fn next(&mut self) -> Option<RequestId> {
        self.len = self.len.checked_sub(1)?;
        while self.current.slots == 0 {
            self.current = *self.later.next()?;
        }
        self.current.pop()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl ExactSizeIterator for RequestIds<'_> {}
