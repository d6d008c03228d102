//! All that the queue needs to know of a request, but for its position and its key.

use crate::{Kind, Lane};

const FINISHES_AT_SHUTDOWN: u16 = 1 << 8;
const URGENT: u16 = 1 << 9;
const KEYED: u16 = 1 << 10;
const LANE_SHIFT: u32 = 11;
const BLOCKED: u16 = 1 << 15;
const PRIORITY: u16 = u8::MAX as u16;

/// A priority, a lane and four flags. It is copied with every job, and one number is quickest to copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Class(u16);

impl Class {
    pub(crate) const COUNT: usize =
        (Lane::Custom(u8::MAX).index() + 1).next_power_of_two() << LANE_SHIFT;

    #[inline]
    pub(crate) const fn new(kind: Kind) -> Self {
        let lane = (kind.lane().index() as u16) << LANE_SHIFT;
        let finishes = kind.finishes_at_shutdown() as u16 * FINISHES_AT_SHUTDOWN;
        Self(kind.priority() as u16 | lane | finishes)
    }

    #[inline]
    pub(crate) const fn made_urgent(self) -> Self {
        Self(self.0 | URGENT)
    }

    #[inline]
    pub(crate) fn with_key(self) -> Self {
        Self(self.0 | KEYED)
    }

    pub(crate) fn made_to_finish(self) -> Self {
        Self(self.0 | FINISHES_AT_SHUTDOWN)
    }

    pub(crate) fn with_priority(self, priority: u8) -> Self {
        Self(self.0 & !PRIORITY | u16::from(priority))
    }

    pub(crate) fn with_blocked(self, is_blocked: bool) -> Self {
        Self(self.0 & !BLOCKED | if is_blocked { BLOCKED } else { 0 })
    }

    #[inline]
    pub(crate) fn standing(self) -> Standing {
        Standing(self.0 & (PRIORITY | URGENT | BLOCKED))
    }

    /// A different number below [`COUNT`](Self::COUNT) for each class that is not blocked.
    #[inline]
    pub(crate) fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    #[inline]
    pub(crate) fn priority(self) -> u8 {
        self.0 as u8
    }

    #[inline]
    pub(crate) fn lane(self) -> Lane {
        Lane::at(self.index() >> LANE_SHIFT)
    }

    #[inline]
    pub(crate) fn finishes_at_shutdown(self) -> bool {
        self.0 & FINISHES_AT_SHUTDOWN != 0
    }

    #[inline]
    pub(crate) fn is_urgent(self) -> bool {
        self.0 & URGENT != 0
    }

    #[inline]
    pub(crate) fn has_key(self) -> bool {
        self.0 & KEYED != 0
    }

    #[inline]
    pub(crate) fn is_blocked(self) -> bool {
        self.0 & BLOCKED != 0
    }
}

const _: () = assert!(Class::COUNT <= BLOCKED as usize);

/// The rung of its lane that a request belongs on. A ticket on any other is stale.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Standing(u16);

impl Standing {
    #[inline]
    pub(crate) fn new(urgent: bool, priority: u8) -> Self {
        Self(u16::from(priority) | if urgent { URGENT } else { 0 })
    }
}
