//! Coarse chunks as a storage's views, so that the next world need not read every edit to draw them.
//!
//! Each is stamped with the checksums of the stored chunks that reach it, and with whatever else it
//! depends on. One whose stamp is stale is ignored, so nothing ever has to delete one.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use hashbrown::HashMap;
use voxweir_voxel::{
    BaseWorld, Block, BlockId, BlockRegistry, CHUNK_VOLUME, Chunk, ChunkData, ChunkKey, Opacity,
    Storage, StorageError,
};

use super::reach::reaching;
use crate::shared_blocks::SharedBlocks;
use crate::voxels::{Scratch, Voxels};

/// Raise this with any change to how coarse chunks are made, or to the bytes of a view.
const RECIPE: u32 = 2;

/// What edits make of a coarse chunk.
#[derive(Clone)]
pub(crate) enum View {
    AsGenerated,
    Edited(Voxels),
}

/// For each stored chunk and each that covers one, the sum of the hashes of the stored chunks in it.
#[derive(Default)]
pub(crate) struct Stamps(HashMap<ChunkKey, u64>);

impl Stamps {
    /// `None` if the storage keeps no checksums.
    pub(crate) fn of(storage: &mut dyn Storage, keys: &[ChunkKey]) -> Option<Self> {
        let mut stamps = Self::default();
        keys.iter()
            .try_for_each(|&key| stamps.update(storage, key))?;
        Some(stamps)
    }

    /// Notes that a chunk may have been written. After `None` the stamps are of no use.
    pub(crate) fn update(&mut self, storage: &mut dyn Storage, key: ChunkKey) -> Option<()> {
        let new = hash((key, storage.checksum(key)?));
        let old = self.0.insert(key, new).unwrap_or(0);
        for ancestor in key.ancestors() {
            let sum = self.0.entry(ancestor).or_default();
            *sum = sum.wrapping_sub(old).wrapping_add(new);
        }
        Some(())
    }

    fn stamp(&self, key: ChunkKey, recipe: &Recipe<'_, impl BaseWorld>) -> [u8; 8] {
        let sums = reaching(key).filter_map(|source| self.0.get(&source).copied());
        let rest = hash((recipe.opacities, recipe.base.stamp(key)));
        sums.fold(rest, u64::wrapping_add).to_le_bytes()
    }

    /// A block that the view has and the registry lacks is one that the base world named in another run.
    pub(crate) fn read(
        &self,
        storage: &mut dyn Storage,
        key: ChunkKey,
        recipe: &Recipe<'_, impl BaseWorld>,
        names: &SharedBlocks,
    ) -> Option<View> {
        let bytes = storage.read_view(key)?;
        let id_of = |named: Named<'_>| {
            recipe.blocks.find(named.name).or_else(|| {
                let block = (recipe.base.block_named(named.name)).unwrap_or_else(|| named.cube());
                names.find_or_remember(&block).ok()
            })
        };
        match bytes.strip_prefix(&self.stamp(key, recipe))? {
            [] => Some(View::AsGenerated),
            bytes => Some(View::Edited(Voxels::new(
                decode(bytes, id_of)?,
                key.level(),
            ))),
        }
    }

    /// The views must have been made from the chunks that the storage has now.
    pub(crate) fn write(
        &self,
        storage: &mut dyn Storage,
        views: &[(ChunkKey, View)],
        recipe: &Recipe<'_, impl BaseWorld>,
    ) -> Result<(), StorageError> {
        let mut scratch = Scratch::default();
        let stamped = |(key, view): &(ChunkKey, View)| {
            let bytes = match view {
                View::AsGenerated => Vec::new(),
                View::Edited(voxels) => encode(voxels.read(&mut scratch), recipe.blocks)?,
            };
            Some((*key, [&self.stamp(*key, recipe)[..], &bytes].concat()))
        };
        let views: Vec<_> = views.iter().filter_map(stamped).collect();
        let views: Vec<_> = views.iter().map(|(key, it)| (*key, &it[..])).collect();
        storage.write_views(&views)
    }
}

/// A new compiler may hash otherwise, which only makes every stamp stale.
fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// What a view depends on besides the stored chunks.
pub(crate) struct Recipe<'a, G> {
    base: &'a G,
    blocks: &'a BlockRegistry,
    opacities: u64,
}

