//! What builders make of stone, clay and sand.

use super::canvas::{Canvas, Ramp, Rgb, SIDE, Shades, positions, with_alpha};
use super::noise::{bumps, chance, pick};

/// Courses of bricks of a width and height that include their joints, each shifted by half a brick.
fn courses(seed: i32, [width, height]: [i32; 2], brick: Ramp, mortar: Ramp) -> Canvas {
    let grain = Shades::ranked(|x, y| bumps(seed, [6, 8], x, y) + 0.7 * chance(seed + 1, x, y));
    Canvas::solid(|x, y| {
        let (course, grain) = (y / height, grain.get(x, y));
        let along = (x + course % 2 * width / 2 + width / 4) % SIDE;
        let (across, down) = (along % width, y % height);
        if across == width - 1 || down == height - 1 {
            return mortar.shade(grain.signum());
        }
        let tone = pick(seed + 2, along / width, course, 3) - 1;
        let bevel = if across == 0 || down == 0 {
            2
        } else {
            -i32::from(across == width - 2 || down == height - 2)
        };
        brick.shade(tone + bevel + grain.clamp(-2, 1) * (height / 4) / 2)
    })
}

pub(super) fn bricks() -> Canvas {
    courses(
        221,
        [8, 4],
        Ramp([160, 82, 62], 0.07),
        Ramp([176, 164, 148], 0.05),
    )
}

pub(super) fn stone_bricks() -> Canvas {
    courses(
        231,
        [16, 8],
        Ramp([148, 146, 143], 0.05),
        Ramp([96, 95, 98], 0.06),
    )
}

pub(super) fn sandstone() -> Canvas {
    courses(
        241,
        [8, 8],
        Ramp([216, 196, 144], 0.03),
        Ramp([180, 156, 110], 0.04),
    )
}

pub(super) fn plaster() -> Canvas {
    let shades = Shades::ranked(|x, y| bumps(251, [4, 4], x + y, y) + 0.8 * chance(252, x, y));
    shades.painted(Ramp([230, 222, 204], 0.016))
}

/// Rows of tiles with round ends, each in the shadow of the row above.
pub(super) fn roof_tiles() -> Canvas {
    const TILE: [[i32; 4]; 4] = [
        [-2, -1, -1, -3],
        [1, 1, 0, -2],
        [1, 2, 1, -2],
        [-3, 1, 0, -4],
    ];
    Canvas::solid(|x, y| {
        let along = (x + y / 4 % 2 * 2) % SIDE;
        let tone = pick(261, along / 4, y / 4, 3) - 1;
        Ramp([168, 80, 58], 0.075).shade(TILE[y as usize % 4][along as usize % 4] + tone)
    })
}

/// A pale pane in a thin frame, with streaks of reflection. It is nearly white, to be tinted.
pub(super) fn glass(pane_alpha: u8) -> Canvas {
    let ramp = Ramp([214, 232, 238], 0.07);
    Canvas::from_fn(|x, y| {
        let is_streak = matches!((x + y, x), (6, 2..=4) | (9, 2..=7) | (24, 11..=13));
        match (x.min(y), x.max(y)) {
            (_, 15) => with_alpha(ramp.shade(-3 + pick(271, x / 3, y / 3, 2)), 235),
            (0, _) => with_alpha(ramp.shade(pick(271, x / 3, y / 3, 2)), 235),
            _ if is_streak => with_alpha([250, 253, 255], pane_alpha.saturating_add(80)),
            _ => with_alpha(ramp.shade(0), pane_alpha),
        }
    })
}

pub(super) fn ice(colour: Rgb) -> Canvas {
    let shades = Shades::ranked(|x, y| bumps(281, [8, 2], x + y, y) + 0.2 * chance(282, x, y));
    let mut canvas = shades.painted(Ramp(colour, 0.03));
    let ramps = [Ramp([222, 238, 250], 0.03); 2];
    canvas.stamp((2, 2), &["....3", "...4.", ".45..", "3..3."], ramps);
    canvas.stamp(
        (9, 9),
        &["...3.", "3.4..", ".5...", "4....", "3...."],
        ramps,
    );
    for (x, y) in positions() {
        canvas.at(x, y)[3] = 190;
    }
    canvas
}
