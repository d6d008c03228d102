//! Wood, from the tree to the shelf.

use super::canvas::{Canvas, Ramp, Rgb, SIDE, Shades, positions};
use super::noise::{bumps, chance, pick};

/// Ridges between furrows that wander and break off.
pub(super) fn bark(colour: Rgb) -> Canvas {
    let mut shades = Shades::from_fn(|x, y| {
        (2.4 * bumps(131, [16, 3], x, y) + 0.6 * chance(132, x, y)) as i32 - 1
    });
    for (furrow, start) in (0..).zip([1, 5, 8, 12]) {
        let top = pick(133, furrow, 0, SIDE);
        for step in 0..13 {
            let x = start + i32::from((step + 3 * furrow) % 13 > 6);
            *shades.at(x, top + step) = if (1..12).contains(&step) { -3 } else { -2 };
            *shades.at(x + 1, top + step) = 1 + pick(134, furrow, step / 2, 2);
        }
    }
    shades.painted(Ramp(colour, 0.11)).with_mean(colour)
}

pub(super) fn birch_bark(colour: Rgb) -> Canvas {
    let shades = Shades::ranked(|x, y| bumps(141, [4, 16], x, y) + 0.3 * chance(142, x, y));
    let ramps = [Ramp([92, 86, 80], 0.2), Ramp([186, 180, 168], 0.05)];
    let mut canvas = shades.painted(Ramp([230, 226, 212], 0.022));
    canvas.stamp((1, 2), &["d3112d", ".d2d"], ramps);
    canvas.stamp((10, 5), &["c23d"], ramps);
    canvas.stamp((5, 9), &["dcd"], ramps);
    canvas.stamp((11, 11), &[".dc3d", "d21013"], ramps);
    canvas.stamp((3, 14), &["d3c"], ramps);
    canvas.with_mean(colour)
}

/// A sawn end: rings inside a rim of bark.
pub(super) fn rings(mut bark: Canvas, heartwood: Rgb) -> Canvas {
    for (x, y) in positions().filter(|&(x, y)| x % 15 > 0 && y % 15 > 0) {
        let (across, down) = ((2 * x - 15).abs(), (2 * y - 15).abs());
        // Squares with their corners cut off.
        let ring = across.max(down).max((across + down) * 2 / 3) / 2;
        let shade = [-3, 0, -2, 1, 0, -2, 1, -1, -3][ring as usize];
        let fleck = i32::from(chance(151, x, y) < 0.2);
        bark.put(x, y, Ramp(heartwood, 0.06).shade(shade - fleck));
    }
    bark
}

/// Four boards, with staggered ends.
pub(super) fn planks(colour: Rgb) -> Canvas {
    let grain = Shades::ranked(|x, y| bumps(161, [3, 16], x, y) + 0.25 * chance(162, x, y));
    let shades = Shades::from_fn(|x, y| {
        let board = (y / 4) as usize;
        let (along, tone) = ((x + [3, 11, 6, 14][board]) % SIDE, [0, -1, 1, 0][board]);
        match (along, y % 4) {
            (_, 3) => -5 + i32::from(grain.get(x, y) > 0),
            (0, _) => -4,
            (1, _) => tone + 2,
            (_, 0) => tone + 1 + grain.get(x, y) / 2,
            _ => tone + grain.get(x, y).clamp(-2, 1),
        }
    });
    shades.painted(Ramp(colour, 0.055))
}

/// Boards in a nailed frame with a brace.
pub(super) fn wooden_crate(colour: Rgb) -> Canvas {
    let is_frame = |x: i32, y: i32| x.min(y) < 2 || x.max(y) > 13 || (x + y - 15).abs() < 2;
    let mut canvas = planks(Ramp(colour, 0.1).shade(-2));
    for (x, y) in positions() {
        if is_frame(x, y) {
            let lit = i32::from(x.min(y) == 0 || !is_frame(x, y - 1));
            let shade = 2 * lit - 4 * i32::from(x.max(y) == 15) - pick(171, x / 2, y, 2);
            canvas.put(x, y, Ramp(colour, 0.06).shade(shade));
        } else if is_frame(x, y - 1) || is_frame(x - 1, y) {
            canvas.lighten(x, y, -3);
        }
    }
    for (x, y) in [(1, 1), (14, 1), (1, 14), (14, 14)] {
        canvas.put(x, y, [84, 82, 88]);
    }
    canvas
}

pub(super) fn bookshelf(colour: Rgb) -> Canvas {
    const COVERS: [Rgb; 5] = [
        [160, 56, 50],
        [58, 92, 150],
        [72, 124, 76],
        [196, 160, 84],
        [116, 72, 124],
    ];
    let wood = Ramp(colour, 0.07);
    let mut canvas = Canvas::solid(|x, y| match (x, y % 8) {
        (_, 0) => wood.shade(1 - pick(181, x / 3, y, 2)),
        (_, 7) | (0 | 15, _) => wood.shade(-1 - pick(181, x / 3, y / 2, 2)),
        _ => [48, 34, 26],
    });
    for (shelf, widths) in (0..).zip([[2, 1, 2, 2, 1, 2, 1, 2], [1, 2, 2, 1, 2, 2, 2, 1]]) {
        let mut left = 1;
        for (book, width) in (0..).zip(widths) {
            let cover = Ramp(COVERS[((book * 2 + shelf * 3) % 5) as usize], 0.12);
            let top = 2 + pick(182, book, shelf, 2);
            for (x, y) in positions().filter(|&(x, y)| x < width && (top..7).contains(&y)) {
                let band = if y == top + 1 && width == 2 { 3 } else { 0 };
                canvas.put(left + x, 8 * shelf + y, cover.shade(band - 2 * x));
            }
            left += width + i32::from(book == 4 - 2 * shelf);
        }
    }
    canvas
}
