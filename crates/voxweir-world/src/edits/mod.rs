//! Edits: their shapes, their parts in each chunk, their queue and their history.

mod apply;
mod bulk;
mod change;
mod edit;
mod history;
mod id;
mod parts;
mod pending;
mod preview;
mod shape;
mod undo_bytes;
mod undo_file;
mod writing;

pub(crate) use apply::Target;
pub(crate) use change::{Change, Extent, Slot};
pub use edit::{Edit, MAX_EDIT_CHUNKS};
pub(crate) use history::{History, Parking, Stack};
pub use id::{EditId, EditOptions};
pub(crate) use parts::{Entries, Parts};
pub(crate) use pending::Pending;
pub(crate) use preview::Preview;
pub(crate) use shape::{Shape, chunks_spanned};
pub(crate) use undo_file::{Parked, UndoFile};

/// Numbers edits in the order in which they were accepted.
pub(crate) type Serial = u64;
