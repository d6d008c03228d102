//! Finds the other states of a block.

use super::BlockRegistry;
use crate::state::{StateName, join};
use crate::{Block, BlockId, Turn};

/// A turn needs a state of a block that the registry does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot turn block `{from}`: there is no block `{to}`")]
pub struct MissingState {
    from: String,
    to: String,
}

impl MissingState {
    /// The name of the state that is missing.
    pub fn name(&self) -> &str {
        &self.to
    }
}

impl BlockRegistry {
    /// The block with this name, or else the first registered state that has all the keys and values
    /// that the name gives. So `stairs` and `stairs[facing=east]` find `stairs[facing=east,half=bottom]`.
    pub fn find_state(&self, name: &str) -> Option<BlockId> {
        self.find(name)
            .or_else(|| self.find_states(name).first().copied())
    }

    /// Every block that has this base name and all the keys and values that the name gives.
    pub fn find_states(&self, name: &str) -> Vec<BlockId> {
        let name = name.to_ascii_lowercase();
        let StateName { base, states } = StateName::parse(&name);
        let fits = |block: &Block| states.iter().all(|&(key, it)| block.state(key) == Some(it));
        let candidates = self.find(base).into_iter();
        let candidates = candidates.chain(self.states_of(base).iter().copied());
        Vec::from_iter(candidates.filter(|&id| self.get(id).is_some_and(fits)))
    }

    /// Pairs each block that `from` [finds](Self::find_states) with the one that `to` finds which has the
    /// most keys and values in common with it. So `oak_stairs` become `stone_stairs` that face the
    /// same way. Among equals, the one that [`find_state`](Self::find_state) gives is first. It is empty
    /// if either name finds nothing.
    pub fn replacements(&self, from: &str, to: &str) -> Vec<(BlockId, BlockId)> {
        let candidates = Vec::from_iter(self.find(to).into_iter().chain(self.find_states(to)));
        let nearest = |old: BlockId| {
            let block = self.get(old)?;
            let differences = |&new: &BlockId| {
                let value_of = |key| self.get(new)?.state(key);
                let differs = |&(key, value): &(_, &str)| value_of(key) != Some(value);
                block.states().filter(differs).count()
            };
            Some((old, candidates.iter().copied().min_by_key(differences)?))
        };
        Vec::from_iter(self.find_states(from).into_iter().filter_map(nearest))
    }

    /// Whether two numbers are the same block, or two states of one.
    pub fn is_same_kind(&self, a: BlockId, b: BlockId) -> bool {
        let base_name = |id| self.get(id).map(Block::base_name);
        a == b || base_name(a).is_some_and(|name| Some(name) == base_name(b))
    }

    /// The blocks that have brackets after this [base name](Block::base_name).
    pub fn states_of(&self, base_name: &str) -> &[BlockId] {
        let states = self
            .by_base_name
            .get(base_name.to_ascii_lowercase().as_str());
        states.map_or(&[], |states| states)
    }

    /// The state of the same block that has this value for a key, and is otherwise the same.
    pub fn with_state(&self, id: BlockId, key: &str, value: &str) -> Option<BlockId> {
        let block = self.get(id)?;
        let others = block
            .states()
            .filter(|(own, _)| !own.eq_ignore_ascii_case(key));
        let states = Vec::from_iter(others.chain([(key, value)]));
        self.find(&join(block.base_name(), &states))
    }

    /// The state that a block becomes when what it is part of is turned or mirrored. The keys are
    /// Minecraft's, where north is −z and east is +x. Other keys, and a block with none, stay as they are.
    ///
    /// | Key | What changes |
    /// |---|---|
    /// | `axis` | `x`, `y` and `z` |
    /// | `north`, `east`, `south`, `west`, `up`, `down` | The key itself |
    /// | `facing`, `orientation`, `vertical_direction`, and a rail's `shape` | The directions in the value |
    /// | `rotation` | Sixteenths of a circle, clockwise from south |
    /// | `shape`, `hinge`, `type` | `left` and `right`, in a mirror |
    /// | `half`, `type`, `face`, `attachment` | `top` and `bottom`, `upper` and `lower`, `floor` and `ceiling`, when upside down |
    ///
    /// # Errors
    /// If the registry does not have that state. [`Block::turned`] makes it.
    pub fn turned(&self, id: BlockId, turn: Turn) -> Result<BlockId, MissingState> {
        let Some(block) = self.get(id) else {
            return Ok(id);
        };
        let to = StateName::parse(block.name()).turned(turn);
        self.find(&to).ok_or_else(|| MissingState {
            from: block.name().into(),
            to,
        })
    }

    /// Moves a state that is about to be registered ahead of those that are only remembered.
    pub(super) fn rank_last_of_registered(&mut self, block: &Block, id: BlockId) {
        let states = self.states_of(block.base_name());
        let registered = states.partition_point(|&state| self.is_registered(state));
        if let Some(states) = self.by_base_name.get_mut(block.base_name())
            && let Some(place) = states.iter().rposition(|&state| state == id)
        {
            states[registered..=place].rotate_right(1);
        }
    }
}
