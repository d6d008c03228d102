//! Affine transforms. They are worked out in `f64`, with no fused step, and so alike everywhere.

use crate::{Aabb, Plane, Ray};

/// What a result is widened by, as a share of the magnitudes that went into it. It covers the
/// rounding to `f32`, and that of a plane test's four terms.
const MARGIN: f64 = 4.0 * f32::EPSILON as f64;

/// An affine map from a tree's own space to the world's. It may rotate, scale, shear and mirror.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Where the unit vectors along x, y and z go.
    pub axes: [[f32; 3]; 3],
    /// Where the origin goes.
    pub translation: [f32; 3],
}

impl Transform {
    /// Leaves everything where it is.
    pub const IDENTITY: Self = Self::from_translation([0.0; 3]);

    /// Only moves.
    pub const fn from_translation(translation: [f32; 3]) -> Self {
        Self {
            axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            translation,
        }
    }
}

impl From<[[f32; 3]; 4]> for Transform {
    /// From the four columns of a matrix, as glam's `Affine3A::to_cols_array_2d` gives them.
    fn from([x, y, z, translation]: [[f32; 3]; 4]) -> Self {
        Self {
            axes: [x, y, z],
            translation,
        }
    }
}

type Vector = [f64; 3];

fn widen(vector: [f32; 3]) -> Vector {
    vector.map(f64::from)
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross([ax, ay, az]: Vector, [bx, by, bz]: Vector) -> Vector {
    [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]
}

/// How far a box extends from the origin along each axis.
fn reach(bounds: Aabb) -> Vector {
    [0, 1, 2].map(|axis| f64::from(bounds.max[axis].max(-bounds.min[axis])))
}

/// A transform that is finite and can be undone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub(super) transform: Transform,
    /// The rows of the inverse of its axes.
    inverse: [Vector; 3],
}

impl Placement {
    pub(super) fn new(transform: Transform) -> Option<Self> {
        let [x, y, z] = transform.axes.map(widen);
        let determinant = dot(x, cross(y, z));
        let inverse = [cross(y, z), cross(z, x), cross(x, y)];
        let inverse = inverse.map(|row| row.map(|value| value / determinant));
        let mut numbers = inverse
            .iter()
            .flatten()
            .copied()
            .chain(widen(transform.translation));
        let is_finite = determinant.is_finite() && numbers.all(f64::is_finite);
        is_finite.then_some(Self { transform, inverse })
    }

    /// A box in the world that holds one in the tree's space.
    pub(super) fn bounds_in_world(&self, bounds: Aabb) -> Aabb {
        let Transform { axes, translation } = self.transform;
        let (min, max, mut world) = (widen(bounds.min), widen(bounds.max), bounds);
        for (axis, shift) in widen(translation).into_iter().enumerate() {
            let row = widen(axes.map(|column| column[axis]));
            let ends = [0, 1, 2].map(|at| (row[at] * min[at], row[at] * max[at]));
            let low: f64 = ends.iter().map(|(a, b)| a.min(*b)).sum();
            let high: f64 = ends.iter().map(|(a, b)| a.max(*b)).sum();
            let margin = MARGIN * (dot(row.map(f64::abs), reach(bounds)) + shift.abs());
            world.min[axis] = (low + shift - margin) as f32;
            world.max[axis] = (high + shift + margin) as f32;
        }
        world
    }

    /// The same ray in the tree's space. A distance along it names the same point as before.
    #[inline]
    pub(super) fn ray_in_tree(&self, ray: Ray) -> Ray {
        let (origin, shift) = (widen(ray.origin), widen(self.transform.translation));
        let offset = [0, 1, 2].map(|axis| origin[axis] - shift[axis]);
        Ray {
            origin: self.inverse.map(|row| dot(row, offset) as f32),
            direction: self
                .inverse
                .map(|row| dot(row, widen(ray.direction)) as f32),
            ..ray
        }
    }

    /// The same half-space in the space of a tree with these bounds, grown by what rounding could
    /// take from it.
    pub(super) fn plane_in_tree(&self, plane: Plane, bounds: Aabb) -> Plane {
        let Transform { axes, translation } = self.transform;
        let world_normal = widen(plane.normal);
        let normal = axes.map(|column| dot(world_normal, widen(column)));
        let offset = f64::from(plane.offset) + dot(world_normal, widen(translation));
        let margin = MARGIN * (dot(normal.map(f64::abs), reach(bounds)) + offset.abs());
        Plane {
            normal: normal.map(|slope| slope as f32),
            offset: (offset + margin) as f32,
        }
    }
}
