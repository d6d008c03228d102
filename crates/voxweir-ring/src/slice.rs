//! Space that is lent out to be filled, and the receipt that it turns into.

use std::io;
use std::mem::MaybeUninit;

use crate::copy::copy;
use crate::memory::Memory;
use crate::sync::{Arc, AtomicBool, Ordering};
use crate::{OverflowError, Region};

/// What the ring and one borrower share. The ring recycles these.
#[derive(Debug)]
pub(crate) struct Lease {
    /// Cleared by the ring before it lends, set by the borrower when done, polled by the ring.
    returned: AtomicBool,
    memory: Arc<Memory>,
}

impl Lease {
    pub(crate) fn new(memory: Arc<Memory>) -> Self {
        Self {
            returned: AtomicBool::new(false),
            memory,
        }
    }

    /// Once true, the borrower's writes are over, and the bytes may be lent again.
    pub(crate) fn is_returned(&self) -> bool {
        self.returned.load(Ordering::Acquire)
    }
}

/// The borrower's end of a lease.
#[derive(Debug)]
pub(crate) struct Loan {
    lease: Arc<Lease>,
    /// Which of the ring's entries this is, counting every entry there has been.
    pub(crate) entry: u64,
}

impl Loan {
    pub(crate) fn new(lease: Arc<Lease>, entry: u64) -> Self {
        // Whatever sends the loan to another thread also publishes this.
        lease.returned.store(false, Ordering::Relaxed);
        Self { lease, entry }
    }

    pub(crate) fn is_of(&self, memory: &Arc<Memory>) -> bool {
        Arc::ptr_eq(&self.lease.memory, memory)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.lease.returned.store(true, Ordering::Release);
    }
}

/// Space in a ring, to be filled from the front on any thread. Dropping it gives the space back.
///
/// Mapped GPU memory is often write-combined: write it in order, and avoid reading it.
///
/// The bytes cannot be reached after [`commit`](Self::commit):
///
/// ```compile_fail,E0505
/// let mut slice = voxweir_ring::Ring::with_capacity(8).reserve(4, 1).unwrap();
/// let bytes = slice.fill_remaining(0);
/// slice.commit();
/// bytes[0] = 1;
/// ```
///
/// ```
/// let mut slice = voxweir_ring::Ring::with_capacity(8).reserve(4, 1).unwrap();
/// let bytes = slice.fill_remaining(0);
/// bytes[0] = 1;
/// slice.commit();
/// ```
///
/// Nor can bytes be read before they are written:
///
/// ```compile_fail,E0308
/// let mut slice = voxweir_ring::Ring::with_capacity(8).reserve(4, 1).unwrap();
/// let byte: u8 = slice.unfilled_mut()[0];
/// ```
///
/// ```
/// let mut slice = voxweir_ring::Ring::with_capacity(8).reserve(4, 1).unwrap();
/// let byte: u8 = slice.fill_remaining(0)[0];
/// ```
#[derive(Debug)]
pub struct Slice {
    /// `None` for a slice of no bytes, which costs the ring nothing.
    loan: Option<Loan>,
    region: Region,
    filled: usize,
}

impl Slice {
    /// # Safety
    ///
    /// `region` lies in the loan's memory, and is the loan's alone until that is dropped.
    pub(crate) unsafe fn new(loan: Option<Loan>, region: Region) -> Self {
        Self {
            loan,
            region,
            filled: 0,
        }
    }

    /// The bytes that were reserved.
    pub fn capacity(&self) -> usize {
        self.region.len()
    }

    /// The bytes that are not yet filled.
    pub fn remaining(&self) -> usize {
        self.region.len() - self.filled
    }

    #[inline]
    fn all_mut(&mut self) -> &mut [MaybeUninit<u8>] {
        match &self.loan {
            // SAFETY: the region is this slice's alone, and the result borrows the slice.
            Some(loan) => unsafe { loan.lease.memory.bytes_mut(self.region.range()) },
            None => &mut [],
        }
    }

    /// Appends `bytes` to what has been filled.
    ///
    /// # Errors
    ///
    /// If they do not all fit. Nothing is written.
    #[inline]
    pub fn append(&mut self, bytes: &[u8]) -> Result<(), OverflowError> {
        let overflow = OverflowError {
            requested: bytes.len(),
            remaining: self.remaining(),
        };
        let ring_capacity = (self.loan.as_ref()).map_or(0, |loan| loan.lease.memory.len());
        let target = self.unfilled_mut().get_mut(..bytes.len());
        copy(target.ok_or(overflow)?, bytes, ring_capacity);
        self.filled += bytes.len();
        Ok(())
    }

    /// Fills the rest with `value`, and returns that part, to be written in any order.
    pub fn fill_remaining(&mut self, value: u8) -> &mut [u8] {
        self.unfilled_mut().fill(MaybeUninit::new(value));
        let start = std::mem::replace(&mut self.filled, self.region.len());
        &mut self.filled_mut()[start..]
    }

    /// The part that has been filled.
    pub fn filled_mut(&mut self) -> &mut [u8] {
        let filled = self.filled;
        // SAFETY: the first `filled` bytes have been written.
        unsafe { self.all_mut()[..filled].assume_init_mut() }
    }

    /// The part that has not been filled. Write a prefix of it, then [`advance`](Self::advance).
    #[inline]
    pub fn unfilled_mut(&mut self) -> &mut [MaybeUninit<u8>] {
        let filled = self.filled;
        &mut self.all_mut()[filled..]
    }

    /// Counts `len` more bytes as filled.
    ///
    /// # Safety
    ///
    /// The first `len` bytes of [`unfilled_mut`](Self::unfilled_mut) have been written.
    ///
    /// # Panics
    ///
    /// If fewer than `len` bytes remain.
    pub unsafe fn advance(&mut self, len: usize) {
        assert!(len <= self.remaining(), "advanced past the end of a slice");
        self.filled += len;
    }

    /// Gives up access. Only the filled bytes are committed, so it is fine to reserve too much.
    ///
    /// Call it on the thread that wrote them. It fences that thread's stores, so that they reach
    /// write-combined memory before another thread can submit them.
    #[inline]
    pub fn commit(mut self) -> Committed {
        Committed {
            loan: self.end_writing(),
            region: self.region.truncated(self.filled),
        }
    }

    #[inline]
    fn end_writing(&mut self) -> Option<Loan> {
        (self.loan.take()).inspect(|loan| loan.lease.memory.fence_stores())
    }
}

impl Drop for Slice {
    /// A store that was still on its way could land on the bytes of the next borrower.
    #[inline]
    fn drop(&mut self) {
        self.end_writing();
    }
}

impl io::Write for Slice {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = bytes.len().min(self.remaining());
        self.append(&bytes[..len]).map_err(io::Error::other)?;
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A filled slice on its way to [`Ring::submit`](crate::Ring::submit). Dropping it gives the space
/// back instead.
#[derive(Debug)]
pub struct Committed {
    pub(crate) loan: Option<Loan>,
    pub(crate) region: Region,
}

impl Committed {
    /// The bytes that were filled.
    pub fn len(&self) -> usize {
        self.region.len()
    }

    /// Whether no bytes were filled.
    pub fn is_empty(&self) -> bool {
        self.region.is_empty()
    }
}
