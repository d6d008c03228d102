//! Records a batch as commands.

use ash::prelude::VkResult;
use ash::vk::{self, AccessFlags2 as Access, Handle, ImageLayout, PipelineStageFlags2 as Stage};

use crate::plan::{Batch, ImageCopy};

/// One side of a barrier.
type Scope = (Stage, Access);

/// Chains with the semaphore signal.
const BEFORE_SIGNAL: Scope = (Stage::ALL_COMMANDS, Access::NONE);
const COPY: Scope = (Stage::ALL_TRANSFER, Access::TRANSFER_WRITE);
/// Chains with the semaphore wait, without waiting for the draws of earlier frames.
const AFTER_WAIT: Scope = (Stage::ALL_TRANSFER, Access::NONE);
const ANY_USE: Scope = (
    Stage::ALL_COMMANDS,
    Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw()),
);
const SAME_FAMILY: [u32; 2] = [vk::QUEUE_FAMILY_IGNORED; 2];

/// Barrier lists that keep their capacity.
#[derive(Debug, Default)]
pub(super) struct Barriers {
    buffers: Vec<vk::BufferMemoryBarrier2<'static>>,
    images: Vec<vk::ImageMemoryBarrier2<'static>>,
}

/// A command buffer that is being recorded.
pub(super) struct Recorder<'a> {
    device: &'a ash::Device,
    commands: vk::CommandBuffer,
    staging: vk::Buffer,
    batch: &'a Batch,
    barriers: &'a mut Barriers,
}

impl<'a> Recorder<'a> {
    /// # Safety
    ///
    /// `commands` is resettable and not pending, and its pool is the caller's alone. `batch` is
    /// resolved, its sources lie in `staging`, and its destinations keep to their contract.
    pub(super) unsafe fn begin(
        device: &'a ash::Device,
        commands: vk::CommandBuffer,
        staging: vk::Buffer,
        batch: &'a Batch,
        barriers: &'a mut Barriers,
    ) -> VkResult<Self> {
        let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
        let info = vk::CommandBufferBeginInfo::default().flags(once);
        // SAFETY: the caller's contract. Beginning also resets.
        unsafe { device.begin_command_buffer(commands, &info)? };
        Ok(Self {
            device,
            commands,
            staging,
            batch,
            barriers,
        })
    }

    /// The whole batch, for a graphics queue that does the copies itself.
    pub(super) fn shared(mut self) -> VkResult<()> {
        self.bulk_copies(None);
        self.finish_images(COPY, ANY_USE, SAME_FAMILY);
        self.barrier(Some((COPY, ANY_USE)));
        self.ordered_copies();
        self.end()
    }

    /// The transfer queue's half. `families` are the transfer family and the graphics family.
    pub(super) fn copies_and_releases(mut self, families: [u32; 2]) -> VkResult<()> {
        // An abandoned upload's pieces were never released, and may be overwritten here.
        self.bulk_copies(Some((COPY, COPY)));
        self.hand_over(COPY, BEFORE_SIGNAL, families);
        self.end()
    }

    /// The graphics queue's half.
    pub(super) fn acquires(mut self, families: [u32; 2]) -> VkResult<()> {
        self.hand_over(AFTER_WAIT, ANY_USE, families);
        self.ordered_copies();
        self.end()
    }

    fn end(self) -> VkResult<()> {
        // SAFETY: see `begin`.
        unsafe { self.device.end_command_buffer(self.commands) }
    }

    fn bulk_copies(&mut self, after: Option<(Scope, Scope)>) {
        let batch = self.batch;
        for copy in batch.bulk_images.iter().filter(|copy| copy.is_first) {
            let layouts = [ImageLayout::UNDEFINED, ImageLayout::TRANSFER_DST_OPTIMAL];
            self.transition(copy, COPY, COPY, layouts, SAME_FAMILY);
        }
        self.barrier(after);
        for (buffer, regions) in batch.copies.regions() {
            // SAFETY: see `begin`. Resolved regions do not overlap.
            unsafe { (self.device).cmd_copy_buffer(self.commands, self.staging, buffer, regions) };
        }
        for (index, copy) in batch.bulk_images.iter().enumerate() {
            // Pieces are disjoint, but validation misplaces compressed ones. A batch has only a
            // few, so the barrier costs little.
            if index > 0 && !copy.is_first {
                self.barrier(Some((COPY, COPY)));
            }
            self.copy_to_image(copy);
        }
    }

