//! The AVX2 and AVX-512 paths. Both use 256-bit vectors, the width of a node; AVX-512 adds mask
//! registers, a compress instruction and twice the registers.

use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Sub};

use super::{LANES, Simd, Vector};

pub(crate) type Avx2 = X86<false>;
pub(crate) type Avx512 = X86<true>;

/// Only [`detect`](Self::detect) makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct X86<const AVX512: bool>(());

/// Only an [`X86`] makes one.
#[derive(Clone, Copy)]
pub(crate) struct Ymm<const AVX512: bool>(__m256);

/// For intrinsics that touch no memory, in a method of [`X86`] or [`Ymm`].
macro_rules! detected {
    ($intrinsics:expr) => {
        // SAFETY: `self` exists, so `detect` found the instructions of its path.
        unsafe { $intrinsics }
    };
}

impl<const AVX512: bool> X86<AVX512> {
    pub(crate) fn detect() -> Option<Self> {
        let avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        let avx512 = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512bw");
        (avx2 && (avx512 || !AVX512)).then_some(Self(()))
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
#[inline]
fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512vl,avx512dq,avx512bw")]
#[inline]
fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// For each mask, the indices of its set bits, a byte each.
static SET_BITS: [u64; 256] = {
    let mut table = [0; 256];
    let mut mask = 1_usize;
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    table
};

impl<const AVX512: bool> Simd for X86<AVX512> {
    type Vector = Ymm<AVX512>;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        detected!(if AVX512 {
            with_avx512(work)
        } else {
            with_avx2(work)
        })
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Self::Vector {
        Ymm(detected!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn load(self, values: &[f32; LANES]) -> Self::Vector {
        // SAFETY: `self` proves AVX, and the reference covers the 32 bytes that are read.
        Ymm(unsafe { _mm256_loadu_ps(values.as_ptr()) })
    }

    #[inline(always)]
    fn transpose(self, vectors: [Self::Vector; LANES]) -> [Self::Vector; LANES] {
        let [a, b, c, d, e, f, g, h] = vectors;
        let ([ae, ea], [bf, fb]) = (a.pair_halves(e), b.pair_halves(f));
        let ([cg, gc], [dh, hd]) = (c.pair_halves(g), d.pair_halves(h));
        let [r0, r1, r2, r3] = ae.transpose_halves(bf, cg, dh);
        let [r4, r5, r6, r7] = ea.transpose_halves(fb, gc, hd);
        [r0, r1, r2, r3, r4, r5, r6, r7]
    }

    #[inline(always)]
    fn prefetch<T>(self, value: *const T) {
        let mut offset = 0;
        while offset < size_of::<T>() {
            // SAFETY: a prefetch of any address is harmless.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(value.cast::<i8>().wrapping_add(offset)) };
            offset += 64;
        }
    }
}

impl<const AVX512: bool> Ymm<AVX512> {
    /// Both low halves, then both high halves.
    #[inline(always)]
    fn pair_halves(self, other: Self) -> [Self; 2] {
        detected!([
            Self(_mm256_permute2f128_ps::<0x20>(self.0, other.0)),
            Self(_mm256_permute2f128_ps::<0x31>(self.0, other.0)),
        ])
    }

    /// Transposes the four low halves, and the four high halves.
    #[inline(always)]
    fn transpose_halves(self, b: Self, c: Self, d: Self) -> [Self; 4] {
        detected!({
            let (low_ab, low_cd) = (
                _mm256_unpacklo_ps(self.0, b.0),
                _mm256_unpacklo_ps(c.0, d.0),
            );
            let (top_ab, top_cd) = (
                _mm256_unpackhi_ps(self.0, b.0),
                _mm256_unpackhi_ps(c.0, d.0),
            );
            [
                Self(_mm256_shuffle_ps::<0x44>(low_ab, low_cd)),
                Self(_mm256_shuffle_ps::<0xee>(low_ab, low_cd)),
                Self(_mm256_shuffle_ps::<0x44>(top_ab, top_cd)),
                Self(_mm256_shuffle_ps::<0xee>(top_ab, top_cd)),
            ]
        })
    }

    #[inline(always)]
    fn compare<const PREDICATE: i32>(self, other: Self) -> u32 {
        detected!(_mm256_movemask_ps(_mm256_cmp_ps::<PREDICATE>(self.0, other.0)) as u32)
    }

    #[inline(always)]
    fn bits(self) -> __m256i {
        detected!(_mm256_castps_si256(self.0))
    }
}

macro_rules! arithmetic {
    ($($name:ident $method:ident $intrinsic:ident),*) => {$(
        impl<const AVX512: bool> $name for Ymm<AVX512> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(detected!($intrinsic(self.0, other.0)))
            }
        }
    )*};
}

arithmetic!(Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);

impl<const AVX512: bool> Vector for Ymm<AVX512> {
    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        // SAFETY: both types are eight `f32`s.
        unsafe { std::mem::transmute(self.0) }
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(detected!(_mm256_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(detected!(_mm256_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn spread_min(self) -> Self {
        let four = self.min(self.swap_halves());
        let two = four.min(Self(detected!(_mm256_permute_ps::<0x4e>(four.0))));
        two.min(Self(detected!(_mm256_permute_ps::<0xb1>(two.0))))
    }

    #[inline(always)]
    fn less(self, other: Self) -> u32 {
        self.compare::<_CMP_LT_OQ>(other)
    }

    #[inline(always)]
    fn less_or_equal(self, other: Self) -> u32 {
        self.compare::<_CMP_LE_OQ>(other)
    }

    #[inline(always)]
    fn equal(self, other: Self) -> u32 {
        self.compare::<_CMP_EQ_OQ>(other)
    }

    #[inline(always)]
    fn signs(self) -> u32 {
        detected!(_mm256_movemask_ps(self.0) as u32)
    }

    #[inline(always)]
    fn swap_halves(self) -> Self {
        Self(detected!(_mm256_permute2f128_ps::<1>(self.0, self.0)))
    }

    #[inline(always)]
    fn permute(self, sources: &[u32; LANES]) -> Self {
        // SAFETY: `self` proves AVX2, and the reference covers the 32 bytes that are read.
        Self(unsafe {
            _mm256_permutevar8x32_ps(self.0, _mm256_loadu_si256(sources.as_ptr().cast()))
        })
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        Self(detected!(if AVX512 {
            _mm256_mask_compress_ps(self.0, lanes as u8, self.0)
        } else {
            let sources = _mm_cvtsi64_si128(SET_BITS[lanes as u8 as usize] as i64);
            _mm256_permutevar8x32_ps(self.0, _mm256_cvtepu8_epi32(sources))
        }))
    }

    #[inline(always)]
    fn replace(self, lanes: u32, other: Self) -> Self {
        Self(detected!(if AVX512 {
            _mm256_mask_blend_ps(lanes as u8, self.0, other.0)
        } else {
            let to_sign = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
            let signs = _mm256_sllv_epi32(_mm256_set1_epi32(lanes as i32), to_sign);
            _mm256_blendv_ps(self.0, other.0, _mm256_castsi256_ps(signs))
        }))
    }

    #[inline(always)]
    fn bits_less(self, other: Self) -> u32 {
        let not_less = detected!(_mm256_cmpeq_epi32(
            self.bits_min(other).bits(),
            other.bits()
        ));
        Self(detected!(_mm256_castsi256_ps(not_less))).signs() ^ 0xff
    }

    #[inline(always)]
    fn bits_min(self, other: Self) -> Self {
        Self(detected!(_mm256_castsi256_ps(_mm256_min_epu32(
            self.bits(),
            other.bits()
        ))))
    }

    #[inline(always)]
    fn with_bits(self, keep: u32, set: u32) -> Self {
        Self(detected!({
            let kept = _mm256_and_si256(self.bits(), _mm256_set1_epi32(keep as i32));
            _mm256_castsi256_ps(_mm256_or_si256(kept, _mm256_set1_epi32(set as i32)))
        }))
    }
}
