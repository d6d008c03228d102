//! Things that give light, and liquids.

use super::canvas::{Canvas, Ramp, Rgb, Shades, animation, positions, with_alpha};
use super::noise::{bumps_between, cells, pick, wave};
use crate::Texture;

const LIQUID_FRAMES: i32 = 32;

/// Four bright panes in a dark frame. It is white, to be tinted.
pub(super) fn lamp() -> Canvas {
    Canvas::solid(|x, y| {
        let (across, down) = ((2 * x - 15).abs(), (2 * y - 15).abs());
        let value = match (across.max(down), across.min(down)) {
            (15, _) => 104 - 28 * i32::from(x.max(y) == 15) + 8 * pick(291, x / 2, y / 2, 2),
            (13, 11..) => 120,
            (_, 1) => 176 - 4 * across.max(down),
            _ => 255 - (across * across + down * down) / 48 * 12,
        };
        [value as u8; 3]
    })
}

/// Facets, each of which brightens towards one edge.
pub(super) fn crystal() -> Canvas {
    const TONES: [Rgb; 7] = [
        [78, 52, 150],
        [104, 70, 186],
        [130, 92, 214],
        [158, 120, 232],
        [186, 152, 244],
        [214, 190, 252],
        [244, 232, 255],
    ];
    let cells = cells(301, 8);
    Canvas::solid(|x, y| {
        let cell = cells.get(x, y);
        let differs = |dx, dy| cells.get(x + dx, y + dy).number != cell.number;
        let tone = match (
            differs(0, -1),
            differs(-1, 0),
            differs(0, 1) || differs(1, 0),
        ) {
            (true, true, _) => 6,
            (_, _, true) => pick(302, cell.number, 0, 2),
            (true, ..) | (_, true, _) => 4 + pick(302, cell.number, 0, 2),
            _ => 2 + pick(302, cell.number, 0, 2) + i32::from(cell.offset.0 + cell.offset.1 < 0),
        };
        TONES[tone as usize]
    })
}

/// A stick two pixels wide and ten high, whose top three burn.
pub(super) fn torch() -> Texture {
    const FLAME: [Rgb; 4] = [
        [255, 250, 214],
        [255, 222, 110],
        [255, 176, 58],
        [226, 112, 36],
    ];
    animation((0..4).map(|frame| {
        // Every column is drawn, so that no mipmap of so thin a stick is empty.
        Canvas::solid(|x, y| match y {
            ..9 => FLAME[((y - 6).max(0) + pick(311, x % 2 + 2 * y.max(6), frame, 2)) as usize],
            9 => [70, 50, 38],
            _ => Ramp([134, 98, 58], 0.1).shade(x % 2 * 2 - 1 - pick(312, x % 2, y, 2)),
        })
    }))
}

/// Noise that stirs in a loop, with each part a little out of step.
fn stirred(seed: i32, counts: [i32; 2], frame: i32, x: i32, y: i32) -> f32 {
    let (x, y, time) = (x as f32, y as f32, frame as f32 / LIQUID_FRAMES as f32);
    let sway = [wave(time + y / 16.0), wave(time + 0.25 + x / 16.0)];
    let broad = bumps_between(seed, counts, x + 1.5 * sway[0], y + sway[1]);
    let fine = bumps_between(seed + 1, counts.map(|it| 2 * it), x - sway[1], y - sway[0]);
    broad + 0.5 * fine
}

pub(super) fn water([r, g, b, alpha]: [u8; 4]) -> Texture {
    animation((0..LIQUID_FRAMES).map(|frame| {
        let shades = Shades::ranked(|x, y| stirred(321, [3, 6], frame, x, y));
        let mut canvas = shades.painted(Ramp([r, g, b], 0.05));
        for (x, y) in positions().filter(|&(x, y)| shades.get(x, y) == 2) {
            canvas.put(x, y, [r + 26, g + 22, b + 14]);
        }
        let canvas = canvas.with_mean([r, g, b]);
        Canvas::from_fn(|x, y| {
            let [r, g, b, _] = canvas.get(x, y);
            with_alpha([r, g, b], alpha)
        })
    }))
}

/// Rafts of darker crust, with bright seams between them.
pub(super) fn lava() -> Texture {
    const TONES: [Rgb; 5] = [
        [164, 42, 20],
        [208, 70, 20],
        [238, 112, 24],
        [252, 164, 44],
        [255, 218, 108],
    ];
    animation((0..LIQUID_FRAMES).map(|frame| {
        let shades = Shades::ranked(|x, y| -(stirred(331, [3, 3], frame, x, y) - 0.75).abs());
        Canvas::solid(|x, y| TONES[(shades.get(x, y) + 2) as usize])
    }))
}
