//! `voxweir-world` drawn by wgpu, with its own generator and mesher, textures from `voxweir-materials`, and the
//! world's light.
//!
//! ```text
//! cargo run -p voxweir-examples --features wgpu --example wgpu_world [OUT.png]
//! ```
//!
//! It flies over a desert, builds where the camera points, and checks each picture against the
//! world. [`Game::frame`] and `scene.rs` are all that join the world to a renderer.

mod camera;
mod checks;
mod gpu;
mod looks;
mod mesas;
mod mesher;
mod ruin;
mod scene;

use std::error::Error;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

use glam::{DVec3, IVec3, Vec3};
use voxweir_materials::BlockTable;
use voxweir_runtime::{EditQueue, Frame};
use voxweir_world::mesh::SwapGroup;
use voxweir_world::voxel::{Block, BlockId, BlockRegistry, Ray, RayCast};
use voxweir_world::{Edit, Viewer, World, WorldOptions};

use crate::camera::{Camera, PICTURE_SIZE};
use crate::gpu::{Gpu, Picture};
use crate::mesas::Mesas;
use crate::mesher::{FaceMesher, Triangles};
use crate::scene::Scene;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const VIEW_DISTANCE: f64 = 480.0;
/// Beyond this, voxels double in width each time that the distance doubles.
const DETAIL_DISTANCE: f64 = 80.0;
/// What a frame gives to taking edits, and to the world's update.
const EDIT_TIME: Duration = Duration::from_micros(500);
const WORLD_TIME: Duration = Duration::from_millis(2);
const FRAME: Duration = Duration::from_millis(16);

struct Game {
    world: World<Mesas, FaceMesher>,
    edits: EditQueue,
    camera: Camera,
    scene: Scene,
    table: BlockTable,
    gpu: Gpu,
    recycled_meshes: usize,
}

impl Game {
    /// What a game does in each frame.
    fn frame(&mut self) -> Result<()> {
        self.edits.flush(&mut self.world, EDIT_TIME)?;
        let viewers = [Viewer::new(self.camera.eye.into(), VIEW_DISTANCE)?
            .with_detail_distance(DETAIL_DISTANCE)?];
        let mut count_recycled = |group: &SwapGroup<Triangles>| {
            let meshes = group.iter().filter_map(|change| change.mesh());
            self.recycled_meshes += meshes.filter(|mesh| mesh.is_recycled).count();
        };
        Frame::new(&viewers)
            .with_time(WORLD_TIME)
            .with_watcher(&mut count_recycled)
            .run(
                &mut self.world,
                &mut self.scene,
                |_, _| { /* A window is drawn here. */ },
            );
        match self.world.pop_error() {
            Some(error) => Err(error.into()),
            None => Ok(()),
        }
    }

    /// Runs frames until nothing is missing, and draws only the last, since the driver may be a
    /// software one. With a window, every frame would draw and none would wait.
    fn settle_and_draw(&mut self) -> Result<Picture> {
        self.frame()?;
        while !self.edits.is_empty() || !self.world.stats().is_complete {
            self.world.wait(FRAME);
            self.frame()?;
        }
        self.gpu.draw(&self.scene, &self.camera)
    }

    /// The block under a pixel, as for a click.
    fn pick(&self, pixel: [u32; 2]) -> RayCast {
        let direction = self.camera.direction_through(pixel);
        let is_solid = |block: BlockId| !block.is_air();
        Ray::new(self.camera.eye.into(), direction.into()).map_or(RayCast::Miss, |ray| {
            self.world.cast_ray(ray, DETAIL_DISTANCE, is_solid)
        })
    }
}

fn main() -> Result<()> {
    let mut blocks = BlockRegistry::new();
    let mesas = Mesas::new(&mut blocks)?;
    let jade = blocks.register(Block::opaque("jade", [60, 170, 140]))?;
    let set = looks::desert_set();
    ruin::register_blocks(&set, &mut blocks)?;
    // A game that adds blocks later catches up in each frame, and uploads the looks that changed.
    let mut table = BlockTable::new(set.bake()?);
    table.catch_up(&blocks);
    let gpu = Gpu::open(&table)?;
    let mut game = Game {
        world: World::new(mesas, FaceMesher, blocks, WorldOptions::default())?,
        edits: EditQueue::default(),
        camera: Camera {
            eye: DVec3::new(500_000_000.3, 40.4, 0.2),
            forward: Vec3::new(1.0, -0.25, -0.3),
        },
        scene: Scene::new(gpu.device.clone()),
        table,
        gpu,
        recycled_meshes: 0,
    };
    game.settle_and_draw()?;

    // Chunks ahead split into finer ones, and those behind merge.
    for _ in 0..40 {
        game.camera.eye.x += 3.0;
        game.frame()?;
        game.world.wait(FRAME);
    }
    let untouched = game.settle_and_draw()?;
    assert!(!checks::assert_matches_the_world(&untouched, &mut game).contains(&jade));

    let [width, height] = PICTURE_SIZE;
    let RayCast::Hit(hit) = game.pick([width / 2, height * 3 / 4]) else {
        return Err("there is no ground to build on".into());
    };
    let ball = Edit::Sphere {
        centre: hit.position,
        radius: 9,
        block: jade,
    };
    game.edits.push(0, ball)?;
    let built = game.settle_and_draw()?;
    assert!(checks::assert_matches_the_world(&built, &mut game).contains(&jade));

    game.edits.push(0, Edit::Undo)?;
    assert!(game.settle_and_draw()? == untouched, "undo left a trace");

    for edit in ruin::edits(hit.position, game.world.blocks()) {
        game.edits.push(0, edit)?;
    }
    game.camera.eye = IVec3::from(hit.position.to_array()).as_dvec3() + DVec3::new(-4.7, 4.1, 6.3);
    game.camera.forward = Vec3::new(1.0, -0.25, -0.6);
    let close_up = game.settle_and_draw()?;
    if let Some(path) = std::env::args_os().nth(1) {
        write_png(path.as_ref(), &close_up)?;
    }
    assert!(checks::assert_matches_the_world(&close_up, &mut game).len() > 8);

    let levels = checks::levels_drawn(&game.scene);
    println!(
        "{} chunks are drawn, at levels {levels:?}; {} of {} meshes reused another's memory",
        game.scene.chunks.len(),
        game.recycled_meshes,
        game.world.stats().meshed,
    );
    assert!(levels.len() > 2 && game.recycled_meshes > 0);
    Ok(game.world.shutdown()?)
}

fn write_png(path: &Path, picture: &Picture) -> Result<()> {
    let file = File::create(path).map_err(|e| format!("cannot write {}: {e}", path.display()))?;
    let mut encoder = png::Encoder::new(file, PICTURE_SIZE[0], PICTURE_SIZE[1]);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture.as_flattened())?;
    Ok(writer.finish()?)
}
