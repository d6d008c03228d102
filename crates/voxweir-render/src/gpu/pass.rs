//! Recording the draws of one frame.

use ash::vk;

use super::constants::FrameConstants;
use super::frames::Slot;
use super::layouts::{BOTH_STAGES, PageBindings};
use super::pipelines::Pipelines;
use crate::scene::{Batch, DrawCommand, DrawList};

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;
const INDICES_PER_BOX: u32 = 6 * 6;

/// Everything that the draws refer to.
pub(super) struct Pass<'a> {
    pub(super) device: &'a ash::Device,
    pub(super) commands: vk::CommandBuffer,
    pub(super) layout: vk::PipelineLayout,
    pub(super) quad_indices: vk::Buffer,
    /// By memory.
    pub(super) pages: &'a [Vec<PageBindings>; 2],
    pub(super) slot: &'a Slot,
    pub(super) list: &'a DrawList,
    /// Zero draws directly.
    pub(super) draws_per_indirect_call: u32,
}

impl Pass<'_> {
    /// The sky follows the opaque quads, so that it is shaded only where it shows.
    ///
    /// # Safety
    /// Rendering has begun in the pipelines' style, the slot was filled from the list, and the
    /// list points only at meshes that have arrived in the pages.
    pub(super) unsafe fn record(&self, pipelines: &Pipelines, constants: &FrameConstants) {
        let Self {
            device,
            commands,
            layout,
            slot,
            list,
            ..
        } = *self;
        let chunks_offset = size_of_val(list.commands()) as u64;
        // SAFETY: passed on to the caller.
        unsafe {
            device.cmd_push_constants(
                commands,
                layout,
                BOTH_STAGES,
                0,
                bytemuck::bytes_of(constants),
            );
            device.cmd_bind_descriptor_sets(
                commands,
                GRAPHICS,
                layout,
                0,
                &[slot
                    .tables
                    .as_ref()
                    .expect("the slot was filled")
                    .binding
                    .set],
                &[],
            );
            device.cmd_bind_index_buffer(commands, self.quad_indices, 0, vk::IndexType::UINT16);
            if slot.box_count > 0 {
                let offset = chunks_offset + size_of_val(list.chunks()) as u64;
                device.cmd_bind_vertex_buffers(commands, 0, &[*slot.draws.raw], &[offset]);
                device.cmd_bind_pipeline(commands, GRAPHICS, *pipelines.boxes);
                device.cmd_draw_indexed(commands, INDICES_PER_BOX, slot.box_count, 0, 0, 0);
            }
            device.cmd_bind_vertex_buffers(commands, 0, &[*slot.draws.raw], &[chunks_offset]);
            self.draw_batches(*pipelines.opaque, list.opaque());
            self.draw_batches(*pipelines.cut_out, list.cut_out());
            if let Some(sky) = &pipelines.sky {
                device.cmd_bind_pipeline(commands, GRAPHICS, **sky);
                device.cmd_draw(commands, 3, 1, 0, 0);
            }
            self.draw_batches(*pipelines.translucent, list.translucent());
        }
    }

    /// # Safety
    /// As for [`record`](Self::record), which has bound the rest.
    unsafe fn draw_batches(&self, pipeline: vk::Pipeline, batches: &[Batch]) {
        const STRIDE: usize = size_of::<DrawCommand>();
        let Self {
            device,
            commands,
            layout,
            ..
        } = *self;
        let per_call = self.draws_per_indirect_call as usize;
        // SAFETY: passed on to the caller; no call holds more draws than the device allows.
        unsafe {
            device.cmd_bind_pipeline(commands, GRAPHICS, pipeline);
            for batch in batches {
                let page = &self.pages[batch.page.memory() as usize][batch.page.index()];
                let records = match batch.is_sorted {
                    true => &self.slot.sorted.as_ref().expect("the slot was filled").0,
                    false => &page.records,
                };
                let sets = [records.set, page.light.set];
                device.cmd_bind_descriptor_sets(commands, GRAPHICS, layout, 1, &sets, &[]);
                if per_call == 0 {
                    for draw in &self.list.commands()[batch.commands.clone()] {
                        device.cmd_draw_indexed(
                            commands,
                            draw.index_count,
                            1,
                            0,
                            draw.vertex_offset,
                            draw.first_instance,
                        );
                    }
                    continue;
                }
                for first in batch.commands.clone().step_by(per_call) {
                    let (offset, count) = (
                        (first * STRIDE) as u64,
                        per_call.min(batch.commands.end - first),
                    );
                    device.cmd_draw_indexed_indirect(
                        commands,
                        *self.slot.draws.raw,
                        offset,
                        count as u32,
                        STRIDE as u32,
                    );
                }
            }
        }
    }
}
