//! What the base world has said "not yet" to, until it is time to ask again.

use std::collections::VecDeque;

/// After each refusal the wait doubles, up to 2⁴ frames.
const MOST_DOUBLINGS: u8 = 4;

pub(super) struct BackOff<T> {
    /// By how many frames they have yet to wait, less one.
    waiting: VecDeque<Vec<T>>,
}

impl<T> Default for BackOff<T> {
    fn default() -> Self {
        let waiting = (0..1 << MOST_DOUBLINGS).map(|_| Vec::new()).collect();
        Self { waiting }
    }
}

impl<T> BackOff<T> {
    /// `refusals` is how many the item has had in a row before this one.
    pub(super) fn put_off(&mut self, item: T, refusals: u8) {
        self.waiting[(1 << refusals.min(MOST_DOUBLINGS)) - 1].push(item);
    }

    /// Moves on by a frame, and returns what is due.
    pub(super) fn advance(&mut self) -> Vec<T> {
        self.waiting.push_back(Vec::new());
        self.waiting.pop_front().unwrap_or_default()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.waiting.iter().flatten()
    }

    pub(super) fn len(&self) -> usize {
        self.waiting.iter().map(Vec::len).sum()
    }
}
