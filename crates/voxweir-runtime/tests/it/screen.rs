use voxweir_runtime::mesh::GreedyMesher;
use voxweir_runtime::render::materials::{Material, MaterialSet, Texture};
use voxweir_runtime::render::{Actor, Backdrop, Camera, Model, Picture, Renderer, RendererOptions};
use voxweir_runtime::voxel::{
    BaseError, BaseWorld, Block, BlockBox, BlockId, BlockNames, BlockRegistry, Chunk, ChunkKey,
    EmptyGenerator,
};
use voxweir_runtime::world::{Edit, World};
use voxweir_runtime::{Scene, Screen, ScreenError};

const SIZE: [u32; 2] = [200, 100];
const BLACK: [u8; 4] = [0, 0, 0, 255];

type EmptyWorld = World<EmptyGenerator, GreedyMesher>;

fn start() -> (Screen, EmptyWorld, Scene) {
    let mut options = RendererOptions::default();
    options.size = SIZE;
    let (blocks, mesher) = (BlockRegistry::new(), GreedyMesher::new());
    let world = World::new(EmptyGenerator, mesher, blocks, crate::stepped()).unwrap();
    let mut scene = Scene::new(Camera::new([16.5, 16.5, 20.5], 0.0, 0.0), 40.0);
    (scene.view.backdrop, scene.view.shadows) = (Backdrop::Flat([0; 3]), false);
    (
        Screen::new(Renderer::headless(options).unwrap()),
        world,
        scene,
    )
}

fn plain([red, green, blue]: [u8; 3]) -> Texture {
    Texture::from_fn(4, |_, _| [red, green, blue, 255])
}

/// At a place as a `Hud` gives it.
fn pixel(picture: &Picture, [x, y]: [f64; 2]) -> [u8; 4] {
    let [column, row] = [100.0 + 50.0 * x, 50.0 - 50.0 * y].map(|it| it as usize);
    picture.pixels()[row * SIZE[0] as usize + column]
}

/// Which of red, green and blue are bright.
fn hue(picture: &Picture, place: [f64; 2]) -> [bool; 3] {
    [0, 1, 2].map(|channel| pixel(picture, place)[channel] > 100)
}

#[test]
fn a_hud_stays_in_its_place_with_later_things_on_top() {
    let (mut screen, mut world, mut scene) = start();
    scene.hud.picture(&plain([255, 0, 0]), [-1.0, 0.5], 0.8);
    scene.hud.picture(&plain([0, 255, 0]), [-1.0, 0.5], 0.4);
    scene.hud.text("t", [1.0, 0.0], 1.4, [0, 0, 255]);
    for camera in [
        scene.view.camera,
        Camera::new([-1e6, 7.3, 0.1], 217.0, -60.0),
    ] {
        scene.view.camera = camera;
        let picture = screen.photograph(&mut world, &scene).unwrap();
        assert_eq!(hue(&picture, [-1.0, 0.5]), [false, true, false]);
        assert_eq!(hue(&picture, [-1.35, 0.85]), [true, false, false]);
        assert_eq!(pixel(&picture, [-1.45, 0.5]), BLACK);
        let letter = [[0.8, 0.4], [1.0, -0.4], [0.8, -0.4]].map(|it| hue(&picture, it)[2]);
        assert_eq!(letter, [true, true, false]);
    }
}

#[test]
fn a_slot_shows_its_block_unless_there_are_none() {
    let (mut screen, mut world, mut scene) = start();
    let items = [("ruby[cut=true]", 1), ("ruby", 0), ("unheard_of", 5000)];
    scene.hud.slots(0.0, items, 0);
    for (colour, expected) in [
        ([255, 0, 0], [true, false, false]),
        ([0, 0, 255], [false, false, true]),
    ] {
        let mut materials = MaterialSet::new();
        materials.insert("ruby", Material::new(plain(colour)));
        screen.set_materials(materials, world.blocks()).unwrap();
        let picture = screen.photograph(&mut world, &scene).unwrap();
        let icons = [-0.21, 0.0, 0.21].map(|x| hue(&picture, [x, 0.03]));
        assert_eq!(icons, [expected, [false; 3], [false; 3]]);
    }
}

