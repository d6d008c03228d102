//! A rayon task for each request, and a channel for the results. It keeps no order at all.

use std::sync::mpsc::{Receiver, Sender, channel};

use voxweir_benches::requests::{Order, work};

use crate::Side;

pub(crate) fn start(workers: usize) -> rayon::ThreadPool {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(workers);
    builder.build().expect("threads start")
}

pub(crate) struct RayonPool {
    pool: rayon::ThreadPool,
    /// Leaked, which spares each task the cost of cloning it.
    sender: &'static Sender<u64>,
    results: Receiver<u64>,
    outstanding: usize,
}

impl RayonPool {
    pub(crate) fn new(workers: usize) -> Self {
        let (sender, results) = channel();
        Self {
            pool: start(workers),
            sender: Box::leak(Box::new(sender)),
            results,
            outstanding: 0,
        }
    }
}

impl Side for RayonPool {
    fn frame(&mut self, orders: &[Order]) -> u64 {
        // Collecting first reads only what the workers have finished writing.
        let sum = self
            .results
            .try_iter()
            .inspect(|_| self.outstanding -= 1)
            .sum();
        let sender = self.sender;
        for &Order { value, .. } in orders {
            self.pool
                .spawn(move || sender.send(work(value)).expect("the receiver is alive"));
        }
        self.outstanding += orders.len();
        sum
    }

    fn drain(&mut self) -> u64 {
        self.results
            .iter()
            .take(std::mem::take(&mut self.outstanding))
            .sum()
    }
}
