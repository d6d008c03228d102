//! The owner's side: taking space, and getting it back.

use std::collections::VecDeque;
use std::mem;
use std::ptr::NonNull;

use crate::copy::copy;
use crate::cursor::Cursor;
use crate::memory::Memory;
use crate::slice::{Lease, Loan};
use crate::sync::Arc;
use crate::{Committed, Reader, Region, ReserveError, Slice};

/// The capacity of [`Ring::new`]: 64 MiB.
pub const DEFAULT_CAPACITY: usize = 64 << 20;

/// A run of occupied bytes, padding included.
#[derive(Debug)]
struct Entry {
    cost: usize,
    holder: Holder,
}

#[derive(Debug)]
enum Holder {
    /// The device, until its counter reaches this value.
    Device(u64),
    /// A [`Slice`] or a [`Committed`], until it is submitted or dropped.
    Borrower(Arc<Lease>),
}

/// A staging ring of fixed capacity. See the [crate's front page](crate).
///
/// An alignment applies to the offset from the start of the memory. It need not be a power of two,
/// since a texel may take 12 bytes; 0 means the same as 1.
#[derive(Debug)]
pub struct Ring {
    memory: Arc<Memory>,
    cursor: Cursor,
    /// Oldest first. The costs add up to the cursor's used bytes.
    entries: VecDeque<Entry>,
    /// How many entries have left the front.
    reclaimed_entries: u64,
    spare_leases: Vec<Arc<Lease>>,
    /// The highest counter value reported so far.
    completed: Option<u64>,
}

impl Default for Ring {
    fn default() -> Self {
        Self::new()
    }
}

impl Ring {
    /// Makes a ring over [`DEFAULT_CAPACITY`] bytes of the heap.
    pub fn new() -> Self {
        Self::with_capacity(DEFAULT_CAPACITY)
    }

    /// Makes a ring over `capacity` bytes of the heap, which last until the ring, its slices and
    /// its readers are all gone.
    pub fn with_capacity(capacity: usize) -> Self {
        Self::over(Memory::on_heap(capacity))
    }

    /// Makes a ring over memory that the caller owns, such as a mapped GPU buffer. The memory need
    /// not be initialised.
    ///
    /// # Safety
    ///
    /// - The `capacity` bytes at `start` are one allocation, which any thread may read and write.
    /// - They stay valid for as long as the ring, a [`Slice`] or a [`Reader`] of it is used. Slices
    ///   can outlive the ring: see that [`lent_slices`](Self::lent_slices) is 0 before unmapping.
    /// - Nothing else writes them, and the device reads only the [`Region`]s that the ring returns.
    /// - The counter tells the truth. When a value is passed to [`reclaim`](Self::reclaim), the
    ///   device has finished with every region staged for that value or a lower one, and no region
    ///   that it is to read is staged for such a value afterwards.
    pub unsafe fn from_raw_parts(start: NonNull<u8>, capacity: usize) -> Self {
        // SAFETY: the same contract.
        Self::over(unsafe { Memory::borrowed(start, capacity) })
    }

    fn over(memory: Memory) -> Self {
        Self {
            cursor: Cursor::new(memory.len()),
            memory: Arc::new(memory),
            entries: VecDeque::with_capacity(64),
            reclaimed_entries: 0,
            spare_leases: Vec::new(),
            completed: None,
        }
    }

    /// Copies `bytes` in, and keeps them until the counter reaches `until`.
    ///
    /// # Errors
    ///
    /// If there is no room now, or never will be.
    #[inline]
    pub fn push(
        &mut self,
        bytes: &[u8],
        alignment: usize,
        until: u64,
    ) -> Result<Region, ReserveError> {
        if bytes.is_empty() {
            return Ok(Region::EMPTY);
        }
        let (region, cost) = self.take(bytes.len(), alignment)?;
        match self.entries.back_mut() {
            Some(Entry {
                cost: run,
                holder: Holder::Device(value),
            }) if *value == until => *run += cost,
            _ => self.entries.push_back(Entry {
                cost,
                holder: Holder::Device(until),
            }),
        }
        // SAFETY: the cursor has just granted this region, so it is in bounds and nobody else's.
        let target = unsafe { self.memory.bytes_mut(region.range()) };
        copy(target, bytes, self.capacity());
        Ok(region)
    }

