//! Parents, texture references, overlays, tints and opacity, and what a block keeps of its fallback.

use voxweir_pack::voxel::{Block, Face, Form, Half, Shape, ShapeBox, StairsCorner};

use crate::files::{BLUE, Colour, Files, GREEN, RED, WHITE, element, model};
use crate::seen::{Seen, TINTED};
use crate::{GREY, plain};

const FLAT: Colour = [100, 100, 100, 255];

fn slab(all: &str) -> String {
    model(all, &[element([0; 3], [16, 8, 16], "")])
}

#[test]
fn the_nearest_elements_and_the_nearest_texture_win() {
    let files = (Files::new().cube("red", RED).colour("green", GREEN))
        .model(
            "middle",
            slab("#wood").replacen('{', r#"{"parent": "block/red","#, 1),
        )
        .model(
            "lower",
            r#"{"parent": "block/middle", "textures": {"wood": "block/red"}}"#,
        )
        .model(
            "thing",
            r#"{"parent": "block/lower", "textures": {"wood": {"sprite": "block/green"}}}"#,
        );
    let seen = Seen::clean(&files.packs(), &plain("thing"));
    assert_eq!(seen.at([0.5; 3], [0.0, 1.0, 0.0]), Some(GREEN));
}

#[test]
fn a_block_keeps_its_name_colour_light_and_colliders() {
    let stairs = Shape::stairs(Face::PosX, Half::Top, StairsCorner::Straight);
    let fallback = plain("thing")
        .with_shape(stairs.clone())
        .with_emission([9, 6, 3])
        .with_light_opacity(2);
    let files = Files::new()
        .model("thing", slab("block/red"))
        .colour("red", RED);
    let seen = Seen::clean(&files.packs(), &fallback);
    assert_eq!(seen.block.shape().faces(), Shape::slab(Face::NegY).faces());
    assert_eq!(seen.block.shape().colliders(), stairs.colliders());
    assert_eq!(seen.surface(Face::PosY).unwrap().glow(), 9 * 17);
    assert_eq!(seen.block.with_shape(stairs), fallback);
    assert_eq!(files.packs().block(&plain("thing")).light_opacity(), 15);
}

#[test]
fn a_mod_s_model_overrules_a_guess() {
    let files = Files::new()
        .model("thing", slab("mod:block/red"))
        .cube("red", RED);
    let packs = files
        .renamed(|path| path.replace("minecraft", "mod"))
        .packs();
    let seen = Seen::clean(&packs, &Block::opaque("mod:thing", GREY));
    assert_eq!(
        seen.block.shape().colliders(),
        [ShapeBox::in_sixteenths([0; 3], [16, 8, 16])]
    );
    assert_eq!((seen.block.light_opacity(), seen.top()), (0, RED));
    let block = packs.block(&Block::opaque("mod:red", GREY).with_shape(Shape::cross()));
    assert!(block.is_opaque_cube() && block.light_opacity() == 15);
}

#[test]
fn air_and_names_with_no_namespace_are_left_alone() {
    let packs = Files::new().cube("thing", RED).packs();
    for fallback in [
        Block::invisible("minecraft:thing"),
        Block::cut_out("thing", GREY),
        plain("../thing"),
    ] {
        let seen = Seen::clean(&packs, &fallback);
        assert_eq!((seen.block, seen.report.textured_blocks()), (fallback, 0));
    }
}

#[test]
fn a_tinted_overlay_is_painted_into_the_face_under_it() {
    for height in [16, 12] {
        let overlay =
            element([0; 3], [16, height, 16], r#""tintindex": 0,"#).replace("#all", "#over");
        let text = model(
            "block/red",
            &[element([0; 3], [16, height, 16], ""), overlay],
        );
        let files = (Files::new().colour("red", RED))
            .model(
                "thing",
                text.replacen(r#""all""#, r#""over": "block/fringe", "all""#, 1),
            )
            .picture("fringe", [2, 2], |_, y| [WHITE, [0; 4]][y]);
        let seen = Seen::clean(&files.packs(), &plain("thing"));
        assert_eq!(seen.block.is_opaque_cube(), height == 16);
        assert_eq!(
            (seen.block.shape().faces().len(), seen.block.is_cut_out()),
            (6, false)
        );
        let south = [0.7, 0.2].map(|y| seen.at([0.5, y, 1.0], [0.0, 0.0, 1.0]));
        assert_eq!(south, [Some(TINTED), Some(RED)]);
    }
}

#[test]
fn an_overlay_that_lies_otherwise_is_lifted() {
    let parts = ["", r#""rotation": 90,"#].map(|keys| element([4; 3], [12; 3], keys));
    let files = Files::new()
        .model("thing", model("block/red", &parts))
        .colour("red", RED);
    let block = files.packs().block(&plain("thing"));
    let tops = block
        .shape()
        .faces()
        .iter()
        .filter(|it| it.facing() == Face::PosY);
    assert_eq!(
        Vec::from_iter(tops.map(|it| it.corners()[0][1])),
        [0.75, 0.75 + 1.0 / 1024.0]
    );
}

#[test]
fn with_no_tint_given_only_a_grey_picture_takes_the_flat_colour() {
    let text = model(
        "block/it",
        &[element([0; 3], [16; 3], r#""tintindex": 1,"#)],
    );
    let top = |colour| {
        let files = Files::new().model("thing", &*text).colour("it", colour);
        Seen::clean(
            &files.packs(),
            &Block::opaque("minecraft:thing", [34, 102, 68]),
        )
        .top()
    };
    assert_eq!(
        [[170, 170, 170, 255], RED].map(top),
        [[34, 102, 68, 255], RED]
    );
}

#[test]
fn a_model_with_more_than_six_pictures_has_more_slots() {
    let (mut files, mut parts, mut names) = (Files::new(), Vec::new(), String::new());
    for x in 0..8 {
        files = files.colour(&format!("t{x}"), [x as u8, 9, 9, 255]);
        parts.push(
            element([2 * x, 0, 0], [2 * x + 1, 8, 16], "").replace("#all", &format!("#t{x}")),
        );
        names += &format!(r#""t{x}": "block/t{x}", "#);
    }
    let text = model("", &parts).replacen(r#""all""#, &(names + r#""all""#), 1);
    let seen = Seen::clean(&files.model("thing", text).packs(), &plain("thing"));
    for x in 0..8_u8 {
        let point = [(f32::from(2 * x) + 0.5) / 16.0, 0.5, 0.5];
        assert_eq!(seen.at(point, [0.0, 1.0, 0.0]), Some([x, 9, 9, 255]));
    }
}

#[test]
fn a_model_whose_parent_is_absent_lends_its_pictures_to_the_fallback() {
    let text = r#"{"parent": "block/stairs", "textures": {"top": "block/red", "bottom": "block/green", "side": "block/blue"}}"#;
    let files = (Files::new()
        .colour("red", RED)
        .colour("green", GREEN)
        .colour("blue", BLUE))
    .blockstate(
        "thing",
        r#"{"variants": {"": {"model": "block/it", "x": 180, "uvlock": true}}}"#,
    )
    .model("it", text);
    let fallback =
        plain("thing").with_shape(Shape::stairs(Face::PosX, Half::Top, StairsCorner::Straight));
    let seen = Seen::clean(&files.packs(), &fallback);
    assert_eq!(seen.sides(), [BLUE, BLUE, RED, GREEN, BLUE, BLUE]);
    assert_eq!(seen.block, fallback);
}

#[test]
fn a_missing_picture_gives_way_to_the_block_s_own_and_then_to_its_flat_colour() {
    let text = slab("block/red").replacen(
        r##""up": { "texture": "#all"##,
        r##""up": { "texture": "#gone"##,
        1,
    );
    let files = Files::new().model("thing", text).colour("red", RED);
    assert_eq!(
        Seen::clean(&files.packs(), &plain("thing")).sides(),
        [RED, RED, RED, FLAT, RED, RED]
    );
    let files = files.colour("thing_top", BLUE);
    assert_eq!(Seen::clean(&files.packs(), &plain("thing")).top(), BLUE);
}

#[test]
fn a_block_that_the_game_draws_in_code_keeps_its_shape_and_not_its_dust() {
    let files = Files::new().model("skull", r#"{"textures": {"particle": "block/red"}}"#);
    let fallback = plain("skull").with_shape(Shape::torch());
    let seen = Seen::clean(&files.colour("red", RED).packs(), &fallback);
    assert_eq!((seen.block, seen.report.textured_blocks()), (fallback, 0));
}

#[test]
fn the_pictures_decide_the_opacity() {
    let (leaves, glass) = (
        Block::cut_out("minecraft:thing", GREY),
        Block::translucent("minecraft:thing", [9; 4]),
    );
    for (fallback, alpha, rows, form, shown) in [
        (plain("thing"), 0, 8, Form::CutOutShell, 0),
        (plain("thing"), 100, 4, Form::CutOutShell, 0),
        (plain("thing"), 100, 12, Form::TranslucentCube, 100),
        // One stray pixel.
        (plain("thing"), 0, 0, Form::OpaqueCube, 255),
        (leaves.clone(), 0, 8, Form::CutOutCube, 0),
        (leaves, 255, 0, Form::CutOutCube, 255),
        (glass.clone(), 0, 12, Form::CutOutShell, 0),
        (glass, 100, 4, Form::TranslucentCube, 100),
    ] {
        let pixel = |x, y| [255, 0, 0, if y < rows || x + y == 0 { alpha } else { 255 }];
        let files = Files::new()
            .cube("thing", RED)
            .picture("thing", [16, 16], pixel);
        let seen = Seen::clean(&files.packs(), &fallback);
        assert_eq!(
            (seen.block.form(), seen.texel(0, [0.01; 2], 0)[3]),
            (form, shown)
        );
        assert_eq!(seen.block.light_opacity(), fallback.light_opacity());
    }
}

#[test]
fn holes_that_no_face_shows_do_not_count() {
    let text = model(
        "block/it",
        &[element([0; 3], [16, 8, 16], r#""uv": [0, 0, 8, 16],"#)],
    );
    let files = Files::new()
        .model("thing", text)
        .picture("it", [2, 2], |x, _| [RED, [0; 4]][x]);
    assert!(!files.packs().block(&plain("thing")).is_cut_out());
}

#[test]
fn a_model_may_say_that_it_glows_and_is_translucent() {
    let text = slab("block/red").replacen(r#""from""#, r#""light_emission": 15, "from""#, 1);
    let text = text.replace(
        r#""block/red""#,
        r#"{"sprite": "block/red", "force_translucent": true}"#,
    );
    let seen = Seen::clean(
        &Files::new().model("thing", text).colour("red", RED).packs(),
        &plain("thing"),
    );
    assert_eq!(
        (
            seen.surface(Face::PosY).unwrap().glow(),
            seen.block.emission()
        ),
        (255, [0; 3])
    );
    assert_eq!(seen.block.coarse_form(), Form::TranslucentCube);
}
