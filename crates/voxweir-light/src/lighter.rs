//! The entry point: what each block does to light, and the choice of vector instructions.

use std::fmt;

use fearless_simd::{Level, dispatch};
use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey};

use crate::optics::{Flags, Optics};
use crate::{ChunkLight, LightScratch, SkyHeights, Surroundings, flood};

/// Lights chunks whose blocks are those of one registry. Threads may share it.
#[derive(Clone)]
pub struct Lighter {
    /// Indexed by the blocks' numbers.
    pub(crate) table: Vec<Optics>,
    /// Every flag that some block has.
    pub(crate) flags: Flags,
    pub(crate) is_exact: bool,
    restyles: u64,
    simd_bits: u32,
}

impl Lighter {
    /// A lighter for these blocks, which uses the widest vectors that the processor has.
    pub fn new(blocks: &BlockRegistry) -> Self {
        let mut lighter = Self {
            table: Vec::new(),
            flags: 0,
            is_exact: false,
            restyles: blocks.restyles(),
            simd_bits: 0,
        };
        lighter.update(blocks);
        lighter.with_simd_limit(u32::MAX)
    }

    /// Catches up with the registry that it was made from, which is quick if little has changed. Returns
    /// whether a block that it knew now treats light differently, so that earlier results are stale.
    pub fn update(&mut self, blocks: &BlockRegistry) -> bool {
        let mut is_stale = false;
        if self.restyles != blocks.restyles() {
            self.restyles = blocks.restyles();
            for (known, block) in self.table.iter_mut().zip(blocks.as_slice()) {
                let optics = Optics::of(block);
                is_stale |= optics != *known;
                self.flags |= optics.flags;
                *known = optics;
            }
        }
        for block in blocks.as_slice().iter().skip(self.table.len()) {
            let optics = Optics::of(block);
            self.flags |= optics.flags;
            self.table.push(optics);
        }
        is_stale
    }

    /// Whether a [closed block](ChunkLight#closed-blocks) always reads as having no sky light. That suits a
    /// game's rules. It is off by default, since sunlit ground then needs bricks.
    #[must_use]
    pub fn with_exact_closed_blocks(self, is_exact: bool) -> Self {
        Self { is_exact, ..self }
    }

    /// Uses the widest supported vectors of at most `bits`: 512 for AVX-512, 256 for AVX2, 128 for SSE4.2
    /// and 0 for what the program was compiled for. All give identical light.
    #[must_use]
    pub fn with_simd_limit(self, bits: u32) -> Self {
        let mut widths = [512, 256, 128].into_iter();
        let widest = widths.find(|&width| width <= bits && extension(width).is_some());
        Self {
            simd_bits: widest.unwrap_or(0),
            ..self
        }
    }

    /// The width in use, as [`with_simd_limit`](Self::with_simd_limit) counts it.
    pub fn simd_bits(&self) -> u32 {
        self.simd_bits
    }

    /// Raises the sky heights of a column to those that one of its full-detail chunks leaves.
    ///
    /// Heights never fall, so after an edit start again from those of the chunks above the edited one.
    pub fn shade(&self, heights: &mut SkyHeights, key: ChunkKey, chunk: &Chunk) {
        if heights.can_be_raised_by(key) {
            dispatch!(self.level(), simd => flood::shade(simd, self, heights, key.origin().y, chunk));
        }
    }

    /// Lights the centre of `around`, and overwrites `out`.
    pub fn light(
        &self,
        around: &Surroundings<'_>,
        scratch: &mut LightScratch,
        out: &mut ChunkLight,
    ) {
        dispatch!(self.level(), simd => flood::light(simd, self, around, scratch, out));
    }

    fn level(&self) -> Level {
        extension(self.simd_bits).unwrap_or(Level::baseline())
    }
}

/// The proof that the processor has the instructions for vectors of this width, if it does.
fn extension(bits: u32) -> Option<Level> {
    match bits {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        128 => Level::new().as_sse4_2().map(Level::Sse4_2),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        256 => Level::new().as_avx2().map(Level::Avx2),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        512 => Level::new().as_avx512().map(Level::Avx512),
        _ => None,
    }
}

impl fmt::Debug for Lighter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Lighter")
            .field("blocks", &self.table.len())
            .field("simd_bits", &self.simd_bits)
            .finish_non_exhaustive()
    }
}
