//! The renderer on a real driver, under validation.

mod actors;
mod borrowed;
mod boxes;
mod camera;
mod caves;
mod engine;
mod errors;
mod hooks;
mod land;
mod layered;
mod light;
mod look;
mod materials;
mod order;
mod ray_cast;
mod rig;
mod scenery;
mod shadows;
mod streaming;
mod textured_ray_cast;
