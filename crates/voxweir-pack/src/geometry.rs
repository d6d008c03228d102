//! From coated faces to a cube or a model, with a coat for each texture slot.

use std::collections::HashMap;

use voxweir_voxel::{Face, ShapeFace};

use crate::coat::{Coat, Window};
use crate::quad::{area, window_along, window_on_cube};

/// How far, in blocks, a face is lifted off one with the same corners, so that it is the one that shows.
const LIFT: f32 = 1.0 / 1024.0;
const MAX_SLOTS: usize = 256;

pub(crate) type Coated = (ShapeFace, Coat);

/// The coats of the six sides, if the faces are whole sides of the block and leave none open.
pub(crate) fn as_cube(faces: &[Coated]) -> Option<Vec<Coat>> {
    let mut sides = [const { None::<Coat> }; 6];
    for (face, coat) in faces {
        let coat = coat.clone().with_window(window_on_cube(face)?);
        match &mut sides[face.facing().index()] {
            Some(below) => below.cover_with(coat),
            empty => *empty = Some(coat),
        }
    }
    sides.into_iter().collect()
}

/// The game draws a face over an earlier one with the same corners. Here the two become one where they can.
pub(crate) fn with_overlays_merged(faces: Vec<Coated>) -> Vec<Coated> {
    let (mut merged, mut places) = (Vec::<Coated>::new(), HashMap::new());
    for (face, coat) in faces {
        let mut corners = face.corners().map(|corner| corner.map(f32::to_bits));
        corners.sort_unstable();
        let place = *places
            .entry((corners, face.facing()))
            .or_insert(merged.len());
        match merged.get_mut(place) {
            None => merged.push((face, coat)),
            Some((first, below))
                if window_along(&face, first.corners()) == Some(Window::new(first.uvs())) =>
            {
                below.cover_with(coat);
            }
            Some(_) if coat.has_picture() => merged.push((lifted(face), coat)),
            Some(_) => {}
        }
    }
    merged
}

fn lifted(face: ShapeFace) -> ShapeFace {
    let normal = face.normal();
    let lift =
        |at: [f32; 3]| std::array::from_fn(|it| (at[it] + LIFT * normal[it]).clamp(-1.0, 2.0));
    ShapeFace::new(face.corners().map(lift))
        .with_uvs(face.uvs())
        .with_shading(face.is_shaded())
        .with_culling_side(face.culling_side())
}

/// For each side, the coat that most of the faces toward it have, which is what shows from afar.
/// `None` if there are no faces.
pub(crate) fn main_coats(faces: &[Coated]) -> Option<Vec<Coat>> {
    let main = |side: Option<Face>| {
        let toward = faces
            .iter()
            .filter(|it| side.is_none_or(|side| it.0.facing() == side));
        let mut areas = HashMap::new();
        for (face, coat) in toward.clone() {
            *areas.entry(coat).or_insert(0.0) += area(face);
        }
        let coats = toward.map(|(_, coat)| coat);
        coats.min_by(|a, b| f32::total_cmp(&areas[b], &areas[a]))
    };
    let overall = main(None)?;
    Some(
        Face::ALL
            .map(|side| main(Some(side)).unwrap_or(overall).clone())
            .into(),
    )
}

/// Gives each face the slot of its coat, and adds the coats that the six sides lack.
pub(crate) fn with_slots(faces: Vec<Coated>, coats: &mut Vec<Coat>) -> Vec<ShapeFace> {
    let slotted = |(face, coat): Coated| {
        let side = face.facing().index();
        let known = [side]
            .into_iter()
            .chain(0..coats.len())
            .find(|&it| coats[it] == coat);
        let slot = known.unwrap_or_else(|| {
            if coats.len() == MAX_SLOTS {
                return side;
            }
            coats.push(coat);
            coats.len() - 1
        });
        face.with_slot(slot as u8)
    };
    faces.into_iter().map(slotted).collect()
}
