//! Patterns that tile. They use only arithmetic that gives the same bits on every machine.

use super::canvas::{Grid, SIDE};

/// A number from 0 to 1 that looks random.
pub(super) fn chance(seed: i32, x: i32, y: i32) -> f32 {
    let hash = [seed, x, y].into_iter().fold(0x2f69_3b45, |hash: u32, it| {
        let mixed = (hash ^ it as u32).wrapping_mul(0x9e37_79b1);
        (mixed ^ mixed >> 15)
            .wrapping_mul(0x85eb_ca77)
            .rotate_left(13)
    });
    (hash.wrapping_mul(0xc2b2_ae35) >> 8) as f32 / (1 << 24) as f32
}

/// A whole number below `count`.
pub(super) fn pick(seed: i32, x: i32, y: i32, count: i32) -> i32 {
    (chance(seed, x, y) * count as f32) as i32
}

/// Smooth noise from 0 to 1, with so many bumps across and down the picture.
pub(super) fn bumps(seed: i32, counts: [i32; 2], x: i32, y: i32) -> f32 {
    bumps_between(seed, counts, x as f32, y as f32)
}

pub(super) fn bumps_between(seed: i32, [across, down]: [i32; 2], x: f32, y: f32) -> f32 {
    let locate = |position: f32, count: i32| {
        let scaled = position * count as f32 / SIDE as f32;
        let t = scaled - scaled.floor();
        (scaled.floor() as i32, t * t * (3.0 - 2.0 * t))
    };
    let ((left, s), (top, t)) = (locate(x, across), locate(y, down));
    let at = |x: i32, y: i32| chance(seed, x.rem_euclid(across), y.rem_euclid(down));
    let row = |y| at(left, y) + (at(left + 1, y) - at(left, y)) * s;
    row(top) + (row(top + 1) - row(top)) * t
}

/// A smooth wave from −1 to 1, which repeats every unit.
pub(super) fn wave(phase: f32) -> f32 {
    let saw = (phase - phase.floor()) * 2.0 - 1.0;
    4.0 * saw * (saw.abs() - 1.0)
}

/// The shortest way from one coordinate to another, which may cross an edge.
fn wrapped(from: i32, to: i32) -> i32 {
    (to - from + SIDE / 2).rem_euclid(SIDE) - SIDE / 2
}

fn squared_distance(a: (i32, i32), b: (i32, i32)) -> i32 {
    wrapped(a.0, b.0).pow(2) + wrapped(a.1, b.1).pow(2)
}

/// Points that lie at random but keep apart: each is the loneliest of a few tries.
pub(super) fn scatter(seed: i32, count: i32) -> Vec<(i32, i32)> {
    let mut points = Vec::new();
    for point in 0..count {
        let tries = (0..12).map(|it| (pick(seed, point, it, SIDE), pick(!seed, point, it, SIDE)));
        let room = |&at: &(i32, i32)| points.iter().map(|&it| squared_distance(it, at)).min();
        points.extend(tries.max_by_key(room));
    }
    points
}

/// One pixel of a picture that is divided among scattered points.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// Which point is nearest.
    pub(super) number: i32,
    /// The way from that point to the pixel.
    pub(super) offset: (i32, i32),
}

pub(super) fn cells(seed: i32, count: i32) -> Grid<Cell> {
    let points = scatter(seed, count);
    Grid::from_fn(|x, y| {
        let cells = (0..).zip(&points).map(|(number, point)| Cell {
            number,
            offset: (wrapped(point.0, x), wrapped(point.1, y)),
        });
        let nearest = cells.min_by_key(|cell| cell.offset.0.pow(2) + cell.offset.1.pow(2));
        nearest.expect("there is a point")
    })
}