#[test]
fn a_picture_that_has_long_been_away_shows_again() {
    let (mut screen, mut world, bare) = start();
    let mut scene = bare.clone();
    scene.hud.picture(&plain([255; 3]), [0.0; 2], 1.0);
    let first = screen.photograph(&mut world, &scene).unwrap();
    assert_eq!(hue(&first, [0.0; 2]), [true; 3]);
    (0..200).for_each(|_| _ = screen.skip(&mut world, &bare).unwrap());
    assert_eq!(screen.photograph(&mut world, &scene).unwrap(), first);
}

#[test]
fn an_actor_has_the_light_of_its_place() {
    let (mut screen, mut world, mut scene) = start();
    let cube = Model::new(plain([255; 3])).with_box([-0.5; 3], [0.5; 3], |_| [[0.0; 2], [1.0; 2]]);
    let model = screen.renderer().add_model(&cube).unwrap();
    scene.actors.push(Actor::new(model, [16.5; 3]));
    scene.view.unlit_brightness = 0.0;
    let outdoors = pixel(&screen.photograph(&mut world, &scene).unwrap(), [0.0; 2]);

    let stone = world.register_block(Block::opaque("stone", [128; 3]));
    for (low, high, block) in [(8, 24, stone.unwrap()), (9, 23, BlockId::AIR)] {
        let blocks = BlockBox::new([low; 3].into(), [high; 3].into());
        world.edit(Edit::Box { blocks, block }).unwrap();
    }
    let indoors = pixel(&screen.photograph(&mut world, &scene).unwrap(), [0.0; 2]);
    assert!(
        outdoors[0] > 100 && indoors[0] < 20,
        "{outdoors:?}, {indoors:?}"
    );
}

/// Air, but for one chunk that cannot be read.
struct Flawed;

impl BaseWorld for Flawed {
    type Region = ();

    fn known_top(&self) -> i32 {
        64
    }

    fn load_region(&self, _: ChunkKey, _: &dyn BlockNames) -> Result<(), BaseError> {
        Ok(())
    }

    fn load_chunk(&self, key: ChunkKey, (): &(), _: &dyn BlockNames) -> Result<Chunk, BaseError> {
        match key.coords() {
            [1, 0, 0] => Err(BaseError::failed("it is damaged")),
            _ => Ok(Chunk::AIR),
        }
    }
}

#[test]
fn an_actor_beside_a_chunk_that_has_failed_is_photographed_under_the_open_sky() {
    let (mut screen, mut sound, mut scene) = start();
    let cube = Model::new(plain([255; 3])).with_box([-0.5; 3], [0.5; 3], |_| [[0.0; 2], [1.0; 2]]);
    let model = screen.renderer().add_model(&cube).unwrap();
    scene.actors.push(Actor::new(model, [16.5; 3]));
    let (blocks, mesher) = (BlockRegistry::new(), GreedyMesher::new());
    let mut flawed = World::new(Flawed, mesher, blocks, crate::stepped()).unwrap();
    assert!(screen.photograph(&mut flawed, &scene).is_err());
    let picture = screen.photograph(&mut flawed, &scene).unwrap();
    assert_eq!(picture, screen.photograph(&mut sound, &scene).unwrap());
}

#[test]
fn an_invalid_scene_is_refused_and_the_next_is_drawn() {
    let (mut screen, mut world, scene) = start();
    let refused = screen.draw(&mut world, &Scene::new(scene.view.camera, f64::NAN));
    assert!(matches!(refused, Err(ScreenError::Viewer(_))));
    assert!(screen.draw(&mut world, &scene).unwrap().is_drawn);
}
