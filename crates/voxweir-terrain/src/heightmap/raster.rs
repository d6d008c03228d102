//! From a file's own numbers to a field: which pixels are voids, and the levels of the rest.

use super::field::check_length;
use super::outliers::inliers;
use super::voids::Voids;
use super::{HeightField, HeightmapError, NoData};

/// The greatest level that a field can hold.
const TOP_LEVEL: f64 = 0xff_ffff as f64;

/// A pixel's number, in a type no wider than its file needs.
pub(super) trait Sample: Copy {
    fn get(self) -> f64;

    /// Whether this is the number that a no-data value stands for.
    fn is(self, no_data: f64) -> bool {
        self.get() == no_data
    }
}

impl Sample for [u8; 3] {
    #[inline]
    fn get(self) -> f64 {
        u32::from_be_bytes([0, self[0], self[1], self[2]]).into()
    }
}

impl Sample for i16 {
    #[inline]
    fn get(self) -> f64 {
        self.into()
    }
}

impl Sample for f32 {
    #[inline]
    fn get(self) -> f64 {
        self.into()
    }

    /// The usual no-data value is the end of the type's range, often written with too few digits.
    #[inline]
    fn is(self, no_data: f64) -> bool {
        const END: f32 = 3.4e38;
        self.clamp(-END, END) == (no_data as f32).clamp(-END, END)
    }
}

impl Sample for f64 {
    #[inline]
    fn get(self) -> f64 {
        self
    }
}

/// A decoded file.
pub(super) struct Raster<T> {
    pub(super) size: [u32; 2],
    pub(super) samples: Vec<T>,
    /// The pixels that the file gives no value, such as transparent ones.
    pub(super) voids: Voids,
    /// The no-data value that the file declares.
    pub(super) declared: Option<f64>,
}

impl<T: Sample> Raster<T> {
    pub(super) fn into_field(mut self, no_data: NoData) -> Result<HeightField, HeightmapError> {
        check_length(self.size, self.samples.len())?;
        let marker = match no_data {
            NoData::Auto => self.declared,
            NoData::Value(value) => Some(value),
            NoData::None => None,
        };
        self.make_void(|sample| !sample.get().is_finite() || marker.is_some_and(|m| sample.is(m)));
        let known_voids = self.voids.count();
        if known_voids == self.samples.len() {
            return Err(HeightmapError::AllVoid);
        } else if no_data == NoData::Auto {
            let ground = inliers(self.ground(), self.samples.len() - known_voids);
            self.make_void(|sample| !ground.contains(&sample.get()));
        }

        let (levels, voids) = (Levels::spanning(self.ground()), self.voids);
        let level = |(index, sample): (usize, T)| {
            if voids.contains(index) {
                [0; 3]
            } else {
                levels.of(sample.get())
            }
        };
        let values = self.samples.into_iter().enumerate().map(level).collect();
        Ok(HeightField {
            size: self.size,
            values,
            outlier_count: voids.count() - known_voids,
            voids,
        })
    }

    fn make_void(&mut self, is_void: impl Fn(T) -> bool) {
        for (index, &sample) in self.samples.iter().enumerate() {
            if is_void(sample) {
                self.voids.insert(index);
            }
        }
    }

    fn ground(&self) -> impl Iterator<Item = f64> + Clone {
        let samples = self.samples.iter().enumerate();
        let ground = samples.filter(|&(index, _)| !self.voids.contains(index));
        ground.map(|(_, sample)| sample.get())
    }
}

/// Maps numbers to a field's 24-bit levels, with the least at 0. Numbers are halved first, so that
/// no difference overflows.
struct Levels {
    half_least: f64,
    /// A power of two, so that dividing by it is exact.
    half_step: f64,
}

impl Levels {
    /// Whole numbers that fit keep their unit, so they give one field whatever type holds them.
    /// Others take the finest step that fits.
    fn spanning(numbers: impl Iterator<Item = f64>) -> Self {
        let (mut least, mut greatest, mut are_whole) = (f64::MAX, f64::MIN, true);
        for number in numbers {
            (least, greatest) = (least.min(number), greatest.max(number));
            are_whole &= number as i64 as f64 == number;
        }
        let (half_least, half_range) = (least / 2.0, greatest / 2.0 - least / 2.0);
        let mut half_step = if are_whole { 0.5 } else { f64::MIN_POSITIVE };
        while half_range / half_step > TOP_LEVEL {
            half_step *= 2.0;
        }
        Self {
            half_least,
            half_step,
        }
    }

    #[inline]
    fn of(&self, number: f64) -> [u8; 3] {
        let level = ((number / 2.0 - self.half_least) / self.half_step + 0.5) as u32;
        let [_, high, middle, low] = level.to_be_bytes();
        [high, middle, low]
    }
}
