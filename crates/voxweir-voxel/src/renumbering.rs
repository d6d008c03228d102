//! Carries chunks between two registries that give the same names different numbers.

use std::borrow::Cow;

use crate::{BlockId, Chunk};

/// For each block number of one registry, the number of the same block in another.
///
/// [`BlockRegistry::remember_all`](crate::BlockRegistry::remember_all) makes one. So does collecting
/// the new numbers in the order of the old.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Renumbering {
    numbers: Vec<BlockId>,
    first_change: Option<BlockId>,
}

impl Renumbering {
    /// The lowest number that changes, if any does.
    pub fn first_change(&self) -> Option<BlockId> {
        self.first_change
    }

    /// The chunk in the new numbers. It is copied only if one of its numbers may change.
    ///
    /// # Errors
    /// With a block of the chunk that the old registry does not have.
    pub fn apply<'a>(&self, chunk: &'a Chunk) -> Result<Cow<'a, Chunk>, BlockId> {
        let highest = chunk.highest_block();
        if usize::from(highest.get()) >= self.numbers.len() {
            Err(highest)
        } else if self.first_change.is_none_or(|first| first > highest) {
            Ok(Cow::Borrowed(chunk))
        } else {
            let renumber = |block: BlockId| self.numbers[usize::from(block.get())];
            Ok(Cow::Owned(chunk.map_blocks(renumber)))
        }
    }
}

impl FromIterator<BlockId> for Renumbering {
    fn from_iter<I: IntoIterator<Item = BlockId>>(numbers: I) -> Self {
        let numbers = Vec::from_iter(numbers);
        let mut pairs = (0..=u16::MAX).map(BlockId::new).zip(&numbers);
        let first_change = pairs.find_map(|(old, &new)| (old != new).then_some(old));
        Self {
            numbers,
            first_change,
        }
    }
}
