//! Making a new save from an open one.

use std::path::Path;

use voxweir_voxel::{BlockId, BlockRegistry, Chunk, MAX_LEVEL};

use super::Save;
use crate::commit::Purpose;
use crate::draft::Draft;
use crate::{SaveError, paths};

/// How many staged chunks are in memory at once while they are copied.
const CHUNKS_A_BATCH: usize = 256;

impl Save {
    /// Makes a copy of this save, and opens it for writing. The file appears whole or not at all.
    /// It reads the open file, so it also rescues a save that has been renamed or deleted.
    ///
    /// # Errors
    /// As [`create`](Self::create), or if a record or any of the world's data is damaged.
    pub fn copy_to(&mut self, path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let path = paths::vacant(path.as_ref())?;
        self.draft(&path, MAX_LEVEL, |chunk| chunk)?
            .publish(self.blocks())?;
        let mut copy = Self::open(path)?;
        let staged = Vec::from_iter(self.catalogue.staged.iter());
        for batch in staged.chunks(CHUNKS_A_BATCH) {
            let mut chunks = Vec::new();
            for &(&key, &version) in batch {
                chunks.push((key, self.read_version(key, version)?));
            }
            let chunks: Vec<_> = chunks.iter().map(|(key, chunk)| (*key, chunk)).collect();
            copy.put(&chunks, &[], self.blocks(), Purpose::Stage)?;
        }
        Ok(copy)
    }

    /// Makes a copy of the last commit with only what a world needs, and opens it for writing: the
    /// chunks at full detail, the game's data, and the kinds of block that the chunks hold. Those get new numbers. The file
    /// appears whole or not at all.
    ///
    /// # Errors
    /// As [`copy_to`](Self::copy_to).
    pub fn compact_to(&mut self, path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let path = paths::vacant(path.as_ref())?;
        let mut used = BlockRegistry::new();
        let mut numbers = vec![None; self.catalogue.block_count()];
        let mut renumber = |block: BlockId| {
            let index = usize::from(block.get());
            *numbers[index].get_or_insert_with(|| {
                let remembered = used.remember(&self.blocks().as_slice()[index]);
                // They all fit in the save's own registry.
                remembered.unwrap_or_default()
            })
        };
        let draft = self.draft(&path, 0, |chunk| {
            chunk.compacted().map_blocks(&mut renumber)
        })?;
        let kept = (0..=u16::MAX).zip(numbers).filter(|it| it.1.is_some());
        for fluid in kept.filter_map(|(id, _)| self.blocks().held_fluid(BlockId::new(id))) {
            used.remember(&self.blocks().as_slice()[usize::from(fluid.get())])?;
        }
        draft.publish(&used)?;
        Self::open(path)
    }

    fn draft(
        &self,
        path: &Path,
        last_level: u8,
        mut adapt: impl FnMut(Chunk) -> Chunk,
    ) -> Result<Draft, SaveError> {
        if let Some(&damage) = self.unclaimed_records().first() {
            return Err(SaveError::DamagedRecord(damage));
        }
        let mut draft = Draft::new(path, &self.base_world()?)?;
        self.catalogue.world_data.check_rows()?;
        draft.add_world_data(&self.catalogue.world_data, &[])?;
        let chunks = self.catalogue.in_order().into_iter();
        for (key, version) in chunks.take_while(|(key, _)| key.level() <= last_level) {
            draft.add(key, &adapt(self.read_version(key, version)?))?;
        }
        Ok(draft)
    }
}
