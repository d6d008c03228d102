//! What covers one texture slot, before any pixel is made.

use crate::id::Id;

/// The places in a picture of a face's top left, bottom left, bottom right and top right corners.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Window([[i16; 2]; 4]);

impl Window {
    const UNIT: i16 = 4096;
    pub(crate) const WHOLE: Self =
        Self([[0, 0], [0, Self::UNIT], [Self::UNIT; 2], [Self::UNIT, 0]]);

    pub(crate) fn new(uvs: [[f32; 2]; 4]) -> Self {
        Self(uvs.map(|uv| uv.map(|it| (it * f32::from(Self::UNIT)).round() as i16)))
    }

    pub(crate) fn uvs(self) -> [[f32; 2]; 4] {
        (self.0).map(|uv| uv.map(|it| f32::from(it) / f32::from(Self::UNIT)))
    }

    /// The window whose picture, turned clockwise by so many quarters, is this one's.
    pub(crate) fn unturned(mut self, quarters: u8) -> Self {
        self.0.rotate_right(quarters.into());
        self
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Layer {
    /// With none, it is the block's flat colour.
    pub(crate) picture: Option<Id>,
    pub(crate) tint: Option<u32>,
    pub(crate) window: Window,
}

impl Layer {
    pub(crate) fn new(picture: Option<Id>, tint: Option<u32>) -> Self {
        let window = Window::WHOLE;
        Self {
            picture,
            tint,
            window,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Coat {
    /// From the lowest. There is at least one.
    pub(crate) layers: Vec<Layer>,
    /// The light level at which it shows in the dark.
    pub(crate) light: u8,
    pub(crate) is_shuffled: bool,
}

impl Coat {
    const MAX_LAYERS: usize = 4;

    pub(crate) fn new(layer: Layer) -> Self {
        Self {
            layers: vec![layer],
            light: 0,
            is_shuffled: false,
        }
    }

    /// Lays another over it. A missing overlay is left out.
    pub(crate) fn cover_with(&mut self, other: Self) {
        let layers = other.layers.into_iter().filter(|it| it.picture.is_some());
        self.layers.extend(layers);
        self.layers.truncate(Self::MAX_LAYERS);
    }

    pub(crate) fn with_window(mut self, window: Window) -> Self {
        self.layers.iter_mut().for_each(|it| it.window = window);
        self
    }

    pub(crate) fn has_picture(&self) -> bool {
        self.layers.iter().any(|layer| layer.picture.is_some())
    }
}
