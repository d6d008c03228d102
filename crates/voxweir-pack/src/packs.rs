//! A stack of packs, and all that a caller asks of it.

use std::path::Path;
use std::sync::Arc;

use voxweir_materials::{MaterialSet, Materials};
use voxweir_voxel::Block;

use crate::dress::dress;
use crate::files::Files;
use crate::{Pack, PackError, Report, painting};

/// Packs, of which later ones win. It never changes, any number of threads may use it at once, and clones share it.
///
/// It leaves alone an invisible block, and any block whose name has no namespace such as `minecraft:`.
#[derive(Clone, Debug)]
pub struct Packs {
    packs: Arc<[Pack]>,
    format: Option<u32>,
    texture_bytes: usize,
}

impl Packs {
    /// [Opens](Pack::open) each path. The game's jar goes first.
    ///
    /// # Errors
    /// For the first that cannot be opened.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, PackError> {
        paths.into_iter().map(Pack::open).collect()
    }

    /// Chooses overlays as a game of this resource pack format would. By default the format is that of the
    /// last game jar in the stack, or with no jar, the newest that each pack says it is for.
    #[must_use]
    pub fn with_format(mut self, format: u32) -> Self {
        self.format = Some(format);
        self
    }

    /// Shrinks pictures so that a set's first mip level takes no more than this, in place of
    /// [`Materials::MAX_BYTES`]. A smaller set is also quicker to bake.
    #[must_use]
    pub fn with_texture_bytes(mut self, bytes: usize) -> Self {
        self.texture_bytes = bytes.min(Materials::MAX_BYTES);
        self
    }

    /// The block with the shape and the opacity that the packs give its state. It keeps the fallback's
    /// name, colour, light and colliders, and anything that the packs lack or have only in a bad file.
    /// [`add_materials`](Self::add_materials) reports those files.
    ///
    /// Outside the `minecraft` namespace a fallback is taken for a guess. If one of the two is a cube and the
    /// other is not, the colliders and the light opacity then follow the pack's model.
    pub fn block(&self, fallback: &Block) -> Block {
        dress(&mut self.files(), fallback)
    }

    /// [`block`](Self::block) for each of many, reading the files that they share only once.
    pub fn blocks<'a>(&self, fallbacks: impl IntoIterator<Item = &'a Block>) -> Vec<Block> {
        let mut files = self.files();
        let fallbacks = fallbacks.into_iter();
        fallbacks.map(|block| dress(&mut files, block)).collect()
    }

    /// Gives each block that the packs have pictures for a material, under its whole name. The blocks
    /// should come from [`block`](Self::block), as a registry's [slice](voxweir_voxel::BlockRegistry::as_slice) of them does.
    ///
    /// `tint` gives the colour for a block's faces that have a tint index, which is 0 for nearly all. Where it
    /// gives none, a grey picture takes the block's flat colour, and any other stays as it is.
    ///
    /// A set that could be baked before can be baked afterwards: pictures shrink, animations lose frames,
    /// and as a last resort the last blocks' faces get their mean colours. What the set holds already takes up room,
    /// so when more blocks have been met, start again from a set that has none of a pack's materials.
    pub fn add_materials(
        &self,
        set: &mut MaterialSet,
        blocks: &[Block],
        mut tint: impl FnMut(&Block, u32) -> Option<[u8; 3]>,
    ) -> Report {
        painting::add_materials(self.files(), set, blocks, &mut tint, self.texture_bytes)
    }

    /// Each pack's folder or archive, in order.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.packs.iter().map(|pack| &*pack.path)
    }

    fn files(&self) -> Files<'_> {
        Files::new(&self.packs, self.format)
    }
}

impl FromIterator<Pack> for Packs {
    fn from_iter<I: IntoIterator<Item = Pack>>(packs: I) -> Self {
        let packs: Arc<[Pack]> = packs.into_iter().collect();
        Self {
            format: packs.iter().rev().find_map(|pack| pack.game_format),
            texture_bytes: Materials::MAX_BYTES,
            packs,
        }
    }
}
