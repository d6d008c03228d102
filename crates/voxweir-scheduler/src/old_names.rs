//! The names that the other crates of the workspace still use.

pub use crate::{LaneStats as LaneDepth, SchedulerOptions as Options, SchedulerStats as Depths};

impl<J, B> crate::Scheduler<J, B> {
    #[doc(hidden)]
    pub fn depths(&self) -> Depths {
        self.stats()
    }
}
