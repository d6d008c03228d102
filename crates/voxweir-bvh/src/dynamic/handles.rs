//! Stable names for items, which move between nodes as the tree changes.

use std::fmt;

use hashbrown::HashMap;

use super::links::Place;
use crate::{BvhError, MAX_ITEMS};

/// Names one item of one [`DynamicBvh`](super::DynamicBvh), until that item is removed.
///
/// After that it is refused, even if the id is used again. It means nothing to any other tree,
/// except a clone or a saved copy of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Handle {
    pub(super) index: u32,
    generation: u32,
}

impl fmt::Debug for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Handle({}v{})", self.index, self.generation)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    /// `Place::NOWHERE` while the record is free.
    pub(super) place: Place,
    /// How many items have left this record.
    pub(super) generation: u32,
}

#[derive(Clone, Default)]
pub(super) struct Handles {
    pub(super) records: Vec<Record>,
    pub(super) free: Vec<u32>,
    /// Only ever looked up, so its random order reaches no result.
    pub(super) by_id: HashMap<u32, u32>,
}

impl Handles {
    pub(super) fn reserve(&mut self, additional: usize) {
        self.records.reserve(additional);
        self.by_id.reserve(additional);
    }

    /// A handle for a new item, whose place the caller must then record.
    pub(super) fn issue(&mut self, id: u32) -> Result<Handle, BvhError> {
        if self.by_id.len() == MAX_ITEMS {
            return Err(BvhError::TooManyItems {
                count: MAX_ITEMS + 1,
            });
        }
        let hashbrown::hash_map::Entry::Vacant(vacancy) = self.by_id.entry(id) else {
            return Err(BvhError::DuplicateId { id });
        };
        let index = self.free.pop().unwrap_or_else(|| {
            self.records.push(Record {
                place: Place::NOWHERE,
                generation: 0,
            });
            self.records.len() as u32 - 1
        });
        vacancy.insert(index);
        Ok(self.at(index))
    }

    pub(super) fn retire(&mut self, handle: Handle, id: u32) {
        let generation = handle.generation.wrapping_add(1);
        self.records[handle.index as usize] = Record {
            place: Place::NOWHERE,
            generation,
        };
        self.free.push(handle.index);
        self.by_id.remove(&id);
    }

    pub(super) fn of(&self, id: u32) -> Option<Handle> {
        self.by_id.get(&id).map(|index| self.at(*index))
    }

    pub(super) fn place(&self, handle: Handle) -> Result<Place, BvhError> {
        let record = self.records.get(handle.index as usize);
        let current = record.filter(|record| record.generation == handle.generation);
        let place = current
            .map(|record| record.place)
            .filter(|place| *place != Place::NOWHERE);
        place.ok_or(BvhError::StaleHandle { handle })
    }

    fn at(&self, index: u32) -> Handle {
        Handle {
            index,
            generation: self.records[index as usize].generation,
        }
    }
}
