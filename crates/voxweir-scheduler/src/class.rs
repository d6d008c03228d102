//! All that the queue needs to know of a request, but for its position and its key.

use crate::{Kind, Lane};

const FINISHES_AT_SHUTDOWN: u16 = 1 << 8;
const URGENT: u16 = 1 << 9;
const KEYED: u16 = 1 << 10;
const LANE_SHIFT: u32 = 11;

/// A priority below three flags and a lane. It is copied with every job, and one number is quickest to copy.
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

    /// A different number below [`COUNT`](Self::COUNT) for each class.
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
        Lane::at(usize::from(self.0 >> LANE_SHIFT))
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
}
