//! A thread that copies bytes into staging memory, so that the frame's thread need not.

#![forbid(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{fmt, io};

use crate::sync::{Arc, Condvar, Mutex, lock, thread};
use crate::{Committed, Slice};

/// A thread that fills one [reserved](crate::Transfer::reserve) slice at a time with many sources,
/// end to end. Upload the result with [`scatter_staged`](crate::Transfer::scatter_staged).
///
/// Copying bytes that another core wrote takes a good part of a millisecond for each megabyte. A
/// packer takes that out of the frame, and in return the upload starts a frame later.
///
/// Dropping it waits for the copy that is under way, and drops its slice. Do that before
/// [`Transfer::shutdown`](crate::Transfer::shutdown).
///
/// ```
/// use voxweir_transfer::{Packer, ring::Ring};
///
/// let (mut ring, mut packer) = (Ring::with_capacity(64), Packer::new()?);
/// packer.start(ring.reserve(5, 1)?, vec![vec![1, 2], vec![3, 4, 5]]);
/// let (committed, sources) = loop {
///     // A program would run a frame here.
///     if let Some(packed) = packer.take() {
///         break packed;
///     }
/// };
/// assert_eq!((committed.len(), sources.len()), (5, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Packer<Source> {
    shared: Arc<Shared<Source>>,
    thread: Option<thread::JoinHandle<()>>,
    is_busy: bool,
}

struct Shared<Source> {
    desk: Mutex<Desk<Source>>,
    /// Only the thread waits on it, for a job or for the end.
    has_news: Condvar,
}

struct Desk<Source> {
    /// The owner puts it here, and the thread takes it.
    job: Option<(Slice, Vec<Source>)>,
    /// The thread puts it here, and the owner takes it.
    outcome: Option<std::thread::Result<(Committed, Vec<Source>)>>,
    /// The owner sets it, and the thread reads it.
    is_closed: bool,
}

impl<Source: AsRef<[u8]> + Send + 'static> Packer<Source> {
    /// Starts the thread.
    ///
    /// # Errors
    ///
    /// If the system refuses one.
    pub fn new() -> io::Result<Self> {
        let shared = Arc::new(Shared {
            desk: Mutex::new(Desk {
                job: None,
                outcome: None,
                is_closed: false,
            }),
            has_news: Condvar::new(),
        });
        let theirs = Arc::clone(&shared);
        let builder = thread::Builder::new().name("voxweir-packer".to_owned());
        Ok(Self {
            thread: Some(builder.spawn(move || theirs.serve())?),
            shared,
            is_busy: false,
        })
    }

    /// Whether it has been given a slice that has not been [taken](Self::take) back.
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    /// Starts to append the sources to the slice, in order.
    ///
    /// # Panics
    ///
    /// If the packer [is busy](Self::is_busy).
    pub fn start(&mut self, slice: Slice, sources: Vec<Source>) {
        assert!(!self.is_busy, "the packer already has a slice");
        self.is_busy = true;
        lock(&self.shared.desk).job = Some((slice, sources));
        self.shared.has_news.notify_one();
    }

    /// The slice and its sources, if the copy has finished. It never waits for the copy.
    ///
    /// # Panics
    ///
    /// If the sources did not fit in the slice, or one of them panicked. The packer can then be
    /// started again.
    pub fn take(&mut self) -> Option<(Committed, Vec<Source>)> {
        if !self.is_busy {
            return None;
        }
        // Harmless if tried: the next call finds the outcome.
        let outcome = lock(&self.shared.desk).outcome.take()?;
        self.is_busy = false;
        Some(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

impl<Source: AsRef<[u8]>> Shared<Source> {
    fn serve(&self) {
        loop {
            let mut desk = lock(&self.desk);
            if let Some((slice, sources)) = desk.job.take() {
                drop(desk);
                let outcome = catch_unwind(AssertUnwindSafe(|| pack(slice, sources)));
                lock(&self.desk).outcome = Some(outcome);
            } else if desk.is_closed {
                return;
            } else {
                drop(self.has_news.wait(desk));
            }
        }
    }
}

fn pack<Source: AsRef<[u8]>>(mut slice: Slice, sources: Vec<Source>) -> (Committed, Vec<Source>) {
    for source in &sources {
        (slice.append(source.as_ref())).expect("the sources must fit in the slice");
    }
    (slice.commit(), sources)
}

impl<Source> Drop for Packer<Source> {
    fn drop(&mut self) {
        lock(&self.shared.desk).is_closed = true;
        self.shared.has_news.notify_one();
        if let Some(thread) = self.thread.take() {
            // The thread catches the panics of its jobs, and has no others.
            let _ = thread.join();
        }
    }
}

impl<Source> fmt::Debug for Packer<Source> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packer")
            .field("is_busy", &self.is_busy)
            .finish_non_exhaustive()
    }
}
