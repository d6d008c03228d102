//! Chooses the plane that divides some faces, and divides them.

use voxweir_voxel::CHUNK_SIZE;

use super::piece::Piece;
use crate::ShapeTable;

/// A point this near to a plane lies in it. Shapes are kept to 1/4096 of a voxel.
const THICKNESS: f32 = 1.0 / 1024.0;

/// One cut costs as much as this many faces of imbalance.
const CUT_COST: i32 = 8;

/// How many faces of a voxel are tried as the divider, which bounds the time for a large model.
const MOST_TRIES: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    normal: [f32; 3],
    offset: f32,
}

impl Plane {
    pub(super) fn through(point: [f32; 3], normal: [f32; 3]) -> Self {
        let offset = dot(point, normal);
        Self { normal, offset }
    }

    #[inline]
    pub(super) fn height_of(&self, point: [f32; 3]) -> f32 {
        dot(point, self.normal) - self.offset
    }

    pub(super) fn looks_like(&self, other: Self) -> bool {
        dot(self.normal, other.normal) > 0.0
    }

    fn is(&self, other: Self) -> bool {
        (self.normal, self.offset) == (other.normal, other.offset)
    }
}

#[inline]
fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// A plane, the pieces in it, and those behind it and in front. There must be some pieces.
pub(super) fn divide(
    pieces: Vec<Piece>,
    table: &ShapeTable,
) -> (Plane, Vec<Piece>, [Vec<Piece>; 2]) {
    let (mut within, mut sides) = (Vec::new(), [Vec::new(), Vec::new()]);
    if pieces.iter().all(|piece| piece.plane.is(pieces[0].plane)) {
        return (pieces[0].plane, pieces, sides);
    }
    if let Some((axis, at)) = best_grid_plane(&pieces) {
        for piece in pieces {
            match (piece.low[axis] < at, piece.high[axis] > at) {
                (false, false) => within.push(piece),
                (true, true) => piece.cut(axis, at, table, &mut sides),
                (_, is_in_front) => sides[usize::from(is_in_front)].push(piece),
            }
        }
        let normal = [0, 1, 2].map(|other| f32::from(other == axis));
        return (Plane::through([at.into(); 3], normal), within, sides);
    }

    // All are inside one voxel, where nothing can be cut. A face that crosses goes where most of it is.
    let span = |plane: Plane, piece: &Piece| {
        let heights = piece.corners(table).map(|corner| plane.height_of(corner));
        [f32::min, f32::max].map(|pick| heights.into_iter().fold(heights[0], pick))
    };
    let crossings = |index: &usize| {
        let spans = pieces.iter().map(|piece| span(pieces[*index].plane, piece));
        spans
            .filter(|&[low, high]| low < -THICKNESS && high > THICKNESS)
            .count()
    };
    let tries = (0..pieces.len()).step_by(pieces.len().div_ceil(MOST_TRIES));
    let divider = tries.min_by_key(crossings).unwrap_or_default();
    let plane = pieces[divider].plane;
    for (index, piece) in pieces.into_iter().enumerate() {
        match span(plane, &piece) {
            [low, high] if index == divider || low.abs().max(high.abs()) <= THICKNESS => {
                within.push(piece)
            }
            [low, high] => sides[usize::from(low + high > 0.0)].push(piece),
        }
    }
    (plane, within, sides)
}

/// The axis and the coordinate of the cheapest plane between voxels that holds a piece or has some on
/// both sides.
fn best_grid_plane(pieces: &[Piece]) -> Option<(usize, u8)> {
    let mut best = None::<(i32, usize, u8)>;
    for axis in 0..3 {
        // For each plane, the pieces that start there, end there and lie in it.
        let mut counts = [[0_i32; 3]; CHUNK_SIZE + 1];
        let (mut first, mut last) = (u8::MAX, 0);
        for piece in pieces {
            let (low, high) = (piece.low[axis], piece.high[axis]);
            (first, last) = (first.min(low), last.max(high));
            if low == high {
                counts[usize::from(low)][2] += 1;
            } else {
                counts[usize::from(low)][0] += 1;
                counts[usize::from(high)][1] += 1;
            }
        }
        let (mut behind, mut cut) = (0, 0);
        for at in first..last + 1 {
            let [starting, ending, lying] = counts[usize::from(at)];
            (behind, cut) = (behind + ending, cut - ending);
            let in_front = pieces.len() as i32 - behind - cut - lying;
            let cost = CUT_COST * cut + (behind - in_front).abs() - lying;
            if (lying > 0 || first < at && at < last) && best.is_none_or(|best| cost < best.0) {
                best = Some((cost, axis, at));
            }
            (behind, cut) = (behind + lying, cut + starting);
        }
    }
    best.map(|(_, axis, at)| (axis, at))
}
