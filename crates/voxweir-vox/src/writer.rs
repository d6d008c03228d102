//! From blocks to a file that reads back at the same coordinates.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use hashbrown::{HashMap, HashSet};
use voxweir_voxel::{Block, BlockPos, ChunkKey};

use crate::limits::{MAX_CHUNKS, MAX_FILE_BYTES};
use crate::material::Material;

/// The most that a model's voxels can span along an axis.
const MODEL_SIDE: i32 = 256;
const VERSION: i32 = 150;

/// Leaves room in the file for the palette, and for a model and its nodes in each chunk.
const MAX_WRITTEN_VOXELS: u64 = (MAX_FILE_BYTES - 256 * MAX_CHUNKS as u64) / 4;

/// Why a [`Writer`] refused a block. The writer is as it was before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The palette is full. Each [`Swatch`] takes one of its colours.
    #[error("there are more than 255 colours, which is all that a .vox file can hold")]
    TooManyColours,
    /// The file would be past the [`limits`](crate::limits) on reading.
    #[error(
        "there are more than {MAX_WRITTEN_VOXELS} blocks, or {MAX_CHUNKS} chunks of 32³ with blocks in, so the file could not be read back"
    )]
    TooLarge,
    /// The block is past the coordinate limit.
    #[error("block {0} is past the coordinate limit")]
    PastCoordinateLimit(BlockPos),
}

/// What a file keeps of a block: its colour, and whether it is [glass or an emitter](crate#materials).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swatch {
    colour: [u8; 3],
    material: Material,
}

impl Swatch {
    /// A block that gives light is an emitter, and any other translucent one is glass. The blocks that a file has given come back the same.
    pub fn of(block: &Block) -> Self {
        let ([r, g, b, _], material) = (block.colour(), Material::of(block));
        Self {
            colour: [r, g, b],
            material,
        }
    }
}

/// Collects blocks, at four bytes each, and makes a `.vox` file of them: a model for each cube of
/// 256 that has any, placed by the scene graph.
///
/// ```
/// use voxweir_vox::voxel::{BlockPos, BlockRegistry};
///
/// let far = BlockPos::new(-5000, 7, 300);
/// let mut writer = voxweir_vox::Writer::new();
/// writer.add(far, [255, 128, 0])?;
///
/// let mut blocks = BlockRegistry::new();
/// let model = voxweir_vox::read(&writer.finish(), &mut blocks)?;
/// assert_eq!(Some(model.get(far)), blocks.find("#ff8000"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Writer {
    /// By their lowest cell: each voxel's x, y, z and colour index.
    models: BTreeMap<[i32; 3], Vec<[u8; 4]>>,
    indices: HashMap<Swatch, u8>,
    chunks: HashSet<ChunkKey>,
    voxels: u64,
    out_of_range: u64,
}

impl Writer {
    /// The coordinates, on each axis, at which MagicaVoxel's editor shows a block. A file may hold
    /// others, and [`read`](crate::read) places them, but the editor moves or hides them.
    pub const MAGICAVOXEL_RANGE: RangeInclusive<i32> = -1000..=999;

    /// A writer with no blocks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a plain block of an sRGB colour. Of two at one position, the later shows.
    ///
    /// # Errors
    /// If it brings the 256th colour, or makes a file that [`read`](crate::read) would refuse.
    pub fn add(&mut self, position: BlockPos, colour: [u8; 3]) -> Result<(), WriteError> {
        let material = Material::Plain;
        self.add_swatch(position, Swatch { colour, material })
    }

    /// Adds a block that may be glass or an emitter.
    ///
    /// # Errors
    /// As [`add`](Self::add).
    pub fn add_swatch(&mut self, position: BlockPos, swatch: Swatch) -> Result<(), WriteError> {
        if !position.is_within_limit() {
            return Err(WriteError::PastCoordinateLimit(position));
        }
        let chunk = ChunkKey::containing(position, 0);
        if self.voxels == MAX_WRITTEN_VOXELS
            || self.chunks.len() == MAX_CHUNKS && !self.chunks.contains(&chunk)
        {
            return Err(WriteError::TooLarge);
        }
        let index = match self.indices.get(&swatch) {
            Some(&index) => index,
            None => {
                let index =
                    u8::try_from(self.indices.len() + 1).map_err(|_| WriteError::TooManyColours)?;
                self.indices.insert(swatch, index);
                index
            }
        };
        self.chunks.insert(chunk);
        self.voxels += 1;
        let is_shown = position
            .to_array()
            .iter()
            .all(|c| Self::MAGICAVOXEL_RANGE.contains(c));
        self.out_of_range += u64::from(!is_shown);
        let cell = [position.x, -1 - position.z, position.y];
        let [x, y, z] = cell.map(|c| c.rem_euclid(MODEL_SIDE) as u8);
        let corner = cell.map(|c| c - c.rem_euclid(MODEL_SIDE));
        self.models
            .entry(corner)
            .or_default()
            .push([x, y, z, index]);
        Ok(())
    }

