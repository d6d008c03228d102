//! The one lock that an update takes. Orders go down through it to the streamer, and reports come up.

use std::mem;
use std::task::Wake;
use std::time::Duration;

use crate::sync::{Arc, Condvar, Mutex, lock, sleep};

/// What one side has for the other.
pub(crate) trait Parcel: Default {
    /// Moves all of a later parcel into this one.
    fn take_from(&mut self, later: &mut Self);

    /// Whether it is worth waking its receiver for.
    fn is_news(&self) -> bool;
}

/// What the streamer does after a round.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Next {
    Round,
    /// It sleeps until there are orders or the exchange is [woken](Wake), and for this long at most.
    Sleep(Option<Duration>),
}

#[derive(Default)]
struct State<Down, Up> {
    /// The main thread adds, and the streamer takes.
    down: Down,
    /// The streamer adds, and the main thread takes.
    up: Up,
    /// Set by a worker that has ended a job, and cleared by the streamer before its next round.
    is_rung: bool,
    /// Set by the main thread, once.
    is_closed: bool,
    /// Each is set by the thread that falls asleep, and cleared by whichever wakes it.
    is_streamer_asleep: bool,
    is_main_asleep: bool,
}

#[derive(Default)]
pub(crate) struct Exchange<Down, Up> {
    state: Mutex<State<Down, Up>>,
    streamer_bell: Condvar,
    main_bell: Condvar,
}

impl<Down: Parcel, Up: Parcel> Exchange<Down, Up> {
    /// Main thread: hands over its orders, and takes the reports.
    pub(crate) fn trade(&self, down: &mut Down, up: &mut Up) {
        self.tell_streamer(|state| {
            state.down.take_from(down);
            up.take_from(&mut state.up);
        });
    }

    /// Main thread: sleeps until there is news, and takes the reports. It may return with none.
    pub(crate) fn wait(&self, up: &mut Up, timeout: Option<Duration>) {
        // Harmless if tried: the caller finds no news, and calls again.
        let mut state = lock(&self.state);
        if !state.up.is_news() {
            state.is_main_asleep = true;
            state = sleep(&self.main_bell, state, timeout);
            // Harmless if cut: at worst the streamer clears this first, and rings for nobody.
            state.is_main_asleep = false;
        }
        // Harmless if cut: it takes whatever there is by then.
        up.take_from(&mut state.up);
    }

    /// Main thread: has [`serve`](Self::serve) return, after a round that sees every order.
    pub(crate) fn close(&self) {
        self.tell_streamer(|state| state.is_closed = true);
    }

    /// Streamer: runs rounds until the exchange is closed. Each must take all the orders that it is given.
    pub(crate) fn serve(&self, mut round: impl FnMut(&mut Down, &mut Up) -> Next) {
        let (mut down, mut up, mut next) = (Down::default(), Up::default(), Next::Round);
        loop {
            let is_closed = self.take_orders(&mut down, next);
            next = round(&mut down, &mut up);
            self.post(&mut up);
            if is_closed {
                return;
            }
        }
    }

    /// Returns whether these orders are the last.
    pub(crate) fn take_orders(&self, down: &mut Down, next: Next) -> bool {
        // Harmless if tried: the round finds no orders, and the next call looks before it sleeps.
        let mut state = lock(&self.state);
        if let Next::Sleep(timeout) = next
            && !state.has_news_for_streamer()
        {
            state.is_streamer_asleep = true;
            state = sleep(&self.streamer_bell, state, timeout);
            // Harmless if cut: at worst another thread clears this first, and rings for nobody.
            state.is_streamer_asleep = false;
        }
        // Harmless if cut: the round that follows finds the job of any ring so far.
        state.is_rung = false;
        // Harmless if cut: it takes whatever there is by then.
        down.take_from(&mut state.down);
        state.is_closed
    }

    pub(crate) fn post(&self, up: &mut Up) {
        let mut state = lock(&self.state);
        state.up.take_from(up);
        // Harmless if cut: the main thread does not fall asleep while there is news.
        let wakes = state.up.is_news() && mem::take(&mut state.is_main_asleep);
        drop(state);
        if wakes {
            self.main_bell.notify_one();
        }
    }

    fn tell_streamer(&self, change: impl FnOnce(&mut State<Down, Up>)) {
        let mut state = lock(&self.state);
        change(&mut state);
        // Harmless if cut: the streamer does not fall asleep while there is news.
        let wakes = state.has_news_for_streamer() && mem::take(&mut state.is_streamer_asleep);
        drop(state);
        if wakes {
            self.streamer_bell.notify_one();
        }
    }
}

impl<Down: Parcel, Up> State<Down, Up> {
    fn has_news_for_streamer(&self) -> bool {
        self.down.is_news() || self.is_rung || self.is_closed
    }
}

/// Any thread: has the streamer run another round.
impl<Down: Parcel, Up: Parcel> Wake for Exchange<Down, Up> {
    fn wake(self: Arc<Self>) {
        self.tell_streamer(|state| state.is_rung = true);
    }
}
