//! Draws a world, its creatures and a game's display, with all the streaming that takes.

mod cards;
mod font;
mod hud;

use std::fmt;
use std::time::Duration;

use voxweir_mesh::{Mesher, QuadMesh};
use voxweir_render::light::Light;
use voxweir_render::materials::MaterialSet;
use voxweir_render::{Actor, Backdrop, Camera, FrameReport, Picture, RenderError, Renderer, View};
use voxweir_voxel::{BaseWorld, BlockId, BlockPos, BlockRegistry};
use voxweir_world::{Viewer, World};

use self::cards::Cards;
pub use self::hud::Hud;
use crate::sync::sleep;
use crate::{Frame, ScreenError};

/// An actor that is farther than this from where it was a frame ago has been moved, or is another one.
const LONGEST_STEP: f64 = 8.0;

/// The [`Scene::detail_distance`], unless a game changes it.
const DETAIL_DISTANCE: f64 = 64.0;

/// All that a [`Screen`] shows in one frame, beside the world's blocks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// The camera, the hour and the rest. The screen fills in its `eye_block` and `light_distance`.
    pub view: View,
    /// How far from the camera the world is loaded, in blocks.
    pub view_distance: f64,
    /// How far it is loaded at full detail. The default is 64 blocks.
    pub detail_distance: f64,
    /// Creatures and things. The screen gives each the world's light at its position, in place of its own.
    pub actors: Vec<Actor>,
    /// What lies over the picture.
    pub hud: Hud,
}

impl Scene {
    /// The world under a sky, with fog that closes at the view distance.
    pub fn new(camera: Camera, view_distance: f64) -> Self {
        let (mut view, fog_distance) = (View::new(camera), Some(view_distance));
        view.backdrop = Backdrop::Sky { fog_distance };
        Self {
            view,
            view_distance,
            detail_distance: DETAIL_DISTANCE.min(view_distance),
            actors: Vec::new(),
            hud: Hud::default(),
        }
    }
}

/// A [`Renderer`] for a game with one camera. Each frame loads the world around that camera, and draws a [`Scene`].
///
/// It sets the renderer's actors, and passes on the world's errors. For several viewers, a memory cap or draws of
/// your own, use a [`Frame`] instead.
///
/// ```
/// use voxweir_runtime::mesh::GreedyMesher;
/// use voxweir_runtime::render::{Camera, Renderer, RendererOptions};
/// use voxweir_runtime::world::WorldOptions;
/// use voxweir_runtime::{OpenOptions, Scene, Screen};
///
/// let opened = voxweir_runtime::open("terrain", &OpenOptions::default())?;
/// let mut world = opened.into_world(GreedyMesher::new(), WorldOptions::default())?;
/// let mut options = RendererOptions::default();
/// options.size = [160, 90];
/// let mut screen = Screen::new(Renderer::headless(options)?);
///
/// let mut scene = Scene::new(Camera::new([0.0, 60.0, 0.0], 0.0, -60.0), 64.0);
/// scene.hud.crosshair();
/// let picture = screen.photograph(&mut world, &scene)?;
/// assert_eq!(picture.size(), [160, 90]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Screen {
    renderer: Renderer,
    cards: Cards,
    /// The last light that was known for each of a scene's actors, and where that was. It is unknown while chunks load.
    lights: Vec<([f64; 3], Light)>,
    /// Whether more of that light was on its way when it was last asked for.
    is_light_awaited: bool,
    /// Whether the last frame drew no picture.
    is_hidden: bool,
}

impl Screen {
    /// Takes a renderer, with a window or without.
    pub fn new(renderer: Renderer) -> Self {
        Self {
            renderer,
            cards: Cards::default(),
            lights: Vec::new(),
            is_light_awaited: false,
            is_hidden: false,
        }
    }

    /// The renderer, as for adding models.
    pub fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    /// Gives the blocks their textures, in the world and in the [`Hud`].
    ///
    /// # Errors
    /// If the set passes a limit of the baked materials, or of the device.
    pub fn set_materials(
        &mut self,
        materials: MaterialSet,
        blocks: &BlockRegistry,
    ) -> Result<(), ScreenError> {
        self.renderer.set_materials(&materials.bake()?, blocks)?;
        self.cards.materials = materials;
        Ok(())
    }

    /// Updates the world, and draws as much of the scene as has loaded.
    ///
    /// # Errors
    /// If the scene is invalid, the renderer fails, or the world has [an error](World::pop_error) to report.
    /// After the last kind, the screen and the world can both go on.
    pub fn draw<G: BaseWorld, M: Mesher<Output = QuadMesh>>(
        &mut self,
        world: &mut World<G, M>,
        scene: &Scene,
    ) -> Result<FrameReport, ScreenError> {
        self.frame(world, scene, Renderer::draw)
    }

