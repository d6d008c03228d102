//! Making exclusive loans and taking them back.

use std::fmt;
use std::hash::Hash;

use crate::payload::Payload;
use crate::{ChunkStore, Loan, Revision};

/// The key is out on another [`Loan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the chunk is already out on an exclusive loan")]
#[non_exhaustive]
pub struct AlreadyLentError;

/// A [`Loan`] that the store no longer expects. The store is unchanged.
#[derive(thiserror::Error)]
#[error("the loan is stale: its chunk was removed or replaced, or belongs to another store")]
pub struct StaleLoanError<K, T>(Loan<K, T>);

impl<K, T> StaleLoanError<K, T> {
    /// The loan that was refused, with whatever it holds.
    pub fn into_inner(self) -> Loan<K, T> {
        self.0
    }
}

impl<K, T> fmt::Debug for StaleLoanError<K, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("StaleLoanError")
            .finish_non_exhaustive()
    }
}

impl<K: Eq + Hash, T> ChunkStore<K, T> {
    /// Lends `key` exclusively, with its payload if it has one. Nothing is copied.
    ///
    /// Until the loan comes back the key counts as present, but cannot be read, edited or lent.
    ///
    /// # Errors
    ///
    /// [`AlreadyLentError`] if an earlier loan of this key is still alive.
    #[track_caller]
    pub fn lend(&mut self, key: K) -> Result<Loan<K, T>, AlreadyLentError>
    where
        K: Clone,
    {
        self.owner.assert_current_thread();
        let slot = self.slots.get_or_insert(key.clone(), Payload::EMPTY);
        let contents = match slot.stand_in() {
            Some(receipt) => receipt.take_dropped().ok_or(AlreadyLentError)?,
            None => slot.take(),
        };
        let (loan, receipt) = Loan::open(key, contents);
        *slot = Payload::Absent(Some(receipt));
        Ok(loan)
    }

    /// Ends a loan, and returns the chunk's revision, which is new if the borrower filled or edited it.
    ///
    /// A loan that holds nothing leaves its key vacant and returns `None`.
    ///
    /// # Errors
    ///
    /// [`StaleLoanError`] if the key was removed or replaced while it was lent.
    #[track_caller]
    pub fn give_back(
        &mut self,
        loan: Loan<K, T>,
    ) -> Result<Option<Revision>, StaleLoanError<K, T>> {
        self.owner.assert_current_thread();
        match self.slots.find(loan.key()) {
            Some((index, slot)) if slot.stand_in().is_some_and(|it| it.is_for(&loan)) => {
                Ok(self.restore(index, loan.settle()))
            }
            _ => Err(StaleLoanError(loan)),
        }
    }

    /// Ends the loan of `key` as [`give_back`](Self::give_back) would, if that loan has been dropped.
    ///
    /// Returns whether it had.
    #[track_caller]
    pub fn reclaim(&mut self, key: &K) -> bool {
        self.owner.assert_current_thread();
        if let Some((index, slot)) = self.slots.find(key)
            && let Some(contents) = slot.stand_in().and_then(|it| it.take_dropped())
        {
            self.restore(index, contents);
            return true;
        }
        false
    }

    fn restore(&mut self, index: usize, mut contents: Payload<T>) -> Option<Revision> {
        if let Payload::Owned(revision @ Revision::UNNUMBERED, _) = &mut contents {
            *revision = self.revisions.advance();
        }
        let Some(revision) = contents.revision() else {
            self.slots.remove(index);
            return None;
        };
        *self.slots.value_mut(index) = contents.take();
        Some(revision)
    }
}
