//! From a model's elements to faces in a block.

use std::array::from_fn;

use voxweir_voxel::{Face, ShapeBox, ShapeFace, Turn};

use crate::blockstate::Choice;
use crate::coat::Window;
use crate::model::{Element, ElementFace, Rotation};

type Point = [f32; 3];

/// An element's face, rotated with its element and turned with its model.
pub(crate) fn placed(element: &Element, face: &ElementFace, choice: &Choice) -> ShapeFace {
    let corners = unit_corners(face.side).map(|corner| corner_of(element, corner));
    let mut uvs = match face.uv.map(|uv| uv.map(|it| it / 16.0)) {
        Some([left, top, right, bottom]) => {
            [[left, top], [left, bottom], [right, bottom], [right, top]]
        }
        None => corners.map(|corner| projected(corner, face.side)),
    };
    uvs.rotate_left(face.quarters.into());
    if choice.locks_uv {
        let side = choice.turn.face(face.side);
        uvs = uvs.map(|uv| projected(turned(on_side(uv, face.side), choice.turn), side));
    }
    // A shape may reach one block past its own.
    let within_reach = |value: f32| value.clamp(-1.0, 2.0);
    let corners = corners.map(|it| turned(rotated(it, element), choice.turn).map(within_reach));
    let placed = ShapeFace::new(corners)
        .with_uvs(uvs.map(|uv| uv.map(within_reach)))
        .with_shading(element.is_shaded);
    match face.culling_side {
        Some(side) => placed.with_culling_side(Some(choice.turn.face(side))),
        None => placed,
    }
}

/// The part of the block that holds an element, unless that is flat.
pub(crate) fn bounds(element: &Element, turn: Turn) -> Option<ShapeBox> {
    let corners = [Face::NegX, Face::PosX].map(unit_corners).concat();
    let corners = corners
        .into_iter()
        .map(|it| turned(rotated(corner_of(element, it), element), turn));
    let end = |start, pick: fn(f32, f32) -> f32| {
        from_fn(|axis| {
            corners
                .clone()
                .map(|it| it[axis])
                .fold(start, pick)
                .clamp(0.0, 1.0)
        })
    };
    let cuboid = ShapeBox::new(end(1.0, f32::min), end(0.0, f32::max));
    let is_thick = |axis: usize| {
        element.from[axis] != element.to[axis] && cuboid.min()[axis] < cuboid.max()[axis]
    };
    (0..3).all(is_thick).then_some(cuboid)
}

/// If a face is a whole side of the block, the part of its picture that a cube's face must show there.
pub(crate) fn window_on_cube(face: &ShapeFace) -> Option<Window> {
    window_along(face, unit_corners(face.facing()))
}

/// If a face has these corners, starting from any of them, its place in the picture at each.
pub(crate) fn window_along(face: &ShapeFace, corners: [Point; 4]) -> Option<Window> {
    let (own, mut uvs) = (face.corners(), face.uvs());
    let shift = (0..4).find(|shift| (0..4).all(|at| own[(at + shift) % 4] == corners[at]))?;
    uvs.rotate_left(shift);
    Some(Window::new(uvs))
}

/// How the picture on one side of a cube lies once the cube has been turned.
pub(crate) fn window_after(side: Face, turn: Turn) -> Window {
    let face = turned_face(ShapeBox::WHOLE.face(side), turn);
    window_on_cube(&face).unwrap_or(Window::WHOLE)
}

/// The face takes its picture along.
pub(crate) fn turned_face(face: ShapeFace, turn: Turn) -> ShapeFace {
    ShapeFace::new(face.corners().map(|corner| turned(corner, turn))).with_uvs(face.uvs())
}

pub(crate) fn area(face: &ShapeFace) -> f32 {
    let [a, b, c, _] = face.corners();
    let length = |from: Point, to: Point| {
        (0..3)
            .map(|it| (to[it] - from[it]).powi(2))
            .sum::<f32>()
            .sqrt()
    };
    length(a, b) * length(b, c)
}

fn unit_corners(side: Face) -> [Point; 4] {
    ShapeBox::WHOLE.face(side).corners()
}

fn corner_of(element: &Element, unit: Point) -> Point {
    from_fn(|axis| [element.from, element.to][usize::from(unit[axis] > 0.5)][axis] / 16.0)
}

/// The top left corner of a side, and the ways in which u and v grow.
fn frame_of(side: Face) -> [Point; 3] {
    let [origin, below, _, right] = unit_corners(side);
    let toward = |corner: Point| from_fn(|axis| corner[axis] - origin[axis]);
    [origin, toward(right), toward(below)]
}

fn projected(point: Point, side: Face) -> [f32; 2] {
    let [origin, u, v] = frame_of(side);
    [u, v].map(|way| {
        (0..3)
            .map(|axis| (point[axis] - origin[axis]) * way[axis])
            .sum()
    })
}

fn on_side(uv: [f32; 2], side: Face) -> Point {
    let [origin, u, v] = frame_of(side);
    from_fn(|axis| origin[axis] + uv[0] * u[axis] + uv[1] * v[axis])
}

fn turned(point: Point, turn: Turn) -> Point {
    let mut turned = point;
    for (side, value) in [Face::PosX, Face::PosY, Face::PosZ].into_iter().zip(point) {
        let image = turn.face(side);
        turned[image.axis()] = if image.is_positive() {
            value
        } else {
            1.0 - value
        };
    }
    turned
}

fn rotated(point: Point, element: &Element) -> Point {
    let Some(Rotation {
        origin,
        degrees,
        rescales,
    }) = element.rotation
    else {
        return point;
    };
    let mut result = origin.map(|it| it / 16.0);
    for axis in 0..3 {
        let mut image: Point = from_fn(|it| f32::from(it == axis));
        for (about, angle) in degrees.into_iter().enumerate() {
            let ((sine, cosine), a, b) = (
                angle.to_radians().sin_cos(),
                (about + 1) % 3,
                (about + 2) % 3,
            );
            (image[a], image[b]) = (
                image[a] * cosine - image[b] * sine,
                image[a] * sine + image[b] * cosine,
            );
        }
        // Rescaling stretches each axis until it spans as much of the block as it did.
        let longest = image.iter().fold(0.0, |most, it| it.abs().max(most));
        let length = (point[axis] - origin[axis] / 16.0) / if rescales { longest } else { 1.0 };
        result = from_fn(|it| result[it] + length * image[it]);
    }
    result
}
