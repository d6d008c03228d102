//! Copies a box of the world, and says where the copy goes.

use std::array::from_fn;
use std::sync::Arc;

use voxweir_voxel::{BlockBox, BlockId, BlockPos, Face, Turn, Volume, VolumeError};
use voxweir_world::{AreaId, Edit};

use super::aim::Spot;
use super::skin::Skin;
use super::{Refusal, register};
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

    /// The copy, once its blocks are loaded and every earlier edit is made.
    pub(super) fn poll(&self, stream: &Stream) -> Option<Result<Clipping, Refusal>> {
        (stream.editor.is_empty() && stream.world.is_area_ready(self.area)).then_some(())?;
        let trimmed = stream.world.copy(self.blocks).and_then(|whole| {
            let corner = self.blocks.min().to_array();
            let singles = non_air(&whole).map(|(at, _)| at.offset(corner));
            let tight = singles
                .map(|at| BlockBox::new(at, at))
                .reduce(BlockBox::union);
            tight.map(|tight| stream.world.copy(tight)).transpose()
        });
        match trimmed {
            Ok(Some(volume)) => Some(Ok(Clipping::new(volume))),
            Ok(None) => Some(Err("the selection holds only air".into())),
            // A large undo is on its way back from its file.
            Err(VolumeError::Unknown(_)) => None,
            Err(error) => Some(Err(error.to_string().into())),
        }
    }

    pub(super) fn end(self, stream: &mut Stream) {
        stream.world.release_area(self.area);
    }
}

fn non_air(volume: &Volume) -> impl Iterator<Item = (BlockPos, BlockId)> {
    let all = volume
        .bounds()
        .positions()
        .zip(volume.blocks().iter().copied());
    all.filter(|(_, block)| !block.is_air())
}

/// Blocks that have been copied, with their game data, and without the air around them.
pub(super) struct Clipping {
    volume: Arc<Volume>,
    pub(super) skin: Skin,
}

impl Clipping {
    fn new(volume: Volume) -> Self {
        let mut clipping = Self {
            volume: Arc::new(volume),
            skin: Skin::default(),
        };
        clipping.skin = Skin::of(non_air(&clipping.volume), |at| !clipping.get(at).is_air());
        clipping
    }

    /// It is air outside the copy.
    pub(super) fn get(&self, position: BlockPos) -> BlockId {
        match self.volume.bounds().contains(position) {
            true => self.volume.get(position),
            false => BlockId::AIR,
        }
    }

    pub(super) fn block_count(&self) -> usize {
        non_air(&self.volume).count()
    }

    /// Gives the world any state that the turn needs and it lacks.
    pub(super) fn turned(&self, turn: Turn, stream: &mut Stream) -> Result<Self, Refusal> {
        let turned = self.volume.turned_with(turn, |id| {
            let block = stream.world.blocks().get(id);
            let made = block.ok_or("the copy has an unknown block")?.turned(turn);
            let mut offered = stream.offered.states_of(made.name()).iter();
            let state = offered.find(|it| it.name() == made.name());
            register(&mut stream.world, state.unwrap_or(&made))
        });
        turned.map(Self::new)
    }

    /// What to add to its blocks' positions so that it stands on a floor, hangs from a ceiling or backs onto a wall,
    /// with the spot in the middle of the edge or side that touches.
    pub(super) fn offset_at(&self, spot: Spot) -> [i32; 3] {
        let high = self.volume.bounds().max().to_array();
        from_fn(|axis| {
            let anchor = match (axis == spot.against.axis(), spot.against) {
                (true, Face::NegX | Face::NegY | Face::NegZ) => high[axis],
                (false, _) if axis != 1 => high[axis] / 2,
                _ => 0,
            };
            spot.position.to_array()[axis] - anchor
        })
    }

    pub(super) fn bounds(&self, offset: [i32; 3]) -> BlockBox {
        BlockBox::new(offset.into(), self.volume.bounds().max().offset(offset))
    }

    pub(super) fn radius(&self) -> f64 {
        self.volume.size().into_iter().fold(0, u32::max).into()
    }

    pub(super) fn edit(&self, offset: [i32; 3]) -> Edit {
        Edit::Paste {
            volume: Arc::clone(&self.volume),
            at: offset.into(),
            skips_air: true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_lies_against_the_face_that_is_aimed_at_and_covers_the_spot() {
        let clipping = Clipping::new(Volume::new([5, 4, 3]).unwrap());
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
