//! Works out what a command will do to buffers and images, as it is recorded.

use ash::vk::{self, ImageLayout};

use crate::family::Family;
use crate::ownership::{Access, Ledger};
use crate::state::{Effects, State};
use crate::texel_blocks::TexelBlock;

/// Adds to the effects of one command buffer.
pub(crate) struct Recorder<'a> {
    ledger: &'a Ledger,
    family: Family,
    pub(crate) effects: &'a mut Effects,
}

impl State {
    pub(crate) fn recorder(&mut self, commands: vk::CommandBuffer) -> Option<Recorder<'_>> {
        let commands = self.command_buffers.get_mut(&commands)?;
        let (family, effects) = (commands.family, &mut commands.effects);
        Some(Recorder {
            ledger: &self.ledger,
            family,
            effects,
        })
    }
}

impl Recorder<'_> {
    pub(crate) fn buffer(&mut self, buffer: vk::Buffer, access: Access, offset: u64, size: u64) {
        self.effects
            .operations
            .extend(self.ledger.buffer_operation(buffer, access, offset, size));
    }

    /// Each end is a buffer and an offset.
    pub(crate) fn buffer_copy(
        &mut self,
        from: (vk::Buffer, u64),
        to: (vk::Buffer, u64),
        size: u64,
    ) {
        self.buffer(from.0, Access::Use, from.1, size);
        self.buffer(to.0, Access::Overwrite, to.1, size);
        self.effects.bytes_copied += size;
    }

    /// A write counts as a use too, since it relies on the layout and on the texels around it.
    pub(crate) fn image_use(&mut self, image: vk::Image, layers: vk::ImageSubresourceLayers) {
        let range = vk::ImageSubresourceRange {
            aspect_mask: layers.aspect_mask,
            base_mip_level: layers.mip_level,
            level_count: 1,
            base_array_layer: layers.base_array_layer,
            layer_count: layers.layer_count,
        };
        self.effects.operations.extend(self.ledger.image_operation(
            image,
            Access::Use,
            range,
            None,
        ));
    }

    /// Copies between a buffer and an image. What happens to the buffer gives the direction.
    pub(crate) fn texel_copies(
        &mut self,
        buffer: vk::Buffer,
        buffer_access: Access,
        image: vk::Image,
        copies: impl Iterator<Item = vk::BufferImageCopy>,
    ) {
        let format = self.ledger.image_format(image);
        for copy in copies {
            let aspect = copy.image_subresource.aspect_mask;
            let block = format.and_then(|format| TexelBlock::of(format, aspect));
            let size = block.map_or(0, |block| block.footprint(&copy));
            self.buffer(buffer, buffer_access, copy.buffer_offset, size);
            self.image_use(image, copy.image_subresource);
            self.effects.bytes_copied += size;
        }
    }

    /// Notes a barrier, and rewrites its source and destination `families` for the driver.
    pub(crate) fn buffer_barrier(
        &mut self,
        families: [&mut u32; 2],
        buffer: vk::Buffer,
        offset: u64,
        size: u64,
    ) {
        if let Some(half) = self.hide_transfer(families) {
            self.buffer(buffer, half, offset, size);
        }
    }

    /// The same for an image, whose old and new layouts may be rewritten too.
    pub(crate) fn image_barrier(
        &mut self,
        families: [&mut u32; 2],
        [old, new]: [&mut ImageLayout; 2],
        image: vk::Image,
        range: vk::ImageSubresourceRange,
    ) {
        let layouts = Some([*old, *new]);
        let accesses: &[Access] = match (self.hide_transfer(families), *old) {
            (Some(Access::Acquire), _) => {
                // Both halves name the layout change, but it happens once: at the release.
                *old = *new;
                &[Access::Acquire]
            }
            (Some(_), ImageLayout::UNDEFINED) => &[Access::Overwrite, Access::Release],
            (Some(_), _) => &[Access::Release],
            (None, ImageLayout::UNDEFINED) => &[Access::Overwrite],
            (None, old) if old != *new => &[Access::Use],
            (None, _) => &[],
        };
        for &access in accesses {
            self.effects
                .operations
                .extend(self.ledger.image_operation(image, access, range, layouts));
        }
    }

    /// Replaces the layer's family indices by the driver's. If they described an ownership
    /// transfer, returns the half of it that this command buffer performs.
    fn hide_transfer(&self, indices: [&mut u32; 2]) -> Option<Access> {
        let [from, to] = indices.map(|index| {
            let family = Family::from_index(*index)?;
            *index = Family::REAL_INDEX;
            Some(family)
        });
        let (from, to) = (from?, to?);
        (from != to).then_some(if from == self.family {
            Access::Release
        } else {
            Access::Acquire
        })
    }
}
