//! Soft ground, and what grows flat on it.

use super::canvas::{Canvas, Ramp, Rgb, SIDE, Shades};
use super::noise::{bumps, cells, chance, pick, scatter, wave};

pub(super) fn dirt(colour: Rgb) -> Canvas {
    let height = |x, y| bumps(71, [8, 8], x, y) + 0.5 * chance(72, x, y.rem_euclid(SIDE));
    let shades = Shades::ranked(|x, y| 1.6 * height(x, y) - 0.6 * height(x, y - 1));
    let ramps = [Ramp(colour, 0.085), Ramp([140, 128, 116], 0.09)];
    let mut canvas = shades.painted(ramps[0]);
    let lumps: [&[&str]; 4] = [
        &["ed", "--"],
        &["55", "43", "--"],
        &["d", "-"],
        &["65", "--"],
    ];
    for (place, lump) in scatter(73, 6).into_iter().zip(lumps.iter().cycle()) {
        canvas.stamp(place, lump, ramps);
    }
    canvas.with_mean(colour)
}

/// Short blades over soft patches.
pub(super) fn turf(seed: i32, colour: Rgb) -> Canvas {
    let mut shades = Shades::ranked(|x, y| bumps(seed, [8, 8], x, y) + chance(seed + 1, x, y));
    for (blade, (x, y)) in (0..).zip(scatter(seed + 2, 14)) {
        let lean = pick(seed + 3, blade, 0, 3) - 1;
        *shades.at(x + lean, y - 1) = 3;
        *shades.at(x, y) = 1;
        *shades.at(x, y + 1) = -2;
    }
    shades.painted(Ramp(colour, 0.066)).with_mean(colour)
}

pub(super) fn meadow(colour: Rgb) -> Canvas {
    let mut canvas = turf(85, colour);
    for (x, y) in scatter(89, 3) {
        canvas.put(x, y, [190, 200, 104]);
        canvas.lighten(x, y + 1, -1);
    }
    canvas.with_mean(colour)
}

/// Small cushions.
pub(super) fn moss(colour: Rgb) -> Canvas {
    let cells = cells(91, 16);
    let shades = Shades::ranked(|x, y| {
        let (across, down) = cells.get(x, y).offset;
        3.5 * chance(92, x, y) - (across * across + down * down + down) as f32 * 0.6
    });
    shades.painted(Ramp(colour, 0.075)).with_mean(colour)
}

/// Earth under a thick, ragged fringe of what grows on top.
pub(super) fn overgrown(mut earth: Canvas, top: &Canvas, seed: i32) -> Canvas {
    const DEPTHS: [i32; 16] = [8, 10, 9, 7, 8, 11, 10, 8, 7, 9, 8, 10, 12, 9, 8, 7];
    for x in 0..SIDE {
        let depth = DEPTHS[((x + seed) % SIDE) as usize];
        for y in 0..depth {
            *earth.at(x, y) = top.get(x, y / 2 + seed);
        }
        earth.lighten(x, 0, 1);
        earth.lighten(x, depth - 1, -1);
        earth.lighten(x, depth, -3);
        earth.lighten(x, depth + 1, -1);
    }
    earth
}

/// Fine grains in faint ripples.
pub(super) fn sand(colour: Rgb) -> Canvas {
    let shades = Shades::ranked(|x, y| {
        let ripple = wave((x + 3 * y) as f32 / 16.0 + 0.7 * bumps(101, [2, 2], x, y));
        0.3 * ripple + chance(102, x, y)
    });
    shades.painted(Ramp(colour, 0.033)).with_mean(colour)
}

pub(super) fn silt(colour: Rgb) -> Canvas {
    let shades = Shades::ranked(|x, y| bumps(111, [4, 6], x, y) + 0.55 * chance(112, x, y));
    let ramp = Ramp(colour, 0.04);
    let mut canvas = shades.painted(ramp);
    for place in scatter(113, 3) {
        canvas.stamp(place, &["66", "00"], [ramp; 2]);
    }
    canvas.with_mean(colour)
}

/// Low drifts, whose hollows are blue.
pub(super) fn snow(colour: Rgb) -> Canvas {
    const TONES: [Rgb; 5] = [
        [226, 234, 246],
        [235, 241, 249],
        [243, 247, 251],
        [248, 251, 252],
        [254, 254, 254],
    ];
    let height = |x, y| bumps(121, [4, 6], x, y);
    let shades =
        Shades::ranked(|x, y| height(x, y) - height(x - 1, y - 1) + 0.4 * chance(122, x, y));
    Canvas::solid(|x, y| TONES[(shades.get(x, y) + 2) as usize]).with_mean(colour)
}
