//! Turns one flooded channel into a table and its bricks.

use fearless_simd::{prelude::*, u64x8};

use super::bricks::make_bricks;
use super::reach::IN_REACH;
use super::reading::Reader;
use super::sky::Seeds;
use super::spreading::{Flood, Levels};
use super::strip_set::StripSet;
use super::window::{Bits, FIRST, LAST, STACKS, span};
use super::{DARK, FULL};
use crate::chunk_light::{BRICKS, TableWriter, header};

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
            let lit_layers = (flood.lit & IN_REACH[1]).layers(simd);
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
                        let shade = shaded_voxels(simd, flood, reader, sky, near);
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
                    let shade = shaded_voxels(simd, flood, reader, sky, unlit_layers);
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
            *any |= levels.lit[stack + STACKS * y].load(simd);
        }
    }
    in_target(&any)
}

/// Where any of these layers of the target has a voxel that must not read as full sky light.
#[inline(always)]
fn shaded_voxels<S: Simd>(
    simd: S,
    flood: &Flood,
    reader: &mut Reader<'_>,
    sky: &Seeds,
    layers: u64,
) -> Layer {
    let levels = &*flood.levels;
    let strips = StripSet::from_layers(simd, layers) & IN_REACH[1] & !sky.finished;
    let closed = if reader.lighter.is_exact {
        u64::MAX
    } else {
        reader.read(simd, strips);
        0
    };
    let mut any = [u64x8::splat(simd, 0); STACKS];
    for strip in strips.iter(simd) {
        let open = reader.blocks.open[strip].load(simd) | closed;
        any[strip % STACKS] |= open & !levels.lit[strip].load(simd);
    }
    for strip in (strips & flood.dimmed).iter(simd) {
        for plane in &levels.dimming {
            any[strip % STACKS] |= plane[strip].load(simd);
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
    for row in 0..BRICKS {
        let place = row + BRICKS * layer;
        if stored[row] == 0 {
            writer.write_plain_row(place, full[row]);
        } else {
            let bricks = make_bricks(simd, levels, [layer, row]);
            writer.write_row(place, stored[row], full[row], |x| bricks[x]);
        }
    }
}
