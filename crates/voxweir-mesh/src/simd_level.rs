//! The choice of vector instructions.

use fearless_simd::Level;

/// A set of vector instructions, from the narrowest to the widest. All give identical meshes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SimdLevel {
    /// What the program was compiled for: SSE2 on x86-64, NEON on AArch64, or no vectors at all.
    Portable,
    /// x86-64-v2.
    Sse42,
    /// x86-64-v3.
    Avx2,
    /// AVX-512 as in Ice Lake, Zen 4 and later processors.
    Avx512,
}

impl SimdLevel {
    /// The levels that this processor supports, narrowest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        [Self::Portable, Self::Sse42, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(|level| level.token().is_some())
    }

    /// The proof that the processor supports this level, if it does.
    pub(crate) fn token(self) -> Option<Level> {
        match self {
            Self::Portable => Some(Level::baseline()),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse42 => Level::new().as_sse4_2().map(Level::Sse4_2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => Level::new().as_avx2().map(Level::Avx2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx512 => Level::new().as_avx512().map(Level::Avx512),
            #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
            _ => None,
        }
    }
}
