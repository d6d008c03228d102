//! Runs background jobs nearest first, and costs the main thread one lock a frame.
//!
//! It is made for streaming (voxel chunks, map tiles, textures), where far more work is wanted than
//! can be done at once, what matters most changes as the camera moves, and much of the work is
//! cancelled before its turn.
//!
//! # Trade-offs
//!
//! | | Cost to submit | Order | Cancel |
//! |---|---|---|---|
//! | `rayon::spawn` and a channel | an allocation and atomics | none promised | your own flag |
//! | `Mutex<BinaryHeap>` | a contended lock | fixed when submitted | a search under the lock |
//! | [`Scheduler`] | a push on a local queue | priority, then distance, kept up to date | built in |
//!
//! In return, all jobs have one type (usually an enum), one thread submits them, nothing starts
//! before the next [`exchange`](Scheduler::exchange), and a job cannot spawn another.
//! For fork and join, use rayon.
//!
//! # Mechanism
//!
//! - The **main thread** queues requests locally. An exchange hands them over and takes the finished
//!   ones by swapping buffers under one lock, however many are pending. [`submit_all`](Scheduler::submit_all)
//!   and [`pop_all_finished`](Scheduler::pop_all_finished) queue and collect a frame's worth in one call.
//! - The **process thread** sorts new requests, applies cancels, and ranks everything again when
//!   viewers move. It sorts outside any lock, so the workers carry on meanwhile.
//! - The **pool** runs [`Lane::Pool`] jobs, each [`Worker`] with its own scratch state.
//! - The **IO thread** runs [`Lane::Io`] jobs in batches, through an [`IoWorker`]. A [`Batch`] can
//!   hand results back as they finish, and gives way to an urgent request.
//! - A [`Lane::Custom`] has threads of its own, for such work as downloads.
//!
//! Within a lane, [urgent](Request::urgent) requests go first, then lower priority numbers, then
//! whatever is nearest to any viewer, then whatever was submitted first. A viewer with a [`Gaze`]
//! counts what is out of its sight as farther away. A priority that keeps being
//! passed over [ages](SchedulerOptions::ageing_interval) until it gets a turn. IO requests with the same
//! [key](Request::io_key) run in the order in which they were submitted. A request can be
//! [expedited](Scheduler::expedite) or [given another priority](Scheduler::set_priority) while it waits.
//!
//! A job can [wait for others](Scheduler::submit_after). The thread that ends the last of them frees
//! it, with no frame in between, and a cancel or a failure passes down the chain.
//!
//! A job is passed by value and comes back by value exactly once, in a [`Finished`], whether it was
//! done, was cancelled or panicked. Put its inputs, its outputs and anything lent to it inside it.
//!
//! # Use
//!
//! ```
//! use voxweir_scheduler::{Context, Kind, SchedulerOptions, Outcome, Request, Scheduler};
//!
//! struct Tile {
//!     x: u8,
//!     texels: Vec<u8>,
//! }
//!
//! let mut scheduler = Scheduler::new(SchedulerOptions::default(), || {
//!     |tile: &mut Tile, context: &Context| {
//!         context.stop_if_cancelled()?;
//!         tile.texels = vec![tile.x; 256];
//!         Ok(())
//!     }
//! })?;
//!
//! scheduler.set_viewers([[40.0, 0.0, 0.0]]);
//! for x in 0..100 {
//!     let request = Request::new(Kind::GENERATE).at([f64::from(x), 0.0, 0.0]);
//!     scheduler.submit(request, Tile { x, texels: Vec::new() })?;
//! }
//!
//! while scheduler.outstanding() > 0 {
//!     // Once a frame:
//!     scheduler.exchange();
//!     while let Some(finished) = scheduler.pop_finished() {
//!         assert_eq!(finished.outcome, Outcome::Done);
//!         assert_eq!(finished.job.texels[0], finished.job.x);
//!     }
//! #   scheduler.wait();
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Testing your own code
//!
//! With [`Threads::Stepped`] there are no threads: the caller runs the jobs with
//! [`step`](Scheduler::step), in an order that repeats exactly.
//!
//! # Features
//!
//! - `loom`: with `--cfg loom`, builds on loom's primitives, so that your own models see through this
//!   crate. Either one alone changes nothing. A model has room for two threads at most in the
//!   pool and the custom lanes together.

#![forbid(unsafe_code)]

mod amendments;
mod batch;
mod class;
mod dispatch;
mod engine;
mod gaze;
mod hand;
mod id;
mod kind;
mod lane;
mod ledger;
mod mailbox;
#[cfg(doctest)]
mod misuse;
mod options;
mod outcome;
mod pages;
mod process;
mod queue;
mod ranking;
mod request;
mod results;
mod runner;
mod scheduler;
mod seat;
mod stats;
mod submissions;
mod sync;
mod ticket;
mod worker;

pub use batch::Batch;
pub use gaze::Gaze;
pub use id::{RequestId, RequestIds};
pub use kind::{Kind, StandardRequest};
pub use lane::{Lane, LaneOptions};
pub use options::{SchedulerOptions, StartError, Threads, default_worker_count};
pub use outcome::{Cancelled, Finished, FullError, Outcome};
pub use request::Request;
pub use scheduler::Scheduler;
pub use stats::{LaneStats, SchedulerStats};
pub use worker::{Context, IoWorker, Worker};
