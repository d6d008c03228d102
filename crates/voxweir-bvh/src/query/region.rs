//! The items in a box or a frustum.

use super::Flow;
use super::stack::{Room, Stack, WALK};
use crate::node::{CHILD, FACES, Node, UPPER};
use crate::simd::{LANES, SetBits, Simd, Vector, dispatch};
use crate::{Aabb, Bvh};

/// A half-space: the points where `dot(normal, point) + offset >= 0`.
///
/// The normal points inwards, and need not be a unit vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// The direction in which the half-space lies.
    pub normal: [f32; 3],
    /// The value of the plane's equation at the origin.
    pub offset: f32,
}

impl From<[f32; 4]> for Plane {
    /// From the coefficients of `a x + b y + c z + d >= 0`, as the rows of a projection give them.
    fn from([a, b, c, offset]: [f32; 4]) -> Self {
        Self {
            normal: [a, b, c],
            offset,
        }
    }
}

/// Marks a node on the stack that is wholly inside the region. No node's index has this bit.
const INSIDE: u32 = 1 << 31;

/// The slots whose boxes overlap one that is given as an entry's words.
#[inline(always)]
pub(super) fn overlapping_slots<S: Simd>(simd: S, node: &Node, words: &[f32; LANES]) -> u32 {
    // A face and the opposite one of the other box, one of them negated, add up to the gap between
    // them. Rounding never changes the sign of a sum.
    let mut widest_gap = node.row(simd, 0) + simd.splat(words[UPPER]);
    for face in &FACES[1..] {
        widest_gap = widest_gap.max(node.row(simd, *face) + simd.splat(words[face ^ UPPER]));
    }
    widest_gap.less_or_equal(simd.splat(0.0))
}

/// The occupied slots that no plane rules out, and the slots that are inside every plane.
#[inline(always)]
fn classify<S: Simd>(simd: S, node: &Node, planes: &[Plane]) -> (u32, u32) {
    let zero = simd.splat(0.0);
    let (mut visible, mut inside) = (node.occupied(simd), u32::MAX);
    for plane in planes {
        let (mut highest, mut lowest) = (simd.splat(plane.offset), simd.splat(plane.offset));
        for (axis, slope) in plane.normal.into_iter().enumerate() {
            let at_min = node.row(simd, axis) * simd.splat(slope);
            let at_max = node.row(simd, UPPER + axis) * simd.splat(-slope);
            highest = highest + at_min.max(at_max);
            lowest = lowest + at_min.min(at_max);
        }
        visible &= !highest.less(zero);
        inside &= zero.less_or_equal(lowest);
    }
    (visible, inside)
}

impl Bvh {
    /// Visits the id of every item whose box overlaps or touches `region`.
    ///
    /// The region may be infinite. One that is NaN or inverted holds nothing.
    pub fn overlapping<F: Flow>(&self, region: Aabb, mut visit: impl FnMut(u32) -> F) {
        if !(0..3).all(|axis| region.min[axis] <= region.max[axis]) {
            return;
        }
        let mut words = [0.0; LANES];
        for axis in 0..3 {
            // An infinite region would cancel the infinities of an empty slot.
            words[axis] = region.min[axis].max(f32::MIN);
            words[UPPER + axis] = -region.max[axis].min(f32::MAX);
        }
        dispatch!(self.path, simd => {
            self.visit_region(simd, &mut visit, #[inline(always)] |node| (overlapping_slots(simd, node, &words), 0))
        });
    }

    /// Visits the id of every item whose box is not wholly outside one of `planes`.
    ///
    /// There may be any number of planes, so a frustum can leave out its far one. As with any test
    /// of one plane at a time, a box just outside an edge of the frustum may be visited too.
    pub fn in_frustum<F: Flow>(&self, planes: &[Plane], mut visit: impl FnMut(u32) -> F) {
        dispatch!(self.path, simd => {
            self.visit_region(simd, &mut visit, #[inline(always)] |node| classify(simd, node, planes))
        });
    }

    /// `classify` returns the slots that touch the region, and slots that are known to be inside it.
    #[inline(always)]
    fn visit_region<S: Simd, F: Flow>(
        &self,
        simd: S,
        visit: &mut impl FnMut(u32) -> F,
        classify: impl Fn(&Node) -> (u32, u32),
    ) {
        let nodes = &*self.nodes;
        let mut room = Room::<u32, { WALK + LANES }>::uninit();
        let mut stack = Stack::new(&mut room);
        stack.push(self.root);
        while let Some(marked) = stack.pop() {
            let node = &nodes[(marked & !INSIDE) as usize];
            let (slots, inside) = if marked & INSIDE == 0 {
                classify(node)
            } else {
                (node.occupied(simd), u32::MAX)
            };
            let items = slots & node.items(simd);
            let (subtrees, children) = (slots ^ items, node.row(simd, CHILD));
            stack.push_lanes(children, subtrees & !inside);
            if subtrees & inside != 0 {
                stack.push_lanes(children.with_bits(!0, INSIDE), subtrees & inside);
            }
            for slot in SetBits(items) {
                if visit(node.child(slot)).stops() {
                    return;
                }
            }
        }
    }
}
