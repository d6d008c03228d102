//! The debug check, for a store that asks for it, that one thread makes all the changes.

use crate::sync::thread;

/// The thread that a store is pinned to, if any.
#[derive(Debug, Default)]
pub(crate) struct Owner(Option<thread::ThreadId>);

impl Owner {
    pub(crate) fn current_thread() -> Self {
        Self(Some(thread::current().id()))
    }

    #[inline]
    #[track_caller]
    pub(crate) fn assert_current_thread(&self) {
        debug_assert!(
            self.0.is_none_or(|owner| owner == thread::current().id()),
            "this chunk store is pinned to another thread; call `hand_over` to move it"
        );
    }
}
