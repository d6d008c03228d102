//! How blocks look: textures for each face, with mipmaps, tints, animation, cut-outs and glow, as plain
//! data that any renderer can upload. It comes with a [built-in set](MaterialSet::built_in) of blocks,
//! and with the `files` feature it loads a set of your own from PNG files.
//!
//! # Trade-offs
//!
//! - Textures are the layers of one array rather than an atlas, so they tile across a merged quad and
//!   never bleed into each other. The price is that all are enlarged to the widest one's size.
//! - A material goes to a block by its name, so any registry works, and a save records no texture. A
//!   block with no material keeps its flat colour.
//! - It knows nothing of meshes or of any graphics API. A block's shape and the light that it gives
//!   belong to its [`Block`](voxweir_voxel::Block).
//!
//! # From a block to a texel
//!
//! A [`MaterialSet`] holds a [`Material`] for each name, which has a [`Paint`] for each face. Baking it
//! gives [`Materials`]: the array, and a [`Surface`] for each paint. A [`BlockTable`] follows a
//! registry, and gives each block number a [`BlockLook`] that points at its surfaces. A renderer uploads
//! the array, the surfaces and the looks, and its shader goes from one to the next.
//!
//! # Example
//!
//! ```
//! use voxweir_materials::voxel::{Block, BlockRegistry, Face};
//! use voxweir_materials::{BlockTable, Material, MaterialSet, Texture};
//!
//! let [black, white] = [[0, 0, 0, 255], [255; 4]];
//! let mut set = MaterialSet::built_in();
//! set.insert("floor", Material::new(Texture::new(2, [black, white, white, black])?));
//!
//! let mut blocks = BlockRegistry::new();
//! let floor = blocks.register(Block::opaque("floor", [188; 3]))?;
//! let mut table = BlockTable::new(set.bake()?);
//! table.catch_up(&blocks);
//!
//! let top = table.surface(floor, Face::PosY.index() as u8).unwrap();
//! assert_eq!(top.mean(), [188, 188, 188, 255]);
//! let materials = table.materials();
//! let layer = top.layer_at(0) * materials.side() * materials.side();
//! assert_eq!(materials.texels(0)[layer as usize], black);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod baked;
mod built_in;
mod error;
mod family;
#[cfg(feature = "files")]
mod load;
mod material;
mod mipmaps;
mod patterns;
#[cfg(feature = "png")]
mod picture;
mod set;
mod surface;
mod table;
mod texture;

pub use voxweir_voxel as voxel;

pub use baked::Materials;
pub use error::MaterialError;
#[cfg(feature = "files")]
pub use load::{LoadError, LoadProblem};
pub use material::{Material, Paint};
#[cfg(feature = "png")]
pub use picture::{Picture, PictureError};
pub use set::MaterialSet;
pub use surface::Surface;
pub use table::{BlockLook, BlockTable};
pub use texture::Texture;
