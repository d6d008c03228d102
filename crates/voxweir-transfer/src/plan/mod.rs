//! Decides what is copied, when and by which queue. Nothing here calls Vulkan.

#![forbid(unsafe_code)]

mod batch;
mod copies;
mod lane;
mod pieces;
mod planner;
mod span;
mod stream;
#[cfg(test)]
mod tests;

pub(crate) use batch::{Batch, ImageCopy};
pub(crate) use planner::{Planner, Routing, Staged, split_staging};
pub(crate) use span::{Span, SpanSet};
