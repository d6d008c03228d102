//! A queue that takes another whole, without copying it.

use std::collections::VecDeque;

/// Growing one long queue would cost the main thread a copy and its page faults, under the lock.
pub(crate) struct Backlog<T> {
    /// None of them is empty.
    runs: VecDeque<VecDeque<T>>,
    len: usize,
}

impl<T> Default for Backlog<T> {
    fn default() -> Self {
        Self {
            runs: VecDeque::new(),
            len: 0,
        }
    }
}

impl<T> Backlog<T> {
    /// A run stays small enough for the allocator to reuse, and not to map afresh.
    const LONGEST_RUN: usize = 256;

    pub(crate) fn push_back(&mut self, item: T) {
        match self.runs.back_mut() {
            Some(run) if run.len() < Self::LONGEST_RUN => run.push_back(item),
            _ => self.runs.push_back([item].into()),
        }
        self.len += 1;
    }

    pub(crate) fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        items.into_iter().for_each(|item| self.push_back(item));
    }

    pub(crate) fn append(&mut self, later: &mut Self) {
        self.runs.append(&mut later.runs);
        self.len += std::mem::take(&mut later.len);
    }

    /// A run that this empties goes to `spent`, for the thread that allocated it to free.
    pub(crate) fn pop_front(&mut self, spent: &mut Vec<VecDeque<T>>) -> Option<T> {
        let item = self.runs.front_mut()?.pop_front();
        spent.extend(self.runs.pop_front_if(|run| run.is_empty()));
        self.len -= 1;
        item
    }

    /// The first items, as far as the end of their run.
    pub(crate) fn next_few(&self) -> impl Iterator<Item = &T> {
        self.runs.front().into_iter().flatten()
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }
}
