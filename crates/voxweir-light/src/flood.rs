//! The bit-parallel flood fill.
//!
//! [`window`] lays out the voxels that can light a chunk, and [`reach`] says which of them matter at each
//! level. [`sky`] and [`lamps`] find where light starts, [`spreading`] takes one channel down from level to
//! level, and [`packing`] turns it into [`bricks`]. All of them read blocks through [`selection`], and only
//! where they must.
//!
//! Whatever takes a `Simd` token is `#[inline(always)]` or runs its body in `vectorize`, since that is
//! how it comes to be compiled for each set of instructions.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod bricks;
mod lamps;
mod packing;
mod reach;
mod reading;
mod selection;
mod shading;
mod sifting;
mod sky;
mod spreading;
mod strip_set;
mod window;

use std::fmt;

use fearless_simd::Simd;

use self::lamps::Lamps;
use self::reading::{Blocks, Reader};
pub(crate) use self::shading::shade;
use self::sky::Sky;
use self::spreading::Flood;
use crate::chunk_light::{CHANNELS, SKY, header};
use crate::optics::{EMITS, flags_in};
use crate::{ChunkLight, Light, Lighter, MAX_LIGHT, Surroundings};

const DARK: u32 = header(0, MAX_LIGHT);
const FULL: u32 = header(0, 0);

/// The working memory of a [`Lighter`]: about 560 KiB, most of it rarely touched.
pub struct LightScratch {
    blocks: Box<Blocks>,
    flood: Flood,
    lamps: Lamps,
}

impl Default for LightScratch {
    fn default() -> Self {
        Self {
            blocks: bytemuck::zeroed_box(),
            flood: Flood::new(),
            lamps: Lamps::default(),
        }
    }
}

impl fmt::Debug for LightScratch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("LightScratch")
            .finish_non_exhaustive()
    }
}

#[inline(always)]
pub(crate) fn light<S: Simd>(
    simd: S,
    lighter: &Lighter,
    around: &Surroundings<'_>,
    scratch: &mut LightScratch,
    out: &mut ChunkLight,
) {
    let LightScratch {
        blocks,
        flood,
        lamps,
    } = scratch;
    let (mut flags, mut with_lamps) = (0, 0);
    for (index, chunk) in around.chunks.iter().enumerate() {
        let own = flags_in(chunk, &lighter.table) & lighter.flags;
        flags |= own;
        with_lamps |= u64::from(own & EMITS != 0) << index;
    }
    let mut reader = Reader::new(lighter, &around.chunks, flags, blocks);
    let mut headers = [DARK; CHANNELS];
    out.words.clear();
    out.words.extend(headers);

    headers[SKY] = match sky::seed(simd, around, flood) {
        Sky::Dark => DARK,
        Sky::Full => FULL,
        Sky::Mixed(seeds) => {
            flood.spread(simd, &mut reader, seeds.lit, seeds.finished);
            packing::pack(simd, flood, &mut reader, Some(&seeds), &mut out.words)
        }
    };

    lamps.find(simd, lighter, &around.chunks, with_lamps);
    let mut is_done = [false; SKY];
    for colour in lamps.colours_brightest_first() {
        let like = (0..SKY).filter(|&other| is_done[other]).find_map(|other| {
            let dimming = lamps.dimming(colour, other)?;
            Some(match headers[other] {
                DARK => DARK,
                header => header + u32::from(dimming),
            })
        });
        is_done[colour] = true;
        headers[colour] = if let Some(header) = like {
            header
        } else {
            lamps.seed(simd, colour, flood);
            flood.spread(simd, &mut reader, Default::default(), Default::default());
            packing::pack(simd, flood, &mut reader, None, &mut out.words)
        };
    }

    out.words[..CHANNELS].copy_from_slice(&headers);
    out.uniform = Light::DARK;
    if out.words.len() == CHANNELS {
        out.words.clear();
        if headers[SKY] == FULL {
            out.uniform = Light::OPEN_SKY;
        }
    }
}
