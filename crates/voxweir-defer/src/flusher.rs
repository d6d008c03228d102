//! The user's side of a flush.

use crate::{ContextId, Worker};

/// Returned for a command that cannot be applied yet, such as when its target is at a cap.
///
/// The flush of that context stops, and the command is first in line for the next one. To let the
/// commands behind it go ahead, [postpone](Worker::postpone) it instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HandBack<C>(pub C);

/// A custom flush, which sees each batch whole before it applies the commands.
///
/// ```
/// use voxweir_defer::{Budget, ContextId, ContextOptions, Flusher, HandBack, Stage, Worker};
///
/// struct Rebuilt(Vec<u32>);
///
/// impl Flusher<u32> for Rebuilt {
///     fn review(&mut self, _: ContextId, tiles: &mut Vec<u32>) {
///         tiles.sort_unstable();
///         tiles.dedup();
///     }
///
///     fn apply(&mut self, tile: u32, _: &mut Worker<u32>) -> Result<(), HandBack<u32>> {
///         self.0.push(tile);
///         Ok(())
///     }
/// }
///
/// let mut stage = Stage::new(1, ContextOptions::manual())?;
/// for tile in [7, 2, 7, 7] {
///     stage.workers()[0].push(tile)?;
/// }
/// let mut rebuilt = Rebuilt(Vec::new());
/// stage.flush_with(ContextId::DEFAULT, Budget::UNLIMITED, &mut rebuilt);
/// assert_eq!(rebuilt.0, [2, 7]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Flusher<C> {
    /// Inspects, reorders, coalesces, drops or adds to a batch, after it has been sorted.
    ///
    /// A batch is reviewed once, however many flushes it takes to apply. If this panics, what it left
    /// in the batch is reviewed again by the next flush.
    fn review(&mut self, context: ContextId, batch: &mut Vec<C>) {
        let _ = (context, batch);
    }

    /// Applies one command. The current context of `follow_ups` is the one being flushed, and what
    /// is pushed there runs after this batch. What is pushed to another waits for that one's flush.
    ///
    /// If this panics, the command counts as applied, and the next flush starts with the one after.
    ///
    /// # Errors
    ///
    /// To be given the same command again by the next flush.
    fn apply(&mut self, command: C, follow_ups: &mut Worker<C>) -> Result<(), HandBack<C>>;
}

/// A flusher that only applies.
pub(crate) struct Apply<F>(pub(crate) F);

impl<C, F: FnMut(C, &mut Worker<C>) -> Result<(), HandBack<C>>> Flusher<C> for Apply<F> {
    #[inline]
    fn apply(&mut self, command: C, follow_ups: &mut Worker<C>) -> Result<(), HandBack<C>> {
        self.0(command, follow_ups)
    }
}
