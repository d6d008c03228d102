//! The window's controls, and the choices of overlay.

use clap::ValueEnum;

pub(super) const CONTROLS: &str = "\
Controls:
  W A S D           fly
  Space, Shift      rise, sink
  Ctrl              fly faster; the wheel changes the speed
  arrows, or drag   look
  left click        dig
  right click       place
  middle click      choose the block under the pointer
  Q, E              choose the previous or next block
  [, ]              shrink or grow the brush
  Z, Y              undo, redo
  R                 hold to rewind the bodies and the debris
  -, =              halve or double the view distance
  comma, period     lower or raise the detail distance
  F3                show less of the overlay, or all of it again
  F4                tint the chunks by state, by level, or not at all
  F5                save now; a world that is not a save becomes world.voxweir
  Esc               quit; edits that have no save get one too";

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
