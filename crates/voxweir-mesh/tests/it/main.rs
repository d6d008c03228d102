//! The mesher against a naive one, and the public types.

mod against_naive;
mod caves;
mod naive;
mod own_quads;
mod quads;
mod small_meshes;
mod swap_groups;
mod worlds;
