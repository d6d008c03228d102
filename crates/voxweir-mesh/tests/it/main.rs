//! The mesher against a naive one, and the public types.

mod against_naive;
mod caves;
mod held_fluids;
mod naive;
mod own_quads;
mod quads;
mod shaped_worlds;
mod shapes;
mod small_meshes;
mod sorting;
mod swap_groups;
mod worlds;
