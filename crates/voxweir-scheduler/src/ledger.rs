//! The main thread's record of which requests are outstanding. No other thread sees it.

use std::num::NonZeroU64;

const SLOT_BITS: u32 = 24;
pub(crate) const MAX_CAPACITY: usize = 1 << SLOT_BITS;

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

/// Something that is sent to the process thread at most once for each request.
#[derive(Clone, Copy)]
pub(crate) enum Amendment {
    Cancel = 1,
    Expedite = 2,
}

/// An id with its slot bits, which the index makes redundant, reused for amendments.
type Record = u64;

const SEQUENCE_STEP: u64 = 1 << SLOT_BITS;
const SEQUENCE_MASK: u64 = !(SEQUENCE_STEP - 1);

pub(crate) struct Ledger {
    records: Vec<Record>,
    /// A bit for each record, set if it is free. Slots are handed out in rising order, round and
    /// round, so that every thread writes its tables front to back.
    free: Vec<u64>,
    /// The word of `free` that slots are being taken from.
    cursor: usize,
    outstanding: usize,
    sequence: u64,
    capacity: usize,
}

impl Ledger {
    pub(crate) fn new(capacity: usize) -> Self {
        Self {
            records: vec![0; 64],
            free: vec![u64::MAX],
            cursor: 0,
            outstanding: 0,
            sequence: 0,
            capacity,
        }
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub(crate) fn outstanding(&self) -> usize {
        self.outstanding
    }

    /// A new id, unless the ledger is full.
    #[inline]
    pub(crate) fn open(&mut self) -> Option<RequestId> {
        if self.outstanding == self.capacity {
            return None;
        }
        if self.free[self.cursor] == 0 {
            self.find_free_word();
        }
        let word = &mut self.free[self.cursor];
        let slot = self.cursor * 64 + word.trailing_zeros() as usize;
        *word &= *word - 1;
        self.outstanding += 1;
        self.sequence = self.sequence.wrapping_add(SEQUENCE_STEP).max(SEQUENCE_STEP);
        self.records[slot] = self.sequence;
        Some(RequestId::from_bits(self.sequence | slot as u64))
    }

    #[cold]
    fn find_free_word(&mut self) {
        // Keeping an eighth of the slots free keeps the search short on average.
        let slots = self.records.len();
        if self.outstanding > slots - slots / 8 && slots < MAX_CAPACITY {
            self.cursor = self.free.len();
            self.free.push(u64::MAX);
            self.records.resize(slots + 64, 0);
        }
        while self.free[self.cursor] == 0 {
            self.cursor = if self.cursor + 1 == self.free.len() {
                0
            } else {
                self.cursor + 1
            };
        }
    }

    #[inline]
    pub(crate) fn close(&mut self, id: RequestId) {
        self.free[id.slot() / 64] |= 1 << (id.slot() % 64);
        self.outstanding -= 1;
    }

    #[inline]
    pub(crate) fn is_outstanding(&self, id: RequestId) -> bool {
        (self.records.get(id.slot())).is_some_and(|record| {
            self.free[id.slot() / 64] >> (id.slot() % 64) & 1 == 0
                && (record ^ id.bits()) & SEQUENCE_MASK == 0
        })
    }

    /// Notes an amendment. Returns whether the request is outstanding and did not have it yet.
    #[inline]
    pub(crate) fn amend(&mut self, id: RequestId, amendment: Amendment) -> bool {
        let flag = amendment as u64;
        let is_news = self.is_outstanding(id) && self.records[id.slot()] & flag == 0;
        if is_news {
            self.records[id.slot()] |= flag;
        }
        is_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_stay_distinct_when_the_sequence_wraps() {
        let mut ledger = Ledger::new(1);
        ledger.sequence = SEQUENCE_MASK - SEQUENCE_STEP;
        let last = ledger.open().unwrap();
        ledger.close(last);
        let first = ledger.open().unwrap();
        assert_eq!(first.slot(), 0);
        assert!(!ledger.amend(last, Amendment::Cancel));
        assert!(ledger.amend(first, Amendment::Cancel));
    }
}
