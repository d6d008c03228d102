//! What is solid, for a character or a physics engine.

mod boxes;

use std::array::from_fn;
use std::fmt;

pub use self::boxes::CollisionBox;
use crate::sweep::positions;
use crate::{
    BlockId, BlockPos, BlockRegistry, COORDINATE_LIMIT, FaceSet, Opacity, ShapeBox, Sweep,
    SweepCast,
};

/// The lowest corner of a box, and the highest.
pub(crate) type Corners = [[f64; 3]; 2];

/// What a kind of block does to something that moves into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Matter {
    /// Nothing, like air.
    Passable,
    /// Its [colliders](crate::Shape::colliders) stop it. A plant or a torch has none.
    Solid,
    /// It can be swum in, up to its [surface](crate::Shape::fluid) or else its top.
    Fluid,
}

impl Matter {
    /// The usual rule: a block with a fluid's shape is a fluid, an invisible one is passable, and all others
    /// are solid, unregistered ones included.
    #[inline]
    pub fn of(blocks: &BlockRegistry, block: BlockId) -> Self {
        match blocks.get(block) {
            Some(kind) if kind.shape().fluid_height().is_some() => Self::Fluid,
            Some(kind) if kind.opacity() == Opacity::Invisible => Self::Passable,
            _ => Self::Solid,
        }
    }
}

/// An answer depends on a block that is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the block at {0} is not known yet")]
pub struct UnknownBlock(BlockPos);

impl UnknownBlock {
    /// Where the block is.
    pub fn position(self) -> BlockPos {
        self.0
    }

    pub(crate) fn at(position: BlockPos) -> Self {
        Self(position)
    }
}

/// The blocks that a [`Character`](crate::Character) moves among, or that
/// [collision boxes](Self::collision_boxes) are made from: a registry and any lookup.
///
/// It costs nothing to make, so make one wherever it is needed. With a world from `voxweir-world` that is
/// `Surroundings::new(world.blocks(), |at| world.block(at))`.
#[derive(Clone, Copy)]
pub struct Surroundings<'a, L, M = fn(&BlockRegistry, BlockId) -> Matter> {
    blocks: &'a BlockRegistry,
    block_at: L,
    matter_of: M,
}

impl<'a, L: Fn(BlockPos) -> Option<BlockId>> Surroundings<'a, L> {
    /// `block_at` answers `None` for a block that it does not know. [`Matter::of`] says what is solid.
    pub fn new(blocks: &'a BlockRegistry, block_at: L) -> Self {
        Self {
            blocks,
            block_at,
            matter_of: Matter::of,
        }
    }
}

