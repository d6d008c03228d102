//! The world, checked against brute force and plain reference models.

mod areas;
mod buried;
mod edits;
mod failures;
mod fixture;
mod gaps;
mod levels;
mod mishaps;
mod readers;
mod saving;
mod screen;
mod stages;
mod streaming;
mod turmoil;
