//! The main thread's record of which requests are outstanding. No other thread sees it.

use crate::id::{Lease, MAX_CAPACITY, SEQUENCE_STEP};
use crate::sync::MODELLED;
use crate::{RequestId, RequestIds};

/// Something that is sent to the process thread at most once for each request.
#[derive(Clone, Copy)]
pub(crate) enum Amendment {
    Cancel,
    Expedite,
}

const LAST_SEQUENCE: u64 = !(SEQUENCE_STEP - 1);
/// A model has only a few requests, and must see their slots used again.
const LONGEST_LEASE: usize = if MODELLED { 1 } else { 64 };

/// What is known of 64 slots.
#[derive(Clone, Copy, Default)]
struct Block {
    /// The latest lease of any of them, as it was given out.
    lease: Lease,
    /// For each kind of amendment, the slots whose requests have had it.
    amended: [u64; 2],
}

/// A frame's requests cost it a few words for each 64, so long as most have ended by the time that
/// their block is leased again.
pub(crate) struct Ledger {
    /// By block, a bit for each slot that is neither leased nor outstanding. Slots are leased in rising
    /// order, round and round, so that every thread writes its tables front to back.
    free: Vec<u64>,
    blocks: Vec<Block>,
    /// By slot, the ids that are outstanding from before their block's latest lease.
    stragglers: Vec<Option<RequestId>>,
    /// The block that slots are being leased from.
    cursor: usize,
    /// The ids that come next. There is room for them all.
    lease: Lease,
    /// The leases that the last call of `open_many` drew on.
    latest: Vec<Lease>,
    outstanding: usize,
    /// The first count of submissions that no lease has had.
    sequence: u64,
    capacity: usize,
}

impl Ledger {
    pub(crate) fn new(capacity: usize) -> Self {
        Self {
            free: vec![u64::MAX],
            blocks: vec![Block::default()],
            stragglers: vec![None; 64],
            cursor: 0,
            lease: Lease::default(),
            latest: Vec::new(),
            outstanding: 0,
            sequence: SEQUENCE_STEP,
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

    /// A new id, unless the ledger is full. `announce` is given the lease that it starts, if any.
    #[inline]
    pub(crate) fn open(&mut self, announce: impl FnOnce(Lease)) -> Option<RequestId> {
        if self.lease.slots == 0 {
            announce(self.renew_lease()?);
        }
        self.outstanding += 1;
        self.lease.pop()
    }

    /// Opens `count` ids, for which there must be room.
    pub(crate) fn open_many(&mut self, mut count: usize, mut announce: impl FnMut(Lease)) {
        self.latest.clear();
        self.latest.push(self.lease);
        while count > self.lease.len() {
            count -= self.lease.len();
            self.outstanding += self.lease.len();
            let lease = self.renew_lease().expect("the caller has found room");
            self.latest.push(lease);
            announce(lease);
        }
        self.outstanding += count;
        for _ in 0..count {
            self.lease.pop();
        }
    }

    /// The ids of the last call of [`open_many`](Self::open_many), which opened `count`.
    pub(crate) fn latest(&self, count: usize) -> RequestIds<'_> {
        RequestIds::new(&self.latest, count)
    }

    /// Replaces a lease that has been used up, unless the ledger is full.
    #[inline(never)]
    fn renew_lease(&mut self) -> Option<Lease> {
        let most = (self.capacity - self.outstanding).min(LONGEST_LEASE);
        if most == 0 {
            return None;
        }
        if self.sequence > LAST_SEQUENCE - 64 * SEQUENCE_STEP {
            self.sequence = SEQUENCE_STEP;
        }
        while self.free[self.cursor] == 0 {
            self.next_block();
        }
        let (free, block) = (&mut self.free[self.cursor], &mut self.blocks[self.cursor]);
        let mut slots = *free;
        for _ in most..slots.count_ones() as usize {
            slots ^= 1 << slots.ilog2();
        }
        let mut staying = block.lease.slots & !*free;
        while staying != 0 {
            let slot = self.cursor * 64 + staying.trailing_zeros() as usize;
            self.stragglers[slot] = block.lease.id_of(slot);
            staying &= staying - 1;
        }
        let base = self.sequence | (self.cursor * 64) as u64;
        self.lease = Lease { base, slots };
        *free &= !slots;
        *block = Block {
            lease: self.lease,
            amended: block.amended.map(|amended| amended & !slots),
        };
        self.sequence += self.lease.len() as u64 * SEQUENCE_STEP;
        Some(self.lease)
    }

    fn next_block(&mut self) {
        self.cursor += 1;
        if self.cursor < self.blocks.len() {
            return;
        }
        // Keeping an eighth of the slots free keeps the search short on average.
        let slots = self.stragglers.len();
        if self.outstanding > slots - slots / 8 && slots < MAX_CAPACITY {
            self.free.push(u64::MAX);
            self.blocks.push(Block::default());
            self.stragglers.resize(slots + 64, None);
        } else {
            self.cursor = 0;
        }
    }

    #[inline]
    pub(crate) fn close(&mut self, id: RequestId) {
        self.close_all([id].into_iter());
    }

    #[inline]
    pub(crate) fn close_all(&mut self, ids: impl ExactSizeIterator<Item = RequestId>) {
        self.outstanding -= ids.len();
        let free = &mut self.free[..];
        for id in ids {
            free[id.slot() / 64] |= 1 << (id.slot() % 64);
        }
    }

    #[inline]
    pub(crate) fn is_outstanding(&self, id: RequestId) -> bool {
        let slot = id.slot();
        self.blocks.get(slot / 64).is_some_and(|block| {
            self.free[slot / 64] >> (slot % 64) & 1 == 0
                && self.lease.id_of(slot).is_none()
                && block.lease.id_of(slot).or(self.stragglers[slot]) == Some(id)
        })
    }

    /// Notes an amendment. Returns whether the request is outstanding and did not have it yet.
    #[inline]
    pub(crate) fn amend(&mut self, id: RequestId, amendment: Amendment) -> bool {
        self.is_outstanding(id) && {
            let amended = &mut self.blocks[id.slot() / 64].amended[amendment as usize];
            let bit = 1 << (id.slot() % 64);
            std::mem::replace(amended, *amended | bit) & bit == 0
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn ids_stay_distinct_when_the_sequence_wraps() {
        let mut ledger = Ledger::new(1);
        ledger.sequence = LAST_SEQUENCE - 64 * SEQUENCE_STEP;
        let last = ledger.open(drop).unwrap();
        ledger.close(last);
        let first = ledger.open(drop).unwrap();
        assert_eq!((first.bits(), last.slot()), (SEQUENCE_STEP, 0));
        assert!(!ledger.amend(last, Amendment::Cancel));
        assert!(ledger.amend(first, Amendment::Cancel));
    }

    #[test]
    fn an_id_that_is_only_leased_is_not_outstanding() {
        let mut ledger = Ledger::new(9);
        ledger.open(drop);
        let next = { ledger.lease }.pop().unwrap();
        assert!(!ledger.is_outstanding(next));
        assert_eq!(ledger.open(drop), Some(next));
        assert!(ledger.is_outstanding(next));
    }

    #[test]
    fn the_slots_follow_what_is_outstanding_and_not_what_has_been() {
        let mut ledger = Ledger::new(1 << 20);
        for round in 0..2000 {
            ledger.open_many(100, drop);
            let ids: Vec<_> = ledger.latest(100).collect();
            // One of each round stays for good.
            ledger.close_all(ids[1..].iter().copied());
            assert!(ledger.stragglers.len() <= 2 * (round + 200));
        }
    }
}
