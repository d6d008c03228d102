//! The draw command, in place of Bevy's for a mesh.

use std::any::TypeId;
use std::sync::Arc;

use bevy::core_pipeline::core_3d::{AlphaMask3d, Opaque3d, Transparent3d};
use bevy::core_pipeline::prepass::{AlphaMask3dPrepass, Opaque3dPrepass};
use bevy::ecs::system::SystemParamItem;
use bevy::ecs::system::lifetimeless::SRes;
use bevy::material::labels::DrawFunctionLabel;
use bevy::pbr::{
    MATERIAL_BIND_GROUP_INDEX, MainPassAlphaMaskDrawFunction, MainPassOpaqueDrawFunction,
    MainPassTransparentDrawFunction, PreparedMaterial, PrepassAlphaMaskDrawFunction,
    PrepassOpaqueDrawFunction, SetMeshBindGroup, SetMeshViewBindGroup,
    SetMeshViewBindingArrayBindGroup, SetPrepassViewBindGroup, SetPrepassViewEmptyBindGroup,
    Shadow, ShadowsDrawFunction,
};
use bevy::prelude::*;
use bevy::render::erased_render_asset::ErasedRenderAssets;
use bevy::render::render_phase::{
    AddRenderCommand, DrawFunctions, PhaseItem, RenderCommand, RenderCommandResult,
    SetItemPipeline, TrackedRenderPass,
};
use bevy::render::render_resource::IndexFormat;

use super::bindings::Shared;
use super::extract::RenderWorlds;
use super::lists::{Lists, QUADS_A_BATCH};
use super::material::LayerMaterial;

type InMainPass = (
    SetItemPipeline,
    SetMeshViewBindGroup<0>,
    SetMeshViewBindingArrayBindGroup<1>,
    SetMeshBindGroup<2>,
    DrawQuads,
);
type InPrepass = (
    SetItemPipeline,
    SetPrepassViewBindGroup<0>,
    SetPrepassViewEmptyBindGroup<1>,
    SetMeshBindGroup<2>,
    DrawQuads,
);

pub(super) fn add_commands(app: &mut SubApp) {
    app.add_render_command::<Opaque3d, InMainPass>()
        .add_render_command::<AlphaMask3d, InMainPass>()
        .add_render_command::<Transparent3d, InMainPass>()
        .add_render_command::<Opaque3dPrepass, InPrepass>()
        .add_render_command::<AlphaMask3dPrepass, InPrepass>()
        .add_render_command::<Shadow, InPrepass>();
}

/// It must run in the frame that prepares a material, before a pipeline shares its properties.
pub(super) fn replace_commands(
    mut materials: ResMut<ErasedRenderAssets<PreparedMaterial>>,
    (opaque, cut_out, translucent): (
        Res<DrawFunctions<Opaque3d>>,
        Res<DrawFunctions<AlphaMask3d>>,
        Res<DrawFunctions<Transparent3d>>,
    ),
    (opaque_prepass, cut_out_prepass): (
        Res<DrawFunctions<Opaque3dPrepass>>,
        Res<DrawFunctions<AlphaMask3dPrepass>>,
    ),
    shadow: Res<DrawFunctions<Shadow>>,
) {
    let ours = materials
        .iter_mut()
        .filter(|(id, _)| id.type_id() == TypeId::of::<LayerMaterial>());
    for properties in ours.filter_map(|(_, material)| Arc::get_mut(&mut material.properties)) {
        properties.draw_functions.clear();
        properties.draw_functions.extend([
            (
                MainPassOpaqueDrawFunction.intern(),
                opaque.read().id::<InMainPass>(),
            ),
            (
                MainPassAlphaMaskDrawFunction.intern(),
                cut_out.read().id::<InMainPass>(),
            ),
            (
                MainPassTransparentDrawFunction.intern(),
                translucent.read().id::<InMainPass>(),
            ),
            (
                PrepassOpaqueDrawFunction.intern(),
                opaque_prepass.read().id::<InPrepass>(),
            ),
            (
                PrepassAlphaMaskDrawFunction.intern(),
                cut_out_prepass.read().id::<InPrepass>(),
            ),
            (
                ShadowsDrawFunction.intern(),
                shadow.read().id::<InPrepass>(),
            ),
        ]);
    }
}

struct DrawQuads;

impl<P: PhaseItem> RenderCommand<P> for DrawQuads {
    type Param = (SRes<RenderWorlds>, SRes<Lists>, SRes<Shared>);
    type ViewQuery = Entity;
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        view: Entity,
        _: Option<()>,
        (worlds, lists, shared): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let lists = lists.into_inner();
        let draw = lists.draws.get(&(view, item.main_entity().id()));
        let bound =
            draw.and_then(|draw| worlds.into_inner().0.get(&draw.world)?.bind_group.as_ref());
        let (Some(draw), Some(bound), Some(batches)) = (draw, bound, lists.batches.buffer()) else {
            return RenderCommandResult::Skip;
        };
        pass.set_bind_group(MATERIAL_BIND_GROUP_INDEX, bound, &[]);
        pass.set_vertex_buffer(0, batches.slice(..));
        pass.set_index_buffer(shared.into_inner().indices.slice(..), IndexFormat::Uint16);
        pass.draw_indexed(0..6 * QUADS_A_BATCH, 0, draw.batches.clone());
        RenderCommandResult::Success
    }
}
