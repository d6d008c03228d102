//! Endless voxel terrain: mountain ranges, plains, forests, rivers, lakes, seas and caves.
//!
//! [`Terrain`] is a [`Generator`](voxweir_voxel::Generator) that fills a chunk of any level of
//! detail directly, at about the same cost, so the horizon is as cheap as the ground underfoot. It
//! is one landscape with a seed, not a toolkit: there are no settings, and no overhangs but caves
//! and trees. For a landscape of your own, write a generator over `noise` or `fastnoise-lite`.
//!
//! Noise at every voxel would cost far more than meshing. Here a [`TerrainRegion`], which is a column of
//! chunks, samples two-dimensional noise on a coarse lattice and interpolates it into ground
//! heights, tunnels and trees. A chunk is then a few comparisons a voxel, and one that is all air,
//! water or stone is not filled at all.
//!
//! A seed gives the same blocks on any thread, in any order, and on any platform with IEEE 754
//! arithmetic: nothing calls a maths library's sine, power or exponential.
//!
//! ```
//! use voxweir_terrain::Terrain;
//! use voxweir_terrain::voxel::{BlockPos, BlockRegistry, ChunkKey, Generator};
//!
//! let mut blocks = BlockRegistry::new();
//! let terrain = Terrain::new(7, &mut blocks)?;
//!
//! let ground = BlockPos::new(100, terrain.surface_height(100, -40) - 1, -40);
//! let key = ChunkKey::containing(ground, 0);
//! let region = terrain.generate_region(terrain.region_of(key));
//! assert!(!terrain.generate(key, &region).get(ground.in_chunk()).is_air());
//! # Ok::<(), voxweir_terrain::voxel::RegistryError>(())
//! ```
//!
//! To add structures of your own, give it a [`Decorator`](voxweir_voxel::Decorator).
//!
//! For real land there is [`Heightmap`], a bounded world over a [`HeightField`]. A field comes from
//! your own numbers, from an SRTM tile, or from an image. Its voids, which [`NoData`] chooses, are air.
//!
//! # Features
//!
//! - `png`: `HeightField::read_png` reads a field from a grey or Terrain-RGB image.
//! - `tiff`: `HeightField::read_tiff` reads one from a TIFF or a GeoTIFF.
//! - `zstd`: that also reads TIFFs compressed with Zstandard. It needs a C compiler.

#![forbid(unsafe_code)]

mod caves;
mod field;
mod fill;
mod forest;
mod ground;
mod heightmap;
mod lattice;
mod material;
mod region;
mod relief;
mod survey;
mod terrain;
mod tree;
mod viewpoint;

pub use heightmap::{
    HeightEncoding, HeightField, Heightmap, HeightmapError, HeightmapOptions, HeightmapRegion,
    NoData, ReadOptions,
};
pub use region::TerrainRegion;
pub use terrain::Terrain;
pub use viewpoint::Viewpoint;
pub use voxweir_voxel as voxel;
