//! Queries. None allocates: a tree's depth is bounded, so each works on a fixed stack.

mod cast;
mod closest;
mod deferred;
mod nearest;
mod packet;
mod pairs;
mod region;
#[allow(unsafe_code)]
mod stack;
mod triangles;

use std::ops::ControlFlow;

pub use cast::{Ray, SweptBox};
pub use closest::{Candidate, Hit};
pub use packet::{PacketCandidate, PacketHits, RayPacket};
pub use region::Plane;
pub use triangles::TriangleHit;

/// What a query's closure returns: `()` to see every result, or a [`ControlFlow`] to be able to stop.
pub trait Flow: sealed::Stops {}

impl Flow for () {}
impl Flow for ControlFlow<()> {}

mod sealed {
    use std::ops::ControlFlow;

    pub trait Stops {
        fn stops(self) -> bool;
    }

    impl Stops for () {
        #[inline(always)]
        fn stops(self) -> bool {
            false
        }
    }

    impl Stops for ControlFlow<()> {
        #[inline(always)]
        fn stops(self) -> bool {
            self.is_break()
        }
    }
}
