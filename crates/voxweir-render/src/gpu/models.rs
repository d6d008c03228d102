//! Models on the device.

use std::ops::Range;
use std::rc::Rc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use voxweir_materials::{Material, MaterialSet};

use super::device::Device;
use super::layouts::{Binding, Layouts};
use super::memory::Buffer;
use super::textures::Textures;
use crate::{Model, RenderError};

pub(super) struct DeviceModel {
    /// The vertices, and then the indices.
    buffer: Buffer,
    first_index_byte: u64,
    index_count: u32,
    skin: Binding,
    pub(super) textures: Rc<Textures>,
}

/// The draw of all the actors that have one model.
#[derive(Clone, Debug)]
pub(super) struct Cast {
    pub(super) buffer: vk::Buffer,
    pub(super) first_index_byte: u64,
    pub(super) index_count: u32,
    pub(super) skin: vk::DescriptorSet,
    pub(super) instances: Range<u32>,
}

impl DeviceModel {
    /// The model has passed its check. Its textures have yet to be filled.
    pub(super) fn new(
        device: &Rc<Device>,
        layouts: &Layouts,
        model: &Model,
    ) -> Result<Self, RenderError> {
        let mut set = MaterialSet::new();
        set.insert("skin", Material::new(model.texture.to_cut_out()));
        let materials = set.bake().expect("one texture is within every limit");
        let textures = Rc::new(Textures::new(device, &materials)?);
        let vertex_bytes = size_of_val(&*model.vertices);
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::INDEX_BUFFER;
        let bytes = vertex_bytes + size_of_val(&*model.triangles);
        let mut buffer = Buffer::new(device, bytes, usage, MemoryLocation::CpuToGpu)?;
        buffer.write(0, &model.vertices);
        buffer.write(vertex_bytes, &model.triangles);
        Ok(Self {
            buffer,
            first_index_byte: vertex_bytes as u64,
            index_count: 3 * model.triangles.len() as u32,
            // SAFETY: this is an image, which is kept here.
            skin: unsafe { layouts.skin.bind(&textures.resources()[1..]) }?,
            textures,
        })
    }

    /// `None` if that draws nothing.
    pub(super) fn cast(&self, instances: Range<u32>) -> Option<Cast> {
        (self.index_count > 0 && !instances.is_empty()).then(|| Cast {
            buffer: *self.buffer.raw,
            first_index_byte: self.first_index_byte,
            index_count: self.index_count,
            skin: self.skin.set,
            instances,
        })
    }
}
