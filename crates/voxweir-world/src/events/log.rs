//! The events that some reader has yet to take. Only the world's own thread touches them.

use std::collections::VecDeque;
use std::fmt;

use super::Event;
use crate::audience::{Audience, Member};

/// A place in a world's events, from [`World::event_reader`](crate::World::event_reader).
///
/// Each reader gets every event. Drop one that is no longer read, or the log stays full for it.
pub struct EventReader(Member<()>);

impl fmt::Debug for EventReader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("EventReader")
            .finish_non_exhaustive()
    }
}

struct Place {
    reader: Audience<()>,
    /// The number of the next event that it is to get.
    next: u64,
}

pub(crate) struct EventLog {
    events: VecDeque<Event>,
    /// The number of the oldest event that is kept.
    first: u64,
    places: Vec<Place>,
    bytes: usize,
    max_bytes: usize,
}

impl EventLog {
    pub(crate) fn new(max_bytes: usize) -> Self {
        Self {
            events: VecDeque::new(),
            first: 0,
            places: Vec::new(),
            bytes: 0,
            max_bytes,
        }
    }

    fn end(&self) -> u64 {
        self.first + self.events.len() as u64
    }

    pub(crate) fn add_reader(&mut self) -> EventReader {
        let (mut reader, next) = (Audience::new(()), self.end());
        let member = reader.add();
        self.places.push(Place { reader, next });
        EventReader(member)
    }

    /// The newest event stays, whatever it takes.
    pub(crate) fn push(&mut self, event: Event) {
        self.bytes += event.bytes();
        while self.bytes > self.max_bytes && self.pop().is_some() {}
        self.events.push_back(event);
    }

    fn pop(&mut self) -> Option<Event> {
        let event = self.events.pop_front()?;
        self.bytes -= event.bytes();
        self.first += 1;
        Some(event)
    }

    /// `None` if the reader is another log's.
    pub(crate) fn read(&mut self, reader: &EventReader) -> Option<Vec<Event>> {
        let end = self.end();
        let place = self.places.iter_mut().find(|it| it.reader.has(&reader.0))?;
        let next = std::mem::replace(&mut place.next, end);
        let missed = (next < self.first).then(|| Event::Missed(self.first - next));
        let unread = self
            .events
            .range(next.saturating_sub(self.first) as usize..);
        let events = missed.into_iter().chain(unread.cloned()).collect();
        self.trim();
        Some(events)
    }

    /// Forgets the readers that have gone, and the events that the rest have read. Returns whether any is left.
    pub(crate) fn trim(&mut self) -> bool {
        self.places.retain(|place| !place.reader.is_empty());
        let oldest = self.places.iter().map(|place| place.next).min();
        while oldest.is_some_and(|oldest| self.first < oldest) && self.pop().is_some() {}
        oldest.is_some()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}
