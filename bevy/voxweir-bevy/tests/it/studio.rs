//! An app that draws to an image.

use std::path::Path;

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{CachedPipelineState, PipelineCache, TextureFormat};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use voxweir_bevy::prelude::*;

use crate::fixture::{Drive, ready};

pub(crate) const SKY: [u8; 3] = [255, 0, 255];

#[derive(Deref, DerefMut)]
pub(crate) struct Studio {
    #[deref]
    app: App,
    target: Handle<Image>,
}

#[derive(Resource)]
struct Captured(Image);

impl Studio {
    pub(crate) fn new() -> Self {
        let mut studio = Self::with(UVec2::new(192, 128), |_| ());
        studio.insert_resource(ClearColor(Color::srgb_u8(SKY[0], SKY[1], SKY[2])));
        studio
    }

    /// Time stands still, so that water and flames do.
    pub(crate) fn with(size: UVec2, set_up: impl FnOnce(&mut App)) -> Self {
        let windowless = WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        };
        let mut plugins = DefaultPlugins
            .set(windowless)
            .disable::<WinitPlugin>()
            .disable::<PipelinedRenderingPlugin>();
        if bevy::log::tracing::dispatcher::has_been_set() {
            plugins = plugins.disable::<LogPlugin>();
        }
        let mut app = App::new();
        app.add_plugins((plugins, VoxweirPlugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(default()));
        set_up(&mut app);
        let mut app = ready(&mut app);
        let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
        let target = app.world_mut().add_asset(image);
        Self { app, target }
    }

    pub(crate) fn target(&self) -> RenderTarget {
        self.target.clone().into()
    }

    pub(crate) fn camera(&mut self, eye: Vec3, looking_at: Vec3) -> Entity {
        let plain = (
            self.target(),
            Msaa::Off,
            Tonemapping::None,
            DebandDither::Disabled,
        );
        let transform = Transform::from_translation(eye).looking_at(looking_at, Vec3::Y);
        self.spawn((
            Camera3d::default(),
            plain,
            transform,
            VoxelViewer::new(96.0, 96.0),
        ))
    }

    pub(crate) fn sun(&mut self, direction: Vec3, shadow_maps_enabled: bool) -> Entity {
        let light = DirectionalLight {
            illuminance: 2500.0,
            shadow_maps_enabled,
            ..default()
        };
        self.spawn((light, Transform::default().looking_to(direction, Vec3::Y)))
    }

    /// An ordinary entity.
    pub(crate) fn cuboid(&mut self, centre: Vec3, size: Vec3, colour: Color) -> Entity {
        let mesh = Mesh3d(self.world_mut().add_asset(Cuboid::from_size(size)));
        let material = StandardMaterial {
            perceptual_roughness: 0.95,
            reflectance: 0.1,
            ..colour.into()
        };
        let material = MeshMaterial3d(self.world_mut().add_asset::<StandardMaterial>(material));
        self.spawn((mesh, material, Transform::from_translation(centre)))
    }

    /// Waits for the worlds and the pipelines.
    pub(crate) fn picture(&mut self, name: &str) -> Picture {
        self.settle();
        let mut quiet_frames = 0;
        while quiet_frames < 3 {
            self.settle();
            let pipelines = self.sub_app(RenderApp).world().resource::<PipelineCache>();
            quiet_frames = if pipelines.waiting_pipelines().next().is_some() {
                0
            } else {
                quiet_frames + 1
            };
            let has_failed =
                |state: &CachedPipelineState| matches!(state, CachedPipelineState::Err(_));
            assert!(
                quiet_frames == 0 || !pipelines.pipelines().any(|it| has_failed(&it.state)),
                "a shader does not compile"
            );
        }
        let picture = self.next_frame();
        let path = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join(name)
            .with_extension("png");
        picture
            .0
            .clone()
            .try_into_dynamic()
            .unwrap()
            .to_rgb8()
            .save(path)
            .unwrap();
        picture
    }

    pub(crate) fn next_frame(&mut self) -> Picture {
        let keep = |shot: On<ScreenshotCaptured>, mut commands: Commands| {
            commands.insert_resource(Captured(shot.image.clone()))
        };
        let screenshot = Screenshot::image(self.target.clone());
        self.world_mut().spawn(screenshot).observe(keep);
        self.update_until(|world| world.contains_resource::<Captured>());
        Picture(self.world_mut().remove_resource::<Captured>().unwrap().0)
    }

    /// The pixel that shows a point of the scene.
    pub(crate) fn pixel_of(&self, camera: Entity, point: Vec3) -> UVec2 {
        let (camera, transform) = self
            .world()
            .entity(camera)
            .components::<(&Camera, &GlobalTransform)>();
        camera
            .world_to_viewport(transform, point)
            .unwrap()
            .as_uvec2()
    }
}

pub(crate) struct Picture(pub(crate) Image);

impl Picture {
    pub(crate) fn pixels(&self) -> &[[u8; 4]] {
        self.0.data.as_ref().unwrap().as_chunks().0
    }

    pub(crate) fn at(&self, pixel: UVec2) -> [u8; 3] {
        let [red, green, blue, _] = self.pixels()[(pixel.y * self.0.width() + pixel.x) as usize];
        [red, green, blue]
    }

    pub(crate) fn share(&self, is_counted: impl Fn([u8; 3]) -> bool) -> f32 {
        let counted = self
            .pixels()
            .iter()
            .filter(|&&[r, g, b, _]| is_counted([r, g, b]));
        counted.count() as f32 / self.pixels().len() as f32
    }

    /// How many pixels differ from the other picture's by more than rounding.
    pub(crate) fn differences(&self, other: &Self) -> usize {
        let pairs = self.pixels().iter().zip(other.pixels());
        pairs
            .filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 3))
            .count()
    }
}

/// Which channel is far the strongest, if one is.
pub(crate) fn hue(pixel: [u8; 3]) -> Option<usize> {
    (0..3).find(|&channel| (1..3).all(|step| pixel[channel] / 2 > pixel[(channel + step) % 3]))
}
