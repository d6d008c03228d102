//! Colours that show what streaming is doing with each chunk.

use std::collections::HashSet;

use clap::ValueEnum;
use voxweir_render::{DrawHooks, Renderer, level_colour};
use voxweir_voxel::ChunkKey;

type Swatch = (&'static str, [u8; 3]);

const CURRENT: Swatch = ("current", [70, 200, 80]);
const STAND_IN: Swatch = ("to be replaced", [245, 150, 40]);
const UPLOADING: Swatch = ("uploading", [235, 60, 200]);

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Tint {
    None,
    State,
    Level,
}

impl Tint {
    pub(crate) fn next(self) -> Self {
        match self {
            Self::None => Self::State,
            Self::State => Self::Level,
            Self::Level => Self::None,
        }
    }

    /// The hook cannot ask the renderer that calls it, so this asks about every drawable chunk first.
    /// `in_view` gives the chunks that the world wants drawn.
    pub(crate) fn hooks<'a>(
        self,
        in_view: impl FnOnce() -> HashSet<ChunkKey>,
        renderer: &Renderer,
    ) -> DrawHooks<'a> {
        match self {
            Self::None => DrawHooks::new(),
            Self::Level => DrawHooks::new().with_level_tint(),
            Self::State => {
                let is_changing = |key: &ChunkKey| renderer.is_changing(*key);
                let changing: HashSet<_> = renderer.drawable_keys().filter(is_changing).collect();
                let in_view = in_view();
                DrawHooks::new().with_tint(move |key| {
                    Some(swatch(in_view.contains(&key), changing.contains(&key)).1)
                })
            }
        }
    }

    /// What each colour means, for a view whose coarsest level is this.
    pub(crate) fn legend(self, coarsest: impl FnOnce() -> u8) -> Vec<(String, [u8; 3])> {
        match self {
            Self::None => Vec::new(),
            Self::State => [CURRENT, STAND_IN, UPLOADING]
                .map(|(name, colour)| (name.to_owned(), colour))
                .into(),
            Self::Level => (0..=coarsest())
                .map(|level| (format!("L{level}"), level_colour(level)))
                .collect(),
        }
    }
}

/// For a chunk that is on screen.
fn swatch(is_in_view: bool, is_changing: bool) -> Swatch {
    match (is_in_view, is_changing) {
        (true, true) => UPLOADING,
        (true, false) => CURRENT,
        (false, _) => STAND_IN,
    }
}
