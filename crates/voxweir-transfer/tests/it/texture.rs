//! An image, beside a copy in plain bytes of what it should hold.

use std::ops::Range;

use ash::vk;
use voxweir_transfer::{Destination, Image, TexelBlock};
use voxweir_vulkan_fixture::{self as fixture, Gpu};

use crate::rig::pattern;

/// Reading back is the tests' way of drawing.
pub(crate) const LAYOUT: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub(crate) format: vk::Format,
    pub(crate) block_bytes: u32,
    pub(crate) block_side: u32,
    pub(crate) extent: [u32; 3],
    pub(crate) levels: u32,
    pub(crate) layers: u32,
}

impl Shape {
    pub(crate) const fn rgba(width: u32, height: u32) -> Self {
        Self {
            format: vk::Format::R8G8B8A8_UINT,
            block_bytes: 4,
            block_side: 1,
            extent: [width, height, 1],
            levels: 1,
            layers: 1,
        }
    }

    pub(crate) fn level_extent(&self, level: u32) -> [u32; 3] {
        self.extent.map(|side| (side >> level).max(1))
    }

    pub(crate) fn in_blocks(&self, [x, y, z]: [u32; 3]) -> [u32; 3] {
        [x.div_ceil(self.block_side), y.div_ceil(self.block_side), z]
    }
}

pub(crate) struct Texture<'gpu> {
    image: fixture::Image<'gpu>,
    pub(crate) described: Image,
    shape: Shape,
    /// By level, with the layers one after another.
    expected: Vec<Vec<u8>>,
    uploads: usize,
}

fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D {
        width,
        height,
        depth,
    }
}

impl<'gpu> Texture<'gpu> {
    pub(crate) fn new(gpu: &'gpu Gpu, shape: Shape) -> Self {
        let info = vk::ImageCreateInfo::default()
            .image_type(match shape.extent[2] {
                1 => vk::ImageType::TYPE_2D,
                _ => vk::ImageType::TYPE_3D,
            })
            .format(shape.format)
            .extent(extent(shape.extent))
            .mip_levels(shape.levels)
            .array_layers(shape.layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        let image = gpu.image(&info);
        let block = TexelBlock::compressed(shape.block_bytes, shape.block_side, shape.block_side);
        let zeros = |level| {
            let blocks: u32 = shape.in_blocks(shape.level_extent(level)).iter().product();
            vec![0; (blocks * shape.layers * shape.block_bytes) as usize]
        };
        Self {
            described: Image::new(image.handle, info.extent, block),
            image,
            shape,
            expected: (0..shape.levels).map(zeros).collect(),
            uploads: 0,
        }
    }

    /// Makes up bytes for whole layers of a level, and expects them from now on.
    pub(crate) fn replace(&mut self, level: u32, layers: Range<u32>) -> (Destination, Vec<u8>) {
        let (_, bytes) = self.update(
            level,
            layers.clone(),
            [0; 3],
            self.shape.level_extent(level),
        );
        (self.described.replace(level, layers, LAYOUT).into(), bytes)
    }

    /// The same for a box of texels.
    pub(crate) fn update(
        &mut self,
        level: u32,
        layers: Range<u32>,
        offset: [u32; 3],
        size: [u32; 3],
    ) -> (Destination, Vec<u8>) {
        let to = (self.described).update(level, layers.clone(), offset, size, LAYOUT);
        self.uploads += 1;
        let bytes = pattern(self.uploads, to.byte_len() as usize);
        let [[width, height, depth], start, size] =
            [self.shape.level_extent(level), offset, size].map(|it| self.shape.in_blocks(it));
        let mut rows = bytes.chunks((size[0] * self.shape.block_bytes) as usize);
        for layer in layers {
            for z in start[2]..start[2] + size[2] {
                for y in start[1]..start[1] + size[1] {
                    let block = ((layer * depth + z) * height + y) * width + start[0];
                    let (at, row) = (
                        (block * self.shape.block_bytes) as usize,
                        rows.next().unwrap(),
                    );
                    self.expected[level as usize][at..][..row.len()].copy_from_slice(row);
                }
            }
        }
        assert_eq!(rows.next(), None);
        (to.into(), bytes)
    }

    /// Reads every level back on the graphics queue, with no barrier or wait of its own.
    pub(crate) fn check(&self, gpu: &Gpu) {
        for (level, expected) in (0..).zip(&self.expected) {
            let mut copy = gpu.buffer(expected.len());
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(vk::ImageAspectFlags::COLOR)
                .mip_level(level)
                .layer_count(self.shape.layers);
            let regions = [vk::BufferImageCopy::default()
                .image_subresource(layers)
                .image_extent(extent(self.shape.level_extent(level)))];
            let (from, to) = (self.image.handle, copy.handle);
            // SAFETY: validation checks the region and the layout.
            gpu.run(gpu.graphics, |commands| unsafe {
                (gpu.device).cmd_copy_image_to_buffer(commands, from, LAYOUT, to, &regions);
            });
            assert!(
                copy.bytes_mut() == expected,
                "level {level} of {:?}",
                self.shape
            );
        }
    }
}
