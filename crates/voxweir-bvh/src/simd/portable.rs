//! The path for any processor, and the definition of what the others must compute.

use std::ops::{Add, Div, Mul, Sub};

use super::{LANES, SetBits, Simd, Vector};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Portable;

#[derive(Clone, Copy)]
pub(crate) struct Lanes([f32; LANES]);

/// `second` if either is NaN. Unlike `f32::min`, this is one instruction, and fully specified.
#[inline(always)]
pub(crate) fn lesser(first: f32, second: f32) -> f32 {
    if first < second { first } else { second }
}

/// Spelled out, so that it is straight-line code at any optimisation level.
macro_rules! each_lane {
    ($lane:ident => $value:expr) => {
        each_lane!($lane => $value; 0 1 2 3 4 5 6 7)
    };
    ($lane:ident => $value:expr; $($index:literal)*) => {
        [$({
            let $lane: usize = $index;
            $value
        }),*]
    };
}

#[inline(always)]
fn mask(set: [bool; LANES]) -> u32 {
    let [a, b, c, d, e, f, g, h] = each_lane!(lane => u32::from(set[lane]) << lane);
    a | b | c | d | e | f | g | h
}

impl Simd for Portable {
    type Vector = Lanes;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Lanes {
        Lanes([value; LANES])
    }

    #[inline(always)]
    fn load(self, values: &[f32; LANES]) -> Lanes {
        Lanes(*values)
    }

    #[inline(always)]
    fn transpose(self, vectors: [Lanes; LANES]) -> [Lanes; LANES] {
        each_lane!(row => Lanes(each_lane!(lane => vectors[lane].0[row])))
    }

    #[inline(always)]
    fn prefetch<T>(self, _value: *const T) {}
}

macro_rules! arithmetic {
    ($($name:ident $method:ident $operator:tt),*) => {$(
        impl $name for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(each_lane!(lane => self.0[lane] $operator other.0[lane]))
            }
        }
    )*};
}

arithmetic!(Add add +, Sub sub -, Mul mul *, Div div /);

impl Vector for Lanes {
    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        self.0
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(each_lane!(lane => lesser(self.0[lane], other.0[lane])))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(each_lane!(i => if self.0[i] > other.0[i] { self.0[i] } else { other.0[i] }))
    }

    #[inline(always)]
    fn spread_min(self) -> Self {
        let [a, b, c, d, ..] = self.min(self.swap_halves()).0;
        Self([lesser(lesser(a, c), lesser(b, d)); LANES])
    }

    #[inline(always)]
    fn less(self, other: Self) -> u32 {
        mask(each_lane!(lane => self.0[lane] < other.0[lane]))
    }

    #[inline(always)]
    fn less_or_equal(self, other: Self) -> u32 {
        mask(each_lane!(lane => self.0[lane] <= other.0[lane]))
    }

    #[inline(always)]
    fn equal(self, other: Self) -> u32 {
        mask(each_lane!(lane => self.0[lane] == other.0[lane]))
    }

    #[inline(always)]
    fn signs(self) -> u32 {
        mask(each_lane!(lane => self.0[lane].is_sign_negative()))
    }

    #[inline(always)]
    fn swap_halves(self) -> Self {
        Self(each_lane!(lane => self.0[lane ^ 4]))
    }

    #[inline(always)]
    fn permute(self, sources: &[u32; LANES]) -> Self {
        Self(each_lane!(lane => self.0[sources[lane] as usize % LANES]))
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        let mut packed = self.0;
        for (place, lane) in packed.iter_mut().zip(SetBits(lanes)) {
            *place = self.0[lane];
        }
        Self(packed)
    }

    #[inline(always)]
    fn replace(self, lanes: u32, other: Self) -> Self {
        Self(each_lane!(i => if lanes & 1 << i != 0 { other.0[i] } else { self.0[i] }))
    }

    #[inline(always)]
    fn bits_less(self, other: Self) -> u32 {
        mask(each_lane!(lane => self.0[lane].to_bits() < other.0[lane].to_bits()))
    }

    #[inline(always)]
    fn bits_min(self, other: Self) -> Self {
        Self(each_lane!(i => f32::from_bits(self.0[i].to_bits().min(other.0[i].to_bits()))))
    }

    #[inline(always)]
    fn with_bits(self, keep: u32, set: u32) -> Self {
        Self(each_lane!(lane => f32::from_bits(self.0[lane].to_bits() & keep | set)))
    }
}
