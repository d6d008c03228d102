//! The thin layer that calls Vulkan.

mod buffer;
mod flight;
mod handles;
mod memory_types;
mod record;
mod timeline;

pub(crate) use buffer::{Buffer, BufferMaker};
pub(crate) use flight::Flight;
pub use handles::{DeviceHandles, Queue};
pub(crate) use memory_types::Purpose;
