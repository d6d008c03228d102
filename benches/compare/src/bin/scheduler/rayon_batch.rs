//! One rayon task a frame, which sorts that frame's requests on the pool and runs them.
//!
//! It is the least that a main thread can do: one copy into a buffer that is used again, and one
//! spawn. It has no ids, so nothing can be cancelled, and it orders only within a frame.

use std::sync::mpsc::{Receiver, Sender, channel};

use voxweir_benches::requests::{Order, work};

use crate::Side;

/// A frame's requests, and then their results.
#[derive(Default)]
struct Buffers {
    orders: Vec<Order>,
    results: Vec<u64>,
}

impl Buffers {
    fn run(&mut self) {
        self.orders.sort_by_cached_key(Order::rank);
        (self.results).extend(self.orders.drain(..).map(|order| work(order.value)));
    }
}

pub(crate) struct RayonBatch {
    pool: rayon::ThreadPool,
    /// Leaked, which spares each task the cost of cloning it.
    sender: &'static Sender<Buffers>,
    finished: Receiver<Buffers>,
    spare: Vec<Buffers>,
    outstanding: usize,
}

impl RayonBatch {
    pub(crate) fn new(workers: usize) -> Self {
        let (sender, finished) = channel();
        Self {
            pool: crate::rayon_pool::start(workers),
            sender: Box::leak(Box::new(sender)),
            finished,
            spare: Vec::new(),
            outstanding: 0,
        }
    }

    fn collect(&mut self, receive: impl Fn(&Receiver<Buffers>) -> Option<Buffers>) -> u64 {
        let mut sum = 0;
        while self.outstanding > 0
            && let Some(mut buffers) = receive(&self.finished)
        {
            sum += buffers.results.drain(..).sum::<u64>();
            self.spare.push(buffers);
            self.outstanding -= 1;
        }
        sum
    }
}

impl Side for RayonBatch {
    fn frame(&mut self, orders: &[Order]) -> u64 {
        let sum = self.collect(|finished| finished.try_recv().ok());
        let (mut buffers, sender) = (self.spare.pop().unwrap_or_default(), self.sender);
        buffers.orders.extend_from_slice(orders);
        self.pool.spawn(move || {
            buffers.run();
            sender.send(buffers).expect("the receiver is alive");
        });
        self.outstanding += 1;
        sum
    }

    fn drain(&mut self) -> u64 {
        self.collect(|finished| finished.recv().ok())
    }
}
