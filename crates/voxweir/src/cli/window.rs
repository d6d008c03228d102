//! The window's controls, and the choices of overlay.

use clap::ValueEnum;

use crate::bindings;

pub(super) fn controls() -> String {
    format!("Controls:\n  {}", bindings::help().join("\n  "))
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum OverlayMode {
    None,
    Status,
    Full,
}

impl OverlayMode {
    pub(crate) fn next(self) -> Self {
        match self {
            Self::Full => Self::Status,
            Self::Status => Self::None,
            Self::None => Self::Full,
        }
    }
}
