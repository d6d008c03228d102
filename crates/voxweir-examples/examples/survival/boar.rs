//! A creature that trots about by day, and at night comes for what the player carries.

use voxweir_runtime::voxel::{CharacterOptions, Face, Intent};
use voxweir_runtime::{Walker, render::Model};

use crate::{Result, art, land::World};

const DEN: [f64; 3] = [0.5, 0.0, -9.0];

pub(crate) fn new() -> Result<Walker> {
    let mut options = CharacterOptions::default();
    (options.width, options.walking_speed, options.jump_height) = (0.9, 2.0, 1.05);
    (options.height, options.crouching_height) = (0.95, 0.95);
    Ok(Walker::new(DEN, options)?)
}

/// Heads for its prey, or else for its den, which it overshoots and so circles.
pub(crate) fn step(boar: &mut Walker, world: &World, prey: Option<[f64; 3]>, time: f64) -> Result {
    let [turn, _] = boar.bearing(prey.unwrap_or(DEN));
    let sharpest = time * if prey.is_some() { 240.0 } else { 60.0 };
    boar.turn([turn.clamp(-sharpest, sharpest), 0.0]);
    // It jumps at whatever stops it.
    let [x, _, z] = boar.body().velocity();
    let intent = Intent::facing(boar.yaw(), 1.0, 0.0).jumping(x.hypot(z) < 0.5);
    boar.step(world, intent, time)?;
    Ok(())
}

/// It looks along -z, and its feet are at its origin.
pub(crate) fn model() -> Model {
    let hide = |_| [[0.0, 0.5], [1.0, 1.0]];
    let head = |face| match face {
        Face::NegZ => [[0.0, 0.0], [0.5, 0.5]],
        _ => hide(face),
    };
    let mut model = Model::new(art::texture("boar"))
        .with_box([-0.32, 0.35, -0.3], [0.32, 0.9, 0.55], hide)
        .with_box([-0.26, 0.43, -0.6], [0.26, 0.95, -0.2], head);
    for [x, z] in [[-0.3, -0.25], [0.1, -0.25], [-0.3, 0.3], [0.1, 0.3]] {
        model = model.with_box([x, 0.0, z], [x + 0.2, 0.4, z + 0.2], hide);
    }
    model
}
