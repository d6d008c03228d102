//! Cuts the power under a save, in simulation, and checks what is left.
//!
//! A layer beneath SQLite [records](Recording) each write, sync and removal, and can make some fail.
//! The [`Disk`] that a cut leaves has what was synced. Each later write is dropped, kept, or torn
//! sector by sector. [`check`] edits a world, cuts the power at a random moment and again during the
//! recovery, and compares the save with a plain array of blocks and plain lists of items.

#![deny(unsafe_code)]

mod check;
mod disk;
mod recording;
mod state;
#[expect(unsafe_code, reason = "SQLite's file layer is a table of C functions")]
mod vfs;
mod workload;

pub use check::{Syncs, Verdict, check};
pub use disk::Disk;
pub use recording::{Event, Faults, Recording, Role};
