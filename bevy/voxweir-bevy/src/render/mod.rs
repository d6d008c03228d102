//! Draws worlds in Bevy's own passes.
//!
//! Each world has three child entities, one for each [`Layer`], with a placeholder mesh and a material. So Bevy decides
//! which passes they are in, and makes their pipelines. Only the draw command is replaced: it draws the list of quads
//! that [`lists`] has made for the view.

mod bindings;
mod draw;
mod extract;
mod layers;
mod lists;
mod material;
mod order;
mod resident;
mod store;
mod tables;

use bevy::asset::embedded_asset;
use bevy::pbr::MeshMaterial3d;
use bevy::prelude::*;
use bevy::render::erased_render_asset::prepare_erased_assets;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderStartup, RenderSystems};
use bevy::shader::load_shader_library;

use self::material::LayerMaterial;
use crate::VoxelWorld;

/// The quads that one draw has.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Layer {
    Opaque,
    /// Leaves, shapes and opaque fluids.
    CutOut,
    Translucent,
}

impl Layer {
    const ALL: [Self; 3] = [Self::Opaque, Self::CutOut, Self::Translucent];
}

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "bindings.wgsl");
    load_shader_library!(app, "faces.wgsl");
    load_shader_library!(app, "light.wgsl");
    embedded_asset!(app, "forward.wgsl");
    embedded_asset!(app, "prepass.wgsl");

    // `SpawnScene` is after the game's `Update`, and before all that Bevy does to a new mesh.
    app.add_plugins(MaterialPlugin::<LayerMaterial>::default())
        .init_resource::<layers::LayerAssets>()
        .register_required_components::<VoxelWorld, layers::LayerEntities>()
        .add_observer(layers::despawn)
        .add_systems(
            SpawnScene,
            (layers::spawn_missing, layers::follow_worlds).chain(),
        );

    let replace_draws =
        draw::replace_commands.after(prepare_erased_assets::<MeshMaterial3d<LayerMaterial>>);
    let prepare = (extract::upload, lists::list_quads, bindings::bind).chain();
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<extract::RenderWorlds>()
        .init_gpu_resource::<lists::Lists>()
        .add_systems(RenderStartup, bindings::make_shared)
        .add_systems(ExtractSchedule, extract::exchange)
        .add_systems(Render, replace_draws.in_set(RenderSystems::PrepareAssets))
        .add_systems(Render, prepare.in_set(RenderSystems::PrepareResources));
    draw::add_commands(app.sub_app_mut(RenderApp));
}
