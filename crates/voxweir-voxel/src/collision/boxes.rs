//! A chunk's solid blocks as few boxes.

use std::array::from_fn;

use super::{Matter, Surroundings, UnknownBlock};
use crate::{BlockId, BlockPos, BlockRegistry, CHUNK_SIZE, Chunk, ChunkKey, ShapeBox};

/// For each y and z, a bit for each x.
type Rows = [[u32; CHUNK_SIZE]; CHUNK_SIZE];

/// A solid box, in blocks from its chunk's [origin](ChunkKey::origin), so that it is exact anywhere in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CollisionBox {
    min: [f32; 3],
    max: [f32; 3],
}

impl CollisionBox {
    /// The lowest corner.
    pub fn min(&self) -> [f32; 3] {
        self.min
    }

    /// The highest corner.
    pub fn max(&self) -> [f32; 3] {
        self.max
    }

    /// The middle, where a physics engine places a cuboid.
    pub fn centre(&self) -> [f32; 3] {
        from_fn(|axis| self.min[axis].midpoint(self.max[axis]))
    }

    /// Half the length of each side.
    pub fn half_extents(&self) -> [f32; 3] {
        from_fn(|axis| (self.max[axis] - self.min[axis]) / 2.0)
    }
}

impl<L, M> Surroundings<'_, L, M>
where
    L: Fn(BlockPos) -> Option<BlockId>,
    M: Fn(&BlockRegistry, BlockId) -> Matter,
{
    /// Boxes that fill just what the colliders of a chunk's solid blocks fill, for a physics engine's compound
    /// shape. The same blocks always give the same boxes, in the same order.
    ///
    /// Neighbours are merged whatever their kinds. Boxes overlap only where the colliders themselves do, and a fence
    /// in the top layer stands half a block out of the chunk. In a coarse chunk, a voxel is a cube or
    /// [nothing](crate::Shape::is_cube_from_afar).
    ///
    /// The lookup is asked only about blocks outside the chunk that a fence or a pane may join. So make the boxes
    /// again when the chunk changes, or a block that touches it does.
    ///
    /// ```
    /// use voxweir_voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey, Face, Shape, Surroundings};
    ///
    /// let mut blocks = BlockRegistry::new();
    /// let stone = blocks.register(Block::opaque("stone", [128; 3]))?;
    /// let slab = blocks.register(Block::opaque("slab", [128; 3]).with_shape(Shape::slab(Face::NegY)))?;
    /// let paved = Chunk::from_fn(|voxel| match voxel.to_array()[1] {
    ///     0..4 => stone,
    ///     4 => slab,
    ///     _ => BlockId::AIR,
    /// });
    ///
    /// let boxes = Surroundings::new(&blocks, |_| None).collision_boxes(ChunkKey::new(0, [7, 0, 7]), &paved)?;
    /// assert_eq!(boxes.len(), 1);
    /// assert_eq!(boxes[0].max(), [32.0, 4.5, 32.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the lookup does not know one of those blocks.
    pub fn collision_boxes(
        &self,
        key: ChunkKey,
        chunk: &Chunk,
    ) -> Result<Vec<CollisionBox>, UnknownBlock> {
        let block_at = |position: BlockPos| match ChunkKey::containing(position, 0) == key {
            true => Some(chunk.get(position.in_chunk())),
            false => (self.block_at)(position),
        };
        let (mut cubes, mut boxes): (Rows, _) = ([[0; CHUNK_SIZE]; CHUNK_SIZE], Vec::new());
        for (voxel, block) in chunk.non_air() {
            if self.matter(block) != Matter::Solid {
                continue;
            }
            let at @ [x, y, z] = voxel.to_array();
            let is_cube = self.blocks.get(block).is_none_or(|kind| match key.level() {
                0 => kind.shape().colliders() == [ShapeBox::WHOLE],
                _ => kind.shape().is_cube_from_afar(),
            });
            if is_cube {
                cubes[y][z] |= 1 << x;
            } else if key.level() == 0 {
                let colliders = self
                    .blocks
                    .colliders_at(key.block_at(voxel), block, block_at);
                let placed = |corner: [f32; 3]| from_fn(|axis| at[axis] as f32 + corner[axis]);
                boxes.extend(colliders.map_err(UnknownBlock)?.map(|it| CollisionBox {
                    min: placed(it.min()),
                    max: placed(it.max()),
                }));
            }
        }
        for axis in [0, 2] {
            join_along(axis, &mut boxes);
        }
        take_cubes(&mut cubes, key.voxel_width() as f32, &mut boxes);
        join_along(1, &mut boxes);
        Ok(boxes)
    }
}

/// Grows a box from each cube that is left: along x, then z, then y.
fn take_cubes(rows: &mut Rows, voxel_width: f32, boxes: &mut Vec<CollisionBox>) {
    for (y, z) in (0..CHUNK_SIZE * CHUNK_SIZE).map(|row| (row / CHUNK_SIZE, row % CHUNK_SIZE)) {
        while rows[y][z] != 0 {
            let x = rows[y][z].trailing_zeros();
            let length = (rows[y][z] >> x).trailing_ones();
            let run = u32::MAX >> (u32::BITS - length) << x;
            let has_run = |row: &u32| row & run == run;
            let zs = z..z + rows[y][z..].iter().take_while(|row| has_run(row)).count();
            let has_sheet = |layer: &&[u32; CHUNK_SIZE]| layer[zs.clone()].iter().all(has_run);
            let ys = y..y + rows[y..].iter().take_while(has_sheet).count();
            for layer in &mut rows[ys.clone()] {
                layer[zs.clone()].iter_mut().for_each(|row| *row &= !run);
            }
            let corners = [[x as usize, y, z], [(x + length) as usize, ys.end, zs.end]];
            let [min, max] = corners.map(|corner| corner.map(|c| c as f32 * voxel_width));
            boxes.push(CollisionBox { min, max });
        }
    }
}

/// Makes one of any boxes that have the same cross-section and meet along an axis.
fn join_along(axis: usize, boxes: &mut Vec<CollisionBox>) {
    // No coordinate is negative, so their bits are in the order of their values.
    let section = |it: &CollisionBox| {
        [1, 2].map(|next| [it.min, it.max].map(|corner| corner[(axis + next) % 3].to_bits()))
    };
    boxes.sort_unstable_by_key(|it| (section(it), it.min[axis].to_bits()));
    boxes.dedup_by(|next, kept| {
        let is_joined = section(next) == section(kept) && next.min[axis] <= kept.max[axis];
        if is_joined {
            kept.max[axis] = kept.max[axis].max(next.max[axis]);
        }
        is_joined
    });
}
