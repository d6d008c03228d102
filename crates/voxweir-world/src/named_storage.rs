//! A storage in its own block numbers, with the stamps of its views.

use std::borrow::Cow;
use std::collections::BTreeMap;

use voxweir_voxel::{
    BlockId, BlockRegistry, CannotStageError, Chunk, ChunkKey, GameData, Renumbering, Storage,
    StorageError,
};

use crate::GameDataNotKeptError;
use crate::coarse::Stamps;
use crate::saving::Purpose;
use crate::sync::Arc;

/// A storage whose blocks are matched to the world's by name.
pub(crate) struct NamedStorage {
    storage: Box<dyn Storage>,
    /// The world's registry, as of the last write.
    pub(crate) blocks: Arc<BlockRegistry>,
    /// `None` if the storage takes the world's numbers as they are.
    translation: Option<Translation>,
    stamping: Stamping,
    /// The world's data from the storage before this one, until a commit takes it.
    inherited: BTreeMap<String, GameData>,
    /// The chunks that the storage could not stage, in its numbers, until a commit takes them.
    unstaged: BTreeMap<ChunkKey, Chunk>,
}

enum Stamping {
    /// No view has been asked for yet.
    Unstarted,
    With(Stamps),
    /// The storage keeps no checksums.
    Impossible,
}

struct Translation {
    stored: BlockRegistry,
    to_stored: Renumbering,
    from_stored: Renumbering,
}

impl NamedStorage {
    pub(crate) fn new(
        storage: Box<dyn Storage>,
        blocks: Arc<BlockRegistry>,
    ) -> Result<Self, StorageError> {
        let translation = storage
            .blocks()
            .map(|stored| Translation::between(&blocks, &stored));
        Ok(Self {
            translation: translation.transpose()?,
            storage,
            blocks,
            stamping: Stamping::Unstarted,
            inherited: BTreeMap::new(),
            unstaged: BTreeMap::new(),
        })
    }

    pub(crate) fn keeps_game_data(&self) -> bool {
        self.storage.keeps_game_data()
    }

    /// Refuses game data that the storage would drop.
    pub(crate) fn check_keeps(&self, has_game_data: bool) -> Result<(), StorageError> {
        match has_game_data && !self.keeps_game_data() {
            true => Err(StorageError::new(GameDataNotKeptError)),
            false => Ok(()),
        }
    }

    pub(crate) fn world_data(&mut self) -> Result<BTreeMap<String, GameData>, StorageError> {
        let mut all = self.storage.read_world_data()?;
        all.extend(self.inherited.clone());
        Ok(all)
    }

    /// Has the next commit write the world's data that another storage holds.
    pub(crate) fn inherit_world_data(&mut self, old: &mut Self) -> Result<(), StorageError> {
        self.inherited = old.world_data()?;
        self.check_keeps(!self.inherited.is_empty())
    }

