//! Eight `f32` lanes, on whichever instructions the processor has.
//!
//! Each algorithm is written once, against [`Simd`]. Every operation gives the same bits on every
//! path: none is fused or approximate, and `min` and `max` treat NaN alike.

mod portable;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

use std::ops::{Add, Div, Mul, Sub};

pub(crate) use portable::{Portable, lesser};
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::{Avx2, Avx512};

pub(crate) const LANES: usize = 8;

/// Proof that the processor has a set of instructions, and the way to make vectors that use them.
pub(crate) trait Simd: Copy + Send + Sync {
    type Vector: Vector;

    /// Runs `work` with the instructions enabled. They reach only the code that is inlined into it.
    fn enable<R>(self, work: impl FnOnce() -> R) -> R;
    fn splat(self, value: f32) -> Self::Vector;
    fn load(self, values: &[f32; LANES]) -> Self::Vector;
    /// Lane `i` of vector `j` becomes lane `j` of vector `i`.
    fn transpose(self, vectors: [Self::Vector; LANES]) -> [Self::Vector; LANES];
    /// Hints that `value` will be read soon.
    fn prefetch<T>(self, value: *const T);
}

/// Comparisons return a bit for each lane, and are false for NaN.
pub(crate) trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn to_array(self) -> [f32; LANES];
    /// `other` wherever either is NaN.
    fn min(self, other: Self) -> Self;
    /// `other` wherever either is NaN.
    fn max(self, other: Self) -> Self;
    /// The least lane, in every lane. None may be NaN.
    fn spread_min(self) -> Self;
    fn less(self, other: Self) -> u32;
    fn less_or_equal(self, other: Self) -> u32;
    fn equal(self, other: Self) -> u32;
    fn signs(self) -> u32;
    fn swap_halves(self) -> Self;
    /// Lane `i` of the result is lane `sources[i]`.
    fn permute(self, sources: &[u32; LANES]) -> Self;
    /// Moves the lanes whose bits are set to the front, in order. The rest are unspecified.
    fn compress(self, lanes: u32) -> Self;
    /// `other` in the lanes whose bits are set.
    fn replace(self, lanes: u32, other: Self) -> Self;
    /// Compares the lanes' bits as unsigned integers.
    fn bits_less(self, other: Self) -> u32;
    /// The lesser of the lanes' bits as unsigned integers.
    fn bits_min(self, other: Self) -> Self;
    /// `bits & keep | set` in each lane.
    fn with_bits(self, keep: u32, set: u32) -> Self;

    #[inline(always)]
    fn abs(self) -> Self {
        self.with_bits(u32::MAX >> 1, 0)
    }
}

/// The indices of a mask's set bits, from the lowest.
pub(crate) struct SetBits(pub(crate) u32);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros() as usize % LANES;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

/// A set of vector instructions that this processor has. All of them give identical results.
///
/// Trees use [`best`](Self::best) unless told otherwise, which only a test or a benchmark needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdPath(pub(crate) Instructions);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Instructions {
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl SimdPath {
    /// Plain Rust, which the compiler vectorises for the target's baseline.
    pub const PORTABLE: Self = Self(Instructions::Portable(Portable));

    /// Every path that this processor can run, from the slowest to the fastest.
    pub fn supported() -> impl Iterator<Item = Self> {
        let paths = [
            Some(Self::PORTABLE.0),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Instructions::Avx2),
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Instructions::Avx512),
        ];
        paths.into_iter().flatten().map(Self)
    }

    /// The fastest path that this processor can run.
    pub fn best() -> Self {
        Self::supported().last().unwrap_or(Self::PORTABLE)
    }

    /// `"portable"`, `"avx2"` or `"avx512"`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Instructions::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(_) => "avx512",
        }
    }
}

/// Evaluates `$body` with `$simd` bound to the [`Simd`] of a path, and its instructions enabled.
macro_rules! dispatch {
    ($path:expr, $simd:ident => $body:expr) => {
        match $path.0 {
            $crate::simd::Instructions::Portable($simd) => $crate::simd::enabled!($simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Instructions::Avx2($simd) => $crate::simd::enabled!($simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Instructions::Avx512($simd) => $crate::simd::enabled!($simd, $body),
        }
    };
}

/// Evaluates `$body` with the instructions of `$simd` enabled.
macro_rules! enabled {
    ($simd:expr, $body:expr) => {
        $crate::simd::Simd::enable(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}

pub(crate) use {dispatch, enabled};
