//! Points in time that a transfer can be asked about.

use crate::Lane;

/// Names an upload, to [poll](crate::Transfer::is_ready) or [abandon](crate::Transfer::abandon).
///
/// It holds nothing, so it may be copied or forgotten. It means something only to the transfer
/// that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(pub(crate) Awaits);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Awaits {
    /// A value of the copy timeline. Batches count from 1, so 0 is always ready.
    Batch(u64),
    /// A split upload, whose last batch is not yet known. Those of one lane finish in order.
    Stream(Lane, u64),
}

impl Ticket {
    pub(crate) const READY: Self = Self(Awaits::Batch(0));
}

/// The end of a frame, and of the copies staged before it was taken. See
/// [`Transfer::checkpoint`](crate::Transfer::checkpoint).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Checkpoint {
    /// A value of the graphics timeline.
    pub(crate) marker: u64,
    pub(crate) batch: u64,
}
