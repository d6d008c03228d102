//! The debug check that one thread makes all the changes to a store.

use crate::sync::thread;

/// The thread that may change a store. Release builds never record one.
#[derive(Debug, Default)]
pub(crate) struct Owner(Option<thread::ThreadId>);

impl Owner {
    #[inline]
    #[track_caller]
    pub(crate) fn assert_current_thread(&mut self) {
        if cfg!(debug_assertions) {
            let current = thread::current().id();
            assert!(
                *self.0.get_or_insert(current) == current,
                "this chunk store belongs to another thread; call `hand_over` to move it"
            );
        }
    }
}
