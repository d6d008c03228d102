//! The faces of models, and the faces of cubes that models hide.

use voxweir_voxel::{Block, Face, FaceSet, Opacity, ShapeBox, ShapeFace, VoxelPos};

use super::details::{Details, Survey, beside, inside, ones, signed, voxels_in};
use super::forms::FormSet;
use super::occlusion;
use super::source::{Source, first_voxel_towards};
use crate::{Quad, ShapeQuad};

const CUBE_FACES: [ShapeFace; 6] = ShapeBox::WHOLE.faces();

impl<V: Source> Survey<'_, V> {
    pub(super) fn find_models(&self, details: &mut Details) {
        let rows = self.masks.models().map_or(&[][..], |models| models.rows());
        for (row, &bits) in rows.iter().enumerate().filter(|(_, bits)| **bits != 0) {
            for voxel in voxels_in(row, bits) {
                if let Some(model) = self.block(signed(voxel)) {
                    self.add_faces(voxel, model, details);
                    if !model.light_stopping_sides().is_empty() {
                        details.bulky_models.push(voxel);
                    }
                    let shape = model.shape();
                    for side in shape.full_sides().union(shape.joining_sides()).iter() {
                        self.hide_cube_face(
                            beside(signed(voxel), side),
                            side.opposite(),
                            model,
                            details,
                        );
                    }
                }
            }
        }
        for face in Face::ALL {
            let ([u_axis, v_axis], mut at) = (Quad::axes(face), first_voxel_towards(face.normal()));
            for (v, &bits) in self.masks.models_beyond(face).iter().enumerate() {
                for u in ones(bits) {
                    (at[u_axis], at[v_axis]) = (u as i32, v as i32);
                    if let Some(model) = self.block(at) {
                        self.hide_cube_face(beside(at, face.opposite()), face, model, details);
                    }
                }
            }
        }
    }

    pub(super) fn add_faces(&self, voxel: VoxelPos, model: &Block, details: &mut Details) {
        let (at, shape) = (signed(voxel), model.shape());
        let is_joined = |&side: &Face| {
            self.dry_block(beside(at, side))
                .is_none_or(|it| model.joins(side, it))
        };
        let joins: FaceSet = shape.joining_sides().iter().filter(is_joined).collect();
        let has_walls = model.opacity() == Opacity::Opaque;
        for (number, face) in shape.faces().iter().enumerate() {
            let is_hidden = |side: Face| {
                let across = beside(at, side);
                let is_wall = has_walls && self.seams.contains(side) && inside(across).is_none();
                !is_wall
                    && self
                        .dry_block(across)
                        .is_none_or(|it| model.is_face_hidden(face, it))
            };
            if face.presence().holds(joins) && !face.culling_side().is_some_and(is_hidden) {
                let quad = ShapeQuad::new(voxel, number, face.facing(), self.dry_id(at));
                details.add(
                    model,
                    quad.with_packed_occlusion(self.occlusion(voxel, face)),
                );
            }
        }
    }

    /// A face on a side of its voxel is shaded as a cube's is, and any other by the voxels around its own.
    fn occlusion(&self, voxel: VoxelPos, face: &ShapeFace) -> u8 {
        if !self.ambient_occlusion || !face.is_shaded() {
            return 0;
        }
        let facing = face.facing();
        let forward = i32::from(face.lies_on(facing)) * facing.normal()[facing.axis()];
        occlusion::corners_in_plane(&self.masks.shell, voxel.to_array(), facing.axis(), forward)
    }

    /// Hides a face of a cube or a fluid, if there is one here and the model on that side covers it.
    fn hide_cube_face(&self, at: [i32; 3], face: Face, model: &Block, details: &mut Details) {
        let Some(voxel) = inside(at) else { return };
        let (id, side) = (self.id(at), &CUBE_FACES[face.index()]);
        let is_surface = face == Face::PosY && self.forms.is(id, FormSet::FLUIDS);
        let is_hidden = || match self.blocks.get(id) {
            Some(cube) => cube.is_face_hidden(side, model),
            None => model.light_stopping_sides().contains(face.opposite()),
        };
        if self.forms.is(id, FormSet::MERGED) && !is_surface && is_hidden() {
            details.hide(voxel, face);
        }
    }
}
