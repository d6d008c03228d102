//! What a chunk holds beside its voxels: its attachment, and a game's data for it and its blocks.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use super::{Chunk, Repr};
use crate::{Attachment, GameData, GameDataError, VoxelPos};

/// `None` if it would be empty, as for most chunks. Clones share it until one changes it.
pub(super) type SharedExtras = Option<Arc<Extras>>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Extras {
    attachment: Option<Attachment>,
    chunk_data: GameData,
    /// No entry is empty.
    block_data: BTreeMap<VoxelPos, GameData>,
    block_data_bytes: usize,
}

impl Extras {
    fn has_game_data(&self) -> bool {
        !self.chunk_data.is_empty() || !self.block_data.is_empty()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        // A tree's nodes are about half full.
        let entries = 2 * self.block_data.len() * size_of::<(VoxelPos, GameData)>();
        let attachment = self.attachment.as_ref().map_or(0, Attachment::heap_bytes);
        size_of::<Self>()
            + attachment
            + self.chunk_data.heap_bytes()
            + entries
            + self.block_data_bytes
    }
}

impl Chunk {
    /// The bytes of the chunk's [`Attachment`], if it has one.
    pub fn attachment(&self) -> Option<&[u8]> {
        self.attached().map(Attachment::as_bytes)
    }

    /// The attachment itself, to clone for another chunk without copying its bytes.
    pub fn attached(&self) -> Option<&Attachment> {
        self.extras().as_ref()?.attachment.as_ref()
    }

    /// The same blocks and game data, with this attachment in place of any that the chunk had.
    #[must_use]
    pub fn with_attachment(mut self, attachment: Option<Attachment>) -> Self {
        if attachment.is_some() || self.attached().is_some() {
            self.change_extras(|extras| extras.attachment = attachment);
        }
        self
    }

    /// Removes the attachment, and returns it.
    pub fn take_attachment(&mut self) -> Option<Attachment> {
        self.attached()?;
        self.change_extras(|extras| extras.attachment.take())
    }

    /// Whether the chunk or any of its blocks has [`GameData`].
    pub fn has_game_data(&self) -> bool {
        self.extras().as_deref().is_some_and(Extras::has_game_data)
    }

    /// The game's data for the chunk as a whole. It is empty if there is none.
    pub fn chunk_data(&self) -> &[u8] {
        self.extras().as_ref().map_or(&[], |it| &it.chunk_data)
    }

    /// The game's data for one block. It is empty if there is none.
    pub fn block_data(&self, voxel: VoxelPos) -> &[u8] {
        let extras = self.extras().as_ref();
        let data = extras.and_then(|it| it.block_data.get(&voxel));
        data.map_or(&[], |data| data)
    }

    /// Every block that has data, in index order.
    pub fn blocks_with_data(&self) -> impl Iterator<Item = (VoxelPos, &GameData)> {
        let entries = self.extras().iter().flat_map(|it| &it.block_data);
        entries.map(|(&voxel, data)| (voxel, data))
    }

    /// Replaces the data of the chunk as a whole, and returns what it was.
    ///
    /// # Errors
    /// If it is more than [`GameData::MAX_CHUNK_BYTES`].
    pub fn set_chunk_data(&mut self, data: impl Into<GameData>) -> Result<GameData, GameDataError> {
        let data = data.into();
        data.check_for_chunk()?;
        Ok(self.change_extras(|extras| mem::replace(&mut extras.chunk_data, data)))
    }

    /// Replaces one block's data, and returns what it was. [`set`](Self::set) leaves the data alone:
    /// it is a world that removes it with its block.
    ///
    /// # Errors
    /// If it is more than [`GameData::MAX_BLOCK_BYTES`].
    pub fn set_block_data(
        &mut self,
        voxel: VoxelPos,
        data: impl Into<GameData>,
    ) -> Result<GameData, GameDataError> {
        let data = data.into();
        data.check_for_block()?;
        Ok(self.change_extras(|extras| {
            extras.block_data_bytes += data.heap_bytes();
            let old = match data.is_empty() {
                true => extras.block_data.remove(&voxel),
                false => extras.block_data.insert(voxel, data),
            };
            let old = old.unwrap_or_default();
            extras.block_data_bytes -= old.heap_bytes();
            old
        }))
    }

    /// A copy of the blocks alone, with no attachment and no game data.
    #[must_use]
    pub fn bare(&self) -> Self {
        self.clone().with_extras(None)
    }

    /// Takes another chunk's blocks, and keeps its own attachment and game data. Returns the old
    /// blocks, [bare](Self::bare).
    pub fn replace_blocks(&mut self, blocks: Self) -> Self {
        let extras = self.extras_mut().take();
        mem::replace(self, blocks.with_extras(extras))
    }

    pub(super) fn with_extras(mut self, extras: SharedExtras) -> Self {
        *self.extras_mut() = extras;
        self
    }

    pub(super) fn extras(&self) -> &SharedExtras {
        match &self.0 {
            Repr::Uniform(_, extras) => extras,
            Repr::Indexed(indexed) => &indexed.extras,
            Repr::Direct(direct) => &direct.extras,
        }
    }

    fn extras_mut(&mut self) -> &mut SharedExtras {
        match &mut self.0 {
            Repr::Uniform(_, extras) => extras,
            Repr::Indexed(indexed) => &mut indexed.extras,
            Repr::Direct(direct) => &mut direct.extras,
        }
    }

    fn change_extras<R>(&mut self, change: impl FnOnce(&mut Extras) -> R) -> R {
        let shared = self.extras_mut();
        let result = change(Arc::make_mut(shared.get_or_insert_default()));
        shared.take_if(|extras| extras.attachment.is_none() && !extras.has_game_data());
        result
    }
}
