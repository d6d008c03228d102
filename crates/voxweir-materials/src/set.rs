//! Materials by name, and the blocks that go with them.

use std::collections::BTreeMap;

use voxweir_voxel::{Block, BlockRegistry, RegistryError};

use crate::family::with_pairs;
use crate::patterns::{Patterns, split};
use crate::{Material, MaterialError, Materials};

/// Materials under the names of blocks, while they are being put together. [`bake`](Self::bake)
/// turns them into what a renderer takes.
///
/// A set may also define blocks, with their shapes and light, for a program to register. It need not:
/// a material goes to any block of its name, in any registry.
#[derive(Clone, Debug, Default)]
pub struct MaterialSet {
    pub(crate) materials: Patterns<Material>,
    /// By base name.
    blocks: BTreeMap<String, Vec<Block>>,
}

impl MaterialSet {
    /// A set with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a material to every block of a name, whatever its states. With states in brackets, as in
    /// `log[axis=x]`, it goes only to the blocks that have them. Where several materials match a
    /// block, the one that names the most states wins, and then the latest.
    pub fn insert(&mut self, name: &str, material: Material) {
        self.materials.insert(name, material);
    }

    /// The material that a block of this name gets.
    pub fn material(&self, name: &str) -> Option<&Material> {
        self.materials.find(name)
    }

    /// Every material, once for each name that it was inserted under.
    pub fn materials(&self) -> impl Iterator<Item = &Material> {
        self.materials.values()
    }

    /// Also gives the material, lying down, to the states of that name which have an axis.
    pub(crate) fn insert_along_axes(&mut self, name: &str, material: Material) {
        for (axis, pair) in [(0, "axis=x"), (2, "axis=z")] {
            let lying = with_pairs(name, pair);
            if !name.contains("axis=") && self.block(&lying).is_some() {
                self.insert(&lying, material.clone().lying_along(axis));
            }
        }
        self.insert(name, material);
    }

    /// Defines a block, in place of any of the same name. The first state that is defined under a
    /// name is its default.
    pub fn define(&mut self, block: Block) {
        let states = self.blocks.entry(block.base_name().into()).or_default();
        match states.iter_mut().find(|it| it.name() == block.name()) {
            Some(known) => *known = block,
            None => states.push(block),
        }
    }

    /// Removes the materials and blocks of a name, in all of its states.
    pub fn remove(&mut self, name: &str) {
        self.materials.remove_all_states(name);
        self.blocks.remove(&split(name).0);
    }

    /// The blocks that it defines, one for each state, in the order of their base names.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.values().flatten()
    }

    /// The states that it defines under a name's base, the default first.
    pub fn states_of(&self, name: &str) -> &[Block] {
        self.blocks.get(&split(name).0).map_or(&[], Vec::as_slice)
    }

    /// The block that a person means by a name: its letters may be in any case and its states in any
    /// order, and those left out take their defaults.
    pub fn block(&self, name: &str) -> Option<&Block> {
        let (_, wanted) = split(name);
        let mut fitting = self.states_of(name).iter().filter(|block| {
            let has = |pair: &String| block.states().any(|it| pair.split_once('=') == Some(it));
            wanted.iter().all(has)
        });
        let exact = (fitting.clone()).find(|block| block.states().count() == wanted.len());
        exact.or_else(|| fitting.next())
    }

    /// Registers every block that it defines, or none.
    ///
    /// # Errors
    /// If the registry is full, or has a different block registered under one of the names.
    pub fn register_blocks(&self, registry: &mut BlockRegistry) -> Result<(), RegistryError> {
        let mut extended = registry.clone();
        for block in self.blocks() {
            extended.register(block.clone())?;
        }
        *registry = extended;
        Ok(())
    }

    /// Packs the textures into the layers of one array, and makes their mipmaps.
    ///
    /// # Errors
    /// If the set passes one of the limits of [`Materials`].
    pub fn bake(&self) -> Result<Materials, MaterialError> {
        Materials::bake(&self.materials)
    }
}
