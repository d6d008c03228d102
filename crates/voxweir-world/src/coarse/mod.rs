//! Coarse levels of detail, as a pure function of the base world and the edited blocks.
//!
//! A coarse chunk is the base world's own, with the changes that the level below passes up. So it
//! never depends on the order of edits, and no crash or undo can leave it wrong.

mod base;
mod build;
mod cache;
mod known;
mod patch;
mod pyramid;
mod reach;
mod summary;

pub(crate) use base::Base;
pub(crate) use build::build;
pub(crate) use cache::{Recipe, Stamps, View};
pub(crate) use patch::Patch;
pub(crate) use pyramid::{Input, Pyramid, Task};
pub use reach::Reach;
pub(crate) use reach::sources_of;
pub(crate) use summary::Summaries;
