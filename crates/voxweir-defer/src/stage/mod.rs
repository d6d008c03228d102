//! The owner of contexts and workers.

mod flushing;

use std::fmt;

use crate::callback::Callback;
use crate::context::Context;
use crate::sync::Arc;
use crate::{Appender, ContextId, ContextOptions, ForeignWorkerError, Inlet, OptionsError, Worker};

const MOST_WORKERS: usize = 1 << 16;

/// A set of contexts, and the workers that push to them. Its owner flushes them.
///
/// `T` is what the contexts' [callbacks](Self::set_callback) are lent, such as a game's world.
///
/// Dropping it closes every context, and drops the commands that were never flushed.
///
/// # Panics
///
/// Every method that takes a [`ContextId`] panics if this stage has no such context.
pub struct Stage<C, T: ?Sized = ()> {
    contexts: Vec<Context<C>>,
    /// By context.
    callbacks: Vec<Option<Callback<C, T>>>,
    /// Those that are not lent, by index.
    workers: Vec<Worker<C>>,
    /// Takes what is pushed during flushes.
    follow_ups: Worker<C>,
    /// Every worker of this stage holds a clone.
    identity: Arc<()>,
}

impl<C> Stage<C> {
    /// A stage with a worker for each of `workers` threads, and the context [`ContextId::DEFAULT`].
    ///
    /// # Errors
    ///
    /// If an option is out of range, or there are more than 65,536 workers.
    pub fn new(workers: usize, default_context: ContextOptions<C>) -> Result<Self, OptionsError> {
        Self::for_target(workers, default_context)
    }
}

impl<C, T: ?Sized> Stage<C, T> {
    /// As [`new`](Stage::new), for [callbacks](Self::set_callback) that are lent a `T`.
    ///
    /// # Errors
    ///
    /// As [`new`](Stage::new).
    pub fn for_target(
        workers: usize,
        default_context: ContextOptions<C>,
    ) -> Result<Self, OptionsError> {
        OptionsError::check("the number of workers", workers, 0, MOST_WORKERS)?;
        default_context.validate()?;
        let identity = Arc::new(());
        let worker = |index| Worker::new(index, identity.clone(), default_context.worker_capacity);
        Ok(Self {
            workers: (0..workers).map(worker).collect(),
            follow_ups: worker(workers),
            contexts: vec![Context::new(ContextId::DEFAULT, default_context)],
            callbacks: vec![None],
            identity,
        })
    }

    /// Adds a context, with a queue in each worker. A lent worker gets its queue when it returns.
    ///
    /// # Errors
    ///
    /// If an option is out of range.
    pub fn add_context(&mut self, options: ContextOptions<C>) -> Result<ContextId, OptionsError> {
        options.validate()?;
        let id = ContextId(self.contexts.len());
        self.contexts.push(Context::new(id, options));
        self.callbacks.push(None);
        for worker in self.workers.iter_mut().chain([&mut self.follow_ups]) {
            worker.learn_contexts(worker_capacities(&self.contexts));
        }
        Ok(id)
    }

    /// The workers that are not lent, by index, to share out among scoped threads or a pool's tasks.
    pub fn workers(&mut self) -> &mut [Worker<C>] {
        &mut self.workers
    }

    /// Takes a worker out, to send to a long-lived thread, unless it is lent or does not exist.
    ///
    /// Flushes go on without it. Its commands are in the first batch merged after it returns.
    pub fn lend_worker(&mut self, index: usize) -> Option<Worker<C>> {
        let position = self
            .workers
            .iter()
            .position(|worker| worker.index() == index)?;
        Some(self.workers.remove(position))
    }

    /// Takes a lent worker back. The order in which workers return makes no difference.
    ///
    /// # Errors
    ///
    /// Gives the worker back if it is another stage's.
    pub fn return_worker(&mut self, mut worker: Worker<C>) -> Result<(), ForeignWorkerError<C>> {
        if !Arc::ptr_eq(&worker.origin, &self.identity) {
            return Err(ForeignWorkerError(Box::new(worker)));
        }
        worker.learn_contexts(worker_capacities(&self.contexts));
        let position = self
            .workers
            .partition_point(|other| other.index() < worker.index());
        self.workers.insert(position, worker);
        Ok(())
    }

    /// A new appender to a context, for one outside thread.
    pub fn appender(&self, context: ContextId) -> Appender<C> {
        self.inlet(context).appender()
    }

    /// A handle with which other threads open appenders to a context.
    pub fn inlet(&self, context: ContextId) -> Inlet<C> {
        self.contexts[self.position(context)].lanes.inlet().clone()
    }

    /// Makes sync points flush a context, or leave it alone.
    pub fn set_automatic(&mut self, context: ContextId, is_automatic: bool) {
        let position = self.position(context);
        self.contexts[position].options.is_automatic = is_automatic;
    }

    /// How many commands a context has yet to apply, postponed ones included, apart from those in lent workers.
    pub fn pending(&self, context: ContextId) -> usize {
        self.contexts[self.position(context)].pending(&self.workers, &self.follow_ups)
    }

    /// Takes those commands out, oldest batch first, without sorting, reviewing or applying them.
    pub fn take_pending(&mut self, context: ContextId) -> Vec<C> {
        let position = self.position(context);
        self.contexts[position].take_pending(&mut self.workers, &mut self.follow_ups)
    }

    /// Makes a context's appenders refuse commands from now on, and wakes those that are waiting.
    ///
    /// What they had accepted is still flushed. An append that is under way may yet succeed, so to
    /// lose nothing, flush until [`appender_count`](Self::appender_count) and
    /// [`pending`](Self::pending) are both zero.
    pub fn close(&mut self, context: ContextId) {
        let position = self.position(context);
        self.contexts[position].lanes.close();
    }

    /// How many appenders a context has. One that is dropped counts until the next merge.
    pub fn appender_count(&self, context: ContextId) -> usize {
        self.contexts[self.position(context)].lanes.total(|_| 1)
    }

    fn position(&self, context: ContextId) -> usize {
        assert!(
            context.index() < self.contexts.len(),
            "this stage has no {context}"
        );
        context.index()
    }
}

fn worker_capacities<C>(contexts: &[Context<C>]) -> impl Iterator<Item = usize> {
    contexts
        .iter()
        .map(|context| context.options.worker_capacity)
}

impl<C, T: ?Sized> fmt::Debug for Stage<C, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Stage")
            .field("contexts", &self.contexts.len())
            .field("workers", &self.workers)
            .finish_non_exhaustive()
    }
}
