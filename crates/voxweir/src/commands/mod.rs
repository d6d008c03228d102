//! One module for each command.

pub(crate) mod export;
pub(crate) mod fly;
pub(crate) mod render;
pub(crate) mod view;
