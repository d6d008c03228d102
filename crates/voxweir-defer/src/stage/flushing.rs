//! The ways to flush a stage: one context or a sync point, through a closure or kept callbacks.

use super::Stage;
use crate::flusher::Apply;
use crate::{Budget, ContextId, Flush, FlushReport, Flusher, HandBack, Stop, Worker};

impl<C> Stage<C> {
    /// A sync point: flushes every automatic context, in the order that they were added.
    ///
    /// `apply` is as [`Flusher::apply`], and serves the contexts that keep no
    /// [callback](Self::set_callback). When one context stops early, the others still run.
    pub fn sync(
        &mut self,
        budget: Budget,
        apply: impl FnMut(C, &mut Worker<C>) -> Result<(), HandBack<C>>,
    ) -> FlushReport {
        self.sync_with(budget, &mut Apply(apply))
    }

    /// [`sync`](Self::sync), through a custom flush.
    pub fn sync_with(
        &mut self,
        budget: Budget,
        flusher: &mut (impl Flusher<C> + ?Sized),
    ) -> FlushReport {
        self.run_automatic(&mut (), budget, |flush| flush.apply_with(flusher))
    }
}

impl<C, T: ?Sized> Stage<C, T> {
    /// Flushes one context, automatic or manual, through `apply` whether or not it keeps a callback.
    /// `apply` is as [`Flusher::apply`].
    ///
    /// ```
    /// use voxweir_defer::{Budget, ContextId, ContextOptions, HandBack, Stage, Stop};
    ///
    /// let mut stage = Stage::new(1, ContextOptions::manual())?;
    /// for edit in ["dig", "build", "paint"] {
    ///     stage.workers()[0].push(edit)?;
    /// }
    ///
    /// let mut accepted = Vec::new();
    /// let mut flush = |room| {
    ///     stage.flush(ContextId::DEFAULT, Budget::UNLIMITED, |edit, _| {
    ///         if accepted.len() == room {
    ///             return Err(HandBack(edit));
    ///         }
    ///         accepted.push(edit);
    ///         Ok(())
    ///     })
    /// };
    /// assert_eq!(flush(1).stop, Some(Stop::HandedBack));
    /// assert_eq!(flush(9).stop, None);
    /// assert_eq!(accepted, ["dig", "build", "paint"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn flush(
        &mut self,
        context: ContextId,
        budget: Budget,
        apply: impl FnMut(C, &mut Worker<C>) -> Result<(), HandBack<C>>,
    ) -> FlushReport {
        self.flush_with(context, budget, &mut Apply(apply))
    }

    /// [`flush`](Self::flush), through a custom flush.
    pub fn flush_with(
        &mut self,
        context: ContextId,
        budget: Budget,
        flusher: &mut (impl Flusher<C> + ?Sized),
    ) -> FlushReport {
        let position = self.position(context);
        self.contexts[position].flush(&mut self.workers, &mut self.follow_ups, budget, flusher)
    }

    /// Gives a context a callback to keep, in place of any that it had.
    ///
    /// Each sync point calls it once if the context is automatic, even with nothing queued. So the
    /// code that runs the frame need not know which contexts there are, or what they do.
    ///
    /// ```
    /// use voxweir_defer::{Budget, ContextId, ContextOptions, FlushReport, Stage};
    ///
    /// struct Game { score: u32, is_paused: bool }
    ///
    /// let mut stage = Stage::for_target(1, ContextOptions::automatic())?;
    /// stage.set_callback(ContextId::DEFAULT, |game: &mut Game, flush| {
    ///     if game.is_paused {
    ///         return FlushReport::default();
    ///     }
    ///     flush.apply(|points, _| {
    ///         game.score += points;
    ///         Ok(())
    ///     })
    /// });
    ///
    /// let mut game = Game { score: 0, is_paused: true };
    /// stage.workers()[0].push(10)?;
    /// assert_eq!(stage.sync_on(&mut game, Budget::UNLIMITED).applied, 0);
    /// game.is_paused = false;
    /// stage.sync_on(&mut game, Budget::UNLIMITED);
    /// assert_eq!(game.score, 10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_callback(
        &mut self,
        context: ContextId,
        callback: impl FnMut(&mut T, Flush<'_, C>) -> FlushReport + Send + 'static,
    ) {
        let position = self.position(context);
        self.callbacks[position] = Some(Box::new(callback));
    }

    /// A sync point that lends `target` to the callback of every automatic context, in the order
    /// that they were added. A context with none keeps its commands, and reports [`Stop::NoCallback`].
    pub fn sync_on(&mut self, target: &mut T, budget: Budget) -> FlushReport {
        self.run_automatic(target, budget, leave_unflushed)
    }

    /// As [`sync_on`](Self::sync_on), for one context, automatic or manual.
    pub fn flush_on(&mut self, target: &mut T, context: ContextId, budget: Budget) -> FlushReport {
        self.run(self.position(context), target, budget, leave_unflushed)
    }

    fn run_automatic(
        &mut self,
        target: &mut T,
        budget: Budget,
        mut without_callback: impl FnMut(Flush<'_, C>) -> FlushReport,
    ) -> FlushReport {
        let mut total = FlushReport::default();
        for position in 0..self.contexts.len() {
            if self.contexts[position].options.is_automatic {
                total =
                    total.followed_by(self.run(position, target, budget, &mut without_callback));
            }
        }
        total
    }

    fn run(
        &mut self,
        position: usize,
        target: &mut T,
        budget: Budget,
        without_callback: impl FnOnce(Flush<'_, C>) -> FlushReport,
    ) -> FlushReport {
        let flush = Flush {
            context: &mut self.contexts[position],
            workers: &mut self.workers,
            follow_ups: &mut self.follow_ups,
            budget,
        };
        match &mut self.callbacks[position] {
            Some(callback) => callback(target, flush),
            None => without_callback(flush),
        }
    }
}

fn leave_unflushed<C>(flush: Flush<'_, C>) -> FlushReport {
    FlushReport {
        stop: (flush.pending() > 0).then_some(Stop::NoCallback),
        ..FlushReport::default()
    }
}