    /// How many of the blocks added lie outside [`MAGICAVOXEL_RANGE`](Self::MAGICAVOXEL_RANGE).
    pub fn blocks_out_of_range(&self) -> u64 {
        self.out_of_range
    }

    /// The whole file.
    pub fn finish(mut self) -> Vec<u8> {
        if self.models.is_empty() {
            // Readers expect at least one model.
            self.models.insert([0; 3], Vec::new());
        }
        let mut file = [&b"VOX "[..], &VERSION.to_le_bytes()].concat();
        append(&mut file, b"MAIN", &[], &[]);
        let children_start = file.len();

        let models = self.models.into_iter();
        let centres: Vec<_> = models
            .map(|(corner, voxels)| append_model(&mut file, corner, voxels))
            .collect();
        append_scene(&mut file, &centres);
        append_palette(&mut file, self.indices);

        let children = (file.len() - children_start) as u32;
        file[children_start - 4..children_start].copy_from_slice(&children.to_le_bytes());
        file
    }
}

/// Appends a chunk of whole numbers, and then of any bytes.
fn append(file: &mut Vec<u8>, tag: &[u8; 4], fields: &[i32], tail: &[u8]) {
    let lengths = [(size_of_val(fields) + tail.len()) as i32, 0];
    file.extend(tag);
    file.extend(
        lengths
            .iter()
            .chain(fields)
            .flat_map(|field| field.to_le_bytes()),
    );
    file.extend(tail);
}

fn text(text: &str) -> Vec<u8> {
    [&(text.len() as i32).to_le_bytes(), text.as_bytes()].concat()
}

fn append_palette(file: &mut Vec<u8>, indices: HashMap<Swatch, u8>) {
    let (mut colours, mut materials) = ([[0, 0, 0, u8::MAX]; 256], [Material::Plain; 256]);
    for (Swatch { colour, material }, index) in indices {
        colours[usize::from(index) - 1][..3].copy_from_slice(&colour);
        materials[usize::from(index)] = material;
    }
    append(file, b"RGBA", &[], colours.as_flattened());
    for (index, material) in (0..).zip(materials) {
        if let Some(pairs) = material.dictionary() {
            let pairs = pairs.map(|(key, value)| [text(key), text(&value)].concat());
            append(file, b"MATL", &[index, pairs.len() as i32], &pairs.concat());
        }
    }
}

/// Appends a model, trimmed to its voxels, and returns the cell that it is placed by.
fn append_model(file: &mut Vec<u8>, corner: [i32; 3], mut voxels: Vec<[u8; 4]>) -> [i32; 3] {
    let (mut size, mut centre) = ([0; 3], [0; 3]);
    for axis in 0..3 {
        let low = voxels.iter().map(|voxel| voxel[axis]).min().unwrap_or(0);
        voxels.iter_mut().for_each(|voxel| voxel[axis] -= low);
        size[axis] = i32::from(voxels.iter().map(|voxel| voxel[axis]).max().unwrap_or(0)) + 1;
        centre[axis] = corner[axis] + i32::from(low) + size[axis] / 2;
    }
    append(file, b"SIZE", &size, &[]);
    append(file, b"XYZI", &[voxels.len() as i32], voxels.as_flattened());
    centre
}

/// The root, a group, a transform and a shape for each model, and the one layer that they are on.
fn append_scene(file: &mut Vec<u8>, centres: &[[i32; 3]]) {
    let count = centres.len() as i32;
    let transform_of = |model: i32| 2 + 2 * model;
    // Its id, no attributes, its child, a reserved field, its layer, and one frame of no attributes.
    append(file, b"nTRN", &[0, 0, 1, -1, -1, 1, 0], &[]);
    let group: Vec<_> = [1, 0, count]
        .into_iter()
        .chain((0..count).map(transform_of))
        .collect();
    append(file, b"nGRP", &group, &[]);
    for (model, [x, y, z]) in (0..).zip(centres) {
        let id = transform_of(model);
        let translation = [text("_t"), text(&format!("{x} {y} {z}"))].concat();
        append(file, b"nTRN", &[id, 0, id + 1, -1, 0, 1, 1], &translation);
        append(file, b"nSHP", &[id + 1, 0, 1, model, 0], &[]);
    }
    append(file, b"LAYR", &[0, 0, -1], &[]);
}
