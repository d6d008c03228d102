//! The world, checked against brute force and plain reference models.

mod edits;
mod failures;
mod fixture;
mod levels;
mod streaming;
