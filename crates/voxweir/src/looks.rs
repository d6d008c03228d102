//! Which blocks a world is offered, and how its blocks look.

use std::path::Path;

use anyhow::{Result, anyhow};
use voxweir_materials::MaterialSet;
use voxweir_voxel::{Block, BlockRegistry};

/// The built-in set, with a user's own on top of it.
///
/// A save may use a built-in name for a block of its own, which keeps its look and its meaning. A user's
/// set says what its names mean, so the world's blocks follow it.
pub(crate) fn for_world(blocks: &mut BlockRegistry, own: Option<&Path>) -> Result<MaterialSet> {
    let mut set = MaterialSet::built_in();
    for block in blocks.as_slice() {
        let look = |block: &Block| (block.colour(), block.opacity());
        // A state that the set lacks may be a user's own, beside the built-in ones.
        let mut states = set.states_of(block.name()).iter();
        let has_no_states = block.states().next().is_none();
        let built_in = states.find(|it| has_no_states || it.name() == block.name());
        if built_in.is_some_and(|built_in| look(built_in) != look(block)) {
            set.remove(block.name());
        }
    }
    let Some(path) = own else {
        return Ok(set);
    };
    let built_in = set.clone();
    set.load(path)?;
    for block in set.blocks() {
        let is_redefined = !built_in.states_of(block.name()).contains(block);
        if is_redefined && blocks.find(block.name()).is_some() {
            blocks.register(block.clone()).map_err(|_| {
                anyhow!(
                    "{}: `{}` is a block of the base world, so only its textures can change; leave out its other keys",
                    path.display(),
                    block.name()
                )
            })?;
        }
    }
    Ok(set)
}

/// The default state of each block in a set.
pub(crate) fn default_states(set: &MaterialSet) -> impl Iterator<Item = &Block> {
    (set.blocks()).filter(|&block| set.states_of(block.name()).first() == Some(block))
}
