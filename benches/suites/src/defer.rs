//! Streams of small commands, from a worker and from outside threads.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::thread;

use voxweir_defer::{Budget, ContextId, ContextOptions, Stage};

/// How many commands a worker pushes between two flushes.
pub const BATCH: u64 = 1000;
/// How many commands each of the two outside threads appends.
pub const APPENDS: u64 = 250_000;

/// A 24-byte command.
#[derive(Clone, Copy, Debug)]
pub struct Command([u64; 3]);

impl Command {
    /// The command with this number.
    #[inline]
    pub fn new(number: u64) -> Self {
        Self([number, number << 1, !number])
    }

    /// Its number, to order it by.
    #[inline]
    pub fn key(&self) -> u64 {
        self.0[0]
    }

    /// What applying it adds to a total. It depends on every field.
    #[inline]
    pub fn effect(self) -> u64 {
        (self.0[0] ^ self.0[2]).wrapping_add(self.0[1])
    }
}

/// Batches of numbers scattered over all 64 bits: too many for a branch predictor to learn.
pub fn sparse_batches() -> Vec<Vec<u64>> {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let batch = |batch| (0..BATCH).map(|at| hasher.hash_one((batch, at))).collect();
    (0..64_u64).map(batch).collect()
}

/// Batches of the numbers below [`BATCH`], each in another order.
pub fn shuffled_batches() -> Vec<Vec<u64>> {
    let shuffle = |ranks: Vec<u64>| {
        let mut numbers: Vec<u64> = (0..BATCH).collect();
        numbers.sort_by_key(|&number| ranks[number as usize]);
        numbers
    };
    sparse_batches().into_iter().map(shuffle).collect()
}

/// Sends commands from a new thread for each of `senders`, while this thread calls `drain`
/// with a running total until it has had all of their commands. Returns that total.
pub fn feed_from_two_threads<S: Send>(
    senders: [S; 2],
    send: impl Fn(&mut S, Command) + Sync,
    mut drain: impl FnMut(&mut u64) -> u64,
) -> u64 {
    thread::scope(|scope| {
        for mut sender in senders {
            let send = &send;
            scope.spawn(move || {
                (0..APPENDS).for_each(|number| send(&mut sender, Command::new(number)))
            });
        }
        let (mut total, mut received) = (0, 0);
        while received < 2 * APPENDS {
            match drain(&mut total) {
                0 => thread::yield_now(),
                count => received += count,
            }
        }
        total
    })
}

/// [`feed_from_two_threads`] through appenders of this capacity, one command at a time.
///
/// # Panics
///
/// If the capacity is out of range.
pub fn feed_appenders(capacity: usize) -> u64 {
    let options = ContextOptions::manual().with_appender_capacity(capacity);
    let mut stage = Stage::new(0, options).expect("the capacity is in range");
    feed_from_two_threads(
        [(); 2].map(|()| stage.appender(ContextId::DEFAULT)),
        |appender, command| {
            appender
                .append(command)
                .expect("the stage outlives its appenders")
        },
        |total| {
            let report = stage.flush(
                ContextId::DEFAULT,
                Budget::UNLIMITED,
                |command: Command, _| {
                    *total = total.wrapping_add(command.effect());
                    Ok(())
                },
            );
            report.applied as u64
        },
    )
}
