//! The palette on the device.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use voxweir_materials::BlockLook;
use voxweir_mesh::BlockShape;

use super::device::Device;
use super::layouts::{Binding, Layouts, Resource};
use super::memory::Buffer;
use super::textures::Textures;
use crate::RenderError;
use crate::palette::Palette;

/// The largest storage buffer that every device can bind.
const MAX_TABLE_BYTES: usize = 128 << 20;

/// Mirrors `Block` in shaders/blocks.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry(BlockLook, BlockShape);

/// Set 0 of the shaders. It never changes, so a new palette gets new tables while frames in flight
/// keep the old.
pub(super) struct Tables {
    pub(super) binding: Binding,
    _buffers: [Buffer; 2],
    _textures: Option<Rc<Textures>>,
}

impl Tables {
    /// `textures` are those of the palette's materials, unless it has none.
    pub(super) fn new(
        device: &Rc<Device>,
        layouts: &Layouts,
        palette: &Palette,
        textures: Option<Rc<Textures>>,
    ) -> Result<Self, RenderError> {
        let faces = palette.shapes.faces();

        if size_of_val(faces) > MAX_TABLE_BYTES {
            return Err(RenderError::ShapesPastLimit(faces.len()));
        }
        let known = palette.looks().iter().zip(palette.shapes.blocks());
        let known = known.map(|(&look, &shape)| Entry(look, shape));
        let unknown = Entry(BlockLook::UNKNOWN, BlockShape::default());
        let entries: Vec<_> = known.chain([unknown]).collect();
        let buffers = [
            Buffer::storing(device, &entries)?,
            Buffer::storing(device, faces)?,
        ];
        let mut resources = Vec::from(buffers.each_ref().map(|it| Resource::Buffer(*it.raw)));
        resources.extend(textures.iter().flat_map(|textures| textures.resources()));
        Ok(Self {
            // SAFETY: the resources are kept here, and without textures the shaders have only these buffers.
            binding: unsafe { layouts.tables[usize::from(textures.is_some())].bind(&resources) }?,
            _buffers: buffers,
            _textures: textures,
        })
    }
}
