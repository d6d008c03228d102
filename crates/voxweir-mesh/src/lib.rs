//! Turns voxels into packed quads.

#![deny(unsafe_code)]

mod greedy;
mod mesher;
mod neighbourhood;
mod quad;
mod quad_mesh;
mod swap_group;

pub use greedy::{GreedyMesher, GreedyScratch};
pub use mesher::{MeshData, Mesher};
pub use neighbourhood::Neighbourhood;
pub use quad::Quad;
pub use quad_mesh::{Layer, QuadMesh};
pub use swap_group::{MeshChange, SwapGroup};
