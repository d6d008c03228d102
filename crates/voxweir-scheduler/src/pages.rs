//! A queue that changes hands a page at a time, so that a lock is never held for a long copy.

use std::collections::VecDeque;
use std::mem;

/// A deposit of up to this many items is copied onto the last page; a larger one becomes a page.
const LARGEST_COPY: usize = 64;
/// A page takes no more copies once it has this many items.
const PAGE_LENGTH: usize = 1024;
/// How many emptied pages each holder keeps for reuse.
const SPARE_PAGES: usize = 4;

pub(crate) struct Pages<T> {
    /// None of these is empty.
    filled: VecDeque<VecDeque<T>>,
    spare: Vec<VecDeque<T>>,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self {
            filled: VecDeque::new(),
            spare: Vec::new(),
        }
    }
}

impl<T> Pages<T> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.filled.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.filled.iter().map(VecDeque::len).sum()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.filled.iter().flatten()
    }

    /// Moves all of `items` to the back.
    pub(crate) fn deposit(&mut self, items: &mut VecDeque<T>) {
        match self.filled.back_mut() {
            _ if items.is_empty() => {}
            Some(last) if items.len() <= LARGEST_COPY && last.len() < PAGE_LENGTH => {
                last.append(items)
            }
            _ => self
                .filled
                .push_back(mem::replace(items, self.spare.pop().unwrap_or_default())),
        }
    }

    /// Moves all of `source` to the back, and gives it emptied pages in return.
    pub(crate) fn take_from(&mut self, source: &mut Self) {
        self.filled.append(&mut source.filled);
        let wanted = SPARE_PAGES.saturating_sub(source.spare.len());
        source
            .spare
            .extend(self.spare.drain(self.spare.len().saturating_sub(wanted)..));
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T> {
        let page = self.filled.front_mut()?;
        let item = page.pop_front();
        if page.is_empty() {
            self.retire_first_page();
        }
        item
    }

    #[cold]
    fn retire_first_page(&mut self) {
        if let Some(mut page) = self.filled.pop_front()
            && self.spare.len() < SPARE_PAGES
        {
            // Rewinds the ring, so that the page is next filled from its start.
            page.clear();
            self.spare.push(page);
        }
    }
}
