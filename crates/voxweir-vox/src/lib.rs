//! Reads MagicaVoxel `.vox` scenes into one flat [`Model`], and writes blocks back with a [`Writer`].
//!
//! Most `.vox` crates hand over the file's records and leave the scene graph to you. This one
//! places every voxel: through groups, instances, rotations and mirrors, without hidden nodes and
//! layers. In return it keeps only positions, colours, glass and emitters; cameras, names and
//! later animation frames are skipped. It is meant for files from strangers, so the size of a scene
//! is worked out before any of it is built, and one past the [`limits`] is refused.
//!
//! # Placement
//!
//! - The file is z-up. Its cell (x, y, z) becomes block (x, z, −1−y): a rotation, not a mirror.
//! - A model turns about the corner of the voxel at half its size, rounded down.
//! - A node shows its earliest keyframe. A file with no scene graph shows its first model.
//! - Where instances overlap, the last in depth-first order wins, or the first from version 200 on.
//! - A voxel past its model's size stays where the file puts it. One of colour index 0 is dropped.
//! - A shape with no models shows nothing, and a node that the scene does not use is ignored.
//! - With [`read`], every voxel is an opaque [`Block::of_colour`]. The default palette stands in for a
//!   missing palette, and for the end of a short one.
//!
//! These [`Rules`] have a version, for programs that save edits over a file.
//!
//! # Materials
//!
//! [`read_with`] and [`Rules::LATEST`] also honour these. Each block keeps its palette colour.
//!
//! | Material | Block | Name |
//! |---|---|---|
//! | Glass, and a blend with some transparency | Translucent. Its alpha is 1 less the transparency, kept between 0.2 and 0.9. | `#rrggbb[alpha=N]`, of 255 |
//! | Emitter | Opaque, and gives light of its own colour. The brightest channel is 7 + 6 × strength + power, and 15 at most. | `#rrggbb[glow=N]` |
//!
//! A missing transparency or strength counts as a half. Metals, clouds, damaged materials and emitters
//! that are black or have no strength stay plain. A [`Writer`] writes the materials of [`Swatch`]es.
//!
//! # Example
//!
//! ```
//! use voxweir_vox::voxel::{BlockPos, BlockRegistry};
//!
//! let mut writer = voxweir_vox::Writer::new();
//! writer.add(BlockPos::new(0, 0, 0), [90, 60, 30])?;
//! writer.add(BlockPos::new(0, 1, 0), [40, 160, 40])?;
//! let file = writer.finish(); // Or `std::fs::read("tree.vox")?`.
//!
//! let mut blocks = BlockRegistry::new();
//! let model = voxweir_vox::read(&file, &mut blocks)?;
//! for (position, id) in model.iter() {
//!     let [r, g, b, _] = blocks.get(id).expect("`read` registered it").colour();
//!     println!("{position}: {r} {g} {b}");
//! }
//! assert_eq!(Some(model.get(BlockPos::new(0, 1, 0))), blocks.find("#28a028"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod cursor;
mod document;
mod error;
mod flatten;
pub mod limits;
mod material;
mod node;
mod palette;
mod rules;
mod scene;
mod transform;
mod writer;

#[cfg(doc)]
use voxweir_voxel::Block;
use voxweir_voxel::{BlockRegistry, Model};

pub use error::ReadError;
pub use rules::Rules;
pub use voxweir_voxel as voxel;
pub use writer::{Swatch, WriteError, Writer};

/// Reads a whole `.vox` file, and adds the colours that it shows to `blocks` as opaque blocks. For
/// glass and emitters, call [`read_with`].
///
/// # Errors
/// If the file is not a MagicaVoxel file, is damaged or is past one of the [`limits`], or if
/// `blocks` cannot take its colours. `blocks` is then unchanged.
pub fn read(file: &[u8], blocks: &mut BlockRegistry) -> Result<Model, ReadError> {
    read_with(Rules::WITHOUT_MATERIALS, file, blocks)
}

/// Like [`read`], under the given version of the rules.
///
/// # Errors
/// As for [`read`].
pub fn read_with(
    rules: Rules,
    file: &[u8],
    blocks: &mut BlockRegistry,
) -> Result<Model, ReadError> {
    let document = document::Document::parse(file)?;
    let instances = scene::visible_instances(&document)?;
    flatten::flatten(&instances, &document.palette, rules, blocks)
}