    /// As [`draw`](Self::draw), but the device draws nothing. This is for a test that plays faster than it could draw.
    ///
    /// # Errors
    /// As [`draw`](Self::draw).
    pub fn skip<G: BaseWorld, M: Mesher<Output = QuadMesh>>(
        &mut self,
        world: &mut World<G, M>,
        scene: &Scene,
    ) -> Result<FrameReport, ScreenError> {
        self.frame(world, scene, Renderer::frame_without_drawing)
    }

    /// [Skips](Self::skip) frames until the whole scene has loaded, or as much as the renderer's memory holds.
    ///
    /// # Errors
    /// As [`draw`](Self::draw).
    pub fn load<G: BaseWorld, M: Mesher<Output = QuadMesh>>(
        &mut self,
        world: &mut World<G, M>,
        scene: &Scene,
    ) -> Result<(), ScreenError> {
        loop {
            self.skip(world, scene)?;
            let uploads = self.renderer.stats();
            let is_shown = world.stats().is_complete && uploads.pending_groups == 0;
            if is_shown && !self.is_light_awaited || uploads.is_at_cap {
                return Ok(());
            } else if !world.step() {
                sleep(Duration::from_millis(2));
            }
        }
    }

    /// [Loads](Self::load) the scene, draws it, and reads the picture back.
    ///
    /// # Errors
    /// As [`draw`](Self::draw), or if the renderer has a window.
    pub fn photograph<G: BaseWorld, M: Mesher<Output = QuadMesh>>(
        &mut self,
        world: &mut World<G, M>,
        scene: &Scene,
    ) -> Result<Picture, ScreenError> {
        self.load(world, scene)?;
        self.draw(world, scene)?;
        Ok(self.renderer.read_picture()?)
    }

    #[cfg(feature = "window")]
    pub(crate) fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    fn frame<G: BaseWorld, M: Mesher<Output = QuadMesh>>(
        &mut self,
        world: &mut World<G, M>,
        scene: &Scene,
        draw: fn(&mut Renderer, &View) -> Result<FrameReport, RenderError>,
    ) -> Result<FrameReport, ScreenError> {
        let (mut view, eye) = (scene.view, scene.view.camera.position);
        let gaze = crate::gaze_of(view.camera, self.renderer.size());
        let viewer = Viewer::new(eye, scene.view_distance)?.with_gaze(gaze);
        let viewers = [viewer.with_detail_distance(scene.detail_distance)?];
        view.light_distance = scene.detail_distance;
        view.eye_block = (world.block(BlockPos::containing(eye))).unwrap_or(BlockId::AIR);
        let mut actors = self.lit_actors(world, scene);
        self.is_light_awaited = world.is_light_awaited();
        actors.extend((self.cards).actors(&mut self.renderer, &scene.hud, view.camera)?);
        self.renderer.set_actors(actors);

        let frame = Frame::new(&viewers);
        let report = frame.run(world, &mut self.renderer, |_, it| draw(it, &view))?;
        self.is_hidden = !report.is_drawn;
        world.pop_error().map_or(Ok(report), |it| Err(it.into()))
    }

    /// Asking for light loads chunks, so an actor past the detail distance has the open sky's, as the blocks there do.
    fn lit_actors<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        scene: &Scene,
    ) -> Vec<Actor> {
        self.lights
            .resize(scene.actors.len(), ([0.0; 3], Light::OPEN_SKY));
        let lit = scene
            .actors
            .iter()
            .zip(&mut self.lights)
            .map(|(actor, (place, last))| {
                let distance_to = |point: [f64; 3]| {
                    let [x, y, z] = [0, 1, 2].map(|it| actor.position[it] - point[it]);
                    x.hypot(y).hypot(z)
                };
                if distance_to(std::mem::replace(place, actor.position)) > LONGEST_STEP {
                    *last = Light::OPEN_SKY;
                }
                let light = match distance_to(scene.view.camera.position) <= scene.detail_distance {
                    true => world.light(BlockPos::containing(actor.position)),
                    false => Some(Light::OPEN_SKY),
                };
                *last = light.unwrap_or(*last);
                actor.with_light(*last)
            });
        lit.collect()
    }
}

impl fmt::Debug for Screen {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("Screen"))
            .field("renderer", &self.renderer)
            .finish_non_exhaustive()
    }
}
