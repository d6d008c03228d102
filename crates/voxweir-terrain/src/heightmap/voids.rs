//! The set of pixels that have no ground.

/// A bit for each pixel up to the last void, so a field with none pays nothing.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Voids(Vec<u64>);

impl Voids {
    pub(super) fn insert(&mut self, index: usize) {
        if index / 64 >= self.0.len() {
            self.0.resize(index / 64 + 1, 0);
        }
        self.0[index / 64] |= 1 << (index % 64);
    }

    #[inline]
    pub(super) fn contains(&self, index: usize) -> bool {
        (self.0.get(index / 64)).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }
}
