//! Numbers for the states of chunks.

/// Names one state of one chunk. Later states compare greater.
///
/// A store never uses a revision twice, even for a key that is removed and loaded again. There are
/// 2⁵⁶, enough for a hundred million changes a second for twenty years.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision(
    // Big-endian. Seven bytes share a word with the ownership flag, and reads are bound by how many
    // chunks fit in the cache.
    [u8; 7],
);

impl Revision {
    /// Marks a payload that a borrower has changed, or that no store has had. A store replaces it.
    pub(crate) const UNNUMBERED: Self = Self([0; 7]);
}

/// Hands out one store's revisions.
#[derive(Default)]
pub(crate) struct RevisionCounter(u64);

impl RevisionCounter {
    #[inline]
    pub(crate) fn advance(&mut self) -> Revision {
        self.0 += 1;
        let [_, low_bytes @ ..] = self.0.to_be_bytes();
        Revision(low_bytes)
    }
}
