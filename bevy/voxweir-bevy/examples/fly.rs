//! Flies over terrain. W A S D move, and the right button looks around.
use bevy::camera_controller::free_camera::{FreeCamera, FreeCameraPlugin};
use bevy::prelude::*;
use voxweir_bevy::prelude::*;

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, FreeCameraPlugin, VoxweirPlugin));
    app.add_systems(Startup, setup).run()
}

pub(crate) fn setup(mut commands: Commands) -> Result {
    commands.spawn(VoxelWorld::open("terrain")?);
    let eye = Transform::from_xyz(0.0, 90.0, 0.0).looking_to(vec3(1.0, -0.2, -1.0), Vec3::Y);
    let camera = (Camera3d::default(), FreeCamera::default());
    commands.spawn((camera, eye, VoxelViewer::default()));
    let sun = Transform::default().looking_to(vec3(0.6, -1.0, -0.3), Vec3::Y);
    commands.spawn((DirectionalLight::default(), sun));
    commands.insert_resource(ClearColor(Color::srgb(0.6, 0.75, 0.95)));
    Ok(())
}
