//! An `ash` application that owns its device, and draws a voxel world among its own meshes.
//!
//! ```text
//! cargo run -p voxweir-examples --features render --example in_your_frame [OUT.png]
//! ```
//!
//! `gpu.rs` and `balloons.rs` stand for your engine, and know nothing of voxels. [`Game::frame`] is all that joins it to
//! the world: balloons drift behind the hills and into the fog, and a second view makes a map in the corner.

#![allow(unsafe_code, reason = "it calls Vulkan")]

mod balloons;
mod gpu;

use std::error::Error;
use std::fs::File;
use std::time::Duration;

use voxweir_runtime::mesh::GreedyMesher;
use voxweir_runtime::render::materials::MaterialSet;
use voxweir_runtime::render::{
    Backdrop, Camera, PassOptions, PassTarget, Projection, View, VoxelPass,
};
use voxweir_runtime::world::{Viewer, World, WorldOptions};
use voxweir_runtime::{Frame, OpenOptions, Source};

use crate::balloons::Balloons;
use crate::gpu::{COLOUR, DEPTH, FRAMES_IN_FLIGHT, Gpu, SAMPLES, SIZE};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const VIEW_DISTANCE: f64 = 1024.0;
const DETAIL_DISTANCE: f64 = 96.0;
const MAP_SIZE: [u32; 2] = [120, 120];

struct Game {
    world: World<Source, GreedyMesher>,
    view: View,
    pass: VoxelPass,
    balloons: Balloons,
    gpu: Gpu,
}

impl Game {
    fn new() -> Result<Self> {
        let opened = voxweir_runtime::open("terrain", &OpenOptions::default())?;
        let mut gpu = Gpu::new()?;
        let mut options = PassOptions::default();
        options.frames_in_flight = FRAMES_IN_FLIGHT;
        let Gpu {
            instance,
            physical,
            device,
            transfer,
            graphics,
            allocator,
            ..
        } = &mut gpu;
        // SAFETY: `Gpu::new` has turned on the pass's features, and the pass is shut down first.
        let mut pass = unsafe {
            VoxelPass::new(
                instance,
                *physical,
                device,
                graphics,
                transfer.take(),
                allocator,
                options,
            )
        }?;
        pass.set_materials(
            graphics,
            allocator,
            &MaterialSet::built_in().bake()?,
            opened.blocks(),
        )?;

        let Source::Terrain(terrain) = opened.source() else {
            return Err("`terrain` names the built-in landscape".into());
        };
        let start = terrain.viewpoint();
        let mut view = View::new(Camera::new(start.position, start.yaw, start.pitch));
        view.backdrop = Backdrop::Sky {
            fog_distance: Some(VIEW_DISTANCE),
        };
        (view.light_distance, view.hour) = (DETAIL_DISTANCE, 15.5);
        Ok(Self {
            world: opened.into_world(GreedyMesher::new(), WorldOptions::default())?,
            balloons: Balloons::new(&gpu.device, view.camera)?,
            view,
            pass,
            gpu,
        })
    }

    /// What a game does in each frame. While it loads, it streams and draws nothing.
    fn frame(&mut self, is_drawn: bool) -> Result<()> {
        let Self {
            world,
            view,
            pass,
            balloons,
            gpu,
        } = self;
        let viewers = [Viewer::new(view.camera.position, VIEW_DISTANCE)?
            .with_detail_distance(DETAIL_DISTANCE)?];
        let [x, _, z] = view.camera.position;
        let mut map = View::new(Camera::new([x, 600.0, z], 0.0, -90.0));
        (map.projection, map.hour) = (
            Projection::Orthographic {
                height: 700.0,
                depth: 1000.0,
            },
            view.hour,
        );
        map.cull_occluded = false;
        let whole = PassTarget::new(COLOUR, DEPTH, SIZE).with_samples(SAMPLES);
        let corner = PassTarget::new(COLOUR, DEPTH, MAP_SIZE)
            .with_samples(SAMPLES)
            .with_offset([8, 8]);

        // SAFETY: `Gpu::begin` waits for the oldest frame, `Gpu::submit` submits each one, and the targets describe
        // the attachments that `Gpu::begin_rendering` has.
        Frame::new(&viewers).run(world, pass, |_, pass| unsafe {
            let commands = gpu.begin()?;
            pass.begin_frame(&mut gpu.graphics, &mut gpu.allocator)?;
            if is_drawn {
                pass.cast_shadows(commands, &mut gpu.allocator, view, SIZE)?;
                let seen = pass.cull(commands, &mut gpu.allocator, view, &whole)?;
                let mapped = pass.cull(commands, &mut gpu.allocator, &map, &corner)?;

                gpu.begin_rendering(commands);
                pass.draw_opaque(commands, &seen);
                balloons.draw(&gpu.device, commands, &view.scenery(SIZE)?, view.seconds);
                pass.draw_sky(commands, &seen);
                pass.draw_translucent(commands, &seen);

                gpu.clear_depth(commands, corner.offset, corner.size);
                pass.draw_opaque(commands, &mapped);
                pass.draw_translucent(commands, &mapped);
                gpu.end_rendering(commands);
            }
            gpu.submit()
        })
    }

    fn shutdown(mut self) -> Result<()> {
        self.world.shutdown()?;
        (self.pass).shutdown(&mut self.gpu.graphics, &mut self.gpu.allocator)?;
        // SAFETY: the pass has waited for the graphics queue.
        unsafe {
            self.balloons.destroy(&self.gpu.device);
            self.gpu.destroy()
        }
    }
}

fn main() -> Result<()> {
    let path = std::env::args()
        .nth(1)
        .unwrap_or("in_your_frame.png".into());
    let mut game = Game::new()?;
    game.frame(false)?;
    while !game.world.stats().is_complete || game.pass.stats().pending_groups > 0 {
        game.world.wait(Duration::from_millis(4));
        game.frame(false)?;
    }
    for _ in 0..3 {
        game.view.seconds += 1.0 / 60.0;
        game.view.camera.yaw += 0.2;
        game.frame(true)?;
    }

    let pixels = game.gpu.read_picture()?;
    let mut encoder = png::Encoder::new(File::create(&path)?, SIZE[0], SIZE[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&pixels)?;
    let is_balloon = |[red, green, blue, _]: &&[u8; 4]| red / 2 > *green && red / 2 > *blue;
    let balloon_pixels = pixels.as_chunks().0.iter().filter(is_balloon).count();
    let (quads, queue) = (game.pass.stats().resident_quads, game.pass.upload_mode());
    println!(
        "{path}: {quads} quads through a {queue} transfer queue, and {balloon_pixels} pixels of balloons"
    );
    game.shutdown()?;
    if quads == 0 || balloon_pixels == 0 {
        return Err("the picture should have both the world and the balloons".into());
    }
    Ok(())
}
