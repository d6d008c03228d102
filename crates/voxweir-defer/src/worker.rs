//! One thread's queues.

use std::{fmt, mem};

use crate::sync::Arc;
use crate::{ContextId, PushError};

/// One thread's handle: its queue in each context, and a stack that says which context is current.
///
/// It is plain owned data, with no lock, atomic or thread-local behind a push. That is sound because
/// the stage cannot flush while a worker is borrowed:
///
/// ```compile_fail,E0499
/// # use voxweir_defer::*;
/// # let mut stage = Stage::new(1, ContextOptions::automatic()).unwrap();
/// let worker = &mut stage.workers()[0];
/// stage.sync(Budget::UNLIMITED, |_, _| Ok(()));
/// worker.push(1).unwrap();
/// ```
///
/// ```
/// # use voxweir_defer::*;
/// # let mut stage = Stage::new(1, ContextOptions::automatic()).unwrap();
/// let worker = &mut stage.workers()[0];
/// worker.push(1).unwrap();
/// stage.sync(Budget::UNLIMITED, |_, _| Ok(()));
/// ```
// Workers lie side by side, and each push writes a length, so each gets cache lines of its own.
#[repr(align(128))]
pub struct Worker<C> {
    /// The current context's queue, held here rather than in `queues` to keep a push short.
    queue: Queue<C>,
    current: ContextId,
    /// By context. The current context's place holds an empty stand-in.
    queues: Vec<Queue<C>>,
    /// The contexts that `pop_context` goes back to.
    stack: Vec<ContextId>,
    index: usize,
    /// Tells the stage that this came from.
    pub(crate) origin: Arc<()>,
}

struct Queue<C> {
    commands: Vec<C>,
    postponed: Vec<C>,
    capacity: usize,
}

impl<C> Queue<C> {
    fn new(capacity: usize) -> Self {
        Self {
            commands: Vec::new(),
            postponed: Vec::new(),
            capacity,
        }
    }

    #[inline]
    fn push(&mut self, context: ContextId, command: C) -> Result<(), PushError<C>> {
        push_within(&mut self.commands, self.capacity, context, command)
    }
}

#[inline]
fn push_within<C>(
    commands: &mut Vec<C>,
    capacity: usize,
    context: ContextId,
    command: C,
) -> Result<(), PushError<C>> {
    if commands.len() >= capacity {
        return Err(PushError {
            command,
            context,
            capacity,
        });
    }
    commands.push(command);
    Ok(())
}

impl<C> Worker<C> {
    pub(crate) fn new(index: usize, origin: Arc<()>, default_capacity: usize) -> Self {
        Self {
            queue: Queue::new(default_capacity),
            current: ContextId::DEFAULT,
            queues: vec![Queue::new(0)],
            stack: Vec::new(),
            index,
            origin,
        }
    }

    /// Queues a command in the current context.
    ///
    /// # Errors
    ///
    /// Gives the command back if this worker's queue there is full.
    #[inline]
    pub fn push(&mut self, command: C) -> Result<(), PushError<C>> {
        self.queue.push(self.current, command)
    }

    /// Queues a command in a context, whichever is current.
    ///
    /// # Errors
    ///
    /// Gives the command back if this worker's queue there is full.
    ///
    /// # Panics
    ///
    /// As [`push_context`](Self::push_context) does.
    #[inline]
    pub fn push_to(&mut self, context: ContextId, command: C) -> Result<(), PushError<C>> {
        self.assert_knows(context);
        self.queue_mut(context).push(context, command)
    }

    /// Queues a command in the current context for the flush after the one that a
    /// [`push`](Self::push) would reach. Unlike a [`HandBack`](crate::HandBack), it holds up nothing.
    ///
    /// During a flush, use it for a command that cannot be applied yet. The command joins the batch
    /// that the next flush merges, ahead of newer commands unless the context's key says otherwise.
    ///
    /// ```
    /// use voxweir_defer::{Budget, ContextOptions, HandBack, Stage};
    ///
    /// let mut stage = Stage::new(1, ContextOptions::automatic())?;
    /// for chunk in ["far", "near"] {
    ///     stage.workers()[0].push(chunk)?;
    /// }
    ///
    /// let mut edited = Vec::new();
    /// for loaded in [&["near"][..], &["near", "far"]] {
    ///     stage.sync(Budget::UNLIMITED, |chunk, worker| {
    ///         if !loaded.contains(&chunk) {
    ///             return worker.postpone(chunk).map_err(|full| HandBack(full.into_inner()));
    ///         }
    ///         edited.push(chunk);
    ///         Ok(())
    ///     });
    /// }
    /// assert_eq!(edited, ["near", "far"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Gives the command back if as many are postponed here as this worker's queue holds.
    pub fn postpone(&mut self, command: C) -> Result<(), PushError<C>> {
        let queue = &mut self.queue;
        push_within(&mut queue.postponed, queue.capacity, self.current, command)
    }

