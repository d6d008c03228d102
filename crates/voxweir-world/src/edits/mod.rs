//! Edits: their shapes, their parts in each chunk, their queue and their history.

mod change;
mod edit;
mod history;
mod pending;
mod shape;
mod undo_file;

pub(crate) use change::Change;
pub use edit::{Edit, MAX_EDIT_CHUNKS};
pub(crate) use history::{History, Parking, Stack};
pub(crate) use pending::Pending;
pub(crate) use shape::{Shape, chunks_spanned};
pub(crate) use undo_file::{Parked, UndoFile};

/// Numbers edits in the order in which they were accepted.
pub(crate) type Serial = u64;
