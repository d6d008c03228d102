//! How much of a block's side its faces cover, in sixteenths.

use super::ShapeFace;
use super::units::{BLOCK, SIXTEENTH};
use crate::Face;

/// A bit for each of the 16 × 16 squares of a side that some face covers wholly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cover([u16; 16]);

impl Cover {
    pub(super) const FULL: Self = Self([u16::MAX; 16]);

    /// Only upright rectangles that lie on the side and look outward count.
    pub(super) fn of<'a>(faces: impl Iterator<Item = &'a ShapeFace>, side: Face) -> Self {
        let mut rows = [0; 16];
        for face in faces.filter(|face| face.facing() == side && face.lies_on(side)) {
            let ([u, v], [us, vs]) = (across(side), spans(face, side));
            let has_corner = |a, b| face.corners.iter().any(|at| [at[u], at[v]] == [a, b]);
            if us.iter().all(|&a| vs.iter().all(|&b| has_corner(a, b))) {
                let inward = |[low, high]: [i16; 2]| squares(low + SIXTEENTH - 1, high);
                let (columns, lines) = (inward(us), inward(vs));
                for (line, row) in rows.iter_mut().enumerate() {
                    *row |= columns * (lines >> line & 1);
                }
            }
        }
        Self(rows)
    }

    /// Whether it hides a face that belongs to the block across it, for which this is `side`.
    pub(super) fn lies_over(&self, face: &ShapeFace, side: Face) -> bool {
        if self.0 == [0; 16] || !face.lies_on(side) {
            return *self == Self::FULL;
        }
        let outward = |[low, high]: [i16; 2]| match low < 0 || high > BLOCK {
            true => u16::MAX,
            false => squares(low, high + SIXTEENTH - 1),
        };
        let [columns, lines] = spans(face, side).map(outward);
        let mut rows = self.0.iter().enumerate();
        rows.all(|(line, row)| lines >> line & 1 == 0 || row & columns == columns)
    }
}

fn across(side: Face) -> [usize; 2] {
    [1, 2].map(|step| (side.axis() + step) % 3)
}

/// The least and the greatest coordinate of a face, along each axis of a side.
fn spans(face: &ShapeFace, side: Face) -> [[i16; 2]; 2] {
    across(side).map(|axis| {
        let [a, b, c, d] = face.corners.map(|corner| corner[axis]);
        [a.min(b).min(c).min(d), a.max(b).max(c).max(d)]
    })
}

/// A bit for each square from the one that holds `low` up to the one that holds `high`, which is left out.
fn squares(low: i16, high: i16) -> u16 {
    let below = |length: i16| ((1u32 << (length.clamp(0, BLOCK) / SIXTEENTH)) - 1) as u16;
    below(high) & !below(low)
}
