//! The caller's own additions to a frame.

use std::fmt;

use voxweir_voxel::ChunkKey;

use crate::{OverlayPass, ScenePass};

pub(crate) type Tint<'a> = Box<dyn FnMut(ChunkKey) -> Option<[u8; 3]> + 'a>;
pub(crate) type InScene<'a> = Box<dyn FnOnce(&ScenePass<'_>) + 'a>;
pub(crate) type Overlay<'a> = Box<dyn FnOnce(&OverlayPass<'_>) + 'a>;
pub(crate) type BeforePresent<'a> = Box<dyn FnOnce() + 'a>;

/// What [`Renderer::draw_with`](crate::Renderer::draw_with) adds to one frame. A hook that is not
/// set costs nothing.
#[derive(Default)]
#[must_use]
pub struct DrawHooks<'a> {
    pub(crate) tint: Option<Tint<'a>>,
    pub(crate) scene: Option<InScene<'a>>,
    pub(crate) overlay: Option<Overlay<'a>>,
    pub(crate) before_present: Option<BeforePresent<'a>>,
}

impl<'a> DrawHooks<'a> {
    /// No hooks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks for an sRGB colour for each chunk in sight, and mixes it into the chunk's blocks.
    /// `None` leaves a chunk as it is. This costs the frame's thread a look at every chunk.
    pub fn with_tint(mut self, tint: impl FnMut(ChunkKey) -> Option<[u8; 3]> + 'a) -> Self {
        self.tint = Some(Box::new(tint));
        self
    }

    /// Tints each chunk with the [`level_colour`] of its level of detail, in place of any other tint.
    pub fn with_level_tint(self) -> Self {
        self.with_tint(|key| Some(level_colour(key.level())))
    }

    /// Records the caller's own Vulkan commands inside the scene, with its depth buffer. They come after all that is
    /// opaque, and before the sky and the translucent faces. It is not called in a frame that draws no picture.
    pub fn with_scene(mut self, scene: impl FnOnce(&ScenePass<'_>) + 'a) -> Self {
        self.scene = Some(Box::new(scene));
        self
    }

    /// Records the caller's own Vulkan commands over the finished picture, such as a user
    /// interface. It is not called in a frame that draws no picture.
    pub fn with_overlay(mut self, overlay: impl FnOnce(&OverlayPass<'_>) + 'a) -> Self {
        self.overlay = Some(Box::new(overlay));
        self
    }

    /// Runs just before the picture goes to the window, and not at all in a frame that has none
    /// for it. This is the place for winit's `pre_present_notify`: on Wayland, a call of that with
    /// no present after it stops all redraws.
    ///
    /// The window may still refuse the picture, which [`FrameReport::is_presented`](crate::FrameReport::is_presented)
    /// tells. Then draw again without waiting to be asked.
    pub fn with_before_present(mut self, hook: impl FnOnce() + 'a) -> Self {
        self.before_present = Some(Box::new(hook));
        self
    }
}

impl fmt::Debug for DrawHooks<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("DrawHooks")
            .field("has_tint", &self.tint.is_some())
            .field("has_scene", &self.scene.is_some())
            .field("has_overlay", &self.overlay.is_some())
            .field("has_before_present", &self.before_present.is_some())
            .finish()
    }
}

/// The sRGB colour that stands for a level of detail, as for a legend. Ten levels in a row differ.
pub fn level_colour(level: u8) -> [u8; 3] {
    const COLOURS: [[u8; 3]; 10] = [
        [235, 60, 60],
        [245, 150, 40],
        [240, 230, 60],
        [70, 200, 80],
        [50, 210, 220],
        [60, 100, 240],
        [170, 80, 230],
        [245, 130, 190],
        [140, 95, 55],
        [235, 235, 235],
    ];
    COLOURS[usize::from(level) % COLOURS.len()]
}
