//! Deferred command queues: any thread records what should happen, and one applies it later.
//!
//! A [`Stage`] holds *contexts*, each a set of queues of your own command type. Worker threads push
//! through their [`Worker`], and outside threads, such as a network's, through an [`Appender`]. The
//! stage's owner merges a context's queues and applies the commands, either at each sync point or
//! when it chooses. It passes the code that applies them to each flush, or lets a context
//! [keep its own](Stage::set_callback).
//!
//! ```
//! use voxweir_defer::{Budget, ContextOptions, Stage};
//!
//! struct Damage { attacker: u32, points: u32 }
//!
//! let options = ContextOptions::automatic().with_order_key(|damage: &Damage| damage.attacker);
//! let mut stage = Stage::new(2, options)?;
//!
//! std::thread::scope(|scope| {
//!     for (worker, attackers) in stage.workers().iter_mut().zip([[3, 0], [2, 1]]) {
//!         scope.spawn(move || {
//!             for attacker in attackers {
//!                 worker.push(Damage { attacker, points: 10 }).unwrap();
//!             }
//!         });
//!     }
//! });
//!
//! // The order is the same however the attackers were shared out.
//! let (mut health, mut order) = (100, Vec::new());
//! let report = stage.sync(Budget::UNLIMITED, |damage, _follow_ups| {
//!     health -= damage.points;
//!     order.push(damage.attacker);
//!     Ok(())
//! });
//! assert_eq!((report.applied, health, order), (4, 60, vec![0, 1, 2, 3]));
//! # Ok::<(), voxweir_defer::OptionsError>(())
//! ```
//!
//! # Trade-offs
//!
//! - A stage has one command type, usually an enum. So a push is a `Vec::push`, a flush is a loop
//!   with your code inlined, and commands can be sorted, inspected and coalesced. `bevy_ecs`'s
//!   `CommandQueue` takes any type, and pays with an indirect call for each and no way to look inside.
//! - Each appender has a ring of its own, so appenders never contend, and a flush never waits for
//!   an append. Unlike with a shared queue, such as crossbeam's `SegQueue`, commands from different
//!   appenders are not in order of arrival.
//! - Every queue has a capacity, at which the command is handed back. None is ever dropped for room.
//!
//! # Mechanism
//!
//! A flush works through *batches*:
//!
//! 1. It finishes what an earlier flush left, if that one ran out of [`Budget`], panicked, or had a
//!    command handed back. Nothing is merged meanwhile, so nothing overtakes those commands, and
//!    appenders feel the back-pressure.
//! 2. It merges a new batch, once: what earlier flushes [postponed](Worker::postpone), the workers'
//!    queues by index, the appenders' by age, and last what earlier flushes pushed. If the context
//!    has a key, the batch is sorted by it.
//! 3. A custom [`Flusher`] reviews the batch, and then its commands are applied one by one.
//! 4. Commands pushed meanwhile form the next batch, for a limited number of rounds.
//!
//! # Features
//!
//! - `loom`: with `--cfg loom`, runs on loom's primitives, for model-checking code that uses this.

// Only `gather` and the appenders' ring are exempt. The benchmarks' locked vectors, the ring's safe
// rival, are far slower, and make a flush wait for an appender that is suspended.
#![deny(unsafe_code)]

mod appender;
mod batch;
mod budget;
mod callback;
mod context;
mod doorbell;
mod error;
mod flusher;
#[allow(unsafe_code)]
mod gather;
mod inlet;
mod integer_sort;
mod options;
mod order;
mod report;
#[allow(unsafe_code)]
mod ring;
mod stage;
mod sync;
mod worker;

pub use appender::Appender;
pub use budget::Budget;
pub use callback::Flush;
pub use context::ContextId;
pub use error::{AppendError, ForeignWorkerError, OptionsError, PushError};
pub use flusher::{Flusher, HandBack};
pub use inlet::Inlet;
pub use options::ContextOptions;
pub use report::{FlushReport, Stop};
pub use stage::Stage;
pub use worker::Worker;
