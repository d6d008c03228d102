//! Parts of buffers and of images, in one form.

use std::ops::Range;

use ash::vk;

/// Ranges of a buffer's bytes, or of an image's numbered subresources.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Region {
    ranges: Vec<Range<u64>>,
    /// An image barrier's old and new layouts, on which a release and its acquire must agree.
    layouts: Option<[vk::ImageLayout; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ImageShape {
    pub(super) format: vk::Format,
    pub(super) levels: u32,
    pub(super) layers: u32,
}

impl Region {
    pub(super) fn of_bytes(bytes: Range<u64>) -> Self {
        Self::new([bytes], None)
    }

    /// Numbers subresources by aspect, then by level, then by layer.
    pub(super) fn of_subresources(
        shape: ImageShape,
        range: vk::ImageSubresourceRange,
        layouts: Option<[vk::ImageLayout; 2]>,
    ) -> Self {
        // "All that remain" is the largest count, so clamping resolves it.
        let clamped = |first: u32, count: u32, all: u32| {
            u64::from(first)..u64::from(first.saturating_add(count).min(all))
        };
        let levels = clamped(range.base_mip_level, range.level_count, shape.levels);
        let layers = clamped(range.base_array_layer, range.layer_count, shape.layers);
        let aspects = (0..32).filter(|bit| range.aspect_mask.as_raw() >> bit & 1 == 1);
        let ranges = aspects
            .flat_map(|aspect| {
                levels
                    .clone()
                    .map(move |at| aspect * u64::from(shape.levels) + at)
            })
            .map(|level| level * u64::from(shape.layers))
            .map(|first| first + layers.start..first + layers.end);
        Self::new(ranges, layouts)
    }

    fn new(
        ranges: impl IntoIterator<Item = Range<u64>>,
        layouts: Option<[vk::ImageLayout; 2]>,
    ) -> Self {
        Self {
            ranges: ranges
                .into_iter()
                .filter(|range| !range.is_empty())
                .collect(),
            layouts,
        }
    }

    /// None of these is empty.
    pub(super) fn ranges(&self) -> &[Range<u64>] {
        &self.ranges
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let overlap = |a: &Range<u64>, b: &Range<u64>| a.start < b.end && b.start < a.end;
        self.ranges
            .iter()
            .any(|own| other.ranges.iter().any(|theirs| overlap(own, theirs)))
    }
}
