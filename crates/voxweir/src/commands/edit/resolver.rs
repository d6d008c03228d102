//! From a command's names to the world's blocks and models.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};
use voxweir_anvil::vanilla;
use voxweir_materials::MaterialSet;
use voxweir_runtime::read_vox_file;
use voxweir_vox::Rules;
use voxweir_voxel::{Block, BlockId, BlockRegistry, Model, Turn};

use super::minecraft;
use crate::looks;
use crate::script::{BlockName, quoted};
use crate::source::AppWorld;

/// Beside the last model used, earlier ones are kept up to these.
const MAX_CACHED_MODELS: usize = 64;
const MAX_CACHED_BYTES: usize = 8 << 20;

/// A path, with the length and time that tell when its file has changed.
type FileVersion = (PathBuf, u64, Option<SystemTime>);

pub(super) struct Resolver {
    /// The blocks whose names can be used in any world.
    offered: MaterialSet,
    /// Whether the save was made from a Minecraft world.
    is_imported: bool,
    rules: Rules,
    models: Vec<(FileVersion, Arc<Model>)>,
}

impl Resolver {
    pub(super) fn new(offered: MaterialSet, no_materials: bool, is_imported: bool) -> Self {
        Self {
            offered,
            is_imported,
            rules: if no_materials {
                Rules::WITHOUT_MATERIALS
            } else {
                Rules::LATEST
            },
            models: Vec::new(),
        }
    }

    pub(super) fn block(&self, name: BlockName<'_>, world: &mut AppWorld) -> Result<BlockId> {
        let block = match name {
            BlockName::Colour(colour) => Block::of_colour(colour),
            BlockName::Named(name) => {
                let name = self.own_name(name);
                if let Some(known) = world.blocks().find(name) {
                    return Ok(known);
                }
                // The set knows each block's default state, which a save does not.
                let block = match self.offered.block(name) {
                    None if self.is_imported => minecraft::state(name)?,
                    offered => offered.cloned(),
                };
                let Some(block) = block else {
                    let known = world.blocks().find_state(name);
                    return known.ok_or_else(|| self.unknown(name, world.blocks()));
                };
                block
            }
        };
        self.register_with_water(&block, world)
    }

