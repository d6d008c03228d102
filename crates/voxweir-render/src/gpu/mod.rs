//! Everything that calls Vulkan. It knows nothing of swap groups or culling.

mod canvas;
mod choice;
mod constants;
mod device;
mod frames;
mod instance;
mod layouts;
mod loader;
mod memory;
mod output;
mod overlay;
mod owned;
mod painter;
mod parcels;
mod pass;
mod pipelines;
mod selection;
mod swapchain;
mod tables;
mod textures;
mod uploads;
#[cfg(all(test, target_os = "linux"))]
mod window_tests;

pub(crate) use choice::Choice;
pub(crate) use device::Device;
pub(crate) use instance::{Instance, Window};
pub(crate) use output::OffscreenFormat;
pub use overlay::{OverlayPass, VulkanHandles};
pub(crate) use painter::Painter;
pub(crate) use uploads::Uploads;
