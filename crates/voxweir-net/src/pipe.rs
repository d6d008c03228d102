//! Bytes on their way between a game's thread and a transport's.

use std::mem;
use std::task::{Poll, Waker};

use crate::sync::{Mutex, lock};

/// One thread writes, and one takes. Either may close it, and what was written before can still be taken.
#[derive(Debug, Default)]
pub(crate) struct Pipe(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    bytes: Vec<u8>,
    is_closed: bool,
    taker: Option<Waker>,
}

impl Pipe {
    /// Returns how many bytes wait, or `None` if it is closed.
    pub(crate) fn write(&self, bytes: &[u8]) -> Option<usize> {
        let mut state = lock(&self.0);
        if state.is_closed {
            return None;
        }
        state.bytes.extend_from_slice(bytes);
        let (waiting, taker) = (
            state.bytes.len(),
            state.taker.take_if(|_| !bytes.is_empty()),
        );
        drop(state);
        taker.into_iter().for_each(Waker::wake);
        Some(waiting)
    }

    /// As [`write`](Self::write), with nothing.
    pub(crate) fn waiting(&self) -> Option<usize> {
        self.write(&[])
    }

    pub(crate) fn close(&self) {
        let mut state = lock(&self.0);
        state.is_closed = true;
        // Harmless if cut: no taker goes to sleep once it is closed.
        let taker = state.taker.take();
        drop(state);
        taker.into_iter().for_each(Waker::wake);
    }

    /// All that waits, which may be nothing. `None` once it is closed and empty.
    pub(crate) fn take(&self) -> Option<Vec<u8>> {
        let mut state = lock(&self.0);
        (!state.is_closed || !state.bytes.is_empty()).then(|| mem::take(&mut state.bytes))
    }

    pub(crate) fn poll_take(&self, waker: &Waker) -> Poll<Option<Vec<u8>>> {
        let mut state = lock(&self.0);
        if !state.bytes.is_empty() {
            // Harmless if cut: no other thread takes.
            Poll::Ready(Some(mem::take(&mut state.bytes)))
        } else if state.is_closed {
            Poll::Ready(None)
        } else {
            state.taker = Some(waker.clone());
            Poll::Pending
        }
    }
}
