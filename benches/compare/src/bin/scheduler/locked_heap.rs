//! The usual priority pool: a `Mutex<BinaryHeap>` with a `Condvar`.
//!
//! It is as lean as that design gets. Jobs are not boxed, a worker leaves its result and takes its
//! next job under one lock, and a sleeper is notified only once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Condvar, Mutex};

use voxweir_benches::requests::{Order, work};

use crate::Side;

#[derive(Default)]
struct State {
    /// The priority above the squared distance, and then the job.
    heap: BinaryHeap<Reverse<(u64, u64)>>,
    results: Vec<u64>,
    unfinished: usize,
    /// Workers that are asleep and have not been notified.
    sleepers: usize,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    work_arrived: Condvar,
    all_finished: Condvar,
}

impl Shared {
    fn serve(&self) -> ! {
        let mut state = self.state.lock().unwrap();
        loop {
            let Some(Reverse((_, value))) = state.heap.pop() else {
                state.sleepers += 1;
                state = self.work_arrived.wait(state).unwrap();
                continue;
            };
            drop(state);
            let result = work(value);
            state = self.state.lock().unwrap();
            state.results.push(result);
            state.unfinished -= 1;
            if state.unfinished == 0 {
                self.all_finished.notify_one();
            }
        }
    }
}

pub(crate) struct LockedHeap {
    /// Leaked: the workers last as long as the process.
    shared: &'static Shared,
    collected: Vec<u64>,
}

impl LockedHeap {
    pub(crate) fn new(workers: usize) -> Self {
        let shared: &'static Shared = Box::leak(Box::default());
        for _ in 0..workers {
            std::thread::spawn(|| shared.serve());
        }
        Self {
            shared,
            collected: Vec::new(),
        }
    }
}

impl Side for LockedHeap {
    fn frame(&mut self, orders: &[Order]) -> u64 {
        for order in orders {
            let rank = order.rank();
            let mut state = self.shared.state.lock().unwrap();
            state.heap.push(Reverse((rank, order.value)));
            state.unfinished += 1;
            let wake = state.sleepers > 0;
            state.sleepers -= usize::from(wake);
            drop(state);
            if wake {
                self.shared.work_arrived.notify_one();
            }
        }
        std::mem::swap(
            &mut self.shared.state.lock().unwrap().results,
            &mut self.collected,
        );
        self.collected.drain(..).sum()
    }

    fn drain(&mut self) -> u64 {
        let state = self.shared.state.lock().unwrap();
        let is_busy = |state: &mut State| state.unfinished > 0;
        self.shared
            .all_finished
            .wait_while(state, is_busy)
            .unwrap()
            .results
            .drain(..)
            .sum()
    }
}
