//! Edits: their shapes, their parts in each chunk, their queue and their history.

mod change;
mod coarsen;
mod edit;
mod history;
mod pending;
mod shape;

pub(crate) use change::Change;
pub(crate) use coarsen::coarsen;
pub use edit::{Edit, MAX_EDIT_CHUNKS};
pub(crate) use history::{History, Stack};
pub(crate) use pending::Pending;
pub(crate) use shape::{Shape, chunks_spanned};

/// Numbers edits in the order in which they were accepted.
pub(crate) type Serial = u64;
