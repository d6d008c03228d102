//! Turns one flooded channel into a table and its bricks.

use fearless_simd::{prelude::*, u64x8};

use super::reading::Reader;
use super::sky::Seeds;
use super::spreading::{Flood, Levels};
use super::window::{Bits, FIRST, IN_REACH, LAST, STACKS, StripSet, WIDTH, span};
use super::{DARK, FULL};
use crate::chunk_light::{BRICK_WORDS, BRICKS, TableWriter, header};

const ALL_BRICKS: u32 = (1 << BRICKS) - 1;

/// A layer of the window, by z.
type Layer = [[u64; 8]; STACKS];

/// The target's voxels in one layer.
const TARGET: Layer = {
    let (mut layer, mut z) = ([[0; 8]; STACKS], FIRST);
    while z <= LAST {
        layer[z / 8][z % 8] = span(FIRST, LAST);
        z += 1;
    }
    layer
};

/// Appends the channel to `words`, unless it is uniform, and returns its header.
#[inline(never)]
pub(super) fn pack<S: Simd>(
    simd: S,
    flood: &Flood,
    reader: &mut Reader<'_>,
    sky: Option<&Seeds>,
    words: &mut Vec<u32>,
) -> u32 {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut writer = TableWriter::new(words);
            let (mut has_full, mut unlit_layers) = (false, 0);
            let lit_layers = (flood.lit & IN_REACH[1]).layers();
            for layer in 0..BRICKS {
                let y = FIRST + 4 * layer;
                let (own, near) = (span(y, y + 3), span(y - 1, y + 4));
                let (mut stored, mut full) = ([0; BRICKS], [0; BRICKS]);
                if sky.is_some_and(|sky| y > sky.ceiling) {
                    full = [ALL_BRICKS; BRICKS];
                } else if lit_layers & own == 0 {
                    unlit_layers |= own;
                    continue;
                } else {
                    stored = bricks_holding::<0>(&lit_voxels(simd, &flood.levels, own));
                    if let Some(sky) = sky {
                        let shade = shaded_voxels(simd, &flood.levels, reader, sky, near);
                        let shade = bricks_holding::<1>(&shade);
                        for row in 0..BRICKS {
                            full[row] = stored[row] & !shade[row];
                            stored[row] &= shade[row];
                        }
                        unlit_layers |= if shade == [0; BRICKS] { 0 } else { own };
                    }
                }
                has_full |= full != [0; BRICKS];
                write_layer(simd, &flood.levels, layer, &stored, &full, &mut writer);
            }

            let table = writer.table;
            let uniform = match sky {
                _ if writer.has_bricks() => None,
                Some(sky) if has_full => {
                    let shade = shaded_voxels(simd, &flood.levels, reader, sky, unlit_layers);
                    (shade == [[0; 8]; STACKS]).then_some(FULL)
                }
                _ => Some(DARK),
            };
            if uniform.is_some() {
                words.truncate(table);
            }
            uniform.unwrap_or(header(table, 0))
        },
    )
}

/// Where any of these layers of the target has light.
#[inline(always)]
fn lit_voxels<S: Simd>(simd: S, levels: &Levels, layers: u64) -> Layer {
    let mut any = [u64x8::splat(simd, 0); STACKS];
    for y in Bits(layers & span(FIRST, LAST)) {
        for (stack, any) in any.iter_mut().enumerate().take(STACKS - 1).skip(1) {
            *any |= levels.lit[y + WIDTH * stack].load(simd);
        }
    }
    in_target(&any)
}

/// Where any of these layers of the target has a voxel that must not read as full sky light.
#[inline(always)]
fn shaded_voxels<S: Simd>(
    simd: S,
    levels: &Levels,
    reader: &mut Reader<'_>,
    sky: &Seeds,
    layers: u64,
) -> Layer {
    let strips = StripSet([layers; STACKS]) & IN_REACH[1] & !sky.finished;
    let closed = if reader.lighter.is_exact {
        u64::MAX
    } else {
        reader.read(simd, strips);
        0
    };
    let mut any = [u64x8::splat(simd, 0); STACKS];
    for (stack, any) in any.iter_mut().enumerate().take(STACKS - 1).skip(1) {
        for y in Bits(strips.0[stack]) {
            let strip = y + WIDTH * stack;
            *any |=
                (reader.blocks.open[strip].load(simd) | closed) & !brightest(simd, levels, strip);
        }
    }
    in_target(&any)
}

#[inline(always)]
fn in_target<S: Simd>(strips: &[u64x8<S>; STACKS]) -> Layer {
    let mut layer = TARGET;
    for (rows, &strip) in layer.iter_mut().zip(strips) {
        *rows = (strip & u64x8::load_array_ref(strip.simd, rows)).to_array();
    }
    layer
}