    /// Makes a context current until the matching [`pop_context`](Self::pop_context). Code that is
    /// handed this worker then pushes there without knowing it.
    ///
    /// # Panics
    ///
    /// If the stage has no such context, or added it while this worker was lent.
    pub fn push_context(&mut self, context: ContextId) {
        self.assert_knows(context);
        self.stack.push(self.current);
        self.make_current(context);
    }

    /// Goes back to the context before, and returns the one left, or `None` if none was pushed.
    pub fn pop_context(&mut self) -> Option<ContextId> {
        let (left, previous) = (self.current, self.stack.pop()?);
        self.make_current(previous);
        Some(left)
    }

    /// Where [`push`](Self::push) goes. It starts as [`ContextId::DEFAULT`].
    pub fn current_context(&self) -> ContextId {
        self.current
    }

    /// Its place among its stage's workers. The one that takes follow-ups comes after them all.
    pub fn index(&self) -> usize {
        self.index
    }

    #[inline]
    fn assert_knows(&self, context: ContextId) {
        assert!(
            context.index() < self.queues.len(),
            "this worker has no queue for {context}: it is another stage's, or was added while the worker was lent"
        );
    }

    fn make_current(&mut self, context: ContextId) {
        mem::swap(&mut self.queue, &mut self.queues[self.current.index()]);
        mem::swap(&mut self.queue, &mut self.queues[context.index()]);
        self.current = context;
    }

    #[inline]
    fn queue_mut(&mut self, context: ContextId) -> &mut Queue<C> {
        if context == self.current {
            &mut self.queue
        } else {
            &mut self.queues[context.index()]
        }
    }

    /// Empties the stack, whatever the last user left on it, and makes `context` current.
    #[inline]
    pub(crate) fn reset_to(&mut self, context: ContextId) {
        self.stack.clear();
        if self.current != context {
            self.make_current(context);
        }
    }

    /// Adds queues for the contexts that are new to it, given every context's capacity.
    pub(crate) fn learn_contexts(&mut self, capacities: impl Iterator<Item = usize>) {
        let known = self.queues.len();
        self.queues.extend(capacities.skip(known).map(Queue::new));
    }

    fn queue(&self, context: ContextId) -> &Queue<C> {
        if context == self.current {
            &self.queue
        } else {
            &self.queues[context.index()]
        }
    }

    pub(crate) fn queued(&self, context: ContextId) -> usize {
        self.queue(context).commands.len()
    }

    pub(crate) fn postponed(&self, context: ContextId) -> usize {
        self.queue(context).postponed.len()
    }

    /// Moves the first `count` commands that were postponed in a context to the end of `out`.
    pub(crate) fn drain_postponed(&mut self, context: ContextId, count: usize, out: &mut Vec<C>) {
        out.extend(self.queue_mut(context).postponed.drain(..count));
    }

    /// Starts a context's queue, which has just been drained, with what was postponed there.
    pub(crate) fn requeue_postponed(&mut self, context: ContextId) {
        let queue = self.queue_mut(context);
        queue.commands.append(&mut queue.postponed);
    }

    /// Moves a context's queue to the end of `out`. An empty `out` just trades buffers with it.
    pub(crate) fn drain_into(&mut self, context: ContextId, out: &mut Vec<C>) {
        let commands = &mut self.queue_mut(context).commands;
        if out.is_empty() && !commands.is_empty() {
            mem::swap(out, commands);
        } else {
            out.append(commands);
        }
    }
}

impl<C> fmt::Debug for Worker<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Worker")
            .field("index", &self.index)
            .field("current_context", &self.current)
            .finish_non_exhaustive()
    }
}
