//! Where a fluid differs from a cube whose upper edge is lowered.
//!
//! Fluids are merged as cubes are. Bit arithmetic then picks the few voxels that may need more: a
//! surface under a roof, a step up to a higher neighbour, or a border with another state of the fluid.

use voxweir_voxel::{Block, CHUNK_SIZE, Face, VoxelPos};

use super::bit_volume::{BitVolume, row_at, side_of};
use super::details::{Details, Survey, beside, ones, signed, voxels_in};
use super::forms::FormSet;
use super::source::Source;
use super::{X, Y, Z};
use crate::strips::{self, FULL, SIDES};
use crate::{Layer, Quad, QuadMesh};

/// A word for each z, with a bit for each x.
type Slice = [u32; CHUNK_SIZE];

impl<V: Source> Survey<'_, V> {
    pub(super) fn find_fluids(&self, details: &mut Details) {
        let Some(fluids) = self.masks.fluids() else {
            return;
        };
        for y in 0..CHUNK_SIZE {
            let (fluid, same_above) = (slice(fluids, y), self.same_above(y));
            let surface: Slice = std::array::from_fn(|z| fluid[z] & !same_above[z]);
            let doubtful = if self.masks.has_several_fluids {
                self.beside_other_blocks(y, fluid, surface)
            } else if surface == [0; CHUNK_SIZE] {
                continue;
            } else {
                self.roofed_or_beside_steps(y, fluid, surface)
            };
            for (z, bits) in doubtful.into_iter().enumerate() {
                voxels_in(row_at(y, z), bits).for_each(|voxel| self.settle(voxel, details));
            }
        }
    }

    /// The voxels at one height that have the same block above. It is right only for those of a fluid.
    fn same_above(&self, y: usize) -> Slice {
        match y == side_of(Face::PosY) {
            true => self.masks.same_beyond(Face::PosY),
            false => *slice(&self.masks.same_as_next[Y], y),
        }
    }

    /// It is enough while there is only one block of fluid around.
    fn roofed_or_beside_steps(&self, y: usize, fluid: &Slice, surface: Slice) -> Slice {
        let mut full = [0; CHUNK_SIZE + 2];
        for z in 0..CHUNK_SIZE {
            full[z + 1] = fluid[z] & !surface[z];
        }
        let roof = &self.masks.shell.rows_from(y, 0, Face::PosY.normal())[..CHUNK_SIZE];
        let mut doubtful: Slice = std::array::from_fn(|z| {
            surface[z] & (roof[z] | full[z] | full[z + 2] | full[z + 1] << 1 | full[z + 1] >> 1)
        });
        // Across a border, a higher neighbour has fluid above it.
        for side in SIDES {
            let mut first = [0, y as i32 + 1, 0];
            first[side.axis()] = side_of(side) as i32;
            let along = Quad::axes(side)[0];
            let higher =
                self.source
                    .marked_along(beside(first, side), along, self.forms, FormSet::FLUIDS);
            for u in ones(higher) {
                let (x, z) = if along == X {
                    (u, side_of(side))
                } else {
                    (side_of(side), u)
                };
                doubtful[z] |= surface[z] & 1 << x;
            }
        }
        doubtful
    }

    /// The surface, and each voxel with a neighbour that is neither an opaque cube nor the same block.
    fn beside_other_blocks(&self, y: usize, fluid: &Slice, mut doubtful: Slice) -> Slice {
        let same =
            |axis: usize, y: usize, z: usize| self.masks.same_as_next[axis].rows()[row_at(y, z)];
        for side in SIDES.into_iter().chain([Face::NegY]) {
            let opaque = self.masks.shell.rows_from(y, 0, side.normal());
            let (beyond, edge) = (self.masks.hiding_their_like(side), side_of(side));
            for z in 0..CHUNK_SIZE {
                let alike = match side {
                    Face::NegX => same(X, y, z) << 1 | beyond[y] >> z & 1,
                    Face::PosX => same(X, y, z) | (beyond[y] >> z & 1) << edge,
                    Face::NegY if y == edge => beyond[z],
                    Face::NegY => same(Y, y - 1, z),
                    _ if z == edge => beyond[y],
                    _ => same(Z, y, z - usize::from(!side.is_positive())),
                };
                doubtful[z] |= fluid[z] & !(alike | opaque[z]);
            }
        }
        doubtful
    }

    /// Applies the whole rule to one voxel of fluid.
    fn settle(&self, voxel: VoxelPos, details: &mut Details) {
        let at = signed(voxel);
        let Some(fluid) = self.block(at) else { return };
        let own_height = self.height(at, fluid).unwrap_or(FULL);
        if own_height == FULL {
            details.hide(voxel, Face::PosY);
        } else {
            details.show_surface(voxel);
        }
        if self.holds(beside(at, Face::NegY), fluid) {
            details.hide(voxel, Face::NegY);
        }
        for side in SIDES {
            if let Some(height) = self.height(beside(at, side), fluid) {
                details.hide(voxel, side);
                if height > own_height {
                    details.add(fluid, strips::inner(voxel, side, height, self.id(at)));
                }
            }
        }
    }

    fn holds(&self, at: [i32; 3], fluid: &Block) -> bool {
        self.block(at)
            .is_some_and(|block| block.is_same_fluid(fluid))
    }

    /// How many sixteenths of a voxel this fluid fills, if it is there.
    fn height(&self, at: [i32; 3], fluid: &Block) -> Option<u8> {
        let state = self.block(at).filter(|block| block.is_same_fluid(fluid))?;
        match self.holds(beside(at, Face::PosY), fluid) {
            true => Some(FULL),
            false => state.shape().fluid_height(),
        }
    }

    /// Raises the upper edge of each upright quad of fluid, where more of it lies above.
    pub(super) fn raise_sides(&self, mesh: &QuadMesh, details: &mut Details) {
        if self.masks.fluids().is_none() {
            return;
        }
        for side in SIDES {
            for range in [
                mesh.cut_out_range(side),
                mesh.range(Layer::Translucent, side),
            ] {
                let is_fluid = |quad: &&Quad| self.forms.is(quad.block(), FormSet::FLUIDS);
                for strip in mesh.quads()[range]
                    .iter()
                    .filter(is_fluid)
                    .flat_map(|&quad| strips::outer(quad))
                {
                    let above = beside(signed(strip.position()), Face::PosY);
                    if let Some(fluid) = self.blocks.get(strip.block())
                        && self.holds(above, fluid)
                    {
                        details.add(fluid, strip);
                    }
                }
            }
        }
    }
}

fn slice(volume: &BitVolume, y: usize) -> &Slice {
    &volume.rows().as_chunks().0[y]
}
