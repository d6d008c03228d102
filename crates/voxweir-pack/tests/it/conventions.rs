//! A pack of pictures alone.

use voxweir_pack::Packs;
use voxweir_pack::voxel::{Block, Face, Shape, ShapeBuilder, ShapeFace, Turn};

use crate::files::{Colour, Files, GREEN, RED, WHITE};
use crate::seen::{Seen, TINTED};
use crate::{GREY, plain};

const PICTURES: &str = "stone stone_bricks bricks oak_planks oak_log oak_log_top oak_fence dirt
    podzol_top podzol_side grass_block_snow furnace_front furnace_front_on furnace_side furnace_top
    dropper_front dropper_front_vertical pumpkin_side pumpkin_top carved_pumpkin barrel_top barrel_side
    barrel_bottom quartz_block_side quartz_block_top sandstone sandstone_top red_wool oak_door_top
    oak_door_bottom wheat_stage0 wheat_stage7 carrots_stage2 carrots_stage3 redstone_torch
    redstone_torch_off grass_path_top grass_path_side farmland farmland_moist magma glass bookshelf";

fn colour_of(name: &str) -> Colour {
    let number = PICTURES.split_whitespace().position(|it| it == name);
    [number.unwrap() as u8, 200, 0, 255]
}

fn pictures() -> Packs {
    let names = PICTURES.split_whitespace();
    names
        .fold(Files::new(), |files, name| {
            files.colour(name, colour_of(name))
        })
        .packs()
}

#[test]
fn pictures_are_found_by_their_names() {
    let packs = pictures();
    // The east, the top and the bottom, or one picture for all three.
    for line in [
        "stone stone",
        "infested_stone_bricks stone_bricks",
        "stone_brick_stairs[half=top] stone_bricks",
        "brick_wall bricks",
        "oak_fence oak_planks",
        "oak_wall_hanging_sign oak_planks",
        "stone_pressure_plate[powered=true] stone",
        "oak_wood[axis=y] oak_log",
        "oak_log[axis=y] oak_log oak_log_top oak_log_top",
        "oak_log[axis=x] oak_log_top oak_log oak_log",
        "podzol[snowy=false] podzol_side podzol_top dirt",
        "podzol[snowy=true] grass_block_snow podzol_top dirt",
        "furnace[facing=east,lit=true] furnace_front_on furnace_top furnace_top",
        "furnace[facing=east,lit=false] furnace_front furnace_top furnace_top",
        "furnace[facing=west,lit=true] furnace_side furnace_top furnace_top",
        "dropper[facing=up] furnace_side dropper_front_vertical furnace_side",
        "carved_pumpkin[facing=east] carved_pumpkin pumpkin_top pumpkin_top",
        "barrel[facing=east] barrel_top barrel_side barrel_side",
        "barrel[facing=down] barrel_side barrel_bottom barrel_top",
        "quartz_slab quartz_block_side quartz_block_top quartz_block_top",
        "smooth_sandstone_slab sandstone_top",
        "red_carpet red_wool",
        "red_wall_banner red_wool",
        "oak_door[half=upper] oak_door_top",
        "oak_door[half=lower] oak_door_bottom",
        "wheat[age=7] wheat_stage7",
        "wheat[age=3] wheat_stage0",
        "carrots[age=6] carrots_stage2",
        "carrots[age=7] carrots_stage3",
        "redstone_wall_torch[lit=false] redstone_torch_off",
        "dirt_path grass_path_side grass_path_top dirt",
        "farmland[moisture=7] dirt farmland_moist dirt",
        "magma_block magma",
        "glass_pane glass",
        "bookshelf bookshelf oak_planks oak_planks",
    ] {
        let words = Vec::from_iter(line.split(' '));
        let seen = Seen::clean(&packs, &plain(words[0]));
        let wanted = [0, 1, 2].map(|it| colour_of(words[1 + it % (words.len() - 1)]));
        assert_eq!([1, 3, 2].map(|slot| seen.sides()[slot]), wanted, "{line}");
        assert_eq!(seen.block, plain(words[0]));
    }
    assert_eq!(
        Seen::clean(&packs, &plain("deepslate"))
            .report
            .textured_blocks(),
        0
    );
}