    /// The stored chunks at full detail. The coarser ones that a storage may hold are not to be trusted.
    pub(crate) fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        let mut keys = self.storage.keys()?;
        keys.retain(|key| key.level() == 0);
        keys.extend(self.unstaged.keys());
        keys.sort_unstable();
        keys.dedup();
        Ok(keys)
    }

    pub(crate) fn with_stamps(&mut self) -> Option<(&Stamps, &mut dyn Storage)> {
        // The storage's checksums are not those of these chunks.
        if !self.unstaged.is_empty() {
            return None;
        }
        if let Stamping::Unstarted = self.stamping {
            let keys = self.keys().ok()?;
            let stamps = Stamps::of(&mut *self.storage, &keys);
            self.stamping = stamps.map_or(Stamping::Impossible, Stamping::With);
        }
        match &self.stamping {
            Stamping::With(stamps) => Some((stamps, &mut *self.storage)),
            Stamping::Unstarted | Stamping::Impossible => None,
        }
    }

    pub(crate) fn use_blocks(&mut self, blocks: &Arc<BlockRegistry>) -> Result<(), StorageError> {
        if !Arc::ptr_eq(&self.blocks, blocks) {
            if let Some(translation) = &mut self.translation {
                *translation = Translation::between(blocks, &translation.stored)?;
            }
            self.blocks = Arc::clone(blocks);
        }
        Ok(())
    }

    pub(crate) fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        let chunk = match self.unstaged.get(&key) {
            Some(chunk) => Some(chunk.clone()),
            None => self.storage.read(key)?,
        };
        if let (Some(chunk), Some(translation)) = (&chunk, &self.translation)
            && let Cow::Owned(renumbered) = translation.from_stored.apply(chunk).map_err(unknown)?
        {
            return Ok(Some(renumbered));
        }
        Ok(chunk)
    }

    pub(crate) fn put<'a>(
        &mut self,
        chunks: impl IntoIterator<Item = (ChunkKey, &'a Chunk)>,
        world_data: &[(Arc<str>, GameData)],
        purpose: Purpose,
    ) -> Result<(), StorageError> {
        let renumber = |(key, chunk)| match &self.translation {
            Some(translation) => Ok((key, translation.to_stored.apply(chunk).map_err(unknown)?)),
            None => Ok((key, Cow::Borrowed(chunk))),
        };
        let chunks: Result<Vec<_>, StorageError> = chunks.into_iter().map(renumber).collect();
        let chunks = chunks?;
        let mut chunks: Vec<_> = chunks.iter().map(|(key, chunk)| (*key, &**chunk)).collect();
        self.check_keeps(chunks.iter().any(|(_, chunk)| chunk.has_game_data()))?;
        if purpose == Purpose::Commit && !self.unstaged.is_empty() {
            let mut all = BTreeMap::from_iter(self.unstaged.iter().map(|(&key, it)| (key, it)));
            all.extend(chunks);
            chunks = Vec::from_iter(all);
        }
        let mut latest = BTreeMap::from_iter(self.inherited.iter().map(|(key, it)| (&**key, it)));
        latest.extend(world_data.iter().map(|(key, data)| (&**key, data)));
        let world_data = Vec::from_iter(latest);
        let blocks = self
            .translation
            .as_ref()
            .map_or(&*self.blocks, |it| &it.stored);
        // If the batch fails, or panics, it is not known which of its chunks the storage has.
        let stamping = std::mem::replace(&mut self.stamping, Stamping::Unstarted);
        match purpose {
            Purpose::Stage => match self.storage.stage(&chunks, blocks) {
                Err(error) if error.is::<CannotStageError>() => {
                    let held = Vec::from_iter(chunks.iter().map(|&(key, it)| (key, it.clone())));
                    self.unstaged.extend(held);
                    self.stamping = stamping;
                    return Ok(());
                }
                staged => staged?,
            },
            Purpose::Commit if world_data.is_empty() => self.storage.write(&chunks, blocks)?,
            Purpose::Commit => {
                self.storage
                    .write_with_world_data(&chunks, &world_data, blocks)?;
                self.inherited.clear();
            }
        }
        self.stamping = match stamping {
            Stamping::With(mut stamps) => {
                let mut keys = chunks.iter().map(|&(key, _)| key);
                let updated = keys.try_for_each(|key| stamps.update(&mut *self.storage, key));
                updated.map_or(Stamping::Impossible, |()| Stamping::With(stamps))
            }
            other => other,
        };
        if purpose == Purpose::Commit {
            self.unstaged.clear();
        }
        Ok(())
    }
}

impl Translation {
    /// The stored blocks keep their numbers, and take the world's new names and its looks.
    fn between(world: &BlockRegistry, stored: &BlockRegistry) -> Result<Self, StorageError> {
        let mut merged = BlockRegistry::new();
        merged.remember_all(stored).map_err(StorageError::new)?;
        let to_stored = merged.remember_all(world).map_err(StorageError::new)?;
        let from_stored = world.clone().remember_all(&merged);
        Ok(Self {
            from_stored: from_stored.map_err(StorageError::new)?,
            stored: merged,
            to_stored,
        })
    }
}

fn unknown(block: BlockId) -> StorageError {
    StorageError::new(format!("block number {} is not registered", block.get()))
}
