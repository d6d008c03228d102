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
    /// The one in progress, during which `shared` stays as it was.
    resimulation: Option<Resimulation>,
    /// The last value stored in `shared`.
    timeline: u64,
}

/// Frames that a [`FrameClock`] is playing again. Pass it to each map's
/// [`Publisher::join_resimulation`](crate::Publisher::join_resimulation).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resimulation {
    /// The last frame that stays as it was.
    pub(crate) from: TimePoint,
    /// The last frame that is played again.
    pub(crate) until: TimePoint,
    /// The timeline that the clock's readers are on once it is over.
    pub(crate) timeline: u64,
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
    /// How often `current` has gone back, or a resimulation has ended.
    timeline: AtomicU64,
}

impl FrameClock {
    /// A clock on which frame zero is in progress.
    pub fn new() -> Self {
        let shared = Shared {
            current: AtomicU64::new(0),
            timeline: AtomicU64::new(0),
        };
        Self {
            shared: Arc::new(shared),
            current: TimePoint::ZERO,
            resimulation: None,
            timeline: 0,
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
        if self
            .resimulation
            .take_if(|it| it.until == completed)
            .is_some()
        {
            self.start_timeline();
        }
        completed
    }

    /// Makes `time` the last complete frame, so that those after it can be played again.
    ///
    /// Call this before rewriting any map, and advance as each frame is complete in all of them.
    /// Then [`ClockReader::pull`] never mixes a rewritten map with one that is not rewritten yet.
    /// Readers go back in time too, unless a [resimulation](Self::resimulate_from) is in progress.
    ///
    /// # Errors
    ///
    /// If that frame is not complete.
    pub fn rewind_to(&mut self, time: TimePoint) -> Result<(), TimePointError> {
        self.check_complete(time)?;
        self.set_current(time.next());
        if self.resimulation.is_none() {
            self.start_timeline();
        }
        Ok(())
    }

    /// Goes back to `time` in private, to play the frames after it again in several maps.
    ///
    /// Have each map join the resimulation, then commit them all and advance for each frame, as
    /// usual. [`ClockReader::pull`] keeps giving the old frames until the clock is back where it
    /// was, and then gives the new ones of every map at once.
    ///
    /// ```
    /// use voxweir_rewind::{FrameClock, Publisher, TimePoint};
    ///
    /// let (mut clock, mut score) = (FrameClock::new(), Publisher::new());
    /// let (reader, mut seen) = (clock.reader(), score.subscribe());
    /// for points in [0, 1, 2] {
    ///     score.insert("red", points);
    ///     score.commit(clock.current())?;
    ///     clock.advance();
    /// }
    ///
    /// score.join_resimulation(clock.resimulate_from(TimePoint::ZERO)?)?;
    /// for points in [10, 20] {
    ///     score.insert("red", points);
    ///     score.commit(clock.current())?;
    ///     assert_eq!(reader.pull((&mut seen,))?.0.view().get("red"), Some(&2));
    ///     clock.advance();
    /// }
    /// assert_eq!(reader.pull((&mut seen,))?.0.view().get("red"), Some(&20));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If that frame is not complete.
    pub fn resimulate_from(&mut self, time: TimePoint) -> Result<Resimulation, TimePointError> {
        let last = self.check_complete(time)?;
        let until = self.resimulation.map_or(last, |earlier| earlier.until);
        let has_frames = time < until;
        let resimulation = Resimulation {
            from: time,
            until,
            timeline: self.timeline + u64::from(has_frames),
        };
        self.resimulation = has_frames.then_some(resimulation);
        self.current = time.next();
        Ok(resimulation)
    }

    /// Returns the last complete frame, unless `time` is after it.
    fn check_complete(&self, time: TimePoint) -> Result<TimePoint, TimePointError> {
        let latest = self.current.previous();
        latest
            .filter(|&latest| time <= latest)
            .ok_or(TimePointError::NotCommitted {
                requested: time,
                latest,
            })
    }

    fn set_current(&mut self, current: TimePoint) {
        self.current = current;
        if self.resimulation.is_none() {
            self.shared.current.store(current.get(), Ordering::Release);
        }
    }

    fn start_timeline(&mut self) {
        self.timeline += 1;
        self.shared.timeline.store(self.timeline, Ordering::Release);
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

    /// Reads the time and then calls `load` with the timeline, over again if that changed meanwhile.
    pub(crate) fn read_on_one_timeline<T>(
        &self,
        load: impl Fn(u64) -> T,
    ) -> (T, Option<TimePoint>) {
        loop {
            let timeline = self.shared.timeline.load(Ordering::Acquire);
            let now = self.now();
            let loaded = load(timeline);
            // If `load` took anything published since the next began, it has synchronised with that.
            if self.shared.timeline.load(Ordering::Relaxed) == timeline {
                return (loaded, now);
            }
        }
    }
}
