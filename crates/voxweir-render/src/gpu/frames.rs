//! The frames in flight, each with the buffers that the CPU fills for it.

use std::rc::Rc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::device::Device;
use super::layouts::{Binding, Layouts};
use super::memory::HostBuffer;
use super::owned::Owned;
use super::tables::Tables;
use crate::RenderError;
use crate::boxes::BoxInstance;
use crate::error::OrRenderError;
use crate::scene::DrawList;

pub(super) const FRAMES_IN_FLIGHT: usize = 2;
const FIRST_DRAW_BUFFER_BYTES: usize = 512 << 10;

/// What one frame in flight uses.
pub(super) struct Slot {
    commands: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    acquired: Owned<vk::Semaphore>,
    /// The indirect commands, then the chunks that they point to, then the boxes.
    pub(super) draws: HostBuffer,
    /// The revision of the list that `draws` holds.
    list_revision: Option<u64>,
    pub(super) box_count: u32,
    /// The list's sorted records, once a list has had any.
    pub(super) sorted: Option<(Binding, HostBuffer)>,
    /// Kept for as long as the frame may read them.
    pub(super) tables: Option<Rc<Tables>>,
}

pub(super) struct Frames {
    device: Rc<Device>,
    slots: Vec<Slot>,
    /// Counts the frames that have finished.
    finished: Owned<vk::Semaphore>,
    submitted: u64,
}

impl Frames {
    pub(super) fn new(device: &Rc<Device>) -> Result<Self, RenderError> {
        let mut timeline =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        Ok(Self {
            device: Rc::clone(device),
            slots: (0..FRAMES_IN_FLIGHT)
                .map(|_| Slot::new(device))
                .collect::<Result<_, _>>()?,
            // SAFETY: timeline semaphores are enabled.
            finished: unsafe { Owned::new(device, &info) }?,
            submitted: 0,
        })
    }

    fn slot_index(&self) -> usize {
        self.submitted as usize % FRAMES_IN_FLIGHT
    }

    /// Waits for the frame that last used the current slot. This comes before any other use of it.
    pub(super) fn wait_for_slot(&self) -> Result<(), RenderError> {
        let semaphores = [*self.finished];
        let values = [(self.submitted + 1).saturating_sub(FRAMES_IN_FLIGHT as u64)];
        let info = vk::SemaphoreWaitInfo::default()
            .semaphores(&semaphores)
            .values(&values);
        // SAFETY: the semaphore is a timeline, and work that reaches this value has been submitted.
        unsafe { self.device.raw.wait_semaphores(&info, u64::MAX) }.or_render_error()
    }

    pub(super) fn acquired_semaphore(&self) -> vk::Semaphore {
        *self.slots[self.slot_index()].acquired
    }

    pub(super) fn fill(
        &mut self,
        list: &DrawList,
        boxes: &[BoxInstance],
        tables: &Rc<Tables>,
        layouts: &Layouts,
    ) -> Result<(), RenderError> {
        let index = self.slot_index();
        let slot = &mut self.slots[index];
        slot.tables = Some(Rc::clone(tables));

        let command_bytes = size_of_val(list.commands());
        let boxes_offset = command_bytes + size_of_val(list.chunks());
        let bytes = boxes_offset + size_of_val(boxes);
        if bytes > slot.draws.size {
            slot.draws = draw_buffer(&self.device, bytes.next_power_of_two())?;
            slot.list_revision = None;
        }
        if slot.list_revision.replace(list.revision) != Some(list.revision) {
            slot.draws.write(0, list.commands());
            slot.draws.write(command_bytes, list.chunks());
            slot.write_sorted(&self.device, layouts, list.sorted())?;
        }
        slot.draws.write(boxes_offset, boxes);
        slot.box_count = boxes.len().try_into().unwrap_or(u32::MAX);
        Ok(())
    }

