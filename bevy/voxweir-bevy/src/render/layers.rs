//! The entities that stand for a world in Bevy's passes.

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::{NoFrustumCulling, RenderLayers};
use bevy::light::NotShadowCaster;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use bevy::render::batching::NoAutomaticBatching;

use super::Layer;
use super::material::LayerMaterial;
use crate::VoxelWorld;

#[derive(Resource)]
pub(super) struct LayerAssets {
    placeholder: Handle<Mesh>,
    materials: [Handle<LayerMaterial>; 3],
}

impl FromWorld for LayerAssets {
    fn from_world(world: &mut World) -> Self {
        let placeholder = Mesh::new(
            PrimitiveTopology::TriangleList,
            RenderAssetUsages::default(),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO; 3])
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; 3]);
        Self {
            placeholder: world.add_asset(placeholder),
            materials: Layer::ALL.map(|layer| world.add_asset(LayerMaterial { layer })),
        }
    }
}

/// A world's entity for each layer.
#[derive(Component, Default)]
pub(super) struct LayerEntities(pub(super) [Option<Entity>; 3]);

/// A game that despawns a world's children takes these with them, so they are made again.
pub(super) fn spawn_missing(
    mut worlds: Query<(Entity, &mut LayerEntities), With<VoxelWorld>>,
    layers: Query<(), (With<Layer>, With<ChildOf>)>,
    assets: Res<LayerAssets>,
    mut commands: Commands,
) {
    for (world, mut entities) in &mut worlds {
        for layer in Layer::ALL {
            let entity = entities.0[layer as usize];
            if entity.is_none_or(|it| !layers.contains(it)) {
                let material = MeshMaterial3d(assets.materials[layer as usize].clone());
                let mesh = (
                    Mesh3d(assets.placeholder.clone()),
                    NoFrustumCulling,
                    NoAutomaticBatching,
                );
                entity
                    .into_iter()
                    .for_each(|detached| commands.entity(detached).try_despawn());
                entities.0[layer as usize] =
                    Some(commands.spawn((layer, mesh, material, ChildOf(world))).id());
            }
        }
    }
}

pub(super) fn despawn(
    old: On<Remove, VoxelWorld>,
    worlds: Query<&LayerEntities>,
    mut commands: Commands,
) {
    for layer in worlds
        .get(old.entity)
        .into_iter()
        .flat_map(|it| it.0)
        .flatten()
    {
        commands.entity(layer).try_despawn();
    }
}

/// Bevy's children inherit neither of these.
pub(super) fn follow_worlds(
    layers: Query<(Entity, &Layer, &ChildOf)>,
    settings: Query<(Option<&RenderLayers>, Has<NotShadowCaster>)>,
    mut commands: Commands,
) {
    for (entity, &layer, world) in &layers {
        let Ok([own, (wanted_layers, is_shadowless)]) = settings.get_many([entity, world.parent()])
        else {
            continue;
        };
        let wanted_layers = wanted_layers.unwrap_or_default();
        if own.0.unwrap_or_default() != wanted_layers {
            commands.entity(entity).try_insert(wanted_layers.clone());
        }
        match (own.1, is_shadowless || layer == Layer::Translucent) {
            (false, true) => _ = commands.entity(entity).try_insert(NotShadowCaster),
            (true, false) => _ = commands.entity(entity).try_remove::<NotShadowCaster>(),
            _ => {}
        }
    }
}
