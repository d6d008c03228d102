//! One edit's change to one chunk.

use voxweir_voxel::{BlockId, CHUNK_SIZE, Chunk, GameData, VoxelPos, VoxelSet};

use super::{Parked, Shape};
use crate::sync::Arc;

/// Past this many voxels, the old chunk is a smaller record than their list.
pub(super) const MOST_LISTED: usize = 4096;

/// Where in a chunk some game data goes: with a voxel's block, or else with the chunk itself.
pub(crate) type Slot = Option<VoxelPos>;

#[derive(Clone)]
pub(crate) enum Change {
    Voxel(VoxelPos, BlockId),
    /// No voxel is listed twice.
    Voxels(Box<[(VoxelPos, BlockId)]>),
    /// The chunk is bare, as is that of `Masked`.
    Whole(Chunk),
    /// Copies a chunk's voxels that are in the set.
    Masked(Box<(Chunk, VoxelSet)>),
    Shape(Arc<Shape>),
    /// No slot is listed twice, and the sizes have been checked.
    Data(Box<[(Slot, GameData)]>),
    /// Steps that are applied in order. None of them is `Several` or `Parked`.
    Several(Box<[Change]>),
    /// One that is in the undo file, and must be fetched before it is applied.
    Parked(Parked, Extent),
}

impl Change {
    /// The change that is these steps.
    pub(crate) fn of_steps(mut steps: Vec<Self>) -> Self {
        let only = (steps.len() == 1).then(|| steps.pop()).flatten();
        only.unwrap_or_else(|| Self::Several(steps.into()))
    }

    /// The change that gives one chunk the blocks and the data of another.
    pub(crate) fn between(old: &Chunk, new: &Chunk) -> Self {
        const FEW: usize = 512;
        let pairs = VoxelPos::all().zip(old.to_blocks().into_iter().zip(new.to_blocks()));
        let changed = pairs.filter_map(|(voxel, (old, new))| (old != new).then_some((voxel, new)));
        let changed: Box<[_]> = changed.take(FEW + 1).collect();
        let blocks = match changed.len() <= FEW {
            true => Self::Voxels(changed),
            false => Self::Whole(new.bare()),
        };
        let removed =
            (old.blocks_with_data()).filter(|&(voxel, _)| new.block_data(voxel).is_empty());
        let removed = removed.map(|(voxel, _)| (Some(voxel), GameData::NONE));
        let kept = (new.blocks_with_data()).map(|(voxel, data)| (Some(voxel), data.clone()));
        let own = (None, GameData::new(new.chunk_data()));
        Self::of_steps(vec![
            blocks,
            Self::Data(removed.chain(kept).chain([own]).collect()),
        ])
    }

    /// Lists the voxels of each step where that takes less memory. It takes time for each, so it is
    /// only for a change that will be kept.
    pub(crate) fn shrink(&mut self) {
        match self {
            Self::Several(steps) => steps.iter_mut().for_each(Self::shrink),
            Self::Masked(masked) if masked.1.len() <= MOST_LISTED => {
                let (chunk, voxels) = &**masked;
                *self = Self::Voxels(voxels.iter().map(|it| (it, chunk.get(it))).collect());
            }
            _ => {}
        }
    }

    pub(crate) fn steps(&self) -> &[Self] {
        match self {
            Self::Several(steps) => steps,
            step => std::slice::from_ref(step),
        }
    }

    /// The voxels that a step lists, or `None` if it may change any.
    pub(crate) fn listed(&self) -> Option<impl Iterator<Item = (VoxelPos, BlockId)>> {
        let (one, many) = match self {
            Self::Voxel(voxel, block) => (Some((*voxel, *block)), &[][..]),
            Self::Voxels(voxels) => (None, &voxels[..]),
            Self::Data(_) => (None, &[][..]),
            _ => return None,
        };
        Some(one.into_iter().chain(many.iter().copied()))
    }

    /// The chunk that a step takes its blocks from, if it has one.
    pub(crate) fn source(&self) -> Option<&Chunk> {
        match self {
            Self::Whole(chunk) => Some(chunk),
            Self::Masked(masked) => Some(&masked.0),
            _ => None,
        }
    }

    pub(crate) fn is_data(&self) -> bool {
        matches!(self, Self::Data(_))
    }

    /// About how much of the volumes and models that it keeps alive is for its chunk.
    pub(crate) fn shared_bytes(&self) -> usize {
        let share = |step: &Self| match step {
            Self::Shape(shape) => shape.bytes_for_a_chunk(),
            _ => 0,
        };
        self.steps().iter().map(share).sum()
    }

    /// Leaves out a shape, which many changes share.
    pub(crate) fn heap_bytes(&self) -> usize {
        match self {
            Self::Voxels(voxels) => size_of_val(&**voxels),
            Self::Whole(chunk) => chunk.heap_bytes(),
            Self::Masked(masked) => {
                size_of_val(&**masked) + size_of_val(masked.1.rows()) + masked.0.heap_bytes()
            }
            Self::Data(slots) => {
                size_of_val(&**slots) + slots.iter().map(|it| it.1.heap_bytes()).sum::<usize>()
            }
            Self::Several(steps) => {
                size_of_val(&**steps) + steps.iter().map(Self::heap_bytes).sum::<usize>()
            }
            Self::Voxel(..) | Self::Shape(_) | Self::Parked(..) => 0,
        }
    }
}

/// A box around the voxels whose blocks or data a change may alter.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    low: [u8; 3],
    high: [u8; 3],
}

impl Extent {
    pub(crate) fn of(change: &Change) -> Self {
        const LAST: usize = CHUNK_SIZE - 1;
        let mut extent = Self {
            low: [u8::MAX; 3],
            high: [0; 3],
        };
        let mut add = |voxel: VoxelPos| {
            for (axis, coordinate) in voxel.to_array().into_iter().enumerate() {
                extent.low[axis] = extent.low[axis].min(coordinate as u8);
                extent.high[axis] = extent.high[axis].max(coordinate as u8);
            }
        };
        for step in change.steps() {
            match (step, step.listed()) {
                (Change::Data(slots), _) => slots.iter().filter_map(|it| it.0).for_each(&mut add),
                (Change::Masked(masked), _) => masked.1.iter().for_each(&mut add),
                (_, Some(voxels)) => voxels.for_each(|(voxel, _)| add(voxel)),
                (_, None) => [0, LAST]
                    .into_iter()
                    .for_each(|c| add(VoxelPos::new(c, c, c))),
            }
        }
        extent
    }

    pub(crate) fn contains(self, voxel: VoxelPos) -> bool {
        let voxel = voxel.to_array().map(|coordinate| coordinate as u8);
        (0..3).all(|axis| (self.low[axis]..=self.high[axis]).contains(&voxel[axis]))
    }
}
