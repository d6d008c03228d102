//! Cuts an image upload into boxes that fit the staging space and the queue's granularity.
//!
//! Sizes and positions are in blocks along x, y and z, and in layers.

use std::ops::Range;

use ash::vk;

use crate::ImageDestination;

/// A box of an upload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    start: [u32; 4],
    size: [u32; 4],
}

impl Piece {
    pub(crate) fn whole(to: &ImageDestination) -> Self {
        Self {
            start: [0; 4],
            size: to.blocks(),
        }
    }

    pub(crate) fn byte_len(&self, to: &ImageDestination) -> usize {
        let blocks: usize = self.size.iter().map(|&side| side as usize).product();
        blocks * to.image.block.bytes as usize
    }

    /// The piece's rows within the whole upload's bytes, in the order that Vulkan reads them.
    pub(crate) fn rows(&self, to: &ImageDestination) -> impl Iterator<Item = Range<usize>> {
        let [width, height, depth, _] = to.blocks().map(|side| side as usize);
        let [x, y, z, layer] = self.start.map(|at| at as usize);
        let [columns, rows, slices, layers] = self.size.map(|side| side as usize);
        let block = to.image.block.bytes as usize;
        // Rows of the full width lie end to end, so they count as one.
        let (rows, run) = match columns == width {
            true => (1, rows * columns),
            false => (rows, columns),
        };
        (layer..layer + layers)
            .flat_map(move |layer| (z..z + slices).map(move |z| layer * depth + z))
            .flat_map(move |slice| (y..y + rows).map(move |y| (slice * height + y) * width + x))
            .map(move |first| first * block..(first + run) * block)
    }

    pub(crate) fn region(&self, to: &ImageDestination, from: u64) -> vk::BufferImageCopy {
        let texels = to.image.block.texels;
        let skipped = |axis: usize| self.start[axis] * texels[axis];
        let [x, y, z] = [0, 1, 2].map(|axis| (to.offset[axis] + skipped(axis)) as i32);
        // The last block of a level may hang over its edge.
        let [width, height, depth] = [0, 1, 2].map(|axis| {
            (self.size[axis].saturating_mul(texels[axis])).min(to.extent[axis] - skipped(axis))
        });
        vk::BufferImageCopy::default()
            .buffer_offset(from)
            .image_subresource(vk::ImageSubresourceLayers {
                aspect_mask: vk::ImageAspectFlags::COLOR,
                mip_level: to.mip_level,
                base_array_layer: to.layers[0] + self.start[3],
                layer_count: self.size[3],
            })
            .image_offset(vk::Offset3D { x, y, z })
            .image_extent(vk::Extent3D {
                width,
                height,
                depth,
            })
    }
}

/// How far an upload has been cut.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cutter {
    at: [u32; 4],
    granule: [u32; 4],
}

impl Cutter {
    /// `granularity` is the queue family's, where 0 allows only whole mip levels.
    pub(crate) fn new(granularity: [u32; 3]) -> Self {
        let [x, y, z] = granularity.map(|side| if side == 0 { u32::MAX } else { side });
        Self {
            at: [0; 4],
            granule: [x, y, z, 1],
        }
    }

    /// The smallest piece that could come next. The very first is the largest of these.
    pub(crate) fn smallest(&self, to: &ImageDestination) -> Piece {
        let blocks = to.blocks();
        Piece {
            start: self.at,
            size: [0, 1, 2, 3].map(|axis| self.granule[axis].min(blocks[axis] - self.at[axis])),
        }
    }

    /// Cuts the largest piece within `room`, which is enough for the smallest.
    pub(crate) fn cut(&mut self, to: &ImageDestination, room: usize) -> Piece {
        let blocks = to.blocks();
        let mut piece = self.smallest(to);
        // A piece grows along an axis only once it spans all the earlier ones, so what is left of
        // the upload is always what follows the cursor.
        for (axis, side) in blocks.into_iter().enumerate() {
            let fits = room / (piece.byte_len(to) / piece.size[axis] as usize);
            let left = side - self.at[axis];
            piece.size[axis] = match u32::try_from(fits) {
                Ok(fits) if fits < left => fits - fits % self.granule[axis],
                _ => left,
            };
            if piece.size[axis] < side {
                break;
            }
        }
        for (axis, side) in blocks.into_iter().enumerate() {
            self.at[axis] += piece.size[axis];
            if self.at[axis] < side {
                break;
            }
            self.at[axis] = 0;
        }
        piece
    }
}
