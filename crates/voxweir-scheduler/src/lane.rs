//! Sets of threads, each with a queue of its own.

/// Which threads run a request.
///
/// A busy lane does not hold up the others, but all share the scheduler's [`capacity`](crate::SchedulerOptions::capacity).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Lane {
    /// Any of the pool's workers.
    Pool,
    /// The IO thread.
    Io,
    /// The threads of this entry of [`custom_lanes`](crate::SchedulerOptions::custom_lanes). If there
    /// is no such entry, the request [fails](crate::Outcome::Failed).
    ///
    /// It is for work that blocks, and should hold up neither the pool nor the disk. Its threads take
    /// one job at a time, and ignore IO keys.
    ///
    /// ```
    /// use voxweir_scheduler::{Context, Kind, Lane, LaneOptions, Request, Scheduler, SchedulerOptions};
    ///
    /// const NETWORK: Lane = Lane::Custom(0);
    /// const DOWNLOAD: Kind = Kind::new(NETWORK, 30);
    ///
    /// let mut options = SchedulerOptions::default();
    /// options.custom_lanes = vec![LaneOptions::new(6)];
    /// let mut scheduler = Scheduler::new(options, || {
    ///     |tile: &mut Vec<u8>, _: &Context| Ok(tile.extend(b"from afar"))
    /// })?;
    ///
    /// scheduler.submit(Request::new(DOWNLOAD), Vec::new())?;
    /// scheduler.wait();
    /// assert_eq!(scheduler.pop_finished().unwrap().job, b"from afar");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    Custom(u8),
}

impl Lane {
    /// The pool and the IO thread.
    pub(crate) const BUILT_IN: usize = 2;
    pub(crate) const MOST_CUSTOM: usize = 8;

    /// Its place in a list by lane. All that no scheduler can have share the place after the last.
    #[inline]
    pub(crate) const fn index(self) -> usize {
        match self {
            Self::Pool => 0,
            Self::Io => 1,
            Self::Custom(n) if (n as usize) < Self::MOST_CUSTOM => Self::BUILT_IN + n as usize,
            Self::Custom(_) => Self::BUILT_IN + Self::MOST_CUSTOM,
        }
    }

    #[inline]
    pub(crate) const fn at(index: usize) -> Self {
        match index {
            0 => Self::Pool,
            1 => Self::Io,
            _ => Self::Custom((index - Self::BUILT_IN) as u8),
        }
    }
}

/// How to set up a [`Lane::Custom`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaneOptions {
    /// How many of its jobs run at once, from 1 to 1,024. A stepped scheduler starts no threads.
    pub threads: usize,
}

impl LaneOptions {
    /// A lane with this many threads.
    pub const fn new(threads: usize) -> Self {
        Self { threads }
    }
}
