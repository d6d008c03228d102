//! Plays a minute with no window, starts again from the save, and checks what it finds.

use std::{fs::File, path::Path};

use voxweir_runtime::render::{Picture, Renderer, RendererOptions};
use voxweir_runtime::voxel::{BlockBox, BlockPos};
use voxweir_runtime::{Button, Button::Key, Input, KeyCode, KeyCode::*, MouseButton, Screen};

use crate::stock::Holder::{Chest, Player};
use crate::{Result, game::Game};

const DIG: Button = Button::Mouse(MouseButton::Left);
const PLACE: Button = Button::Mouse(MouseButton::Right);
const CHEST: BlockPos = BlockPos::new(1, 0, -2);
const SPRING: BlockPos = BlockPos::new(5, 0, -2);

struct Robot {
    game: Game,
    screen: Screen,
}

impl Robot {
    fn start(save: &Path) -> Result<Self> {
        let mut options = RendererOptions::default();
        options.size = [960, 540];
        let mut screen = Screen::new(Renderer::headless(options)?);
        let mut game = Game::open(save, &mut screen)?;
        let scene = game.scene();
        screen.load(&mut game.world, &scene)?;
        Ok(Self { game, screen })
    }

    fn tick(&mut self, turn: [f64; 2], presses: &[Button]) -> Result {
        let mut input = Input::new(0.05);
        (input.turn, input.presses) = (turn, presses.to_vec());
        self.game.tick(&input)?;
        let scene = self.game.scene();
        self.screen.skip(&mut self.game.world, &scene)?;
        Ok(())
    }

    /// Presses these in each tick until the game's clock reaches a time.
    fn until(&mut self, seconds: f64, presses: &[Button]) -> Result {
        while self.game.seconds < seconds {
            self.tick([0.0; 2], presses)?;
        }
        Ok(())
    }

    /// Turns to a point, and presses these.
    fn at(&mut self, point: [f64; 3], presses: &[Button]) -> Result {
        self.tick(self.game.player.bearing(point), presses)
    }

    /// Puts an item on top of the block beneath a position.
    fn build(&mut self, item: KeyCode, position: BlockPos) -> Result {
        let [x, y, z] = position.to_array().map(f64::from);
        self.at([x + 0.5, y, z + 0.5], &[Key(item), PLACE])
    }

    fn picture(&mut self) -> Result<Picture> {
        let scene = self.game.scene();
        Ok(self.screen.photograph(&mut self.game.world, &scene)?)
    }

    /// How many pixels change when the boar is taken away. Its shadow does not count.
    fn pixels_of_boar(&mut self) -> Result<usize> {
        let mut scene = self.game.scene();
        scene.view.shadows = false;
        let with = self.screen.photograph(&mut self.game.world, &scene)?;
        scene.actors.clear();
        let without = self.screen.photograph(&mut self.game.world, &scene)?;
        let pairs = with.pixels().iter().zip(without.pixels());
        Ok(pairs.filter(|(with, without)| with != without).count())
    }
}

fn play(robot: &mut Robot) -> Result {
    robot.until(0.58, &[Key(KeyW)])?;
    robot.until(2.0, &[])?;
    robot.at([0.5, 0.0, 3.5], &[DIG, DIG])?;
    let wall = BlockBox::new([-2, 0, -4].into(), [2, 1, -4].into());
    wall.positions()
        .try_for_each(|at| robot.build(Digit4, at))?;
    robot.build(Digit5, [-2, 0, -3].into())?;
    robot.build(Digit5, [3, 0, -4].into())?;
    robot.build(Digit7, SPRING)?;
    robot.build(Digit6, CHEST)?;
    robot.at(
        [1.5, 0.5, -1.5],
        &[Digit1, KeyE, KeyE, KeyQ, Digit4].map(Key),
    )?;
    robot.at([1.5, 0.5, -1.5], &[Key(KeyE); 12])?;
    robot.until(60.0, &[])?;
    robot.at([0.5, 0.5, -4.0], &[])
}

pub(crate) fn run() -> Result {
    let folder = tempfile::tempdir()?;
    let save = folder.path().join("survival.voxweir");
    let mut robot = Robot::start(&save)?;
    play(&mut robot)?;
    let camera = robot.game.player.camera();
    assert!(camera.position[2] < 3.0, "the player has moved");
    robot.game.close()?;

    let mut robot = Robot::start(&save)?;
    assert_eq!(robot.game.player.camera(), camera, "the player is back");
    let (world, blocks) = (&mut robot.game.world, robot.game.blocks);
    assert_eq!(Chest(CHEST).stock(world), Some([1, 0, 0, 12, 0, 0, 0]));
    assert_eq!(Player.stock(world), Some([1, 0, 0, 10, 6, 0, 1]));
    let stream = [0, 1, 4, 5].map(|steps| world.block(SPRING.offset([0, 0, steps])));
    assert_eq!(stream, [5, 4, 1, 0].map(|level| Some(blocks.water[level])));
    let light = world.light([-2, 0, -1].into()).map(|light| light.block());
    assert_eq!(light, Some([12, 9, 4]), "two blocks from a torch");
    let around = world.copy(BlockBox::new([-30, 0, -30].into(), [30, 15, 30].into()))?;
    assert!(around.blocks().contains(&blocks.log), "there are trees");

    // The boar has come for the player, and the wall has stopped it.
    assert_eq!(robot.game.boar.body().blocks().max().z, -5);
    assert_eq!(robot.pixels_of_boar()?, 0, "the wall hides the boar");
    robot.at([0.5, 1.5, -3.0], &[DIG])?;
    robot.at([0.5, 0.5, -3.0], &[DIG])?;
    assert!(robot.pixels_of_boar()? > 500, "it shows through the gap");

    robot.until(61.3, &[])?;
    robot.at([1.2, 1.0, -1.8], &[])?;
    let (picture, file) = (robot.picture()?, File::create("survival.png")?);
    let mut encoder = png::Encoder::new(file, picture.size()[0], picture.size()[1]);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture.as_bytes())?;

    robot.until(66.0, &[])?;
    let bricks = [Player, Chest(CHEST)].map(|it| it.stock(&robot.game.world).map(|it| it[3]));
    assert_eq!(
        bricks,
        [Some(6), Some(12)],
        "the boar eats half of what is carried"
    );
    println!("The game played itself, and the save brought everything back. See survival.png.");
    robot.game.close()
}
