//! The table from block numbers to blocks.

mod held_fluids;
mod states;

use hashbrown::HashMap;

use self::held_fluids::HeldFluids;
pub use self::states::MissingState;
use crate::state::canonical;
use crate::{Block, BlockId, BlockPos, FaceSet, Form, Opacity, Renumbering};

/// Why a block was not registered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// All 65,536 numbers are taken.
    #[error("cannot add block `{0}`: a world holds at most 65,536 kinds of block")]
    Full(String),
    /// A block that looks different has been registered under the name.
    #[error("block `{0}` is already registered with another colour, opacity, shape or light")]
    Conflict(String),
}

/// The kinds of block in a world. It only grows, so a [`BlockId`] never changes its meaning.
///
/// A block's name is its identity. The program *registers* its blocks, which fixes how they look.
/// A block that is only *remembered* from a storage looks as it last did, until it is registered.
#[derive(Clone, Debug)]
pub struct BlockRegistry {
    blocks: Vec<Block>,
    by_name: HashMap<Box<str>, Entry>,
    /// The states that have each base name. The registered ones come first, in the order of registering.
    by_base_name: HashMap<Box<str>, Vec<BlockId>>,
    /// Each block's form at full detail, and at the coarse levels.
    forms: [Vec<Form>; 2],
    /// The top of the highest collider of any shape but a cube or a fluid, if there has been such a shape.
    pub(crate) tallest_model: Option<f32>,
    held_fluids: HeldFluids,
    restyles: u64,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    id: BlockId,
    is_registered: bool,
}

impl BlockRegistry {
    /// A registry that holds only `air`.
    pub fn new() -> Self {
        let air = Block::invisible("air");
        let entry = Entry {
            id: BlockId::AIR,
            is_registered: true,
        };
        Self {
            by_name: [(air.name().into(), entry)].into_iter().collect(),
            blocks: vec![air],
            by_base_name: HashMap::new(),
            forms: [vec![Form::Empty], vec![Form::Empty]],
            tallest_model: None,
            held_fluids: HeldFluids::default(),
            restyles: 0,
        }
    }

    /// Adds a block, or finds it if it is there already. A block that was only remembered keeps its
    /// number, and takes this look.
    ///
    /// # Errors
    /// If the registry is full, or a different block has been registered under the name.
    pub fn register(&mut self, block: Block) -> Result<BlockId, RegistryError> {
        let id = self.remember(&block)?;
        if self.get(id) != Some(&block) {
            return Err(RegistryError::Conflict(block.name().into()));
        }
        if !self.is_registered(id) {
            self.rank_last_of_registered(&block, id);
        }
        if let Some(entry) = self.by_name.get_mut(block.name()) {
            entry.is_registered = true;
        }
        Ok(id)
    }

    /// Gives a name a number, and a look that lasts until it is registered or remembered again.
    /// A block that has been registered stays as it is.
    ///
    /// # Errors
    /// If the name is new and the registry is full.
    pub fn remember(&mut self, block: &Block) -> Result<BlockId, RegistryError> {
        if let Some(&Entry { id, is_registered }) = self.by_name.get(block.name()) {
            let known = &mut self.blocks[usize::from(id.get())];
            if !is_registered && known != block {
                *known = block.clone();
                self.restyles += 1;
                self.note_look(id, block);
            }
            return Ok(id);
        }
        let id = u16::try_from(self.blocks.len())
            .map(BlockId::new)
            .map_err(|_| RegistryError::Full(block.name().into()))?;
        let is_registered = false;
        self.by_name
            .insert(block.name().into(), Entry { id, is_registered });
        self.blocks.push(block.clone());
        self.note_look(id, block);
        if block.base_name() != block.name() {
            self.by_base_name
                .entry(block.base_name().into())
                .or_default()
                .push(id);
        }
        Ok(id)
    }