impl<'a, G: BaseWorld> Recipe<'a, G> {
    /// Summaries depend on opacities. Opaque blocks are left out, so that a new colour changes nothing.
    /// So are those that a base with no coarse form may have named: its stamps stand for them, and
    /// which of them a world has met depends on where its viewers have been.
    pub(crate) fn new(base: &'a G, blocks: &'a BlockRegistry) -> Self {
        let counts = |(id, block): &(u16, &Block)| {
            block.coarse_opacity() != Opacity::Opaque
                && (base.has_coarse_form() || blocks.is_registered(BlockId::new(*id)))
        };
        let others = (0..=u16::MAX).zip(blocks.as_slice()).filter(counts);
        let hashes = others
            .map(|(_, block)| hash((block.name(), block.coarse_opacity(), block.held_fluid())));
        Self {
            base,
            blocks,
            opacities: hashes.fold(hash(RECIPE), u64::wrapping_add),
        }
    }
}

/// The bits of a voxel, and then fields that each follow their length: the packed voxels with LZ4, and
/// for each block of the palette its opacity, colour and name. `None` for a chunk of more than 256
/// kinds, which is not worth keeping.
fn encode(chunk: &Chunk, blocks: &BlockRegistry) -> Option<Vec<u8>> {
    let (bits, indices, palette) = match chunk.data() {
        ChunkData::Uniform(block) => (0, &[][..], &[block][..]),
        ChunkData::Indexed {
            palette,
            bits,
            indices,
        } => (bits as u8, indices, palette),
        ChunkData::Direct(_) => return None,
    };
    let mut bytes = vec![bits];
    let mut append = |field: &[u8]| {
        bytes.extend((field.len() as u32).to_le_bytes());
        bytes.extend(field);
    };
    append(&lz4_flex::block::compress(indices));
    for &block in palette {
        let block = blocks.get(block)?;
        let opacity = match block.coarse_opacity() {
            Opacity::Invisible => 0,
            Opacity::Translucent => 1,
            Opacity::Opaque => 2,
        };
        append(&[&[opacity], &block.colour()[..], block.name().as_bytes()].concat());
    }
    Some(bytes)
}

/// What a view keeps of a block.
struct Named<'a> {
    name: &'a str,
    opacity: u8,
    colour: [u8; 4],
}

impl Named<'_> {
    fn cube(&self) -> Block {
        let [r, g, b, _] = self.colour;
        match self.opacity {
            0 => Block::invisible(self.name),
            1 => Block::translucent(self.name, self.colour),
            _ => Block::opaque(self.name, [r, g, b]),
        }
    }
}

/// The bytes come from a file, so they may be anything.
fn decode(bytes: &[u8], id_of: impl Fn(Named<'_>) -> Option<BlockId>) -> Option<Chunk> {
    let (&bits, mut rest) = bytes.split_first()?;
    let mut fields = Vec::new();
    while !rest.is_empty() && fields.len() <= 256 {
        let (length, after) = rest.split_first_chunk()?;
        let field;
        (field, rest) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        fields.push(field);
    }
    let (compressed, names) = fields.split_first()?;
    let find = |field: &&[u8]| {
        let (&[opacity, colour @ ..], name) = field.split_first_chunk::<5>()?;
        let name = str::from_utf8(name).ok()?;
        id_of(Named {
            name,
            opacity,
            colour,
        })
    };
    let palette: Vec<_> = names.iter().map(find).collect::<Option<_>>()?;
    match (usize::from(bits), &palette[..]) {
        (0, &[block]) => Some(Chunk::uniform(block)),
        (bits, _) => {
            let indices = lz4_flex::block::decompress(compressed, CHUNK_VOLUME).ok()?;
            Chunk::from_packed(palette, bits, indices.into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_is_read_by_name_and_no_prefix_of_it_is_another_chunk() {
        let (mut blocks, mut reversed) = (BlockRegistry::new(), BlockRegistry::new());
        (1..=255).for_each(|blue| _ = blocks.register(Block::of_colour([0, 0, blue])));
        (1..=255).for_each(|blue| _ = reversed.register(Block::of_colour([0, 0, 255 - blue + 1])));
        let renumbering = reversed.remember_all(&blocks).unwrap();
        for kinds in [1, 3, 256] {
            let chunk = Chunk::from_fn(|voxel| BlockId::new(255 - (voxel.index() % kinds) as u16));
            let bytes = encode(&chunk, &blocks).unwrap();
            let read = |bytes| decode(bytes, |block| reversed.find(block.name));
            assert_eq!(
                read(&bytes),
                Some(renumbering.apply(&chunk).unwrap().into_owned())
            );
            assert!(
                (0..bytes.len())
                    .step_by(7)
                    .all(|length| read(&bytes[..length]).is_none())
            );
        }
    }
}