#[test]
fn a_fallen_log_s_bark_runs_along_it_and_takes_no_more_layers() {
    let files = Files::new().picture("oak_log", [2, 2], |x, _| [RED, GREEN][x]);
    let seen = Seen::clean(
        &files.colour("oak_log_top", WHITE).packs(),
        &plain("oak_log[axis=x]"),
    );
    let south = |x, y| seen.at([x, y, 1.0], [0.0, 0.0, 1.0]).unwrap();
    assert_eq!(south(0.2, 0.2), south(0.8, 0.2));
    assert_ne!(south(0.2, 0.2), south(0.2, 0.8));
    assert_eq!(seen.table.materials().layers(), 2);
}

#[test]
fn only_what_the_game_tints_is_tinted() {
    let names = [
        "grass_block_top",
        "oak_leaves",
        "cherry_leaves",
        "water_still",
    ];
    let packs = (names
        .iter()
        .fold(Files::new(), |files, name| files.colour(name, WHITE)))
    .colour("grass_block_side", RED)
    .colour("dirt", GREEN)
    .picture("grass_block_side_overlay", [2, 2], |_, y| {
        [WHITE, [0; 4]][y]
    })
    .packs();
    let grass = Seen::clean(&packs, &plain("grass_block[snowy=false]"));
    assert!(grass.block.is_opaque_cube());
    assert_eq!(grass.sides(), [RED, RED, GREEN, TINTED, RED, RED]);
    assert_eq!(grass.texel(0, [0.2; 2], 0), TINTED);
    assert_eq!(Seen::clean(&packs, &plain("oak_leaves")).top(), TINTED);
    assert_eq!(Seen::clean(&packs, &plain("cherry_leaves")).top(), WHITE);

    let fallback =
        Block::translucent("minecraft:water[level=2]", [9; 4]).with_shape(Shape::fluid(10));
    let water = Seen::clean(&packs, &fallback);
    assert!(water.surface(Face::PosY).unwrap().has_waves());
    assert_eq!((water.top(), water.block), (TINTED, fallback));
}

#[test]
fn a_turned_shape_shows_the_top_picture_on_top() {
    let upper = plain("sandstone_slab")
        .with_shape(Shape::slab(Face::NegY).turned(Turn::clockwise_from(Face::PosX, 1)));
    let top = Seen::clean(&pictures(), &upper).at([0.5, 1.0, 0.75], [0.0, 1.0, 0.0]);
    assert_eq!(top, Some(colour_of("sandstone_top")));
}

#[test]
fn an_outline_gives_way_to_the_sheets_that_its_picture_was_drawn_for() {
    let blade = ShapeFace::new([
        [0.5, 1.0, 0.5],
        [0.2, 0.0, 0.5],
        [0.8, 0.0, 0.5],
        [0.8, 0.0, 0.5],
    ]);
    let outline = ShapeBuilder::new()
        .faces([blade, blade.reversed()])
        .build()
        .unwrap();
    let stripes = |files: Files, name| files.picture(name, [2, 2], |x, _| [RED, GREEN][x]);
    let packs = ["poppy", "rail", "ladder", "vine", "torch"]
        .into_iter()
        .fold(Files::new(), stripes)
        .packs();
    let seen = |name: &str, shape: &Shape| {
        let fallback = Block::cut_out(&format!("minecraft:{name}"), GREY);
        Seen::clean(&packs, &fallback.with_shape(shape.clone()))
    };
    let corners = |shape: &Shape| Vec::from_iter(shape.faces().iter().map(ShapeFace::corners));
    let cross = corners(seen("poppy", &outline).block.shape());
    assert!(cross.len() == 4 && corners(&Shape::cross()).iter().all(|it| cross.contains(it)));
    let torch = Shape::wall_torch(Face::PosX);
    assert_eq!(
        corners(seen("wall_torch", &torch).block.shape()),
        corners(&torch)
    );

    let rail = seen("rail[shape=east_west]", &outline);
    let across = [0.2, 0.8].map(|z| rail.at([0.5, 0.0625, z], [0.0, 1.0, 0.0]));
    assert_eq!(across, [Some(RED), Some(GREEN)]);
    let slope = corners(seen("rail[shape=ascending_east]", &outline).block.shape());
    assert!(slope[0].iter().all(|[x, y, _]| *y == x + 0.0625));
    for name in ["ladder[facing=east]", "vine[north=false,west=true]"] {
        let wall = corners(seen(name, &outline).block.shape());
        assert!(wall.as_flattened().iter().all(|corner| corner[0] == 0.0625));
    }
}