    fn own_name<'a>(&self, name: &'a str) -> &'a str {
        match self.is_imported {
            true => minecraft::with_one_air(name),
            false => name,
        }
    }

    fn register_with_water(&self, block: &Block, world: &mut AppWorld) -> Result<BlockId> {
        if let Some(water) = block.held_fluid().filter(|_| self.is_imported) {
            register(&vanilla::block(water), world)?;
        }
        register(block, world)
    }

    /// Pairs each state that `old` fits with the state of `new` that is most like it.
    pub(super) fn replacements(
        &self,
        names: [BlockName<'_>; 2],
        world: &mut AppWorld,
    ) -> Result<Vec<(BlockId, BlockId)>> {
        let (old, new) = (self.block(names[0], world)?, self.block(names[1], world)?);
        let BlockName::Named(old_name) = names[0] else {
            return Ok(vec![(old, new)]);
        };
        let found = world.blocks().find_states(self.own_name(old_name));
        if let (BlockName::Named(new_name), true) = (names[1], self.is_imported && !new.is_air()) {
            let in_place_of = |&old| {
                Some((
                    old,
                    minecraft::in_place_of(world.blocks().get(old)?, new_name)?,
                ))
            };
            if let Some(pairs) = found.iter().map(in_place_of).collect::<Option<Vec<_>>>() {
                let numbered = |(old, new)| Ok((old, self.register_with_water(&new, world)?));
                return pairs.into_iter().map(numbered).collect();
            }
        }
        let has_states = |world: &AppWorld, id| {
            (world.blocks().get(id)).is_some_and(|block| block.states().next().is_some())
        };
        match names[1] {
            BlockName::Named(new_name)
                if !new.is_air() && found.iter().any(|&id| has_states(world, id)) =>
            {
                for state in self.offered.states_of(new_name) {
                    register(state, world)?;
                }
                // Among states that are equally like the old one, the one that the name means comes first.
                let blocks = world.blocks();
                let likeness = |old, new| {
                    let [old, new] = [old, new].map(|id| blocks.get(id).expect("it is registered"));
                    old.states()
                        .filter(|&(key, it)| new.state(key) == Some(it))
                        .count()
                };
                let mut pairs = blocks.replacements(old_name, new_name);
                for (old, nearest) in &mut pairs {
                    if likeness(*old, new) == likeness(*old, *nearest) {
                        *nearest = new;
                    }
                }
                Ok(pairs)
            }
            _ => Ok(found.into_iter().map(|old| (old, new)).collect()),
        }
    }

    /// The state that a block becomes in a turn, which the world need not have had yet.
    pub(super) fn turned(&self, id: BlockId, turn: Turn, world: &mut AppWorld) -> Result<BlockId> {
        let missing = match world.blocks().turned(id, turn) {
            Ok(state) => return Ok(state),
            Err(missing) => missing,
        };
        let offered = (self.offered.block(missing.name())).filter(|it| it.name() == missing.name());
        let made = || world.blocks().as_slice()[usize::from(id.get())].turned(turn);
        register(&offered.cloned().unwrap_or_else(made), world)
    }

    /// Lists the values of each key if the block has states, and else the names that any world has.
    fn unknown(&self, name: &str, known: &BlockRegistry) -> anyhow::Error {
        let base = name.split('[').next().unwrap_or(name).trim();
        let in_world = known.states_of(base).iter().filter_map(|&id| known.get(id));
        let states = Vec::from_iter(self.offered.states_of(name).iter().chain(in_world));
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for (key, value) in states.iter().flat_map(|block| block.states()) {
            let known = values.entry(key).or_default();
            known.extend(Some(value).filter(|value| !known.contains(value)));
        }
        let keys = values
            .iter()
            .map(|(key, it)| format!("{key}={}", it.join("|")));
        let advice = match states.first().map(|block| block.base_name()) {
            Some(base) if values.is_empty() => format!("`{base}` has no states"),
            Some(base) => format!("use {base}[{}]", Vec::from_iter(keys).join(",")),
            None => {
                let names = looks::default_states(&self.offered).map(Block::base_name);
                format!(
                    "use #rrggbb or one of air, {}",
                    Vec::from_iter(names).join(", ")
                )
            }
        };
        anyhow!("{} is not a block; {advice}", quoted(name))
    }

    pub(super) fn model(&mut self, path: &Path, world: &mut AppWorld) -> Result<Arc<Model>> {
        let mut load = || {
            let metadata = path.metadata()?;
            let version = (path.to_owned(), metadata.len(), metadata.modified().ok());
            if let Some((_, model)) = self.models.iter().find(|(cached, _)| *cached == version) {
                return Ok(Arc::clone(model));
            }
            let mut blocks = world.blocks().clone();
            let file = read_vox_file(path)?;
            let model = Arc::new(voxweir_vox::read_with(self.rules, &file, &mut blocks)?);
            for block in &blocks.as_slice()[world.blocks().as_slice().len()..] {
                register(block, world)?;
            }
            let bytes: usize = self
                .models
                .iter()
                .map(|(_, model)| model.heap_bytes())
                .sum();
            if self.models.len() >= MAX_CACHED_MODELS || bytes > MAX_CACHED_BYTES {
                self.models.clear();
            }
            self.models.push((version, Arc::clone(&model)));
            anyhow::Ok(model)
        };
        load().with_context(|| format!("cannot read {}", path.display()))
    }
}

/// Registering copies the registry while a write shares it, so a known block is only looked up.
fn register(block: &Block, world: &mut AppWorld) -> Result<BlockId> {
    match world.blocks().find(block.name()) {
        Some(known) => Ok(known),
        None => Ok(world.register_block(block.clone())?),
    }
}