    /// Both halves of an ownership transfer come from here, so they cannot fail to match.
    fn hand_over(&mut self, from: Scope, to: Scope, families: [u32; 2]) {
        let barriers = self.batch.releases.as_slice().iter().map(|span| {
            vk::BufferMemoryBarrier2::default()
                .src_stage_mask(from.0)
                .src_access_mask(from.1)
                .dst_stage_mask(to.0)
                .dst_access_mask(to.1)
                .src_queue_family_index(families[0])
                .dst_queue_family_index(families[1])
                .buffer(vk::Buffer::from_raw(span.resource))
                .offset(span.start)
                .size(span.len())
        });
        self.barriers.buffers.extend(barriers);
        self.finish_images(from, to, families);
        self.barrier(None);
    }

    fn finish_images(&mut self, from: Scope, to: Scope, families: [u32; 2]) {
        for copy in self.batch.bulk_images.iter().filter(|copy| copy.is_last) {
            let layouts = [ImageLayout::TRANSFER_DST_OPTIMAL, copy.to.layout];
            self.transition(copy, from, to, layouts, families);
        }
    }

    /// Each piece leaves its image in the final layout, since frames may use it in between.
    fn ordered_copies(&mut self) {
        for copy in &self.batch.ordered_images {
            let (working, layout) = (ImageLayout::TRANSFER_DST_OPTIMAL, copy.to.layout);
            let discards = copy.is_first && !copy.to.in_use;
            let old = if discards {
                ImageLayout::UNDEFINED
            } else {
                layout
            };
            self.transition(copy, ANY_USE, COPY, [old, working], SAME_FAMILY);
            self.barrier(None);
            self.copy_to_image(copy);
            self.transition(copy, COPY, ANY_USE, [working, layout], SAME_FAMILY);
            self.barrier(None);
        }
    }

    fn copy_to_image(&self, copy: &ImageCopy) {
        // SAFETY: see `begin`. An earlier barrier gave the image this layout.
        unsafe {
            self.device.cmd_copy_buffer_to_image(
                self.commands,
                self.staging,
                copy.to.image.handle,
                ImageLayout::TRANSFER_DST_OPTIMAL,
                &[copy.region],
            );
        }
    }

    /// Adds all of an upload's subresources to the next barrier.
    fn transition(
        &mut self,
        ImageCopy { to: image, .. }: &ImageCopy,
        from: Scope,
        to: Scope,
        layouts: [ImageLayout; 2],
        families: [u32; 2],
    ) {
        self.barriers.images.push(vk::ImageMemoryBarrier2 {
            src_stage_mask: from.0,
            src_access_mask: from.1,
            dst_stage_mask: to.0,
            dst_access_mask: to.1,
            old_layout: layouts[0],
            new_layout: layouts[1],
            src_queue_family_index: families[0],
            dst_queue_family_index: families[1],
            image: image.image.handle,
            subresource_range: vk::ImageSubresourceRange {
                aspect_mask: vk::ImageAspectFlags::COLOR,
                base_mip_level: image.mip_level,
                level_count: 1,
                base_array_layer: image.layers[0],
                layer_count: image.layers[1] - image.layers[0],
            },
            ..Default::default()
        });
    }

    /// Records what has been added, and `global`, as one barrier.
    fn barrier(&mut self, global: Option<(Scope, Scope)>) {
        let global = global.map(|(from, to)| {
            vk::MemoryBarrier2::default()
                .src_stage_mask(from.0)
                .src_access_mask(from.1)
                .dst_stage_mask(to.0)
                .dst_access_mask(to.1)
        });
        let Barriers { buffers, images } = self.barriers;
        if global.is_some() || !buffers.is_empty() || !images.is_empty() {
            let info = vk::DependencyInfo::default()
                .memory_barriers(global.as_slice())
                .buffer_memory_barriers(buffers)
                .image_memory_barriers(images);
            // SAFETY: see `begin`.
            unsafe { self.device.cmd_pipeline_barrier2(self.commands, &info) };
        }
        buffers.clear();
        images.clear();
    }
}
