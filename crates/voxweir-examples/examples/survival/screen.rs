//! Streams the world to a renderer, and draws the game.

use voxweir_runtime::Frame;
use voxweir_runtime::render::{Backdrop, ModelId, RenderError, Renderer, View};
use voxweir_runtime::voxel::{BlockId, BlockPos};
use voxweir_runtime::world::Viewer;

use crate::boar::Boar;
use crate::game::Game;
use crate::hud::Hud;
use crate::{Result, blocks};

const VIEW_DISTANCE: f64 = 128.0;
const DETAIL_DISTANCE: f64 = 64.0;

pub(crate) struct Screen {
    pub(crate) renderer: Renderer,
    boar: [ModelId; 2],
    hud: Hud,
}

impl Screen {
    pub(crate) fn new(mut renderer: Renderer, game: &Game) -> Result<Self> {
        let materials = blocks::materials();
        renderer.set_materials(&materials.bake()?, game.world.blocks())?;
        Ok(Self {
            boar: Boar::add_models(&mut renderer)?,
            hud: Hud::new(&mut renderer, &materials)?,
            renderer,
        })
    }

    /// Loads the world around the player, and calls `draw` once the renderer has all that is new.
    pub(crate) fn frame<T>(
        &mut self,
        game: &mut Game,
        draw: impl FnOnce(&mut Renderer, &View) -> std::result::Result<T, RenderError>,
    ) -> Result<T> {
        let mut view = View::new(game.player.camera());
        let (eye, fog_distance) = (view.camera.position, Some(VIEW_DISTANCE));
        view.backdrop = Backdrop::Sky { fog_distance };
        (view.hour, view.seconds, view.light_distance) =
            (game.hour(), game.seconds, DETAIL_DISTANCE);
        view.eye_block = (game.world.block(BlockPos::containing(eye))).unwrap_or(BlockId::AIR);
        let boar = game.boar.actors(&mut game.world, self.boar);
        self.renderer
            .set_actors([boar, self.hud.actors(game)].concat());

        let viewers = [Viewer::new(eye, VIEW_DISTANCE)?.with_detail_distance(DETAIL_DISTANCE)?];
        let frame = Frame::new(&viewers);
        Ok(
            frame.run(&mut game.world, &mut self.renderer, |_, renderer| {
                draw(renderer, &view)
            })?,
        )
    }
}
