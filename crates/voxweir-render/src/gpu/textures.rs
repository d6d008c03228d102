//! Materials on the device.

use std::rc::Rc;

use ash::vk;
use voxweir_materials::Materials;
use voxweir_transfer::{ImageDestination, TexelBlock};

use super::device::Device;
use super::layouts::Resource;
use super::memory::{Buffer, Image};
use super::owned::Owned;
use crate::RenderError;

/// The shaders work in display space, so texels are not decoded.
const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

pub(super) struct Textures {
    surfaces: Buffer,
    array: Image,
    materials: Materials,
}

/// One mip level's bytes.
pub(super) struct Texels(Materials, u32);

impl AsRef<[u8]> for Texels {
    fn as_ref(&self) -> &[u8] {
        self.0.texels(self.1).as_flattened()
    }
}

impl Textures {
    /// The array is blank until its [`levels`](Self::levels) have been uploaded. The materials have
    /// passed [`Device::check_layers`].
    pub(super) fn new(device: &Rc<Device>, materials: &Materials) -> Result<Self, RenderError> {
        let image = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent_of(materials))
            .mip_levels(materials.mip_levels())
            .array_layers(materials.layers())
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST);
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(materials.mip_levels())
            .layer_count(materials.layers());
        let view = vk::ImageViewCreateInfo::default()
            .view_type(vk::ImageViewType::TYPE_2D_ARRAY)
            .format(FORMAT)
            .subresource_range(whole);
        // SAFETY: every device can filter this format at this width, and the layers were checked.
        unsafe {
            Ok(Self {
                surfaces: Buffer::storing(device, materials.surfaces())?,
                array: Image::described(device, &image, |raw| {
                    Owned::new(device, &view.image(raw))
                })?,
                materials: materials.clone(),
            })
        }
    }

    /// Where each mip level goes, and its bytes.
    pub(super) fn levels(&self) -> impl Iterator<Item = (ImageDestination, Texels)> {
        let (materials, handle) = (&self.materials, self.array.attachment().image);
        let image =
            voxweir_transfer::Image::new(handle, extent_of(materials), TexelBlock::uncompressed(4));
        (0..materials.mip_levels()).map(move |level| {
            let layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
            let to = image.replace(level, 0..materials.layers(), layout);
            (to, Texels(materials.clone(), level))
        })
    }

    /// The bindings of shaders/textured.wgsl.
    pub(super) fn resources(&self) -> [Resource; 2] {
        [
            Resource::Buffer(*self.surfaces.raw),
            Resource::Image(self.array.attachment().view),
        ]
    }
}

fn extent_of(materials: &Materials) -> vk::Extent3D {
    vk::Extent3D {
        width: materials.side(),
        height: materials.side(),
        depth: 1,
    }
}
