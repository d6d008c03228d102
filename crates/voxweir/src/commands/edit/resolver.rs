//! From a command's names to the world's blocks and models.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};
use voxweir_runtime::read_vox_file;
use voxweir_terrain::Terrain;
use voxweir_vox::Rules;
use voxweir_voxel::{Block, BlockId, BlockRegistry, Model};

use crate::script::{BlockName, quoted};
use crate::source::AppWorld;

/// Beside the last model used, earlier ones are kept up to these.
const MAX_CACHED_MODELS: usize = 64;
const MAX_CACHED_BYTES: usize = 8 << 20;

/// A path, with the length and time that tell when its file has changed.
type FileVersion = (PathBuf, u64, Option<SystemTime>);

pub(super) struct Resolver {
    /// The terrain's, whose names can be used in any world.
    named_blocks: BlockRegistry,
    rules: Rules,
    models: Vec<(FileVersion, Arc<Model>)>,
}

impl Resolver {
    pub(super) fn new(no_materials: bool) -> Self {
        let mut named_blocks = BlockRegistry::new();
        Terrain::new(0, &mut named_blocks).expect("the registry is new");
        Self {
            named_blocks,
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
                if let Some(known) = world.blocks().find(name) {
                    return Ok(known);
                }
                // Which states a world has met must not change what a short name means.
                let known = [&self.named_blocks, world.blocks()];
                let find = |blocks: &&BlockRegistry| blocks.get(blocks.find_state(name)?).cloned();
                known
                    .iter()
                    .find_map(find)
                    .with_context(|| no_such_block(name, known))?
            }
        };
        register(&block, world)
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

/// Lists the values of each key if the block has states, and else the names that any world has.
fn no_such_block(name: &str, known: [&BlockRegistry; 2]) -> String {
    let base = name.split('[').next().unwrap_or(name).trim();
    let mut keys = BTreeMap::<&str, BTreeSet<&str>>::new();
    for blocks in known {
        let states = blocks
            .states_of(base)
            .iter()
            .filter_map(|&id| blocks.get(id));
        for (key, value) in states.flat_map(Block::states) {
            keys.entry(key).or_default().insert(value);
        }
    }
    if keys.is_empty() {
        let mut names: Vec<_> = known[0].as_slice().iter().map(Block::base_name).collect();
        names.dedup();
        return format!(
            "{} is not a block; use #rrggbb or one of {}",
            quoted(name),
            names.join(", ")
        );
    }
    let choices = keys
        .into_iter()
        .map(|(key, values)| format!("{key}={}", Vec::from_iter(values).join("|")));
    format!(
        "{} is not a state of that block, which has {}",
        quoted(name),
        Vec::from_iter(choices).join(", ")
    )
}

/// Registering copies the registry while a write shares it, so a known block is only looked up.
fn register(block: &Block, world: &mut AppWorld) -> Result<BlockId> {
    match world.blocks().find(block.name()) {
        Some(known) => Ok(known),
        None => Ok(world.register_block(block.clone())?),
    }
}