    /// Records and submits the current slot's commands, and moves on to the next slot. With
    /// `drawn`, the work waits for the window's image and then signals that semaphore.
    ///
    /// # Safety
    /// [`wait_for_slot`](Self::wait_for_slot) came first, and `record` records valid commands whose
    /// objects outlive the work.
    pub(super) unsafe fn submit(
        &mut self,
        drawn: Option<vk::Semaphore>,
        record: impl FnOnce(vk::CommandBuffer, &Slot),
    ) -> Result<(), RenderError> {
        let (device, slot) = (&self.device.raw, &self.slots[self.slot_index()]);
        let after_everything = |semaphore| {
            vk::SemaphoreSubmitInfo::default()
                .semaphore(semaphore)
                .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        };
        let wait = after_everything(*slot.acquired)
            .stage_mask(vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT);
        let waits = drawn.map(|_| wait);
        let signals = [
            after_everything(*self.finished).value(self.submitted + 1),
            after_everything(drawn.unwrap_or_default()),
        ];
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(slot.commands)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(waits.as_slice())
            .command_buffer_infos(&commands)
            .signal_semaphore_infos(&signals[..1 + usize::from(drawn.is_some())]);
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot is idle, and the borrow keeps everyone else off the queue.
        unsafe {
            device
                .reset_command_pool(*slot.pool, vk::CommandPoolResetFlags::empty())
                .or_render_error()?;
            device
                .begin_command_buffer(slot.commands, &begin)
                .or_render_error()?;
            record(slot.commands, slot);
            device.end_command_buffer(slot.commands).or_render_error()?;
            device
                .queue_submit2(
                    self.device.graphics.borrow_mut().handle(),
                    &[info],
                    vk::Fence::null(),
                )
                .or_render_error()?;
        }
        self.submitted += 1;
        Ok(())
    }
}

impl Slot {
    fn new(device: &Rc<Device>) -> Result<Self, RenderError> {
        let pool_info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.graphics.borrow().family());
        // SAFETY: the family is the device's.
        unsafe {
            let pool = Owned::<vk::CommandPool>::new(device, &pool_info)?;
            let commands = vk::CommandBufferAllocateInfo::default()
                .command_pool(*pool)
                .command_buffer_count(1);
            Ok(Self {
                commands: device
                    .raw
                    .allocate_command_buffers(&commands)
                    .or_render_error()?[0],
                pool,
                acquired: Owned::new(device, &vk::SemaphoreCreateInfo::default())?,
                draws: draw_buffer(device, FIRST_DRAW_BUFFER_BYTES)?,
                list_revision: None,
                box_count: 0,
                sorted: None,
                tables: None,
            })
        }
    }

    fn write_sorted(
        &mut self,
        device: &Rc<Device>,
        layouts: &Layouts,
        records: &[[u32; 2]],
    ) -> Result<(), RenderError> {
        let bytes = size_of_val(records);
        if bytes > self.sorted.as_ref().map_or(0, |(_, buffer)| buffer.size) {
            let (size, usage) = (
                bytes.next_power_of_two(),
                vk::BufferUsageFlags::STORAGE_BUFFER,
            );
            let buffer =
                HostBuffer::new(device, size.max(64 << 10), usage, MemoryLocation::CpuToGpu)?;
            // SAFETY: a list sorts far less than 128 MiB, and the slot keeps the buffer with its binding.
            self.sorted = Some((
                unsafe { layouts.bind_records(device, *buffer.raw) }?,
                buffer,
            ));
        }
        if let Some((_, buffer)) = &mut self.sorted {
            buffer.write(0, records);
        }
        Ok(())
    }
}

fn draw_buffer(device: &Rc<Device>, bytes: usize) -> Result<HostBuffer, RenderError> {
    let usage = vk::BufferUsageFlags::INDIRECT_BUFFER | vk::BufferUsageFlags::VERTEX_BUFFER;
    HostBuffer::new(device, bytes, usage, MemoryLocation::CpuToGpu)
}
