//! The order in which a table's entries were last used.

/// Stands for the neighbour of the oldest or the newest entry.
const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Links {
    older: u32,
    newer: u32,
}

/// A doubly linked list of the table's indices. It lies apart from the entries, so that it takes
/// none of the cache from reads.
pub(crate) struct Recency {
    /// By entry.
    links: Vec<Links>,
    /// The links of [`END`], which closes the list into a ring: `newer` is the oldest entry.
    ends: Links,
}

impl Recency {
    pub(crate) fn new() -> Self {
        Self {
            links: Vec::new(),
            ends: Links {
                older: END,
                newer: END,
            },
        }
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.links.reserve(additional);
    }

    pub(crate) fn oldest(&self) -> Option<usize> {
        (self.ends.newer != END).then_some(self.ends.newer as usize)
    }

    pub(crate) fn next_newer(&self, index: usize) -> Option<usize> {
        let newer = self.links[index].newer;
        (newer != END).then_some(newer as usize)
    }

    #[inline]
    fn links_mut(&mut self, index: u32) -> &mut Links {
        self.links.get_mut(index as usize).unwrap_or(&mut self.ends)
    }

    #[inline]
    fn join(&mut self, older: u32, newer: u32) {
        self.links_mut(older).newer = newer;
        self.links_mut(newer).older = older;
    }

    #[inline]
    fn unlink(&mut self, index: usize) {
        let Links { older, newer } = self.links[index];
        self.join(older, newer);
    }

    #[inline]
    fn link_as_newest(&mut self, index: usize) {
        self.join(self.ends.older, index as u32);
        self.join(index as u32, END);
    }

    /// Adds an entry after the last, as the newest.
    pub(crate) fn push(&mut self) {
        self.links.push(self.ends);
        self.link_as_newest(self.links.len() - 1);
    }

    /// Makes an entry the newest.
    #[inline]
    pub(crate) fn touch(&mut self, index: usize) {
        if self.ends.older != index as u32 {
            self.unlink(index);
            self.link_as_newest(index);
        }
    }

    /// Removes an entry. The last one takes its index, and keeps its place in the order.
    pub(crate) fn swap_remove(&mut self, index: usize) {
        self.unlink(index);
        self.links.swap_remove(index);
        if let Some(&Links { older, newer }) = self.links.get(index) {
            self.join(older, index as u32);
            self.join(index as u32, newer);
        }
    }
}
