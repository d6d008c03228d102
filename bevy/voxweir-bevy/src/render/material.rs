//! The material through which Bevy makes each layer's pipelines.

use bevy::mesh::{MeshVertexBufferLayoutRef, VertexBufferLayout};
use bevy::pbr::{
    MATERIAL_BIND_GROUP_INDEX, MaterialPipeline, MaterialPipelineKey, MeshPipelineKey,
};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Face, RenderPipelineDescriptor, SpecializedMeshPipelineError, VertexFormat,
    VertexStepMode,
};
use bevy::shader::ShaderRef;

use super::{Layer, bindings};

const FORWARD: &str = "embedded://voxweir_bevy/render/forward.wgsl";
const PREPASS: &str = "embedded://voxweir_bevy/render/prepass.wgsl";

/// It binds nothing itself. The draw command binds the world.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
#[bind_group_data(Layer)]
pub(super) struct LayerMaterial {
    pub(super) layer: Layer,
}

impl From<&LayerMaterial> for Layer {
    fn from(material: &LayerMaterial) -> Self {
        material.layer
    }
}

impl Material for LayerMaterial {
    fn vertex_shader() -> ShaderRef {
        FORWARD.into()
    }

    fn fragment_shader() -> ShaderRef {
        FORWARD.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        PREPASS.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        PREPASS.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        match self.layer {
            Layer::Opaque => AlphaMode::Opaque,
            Layer::CutOut => AlphaMode::Mask(0.5),
            Layer::Translucent => AlphaMode::Blend,
        }
    }

    /// It only sorts, and puts a world's water before every transparent mesh.
    fn depth_bias(&self) -> f32 {
        -1e30
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let layer = key.bind_group_data;
        descriptor.layout[MATERIAL_BIND_GROUP_INDEX] = bindings::layout();
        descriptor.vertex.buffers = vec![VertexBufferLayout::from_vertex_formats(
            VertexStepMode::Instance,
            [VertexFormat::Uint32x2],
        )];
        descriptor.primitive.cull_mode = match layer {
            Layer::Translucent => None,
            _ if key.mesh_key.contains(MeshPipelineKey::INVERT_CULLING) => Some(Face::Front),
            _ => Some(Face::Back),
        };
        let name = ["OPAQUE_LAYER", "CUT_OUT_LAYER", "TRANSLUCENT_LAYER"][layer as usize];
        descriptor.vertex.shader_defs.push(name.into());
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader_defs.push(name.into());
        }
        Ok(())
    }
}
