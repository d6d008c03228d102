//! The plugin and its system sets.

use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::window::ExitSystems;

use crate::streaming::{self, WantsMeshes};
use crate::{colliders, messages, origin, placement, render, vox_asset};

/// Streams and draws each [`VoxelWorld`](crate::VoxelWorld). Add it after `DefaultPlugins`.
///
/// A server needs only `MinimalPlugins` and `TransformPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct VoxweirPlugin;

/// The plugin's systems, in their order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VoxelSystems {
    /// In [`PostUpdate`], before transforms are propagated: moves the [origin](crate::FloatingOrigin).
    MoveOrigin,
    /// In [`PostUpdate`], after they are: follows the viewers, starts meshing the frame's edits, and writes the messages.
    Stream,
    /// In [`PostUpdate`]: updates each [`VoxelCollider`](crate::VoxelCollider).
    Colliders,
    /// In [`Last`], once there is an [`AppExit`]: saves every world.
    FlushOnExit,
}

impl Plugin for VoxweirPlugin {
    fn build(&self, app: &mut App) {
        let sets = (
            VoxelSystems::MoveOrigin.before(TransformSystems::Propagate),
            VoxelSystems::Stream.after(TransformSystems::Propagate),
            VoxelSystems::Colliders,
        );
        let stream = (placement::place_worlds, streaming::update_worlds).chain();
        let flush = streaming::flush_worlds.run_if(on_message::<AppExit>);
        app.configure_sets(PostUpdate, sets.chain())
            .configure_sets(Last, VoxelSystems::FlushOnExit.after(ExitSystems))
            .add_plugins((messages::plugin, origin::plugin, colliders::plugin))
            .add_systems(PostUpdate, stream.in_set(VoxelSystems::Stream))
            .add_systems(Last, flush.in_set(VoxelSystems::FlushOnExit));
        if app.is_plugin_added::<AssetPlugin>() {
            app.add_plugins(vox_asset::plugin);
        }
        if app.get_sub_app(RenderApp).is_some() {
            app.insert_resource(WantsMeshes).add_plugins(render::plugin);
        }
    }

    fn finish(&self, app: &mut App) {
        assert!(
            app.is_plugin_added::<TransformPlugin>(),
            "`VoxweirPlugin` needs `TransformPlugin`"
        );
        assert!(
            app.get_sub_app(RenderApp).is_none() || app.world().contains_resource::<WantsMeshes>(),
            "add `VoxweirPlugin` after `DefaultPlugins`"
        );
    }
}
