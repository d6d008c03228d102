//! Why a request was refused.

/// Why the ring granted no space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReserveError {
    /// There is no room now. There will be, once earlier space has been reclaimed.
    #[error("the staging ring is full until earlier work completes")]
    Full,
    /// The request is larger than the whole ring, so waiting will not help. Split it.
    #[error("{requested} bytes can never fit a staging ring of {capacity} bytes")]
    #[non_exhaustive]
    NeverFits {
        /// The bytes asked for.
        requested: usize,
        /// The ring's capacity.
        capacity: usize,
    },
}

/// A write did not fit in what was left of a slice, so none of it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot write {requested} bytes to a staging slice with {remaining} left")]
#[non_exhaustive]
pub struct OverflowError {
    /// The length of the write.
    pub requested: usize,
    /// The bytes of the slice that were not yet filled.
    pub remaining: usize,
}
