//! The source of time points.

use crate::group::sealed::Request;
use crate::sync::{Arc, AtomicU64, Ordering};
use crate::{SubscriberGroup, TimePoint, TimePointError};

/// Counts frames for every thread. Its owner commits its maps at the current frame, then advances.
///
/// ```
/// use voxweir_rewind::{FrameClock, Publisher};
///
/// let mut clock = FrameClock::new();
/// let (mut positions, mut names) = (Publisher::new(), Publisher::new());
/// let reader = clock.reader();
/// let (mut seen_positions, mut seen_names) = (positions.subscribe(), names.subscribe());
///
/// positions.insert(23, [0.0, 1.0]);
/// names.insert(23, "troll");
/// positions.commit(clock.current())?;
/// names.commit(clock.current())?;
/// clock.advance();
///
/// // Halfway through the next frame, the troll has left one map and not the other.
/// positions.remove(&23);
/// positions.commit(clock.current())?;
///
/// // Any other thread still finds it in both.
/// let (positions, names) = reader.pull((&mut seen_positions, &mut seen_names))?;
/// assert!(positions.view().contains_key(&23) && names.view().contains_key(&23));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct FrameClock {
    shared: Arc<Shared>,
    current: TimePoint,
}

/// Reads a [`FrameClock`] from any thread, without waiting.
#[derive(Clone, Debug)]
pub struct ClockReader {
    shared: Arc<Shared>,
}

/// The clock writes both fields, and its readers read them.
#[derive(Debug)]
struct Shared {
    /// The frame in progress. All earlier ones are complete.
    current: AtomicU64,
    /// How often `current` has gone back.
    rewinds: AtomicU64,
}

impl FrameClock {
    /// A clock on which frame zero is in progress.
    pub fn new() -> Self {
        let shared = Shared {
            current: AtomicU64::new(0),
            rewinds: AtomicU64::new(0),
        };
        Self {
            shared: Arc::new(shared),
            current: TimePoint::ZERO,
        }
    }

    /// A reader, to send to another thread.
    pub fn reader(&self) -> ClockReader {
        ClockReader {
            shared: self.shared.clone(),
        }
    }

    /// The frame in progress: the time point to commit at.
    pub fn current(&self) -> TimePoint {
        self.current
    }

    /// Completes the frame in progress, and returns its time point.
    ///
    /// A thread that gets this point from [`ClockReader::now`] also sees all that came before.
    pub fn advance(&mut self) -> TimePoint {
        let completed = self.current;
        self.set_current(completed.next());
        completed
    }

    /// Makes `time` the last complete frame, so that those after it can be played again.
    ///
    /// Call this before rewriting any map, and advance as each frame is complete in all of them.
    /// Then [`ClockReader::pull`] never mixes a rewritten map with one that is not rewritten yet.
    ///
    /// # Errors
    ///
    /// If that frame is not complete.
    pub fn rewind_to(&mut self, time: TimePoint) -> Result<(), TimePointError> {
        if time >= self.current {
            return Err(TimePointError::NotCommitted {
                requested: time,
                latest: self.current.previous(),
            });
        }
        self.set_current(time.next());
        self.shared.rewinds.fetch_add(1, Ordering::Release);
        Ok(())
    }

    fn set_current(&mut self, current: TimePoint) {
        self.current = current;
        self.shared.current.store(current.get(), Ordering::Release);
    }
}

impl Default for FrameClock {
    fn default() -> Self {
        Self::new()
    }
}

impl ClockReader {
    /// The last complete frame, if there is one. A slow thread finds that it has missed some.
    pub fn now(&self) -> Option<TimePoint> {
        TimePoint::new(self.shared.current.load(Ordering::Acquire)).previous()
    }

    /// Pulls a tuple of subscribers at one time point: [`now`](Self::now), or, if a map's publisher
    /// is on a slower thread, the last point that every map has committed.
    ///
    /// # Errors
    ///
    /// If no frame is complete, a map has no commits, or that point has left one map's history.
    /// Then no view moves.
    pub fn pull<G: SubscriberGroup>(&self, group: G) -> Result<G::Pulls, TimePointError> {
        group.pull_all(Request::ByClock(self))
    }

    /// Reads the time and then calls `load`, over again if the clock went back meanwhile.
    pub(crate) fn read_between_rewinds<T>(&self, load: impl Fn() -> T) -> (T, Option<TimePoint>) {
        loop {
            let rewinds = self.shared.rewinds.load(Ordering::Acquire);
            let now = self.now();
            let loaded = load();
            // If `load` took anything published after a rewind, it has synchronised with that.
            if self.shared.rewinds.load(Ordering::Relaxed) == rewinds {
                return (loaded, now);
            }
        }
    }
}
