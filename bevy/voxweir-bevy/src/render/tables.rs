//! How each kind of block looks, on the GPU.

use bevy::prelude::*;
use bevy::render::render_resource::{
    Buffer, BufferInitDescriptor, BufferUsages, Extent3d, TextureDataOrder, TextureDescriptor,
    TextureDimension, TextureFormat, TextureUsages, TextureView, TextureViewDescriptor,
    TextureViewDimension,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bytemuck::Pod;
use voxweir_materials::{BlockLook, BlockTable, Materials};
use voxweir_runtime::mesh::{BlockShape, ShapeTable};
use voxweir_runtime::voxel::BlockRegistry;

#[derive(Default)]
pub(super) struct Tables {
    /// What the game asked for, which the device may not be able to hold.
    wanted: Materials,
    looks: BlockTable,
    pub(super) shapes: ShapeTable,
    /// How far a shape can reach out of its voxel.
    pub(super) overhang: f32,
    /// The blocks and the faces of their shapes. It is `None` while they are stale.
    pub(super) blocks: Option<[Buffer; 2]>,
    /// The surfaces and their texture array, likewise.
    pub(super) textures: Option<(Buffer, TextureView)>,
}

impl Tables {
    pub(super) fn follow(
        &mut self,
        blocks: &BlockRegistry,
        materials: &Materials,
        device: &RenderDevice,
    ) {
        // Clones of one `Materials` share their surfaces.
        if !std::ptr::eq(self.wanted.surfaces(), materials.surfaces()) {
            let (layers, most) = (materials.layers(), device.limits().max_texture_array_layers);
            if layers > most {
                error!(
                    "blocks are drawn with flat colours: the materials have {layers} textures, and the device holds {most}"
                );
            }
            self.looks = BlockTable::new(if layers > most {
                default()
            } else {
                materials.clone()
            });
            (self.wanted, self.textures) = (materials.clone(), None);
        }
        if self.looks.catch_up(blocks) < self.looks.looks().len() {
            self.shapes = ShapeTable::new(blocks);
            (self.overhang, self.blocks) = (self.shapes.overhang(), None);
        }
    }

    pub(super) fn upload(&mut self, device: &RenderDevice, queue: &RenderQueue) {
        self.blocks.get_or_insert_with(|| {
            let looks = self.looks.looks().iter().chain([&BlockLook::UNKNOWN]);
            let shapes = self
                .shapes
                .blocks()
                .iter()
                .copied()
                .chain([BlockShape::default()]);
            let entries: Vec<[u64; 2]> = looks
                .zip(shapes)
                .map(|(&look, shape)| [bytemuck::cast(look), bytemuck::cast(shape)])
                .collect();
            [
                storing(device, &entries),
                storing(device, self.shapes.faces()),
            ]
        });
        self.textures.get_or_insert_with(|| {
            let materials = self.looks.materials();
            (
                storing(device, materials.surfaces()),
                texture_array(materials, device, queue),
            )
        });
    }
}

/// A binding cannot be empty, so an empty table gets one item.
fn storing<T: Pod>(device: &RenderDevice, items: &[T]) -> Buffer {
    let filler = [T::zeroed()];
    device.create_buffer_with_data(&BufferInitDescriptor {
        label: Some("voxweir table"),
        contents: bytemuck::cast_slice(if items.is_empty() { &filler } else { items }),
        usage: BufferUsages::STORAGE,
    })
}

fn texture_array(materials: &Materials, device: &RenderDevice, queue: &RenderQueue) -> TextureView {
    let (side, levels, layers, texels) = match materials.layers() {
        0 => (1, 1, 1, vec![[255; 4]]),
        layers => {
            let texels = (0..materials.mip_levels()).flat_map(|level| materials.texels(level));
            (
                materials.side(),
                materials.mip_levels(),
                layers,
                texels.copied().collect(),
            )
        }
    };
    let descriptor = TextureDescriptor {
        label: Some("voxweir textures"),
        size: Extent3d {
            width: side,
            height: side,
            depth_or_array_layers: layers,
        },
        mip_level_count: levels,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: TextureFormat::Rgba8UnormSrgb,
        usage: TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture = device.create_texture_with_data(
        queue,
        &descriptor,
        TextureDataOrder::MipMajor,
        texels.as_flattened(),
    );
    texture.create_view(&TextureViewDescriptor {
        dimension: Some(TextureViewDimension::D2Array),
        ..default()
    })
}
