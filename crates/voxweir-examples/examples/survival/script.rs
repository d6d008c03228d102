//! Plays a minute with no window, starts again from the save, and checks what it finds.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use voxweir_runtime::render::{Picture, Renderer, RendererOptions};
use voxweir_runtime::voxel::{BlockBox, BlockPos};

use crate::Result;
use crate::game::Action::{self, Dig, Hold, Place, Store, Take};
use crate::game::{Game, Input};
use crate::screen::Screen;
use crate::stock::Stock;

const TICK: f64 = 0.05;
const CHEST: BlockPos = BlockPos::new(1, 0, -2);
const SPRING: BlockPos = BlockPos::new(5, 0, -2);

struct Robot {
    game: Game,
    screen: Screen,
}

impl Robot {
    fn start(save: &Path) -> Result<Self> {
        let (game, mut options) = (Game::open(save)?, RendererOptions::default());
        options.size = [960, 540];
        let screen = Screen::new(Renderer::headless(options)?, &game)?;
        let mut robot = Self { game, screen };
        robot.load()?;
        Ok(robot)
    }

    /// Streams until the whole view, and the light on the boar, are there.
    fn load(&mut self) -> Result {
        while !self.is_loaded()? {
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }

    fn is_loaded(&mut self) -> Result<bool> {
        self.screen
            .frame(&mut self.game, Renderer::frame_without_drawing)?;
        let (world, boar) = (&mut self.game.world, self.game.boar.walker.body.eye());
        let is_lit = world.light(BlockPos::containing(boar)).is_some();
        Ok(is_lit && world.stats().is_complete && self.screen.renderer.stats().pending_groups == 0)
    }

    fn tick(&mut self, input: Input) -> Result {
        self.game.tick(input, TICK)?;
        self.screen.frame(&mut self.game, |_, _| Ok(()))
    }

    /// Stands still until the game's clock reaches a time.
    fn wait_until(&mut self, seconds: f64) -> Result {
        while self.game.seconds < seconds {
            self.tick(Input::default())?;
        }
        Ok(())
    }

    /// Turns to a point, and acts.
    fn at(&mut self, point: [f64; 3], actions: &[Action]) -> Result {
        let player = &self.game.player;
        let [yaw, pitch, _] = player.bearing(point);
        let (turn, actions) = ([yaw - player.yaw, pitch - player.pitch], actions.to_vec());
        self.tick(Input {
            turn,
            actions,
            ..Input::default()
        })
    }

    /// Puts an item on top of the block beneath a position.
    fn build(&mut self, item: usize, position: BlockPos) -> Result {
        let [x, y, z] = position.to_array().map(f64::from);
        self.at([x + 0.5, y, z + 0.5], &[Hold(item), Place])
    }

    fn picture(&mut self) -> Result<Picture> {
        self.load()?;
        self.screen.frame(&mut self.game, Renderer::draw)?;
        Ok(self.screen.renderer.read_picture()?)
    }

    /// How many pixels change when the boar is taken away. Its shadow does not count.
    fn pixels_of_boar(&mut self) -> Result<usize> {
        self.load()?;
        let (boar, mut pictures) = (self.game.boar.walker.body, Vec::new());
        for position in [boar.position(), [0.0, 1000.0, 0.0]] {
            self.game.boar.walker.body.teleport(position)?;
            pictures.push(self.screen.frame(&mut self.game, |renderer, view| {
                let mut view = *view;
                view.shadows = false;
                renderer.draw(&view).and_then(|_| renderer.read_picture())
            })?);
        }
        self.game.boar.walker.body = boar;
        let pairs = pictures[0].pixels().iter().zip(pictures[1].pixels());
        Ok(pairs.filter(|(with, without)| with != without).count())
    }
}

fn play(robot: &mut Robot) -> Result {
    for _ in 0..12 {
        robot.tick(Input {
            forward: 1.0,
            ..Input::default()
        })?;
    }
    robot.wait_until(2.0)?;
    robot.at([0.5, 0.0, 3.5], &[Dig, Dig])?;
    let wall = BlockBox::new([-2, 0, -4].into(), [2, 1, -4].into());
    wall.positions().try_for_each(|at| robot.build(3, at))?;
    robot.build(4, [-2, 0, -3].into())?;
    robot.build(4, [3, 0, -4].into())?;
    robot.build(6, SPRING)?;
    robot.build(5, CHEST)?;
    robot.at([1.5, 0.5, -1.5], &[Hold(0), Store, Store, Take, Hold(3)])?;
    robot.at([1.5, 0.5, -1.5], &[Store; 12])?;
    robot.wait_until(60.0)?;
    robot.at([0.5, 0.5, -4.0], &[])
}

pub(crate) fn run() -> Result {
    let folder = tempfile::tempdir()?;
    let save = folder.path().join("survival.voxweir");
    let mut robot = Robot::start(&save)?;
    play(&mut robot)?;
    let camera = robot.game.player.camera();
    robot.game.close()?;
    robot.screen.renderer.shutdown()?;

    let mut robot = Robot::start(&save)?;
    let Game {
        world,
        blocks,
        player,
        ..
    } = &mut robot.game;
    assert!(
        player.camera() == camera && camera.position[2] < 3.0,
        "the player has moved and is back"
    );
    assert_eq!(
        Stock::in_chest(world, CHEST),
        Some(Stock([1, 0, 0, 12, 0, 0, 0]))
    );
    assert_eq!(Stock::carried(world), Stock([1, 0, 0, 10, 6, 0, 1]));
    for (steps, level) in [(0, 5), (1, 4), (4, 1), (5, 0)] {
        let found = world.block(SPRING.offset([0, 0, steps]));
        assert_eq!(
            found,
            Some(blocks.water[level]),
            "{steps} blocks from the spring"
        );
    }
    let light = world.light([-2, 0, -1].into()).map(|light| light.block());
    assert_eq!(light, Some([12, 9, 4]), "two blocks from a torch");
    let around = world.copy(BlockBox::new([-30, 0, -30].into(), [30, 15, 30].into()))?;
    assert!(around.blocks().contains(&blocks.log), "there are trees");

    // The boar has come for the player, and the wall has stopped it.
    assert_eq!(robot.game.boar.walker.body.blocks().max().z, -5);
    assert_eq!(robot.pixels_of_boar()?, 0, "the wall hides the boar");
    robot.at([0.5, 1.5, -3.0], &[Dig])?;
    robot.at([0.5, 0.5, -3.0], &[Dig])?;
    let pixels = robot.pixels_of_boar()?;
    assert!(pixels > 500, "the boar shows through the gap");

    robot.wait_until(61.3)?;
    robot.at([1.2, 1.0, -1.8], &[])?;
    let picture = robot.picture()?;
    let [width, height] = picture.size();
    let mut encoder = png::Encoder::new(File::create("survival.png")?, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder
        .write_header()?
        .write_image_data(picture.as_bytes())?;

    robot.wait_until(66.0)?;
    let world = &robot.game.world;
    assert_eq!(
        Stock::carried(world).0[3],
        6,
        "the boar has eaten half the bricks"
    );
    assert_eq!(Stock::in_chest(world, CHEST).map(|it| it.0[3]), Some(12));
    println!("The save brought everything back. survival.png is the picture.");
    robot.game.close()
}
