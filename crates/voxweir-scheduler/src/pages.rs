//! A queue that changes hands a page at a time, so that a lock is never held for a long copy and no
//! burst leaves a huge allocation behind.

use std::collections::VecDeque;

const PAGE_LENGTH: usize = 1024;
/// A page of up to this many items is copied onto the one before it, so that few are nearly empty.
const LARGEST_COPY: usize = 32;
/// How many emptied pages each holder keeps for reuse.
const SPARE_PAGES: usize = 16;

pub(crate) struct Pages<T> {
    /// None of these is empty.
    filled: VecDeque<VecDeque<T>>,
    spare: Vec<VecDeque<T>>,
    len: usize,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self {
            filled: VecDeque::new(),
            spare: Vec::new(),
            len: 0,
        }
    }
}

impl<T> Pages<T> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.filled.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.filled.iter().flatten()
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) {
        if self
            .filled
            .back()
            .is_none_or(|page| page.len() == PAGE_LENGTH)
        {
            self.open_page();
        }
        if let Some(page) = self.filled.back_mut() {
            page.push_back(item);
            self.len += 1;
        }
    }

    #[cold]
    fn open_page(&mut self) {
        // Only a page that follows a full one is likely to fill.
        let expected = if self.is_empty() { 0 } else { PAGE_LENGTH };
        let page = self
            .spare
            .pop()
            .unwrap_or_else(|| VecDeque::with_capacity(expected));
        self.filled.push_back(page);
    }

    /// Moves all of `source` to the back, and gives it an emptied page for each that it loses.
    pub(crate) fn take_from(&mut self, source: &mut Self) {
        if source.is_empty() {
            return;
        }
        if let (Some(last), Some(first)) = (self.filled.back_mut(), source.filled.front_mut())
            && first.len() <= LARGEST_COPY.min(PAGE_LENGTH - last.len())
        {
            last.append(first);
            source.retire_first_page();
        }
        let owed = source.filled.len().min(SPARE_PAGES - source.spare.len());
        source
            .spare
            .extend(self.spare.drain(self.spare.len().saturating_sub(owed)..));
        self.filled.append(&mut source.filled);
        self.len += std::mem::take(&mut source.len);
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T> {
        let page = self.filled.front_mut()?;
        let item = page.pop_front();
        self.len -= 1;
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
