//! Finds the chunks in a frustum, in the order in which they are drawn.
//!
//! The walk takes the eye's side of each node first. So no chunk hides one that came before it,
//! whatever their levels, which distance alone does not ensure. The order depends only on the keys
//! and the eye, so a picture never depends on the order of arrival.

use glam::{I64Vec3, IVec3};

use super::frustum::{Frustum, Overlap};
use super::octree::{Brick, Cell, Octree};

/// A chunk that has a mesh, in an octet that the frustum reaches.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) cell: Cell,
    /// Whether its whole octet is in the frustum, so that it needs no test of its own.
    pub(super) is_inside: bool,
}

/// Appends the candidates, from front to back.
pub(super) fn walk(octree: &mut Octree, frustum: &Frustum, found: &mut Vec<Candidate>) {
    let (bricks, eye) = (&octree.bricks[..], frustum.eye_block());
    // The walk meets bricks one at a time. Reading them all in order first is far cheaper than
    // waiting for each, since there is one cache line of them for every dozen chunks.
    std::hint::black_box(bricks.iter().fold(0, |sum, brick| sum ^ brick.occupied));
    // The roots form a grid, along each axis of which a line of sight only moves away from the eye.
    octree.roots.sort_unstable_by_key(|&root| {
        let (low, width) = cube_of(&bricks[root as usize]);
        let steps = low / width - eye.div_euclid(I64Vec3::splat(width));
        (steps.abs().to_array(), steps.to_array())
    });
    let mut walk = Walk {
        bricks,
        frustum,
        eye,
        found,
    };
    for &root in &octree.roots {
        let brick = &bricks[root as usize];
        let (low, width) = cube_of(brick);
        let half = width / 2;
        for octet in nearest_first(brick.occupied, walk.side_of(low + half)) {
            walk.octet(root, octet, low + corner(octet) * half, half / 2, false);
        }
    }
}

struct Walk<'a> {
    bricks: &'a [Brick],
    frustum: &'a Frustum,
    eye: I64Vec3,
    found: &'a mut Vec<Candidate>,
}

impl Walk<'_> {
    /// The octet's lowest block is `low`, and each of its chunks is `width` blocks wide.
    fn octet(&mut self, brick: u32, octet: u32, low: I64Vec3, width: i64, is_inside: bool) {
        let is_inside = is_inside
            || match self.frustum.overlap(low + width, width) {
                Overlap::None => return,
                Overlap::Part => false,
                Overlap::Whole => true,
            };
        let here = &self.bricks[brick as usize];
        let (shown, child) = (
            here.shown[octet as usize % 8],
            here.children[octet as usize % 8],
        );
        let deeper = self.bricks[child as usize].occupied;
        let side = self.side_of(low + width);
        let candidate = |octant| Candidate {
            cell: Cell::new(brick, octet * 8 + octant),
            is_inside,
        };
        if deeper == 0 {
            // Most octets are leaves. This has no branch for the processor to guess.
            let start = self.found.len();
            let order = &ORDERS[usize::from(turned(shown, side))];
            (self.found).extend(order.map(|turn| candidate(u32::from(turn) ^ side)));
            self.found.truncate(start + shown.count_ones() as usize);
            return;
        }
        for octant in nearest_first(shown | deeper, side) {
            if shown >> octant & 1 == 1 {
                self.found.push(candidate(octant));
            }
            if deeper >> octant & 1 == 1 {
                let low = low + corner(octant) * width;
                self.octet(child, octant, low, width / 2, is_inside);
            }
        }
    }

    /// The octant around a point that holds the eye.
    #[inline]
    fn side_of(&self, centre: I64Vec3) -> u32 {
        self.eye.cmpge(centre).bitmask()
    }
}

/// For each byte, the numbers of its set bits in rising order.
const ORDERS: [[u8; 8]; 256] = {
    let mut orders = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bits, mut count) = (byte, 0);
        while bits != 0 {
            orders[byte][count] = bits.trailing_zeros() as u8;
            (bits, count) = (bits & (bits - 1), count + 1);
        }
        byte += 1;
    }
    orders
};

/// Moves each bit `octant` to `octant ^ side`, which is that octant's turn.
#[inline]
fn turned(mut octants: u8, side: u32) -> u8 {
    for (step, lower) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        let shift = side & step;
        octants = (octants & lower) << shift | (octants & !lower) >> shift;
    }
    octants
}

#[inline]
fn nearest_first(octants: u8, side: u32) -> impl Iterator<Item = u32> {
    let order = &ORDERS[usize::from(turned(octants, side))][..octants.count_ones() as usize];
    order.iter().map(move |&turn| u32::from(turn) ^ side)
}

#[inline]
fn corner(octant: u32) -> I64Vec3 {
    [0, 1, 2].map(|axis| i64::from(octant >> axis & 1)).into()
}

/// A brick's lowest block, and its width in blocks.
fn cube_of(brick: &Brick) -> (I64Vec3, i64) {
    let width = 4 * i64::from(brick.name.width());
    let low = IVec3::from(brick.name.coords()).as_i64vec3() * width;
    (low, width)
}
