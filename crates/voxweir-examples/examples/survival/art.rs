//! The textures, drawn in code.

use voxweir_runtime::render::materials::Texture;

/// A number from 0 to 1 that looks random, and is the same in every run.
pub(crate) fn dice(x: i32, y: i32) -> f64 {
    let mixed = (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77);
    f64::from((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 16) / 65536.0
}

/// The texture of this name. Each pixel is made a little lighter or darker by chance.
pub(crate) fn texture(name: &str) -> Texture {
    Texture::from_fn(16, |x, y| {
        let (x, y) = (x as i32, y as i32);
        let [alpha, red, green, blue] = colour(name, x, y).to_be_bytes();
        let shade = |channel| (f64::from(channel) * (0.85 + 0.3 * dice(x, y))) as u8;
        [shade(red), shade(green), shade(blue), alpha]
    })
}

/// As 0xAA_RRGGBB. What is not painted is a hole.
fn colour(name: &str, x: i32, y: i32) -> u32 {
    match (name, x, y) {
        ("grass", _, _) if dice(x, 9) > f64::from(y - 2) / 3.0 => 0xff_68a042,
        ("grass top", _, _) => 0xff_68a042,
        ("grass" | "dirt", _, _) => 0xff_805c3c,
        ("stone", _, _) => 0xff_808080,
        ("log", _, _) => 0xff_62482c,
        ("leaves", _, _) if dice(y, x) > 0.2 => 0xff_3e8034,
        ("bricks", _, _) if y % 4 == 3 || (x + y / 4 * 4) % 8 == 7 => 0xff_beb4a5,
        ("bricks", _, _) => 0xff_a04e3a,
        ("torch", 7..=8, 6..=8) => 0xff_ffc85a,
        ("torch", 7..=8, 9..) => 0xff_825f32,
        ("chest", 7..=8, 4..=8) => 0xff_ebd778,
        ("chest", 0 | 15, _) | ("chest", _, 0 | 5 | 15) => 0xff_3e2a18,
        ("chest" | "chest top", _, _) => 0xff_b07a34,
        ("water", _, _) => 0xbe_3278d7,
        // The boar's face is the top left quarter: eyes, tusks and a snout. The rest is hide.
        ("boar", 1 | 6, 2) | ("boar", 3 | 4, 5) => 0xff_190f0f,
        ("boar", 0 | 7, 2) | ("boar", 1 | 6, 4..=6) => 0xff_f5f0dc,
        ("boar", 2..=5, 4..=6) => 0xff_e18c87,
        ("boar", _, _) => 0xff_8c685c,
        _ => 0,
    }
}
