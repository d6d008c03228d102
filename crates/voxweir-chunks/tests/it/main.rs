//! The store, through its public interface.

#![cfg(not(all(loom, feature = "loom")))]

mod copying;
mod eviction;
mod loans;
mod model;
mod threads;
