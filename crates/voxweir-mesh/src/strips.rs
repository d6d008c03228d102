//! The strips that fill the gaps between a fluid's lowered surface and what stands higher.
//!
//! An *outer* strip raises a side of the fluid to the top of its voxel. An *inner* strip is the step up
//! to a higher neighbour. It belongs to the lower voxel, so a chunk with no surface needs none.

use voxweir_voxel::{BlockId, Face, ShapeBox, ShapeFace, VoxelPos};

use crate::{Quad, ShapeQuad};

/// The upright sides.
pub(crate) const SIDES: [Face; 4] = [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ];

/// The height of a voxel, in sixteenths.
pub(crate) const FULL: u8 = 16;

fn place(side: Face) -> usize {
    side.axis() + usize::from(side.is_positive())
}

/// The strips of a fluid of this height, in the order of their numbers.
pub(crate) fn faces(height: u8) -> impl Iterator<Item = ShapeFace> {
    let up_to = move |top: u8| ShapeBox::in_sixteenths([0, height as i8, 0], [16, top as i8, 16]);
    let inward = |face: ShapeFace| {
        face.reversed()
            .with_slot(face.facing().opposite().index() as u8)
    };
    let inner = (height + 1..=FULL).rev();
    let inner = inner.flat_map(move |top| SIDES.map(|side| inward(up_to(top).face(side))));
    SIDES
        .map(|side| up_to(FULL).face(side))
        .into_iter()
        .chain(inner)
}

/// The step from a voxel's surface up to the neighbour on one side, which is `top` sixteenths high.
pub(crate) fn inner(voxel: VoxelPos, side: Face, top: u8, block: BlockId) -> ShapeQuad {
    let number = SIDES.len() * usize::from(1 + FULL - top) + place(side);
    ShapeQuad::new(voxel, number, side.opposite(), block)
}

/// A strip over each voxel in the top row of an upright quad.
pub(crate) fn outer(quad: Quad) -> impl Iterator<Item = ShapeQuad> {
    (0..quad.width()).map(move |step| {
        let mut at = quad.position().to_array();
        at[Quad::axes(quad.face())[0]] += step;
        let voxel = VoxelPos::new(at[0], at[1] + quad.height() - 1, at[2]);
        ShapeQuad::new(voxel, place(quad.face()), quad.face(), quad.block())
    })
}
