//! Seeded noise over the ground plane.

use noise::Vector2;
use noise::core::simplex::simplex_2d;
use noise::permutationtable::NoiseHasher;

/// A source of unrelated keys, one for each thing that the terrain draws at random.
pub(crate) struct Seeds(u64);

impl Seeds {
    /// Any value would do. This one gives seed 0, which most people see first, a fine view and an
    /// open way east.
    const SALT: u64 = 65;

    pub(crate) fn new(seed: u64) -> Self {
        Self(scramble(seed ^ Self::SALT))
    }

    pub(crate) fn dice(&mut self) -> Dice {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        Dice(scramble(self.0))
    }
}

/// A one-to-one mix, so no two seeds are the same world.
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// Random bits for each cell of an endless grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dice(u64);

impl Dice {
    #[inline]
    fn combine(self, [x, z]: [i64; 2]) -> u64 {
        let x = (x as u64).wrapping_mul(0xd1b5_4a32_d192_ed03);
        let z = (z as u64).wrapping_mul(0xaef1_7502_108e_f2d9);
        self.0.wrapping_add(x) ^ z
    }

    #[inline]
    pub(crate) fn roll(self, cell: [i64; 2]) -> u64 {
        scramble(self.combine(cell))
    }
}

/// The `noise` crate's own table repeats every 256 cells and takes 32 bits of seed.
impl NoiseHasher for Dice {
    #[inline]
    fn hash(&self, cell: &[isize]) -> usize {
        let bits = self.combine([cell[0] as i64, cell[1] as i64]);
        ((bits ^ bits >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 61) as usize
    }
}

/// One octave of simplex noise, within ±1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    dice: Dice,
    /// The side of a simplex cell, roughly, in blocks.
    size: f64,
    /// The cosine and sine of a random turn, over `size`. It hides the lattice's directions.
    turn: [f64; 2],
    /// Without it, every field would be zero at the origin.
    shift: [f64; 2],
}

impl Field {
    /// No gradient of unit simplex noise is steeper.
    const STEEPEST: f64 = 4.5;

    pub(crate) fn new(seeds: &mut Seeds, size: f64) -> Self {
        let dice = seeds.dice();
        let bits = seeds.dice().0;
        let [tangent, shift_x, shift_z] =
            [0, 16, 32].map(|at| f64::from((bits >> at) as u16) / 65536.0);
        // The rational form of the unit circle needs no trigonometry.
        let scale = 1.0 / (size * (1.0 + tangent * tangent));
        Self {
            dice,
            size,
            turn: [(1.0 - tangent * tangent) * scale, 2.0 * tangent * scale],
            shift: [shift_x, shift_z],
        }
    }

    #[inline]
    pub(crate) fn at(&self, [x, z]: [f64; 2]) -> f64 {
        let [cos, sin] = self.turn;
        let point = Vector2::new(
            x * cos - z * sin + self.shift[0],
            x * sin + z * cos + self.shift[1],
        );
        simplex_2d(point, &self.dice).0
    }

    /// A value that the field does not pass within `radius` of a point.
    pub(crate) fn most_near(&self, point: [f64; 2], radius: f64) -> f64 {
        self.at(point) + Self::STEEPEST * radius / self.size
    }
}

/// A weighted sum of fields, from the largest to the smallest.
#[derive(Clone, Debug)]
pub(crate) struct Octaves<const N: usize>([(Field, f64); N]);

impl<const N: usize> Octaves<N> {
    /// Takes a size and a weight for each field.
    pub(crate) fn new(seeds: &mut Seeds, octaves: [(f64, f64); N]) -> Self {
        Self(octaves.map(|(size, weight)| (Field::new(seeds, size), weight)))
    }

    pub(crate) fn at(&self, point: [f64; 2]) -> f64 {
        self.sampled(point, 0.0, |value| value)
    }

    /// The sum of each field's shaped value. Fields that would only be speckle in samples `spacing`
    /// blocks apart are left out.
    #[inline]
    pub(crate) fn sampled(&self, point: [f64; 2], spacing: f64, shape: impl Fn(f64) -> f64) -> f64 {
        let shown = self.0.iter().take_while(|(field, _)| field.size >= spacing);
        shown.fold(0.0, |sum, (field, weight)| {
            sum + weight * shape(field.at(point))
        })
    }

    /// A value that the sum does not pass within `radius` of a point.
    pub(crate) fn most_near(&self, point: [f64; 2], radius: f64) -> f64 {
        let most = |(field, weight): &(Field, f64)| weight * field.most_near(point, radius);
        self.0.iter().map(most).sum()
    }
}

/// Eases from 0 where `value` is `from` to 1 where it is `to`.
#[inline]
pub(crate) fn ease(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) * (1.0 / (to - from))).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Rounds down. `f64::floor` is a library call on the baseline x86-64.
#[inline]
pub(crate) fn floor(value: f32) -> i32 {
    let truncated = value as i32;
    truncated - i32::from(truncated as f32 > value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_keeps_to_the_bounds_that_the_sky_test_rests_on() {
        let field = Field::new(&mut Seeds::new(1), 1.0);
        for i in 0..200_000 {
            let [x, z] = [
                f64::from(i % 500) * 0.0713 - 17.0,
                f64::from(i / 500) * 0.0917 - 17.0,
            ];
            let value = field.at([x, z]);
            let [dx, dz] = [[x + 1e-6, z], [x, z + 1e-6]].map(|p| (field.at(p) - value) / 1e-6);
            assert!(value.abs() <= 1.0 && dx.hypot(dz) <= Field::STEEPEST);
        }
    }
}
