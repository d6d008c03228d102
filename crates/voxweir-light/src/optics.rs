//! What a kind of block does to light.

use voxweir_voxel::{Block, BlockId, Chunk, ChunkData, Face};

use crate::MAX_LIGHT;

/// A set of the bits below. One bit can be tested for a whole palette at once.
pub(crate) type Flags = u16;

/// The lowest of six bits, one for each side of an open block that stops light.
pub(crate) const FIRST_SIDE: usize = 0;

/// The lowest of four bits that hold what an open block costs beyond 1.
pub(crate) const FIRST_TOLL: usize = 6;

/// The number of bits for sides and tolls. Most blocks have none of them.
pub(crate) const DETAILS: usize = 10;

/// Some light can enter.
pub(crate) const OPEN: Flags = 1 << 10;

pub(crate) const EMITS: Flags = 1 << 11;

/// Full sky light cannot fall into it.
pub(crate) const SHADES_ITSELF: Flags = 1 << 12;

/// Full sky light falls into it and no further, as with a slab on the floor of its block.
pub(crate) const SHADES_BELOW: Flags = 1 << 13;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Optics {
    pub(crate) flags: Flags,
    pub(crate) emission: [u8; 3],
}

impl Optics {
    /// A number that no block has counts as an opaque cube, as it does for meshes.
    const UNREGISTERED: Self = Self {
        flags: SHADES_ITSELF,
        emission: [0; 3],
    };

    pub(crate) fn of(block: &Block) -> Self {
        let (opacity, sides) = (block.light_opacity(), block.light_stopping_sides());
        let stopping = Face::ALL.into_iter().filter(|&face| sides.contains(face));
        let mut flags = 0;
        if opacity < MAX_LIGHT && stopping.clone().count() < Face::ALL.len() {
            flags |= OPEN | Flags::from(opacity.saturating_sub(1)) << FIRST_TOLL;
            stopping.for_each(|face| flags |= 1 << (FIRST_SIDE + face.index()));
        }
        if opacity > 0 || sides.contains(Face::PosY) {
            flags |= SHADES_ITSELF;
        } else if sides.contains(Face::NegY) {
            flags |= SHADES_BELOW;
        }
        let emission = block.emission();
        if emission != [0; 3] {
            flags |= EMITS;
        }
        Self { flags, emission }
    }

    /// `table` is indexed by the blocks' numbers.
    #[inline(always)]
    pub(crate) fn find(table: &[Self], block: BlockId) -> Self {
        *table
            .get(usize::from(block.get()))
            .unwrap_or(&Self::UNREGISTERED)
    }
}

/// Every flag that a block of the chunk may have.
#[inline(always)]
pub(crate) fn flags_in(chunk: &Chunk, table: &[Optics]) -> Flags {
    let flags_of = |block| Optics::find(table, block).flags;
    match chunk.data() {
        ChunkData::Uniform(block) => flags_of(block),
        ChunkData::Indexed { palette, .. } => palette.iter().fold(0, |any, &it| any | flags_of(it)),
        ChunkData::Direct(_) => Flags::MAX,
    }
}
