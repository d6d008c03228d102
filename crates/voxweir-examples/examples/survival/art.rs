//! The textures, drawn in code.

use voxweir_runtime::render::materials::Texture;

pub(crate) type Pixel = [u8; 4];
pub(crate) const HOLE: Pixel = [0; 4];

/// A number from 0 to 1 that looks random, and is the same in every run.
pub(crate) fn dice(x: i32, y: i32) -> f64 {
    let mixed = (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77);
    f64::from((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 16) / 65536.0
}

/// A picture 16 pixels wide, from the colour at each x and y.
pub(crate) fn draw(pixel: impl Fn(i32, i32) -> Pixel) -> Texture {
    let pixels: Vec<_> = (0..256)
        .map(|index| pixel(index % 16, index / 16))
        .collect();
    Texture::new(16, pixels).expect("256 pixels are a square of 16")
}

/// A colour, made a little lighter or darker by chance.
pub(crate) fn rough(colour: [u8; 3], x: i32, y: i32) -> Pixel {
    let [red, green, blue] = colour.map(|it| (f64::from(it) * (0.85 + 0.3 * dice(x, y))) as u8);
    [red, green, blue, 255]
}

pub(crate) fn plain(colour: [u8; 3]) -> Texture {
    draw(|x, y| rough(colour, x, y))
}

pub(crate) const DIRT: [u8; 3] = [128, 92, 60];
pub(crate) const GRASS: [u8; 3] = [104, 160, 66];

pub(crate) fn turf(x: i32, y: i32) -> Pixel {
    let is_grass = f64::from(y) < 2.0 + 3.0 * dice(x, 9);
    rough(if is_grass { GRASS } else { DIRT }, x, y)
}

pub(crate) fn leaves(x: i32, y: i32) -> Pixel {
    match dice(y, x) < 0.2 {
        true => HOLE,
        false => rough([62, 128, 52], x, y),
    }
}

pub(crate) fn bricks(x: i32, y: i32) -> Pixel {
    let along = x + y / 4 * 4;
    match y % 4 == 3 || along % 8 == 7 {
        true => rough([190, 180, 165], x, y),
        false => rough([160, 78, 58], along / 8, y / 4),
    }
}

pub(crate) fn torch(x: i32, y: i32) -> Pixel {
    match (x, y) {
        (7..=8, 6..=8) => [255, 235 - 40 * (y as u8 - 6), 90, 255],
        (7..=8, 9..) => rough([130, 95, 50], x, y),
        _ => HOLE,
    }
}

pub(crate) fn chest(x: i32, y: i32) -> Pixel {
    match (x, y) {
        (7..=8, 4..=8) => [235, 215, 120, 255],
        (0 | 15, _) | (_, 0 | 5 | 15) => rough([62, 42, 24], x, y),
        _ => rough([176, 122, 52], x / 6, y),
    }
}

pub(crate) fn water(x: i32, y: i32) -> Pixel {
    let [red, green, blue, _] = rough([50, 120, 215], x / 4, y);
    [red, green, blue, 190]
}

/// The boar's face is the top left quarter, and the rest is hide.
pub(crate) fn boar(x: i32, y: i32) -> Pixel {
    match (x, y) {
        (1 | 6, 2) | (3 | 4, 5) => [25, 15, 15, 255],
        (0 | 7, 2) | (1 | 6, 4..=6) => [245, 240, 220, 255],
        (2..=5, 4..=6) => [225, 140, 135, 255],
        _ => rough([140, 104, 92], x, y),
    }
}
