//! The voxel pass's side of Vulkan, on a device that it borrows. It knows nothing of swap groups or windows.

mod commands;
mod constants;
mod culling;
mod device;
mod drawing;
mod features;
mod layouts;
mod listing;
mod memory;
mod mirror;
mod models;
mod owned;
mod pages;
mod parcels;
mod pipelines;
mod shaders;
mod shadow_maps;
mod stage;
mod tables;
mod textures;
mod uploads;

pub(crate) use commands::{Commands, Usage};
pub(crate) use device::Device;
pub(crate) use drawing::Drawing;
pub(crate) use features::enable_features;
pub(crate) use listing::Listing;
pub(crate) use memory::{Attachment, Buffer, Image, view_of};
pub(crate) use owned::Owned;
pub(crate) use stage::{Shot, Stage};
pub(crate) use uploads::Uploads;
