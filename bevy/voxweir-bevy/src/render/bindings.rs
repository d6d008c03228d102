//! What the shaders are given. bindings.wgsl is the other side.

use bevy::prelude::*;
use bevy::render::render_resource::binding_types::{
    sampler, storage_buffer_read_only_sized, texture_2d_array, uniform_buffer,
};
use bevy::render::render_resource::{
    AddressMode, BindGroupEntries, BindGroupLayoutDescriptor, BindGroupLayoutEntries, Buffer,
    BufferInitDescriptor, BufferUsages, FilterMode, MipmapFilterMode, PipelineCache, Sampler,
    SamplerBindingType, SamplerDescriptor, ShaderStages, ShaderType, TextureSampleType,
    UniformBuffer,
};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice, RenderQueue};

use super::extract::RenderWorlds;
use super::lists::{Lists, QUADS_A_BATCH};

#[derive(ShaderType, Clone, Copy, Default)]
pub(super) struct WorldUniform {
    /// Local positions are in blocks from the anchor.
    pub(super) scene_from_local: Mat4,
    pub(super) previous_scene_from_local: Mat4,
    /// The block at the scene's origin.
    pub(super) anchor: IVec3,
    pub(super) millis: u32,
    pub(super) lamp_luminance: f32,
    pub(super) ambient_in_the_dark: f32,
    /// Each viewer's place in the scene, and its detail distance in blocks. Light fades to the open sky's by there,
    /// where the coarse levels start. With no such edge, or with more viewers than these, the distance is endless.
    pub(super) detailed: [Vec4; 4],
}

pub(super) fn layout() -> BindGroupLayoutDescriptor {
    let table = storage_buffer_read_only_sized(false, None);
    let for_vertices = table.visibility(ShaderStages::VERTEX);
    let entries = (
        uniform_buffer::<WorldUniform>(false),
        table,
        for_vertices,
        for_vertices,
        for_vertices,
        for_vertices,
        texture_2d_array(TextureSampleType::Float { filterable: true })
            .visibility(ShaderStages::FRAGMENT),
        sampler(SamplerBindingType::Filtering).visibility(ShaderStages::FRAGMENT),
    );
    BindGroupLayoutDescriptor::new(
        "voxweir world",
        &BindGroupLayoutEntries::sequential(ShaderStages::VERTEX_FRAGMENT, entries),
    )
}

/// What all worlds use.
#[derive(Resource)]
pub(super) struct Shared {
    /// Those of one batch.
    pub(super) indices: Buffer,
    sampler: Sampler,
}

pub(super) fn make_shared(
    device: Res<RenderDevice>,
    adapter: Res<RenderAdapterInfo>,
    mut commands: Commands,
) {
    let quads = 0..QUADS_A_BATCH as u16;
    let indices: Vec<u16> = quads
        .flat_map(|quad| [0, 1, 2, 1, 3, 2].map(|corner| 4 * quad + corner))
        .collect();
    commands.insert_resource(Shared {
        indices: device.create_buffer_with_data(&BufferInitDescriptor {
            label: Some("voxweir indices"),
            contents: bytemuck::cast_slice(&indices),
            usage: BufferUsages::INDEX,
        }),
        sampler: device.create_sampler(&SamplerDescriptor {
            address_mode_u: AddressMode::Repeat,
            address_mode_v: AddressMode::Repeat,
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            mipmap_filter: MipmapFilterMode::Linear,
            // A software driver's anisotropic filter is slow, and blurs magnified texels.
            anisotropy_clamp: if adapter.device_type == wgpu_types::DeviceType::Cpu {
                1
            } else {
                16
            },
            ..default()
        }),
    });
}

pub(super) fn bind(
    mut worlds: ResMut<RenderWorlds>,
    (lists, shared): (Res<Lists>, Res<Shared>),
    (device, queue, pipelines): (Res<RenderDevice>, Res<RenderQueue>, Res<PipelineCache>),
) {
    for world in worlds.0.values_mut() {
        let mut uniform = UniformBuffer::from(world.uniform);
        uniform.write_buffer(&device, &queue);
        let (Some([blocks, faces]), Some((surfaces, textures)), Some(sorted)) = (
            &world.tables.blocks,
            &world.tables.textures,
            lists.sorted.binding(),
        ) else {
            continue;
        };
        let entries = BindGroupEntries::sequential((
            &uniform,
            world.store.buffer.as_entire_binding(),
            sorted,
            blocks.as_entire_binding(),
            faces.as_entire_binding(),
            surfaces.as_entire_binding(),
            textures,
            &shared.sampler,
        ));
        world.bind_group = Some(device.create_bind_group(
            "voxweir world",
            &pipelines.get_bind_group_layout(&layout()),
            &entries,
        ));
    }
}
