//! Rock as it is found, and the ores in it.

use super::canvas::{Canvas, Grid, Ramp, Rgb, Shades, positions};
use super::noise::{bumps, cells, chance, pick, scatter};

pub(super) fn stone(colour: Rgb) -> Canvas {
    let height = |x, y| bumps(11, [4, 8], x, y) + 0.55 * bumps(12, [8, 16], x, y);
    let lit = |x, y| height(x, y) + 0.5 * (height(x, y) - height(x, y - 1));
    let mut shades = Shades::ranked(|x, y| lit(x, y) + 0.16 * chance(13, x, y));
    for (x, y) in scatter(14, 3) {
        for (along, drop) in [(0, 0), (1, 0), (2, 1)] {
            *shades.at(x + along, y + drop) = -3;
            *shades.at(x + along, y + drop + 1) = 1;
        }
    }
    shades.painted(Ramp(colour, 0.068)).with_mean(colour)
}

/// Thin plates, each of which shades the one below.
pub(super) fn slate(colour: Rgb) -> Canvas {
    let plate = |x: i32, y: i32| {
        let row = (y + (bumps(21, [3, 2], x, y) * 3.0) as i32).rem_euclid(16) / 4;
        (row, (x + pick(22, row, 0, 16)).rem_euclid(16) / 9)
    };
    let grain = Shades::ranked(|x, y| bumps(23, [4, 16], x, y) + 0.3 * chance(24, x, y));
    let shades = Shades::from_fn(|x, y| match plate(x, y) {
        (row, _) if row != plate(x, y + 1).0 => -3 + i32::from(grain.get(x, y) > 0),
        (row, _) if row != plate(x, y - 1).0 => 1 + i32::from(grain.get(x, y) > 0),
        here if here != plate(x + 1, y) => -2,
        (row, column) => pick(25, row, column, 2) - 1 + grain.get(x, y).signum(),
    });
    shades.painted(Ramp(colour, 0.058)).with_mean(colour)
}

/// Upright columns, broken here and there.
pub(super) fn basalt_side(colour: Rgb) -> Canvas {
    const ACROSS: [i32; 16] = [2, 1, 0, 0, -3, 2, 0, -1, -3, 1, 2, 1, 0, 0, -1, -3];
    let grain = Shades::ranked(|x, y| bumps(31, [16, 4], x, y) + 0.4 * chance(32, x, y));
    let shades = Shades::from_fn(|x, y| {
        let column = i32::from(x > 4) + i32::from(x > 8);
        match (y + 5 * column) % 16 {
            3 => -3,
            4 => ACROSS[x as usize] + 1,
            _ => ACROSS[x as usize] + grain.get(x, y).signum(),
        }
    });
    shades.painted(Ramp(colour, 0.1)).with_mean(colour)
}

/// Rounded stones with dark joints, lit from the upper left.
pub(super) fn stones(seed: i32, count: i32) -> Shades {
    let cells = cells(seed, count);
    let number = |x, y| cells.get(x, y).number;
    let joints = Grid::from_fn(|x, y| [number(x + 1, y), number(x, y + 1)] != [number(x, y); 2]);
    Shades::from_fn(|x, y| {
        let tone = pick(seed + 1, number(x, y), 0, 2);
        let lit = i32::from(joints.get(x, y - 1)) + i32::from(joints.get(x - 1, y));
        let shaded = i32::from(joints.get(x, y + 1)) + i32::from(joints.get(x + 1, y));
        match (joints.get(x, y), lit, shaded) {
            (true, ..) => -4 + pick(seed + 2, x, y, 2),
            (_, 2, _) | (_, _, 2) => tone - 1 - shaded / 2,
            (_, 1, 0) => tone + 1,
            (_, 0, 1) => tone - 1,
            _ => tone + i32::from(chance(seed + 3, x, y) < 0.2),
        }
    })
}

pub(super) fn basalt_end(colour: Rgb) -> Canvas {
    stones(35, 6).painted(Ramp(colour, 0.1)).with_mean(colour)
}

pub(super) fn cobblestone() -> Canvas {
    stones(47, 9).painted(Ramp([146, 143, 139], 0.1))
}

pub(super) fn mossy_cobblestone() -> Canvas {
    let (mut canvas, shades) = (cobblestone(), stones(47, 9));
    for (x, y) in positions() {
        let damp = bumps(51, [4, 4], x, y) + 0.2 * chance(52, x, y);
        if damp - 0.04 * shades.get(x, y) as f32 > 0.74 {
            canvas.put(x, y, Ramp([98, 134, 62], 0.09).shade(shades.get(x, y)));
        }
    }
    canvas
}

pub(super) fn gravel() -> Canvas {
    const PEBBLES: [Rgb; 4] = [
        [150, 146, 142],
        [126, 124, 126],
        [156, 140, 122],
        [172, 168, 162],
    ];
    let cells = cells(61, 30);
    Canvas::solid(|x, y| {
        let number = cells.get(x, y).number;
        let differs = |dx, dy| i32::from(cells.get(x + dx, y + dy).number != number);
        let shade = differs(0, -1) - 2 * differs(0, 1) - differs(1, 0);
        Ramp(PEBBLES[pick(62, number, 0, 4) as usize], 0.085).shade(shade)
    })
}

/// Nuggets of a mineral, set in a rock.
pub(super) fn ore(mut rock: Canvas, seed: i32, mineral: Ramp) -> Canvas {
    const NUGGETS: [&[&str]; 5] = [
        &[".45.", "4632", "-21-", ".--."],
        &["453.", "-321", ".---"],
        &["54", "31", "--"],
        &["..54", "4632", "21--", "--.."],
        &["42", "--"],
    ];
    let places = [(2, 1), (10, 2), (2, 9), (8, 7), (9, 13), (13, 10)];
    for (number, (x, y)) in (0..).zip(places) {
        let nugget = NUGGETS[((number + seed) % 5) as usize];
        let place = (x - pick(seed, number, 0, 2), y + pick(seed, number, 1, 2));
        rock.stamp(place, nugget, [mineral; 2]);
    }
    rock
}
