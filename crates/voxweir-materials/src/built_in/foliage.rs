//! Leaves and small plants.

use super::canvas::{Canvas, Ramp, Rgb, Shades};
use super::noise::{chance, pick, scatter};

const GREEN: Ramp = Ramp([88, 144, 58], 0.11);

type Sprite = &'static [&'static str];

const LEAVES: [Sprite; 3] = [
    &[".54.", "5443", ".32-", "..-."],
    &["45..", "3443", "-32-", ".--."],
    &[".5.", "443", "32-", "--."],
];
const SPRIGS: [Sprite; 2] = [
    &["..5..", ".434.", "4-3-3", "-.2.-"],
    &[".5.", "434", "-3-", "3-2"],
];

/// Sprites in two layers, the farther of them darker.
fn layered(mut canvas: Canvas, seed: i32, sprites: &[Sprite], ramp: Ramp) -> Canvas {
    for (layer, (count, depth)) in (0..).zip([(17, -2), (15, 0)]) {
        for (number, place) in (0..).zip(scatter(seed + layer, count)) {
            let sprite = sprites[pick(seed, number, layer, sprites.len() as i32) as usize];
            let tone = ramp.shade(depth + pick(seed + 2, number, layer, 2));
            canvas.stamp(place, sprite, [Ramp(tone, ramp.1); 2]);
        }
    }
    canvas
}

/// The dark inside of a crown.
fn depths(seed: i32, ramp: Ramp) -> Canvas {
    Shades::from_fn(|x, y| i32::from(chance(seed, x, y) < 0.5) - 4).painted(ramp)
}

pub(super) fn leaves(seed: i32, colour: Rgb, contrast: f32) -> Canvas {
    let ramp = Ramp(colour, contrast);
    layered(depths(seed, ramp), seed, &LEAVES, ramp).with_mean(colour)
}

pub(super) fn needles(colour: Rgb) -> Canvas {
    let ramp = Ramp(colour, 0.105);
    layered(depths(201, ramp), 201, &SPRIGS, ramp).with_mean(colour)
}

/// Leaves with gaps between them.
pub(super) fn hedge(colour: Rgb) -> Canvas {
    layered(Canvas::clear(), 211, &LEAVES, Ramp(colour, 0.1)).with_mean(colour)
}

/// Stands a sprite on the bottom edge, in the middle.
fn standing(rows: &[&str], ramps: [Ramp; 2]) -> Canvas {
    let mut canvas = Canvas::clear();
    let place = ((16 - rows[0].len() as i32) / 2, 16 - rows.len() as i32);
    canvas.stamp(place, rows, ramps);
    canvas
}

pub(super) fn tall_grass() -> Canvas {
    let rows = [
        "......6.......",
        "......5....6..",
        "..6...5...5...",
        "...5..4...5...",
        "...5..4.6.4..6",
        "6...4.4.5.4.5.",
        ".5..4.3.4.3.4.",
        ".4..3.3.43..4.",
        "..4.33..33.3..",
        "..3.32.432.3..",
        "..32.2.3222...",
        "...212.2121...",
        "...1111111....",
    ];
    standing(&rows, [Ramp([108, 160, 66], 0.1); 2])
}

pub(super) fn fern() -> Canvas {
    let rows = [
        ".......5......",
        "......545.....",
        ".......3......",
        ".....54345....",
        ".5.....2......",
        "545..43234..5.",
        ".435...2...545",
        "54324.323.534.",
        "..322..1.42345",
        ".43.214142.3..",
        "...32.111.234.",
        "......111.....",
        ".......1......",
    ];
    standing(&rows, [Ramp([72, 132, 62], 0.12); 2])
}

pub(super) fn poppy() -> Canvas {
    let rows = [
        "...ef.f..",
        "..eeddee.",
        "..dda0dd.",
        "..cdaadc.",
        "...cccb..",
        ".....2...",
        "....3....",
        "45..3..5.",
        ".34.3.43.",
        "..232.2..",
        "....22...",
        "....1....",
    ];
    standing(&rows, [GREEN, Ramp([206, 52, 44], 0.17)])
}

pub(super) fn buttercup() -> Canvas {
    let rows = [
        "..f.......",
        ".fbe......",
        "..d....f..",
        "..3...fbe.",
        "...3...d..",
        "...3..3...",
        "54..2.3.45",
        ".33.22.33.",
        "...2122...",
        "....1.....",
    ];
    standing(&rows, [GREEN, Ramp([240, 198, 48], 0.08)])
}

pub(super) fn cornflower() -> Canvas {
    let rows = [
        "...f.f..", ".f.ede.f", "..edade.", ".e.cbc.e", "....2...", "....3...", "....3.5.",
        ".5..3.4.", "..4.33..", "..3.2...", "...22...", "....2...", "....1...",
    ];
    standing(&rows, [GREEN, Ramp([92, 122, 226], 0.15)])
}

pub(super) fn mushroom(cap: Rgb, stalk: Rgb) -> Canvas {
    let rows = [
        "..4554......",
        ".4f4433.....",
        "44443e32....",
        "3e333222....",
        ".111111..54.",
        "...cb...4e32",
        "...ed....dc.",
        "...ed....ec.",
        "..edcb...db.",
    ];
    standing(&rows, [Ramp(cap, 0.13), Ramp(stalk, 0.08)])
}