    /// Lends out `len` bytes, to be filled in place on any thread.
    ///
    /// # Errors
    ///
    /// If there is no room now, or never will be.
    pub fn reserve(&mut self, len: usize, alignment: usize) -> Result<Slice, ReserveError> {
        if len == 0 {
            // SAFETY: there are no bytes to share.
            return Ok(unsafe { Slice::new(None, Region::EMPTY) });
        }
        let (region, cost) = self.take(len, alignment)?;
        let lease = (self.spare_leases.pop())
            .unwrap_or_else(|| Arc::new(Lease::new(Arc::clone(&self.memory))));
        let entry = self.reclaimed_entries + self.entries.len() as u64;
        let loan = Loan::new(Arc::clone(&lease), entry);
        self.entries.push_back(Entry {
            cost,
            holder: Holder::Borrower(lease),
        });
        // SAFETY: the entry keeps the region from everyone else until the loan is dropped.
        Ok(unsafe { Slice::new(Some(loan), region) })
    }

    #[inline]
    fn take(&mut self, len: usize, alignment: usize) -> Result<(Region, usize), ReserveError> {
        match self.cursor.take(len, alignment) {
            Some(taken) => Ok(taken),
            None => self.take_after_collecting(len, alignment),
        }
    }

    /// Slices may have been dropped since the last reclaim.
    #[cold]
    fn take_after_collecting(
        &mut self,
        len: usize,
        alignment: usize,
    ) -> Result<(Region, usize), ReserveError> {
        if len > self.capacity() {
            return Err(ReserveError::NeverFits {
                requested: len,
                capacity: self.capacity(),
            });
        }
        self.collect();
        self.cursor.take(len, alignment).ok_or(ReserveError::Full)
    }

    /// Keeps a committed slice's bytes until the counter reaches `until`, and says where they are.
    ///
    /// # Panics
    ///
    /// If the slice came from another ring; see [`owns`](Self::owns).
    pub fn submit(&mut self, committed: Committed, until: u64) -> Region {
        assert!(self.owns(&committed), "the slice came from another ring");
        if let Some(loan) = committed.loan {
            let entry = &mut self.entries[(loan.entry - self.reclaimed_entries) as usize];
            if let Holder::Borrower(lease) = mem::replace(&mut entry.holder, Holder::Device(until))
            {
                self.spare_leases.push(lease);
            }
        }
        committed.region
    }

    /// Whether [`submit`](Self::submit) accepts this slice. Any ring accepts a reservation of no
    /// bytes.
    pub fn owns(&self, committed: &Committed) -> bool {
        (committed.loan.as_ref()).is_none_or(|loan| loan.is_of(&self.memory))
    }

    /// Reports that the counter has reached `completed`, and frees space, oldest first, up to the
    /// first bytes that are still needed. A value lower than an earlier one counts as that one.
    pub fn reclaim(&mut self, completed: u64) {
        self.completed = self.completed.max(Some(completed));
        self.collect();
    }

    fn collect(&mut self) {
        let completed = self.completed;
        while let Some(entry) = self.entries.pop_front_if(|entry| match &entry.holder {
            Holder::Device(until) => Some(*until) <= completed,
            Holder::Borrower(lease) => lease.is_returned(),
        }) {
            self.cursor.release(entry.cost);
            self.reclaimed_entries += 1;
            if let Holder::Borrower(lease) = entry.holder {
                self.spare_leases.push(lease);
            }
        }
    }

    /// The size of the ring's memory, which never changes.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.cursor.capacity()
    }

    /// The bytes that have not been reclaimed, padding included.
    pub fn used(&self) -> usize {
        self.cursor.used()
    }

    /// The largest request with this alignment that is sure to be granted now.
    pub fn largest_free(&self, alignment: usize) -> usize {
        self.cursor.largest_free(alignment)
    }

    /// Counts the slices that are neither submitted nor dropped. At 0, no borrower can touch the
    /// memory.
    pub fn lent_slices(&self) -> usize {
        let is_lent = |entry: &&Entry| match &entry.holder {
            Holder::Device(_) => false,
            Holder::Borrower(lease) => !lease.is_returned(),
        };
        self.entries.iter().filter(is_lent).count()
    }

    /// The start of the memory, for a device that takes addresses.
    pub fn as_ptr(&self) -> *const u8 {
        self.memory.start().as_ptr()
    }

    /// Makes a handle through which another thread can play the device.
    pub fn reader(&self) -> Reader {
        Reader {
            memory: Arc::clone(&self.memory),
        }
    }
}
