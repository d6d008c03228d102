//! Biomes as a chunk's attachment.
//!
//! Saves keep these bytes, so their form is fixed. They are [`SIGNATURE`], the number of names as two bytes with the
//! low one first, and each name after a byte for its length. An empty name is no biome. If there are several
//! names, an index for each cell follows, in one byte if that is enough and otherwise in two.

use voxweir_voxel::{Attachment, Chunk, VoxelPos};

use crate::vanilla::{Tint, biome_tint};

const SIGNATURE: &[u8] = b"biomes\x01";

/// With this, a chunk whose every cell has a biome of its own still fits an attachment.
pub(crate) const MAX_NAME_BYTES: usize = 120;

/// The biomes of a chunk from an [`AnvilWorld`](crate::AnvilWorld), one for each cell of 4³ blocks.
///
/// They are the chunk's [attachment](Chunk::attachment) and hold their own names, so they can be read after
/// edits, in a mesher, and from a save that has outlived the world that it came from.
///
/// ```
/// use voxweir_anvil::{Biomes, vanilla::Tint};
/// use voxweir_voxel::{Chunk, VoxelPos};
///
/// fn grass_colour(chunk: &Chunk, voxel: VoxelPos) -> Option<[u8; 3]> {
///     Biomes::of(chunk)?.tint(voxel, Tint::Grass)
/// }
/// assert_eq!(grass_colour(&Chunk::AIR, VoxelPos::new(0, 0, 0)), None);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Biomes<'a> {
    names: Vec<Option<&'a str>>,
    indices: &'a [u8],
}

impl<'a> Biomes<'a> {
    /// The cells of a chunk, in the order `x + 8 * z + 64 * y`.
    pub const CELLS: usize = 8 * 8 * 8;

    /// A chunk's biomes. `None` if it has no attachment, or one of another kind.
    pub fn of(chunk: &'a Chunk) -> Option<Self> {
        Self::from_bytes(chunk.attachment()?)
    }

    /// The same, from the bytes of an attachment.
    pub fn from_bytes(bytes: &'a [u8]) -> Option<Self> {
        let (&count, mut rest) = bytes.strip_prefix(SIGNATURE)?.split_first_chunk()?;
        let count = usize::from(u16::from_le_bytes(count));
        let name = |_| {
            let length = usize::from(*rest.split_off_first()?);
            let name = str::from_utf8(rest.split_off(..length)?).ok()?;
            Some((length > 0).then_some(name))
        };
        let names = (0..count).map(name).collect::<Option<_>>()?;
        let biomes = Self {
            names,
            indices: rest,
        };
        let is_sound = rest.len() == Self::CELLS * index_bytes(count)
            && (0..Self::CELLS).all(|cell| biomes.index_of_cell(cell) < count);
        is_sound.then_some(biomes)
    }

    /// The distinct biomes. `None` stands for cells without one, such as those of a chunk that the game has not made.
    pub fn names(&self) -> &[Option<&'a str>] {
        &self.names
    }

    /// The place in [`names`](Self::names) of a voxel's biome.
    #[inline]
    pub fn index_at(&self, voxel: VoxelPos) -> usize {
        let [x, y, z] = voxel.to_array().map(|at| at / 4);
        self.index_of_cell(x + 8 * z + 64 * y)
    }

    /// The name of a voxel's biome, such as `minecraft:plains`.
    #[inline]
    pub fn at(&self, voxel: VoxelPos) -> Option<&'a str> {
        self.names[self.index_at(voxel)]
    }

    /// The colour that a voxel's biome gives to grass, leaves or water.
    pub fn tint(&self, voxel: VoxelPos, tint: Tint) -> Option<[u8; 3]> {
        self.at(voxel).map(|biome| biome_tint(biome, tint))
    }

    #[inline]
    fn index_of_cell(&self, cell: usize) -> usize {
        match self.indices.len() / Self::CELLS {
            0 => 0,
            1 => self.indices[cell].into(),
            _ => u16::from_le_bytes(self.indices.as_chunks().0[cell]).into(),
        }
    }
}

fn index_bytes(names: usize) -> usize {
    usize::from(names > 1) + usize::from(names > 256)
}

/// `None` if no cell has a biome.
pub(crate) fn attachment(names: &[&str], cells: &[u16; Biomes::CELLS]) -> Option<Attachment> {
    if names == [""] {
        return None;
    }
    let mut bytes = [SIGNATURE, &(names.len() as u16).to_le_bytes()].concat();
    for name in names {
        bytes.push(name.len() as u8);
        bytes.extend(name.as_bytes());
    }
    match index_bytes(names.len()) {
        0 => {}
        1 => bytes.extend(cells.map(|cell| cell as u8)),
        _ => bytes.extend(cells.iter().flat_map(|cell| cell.to_le_bytes())),
    }
    Attachment::new(bytes).ok()
}
