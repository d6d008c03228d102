//! Copies a box of the world, and says where the copy goes.

use std::array::from_fn;
use std::collections::BTreeSet;
use std::sync::Arc;

use voxweir_voxel::{BlockBox, BlockPos, Face, Model, ModelBuilder, Turn};
use voxweir_world::{AreaId, Edit};

use super::aim::Spot;
use super::skin::Skin;
use super::{Refusal, each_block, register};
use crate::stream::Stream;

/// A copy is made and turned within one frame.
const MOST_BLOCKS: u64 = 128 * 128 * 128;

/// A copy that waits for its blocks, since rock that cannot be seen is not loaded.
pub(super) struct Copying {
    pub(super) blocks: BlockBox,
    pub(super) is_cut: bool,
    area: AreaId,
}

impl Copying {
    pub(super) fn start(
        stream: &mut Stream,
        blocks: BlockBox,
        is_cut: bool,
    ) -> Result<Self, Refusal> {
        if blocks.size().into_iter().fold(1, u64::saturating_mul) > MOST_BLOCKS {
            return Err(format!("a copy holds at most {MOST_BLOCKS} blocks; select fewer").into());
        }
        let area = stream.world.load_area(blocks);
        Ok(Self {
            blocks,
            is_cut,
            area: area.map_err(|error| error.to_string())?,
        })
    }

    /// The blocks, once they are loaded and every earlier edit is made.
    pub(super) fn poll(&self, stream: &Stream) -> Option<Model> {
        (stream.editor.is_empty() && stream.world.is_area_ready(self.area)).then_some(())?;
        let (back, mut model) = (
            self.blocks.min().to_array().map(|c| -c),
            ModelBuilder::new(),
        );
        for position in each_block(self.blocks) {
            let block = stream.world.block(position)?;
            if !block.is_air() {
                model.set(position.offset(back), block);
            }
        }
        Some(model.build())
    }

    pub(super) fn end(self, stream: &mut Stream) {
        stream.world.release_area(self.area);
    }
}

/// Blocks that have been copied, without the air among and around them.
pub(super) struct Clipping {
    model: Arc<Model>,
    bounds: BlockBox,
    pub(super) skin: Skin,
}

impl Clipping {
    /// `None` if it is all air.
    pub(super) fn new(model: Model) -> Option<Self> {
        Some(Self {
            bounds: model.bounds()?,
            skin: Skin::of(model.iter(), |position| !model.get(position).is_air()),
            model: Arc::new(model),
        })
    }

    pub(super) fn model(&self) -> &Model {
        &self.model
    }

    /// Gives the world any state that the turn needs and it lacks.
    pub(super) fn turned(&self, turn: Turn, stream: &mut Stream) -> Result<Self, Refusal> {
        for id in BTreeSet::from_iter(self.model.iter().map(|(_, block)| block)) {
            if let Some(block) = stream.world.blocks().get(id) {
                let made = block.turned(turn);
                let offered = stream
                    .offered
                    .states_of(made.name())
                    .iter()
                    .find(|it| it.name() == made.name());
                register(&mut stream.world, offered.unwrap_or(&made))?;
            }
        }
        let turned = self.model.turned(turn, stream.world.blocks());
        Ok(Self::new(turned.map_err(|error| error.to_string())?).expect("a turn loses no block"))
    }

    /// What to add to its blocks' positions so that it stands on a floor, hangs from a ceiling or backs onto a wall,
    /// with the spot in the middle of the edge or side that touches.
    pub(super) fn offset_at(&self, spot: Spot) -> [i32; 3] {
        let [low, high] = [self.bounds.min(), self.bounds.max()].map(BlockPos::to_array);
        from_fn(|axis| {
            let anchor = match (axis == spot.against.axis(), spot.against) {
                (true, Face::NegX | Face::NegY | Face::NegZ) => high[axis],
                (false, _) if axis != 1 => low[axis] + (high[axis] - low[axis]) / 2,
                _ => low[axis],
            };
            spot.position.to_array()[axis] - anchor
        })
    }

    pub(super) fn bounds(&self, offset: [i32; 3]) -> BlockBox {
        BlockBox::new(
            self.bounds.min().offset(offset),
            self.bounds.max().offset(offset),
        )
    }

    pub(super) fn radius(&self) -> f64 {
        self.bounds.size().into_iter().fold(0, u64::max) as f64
    }

    pub(super) fn edit(&self, offset: [i32; 3]) -> Edit {
        Edit::Stamp {
            model: Arc::clone(&self.model),
            offset,
        }
    }
}

#[cfg(test)]
mod tests {
    use voxweir_voxel::BlockId;

    use super::*;

    #[test]
    fn a_copy_lies_against_the_face_that_is_aimed_at_and_covers_the_spot() {
        let corners = [BlockPos::new(-7, 2, 0), BlockPos::new(-3, 5, 2)];
        let clipping = Clipping::new(
            corners
                .map(|at| (at, BlockId::new(1)))
                .into_iter()
                .collect(),
        )
        .unwrap();
        let position = BlockPos::new(100, 50, -100);
        let placed = |against| clipping.bounds(clipping.offset_at(Spot { position, against }));
        for against in Face::ALL {
            assert!(placed(against).contains(position));
            assert!(!placed(against).contains(position.neighbour(against.opposite())));
        }
        assert_eq!(placed(Face::PosY).min(), BlockPos::new(98, 50, -101));
        assert_eq!(placed(Face::NegX).min(), BlockPos::new(96, 50, -101));
    }
}
