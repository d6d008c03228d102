//! The character controller and the collision boxes.

mod boxes;
mod moves;
mod random;
mod scene;
