//! The waiting jobs that can be found by id, and the order of those that share an IO key.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use crate::RequestId;
use crate::class::{Class, Standing};

pub(crate) struct Pending<J> {
    pub(crate) id: RequestId,
    pub(crate) class: Class,
    pub(crate) job: J,
}

/// An IO key, and how many keyed requests arrived before this one.
pub(super) type Place = (NonZeroU64, u64);

pub(super) struct Table<J> {
    slots: Vec<Option<Pending<J>>>,
    ids_by_place: BTreeMap<Place, RequestId>,
    places_by_slot: BTreeMap<usize, Place>,
    arrivals: u64,
}

impl<J> Table<J> {
    pub(super) fn new() -> Self {
        Self {
            slots: Vec::new(),
            ids_by_place: BTreeMap::new(),
            places_by_slot: BTreeMap::new(),
            arrivals: 0,
        }
    }

    #[inline]
    pub(super) fn insert(&mut self, pending: Pending<J>) {
        let slot = pending.id.slot();
        if slot >= self.slots.len() {
            self.slots.resize_with(slot + 1, || None);
        }
        self.slots[slot] = Some(pending);
    }

    /// Puts `id` behind every other request with this key.
    pub(super) fn join_key(&mut self, id: RequestId, key: NonZeroU64) {
        self.take_place(id, (key, self.arrivals));
        self.arrivals += 1;
    }

    pub(super) fn take_place(&mut self, id: RequestId, place: Place) {
        self.ids_by_place.insert(place, id);
        self.places_by_slot.insert(id.slot(), place);
    }

    #[inline]
    pub(super) fn get(&self, id: RequestId) -> Option<&Pending<J>> {
        self.slots
            .get(id.slot())?
            .as_ref()
            .filter(|pending| pending.id == id)
    }

    /// Whether `id` is waiting, and with this standing.
    #[inline]
    pub(super) fn holds(&self, id: RequestId, standing: Standing) -> bool {
        self.get(id)
            .is_some_and(|pending| pending.class.standing() == standing)
    }

    pub(super) fn class_mut(&mut self, id: RequestId) -> Option<&mut Class> {
        let pending = self.slots.get_mut(id.slot())?.as_mut()?;
        (pending.id == id).then_some(&mut pending.class)
    }

    /// Where `id` stands among those with its key, if it is waiting and has one.
    pub(super) fn place(&self, id: RequestId) -> Option<Place> {
        self.get(id).filter(|pending| pending.class.has_key())?;
        self.places_by_slot.get(&id.slot()).copied()
    }

    pub(super) fn previous_on_key(&self, id: RequestId) -> Option<RequestId> {
        let (key, arrival) = self.place(id)?;
        let mut earlier = self.ids_by_place.range((key, 0)..(key, arrival));
        earlier.next_back().map(|(_, &id)| id)
    }

    pub(super) fn next_on_key(&self, id: RequestId) -> Option<RequestId> {
        let (key, arrival) = self.place(id)?;
        let mut later = self.ids_by_place.range((key, arrival + 1)..(key, u64::MAX));
        later.next().map(|(_, &id)| id)
    }

    /// The earliest waiting request with the same key as `id`, which may be `id` itself.
    #[inline]
    pub(super) fn first_with_key_of(&self, id: RequestId) -> RequestId {
        let place = self.places_by_slot.get(&id.slot());
        let first = place.and_then(|&(key, _)| self.ids_by_place.range((key, 0)..).next());
        first.map_or(id, |(_, &first)| first)
    }

    #[inline]
    pub(super) fn remove(&mut self, id: RequestId) -> Option<Pending<J>> {
        let pending = self
            .slots
            .get_mut(id.slot())?
            .take_if(|pending| pending.id == id)?;
        if pending.class.has_key() {
            self.leave_key(id);
        }
        Some(pending)
    }

    /// Removes `id` if it is waiting, and with this standing.
    #[inline]
    pub(super) fn take(&mut self, id: RequestId, standing: Standing) -> Option<Pending<J>> {
        self.holds(id, standing).then(|| self.remove(id))?
    }

    fn leave_key(&mut self, id: RequestId) {
        if let Some(place) = self.places_by_slot.remove(&id.slot()) {
            self.ids_by_place.remove(&place);
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Pending<J>> {
        self.slots.iter().flatten()
    }
}
