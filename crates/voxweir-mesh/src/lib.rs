//! Turns chunks of voxels into 8-byte quads, with ambient occlusion, translucent blocks and shapes.
//!
//! [`GreedyMesher`] reads palette-compressed chunks as they are packed, or a plain padded array,
//! and writes a [`QuadMesh`]: quads grouped by layer and facing, ready to upload and to pull from a
//! vertex shader. [`Mesher`] is the seam at which a world takes a mesher of your own, and
//! [`SwapGroup`] carries the meshes that must appear in the same frame. [`CaveCuller`] finds the
//! chunks that are closed off from the eye. The blocks and chunks are those of [`voxel`].
//!
//! Cubes, cut-outs and fluids become merged [`Quad`]s. Slabs, plants and other models become
//! [`ShapeQuad`]s in the same buffer, whose corners a shader finds in a [`ShapeTable`]. A
//! [`TranslucentSorter`] puts a mesh's translucent faces in order for an eye.
//!
//! A mesher of your own keeps cave culling if it changes these quads with [`QuadMesh::edit`], or
//! makes its own and calls [`GreedyMesher::trace_passages`].
//!
//! # Trade-offs
//!
//! `block-mesh` takes any voxel type and chunk shape, and builds vertex arrays for you.
//! `binary-greedy-meshing` takes chunks up to 62³, whose fewer borders cut slightly fewer quads.
//! Neither has ambient occlusion or shapes. This crate takes only chunks of 32³ with 16-bit blocks,
//! and is quicker than both. As with any greedy mesher, quads meet at T-junctions. The faces of
//! models are not merged.
//!
//! # Mechanism
//!
//! A chunk becomes a few masks of a bit a voxel: opaque, translucent, and the same as the next
//! voxel along each axis. Culling and merging are then bit arithmetic on up to 512 voxels at a
//! time, so their cost does not depend on how many kinds of block there are. The vector
//! instructions are chosen at run time ([`SimdLevel`]), with no `unsafe` code in this crate.
//!
//! # Example
//!
//! ```
//! use voxweir_mesh::voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey, Face};
//! use voxweir_mesh::{GreedyMesher, GreedyScratch, Layer, Mesher, Neighbourhood, QuadMesh};
//!
//! let mut blocks = BlockRegistry::new();
//! let stone = blocks.register(Block::opaque("stone", [128, 128, 128]))?;
//! let ground = Chunk::from_fn(|voxel| if voxel.to_array()[1] < 4 { stone } else { BlockId::AIR });
//!
//! // Reuse these two, and the quads need no new memory unless they outgrow their buffer.
//! let (mut scratch, mut mesh) = (GreedyScratch::default(), QuadMesh::default());
//! let chunks = Neighbourhood::isolated(ChunkKey::new(0, [0, 0, 0]), &ground);
//! GreedyMesher::new().mesh(&chunks, &blocks, &mut scratch, &mut mesh);
//!
//! assert_eq!(mesh.as_bytes().len(), 6 * 8);
//! let top = mesh.quads()[mesh.range(Layer::Opaque, Face::PosY)][0];
//! assert_eq!(top.corners(), [[0, 4, 0], [32, 4, 0], [0, 4, 32], [32, 4, 32]]);
//! # Ok::<(), voxweir_voxel::RegistryError>(())
//! ```

#![forbid(unsafe_code)]

mod cave_culler;
mod greedy;
mod mesher;
mod neighbourhood;
mod passages;
mod quad;
mod quad_mesh;
mod shape_quad;
mod shape_table;
mod simd_level;
mod strips;
mod swap_group;
mod translucent_sorter;
mod walls;

pub use cave_culler::{CaveCuller, HiddenChunks};
pub use greedy::{GreedyMesher, GreedyScratch, PADDED_SIZE, PADDED_VOLUME};
pub use mesher::{MeshData, Mesher};
pub use neighbourhood::Neighbourhood;
pub use passages::Passages;
pub use quad::Quad;
pub use quad_mesh::{Layer, QuadMesh};
pub use shape_quad::ShapeQuad;
pub use shape_table::{BlockShape, ModelFace, ShapeTable};
pub use simd_level::SimdLevel;
pub use swap_group::{MeshChange, SwapGroup};
pub use translucent_sorter::TranslucentSorter;
pub use voxweir_voxel as voxel;
