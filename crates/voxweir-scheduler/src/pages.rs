//! A queue that changes hands a page at a time, so that a lock is never held for a long copy.

use std::collections::VecDeque;
use std::mem;

const PAGE_LENGTH: usize = 1024;
/// A page of up to this many items is copied onto the one before it, so that few are nearly empty.
const LARGEST_COPY: usize = 32;
/// Each holder keeps emptied pages for reuse, up to about this much memory.
const SPARE_BYTES: usize = 4 << 20;

/// Items lie in `reading`, `filled` and `writing`, in that order.
pub(crate) struct Pages<T> {
    /// Empty in a holder that passes its items on rather than popping them.
    reading: VecDeque<T>,
    /// None of these is empty.
    filled: VecDeque<Vec<T>>,
    /// How many items `filled` holds.
    filled_items: usize,
    writing: Vec<T>,
    spare: Vec<Vec<T>>,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self {
            reading: VecDeque::new(),
            filled: VecDeque::new(),
            filled_items: 0,
            writing: Vec::new(),
            spare: Vec::new(),
        }
    }
}

impl<T> Pages<T> {
    const SPARE_PAGES: usize = SPARE_BYTES.div_ceil(PAGE_LENGTH * size_of::<T>());

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.reading.len() + self.filled_items + self.writing.len()
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) {
        if self.writing.len() == self.writing.capacity() {
            self.make_room();
        }
        self.writing.push(item);
    }

    #[inline(always)]
    pub(crate) fn extend(&mut self, items: impl ExactSizeIterator<Item = T>) {
        // Items that fit one page are written by a loop that checks nothing.
        if items.len() > PAGE_LENGTH {
            return items.for_each(|item| self.push(item));
        }
        if self.writing.len() + items.len() > PAGE_LENGTH {
            self.close_page();
        } else if self.writing.capacity() == 0 {
            self.make_room();
        }
        self.writing.extend(items);
    }

    #[cold]
    fn make_room(&mut self) {
        if self.writing.len() >= PAGE_LENGTH {
            self.close_page();
            // Only a page that follows a full one is likely to fill.
            self.writing.reserve(PAGE_LENGTH);
        } else if self.writing.capacity() == 0 {
            self.writing = self.spare.pop().unwrap_or_default();
        }
    }

    fn close_page(&mut self) {
        if !self.writing.is_empty() {
            let page = mem::replace(&mut self.writing, self.spare.pop().unwrap_or_default());
            self.filled_items += page.len();
            self.filled.push_back(page);
        }
    }

    /// Moves all of `source` to the back, and gives it an emptied page for each that it loses.
    #[inline]
    pub(crate) fn take_from(&mut self, source: &mut Self) {
        if !source.is_empty() {
            self.take_pages_from(source);
        }
    }

    fn take_pages_from(&mut self, source: &mut Self) {
        debug_assert!(source.reading.is_empty());
        let room = PAGE_LENGTH.saturating_sub(self.writing.len());
        if !self.writing.is_empty()
            && source.filled.is_empty()
            && source.writing.len() <= LARGEST_COPY.min(room)
        {
            self.writing.append(&mut source.writing);
            return;
        }
        self.close_page();
        mem::swap(&mut self.writing, &mut source.writing);
        let lost = source.filled.len() + usize::from(source.writing.capacity() == 0);
        let owed = lost.min(Self::SPARE_PAGES - source.spare.len());
        let kept = self.spare.len().saturating_sub(owed);
        source.spare.extend(self.spare.drain(kept..));
        self.filled.append(&mut source.filled);
        self.filled_items += mem::take(&mut source.filled_items);
    }

    #[inline]
    pub(crate) fn front(&mut self) -> Option<&T> {
        if self.reading.is_empty() && !self.is_empty() {
            self.turn_page();
        }
        self.reading.front()
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T> {
        if self.reading.is_empty() {
            self.front()?;
        }
        self.reading.pop_front()
    }

    #[cold]
    fn turn_page(&mut self) {
        let emptied = mem::take(&mut self.reading).into();
        self.recycle(emptied);
        if self.filled.is_empty() {
            self.close_page();
        }
        let page = self.filled.pop_front().unwrap_or_default();
        self.filled_items -= page.len();
        self.reading = page.into();
    }

    /// Pops everything. It is quicker than [`pop`](Self::pop), and a holder uses only one of them.
    #[inline(always)]
    pub(crate) fn drain(&mut self, mut take: impl FnMut(T)) {
        debug_assert!(self.reading.is_empty());
        self.close_page();
        while let Some(mut page) = self.filled.pop_front() {
            self.filled_items -= page.len();
            for item in page.drain(..) {
                take(item);
            }
            self.recycle(page);
        }
    }

    /// Lends each page in turn to `take`, which must empty it.
    #[inline(always)]
    pub(crate) fn pop_pages(&mut self, mut take: impl FnMut(&mut Vec<T>)) {
        while self.front().is_some() {
            let mut page = mem::take(&mut self.reading).into();
            take(&mut page);
            self.recycle(page);
        }
    }

    fn recycle(&mut self, emptied: Vec<T>) {
        if emptied.capacity() > 0 && self.spare.len() < Self::SPARE_PAGES {
            self.spare.push(emptied);
        }
    }
}
