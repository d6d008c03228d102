//! Digs and builds, with shadows, fog and an ordinary entity.
//!
//! W A S D move, and the right button looks around. The left button digs at the middle of the window. B builds there,
//! T puts a torch, and Z undoes.

use bevy::camera_controller::free_camera::{FreeCamera, FreeCameraPlugin};
use bevy::input::common_conditions::input_just_pressed;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use voxweir_bevy::prelude::*;
use voxweir_bevy::voxel::BlockBox;

const SKY: Color = Color::srgb(0.62, 0.76, 0.92);
const REACH: f32 = 60.0;
/// The middle of the hut's floor.
const HUT: IVec3 = ivec3(131, 11, 19);

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, FreeCameraPlugin, VoxweirPlugin, game))
        .run()
}

pub(crate) fn game(app: &mut App) {
    let controls = (
        dig.run_if(input_just_pressed(MouseButton::Left)),
        place("bricks").run_if(input_just_pressed(KeyCode::KeyB)),
        place("torch").run_if(input_just_pressed(KeyCode::KeyT)),
        undo.run_if(input_just_pressed(KeyCode::KeyZ)),
    );
    app.insert_resource(ClearColor(SKY))
        .insert_resource(GlobalAmbientLight {
            color: SKY,
            brightness: 700.0,
            ..default()
        })
        .add_systems(Startup, (spawn_world, spawn_scene))
        .add_systems(Update, controls);
}

fn spawn_world(mut commands: Commands) -> Result {
    let mut world = VoxelWorld::open("terrain")?;
    let parts = [
        ("air", [-7, 1, -7], [7, 14, 9]),
        ("cobblestone", [-5, -6, -4], [5, 0, 6]),
        ("planks", [-3, 1, -3], [3, 4, 2]),
        ("air", [-2, 1, -2], [2, 4, 1]),
        ("air", [0, 1, 2], [0, 2, 2]),
        ("glass", [-3, 2, -1], [-3, 3, 0]),
        ("stone_slab", [-4, 5, -4], [4, 5, 3]),
        ("fence", [-5, 1, -4], [-5, 1, 6]),
        ("torch", [0, 1, -2], [0, 1, -2]),
        ("torch", [2, 1, 3], [2, 1, 3]),
    ];
    for (name, a, b) in parts {
        let [a, b] = [a, b].map(|corner| (HUT + IVec3::from(corner)).to_array().into());
        let block = world.block_named(name)?;
        world.edit(Edit::Box {
            blocks: BlockBox::new(a, b),
            block,
        })?;
    }
    commands.spawn(world);
    Ok(())
}

fn spawn_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let hut = HUT.as_vec3();
    commands.spawn((
        Camera3d::default(),
        Transform::from_translation(hut + vec3(-12.0, 5.0, 15.0))
            .looking_at(hut + 4.5 * Vec3::Y, Vec3::Y),
        FreeCamera::default(),
        VoxelViewer::default(),
        DistanceFog {
            color: SKY,
            falloff: FogFalloff::Linear {
                start: 100.0,
                end: 4000.0,
            },
            ..default()
        },
    ));
    commands.spawn((
        DirectionalLight {
            illuminance: 6000.0,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder {
            first_cascade_far_bound: 30.0,
            maximum_distance: 600.0,
            ..default()
        }
        .build(),
        Transform::default().looking_to(vec3(0.9, -0.8, -0.25), Vec3::Y),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Sphere::new(1.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.8, 0.1, 0.1))),
        Transform::from_translation(hut + vec3(4.0, 2.0, 5.0)),
    ));
}

fn aim(camera: &GlobalTransform) -> Ray3d {
    Ray3d::new(camera.translation(), camera.forward())
}

fn dig(mut voxels: Voxels, camera: Single<&GlobalTransform, With<Camera>>) -> Result {
    if let Some(hit) = voxels.cast_ray(aim(&camera), REACH) {
        voxels
            .get_mut(hit.world)?
            .set_block(hit.position, BlockId::AIR)?;
    }
    Ok(())
}

fn place(
    name: &'static str,
) -> impl FnMut(Voxels, Single<&GlobalTransform, With<Camera>>) -> Result {
    move |mut voxels, camera| {
        if let Some(hit) = voxels.cast_ray(aim(&camera), REACH) {
            let mut world = voxels.get_mut(hit.world)?;
            let block = world.block_named(name)?;
            world.set_block(hit.position + hit.normal, block)?;
        }
        Ok(())
    }
}

fn undo(mut world: Single<&mut VoxelWorld>) {
    if let Err(error) = world.edit(Edit::Undo) {
        info!("{error}");
    }
}
