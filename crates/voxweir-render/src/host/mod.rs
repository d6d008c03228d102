//! What a [`Renderer`](crate::Renderer) owns beside its pass: a device, its frames and a window.

mod canvas;
mod choice;
mod device;
mod frames;
mod handles;
mod instance;
mod loader;
mod output;
mod painter;
mod selection;
mod swapchain;
#[cfg(all(test, target_os = "linux"))]
mod window_tests;

pub(crate) use choice::Choice;
pub use handles::{OverlayPass, ScenePass, VulkanHandles};
pub(crate) use instance::{Instance, Window};
pub(crate) use output::OffscreenFormat;
pub(crate) use painter::{Painter, Work};
