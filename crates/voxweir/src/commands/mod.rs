//! One module for each command.

pub(crate) mod edit;
pub(crate) mod export;
pub(crate) mod fly;
mod headless;
pub(crate) mod new;
pub(crate) mod render;
pub(crate) mod serve;
pub(crate) mod simulate;
pub(crate) mod verify;
pub(crate) mod view;
