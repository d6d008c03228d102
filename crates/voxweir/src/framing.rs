//! Chooses the side from which a scene is first seen.
//!
//! A room with two walls covers as much of the picture from behind them as from within. What differs is
//! the detail, so a coarse picture is traced from each corner, and its edges are counted.

use voxweir_render::Camera;
use voxweir_voxel::{BlockBox, BlockId, Face, Model, Ray, RayCast};

const PIXELS_A_SIDE: u32 = 48;

/// Another corner must show this much more to be chosen over the sunlit one, which most models face.
const ADVANTAGE: f64 = 1.2;

/// A wider scene is a landscape, which has no back, and its rays would be slow.
const WIDEST: u64 = 1024;

/// A camera that sees all of `bounds`, from the corner that shows most of the model.
pub(crate) fn frame(model: &Model, bounds: BlockBox, size: [u32; 2]) -> Camera {
    let mut best = Camera::framing(bounds, size);
    if bounds.size().into_iter().any(|length| length > WIDEST) {
        return best;
    }
    let sunlit = best.yaw;
    let mut most = edges_seen(model, bounds, sunlit) * ADVANTAGE;
    for yaw in [90.0, -90.0, 180.0].map(|turn| sunlit + turn) {
        let edges = edges_seen(model, bounds, yaw);
        if edges > most {
            (best, most) = (Camera::framing_from(yaw, bounds, size), edges);
        }
    }
    best
}

/// What a pixel shows. Two that are equal lie on one flat patch of one colour.
#[derive(Clone, Copy, PartialEq)]
struct Surface {
    block: BlockId,
    face: Face,
    plane: i32,
}

fn edges_seen(model: &Model, bounds: BlockBox, yaw: f64) -> f64 {
    let size = [PIXELS_A_SIDE; 2];
    let camera = Camera::framing_from(yaw, bounds, size);
    let row = |y| (0..PIXELS_A_SIDE).map(move |x| camera.ray_through([x, y], size));
    let picture: Vec<_> = (0..PIXELS_A_SIDE)
        .flat_map(row)
        .map(|direction| surface_along(model, bounds, camera.position, direction))
        .collect();
    let width = PIXELS_A_SIDE as usize;
    let across = (picture.chunks(width)).flat_map(|row| row.iter().zip(&row[1..]));
    let down = picture.iter().zip(&picture[width..]);
    // The outline is as long from behind as from the front.
    let is_edge = |(a, b): &(&Option<_>, &Option<_>)| a.is_some() && b.is_some() && a != b;
    across.chain(down).filter(is_edge).count() as f64
}

fn surface_along(
    model: &Model,
    bounds: BlockBox,
    eye: [f64; 3],
    direction: [f64; 3],
) -> Option<Surface> {
    // Only the part of the ray within the box is walked.
    let (mut enters, mut leaves) = (0.0_f64, f64::INFINITY);
    for axis in 0..3 {
        let [low, high] = [(bounds.min(), 0.0), (bounds.max(), 1.0)].map(|(corner, side)| {
            (f64::from(corner.to_array()[axis]) + side - eye[axis]) / direction[axis]
        });
        (enters, leaves) = (enters.max(low.min(high)), leaves.min(low.max(high)));
    }
    let start = Ray::new(eye, direction)?.point_at(enters - 1.0);
    let block_at = |position| Some(model.get(position));
    let cast = Ray::new(start, direction)?.cast(leaves - enters + 1.0, block_at, |it| !it.is_air());
    let RayCast::Hit(hit) = cast else {
        return None;
    };
    hit.face.map(|face| Surface {
        block: hit.block,
        face,
        plane: hit.position.to_array()[face.axis()],
    })
}

#[cfg(test)]
mod tests {
    use voxweir_voxel::{BlockPos, ModelBuilder};

    use super::*;

    /// A floor with a pattern, and walls on two sides or on none.
    fn room(walls: Option<[i32; 2]>) -> Model {
        let mut room = ModelBuilder::new();
        for [x, y, z] in (0..24 * 24 * 20).map(|n| [n % 24, n / 24 / 24, n / 24 % 24]) {
            let position = BlockPos::new(x, y, z);
            if walls.is_some_and(|walls| x == walls[0] || z == walls[1]) {
                room.set(position, BlockId::new(1));
            } else if y == 0 {
                room.set(position, BlockId::new(2 + (x / 2 + z / 2) as u16 % 2));
            }
        }
        room.build()
    }

    #[test]
    fn a_room_is_seen_from_its_open_corner() {
        for walls in [[0, 0], [0, 23], [23, 0], [23, 23]] {
            let room = room(Some(walls));
            let [x, _, z] = frame(&room, room.bounds().unwrap(), [160, 90]).position;
            assert_eq!([x > 12.0, z > 12.0], walls.map(|wall| wall == 0));
        }
    }

    #[test]
    fn a_scene_with_no_back_is_seen_from_the_sunlit_side() {
        let floor = room(None);
        let bounds = floor.bounds().unwrap();
        assert_eq!(
            frame(&floor, bounds, [160, 90]),
            Camera::framing(bounds, [160, 90])
        );
    }
}
