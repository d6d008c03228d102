//! The scheduler, through its public interface.

#![cfg(not(all(loom, feature = "loom")))]

mod batching;
mod bulk;
mod dependencies;
mod endings;
mod gazes;
mod giving_way;
mod graphs;
mod io;
mod lanes;
mod model;
mod order;
mod setup;
mod shutdown;
mod support;
mod waiting;