/// The voxels of a strip whose level is 15.
#[inline(always)]
fn brightest<S: Simd>(simd: S, levels: &Levels, strip: usize) -> u64x8<S> {
    let [a, b, c, d] = &levels.planes[strip];
    levels.lit[strip].load(simd) & !(a.load(simd) | b.load(simd) | c.load(simd) | d.load(simd))
}

/// For each row of bricks, a bit for those that are within `MARGIN` of a voxel of the layer.
#[inline(always)]
fn bricks_holding<const MARGIN: usize>(layer: &Layer) -> [u32; BRICKS] {
    let (rows, mut bricks) = (layer.as_flattened(), [0; BRICKS]);
    for (row, bricks) in bricks.iter_mut().enumerate() {
        let mut any = 0;
        for z in 0..4 + 2 * MARGIN {
            any |= rows[FIRST + 4 * row - MARGIN + z];
        }
        any = (any | any << MARGIN | any >> MARGIN) >> FIRST;
        any |= any >> 1;
        any = (any | any >> 2) & 0x1_1111_1111;
        any = (any | any >> 3) & 0x3_0303_0303;
        any = (any | any >> 6) & 0xf_000f_000f;
        *bricks = (any | any >> 12 | any >> 24) as u32 & ALL_BRICKS;
    }
    bricks
}

#[inline(always)]
fn write_layer<S: Simd>(
    simd: S,
    levels: &Levels,
    layer: usize,
    stored: &[u32; BRICKS],
    full: &[u32; BRICKS],
    writer: &mut TableWriter<'_>,
) {
    let mut bricks = [[0; 8]; BRICKS];
    for row in 0..BRICKS {
        if row % 2 == 0 && stored[row..BRICKS.min(row + 2)].iter().any(|&it| it != 0) {
            make_bricks(simd, levels, FIRST + 4 * layer, 1 + row / 2, &mut bricks);
        }
        writer.write_row(row + BRICKS * layer, stored[row], full[row], |x| {
            let (words, mut brick) = (&bricks[x][4 * (row % 2)..], [0; BRICK_WORDS]);
            for (halves, word) in brick.as_chunks_mut().0.iter_mut().zip(words) {
                *halves = [*word as u32, (word >> 32) as u32];
            }
            brick
        });
    }
}

/// Makes two rows of bricks, from the last row of `stack` on. Each word is one z of a brick.
#[inline(always)]
fn make_bricks<S: Simd>(
    simd: S,
    levels: &Levels,
    y: usize,
    stack: usize,
    bricks: &mut [[u64; 8]; BRICKS],
) {
    let inside = u64x8::load_array_ref(simd, &TARGET[stack]);
    let inside = inside.slide::<7>(u64x8::load_array_ref(simd, &TARGET[stack + 1]));
    let mut words = [u64x8::splat(simd, 0); 16];
    for (y, words) in (y..).zip(words.as_chunks_mut::<4>().0) {
        let inside = inside & if y <= LAST { u64::MAX } else { 0 };
        let (first, second) = (y + WIDTH * stack, y + WIDTH * (stack + 1));
        for (bit, word) in words.iter_mut().enumerate() {
            let first = levels.planes[first][bit].load(simd);
            *word = first.slide::<7>(levels.planes[second][bit].load(simd));
        }
        let lit = (levels.lit[first].load(simd)).slide::<7>(levels.lit[second].load(simd));
        let brightest = lit & !(words[0] | words[1] | words[2] | words[3]);
        for word in words {
            *word = ((*word | brightest) & inside) >> FIRST as u32;
        }
    }
    // A word's number says which y and which bit of the level, and a bit's place says which x.
    // These trade the first two for the x of the brick.
    trade::<S, 8>(&mut words, 0x0000_0000_ffff_ffff);
    trade::<S, 4>(&mut words, 0x0000_ffff_0000_ffff);
    trade::<S, 2>(&mut words, 0x00ff_00ff_00ff_00ff);
    trade::<S, 1>(&mut words, 0x0f0f_0f0f_0f0f_0f0f);
    for (brick, &word) in bricks.iter_mut().zip(&words) {
        // Within each 16 bits, this brings the four bits of each voxel together.
        let moved = (word ^ word >> 3) & 0x0a0a_0a0a_0a0a_0a0a;
        let word = word ^ moved ^ moved << 3;
        let moved = (word ^ word >> 6) & 0x00cc_00cc_00cc_00cc;
        *brick = (word ^ moved ^ moved << 6).to_array();
    }
}

/// One step of a transposition: of two words that are `APART`, the first gets the bits of both that are
/// in `low`, and the second gets the rest.
#[inline(always)]
fn trade<S: Simd, const APART: usize>(words: &mut [u64x8<S>; 16], low: u64) {
    let shift = 4 * APART as u32;
    for pair in 0..8 {
        let index = pair / APART * 2 * APART + pair % APART;
        let (first, second) = (words[index], words[index + APART]);
        words[index] = first & low | second << shift & !low;
        words[index + APART] = first >> shift & low | second & !low;
    }
}
