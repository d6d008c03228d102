//! A set of positions, at a bit each, so that it stays in the cache when the map does not.

#[derive(Default)]
pub(crate) struct PositionSet {
    words: Vec<u64>,
}

impl PositionSet {
    #[inline]
    pub(crate) fn contains(&self, position: usize) -> bool {
        let word = self.words.get(position / 64);
        word.is_some_and(|word| word >> (position % 64) & 1 != 0)
    }

    /// Says whether the position is new to the set.
    #[inline]
    pub(crate) fn insert(&mut self, position: usize) -> bool {
        if position / 64 >= self.words.len() {
            self.grow_to_hold(position);
        }
        let (word, bit) = (&mut self.words[position / 64], 1 << (position % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// Says whether the position was in the set.
    #[inline]
    pub(crate) fn remove(&mut self, position: usize) -> bool {
        let bit = 1 << (position % 64);
        let word = self.words.get_mut(position / 64);
        word.is_some_and(|word| std::mem::replace(word, *word & !bit) & bit != 0)
    }

    /// Empties the set, at a cost that follows its `members`, all of which must be listed.
    pub(crate) fn clear(&mut self, members: &[u32]) {
        if self.words.len() <= 4 * members.len() {
            self.words.fill(0);
        } else {
            for &position in members {
                self.words[position as usize / 64] = 0;
            }
        }
    }

    #[cold]
    fn grow_to_hold(&mut self, position: usize) {
        self.words.resize(position / 64 + 1, 0);
    }
}
