//! The fluids that blocks hold, by number.

use super::BlockRegistry;
use crate::{Block, BlockId};

/// For each block, its fluid or else air. It ends at the last block that has named one.
#[derive(Clone, Debug, Default)]
pub(super) struct HeldFluids(Vec<BlockId>);

impl BlockRegistry {
    /// The fluid that a block [holds](Block::holding), if the registry has a fluid of that name.
    #[inline]
    pub fn held_fluid(&self, id: BlockId) -> Option<BlockId> {
        let fluid = *self.held_fluids.0.get(usize::from(id.get()))?;
        (!fluid.is_air()).then_some(fluid)
    }

    /// Whether any block holds a fluid, or has held one.
    #[inline]
    pub fn has_held_fluids(&self) -> bool {
        !self.held_fluids.0.is_empty()
    }

    /// A fluid may come before or after the blocks that hold it.
    pub(super) fn note_fluid(&mut self, id: BlockId, block: &Block) {
        let (index, held) = (usize::from(id.get()), &mut self.held_fluids.0);
        if block.held_fluid().is_some() && held.len() <= index {
            held.resize(index + 1, BlockId::AIR);
        }
        let may_be_held = is_fluid(block) || self.restyles > 0 && held.contains(&id);
        let affected = match may_be_held {
            true => 0..held.len(),
            false => index..held.len().min(index + 1),
        };
        for holder in affected {
            let fluid = (self.blocks[holder].held_fluid())
                .and_then(|name| Some(self.by_name.get(name)?.id))
                .filter(|fluid| is_fluid(&self.blocks[usize::from(fluid.get())]));
            held[holder] = fluid.unwrap_or(BlockId::AIR);
        }
    }
}

fn is_fluid(block: &Block) -> bool {
    block.shape().fluid_height().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Shape;

    #[test]
    fn a_fluid_is_held_while_it_is_known_and_is_a_fluid() {
        let water = Block::translucent("water", [9; 4]).with_shape(Shape::fluid(14));
        let dry = Block::cut_out("kelp", [9; 3]).with_shape(Shape::cross());
        let mut blocks = BlockRegistry::new();
        let kelp = blocks.remember(&dry.clone().holding("Water")).unwrap();
        assert_eq!(blocks.held_fluid(kelp), None);
        let id = blocks.remember(&water).unwrap();
        assert_eq!(blocks.held_fluid(kelp), Some(id));
        blocks.remember(&Block::opaque("water", [9; 3])).unwrap();
        assert_eq!(blocks.held_fluid(kelp), None);
        blocks.remember(&water).unwrap();
        assert_eq!(blocks.held_fluid(kelp), Some(id));
        blocks.remember(&dry).unwrap();
        assert_eq!(blocks.held_fluid(kelp), None);

        let cube = Block::opaque("stone", [9; 3]).holding("water");
        let cube = blocks.remember(&cube).unwrap();
        assert_eq!(blocks.held_fluid(cube), None);
    }
}
