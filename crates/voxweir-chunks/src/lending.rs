//! Making exclusive loans and taking them back.

use std::fmt;
use std::hash::{BuildHasher, Hash};

use hashbrown::hash_map::{Entry, OccupiedEntry};

use crate::payload::Payload;
use crate::revision::RevisionCounter;
use crate::store::Slot;
use crate::{ChunkStore, Loan, Revision};

/// The key is out on another [`Loan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the chunk is already out on an exclusive loan")]
#[non_exhaustive]
pub struct AlreadyLent;

/// A [`Loan`] that the store no longer expects. The store is unchanged.
#[derive(thiserror::Error)]
#[error("the loan is stale: its chunk was removed or replaced, or belongs to another store")]
pub struct StaleLoan<K, T>(Loan<K, T>);

impl<K, T> StaleLoan<K, T> {
    /// The loan that was refused, with whatever it holds.
    pub fn into_loan(self) -> Loan<K, T> {
        self.0
    }
}

impl<K, T> fmt::Debug for StaleLoan<K, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("StaleLoan").finish_non_exhaustive()
    }
}

impl<K: Clone + Eq + Hash, T, S: BuildHasher> ChunkStore<K, T, S> {
    /// Lends `key` exclusively, with its payload if it has one. Nothing is copied.
    ///
    /// Until the loan comes back the key counts as present, but cannot be read, edited or lent.
    ///
    /// # Errors
    ///
    /// [`AlreadyLent`] if an earlier loan of this key is still alive.
    #[track_caller]
    pub fn lend(&mut self, key: K) -> Result<Loan<K, T>, AlreadyLent> {
        self.owner.assert_current_thread();
        let slot = self.slots.entry(key.clone()).or_insert(Payload::EMPTY);
        let contents = match slot.stand_in() {
            Some(receipt) => receipt.take_dropped().ok_or(AlreadyLent)?,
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
    /// [`StaleLoan`] if the key was removed or replaced while it was lent.
    #[track_caller]
    pub fn give_back(&mut self, loan: Loan<K, T>) -> Result<Option<Revision>, StaleLoan<K, T>> {
        self.owner.assert_current_thread();
        match self.slots.entry(loan.key().clone()) {
            Entry::Occupied(entry) if entry.get().stand_in().is_some_and(|it| it.is_for(&loan)) => {
                Ok(restore(entry, loan.settle(), &mut self.revisions))
            }
            _ => Err(StaleLoan(loan)),
        }
    }

    /// Ends the loan of `key` as [`give_back`](Self::give_back) would, if that loan has been dropped.
    ///
    /// Returns whether it had.
    #[track_caller]
    pub fn reclaim(&mut self, key: &K) -> bool {
        self.owner.assert_current_thread();
        if let Entry::Occupied(entry) = self.slots.entry(key.clone())
            && let Some(contents) = entry.get().stand_in().and_then(|it| it.take_dropped())
        {
            restore(entry, contents, &mut self.revisions);
            return true;
        }
        false
    }
}

fn restore<K, T, S>(
    mut entry: OccupiedEntry<'_, K, Slot<T>, S>,
    mut contents: Payload<T>,
    revisions: &mut RevisionCounter,
) -> Option<Revision> {
    if let Payload::Owned(revision @ Revision::UNNUMBERED, _) = &mut contents {
        *revision = revisions.advance();
    }
    let Some(revision) = contents.revision() else {
        entry.remove();
        return None;
    };
    entry.insert(contents.take());
    Some(revision)
}
