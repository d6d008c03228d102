//! Telling when the last reader of something has gone.

use std::ops::Deref;

use crate::sync::CountedArc;

/// The owner's end of a value that members on any thread read. Only the owner adds members, so an
/// audience that it finds empty stays so until it adds one.
pub(crate) struct Audience<T>(CountedArc<T>);

/// Keeps its audience from being empty.
pub(crate) struct Member<T>(CountedArc<T>);

impl<T> Audience<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(CountedArc::new(value))
    }

    pub(crate) fn add(&mut self) -> Member<T> {
        Member(CountedArc::clone(&self.0))
    }

    pub(crate) fn has(&self, member: &Member<T>) -> bool {
        CountedArc::ptr_eq(&self.0, &member.0)
    }

    pub(crate) fn is_empty(&self) -> bool {
        CountedArc::strong_count(&self.0) == 1
    }
}

impl<T> Deref for Member<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
