//! A request's place in its queue, and how to sort many of them.

use std::cmp::Ordering;

use crate::RequestId;

/// Fewer tickets than this are sorted by comparing them.
const FEWEST_FOR_RADIX: usize = 48;
const WIDEST_DIGIT: u32 = 11;
const INFINITE: u64 = f64::INFINITY.to_bits();

/// The bits of a squared distance. Those of floats that are not negative sort as the floats do.
pub(crate) type Distance = u64;

/// A request's place within its priority: by distance, then by when it was submitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ticket {
    pub(crate) distance: Distance,
    pub(crate) id: RequestId,
}

impl Ticket {
    #[inline]
    pub(crate) fn new(squared_distance: f64, id: RequestId) -> Self {
        Self {
            distance: squared_distance.to_bits(),
            id,
        }
    }

    /// One number compares without a branch.
    #[inline]
    pub(crate) fn rank(self) -> i128 {
        i128::from(self.distance) << 64 | i128::from(self.id.bits())
    }
}

impl Ord for Ticket {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Ticket {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A ticket's index, and its distance cut down to two digits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    digits: [u16; 2],
    index: u32,
}

impl Entry {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }
}

/// Sorts tickets in linear time, by two digits of their distances. Only ties are then compared in full.
#[derive(Default)]
pub(crate) struct Sorter {
    entries: Vec<Entry>,
    scratch: Vec<Entry>,
    /// By value of a digit, for both digits: where the next entry with that value goes.
    starts: Vec<[u32; 2]>,
}

impl Sorter {
    /// The indices of `items`, with the best ticket first.
    #[inline]
    pub(crate) fn order<T>(&mut self, items: &[T], ticket: impl Fn(&T) -> Ticket) -> &[Entry] {
        self.entries.clear();
        if items.len() < FEWEST_FOR_RADIX {
            let digits = [0; 2];
            let indices = 0..items.len() as u32;
            self.entries
                .extend(indices.map(|index| Entry { digits, index }));
        } else {
            self.count_digits(items.iter().map(|item| ticket(item).distance));
            self.scratch.resize(items.len(), Entry::default());
            distribute::<0>(&self.entries, &mut self.starts, &mut self.scratch);
            distribute::<1>(&self.scratch, &mut self.starts, &mut self.entries);
        }
        for ties in self.entries.chunk_by_mut(|a, b| a.digits == b.digits) {
            if ties.len() > 1 {
                ties.sort_unstable_by_key(|entry| ticket(&items[entry.index()]));
            }
        }
        &self.entries
    }

    /// Fills `entries` and `starts`, with digits that spread the tickets over their whole range.
    fn count_digits(&mut self, distances: impl ExactSizeIterator<Item = Distance> + Clone) {
        let width = (distances.len().ilog2() + 1).min(WIDEST_DIGIT);
        let (floor, ceiling) = span(distances.clone());
        let shift = (u64::BITS - (ceiling - floor).leading_zeros()).saturating_sub(2 * width);
        self.starts.clear();
        self.starts.resize(1 << width, [0; 2]);
        let starts = &mut self.starts[..];
        let entry = |(index, distance): (usize, Distance)| {
            let key = (distance.min(ceiling).saturating_sub(floor) >> shift) as usize;
            let (low, high) = (key & ((1 << width) - 1), key >> width);
            starts[low][0] += 1;
            starts[high][1] += 1;
            Entry {
                digits: [low as u16, high as u16],
                index: index as u32,
            }
        };
        self.entries.extend(distances.enumerate().map(entry));
        let mut next = [0; 2];
        for start in starts {
            (*start, next) = (next, [next[0] + start[0], next[1] + start[1]]);
        }
    }
}

/// A range that holds every distance but zero and infinity, which are common and would stretch it.
fn span(distances: impl Iterator<Item = Distance>) -> (Distance, Distance) {
    let (mut floor, mut ceiling) = (u64::MAX, 0);
    for distance in distances {
        floor = floor.min(distance.wrapping_sub(1));
        ceiling = ceiling.max(if distance < INFINITE { distance } else { 0 });
    }
    (floor.min(ceiling), ceiling + 1)
}

/// One stable pass of a radix sort.
fn distribute<const DIGIT: usize>(from: &[Entry], starts: &mut [[u32; 2]], to: &mut [Entry]) {
    for &entry in from {
        let start = &mut starts[usize::from(entry.digits[DIGIT])][DIGIT];
        to[*start as usize] = entry;
        *start += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tickets_sort_as_they_compare_however_their_distances_are_spread() {
        let spreads: [fn(u64) -> f64; 6] = [
            |_| 0.0,
            |_| f64::INFINITY,
            |random| (random % 5) as f64,
            |random| 1e9 + (random % 4096) as f64 * 1e-6,
            |random| f64::from_bits(random % INFINITE),
            |random| [0.0, f64::INFINITY, f64::MAX, (random >> 40) as f64][random as usize % 4],
        ];
        let mut sorter = Sorter::default();
        for (spread, count) in spreads.into_iter().flat_map(|spread| {
            [0, 1, FEWEST_FOR_RADIX - 1, FEWEST_FOR_RADIX, 5000, 300].map(|count| (spread, count))
        }) {
            let ticket = |index: u64| {
                let random = index.wrapping_mul(0x9E37_79B9_7F4A_7C15);
                Ticket::new(spread(random ^ random >> 29), RequestId::from_bits(random))
            };
            let mut tickets: Vec<Ticket> = (1..=count as u64).map(ticket).collect();
            let sorted: Vec<Ticket> = sorter
                .order(&tickets, |&it| it)
                .iter()
                .map(|it| tickets[it.index()])
                .collect();
            tickets.sort();
            assert_eq!(sorted, tickets);
        }
    }
}
