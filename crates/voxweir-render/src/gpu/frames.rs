//! The frames in flight, each with the buffers that the CPU fills for it.

use std::rc::Rc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::device::Device;
use super::memory::HostBuffer;
use super::owned::Owned;
use super::pipelines::{BufferBinding, Layouts};
use crate::RenderError;
use crate::boxes::BoxInstance;
use crate::error::OrRenderError;
use crate::palette::Palette;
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
    pub(super) palette_binding: BufferBinding,
    palette: HostBuffer,
    /// How many blocks' colours `palette` holds.
    palette_length: usize,
    palette_restyles: u64,
}

pub(super) struct Frames {
    device: Rc<Device>,
    slots: Vec<Slot>,
    /// Counts the frames that have finished.
    finished: Owned<vk::Semaphore>,
    submitted: u64,
}

impl Frames {
    pub(super) fn new(device: &Rc<Device>, layouts: &Layouts) -> Result<Self, RenderError> {
        let mut timeline =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        Ok(Self {
            device: Rc::clone(device),
            slots: (0..FRAMES_IN_FLIGHT)
                .map(|_| Slot::new(device, layouts))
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
        palette: &Palette,
    ) -> Result<(), RenderError> {
        let index = self.slot_index();
        let slot = &mut self.slots[index];
        if slot.palette_restyles != palette.restyles {
            (slot.palette_length, slot.palette_restyles) = (0, palette.restyles);
        }
        slot.palette.write(
            slot.palette_length * 4,
            &palette.colours()[slot.palette_length..],
        );
        slot.palette_length = palette.colours().len();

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
    fn new(device: &Rc<Device>, layouts: &Layouts) -> Result<Self, RenderError> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        let mut palette = HostBuffer::new(
            device,
            Palette::CAPACITY * 4,
            usage,
            MemoryLocation::CpuToGpu,
        )?;
        palette.write(0, &vec![Palette::UNKNOWN; Palette::CAPACITY]);
        let pool_info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.graphics.borrow().family());
        // SAFETY: the family is the device's, and the slot keeps the palette as long as its binding.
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
                palette_binding: layouts.bind(device, *palette.raw)?,
                palette,
                palette_length: 0,
                palette_restyles: 0,
            })
        }
    }
}

fn draw_buffer(device: &Rc<Device>, bytes: usize) -> Result<HostBuffer, RenderError> {
    let usage = vk::BufferUsageFlags::INDIRECT_BUFFER | vk::BufferUsageFlags::VERTEX_BUFFER;
    HostBuffer::new(device, bytes, usage, MemoryLocation::CpuToGpu)
}
