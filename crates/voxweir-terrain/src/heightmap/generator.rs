//! The generator over a height field.

use std::fmt;

use voxweir_voxel::{BlockBox, BlockPos, BlockRegistry, Chunk, ChunkKey, Extent, Generator};

use super::ceiling::Ceiling;
use super::colours::Colours;
use super::surface::Surface;
use super::{HeightField, HeightmapError, HeightmapRegion};

/// How a [`HeightField`] is stretched into blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeightmapOptions {
    /// The y of the top block at the field's greatest value. The default is 256.
    pub height: u16,
    /// How many blocks apart the pixels are. The default is 1.
    pub scale: u32,
}

impl Default for HeightmapOptions {
    fn default() -> Self {
        Self {
            height: 256,
            scale: 1,
        }
    }
}

/// A bounded world that follows a [`HeightField`], coloured by height and slope.
///
/// Pixel (column, row) is at x = column × scale and z = row × scale, and the world ends at the
/// outermost pixels. Between pixels, the value v is bilinear. A column is solid from y = 0 up to
/// and including round((v − min) / (max − min) × height), where min and max are the field's own
/// and halves round up. A flat field is one layer, at y = 0. All of this is integer arithmetic, so
/// every platform makes the same blocks.
///
/// The field's voids count toward neither min nor max. A void's column is air, and so is every
/// column between it and the pixels around it.
///
/// A coarse voxel takes the height at its middle, so a chunk costs the same at any level. One that would
/// overhang the world's edge or a wide void is left out, unless the ground is too narrow to hold a whole voxel.
/// [`is_air`](Generator::is_air) is exact. With its field, the world takes four bytes a pixel.
///
/// ```
/// use voxweir_terrain::{HeightField, Heightmap, HeightmapOptions};
/// use voxweir_voxel::BlockRegistry;
///
/// let ramp = HeightField::from_grey([2, 1], &[1000, 3000])?;
/// let mut options = HeightmapOptions::default();
/// (options.height, options.scale) = (10, 4);
/// let world = Heightmap::new(ramp, options, &mut BlockRegistry::new())?;
///
/// let tops: Vec<_> = (0..9).map_while(|x| world.top_block(x, 0)).collect();
/// assert_eq!(tops, [0, 3, 5, 8, 10]);
/// # Ok::<(), voxweir_terrain::HeightmapError>(())
/// ```
#[derive(Clone)]
pub struct Heightmap {
    surface: Surface,
    colours: Colours,
    ceiling: Ceiling,
    bounds: BlockBox,
}

impl Heightmap {
    /// Names the world that a field and its options give. A save records it, so any change to the
    /// full-detail blocks, or to the colours, takes a new number.
    pub const VERSION: u32 = 1;

    /// The greatest scale.
    pub const MAX_SCALE: u32 = 1024;

    /// The most blocks from the first pixel of a side to the last.
    pub const MAX_SPAN: u32 = 1 << 20;

    /// The world of a field, in time proportional to its pixels. It adds under a hundred plain
    /// colours to `blocks`.
    ///
    /// # Errors
    /// If the scale is out of range, or `blocks` is full. It is then unchanged.
    pub fn new(
        field: HeightField,
        options: HeightmapOptions,
        blocks: &mut BlockRegistry,
    ) -> Result<Self, HeightmapError> {
        let ([width, height], scale) = (field.size(), options.scale);
        let max = Self::MAX_SCALE.min(Self::MAX_SPAN / (width.max(height) - 1).max(1));
        if !(1..=max).contains(&scale) {
            return Err(HeightmapError::Scale { scale, max });
        }
        let colours = Colours::new(&field, blocks)?;
        let surface = Surface::new(field, options);
        let ceiling = Ceiling::new(&surface);
        let [first, last] = surface.ground_corners();
        let corner = |[x, z]: [u32; 2], y| BlockPos::new(x.cast_signed(), y, z.cast_signed());
        Ok(Self {
            bounds: BlockBox::new(corner(first, 0), corner(last, ceiling.peak().into())),
            ceiling,
            surface,
            colours,
        })
    }

    /// The smallest box that holds every block.
    pub fn bounds(&self) -> BlockBox {
        self.bounds
    }

    /// The y of a column's highest block, unless the column is outside the world or in a void.
    pub fn top_block(&self, x: i32, z: i32) -> Option<i32> {
        let tap = |axis: usize, block: i32| {
            let block = u32::try_from(block).ok()?;
            (block <= self.surface.last()[axis]).then(|| self.surface.tap(axis, block))
        };
        let taps = [tap(0, x)?, tap(1, z)?];
        let top = || self.surface.top(self.surface.rise(taps)).into();
        self.surface.has_ground(taps).then(top)
    }
}

impl Generator for Heightmap {
    type Region = HeightmapRegion;

    fn extent(&self) -> Extent {
        Extent::Bounded(self.bounds())
    }

    fn is_air(&self, key: ChunkKey) -> bool {
        // Rounding lifts coarse ground by half a voxel at most, and never across a chunk's border.
        let bottom = key.origin().y;
        let highest = || self.ceiling.over(&self.surface, key);
        bottom < 0 || highest().is_none_or(|highest| i32::from(highest) < bottom)
    }

    fn generate_region(&self, region: ChunkKey) -> HeightmapRegion {
        HeightmapRegion::new(&self.surface, &self.colours, region)
    }

    fn region_bytes(&self, region: &HeightmapRegion) -> usize {
        region.bytes()
    }

    fn generate(&self, key: ChunkKey, region: &HeightmapRegion) -> Chunk {
        region.chunk(key.coords()[1], &self.colours.palette)
    }
}

impl fmt::Debug for Heightmap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Heightmap")
            .field("bounds", &self.bounds())
            .finish_non_exhaustive()
    }
}
