//! Opening appenders, and the context's list of them.

use std::fmt;

use crate::Appender;
use crate::appender::{Lane, open_lane};
use crate::sync::{Arc, AtomicBool, Mutex, Ordering, lock};

/// Opens appenders to one context from any thread: one for each connection accepted, say.
///
/// Opening one holds a lock for a moment, which the next flush takes too. Appending takes none.
pub struct Inlet<C> {
    shared: Arc<Shared<C>>,
}

struct Shared<C> {
    capacity: usize,
    /// Whether `arrivals` has lanes. Both sides write it under that lock, and the context reads it
    /// without, so that a flush takes the lock only when an appender has been opened.
    has_arrivals: AtomicBool,
    arrivals: Mutex<Arrivals<C>>,
}

struct Arrivals<C> {
    /// Inlets push, and the context takes.
    lanes: Vec<Lane<C>>,
    /// The context sets it, and inlets read it.
    is_closed: bool,
}

impl<C> Inlet<C> {
    /// A new appender, which allocates its whole capacity. It is closed if the context is.
    pub fn appender(&self) -> Appender<C> {
        let (appender, lane) = open_lane(self.shared.capacity);
        let mut arrivals = lock(&self.shared.arrivals);
        if arrivals.is_closed {
            lane.close();
        } else {
            arrivals.lanes.push(lane);
            self.shared.has_arrivals.store(true, Ordering::Relaxed);
        }
        appender
    }
}

impl<C> Clone for Inlet<C> {
    fn clone(&self) -> Self {
        Self {
            shared: self.shared.clone(),
        }
    }
}

impl<C> fmt::Debug for Inlet<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Inlet")
            .field("capacity", &self.shared.capacity)
            .finish_non_exhaustive()
    }
}

/// A context's ends of its appenders, oldest first.
pub(crate) struct Lanes<C> {
    inlet: Inlet<C>,
    open: Vec<Lane<C>>,
}

impl<C> Lanes<C> {
    pub(crate) fn new(capacity: usize) -> Self {
        let arrivals = Mutex::new(Arrivals {
            lanes: Vec::new(),
            is_closed: false,
        });
        let shared = Shared {
            capacity,
            has_arrivals: AtomicBool::new(false),
            arrivals,
        };
        Self {
            inlet: Inlet {
                shared: Arc::new(shared),
            },
            open: Vec::new(),
        }
    }

    pub(crate) fn inlet(&self) -> &Inlet<C> {
        &self.inlet
    }

    /// Sums `measure` over every lane, the newly opened included.
    pub(crate) fn total(&self, measure: impl Fn(&Lane<C>) -> usize) -> usize {
        let mut total = self.open.iter().map(&measure).sum();
        if self.inlet.shared.has_arrivals.load(Ordering::Relaxed) {
            total += lock(&self.inlet.shared.arrivals)
                .lanes
                .iter()
                .map(&measure)
                .sum::<usize>();
        }
        total
    }

    /// Empties each lane into `out`, and notes in `ends` where its commands end.
    pub(crate) fn drain_into(&mut self, out: &mut Vec<C>, ends: &mut Vec<usize>) {
        let shared = &self.inlet.shared;
        if shared.has_arrivals.load(Ordering::Relaxed) {
            let mut arrivals = lock(&shared.arrivals);
            self.open.append(&mut arrivals.lanes);
            shared.has_arrivals.store(false, Ordering::Relaxed);
        }
        self.open.retain_mut(|lane| {
            let more_may_come = lane.drain_into(out);
            ends.push(out.len());
            more_may_come
        });
    }

    pub(crate) fn close(&mut self) {
        // Harmless if cut: no lane arrives once `is_closed` is set.
        let mut arrivals = lock(&self.inlet.shared.arrivals);
        arrivals.is_closed = true;
        self.open.append(&mut arrivals.lanes);
        drop(arrivals);
        self.open.iter().for_each(Lane::close);
    }
}

impl<C> Drop for Lanes<C> {
    fn drop(&mut self) {
        self.close();
    }
}
