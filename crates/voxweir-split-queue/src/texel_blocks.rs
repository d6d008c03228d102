//! How many bytes of a buffer an image copy touches.

use ash::vk::{self, Format};

/// The smallest unit of a format: one texel, or a compressed block of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TexelBlock {
    bytes: u64,
    width: u32,
    height: u32,
}

/// Vulkan numbers formats of one size in runs. Each row is the last of a run, and its bytes.
const RUNS: [(Format, u64); 31] = [
    (Format::R4G4_UNORM_PACK8, 1),
    (Format::A1R5G5B5_UNORM_PACK16, 2),
    (Format::R8_SRGB, 1),
    (Format::R8G8_SRGB, 2),
    (Format::B8G8R8_SRGB, 3),
    (Format::A2B10G10R10_SINT_PACK32, 4),
    (Format::R16_SFLOAT, 2),
    (Format::R16G16_SFLOAT, 4),
    (Format::R16G16B16_SFLOAT, 6),
    (Format::R16G16B16A16_SFLOAT, 8),
    (Format::R32_SFLOAT, 4),
    (Format::R32G32_SFLOAT, 8),
    (Format::R32G32B32_SFLOAT, 12),
    (Format::R32G32B32A32_SFLOAT, 16),
    (Format::R64_SFLOAT, 8),
    (Format::R64G64_SFLOAT, 16),
    (Format::R64G64B64_SFLOAT, 24),
    (Format::R64G64B64A64_SFLOAT, 32),
    (Format::E5B9G9R9_UFLOAT_PACK32, 4),
    (Format::D16_UNORM, 2),
    (Format::D32_SFLOAT, 4),
    (Format::S8_UINT, 1),
    (Format::D16_UNORM_S8_UINT, 2),
    (Format::D32_SFLOAT_S8_UINT, 4),
    (Format::BC1_RGBA_SRGB_BLOCK, 8),
    (Format::BC3_SRGB_BLOCK, 16),
    (Format::BC4_SNORM_BLOCK, 8),
    (Format::BC7_SRGB_BLOCK, 16),
    (Format::ETC2_R8G8B8A1_SRGB_BLOCK, 8),
    (Format::ETC2_R8G8B8A8_SRGB_BLOCK, 16),
    (Format::EAC_R11_SNORM_BLOCK, 8),
];

/// The formats after those come in pairs, of 16 bytes a block: two-channel EAC, then ASTC.
const PAIR_WIDTHS: [u32; 15] = [4, 4, 5, 5, 6, 6, 8, 8, 8, 10, 10, 10, 10, 12, 12];
const PAIR_HEIGHTS: [u32; 15] = [4, 4, 4, 5, 5, 6, 5, 6, 8, 5, 6, 8, 10, 10, 12];

impl TexelBlock {
    /// `None` for formats added since Vulkan 1.0.
    pub(crate) fn of(format: Format, aspect: vk::ImageAspectFlags) -> Option<Self> {
        let format = if aspect == vk::ImageAspectFlags::STENCIL {
            Format::S8_UINT
        } else {
            format
        };
        if let Some(&(_, bytes)) = RUNS.iter().find(|(last, _)| format <= *last) {
            let side = if format >= Format::BC1_RGB_UNORM_BLOCK {
                4
            } else {
                1
            };
            return Some(Self {
                bytes,
                width: side,
                height: side,
            });
        }
        let pair = (format.as_raw() - Format::EAC_R11G11_UNORM_BLOCK.as_raw()) as usize / 2;
        Some(Self {
            bytes: 16,
            width: *PAIR_WIDTHS.get(pair)?,
            height: PAIR_HEIGHTS[pair],
        })
    }

    /// The bytes from the first that `copy` touches to the last, padding included.
    pub(crate) fn footprint(self, copy: &vk::BufferImageCopy) -> u64 {
        let extent = copy.image_extent;
        let columns = |texels: u32| u64::from(texels.div_ceil(self.width));
        let rows = |texels: u32| u64::from(texels.div_ceil(self.height));
        let row_pitch = columns(copy.buffer_row_length.max(extent.width));
        let slice_rows = rows(copy.buffer_image_height.max(extent.height));
        let slices = u64::from(extent.depth) * u64::from(copy.image_subresource.layer_count);
        let all_rows = slices.saturating_sub(1) * slice_rows + rows(extent.height);
        (all_rows.saturating_sub(1) * row_pitch + columns(extent.width)) * self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn footprint(format: Format, [width, height, layer_count]: [u32; 3], row: u32) -> Option<u64> {
        let copy = vk::BufferImageCopy::default()
            .buffer_row_length(row)
            .image_extent(vk::Extent3D {
                width,
                height,
                depth: 1,
            })
            .image_subresource(vk::ImageSubresourceLayers {
                layer_count,
                ..Default::default()
            });
        Some(TexelBlock::of(format, vk::ImageAspectFlags::COLOR)?.footprint(&copy))
    }

    #[test]
    fn footprints_count_layers_whole_blocks_and_inner_padding() {
        assert_eq!(footprint(Format::R8G8B8A8_UNORM, [4, 2, 3], 0), Some(96));
        assert_eq!(footprint(Format::R16_UINT, [4, 2, 1], 10), Some(28));
        assert_eq!(
            footprint(Format::BC1_RGB_UNORM_BLOCK, [5, 4, 1], 0),
            Some(16)
        );
        assert_eq!(
            footprint(Format::ASTC_10X5_SRGB_BLOCK, [10, 10, 1], 0),
            Some(32)
        );
        assert_eq!(
            footprint(Format::ASTC_12X12_SRGB_BLOCK, [12, 12, 1], 0),
            Some(16)
        );
        assert_eq!(footprint(Format::G8B8G8R8_422_UNORM, [2, 2, 1], 0), None);
    }
}
