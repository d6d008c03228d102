//! Checks an edit, and splits it into its change to each chunk and to the world's data.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use voxweir_voxel::{BlockBox, BlockId, ChunkKey, DataOwner, GameData};

use super::shape::{check_size, grown};
use super::{Change, Edit, Shape};
use crate::EditError;
use crate::occupancy::is_past_limit;
use crate::sync::Arc;

/// Values for some of the world's keys, each of which is listed once.
pub(crate) type Entries = Vec<(Arc<str>, GameData)>;

#[derive(Default)]
pub(crate) struct Parts {
    /// No chunk is listed twice.
    pub(crate) changes: Vec<(ChunkKey, Change)>,
    pub(crate) world_data: Entries,
    /// The memory of the models and volumes that the changes share.
    pub(crate) shared_bytes: usize,
    pub(crate) highest_block: BlockId,
    pub(crate) has_game_data: bool,
    /// Whether no part of it may be saved without the rest, even to save other edits.
    pub(crate) is_transaction: bool,
}

impl Parts {
    pub(crate) fn of(edit: &Edit) -> Result<Self, EditError> {
        let mut parts = Self::default();
        match *edit {
            Edit::Set { position, block } => {
                grown(BlockBox::new(position, position), [0; 3], 0)?;
                let change = Change::Voxel(position.in_chunk(), block);
                parts.changes = vec![(ChunkKey::containing(position, 0), change)];
                parts.highest_block = block;
            }
            Edit::Data {
                ref owner,
                ref data,
            } => parts.add_data(owner, data)?,
            Edit::Transaction(ref edits) => return Self::of_transaction(edits),
            _ => {
                let shape = Arc::new(Shape::of(edit)?);
                let change = |key| (key, Change::Shape(Arc::clone(&shape)));
                parts.changes = shape.chunks()?.into_iter().map(change).collect();
                parts.shared_bytes = shape.heap_bytes();
                parts.highest_block = shape.highest_block();
                parts.has_game_data = shape.as_paste().is_some_and(|it| it.volume.has_game_data());
            }
        }
        Ok(parts)
    }

    fn add_data(&mut self, owner: &DataOwner, data: &GameData) -> Result<(), EditError> {
        owner.check(data)?;
        self.has_game_data = true;
        let (key, slot) = match *owner {
            DataOwner::Block(position) => {
                grown(BlockBox::new(position, position), [0; 3], 0)?;
                (ChunkKey::containing(position, 0), Some(position.in_chunk()))
            }
            DataOwner::Chunk(key) if is_past_limit(key) => {
                let origin = key.coords().map(|c| i64::from(c) * i64::from(key.width()));
                return Err(EditError::OutOfRange(origin));
            }
            DataOwner::Chunk(key) => (key, None),
            DataOwner::World(ref key) => {
                self.world_data.push((Arc::clone(key), data.clone()));
                return Ok(());
            }
        };
        self.changes
            .push((key, Change::Data([(slot, data.clone())].into())));
        Ok(())
    }

    fn of_transaction(edits: &[Edit]) -> Result<Self, EditError> {
        let mut whole = Self {
            is_transaction: true,
            ..Self::default()
        };
        let mut steps = Vec::<(ChunkKey, Vec<Change>)>::new();
        let (mut place_of, mut world_data) = (HashMap::new(), BTreeMap::new());
        for edit in edits {
            let parts = Self::of(edit)?;
            for (key, change) in parts.changes {
                let place = *place_of.entry(key).or_insert_with(|| {
                    steps.push((key, Vec::new()));
                    steps.len() - 1
                });
                match change {
                    Change::Several(nested) => steps[place].1.extend(nested),
                    step => steps[place].1.push(step),
                }
            }
            check_size(steps.len() as u128)?;
            world_data.extend(parts.world_data);
            whole.shared_bytes += parts.shared_bytes;
            whole.highest_block = whole.highest_block.max(parts.highest_block);
            whole.has_game_data |= parts.has_game_data;
        }
        let joined = |(key, steps)| (key, Change::of_steps(steps));
        whole.changes = steps.into_iter().map(joined).collect();
        whole.world_data = world_data.into_iter().collect();
        Ok(whole)
    }

    pub(crate) fn chunks(&self) -> impl Iterator<Item = ChunkKey> {
        self.changes.iter().map(|(key, _)| *key)
    }
}
