//! An app that does all but rasterise.

use bevy::camera::RenderTarget;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;

/// One side of the race.
pub(crate) trait Side {
    fn task_pools(&self) -> TaskPoolOptions {
        default()
    }

    fn add_plugins(&self, app: &mut App);

    /// Starts a world around the camera.
    fn start(&self, world: &mut World, camera: Entity);

    /// How many of these blocks of grass it has, with their meshes.
    fn count_shown(&self, world: &mut World, grass: &[IVec3]) -> usize;

    /// Whether it also loads what is out of sight.
    fn loads_all_round(&self) -> bool {
        true
    }
}

/// An app with no voxels.
pub(crate) struct Empty;

impl Side for Empty {
    fn add_plugins(&self, _: &mut App) {}

    fn start(&self, _: &mut World, _: Entity) {}

    fn count_shown(&self, _: &mut World, grass: &[IVec3]) -> usize {
        grass.len()
    }
}

/// Returns the app and its camera. The render world uploads, culls and queues, but makes no pipeline and records no pass.
/// Both worlds run their systems on the calling thread, so that its clock counts them.
pub(crate) fn build(side: &impl Side) -> (App, Entity) {
    let mut app = App::new();
    let windowless = WindowPlugin {
        primary_window: None,
        exit_condition: ExitCondition::DontExit,
        ..default()
    };
    let plugins = DefaultPlugins
        .set(windowless)
        .set(TaskPoolPlugin {
            task_pool_options: side.task_pools(),
        })
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>();
    app.add_plugins(plugins.disable::<PipelinedRenderingPlugin>());
    side.add_plugins(&mut app);
    app.sub_app_mut(RenderApp)
        .configure_sets(Render, RenderSystems::Render.run_if(|| false))
        .add_systems(Render, submit_uploads.in_set(RenderSystems::Cleanup));
    while app.plugins_state() == bevy::app::PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    for sub_app in app.sub_apps_mut().iter_mut() {
        for (_, schedule) in sub_app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
    }

    let world = app.world_mut();
    let target = world.add_asset(Image::new_target_texture(
        1280,
        720,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    world.spawn((
        DirectionalLight::default(),
        Transform::default().looking_to(vec3(0.6, -1.0, -0.3), Vec3::Y),
    ));
    let eye = Transform::from_xyz(16.0, 70.0, 16.0).looking_to(vec3(1.0, -0.3, 0.0), Vec3::Y);
    let camera = world
        .spawn((Camera3d::default(), RenderTarget::from(target), eye))
        .id();
    (app, camera)
}

fn submit_uploads(device: Res<RenderDevice>, queue: Res<RenderQueue>) {
    queue.submit([]);
    device.poll(PollType::Poll).expect("the device works");
}
