//! A queue from one outside thread into a context.

use std::fmt;

use crossbeam_utils::CachePadded;

use crate::AppendError;
use crate::doorbell::Doorbell;
use crate::ring::{Consumer, Producer, ring};
use crate::sync::thread::ThreadId;
use crate::sync::{Arc, AtomicBool, Ordering};

/// Lets a thread that keeps no step with the sync points add commands to a context.
///
/// A command is in the first batch merged after it was appended, and an appender's commands keep
/// their order. Those still queued when it is dropped are flushed all the same.
///
/// Each thread needs its own, from [`Stage::appender`](crate::Stage::appender) or an
/// [`Inlet`](crate::Inlet). It can go to another thread only if its commands can:
///
/// ```compile_fail,E0277
/// # use voxweir_defer::*;
/// let stage = Stage::<std::rc::Rc<u8>>::new(0, ContextOptions::manual()).unwrap();
/// let appender = stage.appender(ContextId::DEFAULT);
/// std::thread::spawn(move || drop(appender));
/// ```
///
/// ```
/// # use voxweir_defer::*;
/// let stage = Stage::<Box<u8>>::new(0, ContextOptions::manual()).unwrap();
/// let appender = stage.appender(ContextId::DEFAULT);
/// std::thread::spawn(move || drop(appender));
/// ```
pub struct Appender<C> {
    commands: Producer<C>,
    signals: Arc<Signals>,
    last_sleeper: Option<ThreadId>,
}

/// The context's end of an appender.
pub(crate) struct Lane<C> {
    commands: Consumer<C>,
    signals: Arc<Signals>,
}

struct Signals {
    /// The context sets it, and the appender reads it. It carries no data.
    is_closed: AtomicBool,
    /// The appender sets it after its last command, and the context reads it.
    is_abandoned: AtomicBool,
    /// The context rings it after making room, and after closing. It is padded so that ringing does
    /// not take the line that each append reads `is_closed` from.
    doorbell: CachePadded<Doorbell>,
}

pub(crate) fn open_lane<C>(capacity: usize) -> (Appender<C>, Lane<C>) {
    let (producer, consumer) = ring(capacity);
    let signals = Arc::new(Signals {
        is_closed: AtomicBool::new(false),
        is_abandoned: AtomicBool::new(false),
        doorbell: CachePadded::new(Doorbell::new()),
    });
    let appender = Appender {
        commands: producer,
        signals: signals.clone(),
        last_sleeper: None,
    };
    (
        appender,
        Lane {
            commands: consumer,
            signals,
        },
    )
}

impl<C> Appender<C> {
    /// Queues a command, without a lock and without waiting.
    ///
    /// # Errors
    ///
    /// Gives the command back if this appender is full, or the context is closed.
    #[inline]
    pub fn try_append(&mut self, command: C) -> Result<(), AppendError<C>> {
        if self.is_closed() {
            return Err(AppendError::Closed(command));
        }
        self.commands.push(command).map_err(AppendError::Full)
    }

    /// Queues a command, first sleeping until a flush makes room if this appender is full.
    ///
    /// On the thread that flushes, that would be for ever: use [`try_append`](Self::try_append).
    ///
    /// # Errors
    ///
    /// Gives the command back if the context is closed, or closes meanwhile.
    #[inline]
    pub fn append(&mut self, command: C) -> Result<(), AppendError<C>> {
        if !self.commands.has_room() {
            self.wait_for_room_or_close();
        }
        self.try_append(command)
    }

    #[cold]
    fn wait_for_room_or_close(&mut self) {
        let Self {
            commands,
            signals,
            last_sleeper,
        } = self;
        let has_news = || commands.has_room() || signals.is_closed.load(Ordering::Relaxed);
        signals.doorbell.wait_until(last_sleeper, has_news);
    }

    /// Whether the context has been closed, or its stage dropped.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.signals.is_closed.load(Ordering::Relaxed)
    }

    /// The most commands that it holds between two merges.
    pub fn capacity(&self) -> usize {
        self.commands.capacity()
    }
}

impl<C> Drop for Appender<C> {
    fn drop(&mut self) {
        self.signals.is_abandoned.store(true, Ordering::Release);
    }
}

impl<C> fmt::Debug for Appender<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Appender")
            .field("capacity", &self.capacity())
            .field("is_closed", &self.is_closed())
            .finish_non_exhaustive()
    }
}

impl<C> Lane<C> {
    pub(crate) fn len(&self) -> usize {
        self.commands.len()
    }

    /// Moves what has been appended to the end of `out`, and says whether more may come.
    pub(crate) fn drain_into(&mut self, out: &mut Vec<C>) -> bool {
        // Read first, so that a lane is never retired with a last command still in it.
        let is_abandoned = self.signals.is_abandoned.load(Ordering::Acquire);
        if self.commands.drain_into(out) > 0 {
            self.signals.doorbell.ring();
        }
        !is_abandoned
    }

    pub(crate) fn close(&self) {
        self.signals.is_closed.store(true, Ordering::Relaxed);
        self.signals.doorbell.ring();
    }
}