impl<'a, L, M> Surroundings<'a, L, M>
where
    L: Fn(BlockPos) -> Option<BlockId>,
    M: Fn(&BlockRegistry, BlockId) -> Matter,
{
    /// Takes another rule for what is solid, such as one with an invisible barrier.
    ///
    /// ```
    /// # use voxweir_voxel::{Block, BlockId, BlockRegistry, Matter, Surroundings};
    /// # let mut blocks = BlockRegistry::new();
    /// let barrier = blocks.register(Block::invisible("barrier"))?;
    /// let walled = Surroundings::new(&blocks, |at| Some(if at.x > 99 { barrier } else { BlockId::AIR }))
    ///     .with_matter(|blocks, block| if block == barrier { Matter::Solid } else { Matter::of(blocks, block) });
    /// # Ok::<(), voxweir_voxel::RegistryError>(())
    /// ```
    pub fn with_matter<N>(self, matter_of: N) -> Surroundings<'a, L, N>
    where
        N: Fn(&BlockRegistry, BlockId) -> Matter,
    {
        Surroundings {
            blocks: self.blocks,
            block_at: self.block_at,
            matter_of,
        }
    }

    fn matter(&self, block: BlockId) -> Matter {
        (self.matter_of)(self.blocks, block)
    }

    fn block(&self, position: BlockPos) -> Result<BlockId, UnknownBlock> {
        (self.block_at)(position).ok_or(UnknownBlock(position))
    }

    pub(crate) fn cast(&self, sweep: Sweep) -> SweepCast {
        let is_solid = |block| self.matter(block) == Matter::Solid;
        sweep.cast_shapes(self.blocks, &self.block_at, is_solid)
    }

    /// The top of each collider that overlaps a box.
    pub(crate) fn tops_within(&self, [min, max]: Corners) -> Result<Vec<f64>, UnknownBlock> {
        // A collider may stand up into the box from the block below.
        let below = self
            .blocks
            .tallest_model
            .map_or(0.0, |it| f64::from(it) - 1.0);
        let mut tops = Vec::new();
        for position in overlapped([[min[0], min[1] - below.max(0.0), min[2]], max]) {
            let block = self.block(position)?;
            if self.matter(block) != Matter::Solid {
                continue;
            }
            let colliders = self.blocks.colliders_at(position, block, &self.block_at);
            for collider in colliders.map_err(UnknownBlock)? {
                let [low, high]: Corners = [collider.min(), collider.max()].map(|corner| {
                    from_fn(|axis| f64::from(position.to_array()[axis]) + f64::from(corner[axis]))
                });
                if (0..3).all(|axis| low[axis] < max[axis] && high[axis] > min[axis]) {
                    tops.push(high[1]);
                }
            }
        }
        Ok(tops)
    }

    /// How much of a box's height has fluid somewhere across it, and the lowest such fluid.
    pub(crate) fn fluid_within(
        &self,
        [min, max]: Corners,
    ) -> Result<(f64, Option<BlockId>), UnknownBlock> {
        let (mut depth, mut counted_to, mut lowest) = (0.0, min[1], None);
        // The layers come from the bottom up.
        for position in overlapped([min, max]) {
            if let Some(block) = self.fluid_in(self.block(position)?) {
                let bottom = f64::from(position.y);
                let top = (bottom + self.fill(position, block)).min(max[1]);
                if top > counted_to {
                    depth += top - bottom.max(counted_to);
                    (counted_to, lowest) = (top, lowest.or(Some(block)));
                }
            }
        }
        Ok((depth, lowest))
    }

    /// The fluid that a block is, or holds.
    fn fluid_in(&self, block: BlockId) -> Option<BlockId> {
        let inside = self.blocks.held_fluid(block).unwrap_or(block);
        (self.matter(inside) == Matter::Fluid).then_some(inside)
    }

    /// The share of its block that a fluid fills.
    fn fill(&self, position: BlockPos, block: BlockId) -> f64 {
        let above = (self.block_at)(position.offset([0, 1, 0]));
        let is_covered = above.and_then(|above| self.fluid_in(above)).is_some();
        let height = self
            .blocks
            .get(block)
            .and_then(|it| it.shape().fluid_height());
        (height.filter(|_| !is_covered)).map_or(1.0, |sixteenths| f64::from(sixteenths) / 16.0)
    }
}

impl<L, M> fmt::Debug for Surroundings<'_, L, M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Surroundings")
            .finish_non_exhaustive()
    }
}

impl BlockRegistry {
    /// The colliders that a block has among its neighbours, or else a neighbour that matters and is not known.
    #[inline]
    pub(crate) fn colliders_at(
        &self,
        position: BlockPos,
        block: BlockId,
        block_at: impl FnMut(BlockPos) -> Option<BlockId>,
    ) -> Result<impl Iterator<Item = &ShapeBox>, BlockPos> {
        let (colliders, joins) = match self.get(block) {
            Some(kind) => (
                kind.shape().colliders(),
                self.joins_at(position, kind, block_at)?,
            ),
            None => (&[ShapeBox::WHOLE][..], FaceSet::EMPTY),
        };
        Ok((colliders.iter()).filter(move |it| it.presence().holds(joins)))
    }
}

/// The blocks within the coordinate limit that a box overlaps.
fn overlapped([min, max]: Corners) -> impl Iterator<Item = BlockPos> {
    let corners = [min.map(f64::floor), max.map(|c| c.ceil() - 1.0)];
    positions(corners.map(|at| at.map(|c| (c as i32).clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT))))
}
