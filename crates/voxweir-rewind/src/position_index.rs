//! A hash index from keys to positions, in which a look-up reads one cache line.
//!
//! Updating scattered keys is bound by cache misses. A Swiss table keeps its tags apart from its
//! slots, and so takes two, of which the second cannot be asked for before the first has come. Here
//! a group has both, and its address follows from the hash alone.

use crate::intrinsics::{bytes_equal_to, prefetch};

const SLOTS: usize = 12;
/// The index grows past this many positions for each group, when one in twenty is displaced.
const FULLEST: usize = 10;
/// The tag of a slot that is not in use.
const EMPTY: u8 = 0;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Group {
    /// A tag for each slot, and then the count of [`displaced`](Self::displaced) positions.
    head: [u8; 16],
    positions: [u32; SLOTS],
}

impl Group {
    /// A bit for each slot that has this tag.
    #[inline(always)]
    fn slots_tagged(&self, tag: u8) -> u32 {
        bytes_equal_to(self.head, tag) & ((1 << SLOTS) - 1)
    }

    /// How many positions found this group full, and are in a later one.
    #[inline(always)]
    fn displaced(&self) -> u32 {
        let [.., a, b, c, d] = self.head;
        u32::from_ne_bytes([a, b, c, d])
    }

    fn set_displaced(&mut self, count: u32) {
        self.head[SLOTS..].copy_from_slice(&count.to_ne_bytes());
    }
}

#[inline(always)]
fn tag(hash: u64) -> u8 {
    // A hasher that makes a `usize` leaves the upper half empty on a 32-bit machine.
    ((hash as usize >> (usize::BITS - 8)) as u8).max(EMPTY + 1)
}

/// Holds no keys: its user hashes and compares them.
pub(crate) struct PositionIndex {
    /// A power of two of them.
    groups: Vec<Group>,
}

impl PositionIndex {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        let groups = capacity.div_ceil(FULLEST).next_power_of_two();
        Self {
            groups: vec![Group::default(); groups],
        }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.groups.len() * FULLEST
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        hash as usize & (self.groups.len() - 1)
    }

    /// Every group once, in the order in which a hash tries them.
    #[inline(always)]
    fn probe(&self, hash: u64) -> impl Iterator<Item = usize> + use<> {
        let (count, home) = (self.groups.len(), self.home(hash));
        let stride = 2 * usize::from(tag(hash)) + 1;
        (0..count).map(move |step| home.wrapping_add(step.wrapping_mul(stride)) & (count - 1))
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: u64) {
        prefetch(self.groups.as_ptr().wrapping_add(self.home(hash)));
    }

    /// The likeliest position for a hash, found with no branch. It may be any number at all.
    #[inline(always)]
    pub(crate) fn guess(&self, hash: u64) -> usize {
        let group = &self.groups[self.home(hash)];
        let slots = group.slots_tagged(tag(hash)) | 1 << (SLOTS - 1);
        group.positions[slots.trailing_zeros() as usize] as usize
    }

    /// The group and the slot of the position that `matches`.
    #[inline(always)]
    fn locate(&self, hash: u64, mut matches: impl FnMut(usize) -> bool) -> Option<(usize, usize)> {
        for at in self.probe(hash) {
            let group = &self.groups[at];
            let mut slots = group.slots_tagged(tag(hash));
            while slots != 0 {
                let slot = slots.trailing_zeros() as usize;
                if matches(group.positions[slot] as usize) {
                    return Some((at, slot));
                }
                slots &= slots - 1;
            }
            if group.displaced() == 0 {
                break;
            }
        }
        None
    }

    #[inline]
    pub(crate) fn find(&self, hash: u64, matches: impl FnMut(usize) -> bool) -> Option<usize> {
        let (group, slot) = self.locate(hash, matches)?;
        Some(self.groups[group].positions[slot] as usize)
    }

    /// Adds a position, for which there must be [room](Self::capacity).
    #[inline]
    pub(crate) fn insert(&mut self, hash: u64, position: usize) {
        for at in self.probe(hash) {
            let group = &mut self.groups[at];
            let empty = group.slots_tagged(EMPTY);
            if empty != 0 {
                let slot = empty.trailing_zeros() as usize;
                (group.head[slot], group.positions[slot]) = (tag(hash), position as u32);
                return;
            }
            group.set_displaced(group.displaced() + 1);
        }
        unreachable!("an index within its capacity has an empty slot");
    }

    #[inline]
    pub(crate) fn remove(&mut self, hash: u64, position: usize) {
        let Some((group, slot)) = self.locate(hash, |at| at == position) else {
            return;
        };
        self.groups[group].head[slot] = EMPTY;
        for at in self.probe(hash).take_while(|&at| at != group) {
            let passed = &mut self.groups[at];
            passed.set_displaced(passed.displaced() - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Few hashes make long chains of full groups, and equal tags.
    #[test]
    fn it_finds_what_a_list_holds_however_badly_keys_hash() {
        for different_hashes in [1, 3, 40, u64::MAX] {
            let hash = |position: usize| {
                (position as u64 % different_hashes).wrapping_mul(0x9E37_79B9_7F4A_7C15)
            };
            let mut index = PositionIndex::with_capacity(160);
            let (mut held, mut random) = ([false; 240], 1_u64);
            for _ in 0..3000 {
                random = random
                    .wrapping_mul(6_364_136_223_846_793_005)
                    .wrapping_add(1);
                let position = (random >> 40) as usize % held.len();
                let found = index.find(hash(position), |at| at == position);
                assert_eq!(found, held[position].then_some(position));
                let is_full = held.iter().filter(|&&it| it).count() == index.capacity();
                if !held[position] && !is_full {
                    index.insert(hash(position), position);
                    held[position] = true;
                } else if held[position] && random >> 62 == 0 {
                    index.remove(hash(position), position);
                    held[position] = false;
                }
            }
            for position in (0..held.len()).filter(|&at| held[at]) {
                index.remove(hash(position), position);
            }
            assert!(index.groups.iter().all(|group| group.head == [0; 16]));
        }
    }
}
