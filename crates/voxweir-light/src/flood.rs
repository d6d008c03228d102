//! The bit-parallel flood fill.
//!
//! [`window`] lays out the voxels that can light a chunk. [`sky`] and [`lamps`] find where light starts,
//! [`spreading`] takes one channel down from level to level, and [`packing`] turns it into bricks. All
//! of them read blocks through [`selection`], and only where they must.
//!
//! Whatever takes a `Simd` token is `#[inline(always)]` or runs its body in `vectorize`, since that is
//! how it comes to be compiled for each set of instructions.

mod lamps;
mod packing;
mod reading;
mod selection;
mod shading;
mod sky;
mod spreading;
mod window;

use std::fmt;

use fearless_simd::Simd;

use self::lamps::Lamps;
use self::reading::{Blocks, Reader};
pub(crate) use self::shading::shade;
use self::sky::Sky;
use self::spreading::Flood;
use crate::chunk_light::{CHANNELS, SKY, header};
use crate::{ChunkLight, Light, Lighter, MAX_LIGHT, Surroundings};

const DARK: u32 = header(0, MAX_LIGHT);
const FULL: u32 = header(0, 0);

/// The working memory of a [`Lighter`]: about 550 KiB, most of it rarely touched.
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
    let mut reader = Reader::new(lighter, &around.chunks, blocks);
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

    lamps.find(simd, lighter, &around.chunks);
    for colour in lamps.colours_brightest_first() {
        let like = (0..SKY).find_map(|other| {
            let dimming = lamps.dimming(colour, other)?;
            (headers[other] != DARK).then_some(headers[other] + u32::from(dimming))
        });
        headers[colour] = like.unwrap_or_else(|| {
            lamps.seed(simd, colour, flood);
            flood.spread(simd, &mut reader, Default::default(), Default::default());
            packing::pack(simd, flood, &mut reader, None, &mut out.words)
        });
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
