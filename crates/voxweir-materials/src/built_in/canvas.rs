//! A small picture that wraps at its edges, and the shades that it is drawn in.

use crate::Texture;

pub(super) const SIDE: i32 = 16;
const PIXELS: usize = (SIDE * SIDE) as usize;

pub(super) type Rgb = [u8; 3];

/// Every position, in rows from the top.
pub(super) fn positions() -> impl Iterator<Item = (i32, i32)> {
    (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE))
}

/// A colour's shades, numbered from it. As a painter's do, the lighter lean to yellow and the darker
/// to blue.
#[derive(Clone, Copy)]
pub(super) struct Ramp(pub(super) Rgb, pub(super) f32);

impl Ramp {
    pub(super) fn shade(self, shade: i32) -> Rgb {
        let (Self(colour, step), lean) = (self, [1.1, 1.0, 0.78]);
        let gain = |channel: usize| 1.0 + shade as f32 * step * lean[channel];
        [0, 1, 2].map(|channel| (f32::from(colour[channel]) * gain(channel)).round() as u8)
    }
}

/// A value for each pixel. Positions wrap, so whatever is drawn tiles.
#[derive(Clone)]
pub(super) struct Grid<T>([T; PIXELS]);

pub(super) type Canvas = Grid<[u8; 4]>;
/// Numbers of shades on a [`Ramp`].
pub(super) type Shades = Grid<i32>;

impl<T: Copy> Grid<T> {
    pub(super) fn from_fn(mut value: impl FnMut(i32, i32) -> T) -> Self {
        Self(std::array::from_fn(|i| {
            value(i as i32 % SIDE, i as i32 / SIDE)
        }))
    }

    pub(super) fn get(&self, x: i32, y: i32) -> T {
        self.0[Self::index(x, y)]
    }

    pub(super) fn at(&mut self, x: i32, y: i32) -> &mut T {
        &mut self.0[Self::index(x, y)]
    }

    fn index(x: i32, y: i32) -> usize {
        (y.rem_euclid(SIDE) * SIDE + x.rem_euclid(SIDE)) as usize
    }
}

impl Shades {
    /// Cuts a field into five shades from −2 to 2, of which the middle ones are the commonest.
    pub(super) fn ranked(field: impl FnMut(i32, i32) -> f32) -> Self {
        let field = Grid::from_fn(field);
        let mut sorted = field.0;
        sorted.sort_by(f32::total_cmp);
        let limits = [18, 76, 172, 236].map(|rank| sorted[rank]);
        Self((field.0).map(|value| limits.iter().filter(|&&it| value >= it).count() as i32 - 2))
    }

    pub(super) fn painted(&self, ramp: Ramp) -> Canvas {
        Canvas::solid(|x, y| ramp.shade(self.get(x, y)))
    }
}

impl Canvas {
    pub(super) fn clear() -> Self {
        Self([[0; 4]; PIXELS])
    }

    pub(super) fn solid(mut colour: impl FnMut(i32, i32) -> Rgb) -> Self {
        Self::from_fn(|x, y| with_alpha(colour(x, y), u8::MAX))
    }

    pub(super) fn put(&mut self, x: i32, y: i32, colour: Rgb) {
        *self.at(x, y) = with_alpha(colour, u8::MAX);
    }

    /// Makes one pixel lighter or darker by so many shades of 8%.
    pub(super) fn lighten(&mut self, x: i32, y: i32, shades: i32) {
        let [r, g, b, alpha] = self.get(x, y);
        *self.at(x, y) = with_alpha(Ramp([r, g, b], 0.08).shade(shades), alpha);
    }

    /// Draws rows of characters. The digits 0 to 6 are the first ramp's shades from −3 to 3, and the
    /// letters a to g the second's. A `-` is a shadow on what is there, and all else leaves it be.
    pub(super) fn stamp(&mut self, (left, top): (i32, i32), rows: &[&str], ramps: [Ramp; 2]) {
        for (y, row) in (top..).zip(rows) {
            for (x, mark) in (left..).zip(row.bytes()) {
                match mark {
                    b'0'..=b'6' => self.put(x, y, ramps[0].shade(i32::from(mark - b'0') - 3)),
                    b'a'..=b'g' => self.put(x, y, ramps[1].shade(i32::from(mark - b'a') - 3)),
                    b'-' => self.lighten(x, y, -2),
                    _ => {}
                }
            }
        }
    }

    /// Scales the picture so that from afar it has this colour.
    pub(super) fn with_mean(mut self, mean: Rgb) -> Self {
        for (channel, wanted) in mean.into_iter().enumerate() {
            // Squares are near enough to linear light, and are the same on every machine.
            let seen = self.0.iter().filter(|pixel| pixel[3] > 0);
            let squares = seen.clone().map(|pixel| f32::from(pixel[channel]));
            let power = squares.map(|value| value * value).sum::<f32>() / seen.count() as f32;
            let gain = f32::from(wanted) / power.sqrt();
            for pixel in &mut self.0 {
                pixel[channel] = (f32::from(pixel[channel]) * gain).round() as u8;
            }
        }
        self
    }

    pub(super) fn texture(self) -> Texture {
        animation([self])
    }
}

pub(super) fn animation(frames: impl IntoIterator<Item = Canvas>) -> Texture {
    let pixels: Vec<_> = frames.into_iter().flat_map(|frame| frame.0).collect();
    Texture::new(SIDE as usize, pixels).expect("canvases are square, and animations short")
}

pub(super) fn with_alpha([r, g, b]: Rgb, alpha: u8) -> [u8; 4] {
    [r, g, b, alpha]
}
