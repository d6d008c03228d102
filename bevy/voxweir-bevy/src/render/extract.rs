//! The render world's side of each voxel world.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::MainWorld;
use bevy::render::render_resource::BindGroup;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use voxweir_runtime::voxel::{BlockBox, COORDINATE_LIMIT};
use voxweir_runtime::world::Viewer;

use super::bindings::WorldUniform;
use super::layers::LayerEntities;
use super::store::Store;
use super::tables::Tables;
use crate::voxel_world::Identity;
use crate::{Placement, VoxelDrawing, VoxelWorld};

/// By their entities in the main world.
#[derive(Resource, Default)]
pub(super) struct RenderWorlds(pub(super) EntityHashMap<RenderWorld>);

pub(super) struct RenderWorld {
    identity: Identity,
    pub(super) layers: [Option<Entity>; 3],
    pub(super) is_visible: bool,
    pub(super) store: Store,
    pub(super) tables: Tables,
    pub(super) uniform: WorldUniform,
    /// The last frame's, for motion vectors.
    placement: Placement,
    pub(super) bind_group: Option<BindGroup>,
}

type Drawn = (
    Entity,
    &'static mut VoxelWorld,
    &'static Placement,
    &'static VoxelDrawing,
    &'static LayerEntities,
    &'static InheritedVisibility,
);

/// Both worlds stand still for this, so it only moves and compares.
pub(super) fn exchange(
    mut main: ResMut<MainWorld>,
    mut query: Local<Option<QueryState<Drawn>>>,
    mut worlds: ResMut<RenderWorlds>,
    device: Res<RenderDevice>,
) {
    let millis = main.resource::<Time>().elapsed().as_millis() as u32;
    let query = query.get_or_insert_with(|| main.query());
    worlds.0.retain(|&entity, drawn| {
        main.get::<VoxelWorld>(entity)
            .is_some_and(|it| it.identity == drawn.identity)
    });

    for (entity, mut world, placement, drawing, layers, visibility) in query.iter_mut(&mut main) {
        let world = world.bypass_change_detection();
        if world.streaming.outbox.has_been_extracted && !worlds.0.contains_key(&entity) {
            // Its meshes went with a lost device, or stayed with another entity.
            let [low, high] = [-COORDINATE_LIMIT, COORDINATE_LIMIT].map(|c| [c; 3].into());
            world.inner.remesh(BlockBox::new(low, high));
        }
        let drawn = worlds.0.entry(entity).or_insert_with(|| RenderWorld {
            identity: world.identity.clone(),
            layers: default(),
            is_visible: false,
            store: Store::new(&device),
            tables: Tables::default(),
            uniform: WorldUniform::default(),
            placement: *placement,
            bind_group: None,
        });
        (drawn.layers, drawn.is_visible) = (layers.0, visibility.get());
        drawn
            .tables
            .follow(world.blocks(), &drawing.materials, &device);
        drawn
            .store
            .exchange(&mut world.streaming.outbox, drawing.max_gpu_bytes);

        let limit = IVec3::splat(COORDINATE_LIMIT);
        let anchor = placement.block_containing(Vec3::ZERO).clamp(-limit, limit);
        drawn.uniform = WorldUniform {
            scene_from_local: placement.scene_from(anchor),
            previous_scene_from_local: drawn.placement.scene_from(anchor),
            anchor,
            millis,
            lamp_luminance: drawing.lamp_luminance,
            ambient_in_the_dark: drawing.ambient_in_the_dark,
            detailed: detailed_balls(&world.streaming.viewers, placement),
        };
        drawn.placement = *placement;
    }
}

/// For `WorldUniform::detailed`.
fn detailed_balls(viewers: &[Viewer], placement: &Placement) -> [Vec4; 4] {
    let mut balls = [Vec4::ZERO; 4];
    for (number, viewer) in viewers.iter().filter(|it| it.is_meshed()).enumerate() {
        if number == balls.len() || viewer.detail_distance() == viewer.view_distance() {
            return [Vec4::W * f32::MAX; 4];
        }
        balls[number] = placement
            .to_scene(viewer.position().into())
            .extend(viewer.detail_distance() as f32);
    }
    balls
}

pub(super) fn upload(
    mut worlds: ResMut<RenderWorlds>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    for world in worlds.0.values_mut() {
        world.tables.upload(&device, &queue);
        world.store.apply(&world.tables.shapes, &device, &queue);
    }
}
