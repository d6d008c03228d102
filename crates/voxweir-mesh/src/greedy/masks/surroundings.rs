//! The masks that depend on the voxels around the chunk.

use fearless_simd::{prelude::*, u8x64};
use voxweir_voxel::{BlockId, CHUNK_SIZE, Face};

use super::{FLUIDS, Masks};
use crate::Quad;
use crate::greedy::bit_volume::{BitPlane, ROWS, side_of};
use crate::greedy::cells::Cells;
use crate::greedy::forms::{FormSet, Forms, Pass};
use crate::greedy::index_set::{IndexSet, join_rows, split_rows};
use crate::greedy::packed::read_side;
use crate::greedy::source::{Beyond, IndexPlane, Source, first_voxel_towards};

impl Masks {
    /// The voxels beyond a face that are opaque cubes, or the same block as the one on this side.
    /// It is right only where that block hides its own like.
    #[inline(always)]
    pub(in crate::greedy) fn hiding_their_like(&self, face: Face) -> &BitPlane {
        &self.hiding_their_like[face.index()]
    }

    /// Those of them that are the same block.
    pub(in crate::greedy) fn same_beyond(&self, face: Face) -> BitPlane {
        std::array::from_fn(|v| {
            self.hiding_their_like(face)[v] & !self.opaque_beyond[face.index()][v]
        })
    }

    /// The rows of the models beyond a face, or no rows if there can be none.
    pub(in crate::greedy) fn models_beyond(&self, face: Face) -> &[u32] {
        match self.has_models_beyond[face.index()] {
            true => &self.models_beyond[face.index()],
            false => &[],
        }
    }

    #[inline(always)]
    pub(in crate::greedy) fn read_surroundings<S: Simd>(
        &mut self,
        simd: S,
        source: &impl Source,
        cells: &Cells,
        forms: Forms<'_>,
        ambient_occlusion: bool,
    ) {
        let is_wide = cells.high_bytes().is_some();
        let is_fluid = |block: &BlockId| forms.is(*block, FormSet::FLUIDS);
        let fluid = self.has[FLUIDS].then(|| cells.palette().find(is_fluid));
        let is_another_fluid = |block: BlockId| is_fluid(&block) && Some(Some(block)) != fluid;
        self.has_several_fluids =
            fluid.is_some() && (is_wide || cells.palette().any(is_another_fluid));

        let (mut outside, mut inside) = ([0; ROWS], [0; ROWS]);
        for face in Face::ALL {
            let beyond = source.read_beyond(simd, face, &mut outside);
            let palette = beyond.palette();
            let may_be_models =
                |blocks: &[BlockId]| forms.among(blocks.iter().copied()).meets(FormSet::MODELS);
            let has_models = forms.has_models && palette.is_none_or(may_be_models);
            self.has_models_beyond[face.index()] = has_models;
            self.has_several_fluids |= fluid.is_some()
                && palette.is_none_or(|blocks| blocks.iter().copied().any(is_another_fluid));

            let side = Side {
                source,
                face,
                beyond: &beyond,
                outside: &outside,
            };
            let opaque = &mut self.opaque_beyond[face.index()];
            side.mark(simd, forms, FormSet::OPAQUE_CUBES, opaque);
            if has_models {
                side.mark(
                    simd,
                    forms,
                    FormSet::MODELS,
                    &mut self.models_beyond[face.index()],
                );
            }
            if !self.has[Pass::Translucent as usize] && !self.has[Pass::Shells as usize] {
                continue;
            }
            let hiding = &mut self.hiding_their_like[face.index()];
            *hiding = *opaque;
            if let Some(palette) = palette.filter(|_| !is_wide) {
                if matches!(beyond, Beyond::Uniform(_)) {
                    outside.fill(0);
                }
                read_side::<S, CHUNK_SIZE>(simd, &cells.indices.0, face, &mut inside);
                mark_same(simd, (&inside, cells), (&outside, palette), forms, hiding);
            } else {
                mark_one_by_one(face, hiding, |within, beyond| {
                    let block = source.block(beyond);
                    forms.is(block, FormSet::OPAQUE_CUBES) || block == source.block(within)
                });
            }
        }
        if ambient_occlusion {
            self.shell.read_edges_and_corners(source, forms);
        }
        let opaque = &self.classes[Pass::OpaqueCubes as usize];
        self.shell.assemble(simd, opaque, &self.opaque_beyond);
    }
}

/// The voxels across one face, as they have been read.
struct Side<'a, V> {
    source: &'a V,
    face: Face,
    beyond: &'a Beyond<'a>,
    outside: &'a IndexPlane,
}

impl<V: Source> Side<'_, V> {
    /// Sets the bits of the voxels that have a wanted form, and clears the others.
    #[inline(always)]
    fn mark<S: Simd>(&self, simd: S, forms: Forms<'_>, wanted: FormSet, plane: &mut BitPlane) {
        match *self.beyond {
            Beyond::Uniform(block) => plane.fill(u32::MAX * u32::from(forms.is(block, wanted))),
            Beyond::Indexed(palette) => IndexSet::new(
                palette.iter().copied(),
                forms,
                wanted.others(),
            )
            .mark_others(simd, self.outside, plane),
            Beyond::Wide => {
                let ([u, v], mut first) = (
                    Quad::axes(self.face),
                    first_voxel_towards(self.face.normal()),
                );
                for row in plane {
                    *row = self.source.marked_along(first, u, forms, wanted);
                    first[v] += 1;
                }
            }
        }
    }
}

/// Sets the bits where both sides of a face hold the same block, and it hides its own like.
#[inline(always)]
fn mark_same<S: Simd>(
    simd: S,
    (inside, cells): (&IndexPlane, &Cells),
    (outside, outside_palette): (&IndexPlane, &[BlockId]),
    forms: Forms<'_>,
    plane: &mut BitPlane,
) {
    for (inside_index, block) in cells.palette().enumerate() {
        if forms.is(block, FormSet::SELF_HIDING)
            && let Some(outside_index) = outside_palette.iter().position(|&entry| entry == block)
        {
            let sides = inside.as_chunks().0.iter().zip(outside.as_chunks().0);
            for ((inside, outside), pair) in sides.zip(plane.as_chunks_mut().0) {
                let same = u8x64::load_array_ref(simd, inside).simd_eq(inside_index as u8)
                    & u8x64::load_array_ref(simd, outside).simd_eq(outside_index as u8);
                *pair = split_rows(join_rows(*pair) | same.to_bitmask());
            }
        }
    }
}

/// Fills a plane from a test of each voxel on one side of the chunk and the voxel beyond it.
fn mark_one_by_one(face: Face, plane: &mut BitPlane, test: impl Fn([i32; 3], [i32; 3]) -> bool) {
    let [u_axis, v_axis] = Quad::axes(face);
    let mut beyond = first_voxel_towards(face.normal());
    for (v, row) in plane.iter_mut().enumerate() {
        *row = 0;
        for u in 0..CHUNK_SIZE {
            (beyond[u_axis], beyond[v_axis]) = (u as i32, v as i32);
            let mut within = beyond;
            within[face.axis()] = side_of(face) as i32;
            *row |= u32::from(test(within, beyond)) << u;
        }
    }
}
