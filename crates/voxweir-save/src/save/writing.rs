//! Checking a batch, and putting it in the save's own block numbers.

use std::collections::BTreeMap;

use voxweir_voxel::{BlockId, BlockRegistry, Chunk, ChunkKey, GameData, Renumbering};

use super::Save;
use crate::SaveError;
use crate::commit::{Batch, Purpose};

impl Save {
    /// Commits a batch of chunks, all or none, together with any that were
    /// [staged](voxweir_voxel::Storage::stage). They are in the file, and durable, when it returns.
    /// Of two chunks with one key, the later is kept.
    ///
    /// `blocks` numbers the chunks, and is matched to the save's blocks by name. The save takes its
    /// new names and its colours, and keeps the names that it lacks.
    ///
    /// # Errors
    /// If the disk fails or is full, if the file has been moved or written over, if a chunk would
    /// replace a damaged record, or if `blocks` lacks a chunk's block. The save then holds all of
    /// the batch or none of it, and the write can be tried again.
    pub fn write_chunks(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), SaveError> {
        self.put(chunks, &[], blocks, Purpose::Commit)
    }

    /// As [`write_chunks`](Self::write_chunks), and in the same commit changes some of the
    /// [world's data](Self::world_data). Empty data removes its key.
    ///
    /// # Errors
    /// As [`write_chunks`](Self::write_chunks), if a key or its data is past a limit, or while any of the
    /// world's data is damaged.
    pub fn write_chunks_and_world_data(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        world_data: &[(&str, &GameData)],
        blocks: &BlockRegistry,
    ) -> Result<(), SaveError> {
        self.put(chunks, world_data, blocks, Purpose::Commit)
    }

    /// A world that writes other numbers than the save's would misread what it reads.
    pub(super) fn check_numbers(&self, blocks: &BlockRegistry) -> Result<(), SaveError> {
        let mut pairs = self.blocks().as_slice().iter().zip(blocks.as_slice());
        match pairs.position(|(own, other)| own.name() != other.name()) {
            Some(number) => Err(SaveError::BlockMismatch(BlockId::new(number as u16))),
            None => Ok(()),
        }
    }

    pub(super) fn put(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        world_data: &[(&str, &GameData)],
        blocks: &BlockRegistry,
        purpose: Purpose,
    ) -> Result<(), SaveError> {
        let (renumbering, blocks) = self.match_blocks(blocks)?;
        let plan = || self.catalogue.world_data.plan(world_data);
        let mut batch = Batch {
            chunks: Vec::with_capacity(chunks.len()),
            blocks,
            world_data: (!world_data.is_empty()).then(plan).transpose()?,
            purpose,
        };
        let mut latest = BTreeMap::new();
        latest.extend(chunks.iter().copied());
        for (key, chunk) in latest {
            let entry = self.catalogue.committed.get(&key);
            if entry.is_some_and(|entry| !entry.is_sound) {
                self.read_chunk(key)?;
            }
            let chunk = renumbering.apply(chunk).map_err(SaveError::UnknownBlock)?;
            batch.chunks.push((key, chunk));
        }

        let catalogue = &self.catalogue;
        let committed = self
            .database
            .write(|connection, file| batch.write(connection, file, catalogue))?;
        batch.note(committed.value, &mut self.catalogue);
        committed.is_safe
    }

    /// The way to the save's numbers, and the save's blocks from now on if they are to change.
    fn match_blocks(
        &self,
        blocks: &BlockRegistry,
    ) -> Result<(Renumbering, Option<BlockRegistry>), SaveError> {
        let given = blocks.as_slice();
        if self.blocks().as_slice().starts_with(given) {
            let numbers = (0..=u16::MAX).take(given.len()).map(BlockId::new);
            return Ok((numbers.collect(), None));
        }
        let mut merged = self.blocks().clone();
        Ok((merged.remember_all(blocks)?, Some(merged)))
    }
}
