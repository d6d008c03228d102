//! The harness that races Voxweir's crates against their peers.
//!
//! Each suite is a binary in `src/bin`, and each of its rows is a line of `targets.tsv`. A ratio is
//! the peer's cost over ours, so higher is better.
//!
//! A shared machine changes speed from one moment to the next. So the two sides take turns in one
//! process, each going first half the time, and the ratio is the median over those pairs.
//!
//! ```no_run
//! use voxweir_compare::{Suite, TimeUnit};
//!
//! let mut suite = Suite::from_arguments("sums");
//! if suite.wants("integers") {
//!     let numbers: Vec<u64> = (0..1000).collect();
//!     let ours = || numbers.iter().sum::<u64>();
//!     let theirs = || numbers.iter().rev().sum::<u64>();
//!     assert_eq!(ours(), theirs());
//!     let unit = TimeUnit::nanoseconds().per(numbers.len(), "number");
//!     suite.row("integers", "backwards").time(unit, ours, theirs);
//! }
//! suite.finish();
//! ```

#![forbid(unsafe_code)]

mod options;
mod pairing;
mod suite;
mod time_unit;

pub use suite::{Row, Suite};
pub use time_unit::TimeUnit;
