//! Draws the examples' scenes.

#![allow(dead_code, reason = "the examples' `main`s open windows")]

use bevy::prelude::*;

use crate::fixture::Drive;
use crate::studio::{Picture, Studio};

#[path = "../../examples/build.rs"]
mod build;
#[path = "../../examples/fly.rs"]
mod fly;

fn started(set_up: impl FnOnce(&mut App)) -> (Studio, Entity) {
    let mut studio = Studio::with(uvec2(640, 360), set_up);
    studio.update();
    let camera = studio
        .world_mut()
        .query_filtered::<Entity, With<Camera>>()
        .single(studio.world())
        .unwrap();
    let target = studio.target();
    studio.put(camera, target);
    (studio, camera)
}

/// Inactive cameras still stream, and a software driver draws slowly.
fn picture_of(studio: &mut Studio, camera: Entity, name: &str) -> Picture {
    for is_active in [false, true] {
        studio
            .world_mut()
            .get_mut::<Camera>(camera)
            .unwrap()
            .is_active = is_active;
        studio.settle();
    }
    studio.picture(name)
}

fn is_green([red, green, blue]: [u8; 3]) -> bool {
    green > red && green > blue.saturating_add(15)
}

#[test]
fn fly_shows_green_land_under_the_sky() {
    let (mut studio, camera) = started(|app| _ = app.add_systems(Startup, fly::setup));
    let picture = picture_of(&mut studio, camera, "fly");
    let sky = picture.at(uvec2(100, 0));
    let (sky, green) = (picture.share(|it| it == sky), picture.share(is_green));
    assert!(
        (0.03..0.4).contains(&sky) && green > 0.3,
        "{sky} is sky, and {green} is green"
    );
}

#[test]
fn build_shows_its_hut_and_a_click_digs() {
    let (mut studio, camera) = started(|app| _ = app.add_plugins(build::game));
    let before = picture_of(&mut studio, camera, "build");
    assert!(before.share(is_green) > 0.1);

    let click = bevy::input::mouse::MouseButtonInput {
        button: MouseButton::Left,
        state: bevy::input::ButtonState::Pressed,
        window: Entity::PLACEHOLDER,
    };
    studio.world_mut().write_message(click);
    let changed = studio.picture("build-dug").differences(&before);
    assert!((40..20_000).contains(&changed), "{changed} pixels changed");
}
