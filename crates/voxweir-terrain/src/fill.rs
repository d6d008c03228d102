//! From a region to one of its chunks.

use std::ops::Range;

use voxweir_voxel::{CHUNK_SIZE, CHUNK_VOLUME, Chunk};

use crate::material::{Material, Palette};
use crate::region::{COLUMNS, TerrainRegion};

const SIDE: i32 = CHUNK_SIZE as i32;

/// The voxel heights of one chunk.
#[derive(Clone, Copy)]
struct Slab {
    bottom: i32,
}

impl Slab {
    /// The chunk's layers that a span of y covers.
    fn clip(self, span: Range<i32>) -> Range<usize> {
        let layer = |y: i32| (y - self.bottom).clamp(0, SIDE) as usize;
        layer(span.start)..layer(span.end)
    }
}

/// The chunk that is `chunk_y` chunks above sea level.
pub(crate) fn chunk(region: &TerrainRegion, chunk_y: i32, palette: &Palette) -> Chunk {
    // Everything further from the sea than this is the same, and now heights fit 16 bits.
    let slab = Slab {
        bottom: chunk_y.clamp(-256, 256) * SIDE,
    };
    // The sea's surface is a chunk border at every level.
    let open = if chunk_y < 0 {
        Material::Water
    } else {
        Material::Air
    };
    let [lowest_top, highest_top] = region.top_limits;
    let stone_end = slab
        .clip(slab.bottom..lowest_top - 1 - region.soil_depth)
        .end;
    let ground_end = slab.clip(slab.bottom..highest_top).end;

    let growths = region
        .growths
        .iter()
        .map(|growth| (growth, slab.clip(growth.y.clone())));
    let mut growths = growths.filter(|(_, layers)| !layers.is_empty()).peekable();
    let clip = |span: &Range<i16>| slab.clip(span.start.into()..span.end.into());
    let crossings = region.crossings.iter();
    let mut crossings = crossings
        .filter(|(_, crossing)| !clip(&crossing.lining).is_empty())
        .peekable();

    if ground_end == 0 && growths.peek().is_none() {
        return Chunk::uniform(palette[open as usize]);
    } else if stone_end == CHUNK_SIZE && crossings.peek().is_none() {
        return Chunk::uniform(palette[Material::Stone as usize]);
    }

    let mut voxels = [open as u8; CHUNK_VOLUME];
    let layers = voxels.as_chunks_mut::<COLUMNS>().0;
    layers[..stone_end].fill([Material::Stone as u8; COLUMNS]);
    lay_ground(
        region,
        slab.bottom + stone_end as i32,
        &mut layers[stone_end..ground_end],
        open,
    );
    for (column, crossing) in crossings {
        let column = usize::from(*column);
        for layer in &mut layers[clip(&crossing.lining)] {
            if layer[column] == Material::Stone as u8 {
                layer[column] = Material::Basalt as u8;
            }
        }
        for layer in &mut layers[clip(&crossing.hollow)] {
            layer[column] = Material::Air as u8;
        }
    }
    for (growth, grown) in growths {
        for layer in &mut layers[grown] {
            for row in &mut layer.as_chunks_mut::<CHUNK_SIZE>().0[growth.z.clone()] {
                for voxel in &mut row[growth.x.clone()] {
                    if *voxel == Material::Air as u8 {
                        *voxel = growth.material as u8;
                    }
                }
            }
        }
    }
    Chunk::from_indices(palette, &voxels)
}

/// Fills the layers that the surface runs through, the first of which is at `bottom`. The inner
/// loop is bytes and selects alone, so that it vectorises.
fn lay_ground(region: &TerrainRegion, bottom: i32, layers: &mut [[u8; COLUMNS]], open: Material) {
    let tops: [i8; COLUMNS] =
        std::array::from_fn(|column| (region.tops[column] - bottom as i16).clamp(0, 64) as i8);
    let soil_depth = region.soil_depth as i8;
    for (y, layer) in (0i8..).zip(layers) {
        for column in 0..COLUMNS {
            let (cover, soil) = (region.covers[column], region.soils[column]);
            let depth = tops[column].wrapping_sub(y + 1);
            let beneath = if depth > soil_depth {
                Material::Stone as u8
            } else {
                soil
            };
            let ground = if depth == 0 { cover } else { beneath };
            layer[column] = if depth < 0 { open as u8 } else { ground };
        }
    }
}
