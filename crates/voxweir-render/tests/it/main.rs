//! The renderer on a real driver, under validation.

mod boxes;
mod camera;
mod caves;
mod errors;
mod hooks;
mod layered;
mod light;
mod look;
mod materials;
mod ray_cast;
mod rig;
mod scenery;
mod streaming;
mod textured_ray_cast;
