//! What is left of a batch that is being applied.

use std::{mem, vec};

use crate::{HandBack, Stop};

/// Commands in their final order. Each is taken out before it is applied, so none can repeat.
///
/// This is an iterator rather than a deque, because stepping it is only a pointer bump.
pub(crate) struct Batch<C> {
    /// Comes before the rest.
    handed_back: Option<C>,
    rest: vec::IntoIter<C>,
}

impl<C> Batch<C> {
    pub(crate) fn new() -> Self {
        Self {
            handed_back: None,
            rest: vec::IntoIter::default(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        usize::from(self.handed_back.is_some()) + self.rest.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Takes `commands` in place of its own, which must all be gone, and leaves its old buffer.
    pub(crate) fn refill_from(&mut self, commands: &mut Vec<C>) {
        debug_assert!(self.is_empty());
        let spent = mem::replace(&mut self.rest, mem::take(commands).into_iter());
        // Collecting through an adapter reuses the allocation. Collecting it bare would not.
        *commands = spent.filter(|_| true).collect();
    }

    pub(crate) fn drain(&mut self) -> impl Iterator<Item = C> {
        self.handed_back.take().into_iter().chain(&mut self.rest)
    }

    /// Applies at least one command and at most `count`, unless one is handed back.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        count: usize,
        applied: &mut usize,
        mut apply: impl FnMut(C) -> Result<(), HandBack<C>>,
    ) -> Result<(), Stop> {
        let before = self.len();
        let outcome = match self.handed_back.take() {
            Some(command) => apply(command),
            None => self.rest.by_ref().take(count).try_for_each(apply),
        };
        self.handed_back = outcome.err().map(|HandBack(command)| command);
        *applied += before - self.len();
        if self.handed_back.is_some() {
            Err(Stop::HandedBack)
        } else {
            Ok(())
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_spent_batch_gives_its_buffer_back() {
        let (mut batch, mut commands) = (Batch::new(), vec![1_u64; 100]);
        batch.refill_from(&mut commands);
        assert_eq!(batch.drain().count(), 100);
        batch.refill_from(&mut commands);
        assert_eq!((commands.len(), commands.capacity()), (0, 100));
    }
}
