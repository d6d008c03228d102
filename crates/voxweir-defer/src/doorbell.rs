//! Lets an appender sleep until there is room.

use crate::sync::thread::{self, Thread, ThreadId};
use crate::sync::{AtomicBool, Mutex, Ordering, lock};

pub(crate) struct Doorbell {
    /// The sleeper raises it and the ringer lowers it, both by swapping. Whichever swap comes second
    /// reads the first, so either the ringer sees the sleeper, or the sleeper sees the news.
    is_awaited: AtomicBool,
    /// The sleeper writes it the first time that it waits on a thread, and the ringer reads it once
    /// the flag is up. So the two meet at this lock only if the appender has just changed threads.
    sleeper: Mutex<Option<Thread>>,
}

impl Doorbell {
    pub(crate) fn new() -> Self {
        Self {
            is_awaited: AtomicBool::new(false),
            sleeper: Mutex::new(None),
        }
    }

    /// Sleeps until there is news. `last_sleeper` is the caller's note of who last did so.
    pub(crate) fn wait_until(
        &self,
        last_sleeper: &mut Option<ThreadId>,
        mut has_news: impl FnMut() -> bool,
    ) {
        let sleeper = thread::current();
        if last_sleeper.replace(sleeper.id()) != Some(sleeper.id()) {
            *lock(&self.sleeper) = Some(sleeper);
        }
        loop {
            self.is_awaited.swap(true, Ordering::Acquire);
            if has_news() {
                return;
            }
            thread::park();
            if has_news() {
                return;
            }
        }
    }

    /// Call this after publishing the news.
    pub(crate) fn ring(&self) {
        // Harmless if tried: a sleeper that holds the lock has yet to raise the flag and look for news.
        if self.is_awaited.swap(false, Ordering::Release)
            && let Some(sleeper) = &*lock(&self.sleeper)
        {
            sleeper.unpark();
        }
    }
}