    fn note_look(&mut self, id: BlockId, block: &Block) {
        for (forms, form) in self
            .forms
            .iter_mut()
            .zip([block.form(), block.coarse_form()])
        {
            forms.resize(self.blocks.len(), form);
            forms[usize::from(id.get())] = form;
        }
        self.note_fluid(id, block);
        let shape = block.shape();
        if !shape.is_cube() && shape.fluid_height().is_none() {
            let tops = shape.colliders().iter().map(|collider| collider.max()[1]);
            self.tallest_model = Some(tops.fold(self.tallest_model.unwrap_or(1.0), f32::max));
        }
    }

    /// [Remembers](Self::remember) every block of another registry, and returns the way from its
    /// numbers to these.
    ///
    /// # Errors
    /// If the two have more than 65,536 names between them. Those that fitted stay.
    pub fn remember_all(&mut self, other: &Self) -> Result<Renumbering, RegistryError> {
        let numbers = other.blocks.iter().map(|block| self.remember(block));
        numbers.collect()
    }

    /// The block with this name, in any ASCII letter case, and with its keys in any order.
    pub fn find(&self, name: &str) -> Option<BlockId> {
        // Most names are already in the form that is kept, and parsing one costs far more than a look.
        (self.by_name.get(name))
            .or_else(|| self.by_name.get(canonical(name).as_str()))
            .map(|entry| entry.id)
    }

    /// Whether the program has [registered](Self::register) the block with this number, rather than
    /// only remembered it. Air is registered, and a number that no block has is not.
    pub fn is_registered(&self, id: BlockId) -> bool {
        let entry = self
            .get(id)
            .and_then(|block| self.by_name.get(block.name()));
        entry.is_some_and(|entry| entry.is_registered)
    }

    /// The block with this number.
    #[inline]
    pub fn get(&self, id: BlockId) -> Option<&Block> {
        self.blocks.get(usize::from(id.get()))
    }

    /// A block's opacity. An unregistered block counts as opaque, so that it shows.
    #[inline]
    pub fn opacity(&self, id: BlockId) -> Opacity {
        self.get(id).map_or(Opacity::Opaque, Block::opacity)
    }

    /// Whether a block [is an opaque cube](Block::is_opaque_cube), as an unregistered one is.
    #[inline]
    pub fn is_opaque_cube(&self, id: BlockId) -> bool {
        self.get(id).is_none_or(Block::is_opaque_cube)
    }

    /// How each block is drawn at a level of detail, indexed by its number.
    #[inline]
    pub fn forms(&self, level: u8) -> &[Form] {
        &self.forms[usize::from(level > 0)]
    }

    /// Whether any block has, or has had, a shape that is neither a cube nor a fluid.
    #[inline]
    pub fn has_models(&self) -> bool {
        self.tallest_model.is_some()
    }

    /// The sides on which the block at a position [joins](Block::joins) its neighbours. `block_at`
    /// answers `None` for a block that it does not know, and is asked only about sides that can join.
    ///
    /// # Errors
    /// With the position of a neighbour that matters and is not known.
    pub fn joins_at(
        &self,
        position: BlockPos,
        block: &Block,
        mut block_at: impl FnMut(BlockPos) -> Option<BlockId>,
    ) -> Result<FaceSet, BlockPos> {
        let mut joins = FaceSet::EMPTY;
        for side in block.shape().joining_sides().iter() {
            let beside = position.neighbour(side);
            if beside.is_within_limit() {
                let neighbour = self.get(block_at(beside).ok_or(beside)?);
                if neighbour.is_none_or(|neighbour| block.joins(side, neighbour)) {
                    joins = joins.with(side);
                }
            }
        }
        Ok(joins)
    }

    /// How often a block has taken another look. While this stays the same, a table that was made
    /// from the registry only needs the blocks that have been added since.
    pub fn restyles(&self) -> u64 {
        self.restyles
    }

    /// Every block, indexed by its number.
    pub fn as_slice(&self) -> &[Block] {
        &self.blocks
    }
}

impl Default for BlockRegistry {
    fn default() -> Self {
        Self::new()
    }
}
